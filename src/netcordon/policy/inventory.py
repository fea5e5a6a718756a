"""The hosts of a network as a firewall sees them, and the checks that it has what it needs."""

from collections.abc import Iterable
from dataclasses import dataclass

from netcordon.errors import InputError
from netcordon.network.addresses import LINK_LOCAL, node_addresses
from netcordon.network.model import Network
from netcordon.segments.services import Catalog
from netcordon.validation import Id


@dataclass(frozen=True)
class Host:
    id: Id
    type: str | None
    addresses: tuple[str, ...]
    quarantined: bool

    @property
    def is_provider(self) -> bool:
        return self.type is not None

    @property
    def routable(self) -> tuple[str, ...]:
        """Its addresses but the link-local ones, which are of no use without an interface."""
        return tuple(address for address in self.addresses if address not in LINK_LOCAL)

    @property
    def families(self) -> set[int]:
        return {6 if ":" in address else 4 for address in self.routable or self.addresses}


def read_hosts(network: Network, strict: bool) -> dict[str, Host]:
    """Return every node by the text of its id. With `strict`, a provider's bad address raises."""
    hosts = {}
    for node, (name, shut) in enumerate(
        zip(network.ids, network.quarantined.tolist(), strict=True)
    ):
        kind = network.attributes[node].get("type")
        addresses = node_addresses(network, node, strict and kind is not None)
        hosts[str(name)] = Host(name, None if kind is None else str(kind), addresses, shut)
    return hosts


def require_addresses(hosts: Iterable[Host], source: str) -> None:
    """Raise an InputError unless addresses tell every provider from every other."""
    providers = [host for host in hosts if host.is_provider]
    if missing := [host.id for host in providers if not host.addresses]:
        raise InputError(
            f"{source}: node {missing[0]!r} has no 'address' ({len(missing)} of {len(providers)}"
            " providers lack it); add it, or the rules would take that host for an outsider"
        )
    owners: dict[str, Host] = {}
    for host in providers:
        for address in host.addresses:
            if (first := owners.setdefault(address, host)) is not host:
                raise InputError(
                    f"{source}: nodes {first.id!r} and {host.id!r} both have the address {address},"
                    " so rules cannot tell them apart; list only addresses that are a host's own"
                )


def require_ports(catalog: Catalog) -> None:
    """Raise an InputError unless every step has a port: one that is unknown cannot be closed."""
    for service in catalog.services:
        for position, step in enumerate(service.steps):
            if step.port is None:
                raise InputError(
                    f"{catalog.source}: service {service.name!r}: steps[{position}] ({step.type!r})"
                    " has no 'port'; add the one that it listens on"
                )
