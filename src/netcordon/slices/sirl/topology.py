"""What the earlier models read off a network's shape: centralities, adjacency and an image."""

from math import ceil, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netcordon.errors import InputError
from netcordon.network.model import Floats, Indices, Network
from netcordon.slices.sirl.kernels.sight import FIXED
from netcordon.slices.sirl.models import Model

# Centralities and convolutions take time or memory in the square of this.
MAX_NODES = 2_000
PATCH = 9


def fixed_features(network: Network, model: Model) -> Floats:
    """Return each node's FIXED features over their largest, leaving unused ones at 0."""
    table = np.zeros((len(network.ids), len(FIXED)))
    for position, name in enumerate(FIXED):
        if name in model.features and not model.is_shortlisted:
            values = _measure(network, name)
            table[:, position] = values / (values.max() or 1)
    return table


def structure(network: Network, model: Model, rows: int) -> NDArray[Any]:
    """Return what a model's encoder needs beside the features, padded to `rows` nodes."""
    count = len(network.ids)
    if model.encoder == "graph":
        # Kipf and Welling's symmetric normalisation, with a loop at each node.
        looped = _adjacency(network) + np.eye(count)
        scale = looped.sum(axis=1) ** -0.5
        return np.pad(looped * scale * scale[:, None], (0, rows - count)).astype(np.float32)
    if model.encoder == "image":
        return np.pad(_patches(network), ((0, rows - count), (0, 0)))
    return np.zeros(0, np.float32)


def _measure(network: Network, name: str) -> Floats:
    def adjacent(values: Floats) -> Floats:
        sums = np.bincount(network.links.ravel(), np.repeat(values, 2), len(network.ids))
        return sums.astype(np.float64)

    degree = adjacent(np.ones(len(network.links)))
    local: dict[str, Floats] = {
        "capacity": network.cpu,
        "strength": adjacent(network.bandwidth),
        "degree": degree,
        "delay": adjacent(np.nan_to_num(network.latency)) / np.maximum(degree, 1),
    }
    return local[name] if name in local else _centrality(_adjacency(network), name)


def _centrality(adjacency: Floats, name: str) -> Floats:
    import networkx as nx
    from scipy.sparse.csgraph import shortest_path

    values: Floats
    if name == "eigenvector":
        values = np.abs(np.linalg.eigh(adjacency)[1][:, -1])
    elif name == "betweenness":
        values = np.array(list(nx.betweenness_centrality(nx.from_numpy_array(adjacency)).values()))
    else:
        hops = np.minimum(shortest_path(adjacency, unweighted=True), len(adjacency)).sum(axis=1)
        values = hops if name == "distance" else 1 / np.maximum(hops, 1)
    return values


def _adjacency(network: Network) -> Floats:
    if (count := len(network.ids)) > MAX_NODES:
        raise InputError(
            f"{network.source}: this model is limited to {MAX_NODES:,} nodes, not {count:,};"
            " use sirl or sirl-plus"
        )
    matrix = np.zeros((count, count))
    matrix[tuple(network.links.T)] = 1
    return matrix + matrix.T


def _patches(network: Network) -> Indices:
    """Lay the nodes out as a square image, and return the 3 x 3 pixels around each.

    A pixel is its node's position plus one, or 0 if it is blank.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    # This order keeps linked nodes near each other.
    order = reverse_cuthill_mckee(csr_array(_adjacency(network)), symmetric_mode=True)
    side = ceil(sqrt(len(order)))
    image = np.pad(order + 1, (0, side**2 - len(order))).reshape(side, side)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1), (3, 3))
    patches: Indices = windows.reshape(-1, PATCH)[np.argsort(order)].astype(np.int64)
    return patches
