"""Where to draw each node: at its coordinates if the network has them, else by hop distances."""

from typing import TYPE_CHECKING

import numpy as np

from netcordon.network.geography import coordinates
from netcordon.network.model import Floats, Network, adjacency
from netcordon.validation import MAX_AMOUNT

if (
    TYPE_CHECKING
):  # SciPy is slow to import, and a network with all its coordinates needs none of it.
    from scipy.sparse import csr_array

_PIVOTS = 40
_STRESS_NODES = 1_200  # Each round is quadratic in the nodes.
_STRESS_ROUNDS = 80
_FILL_ROUNDS = 30
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def lay_out(network: Network) -> tuple[Floats, str]:
    """Return each node's place in the unit square, with y upwards, and how they were found."""
    for places in (_on_earth(network), _on_a_plane(network)):
        known = ~np.isnan(places).any(axis=1)
        if 2 * known.sum() >= len(places) and np.ptp(places[known], axis=0).any():
            how = "Nodes are at their coordinates"
            rest = "" if known.all() else f"; the {(~known).sum():,} with none are near neighbours"
            return _finish(places, network), f"{how}{rest}."
    places = _by_hops(_graph(network))
    return _finish(places, network), "The network has no coordinates; nearer is fewer hops."


def _graph(network: Network) -> "csr_array":
    from scipy.sparse import csr_array

    starts, neighbours, _ = adjacency(network.links, count := len(network.ids))
    return csr_array((np.ones(len(neighbours)), neighbours, starts), shape=(count, count))


def _on_earth(network: Network) -> Floats:
    places = coordinates(network.attributes)
    if len(latitudes := places[~np.isnan(places[:, 1]), 1]):
        places[:, 0] *= np.cos(np.radians(latitudes.mean()))
    return places


def _on_a_plane(network: Network) -> Floats:
    places = np.full((len(network.ids), 2), np.nan)
    for position, node in enumerate(network.attributes):
        pair = (node["x"], node.get("y")) if "x" in node else node.get("pos")
        if not isinstance(pair, list | tuple | np.ndarray) or len(pair) != 2:
            continue
        if all(isinstance(value, int | float) and abs(value) <= MAX_AMOUNT for value in pair):
            places[position] = pair
    return places


def _by_hops(graph: "csr_array") -> Floats:
    count = graph.shape[0]
    if count <= _STRESS_NODES:
        return _relax(_pivot_scaling(graph), _hops(graph, None))
    # Scaling would put a switch's hosts on one spot, and those that are pivots far from it.
    core = np.flatnonzero(np.diff(graph.indptr) > 1)
    places = np.full((count, 2), np.nan)
    if len(core):
        places[core] = _pivot_scaling(graph[core][:, core])
    return places


def _hops(graph: "csr_array", source: int | None) -> Floats:
    from scipy.sparse.csgraph import dijkstra

    hops: Floats = dijkstra(graph, indices=source, unweighted=True)
    # Separate components lie just beyond the farthest node.
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    return hops


def _pivot_scaling(graph: "csr_array") -> Floats:
    """Return classical scaling of the hops to a few nodes far apart (pivot MDS)."""
    rows = [nearest := _hops(graph, 0)]
    for _ in range(_PIVOTS - 1):
        rows.append(_hops(graph, int(nearest.argmax())))
        nearest = np.minimum(nearest, rows[-1])
    squares = np.square(rows).T
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    values, axes = np.linalg.eigh(centred.T @ centred)
    places: Floats = centred @ axes[:, :-3:-1] / np.maximum(values[:-3:-1], 1e-9) ** 0.25
    return places


def _relax(places: Floats, hops: Floats) -> Floats:
    """Return places whose distances are nearer to the hops, by stress majorization."""
    from scipy.spatial.distance import cdist

    noise = np.random.default_rng(0).normal(0, 0.05, places.shape)  # It parts twin nodes.
    places = _unit(places) * hops.max() + noise
    weights = 1 / np.maximum(hops, 1) ** 2
    totals, pulls = weights.sum(axis=1, keepdims=True), weights * hops
    for _ in range(_STRESS_ROUNDS):
        pushes = pulls / np.maximum(cdist(places, places), 1e-9)
        places = ((weights - pushes) @ places + pushes.sum(axis=1, keepdims=True) * places) / totals
    # The page is wider than it is tall.
    places -= places.mean(axis=0)
    turned: Floats = places @ np.linalg.eigh(places.T @ places)[1][:, ::-1]
    return turned


def _finish(places: Floats, network: Network) -> Floats:
    """Put each node with no place among its neighbours, and fan out those that share one."""
    known = ~np.isnan(places).any(axis=1)
    places, given = np.zeros_like(places), places
    if known.any():
        places[known] = _unit(given[known])
    if not known.all():
        graph = _graph(network)
        for _ in range(_FILL_ROUNDS):
            placed_neighbours = graph @ known.astype(float)
            new = ~known & (placed_neighbours > 0)
            places[new] = (graph @ places)[new] / placed_neighbours[new, None]
            known |= new
    places[~known] = -0.05

    spots = np.unique(places.round(4), axis=0, return_inverse=True)[1].ravel()
    order = np.argsort(spots, kind="stable")
    turns = np.empty(len(spots))
    turns[order] = np.arange(len(spots)) - np.searchsorted(spots[order], spots[order])
    radii, angles = min(0.02, 0.3 / np.sqrt(len(spots))) * np.sqrt(turns), turns * _GOLDEN_ANGLE
    return _unit(places + radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))


def _unit(places: Floats) -> Floats:
    scaled: Floats = (places - places.min(axis=0)) / (np.ptp(places, axis=0).max() or 1)
    return scaled
