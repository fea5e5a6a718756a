"""Doubts about rules, which their user should hear before applying them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from netcordon.network.addresses import EVERY_CIDR, address_block, addresses_in, node_addresses
from netcordon.network.model import Network
from netcordon.policy.rules import Party, Permit, Rules
from netcordon.segments.flows import PORTED_PROTOCOLS, Flow, Hosts, port_span
from netcordon.segments.retirement import port_item
from netcordon.validation import Id
from netcordon.wording import some

_SSH = 22


def doubts(rules: Rules, by_address: bool) -> Iterator[str]:
    """Yield what may be a hole or a lock-out, though the files ask for it."""
    yield from _memory_doubts(rules)
    yield from _flow_doubts(rules, by_address)
    if idle := _cut_off(rules):
        yield (
            f"no service needs {some(idle)}, and no flow singles them out; if providers rely on"
            " one, as on a bastion or a DNS server, add it to always_allow"
        )
    if by_address:
        yield from _address_doubts(rules)


def stray_addresses(network: Network) -> Iterator[str]:
    """Yield a doubt for each other column that seems to hold providers' own addresses."""
    columns: dict[str, dict[str, Id]] = defaultdict(dict)
    holders: Counter[tuple[str, str]] = Counter()
    for node, attributes in enumerate(network.attributes):
        if attributes.get("type") is not None:
            listed = node_addresses(network, node, strict=False)
            for key in attributes.keys() - {"id", "address"}:
                for address in addresses_in(attributes[key]):
                    if address not in listed:
                        columns[key][address] = network.ids[node]
                        holders[key, address] += 1
    for key, owners in sorted(columns.items()):
        # One that hosts share is a gateway's or a resolver's.
        if own := [f"{a} ({node})" for a, node in owners.items() if holders[key, a] == 1]:
            yield (
                f"{key!r} holds addresses that the rules take for outsiders': {some(own, 3)}; if"
                " providers send from them, add them to 'address'"
            )


def _address_doubts(rules: Rules) -> Iterator[str]:
    hosts = rules.hosts.values()
    if unknown := [host.id for host in hosts if host.quarantined and not host.addresses]:
        yield f"the quarantine does not hold for hosts with no valid 'address': {some(unknown)}"
    families = {name: host.families for name, host in rules.providers.items()}
    for version in sorted(set().union(*families.values())):
        if lacking := [name for name, own in families.items() if version not in own]:
            yield (
                f"other providers have an IPv{version} address, but not {some(lacking)}; one that"
                " is not listed counts as an outsider's"
            )
    if untyped := [h.id for h in hosts if h.addresses and not (h.quarantined or rules.guards(h))]:
        yield f"hosts with no type count as outsiders, and get no rules: {some(untyped)}"
    if not any(_has_port(flow, _SSH, "tcp") for flow in rules.catalog.always_allow):
        callers = "anyone" if (_SSH, "tcp") in rules.closed_ports else "a provider"
        yield f"no flow in always_allow has port {_SSH}, so SSH from {callers} will be blocked"


def _memory_doubts(rules: Rules) -> Iterator[str]:
    recorded = rules.plan.memory.covered
    if recorded.keys() != rules.memory.covered.keys():
        fault = (
            "is older than the files' addresses or ports" if recorded else "records no addresses"
        )
        yield f"the plan {fault}; run maintain, so that it remembers those that leave later"


def _flow_doubts(rules: Rules, by_address: bool) -> Iterator[str]:
    for position, permit in enumerate(rules.permits):
        flow = permit.flow
        where = f"always_allow[{position}]" + ("" if flow.name is None else f" ({flow.name})")
        callers = {*permit.sources.nodes, *rules.providers_in(permit.sources)}
        if named := sorted(rules.quarantined & callers):
            yield f"{where} names {some(named)}, so it passes in spite of the quarantine"
        if inside := _in_ranges(rules, flow.source, permit.sources):
            yield f"{where} also passes from the providers in its range: {some(inside)}"
        if inside := _in_ranges(rules, flow.target, permit.targets):
            hint = "; write outsiders instead" if {*flow.target.cidr} & {*EVERY_CIDR} else ""
            yield f"{where} also passes to the providers in its range: {some(inside)}{hint}"
        if by_address and (apart := _out_of_reach(rules, permit)):
            yield f"{where} cannot reach {some(apart)}, as no caller has an address of their family"
        if not permit.sources.nodes and not permit.sources.addresses:
            yield f"{where} allows nothing, as all its sources are quarantined or retired"
        opened = [port_item(*port) for port in rules.closed_ports if _has_port(flow, *port)]
        if opened and rules.providers_in(permit.targets):
            yield f"{where} passes whatever the plan says, on service ports: {some(opened)}"
        if not by_address and (lost := [p for p in flow.protocol if p not in PORTED_PROTOCOLS]):
            yield f"{where}: NetworkPolicy cannot express {some(lost)}, so that is left out"


def _in_ranges(rules: Rules, end: Hosts, party: Party) -> list[str]:
    """Return the providers that are at one end of a flow only because a range holds them."""
    if all(address_block(cidr).num_addresses == 1 for cidr in end.cidr):
        return []
    return [node for node in rules.providers_in(party) if node not in party.nodes]


def _out_of_reach(rules: Rules, permit: Permit) -> list[str]:
    """Return a flow's callees that share neither IPv4 nor IPv6 with any of its callers."""
    callers = {version for version in (4, 6) if any(permit.sources.addresses.ranges(version))}
    callees = sorted(permit.targets.nodes) if callers else []
    return [node for node in callees if not callers & rules.hosts[node].families]


def _cut_off(rules: Rules) -> list[str]:
    """Return the providers that look like infrastructure, but that nothing keeps in touch."""
    needed = {str(step.type) for service in rules.catalog.services for step in service.steps}
    named = {
        node
        for permit in rules.permits
        for end, party in (
            (permit.flow.source, permit.sources),
            (permit.flow.target, permit.targets),
        )
        if not (end.any or end.providers)
        for node in rules.providers_in(party)
    }
    return [
        name
        for name, host in rules.providers.items()
        if host.type not in needed and name not in named and not host.quarantined
    ]


def _has_port(flow: Flow, port: int, protocol: str) -> bool:
    spans = map(port_span, flow.port)
    return protocol in flow.protocol and any(first <= port <= last for first, last in spans)
