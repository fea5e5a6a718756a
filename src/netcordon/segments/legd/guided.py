"""Denoising with repair: a batch of samples that share one valid plan and improve it.

Arcs drawn independently of each other nearly always break some chain's limit in a large graph. So
at each step every sample's prediction is repaired, the shared plan takes over the regions where a
prediction does better, and the samples go on from the shared plan as their clean one (Eq. 17c).
"""

from collections.abc import Sequence
from math import inf

import numpy as np
import torch

from netcordon.network.model import Flags, Floats, Indices
from netcordon.segments.chains import edges_of
from netcordon.segments.kernels.state import NONE
from netcordon.segments.legd.batches import in_batches
from netcordon.segments.legd.graphs import Graph
from netcordon.segments.legd.kernels.decode import grow, merge
from netcordon.segments.legd.model import Model
from netcordon.segments.problem import Chains, Problem
from netcordon.segments.repair import trim

_JITTER = 0.2
"""The scale of the noise on the log-odds. At 1, an arc would be favoured as often as predicted."""
_SMALL_JITTER = 20
"""Divided among the arcs, so that the samples of a small graph differ too."""
_TOLERANCE = 0.8
"""At the first step, how many links' worth a region may lose. It falls to nothing."""
_CERTAIN = 1e9


@torch.inference_mode()
def denoise_together(
    model: Model, graphs: Sequence[Graph], chains: Chains, rng: np.random.Generator
) -> Indices:
    """Return the best plan met in denoising one sample on each of these graphs of a problem."""
    problem, noise = graphs[0].problem, model.noise
    batches = list(in_batches(graphs, model.device))
    conditions = [model.denoiser.condition(batch) for batch in batches]
    noisy = [noise.corrupt(batch.is_free, noise.steps, rng) for batch in batches]
    shared = _SharedPlan(
        problem, problem.inheritance.start if problem.inheritance else edges_of(chains)
    )
    jitter = _JITTER + _SMALL_JITTER / max(len(graphs[0].edges), 1)
    for step in range(noise.steps, 0, -1):
        for position, batch in enumerate(batches):
            logits = model.predict(batch, conditions[position], noisy[position], step)
            logits += jitter * rng.logistic(size=len(logits))
            predictions = zip(batch.graphs, batch.split(logits), strict=True)
            offers = [repaired(*each, chains, is_bold=rng.random() < 0.5) for each in predictions]
            shared.take_from(offers, _TOLERANCE * (step - 1) / noise.steps)
            clean = np.concatenate([shared.is_selected[graph.edges] for graph in batch.graphs])
            chances = noise.posterior(step, noisy[position], clean.astype(np.float64))
            noisy[position] = rng.random(len(chances)) < chances
        problem.progress(noise.steps - step + 1, noise.steps)
    return shared.best


def repaired(graph: Graph, scores: Floats, chains: Chains, is_bold: bool) -> Indices:
    """Return the valid plan that takes the arcs in order of their scores, while they fit and gain.

    A bold one takes those with a positive score even at a loss, since a provider's first chain may
    not pay for its edits.
    """
    problem, is_open = graph.problem, graph.is_free & (graph.edges != NONE)
    every = np.full(len(problem.senders), -inf)
    every[graph.edges[is_open]], every[graph.kept] = scores[is_open], _CERTAIN
    order = graph.candidates(is_open, scores)
    problem.select(graph.kept)
    grow(problem.state, order, every, 0.0 if is_bold else _CERTAIN / 2)
    if np.count_nonzero(problem.state.totals["links"]) < len(chains):  # One was crowded out.
        return trim(problem, problem.selected, chains)
    return problem.selected


class _SharedPlan:
    def __init__(self, problem: Problem, start: Indices) -> None:
        self.problem, self.best = problem, start
        problem.select(start)
        self._record = problem.state.totals["value"].sum()
        self.is_selected = self._marked(start)
        self._scratch = np.empty(len(problem.senders), np.bool_), np.empty_like(problem.senders)
        nodes = problem.state.roles["node"]
        order = np.argsort(nodes, kind="stable")
        is_last = np.append(nodes[order][1:] != nodes[order][:-1], True)
        firsts = order[np.searchsorted(nodes[order], nodes[order])]
        self._siblings = np.empty_like(order)
        self._siblings[order] = np.where(is_last, firsts, np.roll(order, -1))

    def take_from(self, offers: Sequence[Indices], tolerance: float) -> None:
        problem, state = self.problem, self.problem.state
        problem.select(np.flatnonzero(self.is_selected))
        for offer in offers:
            merge(state, self._marked(offer)[:-1], self._siblings, tolerance, *self._scratch)
            if (objective := state.totals["value"].sum()) > self._record:
                self.best, self._record = problem.selected, objective
        self.is_selected = self._marked(problem.selected)

    def _marked(self, chosen: Indices) -> Flags:
        marks = np.zeros(len(self.problem.senders) + 1, np.bool_)  # The last is for NONE.
        marks[chosen] = True
        return marks
