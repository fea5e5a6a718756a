"""How long a payload takes between two providers, over the air or along wires."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from netcordon.errors import Violation
from netcordon.network.model import Floats, Network
from netcordon.validation import Amount, Number, Positive, validate

Following = Mapping[int, Sequence[int]]
Transfer = tuple[int, int, float, float]
"""A sender, a receiver, the seconds that the sender's load multiplies, and the other seconds."""

_SENDERS_AT_ONCE = 128


class _Radio(TypedDict):
    bandwidth_mhz: Positive
    path_loss: Amount
    noise_w: Positive


class _Place(TypedDict):
    x: Number
    y: Number


class _Transmitter(_Place):
    power: Amount


_RADIO, _PLACE, _TRANSMITTER = TypeAdapter(_Radio), TypeAdapter(_Place), TypeAdapter(_Transmitter)


def transfers(network: Network, following: Following, payload: float) -> Iterator[Transfer]:
    """Yield the times from each sender to its next hops, or raise a Violation if one has none."""
    if network.graph.get("radio"):
        return _by_radio(network, following, payload)
    return _by_wire(network, following, payload)


def _by_radio(network: Network, following: Following, payload: float) -> Iterator[Transfer]:
    radio = validate(_RADIO, network.graph["radio"], f"{network.source}: graph: radio")

    def read(adapter: TypeAdapter[Any], node: int) -> Any:
        where = f"{network.source}: node {network.ids[node]!r}"
        return validate(adapter, network.attributes[node], where)

    for sender, receivers in following.items():
        here = read(_TRANSMITTER, sender)
        for receiver in receivers:
            there = read(_PLACE, receiver)
            metres = max(1.0, math.hypot(here["x"] - there["x"], here["y"] - there["y"]))
            snr = here["power"] * metres ** -radio["path_loss"] / radio["noise_w"]
            rate = radio["bandwidth_mhz"] * math.log2(1 + snr)
            if rate == 0:
                raise Violation(
                    f"no radio signal from {network.ids[sender]!r} reaches"
                    f" {network.ids[receiver]!r}: {here['power']:g} W over {metres:g} m"
                )
            yield sender, receiver, payload / rate, 0.0


def _by_wire(network: Network, following: Following, payload: float) -> Iterator[Transfer]:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    network.require_bandwidth()
    live = network.bandwidth > 0
    ends = np.vstack([network.links[live], network.links[live, ::-1]]).T.astype(np.int32)
    delay = np.tile(np.nan_to_num(network.latency[live]) / 1000, 2)
    total = payload / np.tile(network.bandwidth[live], 2) + delay
    shape = (len(network.ids),) * 2
    totals, delays = csr_array((total, ends), shape), csr_array((delay, ends), shape)
    has_delay, senders = delay.any(), list(following)

    for start in range(0, len(senders), _SENDERS_AT_ONCE):
        batch = senders[start : start + _SENDERS_AT_ONCE]
        for sender, quickest in zip(batch, dijkstra(totals, indices=batch), strict=True):
            for receiver in following[sender]:
                if math.isinf(seconds := float(quickest[receiver])):
                    raise Violation(
                        f"no physical path joins {network.ids[sender]!r}"
                        f" to {network.ids[receiver]!r}"
                    )
                if payload and has_delay:
                    fixed = _least_delay(totals, delays, quickest, sender, receiver)
                else:
                    fixed = seconds if has_delay else 0.0
                yield sender, receiver, max(0.0, seconds - fixed), fixed


def _least_delay(totals: Any, delays: Any, quickest: Floats, sender: int, receiver: int) -> float:
    """Return the least latency among the quickest paths, by walking back along all of them."""
    frontier, seen = [(0.0, receiver)], set()
    while True:
        delay, node = heapq.heappop(frontier)
        if node == sender:
            return delay
        if node not in seen:
            seen.add(node)
            row = slice(totals.indptr[node], totals.indptr[node + 1])
            others = totals.indices[row]
            for i in np.flatnonzero(quickest[others] + totals.data[row] == quickest[node]):
                heapq.heappush(frontier, (delay + float(delays.data[row][i]), int(others[i])))
