"""What segmentation reads from a network: providers' types and trust, and transfer times."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NotRequired

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter, with_config
from typing_extensions import TypedDict

from netcordon.compiled import records
from netcordon.heap import QUEUED
from netcordon.network.model import Floats, Indices, Network, adjacency
from netcordon.segments.kernels.routes import STOP, WIRE, quickest_paths
from netcordon.validation import Amount, Id, Number, Positive, validate


@with_config(ConfigDict(extra="forbid"))
class _Radio(TypedDict):
    bandwidth_mhz: Positive
    path_loss: Annotated[Amount, Field(le=100)]
    noise_w: Positive


class _Station(TypedDict):
    x: Number
    y: Number
    power: Amount


class _Typed(TypedDict):
    type: NotRequired[Id | None]


_RADIO, _STATION, _TYPED = TypeAdapter(_Radio), TypeAdapter(_Station), TypeAdapter(_Typed)


@dataclass(frozen=True)
class Providers:
    network: Network

    @cached_property
    def by_type(self) -> dict[str, Indices]:
        """The nodes of each type, by the text of the type."""
        nodes: dict[str, list[int]] = {}
        for node, attributes in enumerate(self.network.attributes):
            kind = attributes.get("type")
            if not isinstance(kind, str):
                kind = validate(_TYPED, attributes, self._where(node)).get("type")
            if kind is not None:
                nodes.setdefault(str(kind), []).append(node)
        return {kind: np.array(members) for kind, members in nodes.items()}

    @cached_property
    def power(self) -> Floats:
        """Each node's watts, or NaN if it gives no number."""
        given = (attributes.get("power") for attributes in self.network.attributes)
        return np.array([each if isinstance(each, int | float) else None for each in given], float)

    @cached_property
    def best_trust(self) -> Floats:
        """Each node's highest trust with any other, or -1."""
        best = np.full(len(self.network.ids), -1.0)
        np.maximum.at(best, self.network.trust_pairs.ravel(), self.network.trust.repeat(2))
        return best

    @cached_property
    def imbalance(self) -> Floats:
        """Each node's mean absolute difference between any two of its trust values."""
        count, by_value = len(self.network.ids), np.argsort(self.network.trust)
        nodes = self.network.trust_pairs[by_value].ravel()
        order = np.argsort(nodes * len(nodes) + np.arange(len(nodes)))
        nodes, values = nodes[order], self.network.trust[by_value][order // 2]
        degree = np.bincount(nodes, minlength=count)
        # In ascending order, a value is added for each one below it and taken off for each above.
        rank = np.arange(len(nodes)) - (degree.cumsum() - degree)[nodes]
        gaps = np.bincount(nodes, values * (2 * rank - degree[nodes] + 1), count)
        imbalance: Floats = gaps / np.maximum(degree * (degree - 1) / 2, 1)
        return imbalance

    def transfer(self, pairs: Indices, payload: float) -> tuple[Floats, Floats]:
        """Return the ms that a payload takes from each sender to its receiver, in two parts.

        The sender's load multiplies the first, which is infinite where there is no way across.
        """
        if self.network.graph.get("radio"):
            return 1000 * self._by_radio(pairs, payload), np.zeros(len(pairs))
        seconds, delay = self._by_wire(pairs, payload).T
        return 1000 * (seconds - delay), 1000 * delay

    def _by_radio(self, pairs: Indices, payload: float) -> Floats:
        network = self.network
        radio = validate(_RADIO, network.graph["radio"], f"{network.source}: graph: radio")
        stations = np.zeros((len(network.ids), 3))
        used = np.flatnonzero(np.bincount(pairs.ravel()))
        checked = (validate(_STATION, network.attributes[n], self._where(n)) for n in used.tolist())
        stations[used] = np.reshape([(s["x"], s["y"], s["power"]) for s in checked], (-1, 3))
        sender, receiver = stations[pairs[:, 0]], stations[pairs[:, 1]]
        metres = np.maximum(np.hypot(*(sender - receiver)[:, :2].T), 1)
        signal = sender[:, 2] * metres ** -radio["path_loss"] / radio["noise_w"]
        rate = radio["bandwidth_mhz"] * np.log2(1 + signal)
        seconds: Floats = np.divide(payload, rate, out=np.full(len(rate), np.inf), where=rate > 0)
        return seconds

    def _by_wire(self, pairs: Indices, payload: float) -> Floats:
        network, count = self.network, len(self.network.ids)
        network.require_bandwidth()
        live = np.flatnonzero(network.bandwidth > 0)
        starts, heads, positions = adjacency(network.links[live], count)
        wires = records(len(heads), WIRE)
        wires["node"] = heads
        wires["delay"] = np.nan_to_num(network.latency[live[positions]]) / 1000
        wires["seconds"] = payload / network.bandwidth[live[positions]] + wires["delay"]
        order, found = np.argsort(pairs[:, 0]), np.empty((len(pairs), 2))
        queue = records(len(wires) + 1, QUEUED)
        quickest_paths(starts, wires, pairs[order], records(count, STOP), queue, found)
        found[order] = found.copy()
        return found

    def _where(self, node: int) -> str:
        return f"{self.network.source}: node {self.network.ids[node]!r}"
