"""Many graphs, or many copies of one, side by side as a single graph."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from netcordon.compiled import Records, compile_for, records
from netcordon.network.model import Flags, Floats
from netcordon.segments.legd.graphs import Graph
from netcordon.segments.legd.incidence import Incidence
from netcordon.segments.legd.kernels.readings import EDGE_READING, ROLE_READING, read_plan

_BATCH_ARCS = 4096  # More no longer fit the processor's cache.


class Readings(NamedTuple):
    """A noisy plan: a row for each vertex, one for each arc, and each arc's level of noise."""

    vertices: Tensor
    arcs: Tensor
    noise: Tensor


class Batch:
    def __init__(self, graphs: Sequence[Graph], device: torch.device) -> None:
        self.graphs, self.device = graphs, device
        self.sizes = np.array([len(graph.edges) for graph in graphs])
        self._first_arcs = np.append(0, self.sizes.cumsum())
        self._first_vertices = np.cumsum([0, *(len(graph.roles) for graph in graphs)])
        shift, count = self._first_vertices[:-1].repeat(self.sizes), self._first_vertices[-1]
        self.tails = Incidence(self._joined("tails") + shift, count, device)
        self.heads = Incidence(self._joined("heads") + shift, count, device)
        self.vertex_conditions = self.tensor(self._joined("vertex_conditions"))
        self.arc_conditions = self.tensor(self._joined("arc_conditions"))
        self.is_free: Flags = self._joined("is_free")

    def _joined(self, name: str) -> NDArray[Any]:
        return np.concatenate([getattr(graph, name) for graph in self.graphs])

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self.device)

    def split(self, array: NDArray[Any]) -> list[NDArray[Any]]:
        """Return each graph's part of an array over the arcs."""
        return np.split(array, self._first_arcs[1:-1])

    def read(self, noisy: Flags, retained: Floats | float) -> Readings:
        """Measure a noisy plan, each of whose free arcs is clean with the chance `retained`."""
        noisy = np.where(self.is_free, noisy, True)
        roles = records(self._first_vertices[-1], ROLE_READING)
        edges = records(len(noisy), EDGE_READING)
        state, sight, *firsts = self._calls[0]
        read = compile_for(read_plan, state, sight, noisy, roles, edges, *firsts)
        for state, sight, first_role, first_edge in self._calls:
            read(state, sight, noisy, roles, edges, first_role, first_edge)
        retained = np.where(self.is_free, retained, 1.0)
        edges["is_selected"], edges["evidence"] = noisy, (2.0 * noisy - 1) * retained
        # Apart from each other, the last few steps would otherwise look alike.
        noise = np.column_stack([2 * retained - 1, np.log(1.001 - retained) / 3 + 1])
        return Readings(self._matrix(roles), self._matrix(edges), self.tensor(noise))

    @cached_property
    def _calls(self) -> list[tuple[Any, ...]]:
        firsts = self._first_vertices.tolist(), self._first_arcs.tolist()
        rows = zip(self.graphs, *firsts, strict=False)
        return [(graph.problem.state, graph.sight, *starts) for graph, *starts in rows]

    def _matrix(self, readings: Records) -> Tensor:
        return self.tensor(readings.view(np.float32).reshape(-1, len(readings.dtype)))


def in_batches(graphs: Sequence[Graph], device: torch.device) -> Iterator[Batch]:
    """Yield the graphs in order, a few thousand arcs at a time."""
    group, size = [], 0
    for position, graph in enumerate(graphs, 1):
        group.append(graph)
        size += len(graph.edges)
        if size >= _BATCH_ARCS or position == len(graphs):
            yield Batch(group, device)
            group, size = [], 0
