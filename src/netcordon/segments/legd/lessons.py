"""Scenarios made ready to learn from, with the plans that `search` finds for them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from netcordon.errors import InputError
from netcordon.segments.legd.curriculum import Scenario
from netcordon.segments.legd.graphs import Graph, fuse
from netcordon.segments.legd.learner import MOST_ARCS
from netcordon.segments.legd.zones import in_zone
from netcordon.segments.maintenance import inherit
from netcordon.segments.options import Options
from netcordon.segments.plans import Plan
from netcordon.segments.problem import Chains, Problem
from netcordon.segments.serving import first_chains
from netcordon.segments.solvers.search import search

_EARLIER_EFFORT = 0.02


@dataclass(frozen=True, eq=False)
class Lesson:
    graph: Graph
    chains: Chains
    """One for each service that is to be served."""


def lesson_of(problem: Problem, epsilon: int = 1) -> Lesson:
    """Settle who is served, and return what is left to decide."""
    chains, graph = first_chains(problem), fuse(problem)
    if problem.inheritance:
        return Lesson(in_zone(graph, problem.inheritance, epsilon), chains)
    if len(chains) < len(problem.services):
        problem.state.roles["is_allowed"] = np.isin(problem.state.roles["service"], list(chains))
        unserved = np.flatnonzero(~np.isin(problem.service_of, list(chains)))
        graph = graph.within(~graph.marking(unserved))
    return Lesson(graph, chains)


def mean_arcs(lessons: Sequence[Lesson]) -> float:
    return sum(len(each.graph.edges) for each in lessons) / len(lessons)


def prepare_all(scenarios: Iterable[Scenario], options: Options) -> Iterator[Lesson]:
    """Yield a lesson for each scenario that leaves anything to decide."""
    for position, scenario in enumerate(scenarios):
        lesson = _prepare(scenario, replace(options, seed=options.seed + position))
        if (arcs := len(lesson.graph.edges)) > MOST_ARCS:
            raise InputError(
                f"scenario {position + 1} has {arcs:,} candidate links, over the limit of"
                f" {MOST_ARCS:,} for training; train on a part of it, since a model serves any size"
            )
        if lesson.graph.is_free.any():
            yield lesson


def _prepare(scenario: Scenario, options: Options) -> Lesson:
    problem = Problem(scenario.network, scenario.services, options)
    if earlier := scenario.earlier:
        past = Problem(earlier.network, earlier.services, replace(options, effort=_EARLIER_EFFORT))
        past.select(search(past))
        problem.inheritance = inherit(problem, Plan(past.segments()))
    return lesson_of(problem)
