"""The denoiser: a graph transformer with FiLM conditioning (Eq. 22 to 24)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from netcordon.segments.legd.batches import Batch, Readings
from netcordon.segments.legd.graphs import ARC_CONDITIONS, VERTEX_CONDITIONS
from netcordon.segments.legd.kernels.readings import EDGE_READINGS, ROLE_READINGS

HEADS = 4
_NOISE_LEVELS = 2


class Conditions(NamedTuple):
    """What follows from the fused layers alone, and so serves every step."""

    vertices: Tensor
    arcs: Tensor
    vertex_film: tuple[Tensor, Tensor]
    arc_film: tuple[Tensor, Tensor]


class Denoiser(nn.Module):
    """Predicts the clean plan from a noisy one. Its weights fit a graph of any size."""

    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.vertex_conditions = _perceptron(VERTEX_CONDITIONS, width, 3 * width)
        self.arc_conditions = _perceptron(ARC_CONDITIONS, width, 3 * width)
        self.vertex_readings = nn.Linear(ROLE_READINGS, width)
        self.arc_readings = nn.Linear(EDGE_READINGS + _NOISE_LEVELS, width)
        self.layers = nn.ModuleList(_Layer(width, is_last=n == depth - 1) for n in range(depth))
        self.decode = _perceptron(width, width, 1)

    def condition(self, batch: Batch) -> Conditions:
        def parts(embedded: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
            start, scale, shift = embedded.chunk(3, 1)
            return start.contiguous(), (1 + scale, shift.contiguous())

        vertices, vertex_film = parts(self.vertex_conditions(batch.vertex_conditions))
        arcs, arc_film = parts(self.arc_conditions(batch.arc_conditions))
        return Conditions(vertices, arcs, vertex_film, arc_film)

    def forward(self, batch: Batch, conditions: Conditions, readings: Readings) -> Tensor:
        """Return each arc's log-odds of being in the clean plan."""
        vertices = self.vertex_readings(readings.vertices).add_(conditions.vertices)
        arcs = self.arc_readings(torch.cat([readings.arcs, readings.noise], 1))
        arcs = arcs.add_(conditions.arcs)
        for layer in self.layers:
            vertices, arcs = layer(batch, conditions, vertices, arcs)
        logits: Tensor = self.decode(arcs).squeeze(1)
        return logits


class _Layer(nn.Module):
    """Attention along the arcs. A vertex attends to its senders and its receivers separately."""

    def __init__(self, width: int, is_last: bool) -> None:
        super().__init__()
        self.is_last = is_last
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        self.arc = nn.Linear(width, width)
        self.arc_update, self.arc_norm = nn.Linear(width, width), nn.LayerNorm(width)
        if not is_last:  # Only arcs are decoded: a node is in the plan if one of its links is.
            self.score = nn.Linear(width, 2 * HEADS)
            self.merge = nn.Linear(3 * width, width)
            self.vertex_update, self.vertex_norm = nn.Linear(width, width), nn.LayerNorm(width)

    def forward(
        self, batch: Batch, conditions: Conditions, vertices: Tensor, arcs: Tensor
    ) -> tuple[Tensor, Tensor]:
        query = batch.tails.spread(self.query(vertices))
        key = batch.heads.spread(self.key(vertices))
        match = torch.addcmul(self.arc(arcs).add_(query).add_(key), query, key, value=0.25)
        match = _film(match, conditions.arc_film).relu_()
        arcs = self.arc_norm(self.arc_update(match).add_(arcs))
        if self.is_last:
            return vertices, arcs
        values, heard = _by_head(match), [vertices]
        # Bounded, in place of the usual subtraction of each vertex's highest score.
        weights = self.score(match).clamp(-15, 15).exp()
        for end, weight in zip((batch.tails, batch.heads), weights.chunk(2, 1), strict=True):
            total = _by_head(end.collect((values * weight[:, :, None]).flatten(1)))
            # The 1 is an empty seat in the softmax, which lets a vertex count what it hears.
            heard.append((total / (1 + end.collect(weight))[:, :, None]).flatten(1))
        merged = _film(self.merge(torch.cat(heard, 1)), conditions.vertex_film).relu_()
        return self.vertex_norm(self.vertex_update(merged).add_(vertices)), arcs


def _by_head(rows: Tensor) -> Tensor:
    return rows.view(len(rows), HEADS, rows.shape[1] // HEADS)


def _film(rows: Tensor, film: tuple[Tensor, Tensor]) -> Tensor:
    scale, shift = film
    return torch.addcmul(shift, rows, scale)


def _perceptron(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(True), nn.Linear(width, outputs))
