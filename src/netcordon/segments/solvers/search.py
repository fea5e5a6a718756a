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
_SMALL = 160
_HOP_STEPS = 100_000
_HOP_HEAT = 0.5
# Steps between reports of progress, which is also when an interrupt is heard.
_CHUNK = 40_000_000


def search(problem: Problem) -> Indices:
    if len(problem.senders) <= _ENUMERABLE:
        return exact(problem)
    if problem.inheritance:
        return _mend(problem, problem.inheritance)
    chains = first_chains(problem)
    start = select_and_repair(problem, chains)
    problem.state.roles["is_allowed"] = np.isin(problem.state.roles["service"], list(chains))
    return improve(problem, start, problem.state.roles["is_allowed"])


def improve(problem: Problem, start: Indices, focus: Flags, scale: float = 1.0) -> Indices:
    """Anneal a valid plan with moves around the roles in `focus`, and return the best plan met."""
    pool = _edges_at(problem, focus)
    # Where every pair is trusted, most candidates are alike and need no more time.
    size = min(len(pool), 12 * np.count_nonzero(focus))
    steps = scale * problem.options.effort * _usual_steps(size)
    cooling = [(_HOT + 4 / max(size, 8), _WARM, 1 - _FREEZING), (_WARM, _COLD, _FREEZING)]
    if len(problem.senders) > _SMALL:
        return _anneal(problem, start, pool, cooling, steps)
    return _hop(problem, _anneal(problem, start, pool, cooling, 0.15 * steps), pool, 0.85 * steps)


def _hop(problem: Problem, plan: Indices, pool: Indices, steps: float) -> Indices:
    """Drop one provider and let the plan settle again, many times over; return the best plan.

    A small plan takes its shape while too hot for trust to matter, so one cooling is partly luck.
    """
    edges, totals, rng = problem.state.edges, problem.state.totals, problem.rng
    best, best_value = plan, (value := _objective(problem, plan))
    served, hops = np.count_nonzero(totals["links"]), int(steps / _HOP_STEPS) if len(plan) else 0
    weights = problem.state.services["weight"]
    scale = weights @ np.maximum(problem.select(plan), 0) if problem.inheritance else weights.sum()
    for hop in range(hops):
        role = edges[("source", "target")[rng.integers(2)]][plan[rng.integers(len(plan))]]
        rest = plan[(edges["source"][plan] != role) & (edges["target"][plan] != role)]
        trial = _anneal(problem, rest, pool, [(_WARM, 3 * _COLD, 1.0)], _HOP_STEPS)
        trial_value = _objective(problem, trial)
        tolerance = _HOP_HEAT * (1 - 0.7 * hop / hops) * scale / len(plan) * rng.exponential()
        if trial_value > value - tolerance and np.count_nonzero(totals["links"]) == served:
            plan, value = trial, trial_value
            if value > best_value:
                best, best_value = plan, value
    return best


def _usual_steps(size: int) -> float:
    """Return the work for a number of candidates. Large problems get less for each."""
    return max(min(4_200 * size**2, 360_000 * size, 3e8 + 90_000 * size, 3e9), 4e5)


def _objective(problem: Problem, plan: Indices) -> float:
    problem.select(plan)
    return float(problem.state.totals["value"].sum())


def _mend(problem: Problem, inheritance: Inheritance) -> Indices:
    """Rework what is near the damage, then take any change elsewhere that pays for its edits."""
    edges, allowed = problem.state.edges, problem.state.roles["is_allowed"]
    plan, near = inheritance.start, inheritance.damaged & allowed
    if near.any():
        is_local = np.count_nonzero(near) < 0.25 * np.count_nonzero(allowed)
        for _ in range(2):  # Load is shared along links, so the damage frees capacity there.
            linked = plan[near[edges["source"][plan]] | near[edges["target"][plan]]]
            near[edges["source"][linked]] = near[edges["target"][linked]] = True
        plan = improve(problem, plan, near, 0.006 if is_local else 0.05)
    pool = _edges_at(problem, allowed)
    steps = problem.options.effort * min(2e5 + 200 * len(pool), 2e8)
    return _anneal(problem, plan, pool, [(_COLD, _COLD, 1.0)], steps)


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
    problem.select(start)
    state = problem.state
    state.edges["is_best"], state.edges["is_pending"] = state.edges["is_selected"], False
    state.header["lead"], state.header["pending"] = 0, 0
    chunks = []
    for top, bottom, share in stages:
        count = ceil(share * steps / _CHUNK)
        ladder = [top * (bottom / top) ** (rung / count) for rung in range(count + 1)]
        chunks += [(*pair, ceil(share * steps / count)) for pair in pairwise(ladder)]
    for done, chunk in enumerate(chunks, 1):
        anneal(state, pool, *chunk)
        if steps > _CHUNK:
            problem.progress(done, len(chunks))
    return np.flatnonzero(state.edges["is_best"])
