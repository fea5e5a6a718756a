"""Measure slice placement, verify every result, and print Markdown tables.

    python -m benchmarks.slices DATA [--parts solvers seeds trends scale process gap] [--quick]

DATA has one folder for each scenario, holding network.json and requests.jsonl.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf, isclose
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import netcordon
from benchmarks.common import new_parser, print_table, time_process
from netcordon import Network, Placement, PlacementResult, Request
from netcordon.experiments.intervals import estimate, interval
from netcordon.slices.requests import Workload

Row = list[object]

_METRICS = {"Acceptance, %": 1, "Revenue, M": 2, "Revenue / cost": 3, "worst_transit": 3}
_SOLVERS: dict[str, dict[str, Any]] = {
    "search": {},
    "search --no-reserve": {"reserve": False},
    **{name: {"solver": name} for name in ("greedy", "grc", "nrm", "random")},
}
_RATE_PER_NODE = 0.0016  # The load of Virne's 100-node benchmark.
# Topologies that the curriculum holds out, each with the arrival rate that counts as a load of 1.
_UNSEEN = {"sndlib/norway": 0.014, "topozoo/Bellcanada": 0.011, "topozoo/Renater2010": 0.011}
_LOADS, _EFFORTS = (0.5, 1, 2, 4), (0.25, 1, 4)
_LIMITS = ("none", "hosts", "latency", "trust", "all")


@dataclass(frozen=True)
class Scenario:
    folder: Path
    network: Network
    workload: Workload

    @classmethod
    def read(cls, folder: Path, most: int | None) -> "Scenario":
        requests = netcordon.read_requests(folder / "requests.jsonl").requests[:most]
        return cls(folder, netcordon.read_network(folder / "network.json"), Workload(requests))


def verify(result: PlacementResult) -> PlacementResult:
    """Return a result, having checked its placements and that its metrics are the verifier's."""
    found = netcordon.verify_slices(
        result.network, result.workload, result.placements, result.options.colocate
    )
    claimed = result.summary()
    for figures in (found, claimed):
        figures |= figures.pop("damage")
    if wrong := [key for key in found if not isclose(found[key], claimed[key])]:
        raise netcordon.Violation(f"the summary and the verifier differ in {', '.join(wrong)}")
    return result


def metrics(result: PlacementResult) -> list[float]:
    worst = result.damage["worst_transit"]
    return [100 * result.acceptance, result.revenue / 1e6, result.revenue_to_cost, worst]


def compare_solvers(scenarios: list[Scenario], repeats: int) -> Iterator[Row]:
    for each in scenarios:
        for name, options in _SOLVERS.items():
            runs = [netcordon.place(each.network, each.workload, **options) for _ in range(repeats)]
            values = zip(metrics(verify(runs[0])), _METRICS.values(), strict=True)
            figures = [f"{value:.{digits}f}" for value, digits in values]
            yield [each.folder.name, name, *figures, f"{min(r.solve_seconds for r in runs):.3f}"]


def fresh_workload(workload: Workload, seed: int) -> Workload:
    """Generate a stream with the given one's rate, mean lifetime, sizes, density and ranges.

    Arrivals are Poisson, lifetimes exponential, and sizes and demands uniform. If the given stream
    was drawn otherwise, the fresh one can be lighter or heavier.
    """
    requests = workload.requests
    arrivals = [request.arrival or 0 for request in requests]
    sizes = [len(request.nodes) for request in requests]
    # Small graphs are denser than their link probability, since only connected ones are kept.
    largest = [r for r in requests if len(r.nodes) >= max(2, np.quantile(sizes, 0.8))]
    density = fmean(len(r.edges) / (len(r.nodes) * (len(r.nodes) - 1) / 2) for r in largest)
    return netcordon.generate_requests(
        len(requests),
        rate=(len(requests) - 1) / (max(arrivals) - min(arrivals)),
        lifetime=fmean(request.lifetime or 0 for request in requests),
        size=(min(sizes), max(sizes)),
        link_probability=density,
        cpu=_span([node.cpu for request in requests for node in request.nodes]),
        bandwidth=_span([link.bandwidth for request in requests for link in request.edges]),
        seed=seed,
    )


def _span(values: list[float]) -> tuple[float, float]:
    kind = int if all(value.is_integer() for value in values) else float
    return kind(min(values)), kind(max(values))


def fresh_seeds(scenarios: list[Scenario], seeds: int) -> Iterator[Row]:
    for each in scenarios:
        workloads = (fresh_workload(each.workload, seed) for seed in range(1, seeds + 1))
        runs = [metrics(verify(netcordon.place(each.network, fresh))) for fresh in workloads]
        yield [each.folder.name, *map(interval, zip(*runs, strict=True), _METRICS.values())]


def acceptance(topology: str, seed: int, count: int, load: float, effort: float) -> float:
    """Return the percentage accepted. A seed gives the same capacities and requests at any load."""
    network = netcordon.topohub_network(topology, seed=seed)
    workload = netcordon.generate_requests(count, rate=load * _UNSEEN[topology], seed=seed)
    return 100 * verify(netcordon.place(network, workload, effort=effort)).acceptance


def trends(topologies: list[str], seeds: int, count: int) -> Iterator[Row]:
    """Yield each step up in load or effort, with its effect on acceptance paired by seed."""
    by_load, by_effort = [(load, 1) for load in _LOADS], [(1, effort) for effort in _EFFORTS]
    for topology in topologies:
        accepted = {
            setting: [acceptance(topology, seed, count, *setting) for seed in range(seeds)]
            for setting in {*by_load, *by_effort}
        }
        for name, values, settings, sign in (
            ("load", _LOADS, by_load, -1),
            ("effort", _EFFORTS, by_effort, 1),
        ):
            steps = pairwise(zip(values, map(accepted.__getitem__, settings), strict=True))
            for (low, before), (high, after) in steps:
                change = estimate(np.subtract(after, before).tolist())
                holds = sign * change.mean + (change.half_width or 0) >= 0
                figures = interval(before, 1), interval(after, 1), change.format(1)
                yield [topology, f"{name} {low} to {high}", *figures, "yes" if holds else "NO"]


def scale(sizes: list[int], count: int) -> Iterator[Row]:
    for nodes in sizes:
        network = netcordon.waxman(nodes)
        workload = netcordon.generate_requests(count, rate=_RATE_PER_NODE * nodes)
        with TemporaryDirectory() as name:
            folder = Path(name)
            netcordon.write_network(network, folder / "network.json")
            netcordon.write_requests(workload, folder / "requests.jsonl")
            process = time_process(Path(__file__).with_name("slice_decisions.py"), folder)
            found = netcordon.verify_slices(network, workload, folder / "placements.jsonl")
        times = [f"{1e3 * q:.2f}" for q in np.quantile(json.loads(process.output), (0.5, 0.99))]
        acceptance = f"{100 * found['acceptance']:.1f}"
        yield [f"{nodes:,}", f"{count:,}", acceptance, *times, f"{process.megabytes:.0f}"]


def processes(scenarios: list[Scenario], repeats: int, compile_too: bool) -> Iterator[Row]:
    def row(name: str, times: int, *arguments: object, **variables: str) -> Row:
        command = ("-m", "netcordon", *arguments)
        best = min(time_process(*command, variables=variables) for _ in range(times))
        return [name, f"{best.seconds:.2f}", f"{best.megabytes:.0f}"]

    def place(scenario: Scenario, note: str, times: int, **variables: str) -> Row:
        inputs = scenario.folder / "network.json", scenario.folder / "requests.jsonl"
        with TemporaryDirectory() as out:
            name = f"`place` on {scenario.folder.name}{note}"
            timed = row(name, times, "place", *inputs, "--out", out, **variables)
            netcordon.verify_slices(*inputs, Path(out, "placements.jsonl"))
        return timed

    yield row("`--help`", repeats, "--help")
    for scenario in scenarios:
        yield place(scenario, "", repeats)
    if compile_too:
        with TemporaryDirectory() as cache:
            smallest = min(scenarios, key=lambda each: len(each.network.ids))
            yield place(smallest, ", first run", 1, NUMBA_CACHE_DIR=cache)


def tight_case(seed: int, limits: str) -> tuple[Network, Request]:
    """Return a small network, and a request that barely fits it, or barely does not."""
    rng = np.random.default_rng(seed)
    hosts = int(rng.integers(6, 11))
    network = netcordon.waxman(
        hosts, degree=3.2, cpu=(4, 20), bandwidth=(5, 20), trust=(0, 1), seed=seed
    )
    [request] = netcordon.generate_requests(
        1,
        size=(3, 6),
        cpu=(1, 13),
        bandwidth=(2, 14),
        max_latency=(2.0, 9.0) if limits in ("latency", "all") else None,
        min_trust=(0.1, 0.6) if limits in ("trust", "all") else None,
        seed=seed,
    ).requests
    share = {"hosts": 0.6, "all": 0.25}.get(limits, 0)
    nodes = tuple(
        replace(node, hosts=tuple(rng.choice(hosts, rng.integers(1, 4), replace=False).tolist()))
        if rng.random() < share
        else node
        for node in request.nodes
    )
    return network, replace(request, nodes=nodes)


def routed(placement: Placement) -> float:
    """Return bandwidth x hops, which `exact` minimises; infinity for a refusal."""
    if not placement.accepted:
        return inf
    routes = zip(placement.request.edges, placement.paths, strict=True)
    return sum(link.bandwidth * (len(path) - 1) for link, path in routes)


def search_and_exact(cases: int, limits: str) -> list[tuple[float, float]]:
    """Return the cost with `search` and with `exact`, for each case that either can place."""
    pairs = []
    for seed in range(cases):
        network, request = tight_case(seed, limits)
        found, least = (
            routed(verify(netcordon.place(network, [request], solver=solver)).placements[0])
            for solver in ("search", "exact")
        )
        if min(found, least) < inf:
            pairs.append((found, least))
    return pairs


def gap(cases: int) -> Iterator[Row]:
    for limits in _LIMITS:
        pairs = search_and_exact(cases, limits)
        excess = [100 * (found / least - 1) for found, least in pairs if found < inf] or [0]
        counts = cases, len(pairs), sum(found == inf for found, _ in pairs), excess.count(0)
        yield [limits, *counts, f"{fmean(excess):.1f}", f"{max(excess):.1f}"]


def main(arguments: list[str] | None = None) -> None:
    names = ["solvers", "seeds", "trends", "scale", "process", "gap"]
    parser = new_parser(__doc__, names)
    parser.add_argument("--scenarios", nargs="+", metavar="NAME", help="default: all in DATA")
    given = parser.parse_args(arguments)
    quick, repeats = given.quick, 1 if given.quick else 3
    folders = [path.parent for path in sorted(given.data.glob("*/requests.jsonl"))]
    folders = [folder for folder in folders if folder.name in (given.scenarios or [folder.name])]
    if not folders:
        parser.error(f"no scenario found in {given.data}")
    scenarios = [Scenario.read(folder, 30 if quick else None) for folder in folders]

    tables = {
        "solvers": (
            f"Solvers, with the least time of {repeats}",
            ["Scenario", "Solver", *_METRICS, "solve_seconds"],
            compare_solvers(scenarios, repeats),
        ),
        "seeds": (
            "`search` on fresh seeds of each workload, with 95% intervals",
            ["Scenario", *_METRICS],
            fresh_seeds(scenarios, 2 if quick else 10),
        ),
        "trends": (
            "Acceptance of `search` on unseen networks, in %, with 95% intervals over seeds",
            ["Network", "Step", "Before", "After", "Change", "Falls with load, not with effort"],
            trends([*_UNSEEN][:1], 2, 20) if quick else trends([*_UNSEEN], 8, 600),
        ),
        "scale": (
            "`search` on Waxman networks, at a load in proportion to their size",
            ["Nodes", "Requests", "Acceptance, %", "Median, ms", "p99, ms", "Peak memory, MB"],
            scale([200], 50) if quick else scale([500, 5_000], 10_000),
        ),
        "process": (
            "Whole processes",
            ["Command", "Seconds", "Peak memory, MB"],
            processes(scenarios[:1] if quick else scenarios, repeats, compile_too=not quick),
        ),
        "gap": (
            "`search` against `exact` on single tight requests, in bandwidth x hops",
            ["Limits", "Cases", "Placeable", "Missed", "Optimal", "Mean gap, %", "Worst gap, %"],
            gap(3 if quick else 80),
        ),
    }
    for part in given.parts:
        print_table(*tables[part])


if __name__ == "__main__":
    main()
