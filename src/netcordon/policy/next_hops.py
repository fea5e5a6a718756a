"""Whom applications and load balancers should call under a plan, as JSON data."""

from collections.abc import Iterable
from typing import Any

from netcordon.policy.rules import Rules
from netcordon.segments.services import Step
from netcordon.validation import Id


def next_hops(rules: Rules, node: Id) -> dict[str, Any]:
    """Return a node's `service`, its `step` from 0, and its `next_hops`.

    Each hop has `node`, `addresses`, `port` and `protocol`. A node in no segment has no service,
    step or hops.
    """
    host, role = rules.host(node), rules.roles.get(str(node))
    hops = _endpoints(rules, role.following, role.next_step) if role and role.following else []
    return {
        "node": host.id,
        "service": role.service.name if role else None,
        "step": role.position if role else None,
        "next_hops": hops,
    }


def entry_hosts(rules: Rules) -> list[dict[str, Any]]:
    """Return each `service` with its `entry_hosts`, shaped like next hops; none if unserved."""
    first = {str(each.service): each.steps[0] if each.steps else () for each in rules.plan.segments}
    return [
        {
            "service": service.name,
            "entry_hosts": _endpoints(rules, first[str(service.name)], service.steps[0]),
        }
        for service in rules.catalog.services
    ]


def _endpoints(rules: Rules, nodes: Iterable[Id], step: Step) -> list[dict[str, Any]]:
    return [
        {
            "node": host.id,
            "addresses": list(host.routable or host.addresses),
            "port": step.port,
            "protocol": step.protocol,
        }
        for host in map(rules.host, nodes)
    ]
