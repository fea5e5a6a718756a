"""Looking over plans, each given as a file, plain data or an object."""

from netcordon.formats.networks import NetworkLike, read_network
from netcordon.formats.plans import PlanLike, read_plan
from netcordon.formats.services import ServicesLike, read_services
from netcordon.segments.changes import Change, changes_between
from netcordon.segments.insight import Insight, inspect_plan
from netcordon.verify.segments import with_measures


def diff(old: PlanLike, new: PlanLike) -> list[Change]:
    """Return what replacing one plan with another would do to each service.

    >>> old = {"segments": [{"service": "dns", "steps": [["a"]], "links": []}]}
    >>> new = {"segments": [{"service": "dns", "steps": [["a", "b"]], "links": []}]}
    >>> diff(old, new)[0].edits
    (Edit(service='dns', action='add', ends=('b',)),)
    """
    return changes_between(read_plan(old), read_plan(new))


def explain(network: NetworkLike, services: ServicesLike, plan: PlanLike) -> Insight:
    """Return whom a plan leaves out and why, and what a compromised provider can reach.

    A plan that breaks a rule raises a Violation.
    """
    network, catalog, plan = read_network(network), read_services(services), read_plan(plan)
    return inspect_plan(network, catalog, with_measures(network, catalog, plan))
