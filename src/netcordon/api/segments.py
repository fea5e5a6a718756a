"""Designing segments and keeping them current."""

from collections.abc import Callable

from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.plans import PlanLike, read_plan
from netcordon.formats.services import ServicesLike, read_services
from netcordon.segments.options import Options
from netcordon.segments.planning import make_plan
from netcordon.segments.plans import Plan, Unserved
from netcordon.segments.solvers import SolverLike


def segment(
    network: NetworkLike,
    services: ServicesLike,
    *,
    solver: SolverLike = "search",
    seed: int = 0,
    effort: float = 1.0,
    partial: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> Plan:
    """Choose each service's providers, and the links that they may use.

    If a service cannot be served, raise Unserved; with `partial`, leave its segment empty instead.

    >>> network = {
    ...     "nodes": [{"id": "w1", "type": "web"}, {"id": "d1", "type": "db"}],
    ...     "trust": [{"source": "w1", "target": "d1", "trust": 0.9}],
    ... }
    >>> shop = {"name": "shop", "steps": [{"type": "web"}, {"type": "db"}]}
    >>> segment(network, [shop]).segments[0].links
    (('w1', 'd1'),)
    """
    options = Options(seed, effort)
    plan = make_plan(
        read_network(network), read_services(services), solver, options, None, progress
    )
    if plan.unserved and not partial:
        raise Unserved(plan)
    return plan


def maintain(
    network: NetworkLike,
    services: ServicesLike,
    plan: PlanLike,
    *,
    solver: SolverLike = "search",
    seed: int = 0,
    effort: float = 1.0,
    change_cost: float = 2.0,
    progress: Callable[[int, int], object] | None = None,
) -> Plan:
    """Bring the plan in force up to date, with few edits. The result is always a valid plan.

    A service that can no longer be served gets an empty segment, and is in `Plan.unserved`.
    """
    options = Options(seed, effort, change_cost)
    inputs = read_network(network), read_services(services)
    return make_plan(*inputs, solver, options, read_plan(plan), progress)
