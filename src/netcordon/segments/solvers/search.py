"""The default solver: annealing from a repaired plan, or around the damage to an old one."""

from itertools import pairwise
from math import ceil, pow

import numpy as np

from netcordon.network.model import Flags, Indices
from netcordon.segments.kernels.anneal import anneal
from netcordon.segments.kernels.hopping import hop
from netcordon.segments.problem import Inheritance, Problem
from netcordon.segments.repair import select_and_repair
from netcordon.segments.serving import first_chains
from netcordon.segments.solvers.exact import exact

# Up to here, trying every plan is quicker than annealing.
_ENUMERABLE = 14
# Plans take shape between these two temperatures; the last stretch freezes them.
_HOT, _WARM, _COLD = 0.3, 0.11, 0.01
_FREEZING = 0.12
_LARGE = 400
_COOLINGS = 6
_NEARBY = 512
_LEAST_STEPS = 1e6
_SWEEPS = 40
# Steps between reports of progress, which is also when an interrupt is heard.
_CHUNK = 40_000_000
_HOPPING_CHUNK = 3 * _CHUNK


def search(problem: Problem) -> Indices:
    if len(problem.senders) <= _ENUMERABLE:
        return exact(problem)
    if problem.inheritance:
        return _mend(problem, problem.inheritance)
    return polish(problem, select_and_repair(problem, first_chains(problem)))


def polish(problem: Problem, start: Indices) -> Indices:
    """Search on from a valid plan, for the services that it serves."""
    if problem.inheritance:
        return _mend(problem, problem.inheritance._replace(start=start))
    roles = problem.state.roles
    roles["is_allowed"] = np.isin(roles["service"], problem.service_of[start])
    return improve(problem, start, roles["is_allowed"])


def improve(problem: Problem, start: Indices, focus: Flags, scale: float = 1.0) -> Indices:
    """Anneal a valid plan with moves around the roles in `focus`, and return the best plan met."""
    pool = _edges_at(problem, focus)
    # Where every pair is trusted, most candidates are alike and need no more time.
    size = min(len(pool), 12 * int(np.count_nonzero(focus)))
    usual = _usual_steps(size)
    steps = problem.options.effort * max(scale * usual, min(usual, _LEAST_STEPS))
    cooling = [(_HOT + 4 / max(size, 8), _WARM, 1 - _FREEZING), (_WARM, _COLD, _FREEZING)]
    if len(problem.senders) > _LARGE or not len(pool):
        return _anneal(problem, start, pool, cooling, steps)
    # Luck evens out over a large plan. A small one is cooled several times, and the best refined.
    share = 0.2 + 0.6 * len(problem.senders) / _LARGE
    plan = _anneal(problem, start, pool, cooling * _COOLINGS, share * steps / _COOLINGS)
    return _hop(problem, plan, pool, (1 - share) * steps)


def _hop(problem: Problem, plan: Indices, pool: Indices, steps: float) -> Indices:
    state = problem.state
    _start_from(problem, plan)
    state.header["record"], record = state.totals["value"].sum(), state.edges["is_best"].copy()
    count = ceil(steps / _HOPPING_CHUNK)
    for _ in range(count):
        hop(state, pool, np.empty(_NEARBY, np.int64), record, ceil(steps / count))
    return np.flatnonzero(record)


def _start_from(problem: Problem, plan: Indices) -> None:
    problem.select(plan)
    edges, header = problem.state.edges, problem.state.header
    edges["is_best"], edges["is_pending"] = edges["is_selected"], False
    header["lead"], header["pending"] = 0, 0


def _usual_steps(size: int) -> float:
    """Return the work for a number of candidates. Large problems get less for each."""
    return max(min(3_500 * size**2, 80_000 * pow(size, 1.25), 3e8 + 80_000 * size, 3e9), 4e5)


def _mend(problem: Problem, inheritance: Inheritance) -> Indices:
    """Rework what is near the damage, then take any change elsewhere that pays for its edits."""
    edges, allowed = problem.state.edges, problem.state.roles["is_allowed"]
    plan, near = inheritance.start, inheritance.damaged & allowed
    if near.any():
        is_local = np.count_nonzero(near) < 0.25 * np.count_nonzero(allowed)
        for _ in range(2):  # Load is shared along links, so the damage frees capacity there.
            linked = plan[near[edges["source"][plan]] | near[edges["target"][plan]]]
            near[edges["source"][linked]] = near[edges["target"][linked]] = True
        plan = improve(problem, plan, near, 0.006 if is_local else 0.25)
    pool = _edges_at(problem, allowed)
    steps = problem.options.effort * min(2e5 + 200 * len(pool), 5e7)
    for _ in range(_SWEEPS):  # One finds nothing, unless a limit was eased or providers have come.
        earlier, plan = plan, _anneal(problem, plan, pool, [(_COLD, _COLD, 1.0)], steps)
        if np.array_equal(earlier, plan):
            break
    return plan


def _edges_at(problem: Problem, focus: Flags) -> Indices:
    edges, allowed = problem.state.edges, problem.state.roles["is_allowed"]
    source, target = edges["source"], edges["target"]
    return np.flatnonzero((focus[source] | focus[target]) & allowed[source] & allowed[target])


def _anneal(
    problem: Problem,
    start: Indices,
    pool: Indices,
    stages: list[tuple[float, float, float]],
    steps: float,
) -> Indices:
    """Run stages of (hot, cold, share of `steps`), and return the best plan met, or `start`."""
    if not len(pool):
        return start
    _start_from(problem, start)
    chunks = []
    for top, bottom, share in stages:
        count = ceil(share * steps / _CHUNK)
        ladder = [top * (bottom / top) ** (rung / count) for rung in range(count + 1)]
        chunks += [(*pair, ceil(share * steps / count)) for pair in pairwise(ladder)]
    for done, chunk in enumerate(chunks, 1):
        anneal(problem.state, pool, *chunk)
        if steps > _CHUNK:
            problem.progress(done, len(chunks))
    return np.flatnonzero(problem.state.edges["is_best"])
