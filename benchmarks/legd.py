"""Measure LEGD on networks that it was not trained on, verify every plan, and print tables.

    python -m benchmarks.legd DATA [--parts small cases kinds speed maintain start] [--quick]

DATA is the folder that `benchmarks.segments` takes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
from scipy.stats import gmean

import netcordon
from benchmarks.common import print_table, time_process
from benchmarks.segments import (
    Data,
    Row,
    best_known,
    describe,
    design,
    extra_links,
    mishaps,
    parse,
    percentages,
    read_json,
    verified,
)
from netcordon.learning.devices import using_threads
from netcordon.learning.weights import read_weights
from netcordon.network.model import Indices
from netcordon.segments.legd.curriculum import generate_scenarios
from netcordon.segments.legd.guided import denoise_together
from netcordon.segments.legd.lessons import lesson_of
from netcordon.segments.legd.model import KIND, SHIPPED, new_model, read_model
from netcordon.segments.options import Options
from netcordon.segments.problem import Problem
from netcordon.segments.repair import trim

_FRESH_SEED = 1_000


def independent_samples(problem: Problem) -> Indices:
    """The plain way to use the model: draw 16 plans, drop links until each is valid, keep one."""
    lesson = lesson_of(problem)
    with using_threads(1):
        samples = read_model().sample([lesson.graph] * 16, problem.rng)
    plans = [trim(problem, each, lesson.chains) for each in samples]
    return max(plans, key=lambda plan: problem.select(plan).sum())


def untrained(problem: Problem) -> Indices:
    """Sampling with repair from random weights, with no falling back on `repair`."""
    lesson, model = lesson_of(problem), new_model(read_weights(SHIPPED, KIND).about)
    with using_threads(1):
        return denoise_together(model, [lesson.graph] * 16, lesson.chains, problem.rng)


def mean_share(networks: Sequence[Any], services: Data, best: Sequence[float], **how: Any) -> str:
    found = [design(network, services, **how).utility for network in networks]
    return f"{fmean(percentages(found, best)):.1f}"


def small(services: Data, count: int) -> Iterator[Row]:
    for nodes in (9, 12):
        networks = [netcordon.trust_network(nodes, _FRESH_SEED + i) for i in range(count)]
        best = [design(network, services, "exact").utility for network in networks]
        row = [nodes, *describe([design(each, services, "legd") for each in networks], best)]
        yield row + [mean_share(networks, services, best, solver=s) for s in ("legd-raw", "repair")]


def known_cases(data: Path, services: Data, most: int) -> Iterator[Row]:
    rivals = [
        {"solver": "legd", "polish": True},
        {"solver": independent_samples},
        {"solver": untrained},
        {"solver": "repair"},
    ]
    for nodes, networks, best in best_known(data, most):
        row = [nodes, *describe([design(each, services, "legd") for each in networks], best)]
        yield row + [mean_share(networks, services, best, **rival) for rival in rivals]


def merit(network: Any, services: Any, solver: str) -> float:
    """Return what a plan maximises: the weighted geometric mean of the served utilities."""
    pairs = zip(design(network, services, solver).segments, services, strict=True)
    served = [(segment.utility, service.weight) for segment, service in pairs if segment.utility]
    return gmean([u for u, _ in served], weights=[w for _, w in served]) if served else 0


def kinds(count: int) -> Iterator[Row]:
    """Set `legd` and `repair` beside `search` on held-out scenarios of 30 nodes or more."""
    tests = {
        "Two steps": lambda network, one, *more: not more and len(one.steps) == 2,
        "Four to six steps": lambda network, one, *more: not more and len(one.steps) > 3,
        "Limited fan-out": lambda network, one, *more: not more and one.max_fanout,
        "No latency limit": lambda network, one, *more: not more and not one.max_latency,
        "Wired": lambda network, *services: len(network.links),
        "Several services": lambda network, *services: len(services) > 1,
    }
    shares: dict[str, list[list[float]]] = {name: [] for name in tests}
    for network, services, _ in generate_scenarios(_FRESH_SEED, is_held_out=True):
        if not (short := [name for name in tests if len(shares[name]) < count]):
            break
        fitting = [name for name in short if tests[name](network, *services)]
        if fitting and len(network.ids) >= 30:
            best, *found = (merit(network, services, name) for name in ("search", "legd", "repair"))
            shares[fitting[0]] += [percentages(found, [best] * 2)] if best else []
    for name, found in shares.items():
        ours, theirs = np.transpose(found)
        yield [name, count, f"{ours.mean():.1f}", f"{ours.min():.1f}", f"{theirs.mean():.1f}"]


def speed(services: Data, count: int) -> Iterator[Row]:
    """Time one sample on each of many different networks, readings and all."""
    catalog, model, graphs, seed = netcordon.read_services(services), read_model(), [], _FRESH_SEED
    while len(graphs) < count:
        problem = Problem(netcordon.trust_network(9, seed := seed + 1), catalog.services, Options())
        graphs += [] if problem.reasons else [lesson_of(problem).graph]
    for threads in (1, 2):
        with using_threads(threads):
            model.sample(graphs[:1], np.random.default_rng(0))
            started = perf_counter()
            model.sample([replace(each) for each in graphs], np.random.default_rng(0))
            yield [count, model.noise.steps, threads, f"{perf_counter() - started:.2f}"]


def maintenance(data: Path, services: Data, nodes: int, updates: int) -> Iterator[Row]:
    """Set LEGD-AM beside a model that is trained anew on the changed network alone."""
    intact = read_json(data / f"n{nodes}-0.json")
    old = design(intact, services, "legd")
    netcordon.maintain(intact, services, old, solver="legd")
    for change, network, wanted in mishaps(intact, services, old, 2):
        with TemporaryDirectory() as folder:
            started = perf_counter()
            netcordon.train_legd(
                [(network, wanted)], folder, held_out=[], imitation=updates, epochs=0, group=1
            )
            retrained = design(network, wanted, "legd", model=Path(folder, "weights.safetensors"))
            seconds = perf_counter() - started
        ways = {"solver": "legd"}, {"solver": "legd", "tuning": 0}, {"solver": "search"}
        plans = [
            verified(network, wanted, netcordon.maintain(network, wanted, old, **way))
            for way in ways
        ]
        shares = [f"{100 * plan.utility / retrained.utility:.1f}" for plan in plans]
        edits = [extra_links(network, wanted, old, plan) for plan in (plans[0], retrained)]
        yield [change, f"{plans[0].solve_seconds:.2f}", f"{seconds:.1f}", *shares, *edits]


def as_start(data: Path, most: int, folder: Path) -> Iterator[Row]:
    """Give `search` alone the whole-process time that it takes when it starts from `legd`."""

    def run(nodes: int, *options: object) -> tuple[float, float, float]:
        files = data / f"n{nodes}-0.json", data / "services.json", "--out", folder / "plan.json"
        process = time_process("-m", "netcordon", "segment", *files, *options)
        plan = netcordon.read_plan(folder / "plan.json")
        return process.seconds, plan.solve_seconds or 0, plan.utility

    for nodes, _, (best, *_) in best_known(data, most):
        if nodes >= 30:
            ours, usual = run(nodes, "--solver", "legd", "--polish"), run(nodes)
            effort = round(max(1 + (ours[0] - usual[0]) / usual[1], 0.1), 1)
            theirs = run(nodes, "--effort", effort)
            figures = [(f"{each[0]:.1f}", f"{100 * each[2] / best:.2f}") for each in (ours, theirs)]
            yield [nodes, *figures[0], effort, *figures[1]]


def main(arguments: list[str] | None = None) -> None:
    names = ["small", "cases", "kinds", "speed", "maintain", "start"]
    data, services, parts, quick = parse(__doc__, names, arguments)
    most = 30 if quick else 1_000
    figures = ["Cases", "Mean, %", "Least, %", "Most solve_seconds"]
    with TemporaryDirectory() as folder:
        tables = {
            "small": (
                "`legd` against the optimum on generated networks, then other solvers' mean %",
                ["Nodes", *figures, "legd-raw", "repair"],
                small(services, 3 if quick else 300),
            ),
            "cases": (
                "`legd` against best.json, then other ways' mean %",
                ["Nodes", *figures, "With polish", "Independent samples", "Untrained", "repair"],
                known_cases(data, services, most),
            ),
            "kinds": (
                "Other kinds of scenario, in % of `search`",
                ["Kind", "Cases", "legd, mean", "legd, least", "repair, mean"],
                kinds(1 if quick else 10),
            ),
            "speed": (
                "Sampling nine-node graphs",
                ["Graphs", "Steps", "Threads", "Seconds"],
                speed(services, 8 if quick else 2048),
            ),
            "maintain": (
                "Maintenance; utilities in % of the retrained model's",
                [
                    *("Change", "LEGD-AM, s", "Retraining, s", "LEGD-AM", "No fine-tuning"),
                    *("search", "Extra links, LEGD-AM", "Extra links, retrained"),
                ],
                maintenance(data, services, *((30, 2) if quick else (100, 500))),
            ),
            "start": (
                "`legd --polish` against `search` at equal whole-process time, in % of best.json",
                ["Nodes", "legd, s", "legd, %", "Effort", "search, s", "search, %"],
                as_start(data, most, Path(folder)),
            ),
        }
        for part in parts:
            print_table(*tables[part])


if __name__ == "__main__":
    main()
