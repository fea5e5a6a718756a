"""The default solver: annealing from a repaired plan, or around the damage to an old one."""

from itertools import pairwise
from math import ceil

import numpy as np

from netcordon.network.model import Flags, Indices
from netcordon.segments.kernels.anneal import anneal
from netcordon.segments.problem import Inheritance, Problem
from netcordon.segments.repair import select_and_repair
from netcordon.segments.serving import first_chains
from netcordon.segments.solvers.exact import exact

# Up to here, trying every plan is quicker than annealing.
_ENUMERABLE = 14
# Plans take shape between these two temperatures; the last stretch freezes them.
_HOT, _WARM, _COLD = 0.3, 0.11, 0.01
_FREEZING = 0.12
# Steps between reports of progress, which is also when an interrupt is heard.
_CHUNK = 20_000_000


def search(problem: Problem) -> Indices:
    if len(problem.senders) <= _ENUMERABLE:
        return exact(problem)
    if problem.inheritance:
        return _mend(problem, problem.inheritance)
    start = select_and_repair(problem, chains := first_chains(problem))
    problem.state.roles["is_allowed"] = np.isin(problem.state.roles["service"], list(chains))
    return improve(problem, start, problem.state.roles["is_allowed"])


def improve(problem: Problem, start: Indices, focus: Flags, scale: float = 1.0) -> Indices:
    """Anneal a valid plan with moves around the roles in `focus`, and return the best plan met."""
    pool = _edges_at(problem, focus)
    # Where every pair is trusted, most candidates are alike and need no more time.
    size = min(len(pool), 12 * np.count_nonzero(focus))
    steps = scale * problem.options.effort * _usual_steps(size)
    # A small plan settles quickly, but where it does is luck, so it is heated again several times.
    rounds = ceil(8 * 40 / (size + 40) - 0.9)
    stages = [(_HOT + 8 / max(size, 8), _WARM, 1 - _FREEZING), (_WARM, _COLD, _FREEZING)]
    return _cool(problem, start, pool, stages * max(rounds, 1), steps / max(rounds, 1))


def _usual_steps(size: int) -> float:
    """Return the work for a number of candidates. Large problems get less for each."""
    return max(min(1_800 * size**2, 120_000 * size, 9e7 + 50_000 * size, 2e9), 4e5)


def _mend(problem: Problem, inheritance: Inheritance) -> Indices:
    """Rework what is near the damage, then take any change elsewhere that pays for its edits."""
    edges, allowed = problem.state.edges, problem.state.roles["is_allowed"]
    plan, near = inheritance.start, inheritance.damaged & allowed
    if near.any():
        is_local = np.count_nonzero(near) < 0.25 * np.count_nonzero(allowed)
        for _ in range(2):  # Load is shared along links, so the damage frees capacity there.
            linked = plan[near[edges["source"][plan]] | near[edges["target"][plan]]]
            near[edges["source"][linked]] = near[edges["target"][linked]] = True
        plan = improve(problem, plan, near, 0.02 if is_local else 0.1)
    pool = _edges_at(problem, allowed)
    steps = problem.options.effort * min(2e5 + 200 * len(pool), 2e8)
    return _cool(problem, plan, pool, [(_COLD, _COLD, 1.0)], steps)


def _edges_at(problem: Problem, focus: Flags) -> Indices:
    edges, allowed = problem.state.edges, problem.state.roles["is_allowed"]
    source, target = edges["source"], edges["target"]
    return np.flatnonzero((focus[source] | focus[target]) & allowed[source] & allowed[target])


def _cool(
    problem: Problem,
    start: Indices,
    pool: Indices,
    stages: list[tuple[float, float, float]],
    steps: float,
) -> Indices:
    """Run stages of (hot, cold, share of `steps`) from a plan, and return the best plan met."""
    if not len(pool):
        return start
    problem.select(start)
    state = problem.state
    state.edges["is_best"], state.edges["is_pending"] = state.edges["is_selected"], False
    state.header["lead"], state.header["pending"] = 0, 0
    chunks = []
    for hot, cold, share in stages:
        count = ceil(share * steps / _CHUNK)
        ladder = [hot * (cold / hot) ** (rung / count) for rung in range(count + 1)]
        chunks += [(*pair, ceil(share * steps / count)) for pair in pairwise(ladder)]
    for done, chunk in enumerate(chunks, 1):
        anneal(state, pool, *chunk)
        problem.progress(done, len(chunks))
    return np.flatnonzero(state.edges["is_best"])
