"""Faults in rules that would lock hosts out, and so stop an export."""

from netcordon.errors import InputError
from netcordon.network.addresses import node_addresses
from netcordon.network.model import Network
from netcordon.policy.rules import Rules
from netcordon.validation import suggest


def require_known_hosts(rules: Rules, network: Network) -> None:
    """Raise an InputError if a flow names hosts that cannot be found: a slip there locks out."""
    for position, flow in enumerate(rules.catalog.always_allow):
        where = f"{rules.catalog.source}: always_allow[{position}]"
        for end in (flow.source, flow.target):
            for kind in end.type:
                if str(kind) not in rules.by_type:
                    hint = suggest(kind, rules.by_type) or "; correct it, or take it out"
                    raise InputError(f"{where}: no node has the type {kind!r}{hint}")
            for node in end.node:
                if (host := rules.hosts.get(str(node))) is None:
                    hint = suggest(node, network.ids) or "; correct it, or take it out"
                    raise InputError(f"{where}: node {node!r} is not in the network{hint}")
                if not host.is_provider and not node_addresses(network, network.index[str(node)]):
                    raise InputError(f"{where}: node {node!r} has no 'address'; add it there")


def require_common_families(rules: Rules, source: str) -> None:
    """Raise an InputError if a link joins an IPv4-only host and an IPv6-only one."""
    families = {name: host.families for name, host in rules.providers.items()}
    for segment in rules.plan.segments:
        for a, b in segment.links:
            if not families[str(a)] & families[str(b)]:
                raise InputError(
                    f"{source}: link {a!r} -> {b!r} joins a host with only IPv4 addresses and one"
                    " with only IPv6; add the address that is missing"
                )
