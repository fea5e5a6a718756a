"""Moving rows between vertices and their arcs, at a cost that follows the arcs."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from netcordon.network.model import Indices


class Incidence:
    """One end of every arc. `spread` and `collect` are each other's gradient.

    PyTorch's own gradient of indexing is several times slower, and not repeatable on a GPU.
    """

    def __init__(self, ends: Indices, vertices: int, device: torch.device) -> None:
        order = np.argsort(ends, kind="stable")
        starts = np.searchsorted(ends[order], np.arange(vertices))
        self.ends, self.order, self.starts = (
            torch.as_tensor(each, device=device) for each in (ends, order, starts)
        )

    def spread(self, rows: Tensor) -> Tensor:
        """Give each arc its vertex's row."""
        return self._move(rows, to_arcs=True)

    def collect(self, rows: Tensor) -> Tensor:
        """Give each vertex the sum of its arcs' rows."""
        return self._move(rows, to_arcs=False)

    def _move(self, rows: Tensor, to_arcs: bool) -> Tensor:
        if rows.requires_grad and torch.is_grad_enabled():
            return _Move.apply(rows, self, to_arcs)  # type: ignore[no-any-return, no-untyped-call]
        if to_arcs:
            return rows.index_select(0, self.ends)
        return embedding_bag(self.order, rows.detach().contiguous(), self.starts, mode="sum")


class _Move(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, incidence: Incidence, to_arcs: bool) -> Tensor:
        ctx.incidence, ctx.to_arcs = incidence, to_arcs
        return incidence._move(rows, to_arcs)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.incidence._move(gradients[0], not ctx.to_arcs), None, None
