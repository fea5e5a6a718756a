"""The best plan of a small problem, by trying them all."""

from netcordon.compiled import Records, inline, kernel
from netcordon.segments.kernels.selection import begin_move, can_select, toggle
from netcordon.segments.kernels.state import State
from netcordon.segments.kernels.utility import is_over, outranks, settle, value


@inline
def is_valid(state: State, chosen: Records) -> bool:
    """Return whether every chosen edge is on a chain, in a segment that is within its limit."""
    for e in chosen:
        edge = state.edges[e]
        if state.flows[edge.source].before == 0 or state.flows[edge.target].after == 0:
            return False
        if is_over(state, state.roles[edge.source].service):
            return False
    return True


@kernel
def enumerate_plans(state: State, chosen: Records, best: Records) -> None:
    """Mark the best plan's edges, starting from a state with none selected.

    `best` holds the totals of the plan to beat.
    More edges never make a chain quicker, so no superset of a plan with a slow chain is visited.
    """
    count = e = 0
    while e < len(state.edges) or count > 0:
        is_adding = e < len(state.edges)
        if is_adding and not can_select(state, e):
            e += 1
            continue
        if is_adding:
            chosen[count] = e
        count += 1 if is_adding else -1
        e = e if is_adding else chosen[count]
        begin_move(state)
        toggle(state, e)
        settle(state)
        s = state.roles[state.edges[e].source].service
        is_hopeless = is_over(state, s) and not state.services[s].limits_mean
        e = len(state.edges) if is_hopeless else e + 1
        if is_adding and not is_hopeless and is_valid(state, chosen[:count]):
            for s in range(len(best)):
                state.totals[s].value = value(state, s)
            if outranks(state, best):
                for s in range(len(best)):
                    best[s] = state.totals[s]
                for edge in state.edges:
                    edge.is_best = edge.is_selected
