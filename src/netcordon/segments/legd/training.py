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
from netcordon.segments.legd.evaluation import evaluate
from netcordon.segments.legd.filters import Sieve
from netcordon.segments.legd.graphs import Graph
from netcordon.segments.legd.learner import Example, Learner, affordable
from netcordon.segments.legd.lessons import Lesson, mean_arcs
from netcordon.segments.legd.model import Shape, new_model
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
    copied = affordable(4 * settings.group, mean_arcs(lessons))
    if settings.method == WARM_START:
        if "plans" not in saved.extras:
            saved.extras["plans"] = np.concatenate(_plans_to_copy(lessons, progress))
        ends = np.cumsum([len(each.graph.edges) for each in lessons])
        plans = np.split(saved.extras["plans"], ends[:-1])
        examples = [Example(each.graph, plan) for each, plan in zip(lessons, plans, strict=True)]
        lessons = [each for each in lessons if len(each.graph.edges) <= _PRACTICE_ARCS] or lessons

    def checkpoint(phase: str, done: int, reward: float | None, choice: Choice | None) -> None:
        seconds = perf_counter() - started + (saved.curve[-1]["seconds"] if saved.curve else 0)
        row = {"phase": phase, "updates": done, "seconds": seconds, "reward": reward}
        figures = evaluate(learner.model, held_out, choice.filters if choice else Filters())
        saved.add({**row, **figures, "agent": choice.to_document() if choice else None})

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
                    picks = rng.integers(len(examples), size=copied)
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


def _merit(row: dict[str, Any]) -> float:
    return float(row.get("score", 0))


class _Practice:
    """The lessons of one stretch between checkpoints, under the filters chosen for it."""

    def __init__(
        self, lessons: Sequence[Lesson], settings: Settings, curve: Sequence[dict[str, Any]]
    ) -> None:
        self.lessons, arcs = lessons, mean_arcs(lessons)
        self.trajectories = affordable(settings.trajectories, arcs, least=2)
        self.group = affordable(settings.group, self.trajectories * arcs)
        rows = (row for row in curve if row["agent"])
        trials = [Trial(Filters(**row["agent"]["filters"]), row["reward"]) for row in rows]
        self.choice = choose_filters(settings, [each.graph.problem for each in lessons], trials)
        self.sieves: dict[int, Sieve] = {}

    def draw(self, rng: np.random.Generator) -> list[list[Graph]]:
        picks = rng.integers(len(self.lessons), size=self.group).tolist()
        for pick in set(picks) - self.sieves.keys():
            self.sieves[pick] = Sieve(self.lessons[pick], self.choice.filters)
        return [self.sieves[pick].draw(self.trajectories, rng) for pick in picks]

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
    pool = ThreadPoolExecutor(torch.get_num_threads())  # Kernels release the interpreter's lock.
    try:
        for plan in pool.map(solve, lessons):
            plans.append(plan)
            progress(len(plans), len(lessons))
    finally:
        pool.shutdown(cancel_futures=True)
    return plans
