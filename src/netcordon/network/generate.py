"""Networks to experiment on: Waxman graphs, fat-trees and real topologies.

Each takes `cpu` and `bandwidth` as a number or a range to draw from, where `int` bounds draw
whole numbers. With `trust`, every pair of nodes gets a mutual trust from that range.
"""

from itertools import product
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from netcordon.errors import InputError
from netcordon.network.build import MAX_LINKS, MAX_NODES, build_network
from netcordon.network.capacities import DEFAULT_CAPACITY, capacities
from netcordon.network.catalog import TOPOHUB_PREFIX, topohub_data
from netcordon.network.geography import KM_PER_MS
from netcordon.network.model import Floats, Indices, Network
from netcordon.ranges import RangeLike
from netcordon.validation import Count, Number, check_option

MAX_PORTS = 90  # The largest fat-tree within MAX_NODES.

_SIDE_KM = 1_000
_DECAY_KM = 0.2 * _SIDE_KM * 2**0.5  # A fifth of the longest distance, as Virne has it.
_CANDIDATES_PER_LINK = 10
_FAT_TREE_HOP_MS = 0.005


def waxman(
    nodes: int = 100,
    *,
    degree: float = 10,
    cpu: RangeLike = DEFAULT_CAPACITY,
    bandwidth: RangeLike = DEFAULT_CAPACITY,
    trust: RangeLike | None = None,
    seed: int = 0,
) -> Network:
    """Return a connected random network in a 1,000 km square, where near nodes link more often.

    A link's odds fall exponentially with its length (Waxman, IEEE JSAC 1988). The mean degree is
    `degree`, or less if the graph is complete. Time and memory follow the number of links.

    >>> len(waxman(100).links)
    500
    """
    drawn = capacities(cpu, bandwidth, trust, seed)
    nodes = check_option("nodes", nodes, Annotated[Count, Field(ge=2, le=MAX_NODES)])
    degree = check_option("degree", degree, Annotated[Number, Field(ge=2)])
    drawn.check_size(nodes)
    count = round(nodes * min(degree, nodes - 1) / 2)
    if count > MAX_LINKS:
        raise InputError(
            f"bad option: {nodes:,} nodes of degree {degree:g} need {count:,} links, over the"
            f" limit of {MAX_LINKS:,}; lower either"
        )

    rng = np.random.default_rng(drawn.seed)
    places = rng.uniform(0, _SIDE_KM, (nodes, 2)).round(2)
    links = _waxman_links(places, count, rng)
    latencies = (_lengths(places, links) / KM_PER_MS).round(5)
    data = {
        "graph": {"name": f"waxman-{nodes}"},
        "nodes": [{"id": node, "x": x, "y": y} for node, (x, y) in enumerate(places.tolist())],
        "edges": [
            {"source": a, "target": b, "latency": latency}
            for (a, b), latency in zip(links.tolist(), latencies.tolist(), strict=True)
        ],
    }
    return build_network(drawn.fill(data), "waxman")


def fat_tree(
    k: int = 4,
    *,
    cpu: RangeLike = DEFAULT_CAPACITY,
    bandwidth: RangeLike = DEFAULT_CAPACITY,
    trust: RangeLike | None = None,
    seed: int = 0,
) -> Network:
    """Return the data-centre tree of `k`-port switches (Al-Fares et al., SIGCOMM 2008).

    Only its k^3/4 servers have CPU; its 5k^2/4 switches only forward. Each node's `role` is
    "core", "aggregation", "edge" or "server", and each hop takes 5 microseconds.

    >>> int((fat_tree(4).cpu > 0).sum())
    16
    """
    drawn = capacities(cpu, bandwidth, trust, seed)
    k = check_option("k", k, Annotated[Count, Field(ge=2, le=MAX_PORTS)])
    if k % 2:
        raise InputError(f"bad option: k must be even, not {k}: half of a switch's ports lead up")
    drawn.check_size((k**3 + 5 * k**2) // 4)

    links = []
    for pod, switch, port in product(range(k), range(k // 2), range(k // 2)):
        links += [
            (f"server-{pod}-{switch}-{port}", f"edge-{pod}-{switch}"),
            (f"edge-{pod}-{switch}", f"aggregation-{pod}-{port}"),
            (f"aggregation-{pod}-{switch}", f"core-{switch}-{port}"),
        ]
    roles = {name: name.partition("-")[0] for link in links for name in link}
    data: dict[str, Any] = {
        "graph": {"name": f"fat-tree-{k}"},
        "nodes": [
            {"id": name, "role": role, "cpu": None if role == "server" else 0}
            for name, role in roles.items()
        ],
        "edges": [{"source": a, "target": b, "latency": _FAT_TREE_HOP_MS} for a, b in links],
    }
    return build_network(drawn.fill(data), "fat-tree")


def topohub_network(
    key: str,
    *,
    cpu: RangeLike = DEFAULT_CAPACITY,
    bandwidth: RangeLike = DEFAULT_CAPACITY,
    trust: RangeLike | None = None,
    seed: int = 0,
) -> Network:
    """Return one of topohub's topologies, with drawn capacities and latency from distance.

    >>> topohub_network("sndlib/germany50").ids[:2]
    ('Aachen', 'Augsburg')
    """
    drawn = capacities(cpu, bandwidth, trust, seed)
    return build_network(drawn.fill(topohub_data(key)), TOPOHUB_PREFIX + key)


def _waxman_links(places: Floats, count: int, rng: np.random.Generator) -> Indices:
    """Return `count` links that connect all places, drawn with Waxman's weights."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    nodes = len(places)
    pairs = _candidates(nodes, count * _CANDIDATES_PER_LINK, rng)
    # The first of these clocks to ring are a weighted sample without replacement.
    clocks = rng.exponential(np.exp(_lengths(places, pairs) / _DECAY_KM))
    pairs = pairs[np.argsort(clocks)]
    # The earliest links that span the nodes go first; the rest follow in their turn.
    turns = np.arange(1.0, len(pairs) + 1)
    tree = minimum_spanning_tree(coo_array((turns, pairs.T.astype(np.int32)), (nodes, nodes)))
    turns[tree.data.astype(np.int64) - 1] = 0
    links: Indices = np.unique(pairs[np.argsort(turns, kind="stable")[:count]], axis=0)
    return links


def _candidates(nodes: int, count: int, rng: np.random.Generator) -> Indices:
    """Return about `count` distinct random pairs that connect all nodes, or every pair."""
    if nodes * (nodes - 1) // 2 <= count:
        return np.column_stack(np.triu_indices(nodes, 1))
    a, b = rng.integers(nodes, size=(2, count))
    path = np.arange(nodes - 1) * (nodes + 1) + 1  # The codes of the pairs (i, i + 1).
    codes = np.sort(np.append(path, (np.minimum(a, b) * nodes + np.maximum(a, b))[a != b]))
    return np.column_stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], nodes))


def _lengths(places: Floats, pairs: Indices) -> Floats:
    lengths: Floats = np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T)
    return lengths
