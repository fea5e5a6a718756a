"""The learning algorithm: play a few steps in every environment, then learn from them.

It is advantage actor-critic with the clipped objective of Schulman et al. (arXiv 1707.06347),
which lets each batch of steps be used more than once.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from netcordon.slices.sirl.environments import Environments
from netcordon.slices.sirl.models import MODELS
from netcordon.slices.sirl.policy import Observation, Policy, new_policy
from netcordon.slices.sirl.settings import Settings
from netcordon.slices.sirl.teacher import UNKNOWN, Teacher


class Steps(NamedTuple):
    """An entry for each step played."""

    features: Tensor
    is_open: Tensor
    counts: Tensor
    environment: Tensor
    action: Tensor
    is_taught: Tensor
    log_probability: Tensor
    value: Tensor
    advantage: Tensor


class Learner:
    def __init__(self, settings: Settings, device: torch.device) -> None:
        self.settings, self.device, self.model = settings, device, MODELS[settings.agent]
        self.policy: Policy = new_policy(self.model, settings.seed).to(device)
        self.optimiser = torch.optim.Adam(self.policy.parameters(), fused=True)

    def observe(self, environments: Environments) -> Observation:
        counts = environments.gauges["rows"].clip(min=1)
        arrays = environments.features.copy(), environments.is_open.copy(), counts
        return Observation(*map(self._tensor, (*arrays, environments.structure)))

    @torch.no_grad()
    def play(
        self, environments: Environments, rng: np.random.Generator, teacher: Teacher | None
    ) -> tuple[Steps, float]:
        """Return `horizon` steps of every environment, and their mean reward."""
        settings, cursors, count = self.settings, environments.cursors, len(environments.cursors)
        played, rewards, discounts = [], [], []
        for _ in range(settings.horizon):
            seen = self.observe(environments)
            log_probabilities, value = self.policy(seen)
            # Sampled by inverting the distribution, on the CPU, so that any device draws alike.
            below = log_probabilities.exp().cpu().numpy().cumsum(axis=1, dtype=np.float64)
            action = (below > rng.random((count, 1)) * below[:, -1:]).argmax(axis=1)
            advice = teacher.advise() if teacher else np.full(count, UNKNOWN)
            action = np.where(advice == UNKNOWN, action, advice)
            environments.step(action)

            chosen, numbers = self._tensor(action), torch.arange(count, device=self.device)
            taught, chance = self._tensor(advice != UNKNOWN), log_probabilities[numbers, chosen]
            played.append((*seen[:3], numbers, chosen, taught, chance, value))
            rewards.append(cursors["reward"] * environments.reward_scale)
            if self.model.is_shortlisted:
                discounts.append(1.0 * ~cursors["ended_request"])
            else:
                discounts.append(settings.discount * ~cursors["ended_episode"])

        last = self.policy(self.observe(environments))[1]
        values = torch.stack([*(each[-1] for each in played), last]).cpu().numpy()
        advantages = np.zeros((settings.horizon + 1, count), np.float32)
        for t in reversed(range(settings.horizon)):
            ahead = values[t + 1] + settings.trace * advantages[t + 1]
            advantages[t] = rewards[t] + discounts[t] * ahead - values[t]
        columns = [
            *map(torch.cat, zip(*played, strict=True)),
            self._tensor(advantages[:-1].ravel()),
        ]
        return Steps(*columns), float(np.mean(rewards))

    def learn(
        self,
        steps: Steps,
        environments: Environments,
        rng: np.random.Generator,
        learning_rate: float,
        imitate: bool,
    ) -> None:
        """Move the critic toward the returns, and the actor toward the teacher or the advantage."""
        settings, structure = self.settings, self._tensor(environments.structure)
        self.optimiser.param_groups[0]["lr"] = learning_rate
        for _ in range(settings.epochs):
            shuffled = self._tensor(rng.permutation(len(steps.action)))
            for picks in torch.split(shuffled, settings.minibatch):
                batch = Steps(*(column[picks] for column in steps))
                seen = Observation(*batch[:3], structure[batch.environment])
                log_probabilities, value = self.policy(seen)
                chosen = log_probabilities.gather(1, batch.action[:, None]).squeeze(1)
                if imitate:
                    gain = (chosen * batch.is_taught).mean()
                else:
                    centred = batch.advantage - batch.advantage.mean()
                    advantage = centred / (centred.square().mean().sqrt() + 1e-8)
                    ratio = (chosen - batch.log_probability).exp()
                    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                    entropy = -(log_probabilities.exp() * log_probabilities).sum(1).mean()
                    gain = torch.minimum(ratio * advantage, clipped * advantage).mean()
                    gain = gain + settings.entropy * entropy
                error = (value - batch.value - batch.advantage).square().mean()

                self.optimiser.zero_grad()
                (error - gain).backward()  # type: ignore[no-untyped-call, unused-ignore]
                self.optimiser.step()

    @torch.no_grad()
    def evaluate(self, environments: Environments) -> dict[str, float]:
        """Return the mean figures of one episode in each environment, taking the best actions."""
        environments.reset()
        outcomes = environments.cursors.copy()
        while (is_playing := ~outcomes["ended_episode"]).any():
            environments.step(self.policy(self.observe(environments))[0].argmax(1).cpu().numpy())
            outcomes[is_playing] = environments.cursors[is_playing]
        return {name: float(outcomes[name].mean()) for name in ("acceptance", "worst_transit")}

    def _tensor(self, array: object) -> Tensor:
        return torch.as_tensor(array, device=self.device)
