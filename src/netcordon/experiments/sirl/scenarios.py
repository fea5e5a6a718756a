"""Eight scenarios that fit the paper's description of its own, which it does not publish."""

from heapq import heappop, heappush
from itertools import combinations, pairwise

import numpy as np

from netcordon.formats.networks import read_network
from netcordon.network.model import Network
from netcordon.slices.requests import Request, Workload
from netcordon.slices.workloads import generate_requests

_Links = list[tuple[int, int]]


def _ring(nodes: int) -> _Links:
    return list(pairwise([*range(nodes), 0]))


# Each has its links, and the most requests that may be active. The paper's state sizes for SIRL,
# 65 to 187 bits, are those of 5 to 11 nodes.
SCENARIOS: dict[str, tuple[_Links, int]] = {
    "complete": (list(combinations(range(5), 2)), 10),
    "ring": (_ring(6), 5),
    "hub-and-leaf": ([*_ring(6), (0, 2), (0, 3), (0, 4), (3, 6)], 10),
    "two-cliques": (
        [*combinations(range(4), 2), *combinations(range(4, 8), 2), (0, 4), (3, 7)],
        15,
    ),
    "wheel": ([*_ring(7), *((7, rim) for rim in range(7))], 15),
    "grid": ([*((n, n + 1) for n in range(9) if n % 3 < 2), *((n, n + 3) for n in range(6))], 10),
    "two-tier": ([(core, edge) for core in range(3) for edge in range(3, 10)], 20),
    "mesh": ([*_ring(11), (0, 4), (0, 7), (1, 6), (2, 9), (3, 8), (5, 10), (4, 9)], 20),
}


def make_network(name: str) -> Network:
    links, rng = SCENARIOS[name][0], np.random.default_rng(list(SCENARIOS).index(name))
    nodes = [{"id": node} for node in range(np.max(links) + 1)]
    edges = [{"source": a, "target": b, "latency": rng.uniform(1, 10)} for a, b in links]
    seed = int(rng.integers(2**31))
    # Tight enough that random hosts accept about half, which leaves room for the claimed gains.
    return read_network({"nodes": nodes, "edges": edges}, cpu=(10, 25), bandwidth=(3, 9), seed=seed)


def make_requests(name: str, count: int, seed: int) -> Workload:
    """Return up to `count` requests, leaving out any that would pass the limit on active ones."""
    most = SCENARIOS[name][1]
    offered = generate_requests(
        2 * count, rate=1, lifetime=most, size=(2, 4), cpu=(1, 6), bandwidth=(1, 4), seed=seed
    )
    kept, departures = list[Request](), list[float]()
    for request in offered.requests:
        assert request.arrival is not None and request.lifetime is not None
        while departures and departures[0] <= request.arrival:
            heappop(departures)
        if len(departures) < most:
            heappush(departures, request.arrival + request.lifetime)
            kept.append(request)
    return Workload(kept[:count], f"requests for {name}")
