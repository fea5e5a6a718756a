"""What a sample earns in training (Eq. 25 and 30)."""

from math import log

import numpy as np

from netcordon.network.model import Indices
from netcordon.segments.problem import Problem

_LATENESS_PRICE = 10


def reward(problem: Problem, chosen: Indices) -> float:
    """Return the weighted utility of these links, less the cost of their edits in maintenance.

    In paper mode a segment over its limit has no utility. Otherwise it has less than none, the
    more so the later it is, which shows the way back to valid plans.
    """
    state, worth = problem.state, problem.select(chosen)
    for s in np.flatnonzero(worth < 0).tolist():
        slowest = state.flows["worst"][state.roles["service"] == s].max()
        lateness = log(slowest / state.services["limit"][s])
        worth[s] = 0 if problem.options.paper else -_LATENESS_PRICE * lateness
    # Edits are counted from the plan in force less what has gone, a difference that is constant.
    worth -= state.header["change_cost"] * state.totals["edits"]
    return float(state.services["weight"] @ worth)
