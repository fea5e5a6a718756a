"""The validated network that every job reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from netcordon.errors import InputError
from netcordon.validation import Id

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Network:
    """Nodes, undirected links and mutual trust, as arrays over node and link positions.

    A quantity that the source did not give is NaN. No pair appears twice in `links` or in
    `trust_pairs`, and none joins a node to itself.
    """

    source: str
    """What messages call this network: its path, or how it was made."""
    ids: tuple[Id, ...] = field(repr=False)
    index: Mapping[str, int] = field(repr=False)
    """Each node's position, by the text of its id."""
    cpu: Floats = field(repr=False)
    quarantined: Flags = field(repr=False)
    attributes: tuple[Mapping[str, Any], ...] = field(repr=False)
    """Each node's other attributes, unchecked: a job validates those that it reads."""
    links: Indices = field(repr=False)
    """The two ends of each link, shape (links, 2)."""
    bandwidth: Floats = field(repr=False)
    latency: Floats = field(repr=False)
    trust_pairs: Indices = field(repr=False)
    trust: Floats = field(repr=False)
    graph: Mapping[str, Any] = field(repr=False)
    notes: tuple[str, ...] = ()
    """One line for each thing that was merged, dropped or derived while reading."""
    digest: str | None = None
    """The SHA-256 of the file that it was read from, or one over all of a folder's files."""
    supplied: Mapping[str, Any] = field(default_factory=dict)
    """The options that filled it in: `read_network(source, **supplied)` gives it again."""

    @cached_property
    def has_latency(self) -> bool:
        """Whether any link's latency is known."""
        return not np.isnan(self.latency).all()

    def require_cpu(self, nodes: Indices | slice = slice(None)) -> None:
        """Raise an InputError unless these nodes, by default all, have a CPU capacity."""
        if len(missing := np.arange(len(self.ids))[nodes][np.isnan(self.cpu[nodes])]):
            raise InputError(
                f"{self.source}: node {self.ids[missing[0]]!r} has no 'cpu' ({len(missing)} of"
                f" {len(self.ids)} nodes lack it); add it, with 0 for a node that hosts nothing,"
                " or give --cpu a number or a range such as 50..100"
                + ("; links need --bandwidth too" if np.isnan(self.bandwidth).any() else "")
            )

    def require_bandwidth(self) -> None:
        """Raise an InputError unless every link has a bandwidth."""
        if len(missing := np.flatnonzero(np.isnan(self.bandwidth))):
            a, b = (self.ids[end] for end in self.links[missing[0]])
            raise InputError(
                f"{self.source}: link {a!r} - {b!r} has no 'bandwidth' ({len(missing)} of"
                f" {len(self.links)} links lack it); add it, in Mbit/s, or give --bandwidth a"
                " number or a range such as 50..100"
            )

    def to_document(self) -> dict[str, Any]:
        """Return the network as canonical node-link data."""
        nodes = [
            {"id": name, **_known(cpu=cpu), **({"quarantined": True} if shut else {}), **others}
            for name, cpu, shut, others in zip(
                self.ids, self.cpu.tolist(), self.quarantined, self.attributes, strict=True
            )
        ]
        return {
            "directed": False,
            "multigraph": False,
            "graph": dict(self.graph),
            "nodes": nodes,
            "edges": self._records(self.links, bandwidth=self.bandwidth, latency=self.latency),
            "trust": self._records(self.trust_pairs, trust=self.trust),
        }

    def _records(self, pairs: Indices, **columns: Floats) -> list[dict[str, Any]]:
        rows = zip(pairs.tolist(), *(column.tolist() for column in columns.values()), strict=True)
        return [
            {"source": self.ids[a], "target": self.ids[b]}
            | _known(**dict(zip(columns, values, strict=True)))
            for (a, b), *values in rows
        ]


def _known(**quantities: float) -> dict[str, float]:
    return {
        name: int(value) if value.is_integer() and value < 2**53 else value
        for name, value in quantities.items()
        if value == value
    }


def adjacency(pairs: Indices, count: int) -> tuple[Indices, Indices, Indices]:
    """Return undirected pairs as compressed rows: row starts, neighbours, and pair positions.

    Each row's neighbours are in ascending order.

    >>> [part.tolist() for part in adjacency(np.array([[2, 0], [0, 1]]), 3)]
    [[0, 2, 3, 4], [1, 2, 0, 0], [1, 0, 1, 0]]
    """
    tails, heads = pairs.ravel(), pairs[:, ::-1].ravel()
    order = np.argsort(tails * count + heads)
    return np.searchsorted(tails[order], np.arange(count + 1)), heads[order], order // 2
