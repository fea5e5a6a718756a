"""Radio networks of typed providers that trust each other to varying degrees."""

from ipaddress import IPv4Address
from typing import Annotated

import numpy as np
from pydantic import Field

from netcordon.network.build import MAX_NODES, build_network
from netcordon.network.model import Indices, Network
from netcordon.validation import Count, check_option

TYPES = ("text", "image", "video")
SPARE_TYPE = "enhance"

_SIDE_M = 500
_MEAN_DEGREE = 24
_MAX_DENSITY = 0.8
_TRUST_NOISE = 0.15
_FIRST_ADDRESS = IPv4Address("10.20.0.1")
_HOSTS_PER_SUBNET = 250


def trust_network(nodes: int = 100, seed: int = 0) -> Network:
    """Return providers in a 500 m square, an eighth of them disreputable.

    A fifth are of type "enhance", and the rest are "text", "image" and "video" in equal shares.
    Each knows about 24 others, and a pair's trust is near the lower of their reputations. Time and
    memory follow the number of nodes.

    >>> [node["type"] for node in trust_network(5).attributes]
    ['text', 'text', 'image', 'video', 'enhance']
    """
    nodes = check_option("nodes", nodes, Annotated[Count, Field(ge=len(TYPES), le=MAX_NODES)])
    rng = np.random.default_rng(check_option("seed", seed, Count))
    spare = nodes // 5
    types = [TYPES[turn] for turn in np.sort(np.arange(nodes - spare) % len(TYPES))]
    types += [SPARE_TYPE] * spare
    drawn = rng.uniform([30, 10, 0, 0], [130, 60, _SIDE_M, _SIDE_M], (nodes, 4)).round(1)
    reputation = rng.uniform(0.6, 1, nodes)
    reputation[rng.choice(nodes, nodes // 8, replace=False)] = rng.uniform(0, 0.3, nodes // 8)
    pairs = _random_pairs(nodes, min(_MAX_DENSITY, _MEAN_DEGREE / (nodes - 1)), rng)
    trust = rng.normal(reputation[pairs].min(axis=1), _TRUST_NOISE).clip(0, 1).round(3)

    data = {
        "graph": {"radio": {"bandwidth_mhz": 10, "path_loss": 3.5, "noise_w": 1e-9}},
        "nodes": [
            {"id": f"n{i}", "type": types[i], "cpu": cpu, "power": power, "x": x, "y": y}
            | {"address": _address(i)}
            for i, (cpu, power, x, y) in enumerate(drawn.tolist())
        ],
        "trust": [
            {"source": f"n{a}", "target": f"n{b}", "trust": value}
            for (a, b), value in zip(pairs.tolist(), trust.tolist(), strict=True)
        ],
    }
    return build_network(data, "trust network")


def _random_pairs(nodes: int, chance: float, rng: np.random.Generator) -> Indices:
    """Return each pair with the given chance, without a draw for every pair."""
    possible = nodes * (nodes - 1) // 2
    codes = np.sort(rng.choice(possible, rng.binomial(possible, chance), replace=False))
    row_starts = np.append(0, np.arange(nodes - 1, 0, -1).cumsum())
    first = np.searchsorted(row_starts, codes, side="right") - 1
    return np.column_stack([first, first + 1 + codes - row_starts[first]])


def _address(position: int) -> str:
    subnet, host = divmod(position, _HOSTS_PER_SUBNET)
    return str(_FIRST_ADDRESS + 256 * subnet + host)
