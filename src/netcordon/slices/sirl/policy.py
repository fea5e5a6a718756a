"""The actor and the critic. Their weights are shared by all rows, so any network size fits."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from netcordon.learning.devices import seeded
from netcordon.slices.sirl.models import Model
from netcordon.slices.sirl.topology import PATCH

_SHUT = -1e9  # Not minus infinity, which would make the entropy NaN.


class Observation(NamedTuple):
    features: Tensor
    """Shape (batch, rows, features)."""
    is_open: Tensor
    counts: Tensor
    """How many of the rows are not padding."""
    structure: Tensor
    """See `topology.structure`."""


class Policy(nn.Module):
    """Two hidden layers for each row, which the model's encoder lets see other rows."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.encoder, inputs, width = model.encoder, len(model.features), model.width
        self.first = nn.Linear(inputs * (PATCH if model.encoder == "image" else 1), width)
        self.second = nn.Linear(width, width)
        self.score = nn.Linear(width, 1, bias=False)
        if model.encoder == "graph":
            self.spread = nn.ModuleList(nn.Linear(n, width, bias=False) for n in (inputs, width))
        if model.encoder == "attention":
            self.query, self.glimpse = nn.Linear(width, width), nn.Linear(width, width)
        # The critic has its own layers, so that its large early errors do not shake the actor.
        self.critic = nn.Sequential(
            *(nn.Linear(2 * inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))
        )

    def forward(self, seen: Observation) -> tuple[Tensor, Tensor]:
        """Return the log-probability of choosing each row, and the value of the state."""
        scores = self.scores(seen).masked_fill(~seen.is_open, _SHUT)
        mean = seen.features.sum(1) / seen.counts[:, None]
        value = self.critic(torch.cat([mean, seen.features.amax(1)], 1))
        return scores.log_softmax(1), value.squeeze(1)

    def scores(self, seen: Observation) -> Tensor:
        rows = seen.features
        if self.encoder == "image":
            # A 3 x 3 convolution, by gathering, since each network's image has its own size.
            pixels = nn.functional.pad(rows, (0, 0, 1, 0))
            batch = torch.arange(len(rows), device=rows.device)[:, None, None]
            rows = pixels[batch, seen.structure].flatten(2)
        for depth, layer in enumerate((self.first, self.second)):
            mixed = layer(rows)
            if self.encoder == "graph":
                mixed = mixed + self.spread[depth](seen.structure @ rows)
            if self.encoder == "attention" and depth == 1:
                mixed = mixed + self._attend(rows, seen.is_open)
            rows = mixed.relu_()
        scores: Tensor = self.score(rows).squeeze(2)
        return scores

    def _attend(self, rows: Tensor, is_open: Tensor) -> Tensor:
        """Return a glimpse of the open rows, weighted by how well they answer their mean."""
        shares = is_open[:, None] / is_open.sum(1).clamp(min=1)[:, None, None]
        match = self.query(shares @ rows) @ rows.mT * rows.shape[2] ** -0.5
        glimpse: Tensor = self.glimpse(
            match.masked_fill(~is_open[:, None], _SHUT).softmax(2) @ rows
        )
        return glimpse


def new_policy(model: Model, seed: int) -> Policy:
    """Return an untrained policy, leaving PyTorch's global generator as it was."""
    with seeded(seed):
        return Policy(model)
