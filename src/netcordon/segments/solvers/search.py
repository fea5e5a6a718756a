"""The default solver: annealing from a repaired plan, or around the damage to an old one."""

from itertools import cycle, islice, pairwise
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
_CROWD = 8
# Steps between reports of progress, which is also when an interrupt is heard.
_CHUNK = 40_000_000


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
    # Where a small plan settles is partly luck, so several are bred: the better ones are reheated.
    crowd = min(_CROWD, round(_CROWD * (100 / max(size, 1)) ** 2))
    hot = _HOT + 4 / max(size, 8)
    if crowd <= 1:
        return _cool(problem, start, pool, hot, steps)
    plans = [_cool(problem, start, pool, hot, 0.3 * steps / crowd) for _ in range(crowd)]
    for generation in range(1, crowd + 1):
        plans.sort(key=lambda plan: _objective(problem, plan), reverse=True)
        parents = islice(cycle(plans[: max(1, crowd - generation)]), crowd)
        plans = [_cool(problem, plan, pool, 0.65 * hot, 0.7 * steps / crowd**2) for plan in parents]
    return max(plans, key=lambda plan: _objective(problem, plan))


def _usual_steps(size: int) -> float:
    """Return the work for a number of candidates. Large problems get less for each."""
    return max(min(3_600 * size**2, 360_000 * size, 3e8 + 90_000 * size, 3e9), 4e5)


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
    return _cool(problem, plan, pool, _COLD, steps)


def _edges_at(problem: Problem, focus: Flags) -> Indices:
    edges, allowed = problem.state.edges, problem.state.roles["is_allowed"]
    source, target = edges["source"], edges["target"]
    return np.flatnonzero((focus[source] | focus[target]) & allowed[source] & allowed[target])


def _cool(problem: Problem, start: Indices, pool: Indices, hot: float, steps: float) -> Indices:
    """Anneal from a plan and a temperature, and return the best plan met, which may be `start`."""
    if not len(pool):
        return start
    problem.select(start)
    state, warm = problem.state, min(_WARM, hot)
    state.edges["is_best"], state.edges["is_pending"] = state.edges["is_selected"], False
    state.header["lead"], state.header["pending"] = 0, 0
    chunks = []
    for top, bottom, share in ((hot, warm, 1 - _FREEZING), (warm, _COLD, _FREEZING)):
        count = ceil(share * steps / _CHUNK)
        ladder = [top * (bottom / top) ** (rung / count) for rung in range(count + 1)]
        chunks += [(*pair, ceil(share * steps / count)) for pair in pairwise(ladder)]
    for done, chunk in enumerate(chunks, 1):
        anneal(state, pool, *chunk)
        if steps > _CHUNK:
            problem.progress(done, len(chunks))
    return np.flatnonzero(state.edges["is_best"])
