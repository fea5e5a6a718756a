"""Judging a model by its samples as they are drawn, with no repair."""

from collections.abc import Sequence

import numpy as np

from netcordon.segments.legd.filters import Sieve
from netcordon.segments.legd.learner import affordable
from netcordon.segments.legd.lessons import Lesson, mean_arcs
from netcordon.segments.legd.model import Model
from netcordon.segments.legd.options import Filters

_SAMPLES, _LEAST_OF_EACH = 32, 4


def evaluate(model: Model, lessons: Sequence[Lesson], filters: Filters) -> dict[str, float]:
    """Return the samples' mean utility, and the share that are valid.

    `score` is the logarithm of 1 plus the utility, so that large networks do not drown out small.
    """
    if not lessons:
        return {}
    rng, found = np.random.default_rng(0), []
    count = affordable(max(_SAMPLES // len(lessons), _LEAST_OF_EACH), mean_arcs(lessons))
    graphs = [graph for each in lessons for graph in Sieve(each, filters).draw(count, rng)]
    for graph, plan in zip(graphs, model.sample(graphs, rng), strict=True):
        worth = graph.problem.select(plan)
        utility = worth.clip(0).sum()
        found.append((utility, worth.min() >= 0 and utility > 0, np.log1p(utility)))
    return dict(zip(("utility", "valid", "score"), np.mean(found, 0).tolist(), strict=True))
