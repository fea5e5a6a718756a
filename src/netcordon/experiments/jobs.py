"""What differs between comparing slice solvers and comparing segment solvers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

from netcordon.api.segments import segment
from netcordon.api.slices import place
from netcordon.experiments.running.parcels import Parcel
from netcordon.network.model import Network
from netcordon.segments import options as segment_options
from netcordon.segments import solvers as segment_solvers
from netcordon.segments.planning import make_plan
from netcordon.segments.plans import Plan
from netcordon.segments.services import Catalog
from netcordon.slices import options as slice_options
from netcordon.slices import solvers as slice_solvers
from netcordon.verify.segments import verify_segments
from netcordon.verify.slices import verify_slices

Metrics = dict[str, float]

# The seed is the run's, paper mode is a job of its own, and the rest are for maintenance.
_NOT_SETTABLE = ("seed", "paper", "change_cost", "zone", "tuning")


@dataclass(frozen=True)
class Job:
    """One of the two problems. `part` is what its scenarios have beside a network."""

    part: str
    solvers: Mapping[str, str]
    options: type[Any]
    solve: Callable[..., Any]
    verify: Callable[[Parcel, Any], Metrics]
    """Checks a result against an instance that the solver has not touched, and measures it."""
    metrics: tuple[str, ...]
    headline: tuple[str, ...]
    """The metrics in the table and plots, unless the experiment names others."""
    fixed: Mapping[str, Any]
    """What `solve` is always told."""
    require: Callable[[Network], None] = lambda network: None

    @property
    def option_names(self) -> list[str]:
        """The options that an experiment may set."""
        return [each.name for each in fields(self.options) if each.name not in _NOT_SETTABLE]


def _require_capacities(network: Network) -> None:
    network.require_cpu()
    network.require_bandwidth()


def _verify_placements(instance: Parcel, result: Any) -> Metrics:
    network, workload = instance.open()
    found = verify_slices(network, workload, result.placements, result.options.colocate)
    metrics: Metrics = found | found["damage"]
    return metrics


def _segment_on_paper(network: Network, catalog: Catalog, *, solver: Any, **options: Any) -> Plan:
    return make_plan(network, catalog, solver, segment_options.Options(paper=True, **options))


def _verify_plan(instance: Parcel, plan: Any, paper: bool = False) -> Metrics:
    network, catalog = instance.open()
    found = verify_segments(network, catalog, plan, paper=paper)
    return {
        "utility": float(sum(each["utility"] for each in found)),
        "served": sum(each["chains"] > 0 for each in found) / len(found),
        "success": sum(each.get("success", 0) for each in found) / len(found),
        "chains": sum(each["chains"] for each in found),
        "links": sum(len(each.links) for each in plan.segments),
        "providers": sum(len(each.nodes) for each in plan.segments),
    }


_DAMAGE = ("worst_transit", "mean_transit", "worst_hosted", "mean_hosted")

JOBS = {
    "slices": Job(
        part="requests",
        solvers=slice_solvers.SOLVERS,
        options=slice_options.Options,
        solve=place,
        verify=_verify_placements,
        metrics=("acceptance", "revenue", "revenue_to_cost", *_DAMAGE, "solve_seconds"),
        headline=("acceptance", "revenue_to_cost", "worst_transit", "solve_seconds"),
        fixed={},
        require=_require_capacities,
    ),
    "segments": Job(
        part="services",
        solvers=segment_solvers.SOLVERS,
        options=segment_options.Options,
        solve=segment,
        verify=_verify_plan,
        metrics=("utility", "served", "success", "chains", "links", "providers", "solve_seconds"),
        headline=("utility", "served", "chains", "solve_seconds"),
        fixed={"partial": True},  # A service with no valid segment scores zero, and is no failure.
    ),
}
PAPER_JOB = "segments in paper mode"
JOBS[PAPER_JOB] = replace(
    JOBS["segments"], solve=_segment_on_paper, verify=partial(_verify_plan, paper=True), fixed={}
)
