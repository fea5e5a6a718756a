"""Deciding a stream of requests in arrival order, and measuring the outcome."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from heapq import heappop, heappush
from time import perf_counter
from typing import Any, cast

from netcordon.network.model import Network
from netcordon.provenance import record_inputs
from netcordon.slices.bookings import Bookings, Decision
from netcordon.slices.demand import encode
from netcordon.slices.kernels.state import HOSTED, TRANSIT, State
from netcordon.slices.options import Options
from netcordon.slices.refusals import Refusal
from netcordon.slices.requests import Placement, Workload
from netcordon.slices.solvers import SolverLike


@dataclass(frozen=True)
class PlacementResult:
    """The decisions of one run, with its metrics."""

    solver: str
    acceptance: float
    revenue: float
    revenue_to_cost: float
    damage: dict[str, float]
    solve_seconds: float
    options: Options = field(repr=False)
    network: Network = field(repr=False)
    workload: Workload = field(repr=False)
    decisions: list[Decision] = field(repr=False)

    @cached_property
    def placements(self) -> list[Placement]:
        """One for each request, in the order that they were given."""
        return [decision.placement(self.network) for decision in self.decisions]

    @property
    def refusals(self) -> dict[str, int]:
        """The number of refusals for each cause, the most common first."""
        outcomes = (decision.outcome for decision in self.decisions)
        return dict(Counter(o.cause for o in outcomes if isinstance(o, Refusal)).most_common())

    def summary(self) -> dict[str, Any]:
        """Return the content of summary.json."""
        options = asdict(self.options)
        return {
            "format": 1,
            "requests": len(self.decisions),
            "acceptance": self.acceptance,
            "revenue": self.revenue,
            "revenue_to_cost": self.revenue_to_cost,
            "damage": self.damage,
            "refusals": self.refusals,
            "solver": self.solver,
            "seed": options.pop("seed"),
            "solve_seconds": self.solve_seconds,
            "options": options,
            "inputs": record_inputs(network=self.network, requests=self.workload),
        }


def simulate(
    network: Network,
    workload: Workload,
    solver: SolverLike,
    options: Options,
    progress: Callable[[int, int], object] | None = None,
) -> PlacementResult:
    """Decide every request. `progress` is told the number decided so far, and the total."""
    demands = [encode(request, network, workload.source) for request in workload.requests]
    times = cast("list[tuple[float, float]]", [(r.arrival, r.lifetime) for r in workload.requests])
    bookings = Bookings(network, solver, options)

    started = perf_counter()
    decisions: dict[int, Decision] = {}
    departures: list[tuple[float, int]] = []
    for position in sorted(range(len(times)), key=lambda position: times[position][0]):
        arrival, lifetime = times[position]
        while departures and departures[0][0] <= arrival:
            bookings.release(decisions[heappop(departures)[1]])
        decision = decisions[position] = bookings.decide(demands[position])
        if not isinstance(decision.outcome, Refusal):
            heappush(departures, (arrival + lifetime, position))
        if progress:
            progress(len(decisions), len(demands))
    seconds = perf_counter() - started

    accepted, revenue, cost = 0, 0.0, 0.0
    for position, (demand, outcome) in decisions.items():
        if not isinstance(outcome, Refusal):
            accepted += 1
            revenue += times[position][1] * (demand.total_cpu + demand.total_bandwidth)
            cost += times[position][1] * sum(outcome["amount"].tolist())
    return PlacementResult(
        solver=bookings.solver_name,
        acceptance=accepted / max(len(demands), 1),
        revenue=revenue,
        revenue_to_cost=revenue / (cost or 1),
        damage=_damage(bookings.draft.state),
        solve_seconds=seconds,
        options=options,
        network=network,
        workload=workload,
        decisions=[decisions[position] for position in range(len(demands))],
    )


def _damage(state: State) -> dict[str, float]:
    active = int(state.header["summed_active"][0]) or 1
    damage = {}
    for name, kind in (("hosted", HOSTED), ("transit", TRANSIT)):
        damage[f"mean_{name}"] = int(state.damage["summed_total"][kind]) / len(state.nodes) / active
        damage[f"worst_{name}"] = int(state.damage["summed_worst"][kind]) / active
    return damage
