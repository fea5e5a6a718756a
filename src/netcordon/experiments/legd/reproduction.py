"""Train each variant on each network, compare their samples with the baselines, and adapt."""

from collections.abc import Callable
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

from netcordon.errors import Violation
from netcordon.experiments.comparison import compare
from netcordon.experiments.legd import cases
from netcordon.experiments.outputs import FAILURES, RUNS
from netcordon.experiments.results import Comparison
from netcordon.experiments.running.tasks import Task, run_tasks
from netcordon.formats.files import PathLike, require_folder
from netcordon.learning.weights import write_bytes
from netcordon.segments.legd.options import AgentOptions

LEGD, UNFILTERED, DRL = "LEGD", "LEGD, no filters", "plain policy gradient"
PARTITIONS = ("none", "random", "greedy-resource", "greedy-trust")
REPAIRED = tuple(f"{name}+repair" for name in PARTITIONS)
YARDSTICKS = ("repair", "search", "exact")

_RATE = 0.002
_BASIC = {"functional": True, "chain": True}
_RESOURCES = ((50, 20), (70, 30), (90, 40))

FIGURES: dict[str, dict[str, dict[str, Any]]] = {
    "Fig. 6: methods": {
        LEGD: {},
        UNFILTERED: {"filters": {}},
        DRL: {"method": "plain", "filters": {}},
    },
    "Fig. 7a: learning rates": {
        LEGD: {},
        **{f"rate {rate:g}": {"learning_rate": rate} for rate in (1e-5, 5e-5, 1e-4)},
    },
    "Fig. 7b: diffusion steps": {LEGD: {}, **{f"{n} steps": {"steps": n} for n in (15, 45)}},
    "Fig. 7c: filters": {
        UNFILTERED: {"filters": {}},
        **{f"trust {t}": {"filters": _BASIC | {"trust": t}} for t in (0.1, 0.3, 0.5)},
        **{
            f"{c} GFLOPS, {p} W": {"filters": _BASIC | {"cpu": c, "power": p}}
            for c, p in _RESOURCES
        },
    },
}
"""Each figure's variants, by how their settings differ from LEGD's."""


class Size(NamedTuple):
    seeds: int = 8
    """Networks. Each has its own models."""
    epochs: int = 80
    samples: int = 10
    """Of each model and baseline, for the comparison."""


QUICK = Size(seeds=2, epochs=12, samples=2)


class Results(NamedTuple):
    comparison: Comparison
    fits: dict[str, list[dict[str, Any]]]
    """For each variant, what `trainings.fit` gave on each network."""
    adaptations: dict[str, list[dict[str, Any]]]
    """For each change, what `trainings.adapt` gave."""


def reproduce(
    out: PathLike,
    size: Size,
    agent: dict[str, Any],
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Results:
    """Run it all, with files in `out`. `agent` has the options of an LLM, if one is to choose."""
    AgentOptions(**agent)
    require_folder(out := Path(out))
    seeds = list(islice(cases.network_seeds(), size.seeds))
    variants = {name: own for figure in FIGURES.values() for name, own in figure.items()}

    def task(function: str, seed: int, own: dict[str, Any], **more: str) -> Task:
        usual = {"seed": seed, "epochs": size.epochs, "learning_rate": _RATE}
        settings = usual | ({} if "filters" in own else agent) | own
        arguments = {"network_seed": seed, "settings": settings, **more}
        return Task(f"{__package__}.trainings:{function}", arguments)

    tasks = {(name, s): task("fit", s, variants[name]) for name, s in product(variants, seeds)}
    tasks |= {(c, s): task("adapt", s, {}, change=c) for c, s in product(cases.CHANGES, seeds)}
    ran = run_tasks(tasks.values(), store=out / RUNS, jobs=jobs, cluster=cluster, progress=progress)
    found: dict[str, list[dict[str, Any]]] = {name: [] for name, _ in tasks}
    solvers: list[object] = []
    for (name, seed), outcome in zip(tasks, ran, strict=True):
        if outcome.error:
            raise Violation(f"training {name} (network {seed}) failed: {outcome.error}")
        found[name].append(outcome.value)
        if name in variants:
            path = out / "weights" / f"{list(variants).index(name)}-{seed}.safetensors"
            write_bytes(outcome.value["weights"], path)
            solvers.append(_entry(name, seed, path, outcome.value["filters"]))

    scenarios = [
        {
            "name": seed,
            "network": {"generate": "trust", "nodes": cases.NODES, "seed": seed},
            "services": {"generate": "video"},
        }
        for seed in seeds
    ]
    experiment = {
        "name": "LEGD, paper mode",
        "paper": True,
        "scenarios": scenarios,
        "solvers": [*solvers, *PARTITIONS, *REPAIRED, *YARDSTICKS],
        "seeds": size.samples,
    }
    comparison = compare(experiment, out, jobs=jobs, cluster=cluster, progress=progress)
    if comparison.failures:  # Means over the rest would not be of the same networks.
        raise Violation(f"some of the comparison's runs failed; see {out / FAILURES}")
    fits, adaptations = ({name: found[name] for name in each} for each in (variants, cases.CHANGES))
    return Results(comparison, fits, adaptations)


def _entry(label: str, scenario: int, model: Path, filters: object) -> dict[str, Any]:
    options = {"model": model, "filters": filters}
    return {"solver": "legd-raw", "label": label, "scenarios": [scenario], "options": options}
