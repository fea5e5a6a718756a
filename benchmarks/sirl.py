"""Measure the SIRL agents, verify every result, and print Markdown tables.

    python -m benchmarks.sirl DATA [--parts solvers unseen scale training guide] [--quick]

DATA has one folder for each scenario, holding network.json and requests.jsonl. `--models` adds
other weights of `sirl-plus` to the first two parts.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from time import perf_counter
from typing import Any

import numpy as np

import netcordon
from benchmarks.common import new_parser, print_table
from benchmarks.slices import Row, Scenario, verify
from netcordon import Draft, PlacementResult, Refusal
from netcordon.experiments.intervals import interval
from netcordon.slices.kernels.state import NONE
from netcordon.slices.kernels.stays import stake
from netcordon.slices.sirl.curriculum import generate_scenarios
from netcordon.slices.sirl.kernels.turn import OPEN
from netcordon.slices.sirl.solver import SirlPlus
from netcordon.slices.solvers.search import USUAL, Search

Solvers = dict[str, dict[str, Any]]

_UNSEEN_SEED = 1  # The shipped weights were trained and chosen with seed 0.
_RATE_PER_NODE = 0.0016


class HandMade(SirlPlus):
    """The shortlist of `sirl-plus` with nothing learned: the least price plus outlook wins."""

    def scores(self) -> np.ndarray:
        return np.where(self.sight.is_open, -self.sight.rows["score"], -np.inf)


class AgentFirst(Search):
    """Keeps the agent's placement, and searches only if it finds none."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.agent = SirlPlus(draft)

    def _find(self, draft: Draft, stay: float) -> bool:
        return not isinstance(self.agent(draft), Refusal) or super()._find(draft, stay)


class AgentRoots(AgentFirst):
    """Starts the beam from the agent's four best hosts, and searches as usual if that fails."""

    def _find(self, draft: Draft, stay: float) -> bool:
        agent, state = self.agent, draft.state
        if not draft.demand.choices and agent.begin(draft) == OPEN:
            best = np.argsort(-agent.scores())[: min(4, agent.sight.is_open.sum())]
            first = state.functions[agent.beam.order[0]]
            state.choices["node"][: len(best)] = np.sort(agent.sight.rows["host"][best])
            first["first_choice"], first["choices"] = 0, len(best)
            width = 12 * draft.options.effort * stake(stay)
            is_found = self._search.run(width, USUAL)
            first["choices"] = NONE
            if is_found:
                return True
        return Search._find(self, draft, stay)


def on_files(scenarios: Sequence[Scenario], solvers: Solvers) -> Iterator[Row]:
    for scenario in scenarios:
        for name, options in solvers.items():
            result = verify(netcordon.place(scenario.network, scenario.workload, **options))
            yield [
                scenario.folder.name,
                name,
                f"{100 * result.acceptance:.1f}",
                f"{result.revenue_to_cost:.3f}",
                f"{result.damage['worst_transit']:.3f}",
                _milliseconds(result),
            ]


def on_unseen(scenarios: Sequence[Any], solvers: Solvers, against: str) -> Iterator[Row]:
    """Yield means over scenarios, and their paired differences from one solver's."""
    figures, seconds = {}, {}
    for name, options in solvers.items():
        netcordon.place(scenarios[0].network, [], **options)  # Loads the kernels.
        started = perf_counter()
        results = [netcordon.place(a, b, colocate=c, **options) for a, b, c in scenarios]
        seconds[name] = perf_counter() - started
        figures[name] = np.array(
            [(100 * each.acceptance, each.damage["worst_transit"]) for each in map(verify, results)]
        ).T
    for name, (accepted, damage) in figures.items():
        more, worse = (figures[name] - figures[against]).tolist()
        means = f"{fmean(accepted):.1f}", interval(more, 1), f"{fmean(damage):.3f}"
        yield [name, *means, interval(worse), f"{seconds[name]:.2f}"]


def scale(sizes: Sequence[int], count: int) -> Iterator[Row]:
    for nodes in sizes:
        network = netcordon.waxman(nodes)
        requests = netcordon.generate_requests(count, rate=_RATE_PER_NODE * nodes)
        results = (netcordon.place(network, requests, solver=s) for s in ("sirl", "sirl-plus"))
        yield [nodes, *map(_milliseconds, map(verify, results))]


def training(environments: int, requests: int) -> Iterator[Row]:
    scenario = netcordon.waxman(100), netcordon.generate_requests(requests, rate=0.16)
    for agent, phase in ("sirl", "episodes"), ("sirl-plus", "episodes"), ("sirl-plus", "imitation"):
        length = {"episodes": 0} | {phase: environments}
        last = netcordon.train_sirl(
            [scenario], held_out=[], device="cpu", agent=agent, environments=environments, **length
        ).curve[-1]
        yield [
            agent,
            last["phase"],
            f"{last['steps']:,}",
            f"{last['steps'] / last['seconds']:,.0f}",
        ]


def _milliseconds(result: PlacementResult) -> str:
    return f"{1000 * result.solve_seconds / len(result.decisions):.3f}"


def main(arguments: Sequence[str] | None = None) -> None:
    parts = ["solvers", "unseen", "scale", "training", "guide"]
    parser = new_parser(__doc__, parts)
    parser.add_argument("--models", nargs="+", type=Path, default=[])
    parser.add_argument("--unseen", type=int, default=24, help="how many scenarios to generate")
    given = parser.parse_args(arguments)
    quick = given.quick

    folders = sorted(path.parent for path in given.data.glob("*/requests.jsonl"))
    files = [Scenario.read(folder, 20 if quick else None) for folder in folders]
    unseen = generate_scenarios(1 if quick else given.unseen, _UNSEEN_SEED, held_out=True)
    solvers: Solvers = {name: {"solver": name} for name in ("grc", "sirl", "greedy")}
    solvers["shortlist alone"] = {"solver": HandMade}
    solvers |= {str(path): {"solver": "sirl-plus", "model": path} for path in given.models}
    solvers["sirl-plus"] = {"solver": "sirl-plus"}
    guides = {"search": "search", "agent first": AgentFirst, "agent's roots": AgentRoots}
    guided: Solvers = {
        f"{name}, effort {effort}": {"solver": solver, "effort": effort}
        for name, solver in guides.items()
        for effort in (0.25, 1)
    }
    columns = ["Solver", "Acceptance, %", "Difference", "worst_transit", "Difference", "Seconds"]
    tables = {
        "solvers": (
            "Agents on the scenarios",
            ["Scenario", "Solver", "Acceptance, %", "Revenue / cost", "worst_transit", "ms each"],
            on_files(files, solvers),
        ),
        "unseen": (
            f"Agents on {len(unseen)} unseen networks, against `greedy`",
            columns,
            on_unseen(unseen, solvers, "greedy"),
        ),
        "scale": (
            "Milliseconds for a request on Waxman networks",
            ["Nodes", "sirl", "sirl-plus"],
            scale([50], 20) if quick else scale([100, 1_000, 5_000], 500),
        ),
        "training": (
            "Training at 100 nodes, with updates, on one thread",
            ["Agent", "Phase", "Steps", "Steps a second"],
            training(2, 10) if quick else training(128, 100),
        ),
        "guide": (
            f"`sirl-plus` as the guide of `search` on {len(unseen)} unseen networks",
            columns,
            on_unseen(unseen, guided, "search, effort 1"),
        ),
    }
    for part in given.parts:
        print_table(*tables[part])


if __name__ == "__main__":
    main()
