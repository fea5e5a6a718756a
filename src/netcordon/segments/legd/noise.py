"""Discrete diffusion over selected and unselected edges (Eq. 15 to 17)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netcordon.network.model import Flags, Floats, Indices


@dataclass(frozen=True)
class Noise:
    """At each step an edge is kept, or else drawn anew: selected with the chance `density`.

    A density of one half is the paper's uniform noise; the share that good plans select is its
    marginal noise. Step 0 is the clean plan, and step `steps` has forgotten it.
    """

    steps: int
    density: float

    @cached_property
    def retained(self) -> Floats:
        """For each step, the chance that an edge has never been drawn anew."""
        # Slow at first, since a few wrong links are enough to break a latency limit.
        return np.cos(np.linspace(0, np.pi / 2, self.steps + 1)) ** 2

    def transition(self, start: int, end: int) -> Floats:
        """Return the chance of each state at step `end` (columns), given that at `start`."""
        kept = self.retained[end] / self.retained[start]
        matrix: Floats = kept * np.eye(2) + (1 - kept) * np.array([1 - self.density, self.density])
        return matrix

    def corrupt(self, clean: Flags, steps: Indices | int, rng: np.random.Generator) -> Flags:
        """Return edges as they might be after a number of steps, which may differ by edge."""
        is_kept = rng.random(len(clean)) < self.retained[steps]
        return np.where(is_kept, clean, rng.random(len(clean)) < self.density)

    def posterior(self, step: int, noisy: Flags, predicted: Floats) -> Floats:
        """Return each edge's chance of being selected one step earlier (Eq. 17).

        `predicted` is its chance of being selected in the clean plan.
        """
        through = np.outer(self.transition(0, step - 1)[:, 1], self.transition(step - 1, step)[1])
        given = through / np.maximum(self.transition(0, step), 1e-300)
        if_absent, if_present = given[:, noisy.astype(np.intp)]
        chances: Floats = if_absent + predicted * (if_present - if_absent)
        return chances
