"""From node-link data, whatever file it came in, to a validated Network."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NotRequired

import numpy as np
from pydantic import Field, StrictBool, TypeAdapter
from typing_extensions import TypedDict

from netcordon.errors import InputError
from netcordon.network.derive import derive_bandwidth, derive_latency
from netcordon.network.model import Floats, Indices, Network
from netcordon.validation import Amount, Id, Share, index_ids, suggest, validate

MAX_NODES = 200_000
MAX_LINKS = 2_000_000
MAX_TRUST_PAIRS = 5_000_000


class _Node(TypedDict):
    id: Id
    cpu: NotRequired[Amount | None]
    quarantined: NotRequired[StrictBool | None]


class _Link(TypedDict):
    source: Id
    target: Id
    bandwidth: NotRequired[Amount | None]
    latency: NotRequired[Amount | None]


class _Trust(TypedDict):
    source: Id
    target: Id
    trust: Share


class _Document(TypedDict):
    directed: NotRequired[StrictBool]
    graph: NotRequired[dict[str, Any]]
    nodes: Annotated[list[_Node], Field(min_length=1, max_length=MAX_NODES, fail_fast=True)]
    edges: NotRequired[Annotated[list[_Link], Field(max_length=MAX_LINKS, fail_fast=True)]]
    links: NotRequired[Annotated[list[_Link], Field(max_length=MAX_LINKS, fail_fast=True)]]
    trust: NotRequired[Annotated[list[_Trust], Field(max_length=MAX_TRUST_PAIRS, fail_fast=True)]]


_DOCUMENT = TypeAdapter(_Document)


def build_network(data: Any, source: str = "network", digest: str | None = None) -> Network:
    """Validate node-link data, and reduce it to one undirected link for each pair of nodes.

    >>> link = {"source": "a", "target": "b", "bandwidth": 10}
    >>> build_network({"nodes": [{"id": "a"}, {"id": "b"}], "edges": [link, link]}).bandwidth
    array([20.])
    """
    document = validate(_DOCUMENT, data, source)
    if document.get("edges") and document.get("links"):
        raise InputError(f"{source}: it has both 'edges' and 'links'; keep one of them")
    nodes, key = document["nodes"], "links" if document.get("links") else "edges"
    edges, trust = document.get("edges") or document.get("links", []), document.get("trust", [])
    ids = tuple(node["id"] for node in nodes)
    index = index_ids(ids, source, "nodes")
    positions = {name: position for position, name in enumerate(ids)}

    notes = _unread(data, data.get(key, []))
    ends = _ends(edges, positions, f"{source}: {key}")
    bandwidth, latency = _column(edges, "bandwidth"), _column(edges, "latency")
    # From `data`, as the validated records have lost their other keys.
    derive_bandwidth(bandwidth, data.get(key, []), f"{source}: link", notes)
    derive_latency(latency, data.get(key, []), data["nodes"], ends, notes)
    links, bandwidth, latency = _simple_links(
        ends, bandwidth, latency, document.get("directed", False), notes
    )
    trust_pairs, trust_values = _mutual_trust(
        _ends(trust, positions, f"{source}: trust"), _column(trust, "trust"), notes
    )
    return Network(
        source=source,
        ids=ids,
        index=index,
        cpu=_column(nodes, "cpu"),
        quarantined=np.array([bool(node.get("quarantined")) for node in nodes]),
        attributes=tuple(
            {name: value for name, value in node.items() if name not in _Node.__annotations__}
            for node in data["nodes"]
        ),
        links=links,
        bandwidth=bandwidth,
        latency=latency,
        trust_pairs=trust_pairs,
        trust=trust_values,
        graph=document.get("graph", {}),
        notes=tuple(notes),
        digest=digest,
    )


def _unread(data: Mapping[str, Any], links: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return notes on links or trust that may have been put where they are not read."""
    known = (*_Document.__annotations__, "multigraph")
    absent = [key for key in known if key not in data]
    notes = [
        f"key {key!r} ignored{hint}"
        for key in data
        if key not in known and (hint := suggest(key, absent))
    ]
    holders = {"links": links, "nodes": data["nodes"], "the graph": [data.get("graph", {})]}
    return notes + [
        f"'trust' on {holder} is not used; list pairs under the top-level 'trust', or in trust.csv"
        for holder, records in holders.items()
        if any("trust" in record for record in records)
    ]


def _column(records: Sequence[Mapping[str, Any]], key: str) -> Floats:
    return np.array([record.get(key) for record in records], dtype=np.float64)


def _ends(records: Sequence[Mapping[str, Any]], positions: dict[Id, int], where: str) -> Indices:
    names = [record[end] for record in records for end in ("source", "target")]
    try:
        return np.array([positions[name] for name in names], dtype=np.int64).reshape(-1, 2)
    except KeyError as unknown:
        name = unknown.args[0]
        fix = suggest(name, positions) or "; add it to the nodes, or correct the id"
        raise InputError(f"{where}[{names.index(name) // 2}]: unknown node {name!r}{fix}") from None


def _group(pairs: Indices) -> tuple[Indices, Indices]:
    """Return where each distinct pair first appears, in order, and each row's place among them."""
    _, first, group = np.unique(pairs @ [MAX_NODES, 1], return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[group]


def _combine(how: np.ufunc, values: Floats, group: Indices, start: float) -> Floats:
    combined = np.full(group.max(initial=-1) + 1, start)
    with np.errstate(invalid="ignore"):  # An unknown part makes the whole unknown.
        how.at(combined, group, values)
    return combined


def _simple_links(
    ends: Indices, bandwidth: Floats, latency: Floats, directed: bool, notes: list[str]
) -> tuple[Indices, Floats, Floats]:
    proper = ends[:, 0] != ends[:, 1]
    if not proper.all():
        notes.append(f"self-loops dropped: {np.count_nonzero(~proper)}")
    ends, bandwidth, latency = ends[proper], bandwidth[proper], latency[proper]

    for pairs_directions, capacity, note in (
        (False, np.add, "parallel links merged, with capacities summed"),
        (True, np.minimum, "links listed in both directions, taken once at the lower capacity"),
    ):
        first, group = _group(ends if directed and not pairs_directions else np.sort(ends))
        if len(first) < len(ends):
            notes.append(f"{note}: {len(ends) - len(first)}")
            ends = ends[first]
            bandwidth = _merge_capacities(capacity, bandwidth, group, notes)
            # Traffic may take any of the merged links, so only the slowest can be promised.
            latency = _combine(np.maximum, latency, group, 0.0)
    return ends, bandwidth, latency


def _merge_capacities(how: np.ufunc, values: Floats, group: Indices, notes: list[str]) -> Floats:
    """Combine each group's known capacities, so that none is lost to an unknown beside it."""
    known = ~np.isnan(values)
    merged = np.full(group.max() + 1, np.nan)
    merged[group[known]] = 0 if how is np.add else np.inf
    how.at(merged, group[known], values[known])
    if partial := np.count_nonzero(~np.isnan(merged[np.unique(group[~known])])):
        notes.append(f"merged links that count only their parts of known capacity: {partial}")
    return merged


def _mutual_trust(ends: Indices, trust: Floats, notes: list[str]) -> tuple[Indices, Floats]:
    proper = ends[:, 0] != ends[:, 1]
    if not proper.all():
        notes.append(f"trust of a node in itself dropped: {np.count_nonzero(~proper)}")
    ends, trust = ends[proper], trust[proper]
    first, group = _group(np.sort(ends))
    lowest = _combine(np.minimum, trust, group, 1.0)
    if disputed := len(np.unique(group[trust > lowest[group]])):
        notes.append(f"pairs with different trust values, given the lower: {disputed}")
    return ends[first], lowest
