"""The best plan, for problems small enough to try every plan."""

import numpy as np

from netcordon.errors import InputError
from netcordon.network.model import Indices
from netcordon.segments.kernels.enumerate import enumerate_plans
from netcordon.segments.problem import Problem
from netcordon.segments.serving import explain_unserved

MAX_CANDIDATES = 26


def exact(problem: Problem) -> Indices:
    """Enumerate the plans, in O(2 ^ candidates)."""
    count = len(problem.senders)
    if count > MAX_CANDIDATES:
        raise InputError(
            f"there are {count:,} candidate links, over the exact solver's limit of"
            f" {MAX_CANDIDATES}; use the solver 'search'"
        )
    problem.select([])
    problem.state.edges["is_best"] = False
    enumerate_plans(problem.state, np.zeros(count, np.int64), problem.state.totals.copy())
    best = np.flatnonzero(problem.state.edges["is_best"])
    explain_unserved(problem, best, is_proved=True)
    return best
