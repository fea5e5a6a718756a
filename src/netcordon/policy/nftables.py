"""One host's rules as a script for `nft -f`.

Packets are judged as they are on the wire: before destination NAT as they arrive, and after source
NAT as they leave. So containers count as their host. Every packet is judged, and not only a
connection's first, so a new script cuts what it no longer allows.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from urllib.parse import quote

from netcordon.network.addresses import LINK_LOCAL_CIDR, AddressSet, merge_spans
from netcordon.policy.inventory import Host
from netcordon.policy.rules import Opening, Rules
from netcordon.segments.flows import port_span
from netcordon.validation import Id

FAMILY = "inet"
TABLE = "netcordon"
"""The one table that a script replaces."""

_IP = {4: "ip", 6: "ip6"}
_MAX_COMMENT = 120  # nft takes 128 bytes.
_FIRST_EPHEMERAL_PORT = 32768
_PORT_BEFORE_NAT = "ct original proto-dst"
# Other bridges are named like Compose's, so Docker's default pool tells them apart.
_CONTAINER_BRIDGES = {"docker*": "", "podman*": "", "br-*": "172.16.0.0/12"}
_POD_INTERFACES = ("cni*", "cali*", "lxc*", "veth*")
_NEIGHBOUR_DISCOVERY = (
    "nd-router-solicit, nd-router-advert, nd-neighbor-solicit, nd-neighbor-advert, nd-redirect,"
    " mld-listener-query, mld-listener-report, mld-listener-done, mld2-listener-report"
)

_Names = dict[AddressSet, str]


@dataclass(frozen=True)
class _Way:
    """Where a packet that goes one way holds the peer's and this host's address and port."""

    name: str
    hook: str
    interface: str
    peer: str
    own: str
    peer_port: str
    own_port: str
    own_call: str
    """The conntrack direction of such a packet when this host made the call."""


# Between conntrack (-200) and destination NAT (-100), and after source NAT (100).
_IN = _Way("in", "prerouting priority -175", "iif", "saddr", "daddr", "sport", "dport", "reply")
_OUT = _Way(
    "out", "postrouting priority 175", "oif", "daddr", "saddr", "dport", "sport", "original"
)


def host_ruleset(rules: Rules, node: Id, observe: bool = False) -> str:
    """Return the script that replaces a host's table, in one transaction and touching no other.

    With `observe` it counts and logs what it would drop, and drops nothing. A host that is no
    provider gets an empty table. An unknown node raises an InputError.
    """
    host = rules.host(node)
    body = _table(rules, host, observe) if rules.guards(host) else ()
    mode = "Observes, and drops nothing" if observe else "Enforces the plan"
    lines = [
        f"# netcordon rules for {_plain(host.id)}. {mode}.",
        "# Apply with nft -f. The next export replaces this file.",
        f"table {FAMILY} {TABLE}",  # So that there is one to delete.
        f"delete table {FAMILY} {TABLE}",
        *_block(f"table {FAMILY} {TABLE}", body),
    ]
    return "\n".join(lines) + "\n"


def _table(rules: Rules, host: Host, observe: bool) -> Iterator[str]:
    inbound, outbound = list(rules.inbound(host.id)), list(rules.outbound(host.id))
    # Each set of addresses is written once, however many rules use it.
    names = {rules.cordon: "providers"}
    own = AddressSet.of(host.addresses)
    names.setdefault(own, "own")
    for opening in inbound + outbound:
        for addresses in filter(None, (*_shortest(opening.peers, rules.cordon), opening.local)):
            names.setdefault(addresses, f"group{len(names) - 1}")
    for addresses, name in names.items():
        for version, elements in _elements(addresses).items():
            lines = [f"type ipv{version}_addr", "flags interval", f"elements = {{ {elements} }}"]
            yield from _block(f"set {name}_v{version}", lines)
    ports = ", ".join(f"{protocol} . {port}" for port, protocol in rules.closed_ports)
    yield from _block(
        "set service_ports", ["type inet_proto . inet_service", f"elements = {{ {ports} }}"]
    )
    yield from _block("counter denied", ())

    for way, calls, answers in ((_IN, inbound, outbound), (_OUT, outbound, inbound)):
        yield from _block(f"chain hook_{way.name}", _hook(way, own, names[own]))
        judgement = [
            f"icmpv6 type {{ {_NEIGHBOUR_DISCOVERY} }} accept",
            "meta l4proto igmp accept",
            'meta l4proto { icmp, ipv6-icmp } ct state related accept comment "errors, path MTU"',
            *_allow(way, calls, "th dport", "accept", rules.cordon, names),
            *_allow(way, answers, "th sport", "jump answer", rules.cordon, names),
            *_deny(way, rules),
        ]
        yield from _block(f"chain judge_{way.name}", judgement)
    yield from _block("chain hook_forward", _forward(rules.cordon))
    yield from _block("chain hook_after_nat", _after_nat(own, names[own]))
    yield from _block("chain judge_redirected", _redirected(rules, inbound, names))
    yield from _block("chain answer", _ANSWER)
    yield from _block("chain link_local", _LINK_LOCAL)
    yield from _block("chain deny", _OBSERVE if observe else ['counter name "denied" drop'])


def _hook(way: _Way, own: AddressSet, name: str) -> Iterator[str]:
    """Pick out this host's traffic. What it only routes is judged at its two ends."""
    yield f"type filter hook {way.hook}; policy accept;"
    yield f'{way.interface} "lo" accept'
    # Its own containers. A `br-*` could be the LAN, so it gets no such trust.
    yield from (f'{way.interface}name "{n}" accept' for n, p in _CONTAINER_BRIDGES.items() if not p)
    for version in _elements(own):
        yield f"{_IP[version]} {way.own} @{name}_v{version} goto judge_{way.name}"
    if way is _IN:
        yield "fib daddr type { broadcast, multicast } fib saddr type local accept"
    yield f"fib {way.own} type {{ local, broadcast, multicast, anycast }} goto judge_{way.name}"


def _forward(cordon: AddressSet) -> Iterator[str]:
    """Pick out calls to a container's own address, by which a neighbour could go round its NAT."""
    yield "type filter hook forward priority -175; policy accept;"
    yield "ct status dnat accept"
    yield "ct direction reply accept"
    for version in _elements(cordon):
        yield f"{_IP[version]} daddr @providers_v{version} accept"
    yield from (f"{match} accept" for match in _containers("iifname", "saddr"))
    yield from (f"{match} goto judge_in" for match in _containers("oifname", "daddr"))


def _containers(interface: str, address: str) -> Iterator[str]:
    for name, pool in _CONTAINER_BRIDGES.items():
        yield f'{interface} "{name}"{pool and f" ip {address} {pool}"}'


def _after_nat(own: AddressSet, name: str) -> Iterator[str]:
    """Pick out calls that destination NAT has changed, unless `hook_in` has surely judged them."""
    yield "type filter hook prerouting priority -75; policy accept;"
    yield 'iif "lo" accept'
    for version in _elements(own):
        yield f"ct original {_IP[version]} daddr @{name}_v{version} accept"
    yield "ct status dnat ct direction original ct state != related goto judge_redirected"


def _redirected(rules: Rules, inbound: list[Opening], names: _Names) -> Iterator[str]:
    """Judge a call that NAT has turned to this host, by the port that it first had.

    A NAT rule that names no address takes in whatever a neighbour routes through the host.
    """
    for version in _elements(rules.cordon):  # Sent on to another provider, which judges it.
        yield f"{_IP[version]} daddr @providers_v{version} fib daddr type unicast accept"
    # One protocol and port a rule, or nft lists them in a form that it cannot read back.
    calls = [
        replace(opening, protocols=(protocol,), ports=opening.ports[n : n + 1], local=None)
        for opening in inbound
        for protocol in opening.protocols
        for n in range(len(opening.ports) or 1)
    ]
    yield from _allow(_IN, calls, _PORT_BEFORE_NAT, "accept", rules.cordon, names)
    yield from _deny_providers(_IN, rules.cordon)
    # Its own containers and pods call services by addresses that exist only in NAT rules.
    yield from (f"{match} accept" for match in _containers("iifname", "saddr"))
    yield from (f'iifname "{name}" accept' for name in _POD_INTERFACES)
    for protocol in sorted({protocol for _, protocol in rules.closed_ports}):
        yield f"meta l4proto {protocol} meta l4proto . {_PORT_BEFORE_NAT} @service_ports goto deny"


def _allow(
    way: _Way,
    openings: Iterable[Opening],
    port: str,
    verdict: str,
    cordon: AddressSet,
    names: _Names,
) -> Iterator[str]:
    for opening in openings:
        peers, exceptions = _shortest(opening.peers, cordon)
        ends = {way.peer: peers}
        if opening.local is not None:
            ends[way.own] = opening.local
        for version, ip in _IP.items():
            if all(version in _elements(addresses) for addresses in ends.values()):
                words = [f"{ip} {end} @{names[found]}_v{version}" for end, found in ends.items()]
                if version in _elements(exceptions):
                    words.insert(1, f"{ip} {way.peer} != @{names[exceptions]}_v{version}")
                words.append(f"meta l4proto {_protocols(opening, version)}")
                if opening.ports:
                    words.append(f"{port} {_ports(opening)}")
                yield f'{" ".join(words)} {verdict} comment "{_plain(opening.reason)}"'


@lru_cache(256)
def _shortest(peers: AddressSet, cordon: AddressSet) -> tuple[AddressSet, AddressSet]:
    """Return some addresses and their exceptions, in a way that lists the providers only once."""
    if 2 * len(peers.spans) > len(cordon.spans):
        if peers - cordon == peers:  # Such as a range of clients, which each provider splits.
            apart = set(cordon.spans)
            return AddressSet(tuple(s for s in (peers | cordon).spans if s not in apart)), cordon
        if not peers - cordon and len((rest := cordon - peers).spans) < len(peers.spans):
            return cordon, rest
    return peers, AddressSet()


def _deny_providers(way: _Way, cordon: AddressSet) -> Iterator[str]:
    for version in _elements(cordon):
        yield f"{_IP[version]} {way.peer} @providers_v{version} goto deny"


def _deny(way: _Way, rules: Rules) -> Iterator[str]:
    yield from _deny_providers(way, rules.cordon)
    service_port = f"meta l4proto . th {way.own_port} @service_ports"
    # A call to an outsider may happen to leave from a service's port. The limit on the far port
    # tells it from a call to the service that conntrack, starting midway, took the wrong way round.
    yield (
        f"{service_port} ct direction {way.own_call}"
        f' th {way.peer_port} < {_FIRST_EPHEMERAL_PORT} accept comment "own call to an outsider"'
    )
    yield f"{service_port} goto deny"
    if way is _OUT and rules.lacks_link_local:
        yield f"ip6 daddr {LINK_LOCAL_CIDR} meta l4proto {{ tcp, udp, sctp }} goto link_local"


# For packets that come from an allowed port, which a callee could also use to start a call.
_ANSWER = (
    "tcp flags & (syn | ack) == syn return",
    "ct direction reply accept",
    "th dport < 1024 ct state != untracked return",
    "meta l4proto . th dport @service_ports return",
    'meta l4proto tcp accept comment "conntrack may have met it midway, the wrong way round"',
    'meta l4proto { udp, sctp } ct status seen-reply accept comment "likewise"',
    "ct state { invalid, untracked } accept",
)
# Another provider may be behind an unlisted link-local address. The caller stops such calls, not
# the callee, so that no outsider is locked out.
_LINK_LOCAL = (
    "ct direction reply accept",
    "tcp flags & (syn | ack) != syn accept",
    'th dport { 53, 123, 179, 546, 547, 3784, 5353 } accept comment "DNS, NTP, BGP, DHCPv6, BFD"',
    'ip6 daddr fe80::a9fe:a9fe accept comment "cloud metadata"',
    "goto deny",
)
_OBSERVE = (
    'limit rate 20/second burst 200 packets log prefix "netcordon would drop: "',
    'counter name "denied" accept',
)


def _block(heading: str, lines: Iterable[str]) -> list[str]:
    return [f"{heading} {{", *(f"\t{line}" for line in lines), "}"]


@lru_cache(256)  # The large sets are the same for every host.
def _elements(addresses: AddressSet) -> dict[int, str]:
    return {version: text for version in _IP if (text := ",".join(addresses.ranges(version)))}


def _protocols(opening: Opening, version: int) -> str:
    # By number where nft would otherwise need /etc/protocols, which small images lack.
    special = {"icmp": "icmp" if version == 4 else "ipv6-icmp", "vrrp": "112", "gre": "47"}
    return _one_of([special.get(name, name) for name in dict.fromkeys(opening.protocols)])


def _ports(opening: Opening) -> str:
    spans = merge_spans(map(port_span, opening.ports))
    return _one_of([str(first) if first == last else f"{first}-{last}" for first, last in spans])


def _one_of(values: list[str]) -> str:
    return values[0] if len(values) == 1 else f"{{ {', '.join(values)} }}"


def _plain(name: object) -> str:
    """Return text that is safe in a comment. nft has no escapes, so others' bytes become %XX.

    >>> _plain('é"; flush ruleset')
    '%C3%A9%22%3B flush ruleset'
    """
    return quote(str(name), safe=" ,:/>", errors="surrogatepass")[:_MAX_COMMENT]
