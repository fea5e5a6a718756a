"""Train every model alike, then compare them on the same requests."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from netcordon.errors import Violation
from netcordon.experiments.comparison import compare
from netcordon.experiments.outputs import RUNS
from netcordon.experiments.results import Comparison
from netcordon.experiments.running.tasks import Task, run_tasks
from netcordon.experiments.sirl.scenarios import SCENARIOS, make_network, make_requests
from netcordon.formats.files import PathLike, require_folder
from netcordon.learning.weights import write_bytes
from netcordon.network.model import Network
from netcordon.slices.requests import Workload
from netcordon.slices.sirl.models import EARLIER

AGENTS = ("sirl", *EARLIER, "sirl-raw")
YARDSTICKS = ("random", "search")
MODES = {"apart": False, "colocated": True}

_EPISODE_REQUESTS = 40
_STREAMS = 16  # For each scenario, in training.
_FIRST_TRAINING_SEED = 1000  # Lower ones make the requests to test on.


class Size(NamedTuple):
    seeds: int = 3
    episodes: int = 2000
    requests: int = 300
    """In each scenario, for the comparison."""


QUICK = Size(seeds=1, episodes=200, requests=60)


def reproduce(
    out: PathLike,
    size: Size,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> dict[str, Comparison]:
    """Return a comparison for each of MODES, whose files go to a folder of that name in `out`.

    A seed is one training of each model, on all scenarios. All are tested on the same requests.
    """
    require_folder(out := Path(out))
    trainings = [(m, agent, seed) for m in MODES for seed in range(size.seeds) for agent in AGENTS]
    tasks = [
        Task(fit, {"agent": agent, "seed": seed, "colocate": MODES[m], "episodes": size.episodes})
        for m, agent, seed in trainings
    ]
    outcomes = run_tasks(tasks, store=out / RUNS, jobs=jobs, cluster=cluster, progress=progress)
    solvers: dict[str, list[object]] = {mode: [] for mode in MODES}
    for (mode, agent, seed), outcome in zip(trainings, outcomes, strict=True):
        if outcome.error:
            raise Violation(f"training {agent} ({mode}, seed {seed}) failed: {outcome.error}")
        path = out / mode / "weights" / f"{agent}-{seed}.safetensors"
        write_bytes(outcome.value, path)
        entry = {"solver": "sirl", "label": agent, "seeds": [seed], "options": {"model": path}}
        solvers[mode].append(entry)

    scenarios = [
        {
            "name": name,
            "network": {"file": make_network(name)},
            "requests": {"file": make_requests(name, size.requests, seed)},
        }
        for seed, name in enumerate(SCENARIOS)
    ]
    comparisons = {}
    for mode, colocate in MODES.items():
        experiment = {
            "name": f"SIRL, {mode}",
            "scenarios": scenarios,
            "solvers": [*solvers[mode], *YARDSTICKS],
            "seeds": size.seeds,
            "options": {"colocate": colocate},
            "metrics": ["acceptance", "mean_hosted", "worst_hosted", "solve_seconds"],
        }
        comparisons[mode] = compare(
            experiment, out / mode, jobs=jobs, cluster=cluster, progress=progress
        )
    return comparisons


def fit(agent: str, seed: int, colocate: bool, episodes: int) -> bytes:
    """Return the weights file of one model after its last episode."""
    from netcordon.api.training import train_sirl

    trained = train_sirl(
        _lessons(seed),
        held_out=[],
        colocate=colocate,
        device="cpu",
        agent=agent,
        seed=seed,
        episodes=episodes,
    )
    return trained.weights.to_bytes()


@lru_cache(maxsize=1)
def _lessons(seed: int) -> list[tuple[Network, Workload]]:
    networks = [(name, make_network(name)) for name in SCENARIOS] * _STREAMS
    first = _FIRST_TRAINING_SEED + seed * len(networks)
    return [
        (network, make_requests(name, _EPISODE_REQUESTS, first + position))
        for position, (name, network) in enumerate(networks)
    ]
