"""A plan's memory of addresses and ports, so that taking one out of the files opens nothing.

An item is an address, such as `10.0.0.5`, or a port, such as `8001/tcp`. Its owner is the provider
or the service that had it.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from netcordon.errors import InputError
from netcordon.network.addresses import host_address, node_addresses
from netcordon.network.model import Network
from netcordon.segments.services import Catalog
from netcordon.validation import Id, suggest

Owners = Mapping[str, Id]
Clearing = bool | str | Iterable[Id]
"""True for everything that is retired; or addresses, ports, and the names of their owners."""


@dataclass(frozen=True)
class Memory:
    """Each field gives items' owners. No item is in two of them."""

    covered: Owners = field(default_factory=dict)
    """What the files held when the plan was made."""
    retired: Owners = field(default_factory=dict)
    """What has left the files, and stays denied."""
    cleared: Owners = field(default_factory=dict)
    """What the user has released, as opposed to what a plan never knew."""

    @property
    def denied(self) -> dict[str, Id]:
        return {**self.retired, **self.covered}


def port_item(port: int, protocol: str) -> str:
    return f"{port}/{protocol}"


def as_port(item: str) -> tuple[int, str] | None:
    """Return an item's port and protocol, or None if it is an address."""
    port, _, protocol = item.partition("/")
    return (int(port), protocol) if protocol else None


def item_records(owners: Owners) -> list[dict[str, Id]]:
    """Return items as a plan's file lists them."""
    return [
        {"port": port[0], "protocol": port[1], "service": owner}
        if (port := as_port(item))
        else {"address": item, "node": owner}
        for item, owner in owners.items()
    ]


def remember(network: Network, catalog: Catalog, before: Memory, clear: Clearing = False) -> Memory:
    """Return what the files cover now, with what they lack of `before` as retired.

    Bad addresses are passed over, since only firewall rules need them.
    """
    covered = {
        address: network.ids[node]
        for node, attributes in enumerate(network.attributes)
        if attributes.get("type") is not None
        for address in node_addresses(network, node, strict=False)
    }
    for service in catalog.services:
        for step in service.steps:
            if step.port is not None:
                covered.setdefault(port_item(step.port, step.protocol), service.name)
    gone = _without(before.denied, covered)
    released = _chosen(gone, clear)
    return Memory(covered, _without(gone, released), _without(before.cleared, covered) | released)


def retirement_changes(old: Memory, new: Memory) -> dict[str, dict[str, Id]]:
    """Return what `new` retires, keeps retired, takes back into use, and stops denying."""
    return {
        "retired": _without(new.retired, old.retired),
        "still_retired": {item: who for item, who in new.retired.items() if item in old.retired},
        "back_in_use": {item: who for item, who in new.covered.items() if item in old.retired},
        "reopened": _without(old.denied, new.denied),
    }


def _without(owners: Owners, others: Owners) -> dict[str, Id]:
    return {item: owner for item, owner in owners.items() if item not in others}


def _chosen(retired: Owners, clear: Clearing) -> dict[str, Id]:
    if isinstance(clear, bool):
        return dict(retired) if clear else {}
    chosen: dict[str, Id] = {}
    for word in map(str, [clear] if isinstance(clear, str | int) else clear):
        spelling = word
        with suppress(ValueError):
            spelling = host_address(word)
        found = {
            item: owner
            for item, owner in retired.items()
            if spelling in (item, item.partition("/")[0]) or word == str(owner)
        }
        if not found:
            hint = suggest(word, [*retired, *retired.values()]) if retired else "; nothing is"
            raise InputError(f"cannot clear {word!r}: it is not retired{hint}")
        chosen |= found
    return chosen
