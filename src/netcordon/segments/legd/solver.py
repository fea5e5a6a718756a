"""The solvers `legd` and `legd-raw`."""

from dataclasses import asdict
from itertools import islice

import numpy as np

from netcordon.errors import InputError
from netcordon.learning.devices import using_threads
from netcordon.network.model import Indices
from netcordon.segments.kernels.utility import outranks
from netcordon.segments.legd.agents import RULES, Choice, by_rules, choose_filters
from netcordon.segments.legd.filters import Sieve
from netcordon.segments.legd.guided import denoise_together
from netcordon.segments.legd.lessons import Lesson, lesson_of
from netcordon.segments.legd.model import read_model
from netcordon.segments.legd.tuning import fine_tune
from netcordon.segments.problem import Problem
from netcordon.segments.repair import select_and_repair
from netcordon.segments.solvers.search import polish

MAX_ARCS = 1_000_000
"""In all samples together. Each takes about 2 kB, and a tenth of a millisecond."""

_TUNING_TRAJECTORIES, _TUNING_RATE = 8, 1e-4


def legd(problem: Problem) -> Indices:
    """Draw a plan. In maintenance, first fine-tune the model on what may change (LEGD-AM)."""
    options = problem.options
    lesson = _lesson(problem, options.samples)
    choice = choose_filters(options, [problem])
    plan = _draw(lesson, choice)
    is_llms = options.llm_url and choice.chosen_by != RULES
    if is_llms and problem.details["links_filtered"] and _is_poor(lesson, plan):
        note = f"the LLM's filters did worse than the solver repair, so the {RULES} chose"
        plan = _draw(lesson, Choice(by_rules([problem], []), RULES, (*choice.notes, note)))
    return polish(problem, plan) if options.polish else plan


def one_sample(problem: Problem) -> Indices:
    """Draw one plan as the paper does, with no repair. It may well be over its limit."""
    model = read_model(problem.options.model)
    sieve = _filtered(_lesson(problem, 1), choose_filters(problem.options, [problem]))
    with using_threads(1):
        return model.sample(sieve.draw(1, problem.rng), problem.rng)[0]


def _draw(lesson: Lesson, choice: Choice) -> Indices:
    problem, sieve = lesson.graph.problem, _filtered(lesson, choice)
    options, model = problem.options, read_model(problem.options.model)
    with using_threads(1):  # The batches are too small to gain from more.
        if problem.inheritance and (sieve.graph.is_free & ~sieve.is_caught).any():
            epochs = fine_tune(model, sieve, _TUNING_TRAJECTORIES, _TUNING_RATE, problem.rng)
            problem.details["tuning_rewards"] = list(islice(epochs, options.tuning))
        graphs = sieve.draw(options.samples, problem.rng)
        return denoise_together(model, graphs, sieve.chains, problem.rng)


def _lesson(problem: Problem, samples: int) -> Lesson:
    if problem.inheritance and not problem.inheritance.damaged.any():
        # Trust may have shifted anywhere, or providers come, so the zone is everything.
        everywhere = problem.state.roles["is_allowed"].copy()
        problem.inheritance = problem.inheritance._replace(damaged=everywhere)
    lesson = lesson_of(problem, problem.options.zone)
    if (arcs := len(lesson.graph.edges)) * samples > MAX_ARCS:
        raise InputError(
            f"{samples:,} samples of {arcs:,} candidate links are over legd's limit of"
            f" {MAX_ARCS:,} in all; take fewer samples, or use the solver 'search'"
        )
    return lesson


def _filtered(lesson: Lesson, choice: Choice) -> Sieve:
    """Apply the filters, and record them."""
    sieve = Sieve(lesson, choice.filters)
    lesson.graph.problem.details = choice.noting([sieve.dropped]).to_document() | {
        "filters": asdict(sieve.filters),
        "links_filtered": int(np.count_nonzero(sieve.is_caught)),
    }
    return sieve


def _is_poor(lesson: Lesson, plan: Indices) -> bool:
    problem = lesson.graph.problem
    problem.select(plan)
    totals = problem.state.totals.copy()
    problem.select(select_and_repair(problem, lesson.chains))
    return outranks(problem.state, totals)
