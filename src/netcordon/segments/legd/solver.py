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
from netcordon.segments.legd.learner import MOST_ARCS
from netcordon.segments.legd.lessons import Lesson, lesson_of
from netcordon.segments.legd.model import Model, read_model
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
    rival = select_and_repair(problem, lesson.chains)
    choice = choose_filters(options, [problem])
    plan = _draw(sieve := _filtered(lesson, choice))
    is_llms = options.llm_url and choice.chosen_by != RULES
    if is_llms and sieve.is_caught.any() and _beats(problem, rival, plan):
        note = f"the LLM's filters did worse than the solver repair, so the {RULES} chose"
        plan = _draw(sieve := _filtered(lesson, Choice(by_rules([problem], []), RULES, (note,))))
    if not problem.inheritance and _beats(problem, rival := sieve.passing(rival), plan):
        problem.details["notes"].append("the solver repair beat the model, so this is its plan")
        plan = rival
    return polish(problem, plan) if options.polish else plan


def one_sample(problem: Problem) -> Indices:
    """Draw one plan as the paper does, with no repair. It may well be over its limit."""
    model = read_model(problem.options.model)
    sieve = _filtered(_lesson(problem, 1), choose_filters(problem.options, [problem]))
    with using_threads(1):
        return model.sample(sieve.draw(1, problem.rng), problem.rng)[0]


def _draw(sieve: Sieve) -> Indices:
    problem = sieve.graph.problem
    model = read_model(problem.options.model)
    with using_threads(1):  # The batches are too small to gain from more.
        if problem.inheritance and problem.options.tuning:
            _tune(model, sieve)
        graphs = sieve.draw(problem.options.samples, problem.rng)
        return denoise_together(model, graphs, sieve.chains, problem.rng)


def _tune(model: Model, sieve: Sieve) -> None:
    problem = sieve.graph.problem
    if (arcs := len(sieve.graph.edges)) > MOST_ARCS:
        note = (
            f"the model was not fine-tuned, since the zone has {arcs:,} links, over {MOST_ARCS:,}"
        )
        problem.details["notes"].append(note)
    elif (sieve.graph.is_free & ~sieve.is_caught).any():
        epochs = fine_tune(model, sieve, _TUNING_TRAJECTORIES, _TUNING_RATE, problem.rng)
        problem.details["tuning_rewards"] = list(islice(epochs, problem.options.tuning))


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
    problem, sieve = lesson.graph.problem, Sieve(lesson, choice.filters)
    if inherited := problem.inheritance:  # Mending may have added a chain that they catch.
        problem.inheritance = inherited._replace(start=sieve.passing(inherited.start))
    problem.details = choice.noting([sieve.dropped]).to_document() | {
        "filters": asdict(sieve.filters),
        "links_filtered": int(np.count_nonzero(sieve.is_caught)),
    }
    return sieve


def _beats(problem: Problem, rival: Indices, plan: Indices) -> bool:
    problem.select(plan)
    totals = problem.state.totals.copy()
    problem.select(rival)
    return outranks(problem.state, totals)
