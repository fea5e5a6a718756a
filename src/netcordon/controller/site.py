"""The stored nodes, links, trust and services, and the network and catalog that they make."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from netcordon.controller.batches import Document, Key, Rows, Writes
from netcordon.controller.errors import NotFound
from netcordon.network.addresses import node_addresses
from netcordon.network.build import build_network
from netcordon.network.model import Floats, Indices, Network
from netcordon.segments.flows import Flow
from netcordon.segments.services import Catalog, build_catalog
from netcordon.validation import Id, Share, suggest, validate

_TOPOLOGY = {"graph", "node", "link"}
_CATALOG = {"service", "always_allow"}
KINDS = {*_TOPOLOGY, *_CATALOG, "trust", "removed", "shelved", "token"}

_FLOWS = TypeAdapter(tuple[Flow, ...])
_LIMITS = TypeAdapter(dict[str, Share])


def pair_key(a: Id, b: Id) -> tuple[str, str]:
    a, b = str(a), str(b)
    return (a, b) if a < b else (b, a)


class _Pairs(NamedTuple):
    positions: Mapping[Key, int]
    ends: Indices
    trust: Floats


@dataclass(frozen=True, eq=False)
class Site:
    """Never changed: `changed` makes another, which shares all that the writes leave alone."""

    rows: Rows
    topology: Network
    """The network without trust. What is down has no links, and counts as quarantined."""
    network: Network
    catalog: Catalog
    _pairs: _Pairs

    @classmethod
    def of(cls, stored: Rows) -> "Site":
        rows = {kind: stored.get(kind, {}) for kind in KINDS}
        topology = _topology(rows)
        pairs = _all_pairs(rows, topology)
        return cls(rows, topology, _with_trust(rows, topology, pairs), _catalog(rows), pairs)

    def changed(self, writes: Writes) -> "Site":
        """Return the site after some writes, or raise an InputError if it would be invalid."""
        kinds = KINDS.intersection(kind for kind, _ in writes)
        copies = {kind: dict(self.rows[kind]) for kind in kinds}
        for (kind, key), item in writes.items():
            if kind in kinds and item is None:
                copies[kind].pop(key, None)
            elif kind in kinds and item is not None:
                copies[kind][key] = item
        rows = {**self.rows, **copies}
        is_rewired = any(
            _physical(rows[kind].get(key)) != _physical(self.rows[kind].get(key))
            for kind, key in writes
            if kind in _TOPOLOGY
        )
        topology = _topology(rows) if is_rewired else self.topology
        catalog = _catalog(rows) if kinds & _CATALOG else self.catalog

        written = {key: rows["trust"].get(key) for kind, key in writes if kind == "trust"}
        pairs, network = self._pairs, self.network
        if topology.ids != network.ids or any(
            row is None or key not in pairs.positions for key, row in written.items()
        ):
            pairs = _all_pairs(rows, topology)
        elif written:
            trust = pairs.trust.copy()
            for key in written:
                trust[pairs.positions[key]] = rows["trust"][key]["trust"]
            if not np.array_equal(trust, pairs.trust):
                pairs = pairs._replace(trust=trust)
        if kinds & _TOPOLOGY or pairs is not self._pairs:
            network = _with_trust(rows, topology, pairs)
        return Site(rows, topology, network, catalog, pairs)

    def item(self, kind: str, *key: str) -> Document:
        """Return a stored item, or raise NotFound."""
        if (item := self.rows[kind].get(key)) is None:
            hint = suggest(key[0], (known[0] for known in self.rows[kind])) if len(key) == 1 else ""
            raise NotFound(f"there is no {kind} {' - '.join(map(repr, key))}{hint}")
        return item

    def node_id(self, name: Id) -> Id:
        """Return a node's id as the network spells it, or raise NotFound."""
        found: Id = self.item("node", str(name))["id"]
        return found

    def trust(self, a: str, b: str) -> float | None:
        position = self._pairs.positions.get(pair_key(a, b))
        return None if position is None else self.network.trust.item(position)

    def node_at(self, address: str) -> str | None:
        """Return the node that has an address, unless none or several do."""
        return _address_owners(self.topology).get(address)


@lru_cache(1)
def _address_owners(topology: Network) -> Mapping[str, str | None]:
    owners: dict[str, str | None] = {}
    for name, node in topology.index.items():
        for address in node_addresses(topology, node, strict=False):
            owners[address] = None if address in owners else name
    return owners


def _physical(item: Document | None) -> Document | None:
    """Return an item without its limit on trust, a change to which needs no new topology."""
    if item is None or "max_trust" not in item:
        return item
    return {key: value for key, value in item.items() if key != "max_trust"}


def _topology(rows: Rows) -> Network:
    down = {name for (name,), node in rows["node"].items() if node.get("down") is True}
    nodes = [
        _physical({**node, "quarantined": True} if name in down else node)
        for (name,), node in rows["node"].items()
    ]
    links = [
        link
        for ends, link in rows["link"].items()
        if not link.get("down") and down.isdisjoint(ends)
    ]
    return build_network({"graph": rows["graph"].get((), {}), "nodes": nodes, "edges": links})


def _all_pairs(rows: Rows, topology: Network) -> _Pairs:
    pairs = rows["trust"]
    ends = np.array([topology.index[name] for key in pairs for name in key], np.int64)
    trust = np.array([pair["trust"] for pair in pairs.values()], np.float64)
    return _Pairs({key: at for at, key in enumerate(pairs)}, ends.reshape(-1, 2), trust)


def _with_trust(rows: Rows, topology: Network, pairs: _Pairs) -> Network:
    limits = np.ones(len(topology.ids))
    for position, node in enumerate(rows["node"].values()):
        if "max_trust" in node:
            limit = {"max_trust": node["max_trust"]}
            limits[position] = validate(_LIMITS, limit, f"node {node['id']!r}")["max_trust"]
    trust = np.minimum(pairs.trust, np.minimum(*limits[pairs.ends.T]))
    return replace(topology, trust_pairs=pairs.ends, trust=trust)


def _catalog(rows: Rows) -> Catalog:
    services = list(rows["service"].values())
    flows = validate(_FLOWS, rows["always_allow"].get((), {}).get("flows", ()), "always_allow")
    catalog = build_catalog({"services": services}) if services else Catalog(())
    return replace(catalog, always_allow=flows)
