"""Random streams of slice requests."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from netcordon.errors import InputError
from netcordon.ranges import Range, RangeLike, check_range
from netcordon.slices.requests import MAX_VIRTUAL_LINKS, MAX_VIRTUAL_NODES, Workload, build_workload
from netcordon.validation import Count, Positive, Share, check_option

Shape = Literal["random", "chain"]

# Requests, virtual nodes and virtual links together: about what a readable file can hold.
MAX_ITEMS = 5_000_000

_ATTEMPTS = 20
_Pairs = list[tuple[int, int]]


def generate_requests(
    count: int = 1000,
    *,
    rate: float = 0.04,
    lifetime: float = 500,
    shape: Shape = "random",
    size: int | tuple[int, int] = (2, 10),
    link_probability: float = 0.5,
    cpu: RangeLike = (0, 20),
    bandwidth: RangeLike = (0, 50),
    max_latency: RangeLike | None = None,
    min_trust: RangeLike | None = None,
    seed: int = 0,
) -> Workload:
    """Return `count` requests with Poisson arrivals at `rate` and exponential lifetimes.

    Each has `size` nodes, in a chain or in a connected Erdos-Renyi graph. `lifetime` is the mean.
    Demands and limits are numbers or ranges to draw from, where `int` bounds draw whole numbers
    (but never for trust). The defaults are those of Virne's benchmark.

    >>> [len(request.edges) for request in generate_requests(2, shape="chain", size=4).requests]
    [3, 3]
    """
    count = check_option("count", count, Annotated[Count, Field(ge=1, le=MAX_ITEMS)])
    rate = check_option("rate", rate, Positive)
    lifetime = check_option("lifetime", lifetime, Positive)
    chain = check_option("shape", shape, Shape) == "chain"
    probability = check_option("link_probability", link_probability, Share)
    sizes = check_range("size", size, Annotated[Count, Field(ge=1, le=MAX_VIRTUAL_NODES)])
    ranges = {"cpu": check_range("cpu", cpu), "bandwidth": check_range("bandwidth", bandwidth)}
    if max_latency is not None:
        ranges["max_latency"] = check_range("max_latency", max_latency)
    if min_trust is not None:
        ranges["min_trust"] = check_range("min_trust", min_trust, Share, fractional=True)
    _check_volume(count, sizes, 0 if chain else probability)

    # One stream each, so that adding a limit or changing the rate leaves the rest as it was.
    timing, shaping, *streams = np.random.default_rng(check_option("seed", seed, Count)).spawn(6)
    keys = ("cpu", "bandwidth", "max_latency", "min_trust")
    draws = {
        key: _endless(ranges.get(key), stream) for key, stream in zip(keys, streams, strict=True)
    }
    times = timing.exponential((1 / rate, lifetime), (count, 2))
    arrivals, lifetimes = times[:, 0].cumsum().tolist(), times[:, 1].tolist()

    def request(number: int, nodes: int) -> dict[str, Any]:
        links = pairwise(range(nodes)) if chain else _connected_graph(nodes, probability, shaping)
        return {
            "id": number,
            "arrival": arrivals[number],
            "lifetime": lifetimes[number],
            "min_trust": next(draws["min_trust"]),
            "nodes": [{"id": node, "cpu": next(draws["cpu"])} for node in range(nodes)],
            "edges": [
                {
                    "source": a,
                    "target": b,
                    "bandwidth": next(draws["bandwidth"]),
                    "max_latency": next(draws["max_latency"]),
                }
                for a, b in links
            ],
        }

    items = (
        (f"request {number}", request(number, int(nodes)))
        for number, nodes in enumerate(sizes.draw(count, shaping))
    )
    return build_workload(items, "generated requests")


def _check_volume(count: int, sizes: Range, probability: float) -> None:
    nodes = np.arange(sizes.low, sizes.high + 1)
    pairs = nodes * (nodes - 1) / 2
    links = np.maximum(nodes - 1, probability * pairs)
    # Six standard deviations, so that no seed is refused halfway through.
    most = links[-1] + 6 * math.sqrt(pairs[-1] * probability * (1 - probability))
    if min(most, pairs[-1]) > MAX_VIRTUAL_LINKS:
        raise InputError(
            f"bad option: a request of {nodes[-1]} nodes could have {most:,.0f} links, over the"
            f" limit of {MAX_VIRTUAL_LINKS:,}; lower the size or the link probability"
        )
    if count > (limit := int(MAX_ITEMS / (1 + nodes + links).mean())):
        raise InputError(
            f"bad option: count is limited to {limit:,} for requests of this size, not {count:,};"
            " ask for fewer or smaller ones"
        )


def _endless(values: Range | None, rng: np.random.Generator) -> Iterator[float | None]:
    while True:
        yield from values.draw(4096, rng) if values else [None] * 4096


def _connected_graph(nodes: int, probability: float, rng: np.random.Generator) -> _Pairs:
    """Draw graphs until one is connected; if that is too rare, join up the last one's parts."""
    pairs = _all_pairs(nodes)
    *earlier, last = rng.binomial(len(pairs), probability, _ATTEMPTS).tolist()
    for count in [*(count for count in earlier if count >= nodes - 1), last]:
        links = [pairs[pick] for pick in rng.choice(len(pairs), count, replace=False).tolist()]
        if len(parts := _components(nodes, links)) == 1:
            return sorted(links)

    rng.shuffle(parts)
    joined = parts.pop()
    for part, (here, there) in zip(parts, rng.random((len(parts), 2)).tolist(), strict=True):
        a, b = part[int(here * len(part))], joined[int(there * len(joined))]
        links.append((min(a, b), max(a, b)))
        joined += part
    return sorted(links)


@lru_cache(maxsize=16)
def _all_pairs(nodes: int) -> _Pairs:
    return list(combinations(range(nodes), 2))


def _components(nodes: int, links: _Pairs) -> list[list[int]]:
    part_of = [[node] for node in range(nodes)]
    for a, b in links:
        if part_of[a] is not part_of[b]:
            small, large = sorted((part_of[a], part_of[b]), key=len)
            large += small
            for node in small:
                part_of[node] = large
    return [part for node, part in enumerate(part_of) if part[0] == node]
