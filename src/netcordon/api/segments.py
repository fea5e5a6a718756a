"""Designing segments and keeping them current."""

from collections.abc import Callable
from dataclasses import replace
from typing import Unpack

from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.plans import PlanLike, read_plan
from netcordon.formats.services import ServicesLike, read_services
from netcordon.segments.legd.options import LegdKeywords
from netcordon.segments.options import Options
from netcordon.segments.planning import make_plan
from netcordon.segments.plans import Plan, Unserved
from netcordon.segments.retirement import Clearing, remember
from netcordon.segments.solvers import SolverLike


def segment(
    network: NetworkLike,
    services: ServicesLike,
    *,
    solver: SolverLike = "search",
    seed: int = 0,
    effort: float = 1.0,
    partial: bool = False,
    replaces: PlanLike | None = None,
    progress: Callable[[int, int], object] | None = None,
    **legd: Unpack[LegdKeywords],
) -> Plan:
    """Choose each service's providers, and the links that they may use.

    If a service cannot be served, raise Unserved; with `partial`, leave its segment empty instead.
    What the plan that it `replaces` denied, and the files lack, is carried over as retired.
    Further keywords are those of `netcordon.segments.legd.options.LegdOptions`.

    >>> network = {
    ...     "nodes": [{"id": "w1", "type": "web"}, {"id": "d1", "type": "db"}],
    ...     "trust": [{"source": "w1", "target": "d1", "trust": 0.9}],
    ... }
    >>> shop = {"name": "shop", "steps": [{"type": "web"}, {"type": "db"}]}
    >>> segment(network, [shop]).segments[0].links
    (('w1', 'd1'),)
    """
    options = Options(seed, effort, paper=False, **legd)
    inputs = read_network(network), read_services(services)
    replaced = None if replaces is None else read_plan(replaces)
    plan = make_plan(*inputs, solver, options, None, progress)
    if replaced:
        plan = replace(plan, memory=remember(*inputs, replaced.memory))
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
    clear: Clearing = False,
    progress: Callable[[int, int], object] | None = None,
    **legd: Unpack[LegdKeywords],
) -> Plan:
    """Bring the plan in force up to date, with few edits. The result is always a valid plan.

    A service that can no longer be served gets an empty segment, and is in `Plan.unserved`.
    Addresses and ports that have left the files stay denied, in `Plan.memory.retired`. `clear`
    releases those that it lists, by address, port, node or service; True releases all.
    """
    options = Options(seed, effort, change_cost, paper=False, **legd)
    inputs = read_network(network), read_services(services)
    return make_plan(*inputs, solver, options, read_plan(plan), progress, clear)
