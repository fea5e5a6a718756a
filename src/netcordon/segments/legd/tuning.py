"""LEGD-AM: fine-tuning a trained model inside the interest zone (Eq. 28)."""

from collections.abc import Iterator

import numpy as np

from netcordon.network.model import Flags, Floats
from netcordon.segments.legd.filters import Sieve
from netcordon.segments.legd.graphs import Graph
from netcordon.segments.legd.guided import repaired
from netcordon.segments.legd.learner import Learner, affordable, as_drawn
from netcordon.segments.legd.model import Model
from netcordon.segments.legd.rewards import reward

_DRAWN = 100.0


def fine_tune(
    model: Model, sieve: Sieve, trajectories: int, learning_rate: float, rng: np.random.Generator
) -> Iterator[float]:
    """Tune the model in place, for as many epochs as are asked for. Yield their mean rewards."""

    def after_repair(graph: Graph, sample: Flags, confidence: Floats) -> float:
        scores = confidence + _DRAWN * (sample - 0.5)
        return reward(graph.problem, repaired(graph, scores, sieve.chains, is_bold=True))

    learner = Learner(model)
    judge = as_drawn if sieve.graph.problem.options.paper else after_repair
    count = affordable(trajectories, len(sieve.graph.edges), least=2)
    while True:
        loss, mean = learner.policy_loss([sieve.draw(count, rng)], rng, judge)
        learner.update(loss, learning_rate)
        yield mean
