"""The two ways that the denoiser learns: by copying plans, and by the eager policy gradient."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from netcordon.learning.adamw import AdamW
from netcordon.network.model import Flags, Floats, Indices
from netcordon.segments.legd.batches import Batch
from netcordon.segments.legd.graphs import Graph
from netcordon.segments.legd.model import Model
from netcordon.segments.legd.rewards import reward

MOST_ARCS = 10_000
"""In a graph to learn from. Two trajectories' gradients then take about 2 GB."""

_UPDATE_ARCS = 5000
_TIMESTEPS = 3
"""The steps of each trajectory that the gradient is estimated from."""
_MISLED_SHARE = 0.5

Judge = Callable[[Graph, Flags, Floats], float]
"""Rewards a sample, given its graph, its arcs and their log-odds."""


class Example(NamedTuple):
    graph: Graph
    clean: Flags


def affordable(wanted: int, arcs: float, least: int = 1) -> int:
    """Return how many graphs of this size one update may take, so that its cost stays bounded."""
    return max(min(wanted, int(_UPDATE_ARCS / max(arcs, 1))), least)


def as_drawn(graph: Graph, sample: Flags, confidence: Floats) -> float:
    return reward(graph.problem, graph.candidates(sample, confidence))


class Learner:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.optimiser = AdamW(model.denoiser.parameters(), betas=(0.9, 0.98), weight_decay=0.01)

    def imitation_loss(self, examples: Sequence[Example], rng: np.random.Generator) -> Tensor:
        """Return the cross-entropy of predicting good plans from noisy ones."""
        noise = self.model.noise
        batch = Batch([each.graph for each in examples], self.model.device)
        clean = np.concatenate([each.clean for each in examples])
        told = self._steps(len(examples), 1.2, rng)
        # A sampler's plans are worse than their step implies, so the denoiser must learn to doubt.
        extra = rng.integers(1, 2 + 2 * noise.steps // 5, len(told))
        real = np.where(rng.random(len(told)) < _MISLED_SHARE, np.maximum(told, extra), told)
        noisy = noise.corrupt(clean, real.clip(1, noise.steps).repeat(batch.sizes), rng)
        return self._loss(batch, [(noisy, told)], clean, np.ones(len(clean)))

    def policy_loss(
        self, groups: Sequence[Sequence[Graph]], rng: np.random.Generator, judge: Judge = as_drawn
    ) -> tuple[Tensor, float]:
        """Return a loss whose gradient is the eager policy gradient (Eq. 21), and the mean reward.

        Each group has one graph for each trajectory on one problem. Rewards are normalised within
        a group, since they say more about the network than about the sample.
        """
        batch = Batch([graph for group in groups for graph in group], self.model.device)
        states, confidence = self.model.draw(batch, rng)
        samples = zip(batch.graphs, batch.split(states[0]), batch.split(confidence), strict=True)
        rewards = np.reshape([judge(*sample) for sample in samples], (len(groups), -1))
        centred = rewards - rewards.mean(1, keepdims=True)
        advantages = centred / (rewards.std(1, ddof=1, keepdims=True) + 1e-6)

        arcs, seen = np.arange(states.shape[1]), []
        for _ in range(min(_TIMESTEPS, self.model.noise.steps)):
            steps = self._steps(len(batch.graphs), 2, rng)
            seen.append((states[steps.repeat(batch.sizes), arcs], steps))
        weights = advantages.ravel().repeat(batch.sizes)
        return self._loss(batch, seen, states[0], weights), float(rewards.mean())

    def update(self, loss: Tensor, learning_rate: float) -> None:
        self.model.denoiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.model.denoiser.parameters(), 1.0, foreach=True)
        self.optimiser.step(learning_rate)

    def _steps(self, count: int, skew: float, rng: np.random.Generator) -> Indices:
        """Draw steps, the last ones of denoising more often, since they decide what is valid."""
        return 1 + (self.model.noise.steps * rng.random(count) ** skew).astype(np.int64)

    def _loss(
        self, batch: Batch, seen: list[tuple[Flags, Indices]], clean: Flags, weights: Floats
    ) -> Tensor:
        """Return the weighted mean of -log p(clean | noisy), over noisy plans and their steps."""
        denoiser, retained = self.model.denoiser, self.model.noise.retained
        conditions = denoiser.condition(batch)
        targets, shares = batch.tensor(clean), batch.tensor(weights * batch.is_free)
        losses = []
        for noisy, steps in seen:
            readings = batch.read(noisy, retained[steps.repeat(batch.sizes)])
            logits = denoiser(batch, conditions, readings)
            losses.append(binary_cross_entropy_with_logits(logits, targets, shares))
        return torch.stack(losses).mean()
