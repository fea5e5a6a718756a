"""Who may call whom under a plan, in terms that no firewall's format shapes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from netcordon.errors import InputError
from netcordon.network.addresses import EVERY_CIDR, LINK_LOCAL, AddressSet, address_block
from netcordon.network.model import Network
from netcordon.policy.inventory import Host, read_hosts, require_addresses, require_ports
from netcordon.segments.flows import Flow, Hosts
from netcordon.segments.plans import Plan
from netcordon.segments.retirement import Memory, as_port, remember
from netcordon.segments.services import Catalog, Service, Step
from netcordon.validation import Id, suggest


@dataclass(frozen=True)
class Party:
    """One end of a permit."""

    nodes: frozenset[str]
    """The nodes that it picks as such, on all their addresses, by the text of their ids."""
    blocks: AddressSet
    """What it picks by address."""
    addresses: AddressSet
    """Both together, and the outsiders if it picks them."""


@dataclass(frozen=True)
class Permit:
    """An always-allowed flow, with its ends looked up."""

    flow: Flow
    sources: Party
    targets: Party


@dataclass(frozen=True)
class Role:
    """A provider's place in a segment, with its neighbours by the text of their ids."""

    service: Service
    position: int
    previous: list[str] = field(default_factory=list)
    following: list[str] = field(default_factory=list)

    @property
    def step(self) -> Step:
        return self.service.steps[self.position]

    @property
    def next_step(self) -> Step:
        return self.service.steps[self.position + 1]


@dataclass(frozen=True)
class Opening:
    """Calls that one host may take from, or make to, some peers."""

    reason: str
    protocols: tuple[str, ...]
    ports: tuple[int | str, ...]
    """The called ports, and ranges such as "8000-8100"; empty for protocols that have none."""
    peers: AddressSet
    local: AddressSet | None = None
    """The host's own addresses that it holds for, or None for all."""


@dataclass(frozen=True, eq=False)
class Rules:
    """What a plan allows and denies. Make one with `build_rules`; views are computed on demand."""

    catalog: Catalog
    plan: Plan
    hosts: Mapping[str, Host]
    """Every node, by the text of its id."""
    memory: Memory
    """The plan's, brought up to the files: what it recorded and they lack is retired."""
    extra: tuple[Flow, ...] = ()
    """Flows that pass like those of `always_allow`, and from quarantined nodes too."""

    def host(self, node: Id) -> Host:
        if (host := self.hosts.get(str(node))) is None:
            raise InputError(f"node {node!r} is not in the network{suggest(node, self.hosts)}")
        return host

    def guards(self, host: Host) -> bool:
        """Return whether a host filters: a provider does, and so does one that was a provider."""
        return host.is_provider or any(each in self.memory.retired for each in host.addresses)

    @cached_property
    def providers(self) -> dict[str, Host]:
        return {name: host for name, host in self.hosts.items() if host.is_provider}

    def providers_in(self, party: Party) -> list[str]:
        """Return the providers that a party picks, as such or by one of their addresses."""
        return [
            name
            for name, host in self.providers.items()
            if name in party.nodes
            or (party.blocks and any(a in party.blocks for a in host.addresses))
        ]

    @cached_property
    def roles(self) -> dict[str, Role]:
        """The providers that are in a segment."""
        services = {str(service.name): service for service in self.catalog.services}
        roles: dict[str, Role] = {}
        for segment in self.plan.segments:
            for position, nodes in enumerate(segment.steps):
                roles |= {str(n): Role(services[str(segment.service)], position) for n in nodes}
            for source, target in segment.links:
                roles[str(source)].following.append(str(target))
                roles[str(target)].previous.append(str(source))
        return roles

    @cached_property
    def cordon(self) -> AddressSet:
        """The addresses that only openings pass to or from.

        They are those of providers, present and retired, and of any other quarantined host.
        """
        return self._addresses(self.providers) | self.outcasts

    @cached_property
    def lacks_link_local(self) -> bool:
        """Whether some provider's IPv6 link-local address, which nearly all have, is not listed."""
        return any(host.routable == host.addresses for host in self.providers.values())

    @cached_property
    def outcasts(self) -> AddressSet:
        """The addresses that are retired or quarantined."""
        return self.retired_addresses | self._addresses(self.quarantined)

    @cached_property
    def quarantined(self) -> frozenset[str]:
        return frozenset(name for name, host in self.hosts.items() if host.quarantined)

    @cached_property
    def closed_ports(self) -> list[tuple[int, str]]:
        """The ports of services, present and retired, with their protocols."""
        return sorted(filter(None, map(as_port, self.memory.denied)))

    @cached_property
    def retired_addresses(self) -> AddressSet:
        return AddressSet.of(item for item in self.memory.retired if not as_port(item))

    @cached_property
    def clients(self) -> dict[str, AddressSet]:
        """Who may call each service's first step, which no provider may, by the service's name."""
        services = self.catalog.services
        return {str(each.name): _ranges(each.clients) - self.cordon for each in services}

    @cached_property
    def permits(self) -> list[Permit]:
        """The always-allowed flows.

        A group (a type, a range, all providers or anyone) holds no retired address, and as a
        source no quarantined node. One that is named singly, by id or address, is always in.
        """
        permits = [
            Permit(flow, self._party(flow.source, self.quarantined), self._party(flow.target))
            for flow in self.catalog.always_allow
        ]
        for flow in self.extra:
            # By name too, for a host that is no longer a provider and so has a retired address.
            source = replace(flow.source, node=(*self.hosts,)) if flow.source.any else flow.source
            permits.append(Permit(flow, self._party(source), self._party(flow.target)))
        return permits

    def inbound(self, node: Id) -> Iterator[Opening]:
        """Yield the calls that a node may take."""
        if role := self.roles.get(name := str(node)):
            service = role.service.name
            if role.position:
                yield _hop(f"{service}: previous step", role.step, self._addresses(role.previous))
            elif clients := self.clients[str(service)]:
                yield _hop(f"{service}: clients", role.step, clients)
        for permit in self.permits:
            if name in permit.targets.nodes:
                yield _opening(permit, permit.sources, None)
            elif permit.targets.blocks:  # It may hold an address there that is not listed.
                yield _opening(permit, permit.sources, permit.targets.blocks)

    def outbound(self, node: Id) -> Iterator[Opening]:
        """Yield the calls that a node may make, beyond those to outsiders."""
        if (role := self.roles.get(name := str(node))) and role.following:
            peers = self._addresses(role.following)
            yield _hop(f"{role.service.name}: next step", role.next_step, peers)
        for permit in self.permits:
            if name in permit.sources.nodes:
                yield _opening(permit, permit.targets, None)
            elif any(each in permit.sources.blocks for each in self.hosts[name].addresses):
                yield _opening(permit, permit.targets, permit.sources.blocks)

    @cached_property
    def by_type(self) -> dict[str, list[str]]:
        """The providers of each type."""
        nodes = defaultdict(list)
        for name, host in self.hosts.items():
            if host.type is not None:
                nodes[host.type].append(name)
        return dict(nodes)

    def _addresses(self, nodes: Iterable[str]) -> AddressSet:
        return AddressSet.of(each for node in nodes for each in self.hosts[node].addresses)

    def _party(self, end: Hosts, barred: frozenset[str] = frozenset()) -> Party:
        kinds: Sequence[Id] = list(self.by_type) if end.any or end.providers else end.type
        group = {node for kind in kinds for node in self.by_type.get(str(kind), ())}
        nodes = frozenset(group - barred) | {str(n) for n in end.node if str(n) in self.hosts}
        ranges = _ranges(EVERY_CIDR if end.any else end.cidr)
        singles = AddressSet.of(c for c in end.cidr if address_block(c).num_addresses == 1)
        blocks = (ranges - self.retired_addresses - self._addresses(barred)) | singles
        outsiders = _ranges(EVERY_CIDR) - self.cordon if end.outsiders else AddressSet()
        return Party(nodes, blocks, blocks | self._addresses(nodes) | outsiders)


def build_rules(network: Network, catalog: Catalog, plan: Plan, by_address: bool = True) -> Rules:
    """Return the rules of a plan, which must be valid for this network and these services.

    A node or type that a flow names and the network lacks picks nothing.

    An InputError names a step without a port or, if the rules are to match `by_address`, a
    provider whose address is missing, bad or shared.
    """
    hosts = read_hosts(network, strict=by_address)
    require_ports(catalog)
    if by_address:
        require_addresses(hosts.values(), network.source)
    return Rules(catalog, plan, hosts, remember(network, catalog, plan.memory))


def way_to(addresses: Iterable[str], port: int) -> Flow:
    """Return a flow for `Rules.extra` that lets every host reach a controller.

    >>> print(way_to(["10.0.0.9"], 8443))
    anyone -> 10.0.0.9 on 8443/tcp
    """
    return Flow(Hosts(any=True), Hosts(cidr=tuple(addresses)), (port,), name="controller")


def _ranges(cidrs: Sequence[str]) -> AddressSet:
    """Leave link-local addresses out of a wider range, as any provider may be behind one."""
    named = [cidr for cidr in cidrs if not AddressSet.of([cidr]) - LINK_LOCAL]
    return (AddressSet.of(cidrs) - LINK_LOCAL) | AddressSet.of(named)


def _hop(reason: str, step: Step, peers: AddressSet) -> Opening:
    assert step.port is not None  # `build_rules` has checked.
    return Opening(reason, (step.protocol,), (step.port,), peers)


def _opening(permit: Permit, peers: Party, local: AddressSet | None) -> Opening:
    flow = permit.flow
    reason = f"always: {flow if flow.name is None else flow.name}"
    return Opening(reason, flow.protocol, flow.port, peers.addresses, local)
