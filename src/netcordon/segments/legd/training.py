"""A training run from start to end: imitation, then the policy gradient (Algorithm 1)."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Any

import numpy as np
import torch

from netcordon.learning.checkpoints import Checkpoints
from netcordon.learning.runs import Run, Trained
from netcordon.network.model import Flags
from netcordon.segments.legd.agents import Choice, Trial, choose_filters
from netcordon.segments.legd.filters import Sieve
from netcordon.segments.legd.graphs import Graph
from netcordon.segments.legd.learner import Example, Learner
from netcordon.segments.legd.lessons import Lesson
from netcordon.segments.legd.model import Model, Shape, new_model
from netcordon.segments.legd.options import Filters
from netcordon.segments.legd.settings import PLAIN, POLICY_GRADIENT, WARM_START, Settings
from netcordon.segments.repair import select_and_repair
from netcordon.segments.solvers.search import search

IMITATION = "imitation"

Progress = Callable[[int, int], object]

# One reward says little about each of many arcs, so a warm start practises on small graphs.
_PRACTICE_ARCS = 40
_POLICY_WEIGHT = 3.0
_WARM_UP = 50
_DENSITY_LESSONS = 200
_TEST_SAMPLES = 32


def train(
    lessons: Sequence[Lesson],
    held_out: Sequence[Lesson],
    settings: Settings,
    run: Run,
    device: torch.device,
    progress: Progress | None = None,
    on_checkpoint: Callable[[dict[str, Any]], object] | None = None,
) -> Trained:
    """Train on `lessons`. Keep the checkpoint that does best on `held_out`, or else the last."""
    progress, shape = progress or (lambda done, total: None), _shape(lessons, settings)
    learner = Learner(new_model(shape, settings.seed, device))

    def describe(kept: dict[str, Any]) -> dict[str, Any]:
        return settings.recipe | shape | {"kept_at_update": kept["updates"], "agent": kept["agent"]}

    denoiser = learner.model.denoiser
    saved = Checkpoints(run, denoiser, learner.optimiser, describe, _merit, on_checkpoint)
    imitation = settings.imitation if settings.method == WARM_START else 0
    total = imitation + settings.epochs

    started, examples = perf_counter(), []
    if settings.method == WARM_START:
        if "plans" not in saved.extras:
            saved.extras["plans"] = np.concatenate(_plans_to_copy(lessons, progress))
        ends = np.cumsum([len(each.graph.edges) for each in lessons])
        plans = np.split(saved.extras["plans"], ends[:-1])
        examples = [Example(each.graph, plan) for each, plan in zip(lessons, plans, strict=True)]
        lessons = [each for each in lessons if len(each.graph.edges) <= _PRACTICE_ARCS] or lessons

    def checkpoint(phase: str, done: int, reward: float | None, choice: Choice | None) -> None:
        seconds = perf_counter() - started + (saved.curve[-1]["seconds"] if saved.curve else 0)
        row: dict[str, Any] = {
            "phase": phase,
            "updates": done,
            "seconds": seconds,
            "reward": reward,
        }
        row |= evaluate(learner.model, held_out, choice.filters if choice else Filters())
        saved.add(row | {"agent": choice.to_document() if choice else None})

    if not saved.curve:
        checkpoint("untrained", 0, None, None)
    for phase, start, end, rate in (
        (IMITATION, 0, imitation, settings.imitation_rate),
        (POLICY_GRADIENT, imitation, total, settings.learning_rate),
    ):
        for goal in np.linspace(start, end, settings.checkpoints + 1)[1:].round().astype(int):
            if goal <= (done := saved.curve[-1]["updates"]):
                continue
            started, rewards = perf_counter(), []
            rng = np.random.default_rng([settings.seed, done])
            practice = _Practice(lessons, settings, saved.curve) if phase != IMITATION else None
            for update in range(done, goal):
                losses = []
                if examples:  # During the policy gradient too, or it would forget large graphs.
                    picks = rng.integers(len(examples), size=4 * settings.group)
                    losses.append(learner.imitation_loss([examples[i] for i in picks], rng))
                if practice:
                    loss, reward = learner.policy_loss(practice.draw(rng), rng)
                    losses.append(_POLICY_WEIGHT * loss)
                    rewards.append(reward)
                rise = (update - start + 1) / min(_WARM_UP, (end - start) / 10)
                fall = 1.5 * (end - update) / (end - start)
                learner.update(torch.stack(losses).sum(), rate * min(1, rise, fall))
                progress(update + 1, total)
            mean = float(np.mean(rewards)) if rewards else None
            checkpoint(phase, int(goal), mean, practice.outcome() if practice else None)
    return saved.finish()


def evaluate(model: Model, lessons: Sequence[Lesson], filters: Filters) -> dict[str, float]:
    """Return means over samples with no repair: their utility, and whether they are valid.

    `score` is the logarithm of 1 plus the utility, so that large networks do not drown out small.
    """
    if not lessons:
        return {}
    rng, count, found = np.random.default_rng(0), max(_TEST_SAMPLES // len(lessons), 4), []
    graphs = [graph for each in lessons for graph in Sieve(each, filters).draw(count, rng)]
    for graph, plan in zip(graphs, model.sample(graphs, rng), strict=True):
        worth = graph.problem.select(plan)
        utility = worth.clip(0).sum()
        found.append((utility, worth.min() >= 0 and utility > 0, np.log1p(utility)))
    return dict(zip(("utility", "valid", "score"), np.mean(found, 0).tolist(), strict=True))


def _merit(row: dict[str, Any]) -> float:
    return float(row.get("score", 0))


class _Practice:
    """The lessons of one stretch between checkpoints, under the filters chosen for it."""

    def __init__(
        self, lessons: Sequence[Lesson], settings: Settings, curve: Sequence[dict[str, Any]]
    ) -> None:
        self.lessons, self.settings = lessons, settings
        rows = (row for row in curve if row["agent"])
        trials = [Trial(Filters(**row["agent"]["filters"]), row["reward"]) for row in rows]
        self.choice = choose_filters(settings, [each.graph.problem for each in lessons], trials)
        self.sieves: dict[int, Sieve] = {}

    def draw(self, rng: np.random.Generator) -> list[list[Graph]]:
        picks = rng.integers(len(self.lessons), size=self.settings.group).tolist()
        for pick in set(picks) - self.sieves.keys():
            self.sieves[pick] = Sieve(self.lessons[pick], self.choice.filters)
        return [self.sieves[pick].draw(self.settings.trajectories, rng) for pick in picks]

    def outcome(self) -> Choice:
        return self.choice.noting([sieve.dropped for sieve in self.sieves.values()])


def _shape(lessons: Sequence[Lesson], settings: Settings) -> Shape:
    steps, density = settings.steps, 0.5
    if settings.method == PLAIN:
        steps, density = 1, 0.0
    elif settings.noise == "marginal":
        some = lessons[:_DENSITY_LESSONS]
        plans = [
            each.graph.marking(select_and_repair(each.graph.problem, each.chains)) for each in some
        ]
        density = round(float(np.concatenate(plans).mean().clip(0.05, 0.95)), 3)
    return Shape(width=settings.width, depth=settings.depth, steps=steps, density=density)


def _plans_to_copy(lessons: Sequence[Lesson], progress: Progress) -> list[Flags]:
    def solve(lesson: Lesson) -> Flags:
        return lesson.graph.marking(search(lesson.graph.problem))

    plans = []
    pool = ThreadPoolExecutor(
        torch.get_num_threads()
    )  # The kernels release the interpreter's lock.
    try:
        for plan in pool.map(solve, lessons):
            plans.append(plan)
            progress(len(plans), len(lessons))
    finally:
        pool.shutdown(cancel_futures=True)
    return plans
