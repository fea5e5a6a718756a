from itertools import product
from math import prod

import numpy as np
import pytest

from netcordon.segments.legd.noise import Noise


def chance_of(path, noise):
    """Return the chance of one edge's states from step 1 on, by the definition of a step."""
    kept = noise.retained[1:] / noise.retained[:-1]
    fresh = [1 - noise.density, noise.density]
    return prod(
        k * (a == b) + (1 - k) * fresh[b] for k, a, b in zip(kept, path, path[1:], strict=False)
    )


@pytest.mark.parametrize("density", [0.5, 0.2])
@pytest.mark.parametrize("step", [1, 2, 3])
def test_the_posterior_equals_enumeration_of_every_trajectory_of_a_two_edge_graph(density, step):
    noise, predicted = Noise(3, density), np.array([0.3, 0.9])
    paths = list(product([0, 1], repeat=4))
    trajectories = [
        (np.array([a, b]).T, chance_of(a, noise) * chance_of(b, noise))
        for a, b in product(paths, paths)
    ]
    for noisy in product([0, 1], repeat=2):
        expected = np.zeros(2)
        for clean in product([0, 1], repeat=2):
            fitting = [(s, p) for s, p in trajectories if (*s[0], *s[step]) == (*clean, *noisy)]
            earlier = sum(s[step - 1] * p for s, p in fitting) / sum(p for _, p in fitting)
            expected += np.where(clean, predicted, 1 - predicted).prod() * earlier
        found = noise.posterior(step, np.array(noisy, bool), predicted)
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("step", [0, 10, 30])
def test_corruption_follows_the_transition_matrix(step):
    noise, rng = Noise(30, 0.2), np.random.default_rng(0)
    shares = [noise.corrupt(np.full(40_000, bool(state)), step, rng).mean() for state in (0, 1)]
    assert shares == pytest.approx(noise.transition(0, step)[:, 1], abs=0.01)
    assert step < 30 or shares == pytest.approx([0.2, 0.2], abs=0.01)
