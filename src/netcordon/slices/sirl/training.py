"""A training run from start to end: imitation, then actor-critic, with checkpoints on the way."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from itertools import cycle, islice
from time import perf_counter
from typing import Any

import numpy as np
import torch

from netcordon.learning.checkpoints import Checkpoints
from netcordon.learning.runs import Run, Trained
from netcordon.slices.sirl.actor_critic import Learner
from netcordon.slices.sirl.environments import Environments, Scenario
from netcordon.slices.sirl.settings import Settings
from netcordon.slices.sirl.teacher import Teacher

IMITATION, ACTOR_CRITIC = "imitation", "actor-critic"
# In choosing which checkpoint to keep, a point of acceptance is worth four of damage.
_DAMAGE_WEIGHT = 0.25


def train(
    scenarios: Sequence[Scenario],
    held_out: Sequence[Scenario],
    settings: Settings,
    run: Run,
    device: torch.device,
    progress: Callable[[int, int], object] | None = None,
    on_checkpoint: Callable[[dict[str, Any]], object] | None = None,
) -> Trained:
    """Train on `scenarios`. Keep the checkpoint that does best on `held_out`, or else the last."""
    learner = Learner(settings, device)
    repeated = list(islice(cycle(scenarios), max(settings.environments, len(scenarios))))
    environments = Environments(repeated, learner.model, settings.seed)
    judges = Environments(held_out, learner.model, settings.seed) if held_out else None

    def describe(kept: dict[str, Any]) -> dict[str, Any]:
        return asdict(settings) | {"kept_at_episode": kept["episodes"]}

    saved = Checkpoints(run, learner.policy, learner.optimiser, describe, _merit, on_checkpoint)
    curve = saved.curve

    def checkpoint(row: dict[str, Any]) -> None:
        saved.add(row | (learner.evaluate(judges) if judges else {}))

    if not curve:
        checkpoint({"phase": "untrained", "episodes": 0, "steps": 0, "seconds": 0, "reward": None})
    rng = np.random.default_rng([settings.seed, len(curve)])
    done, steps, seconds = (curve[-1][key] for key in ("episodes", "steps", "seconds"))
    total = settings.imitation + settings.episodes
    for phase, start, end in (
        (IMITATION, 0, settings.imitation),
        (ACTOR_CRITIC, settings.imitation, total),
    ):
        teacher = Teacher(environments, rng) if phase == IMITATION and done < end else None
        for goal in np.linspace(start, end, settings.checkpoints + 1)[1:]:
            started, rewards = perf_counter(), []
            while done < goal:
                before = environments.episodes
                played, reward = learner.play(environments, rng, teacher)
                rate = settings.learning_rate * (end - done) / (end - start)
                learner.learn(played, environments, rng, rate, imitate=phase == IMITATION)
                done = min(done + environments.episodes - before, end)
                steps += len(played.action)
                rewards.append(reward)
                if progress:
                    progress(int(done), total)
            if rewards:
                seconds += perf_counter() - started
                row = {"phase": phase, "episodes": done, "steps": steps, "seconds": seconds}
                checkpoint(row | {"reward": float(np.mean(rewards))})
    return saved.finish()


def _merit(row: dict[str, Any]) -> float:
    """Return how well a checkpoint did on the held-out scenarios."""
    return float(row.get("acceptance", 0) - _DAMAGE_WEIGHT * row.get("worst_transit", 0))
