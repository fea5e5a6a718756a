"""Simulated annealing over valid plans."""

from math import inf, log

from netcordon.compiled import Records, inline, inner, kernel
from netcordon.segments.kernels.chance import below, uniform
from netcordon.segments.kernels.moves import propose
from netcordon.segments.kernels.relief import relieve
from netcordon.segments.kernels.selection import begin_move, take_back
from netcordon.segments.kernels.state import State
from netcordon.segments.kernels.utility import is_over, recount, settle, utility, value

# A move that breaks the latency limit may shift this many edges before it is given up.
_RELIEFS = 6
_STEPS_PER_MOVE = 10


@inline
def link_worth(state: State, s: int) -> float:
    """Return about how much one of a service's links adds to the objective."""
    service, total = state.services[s], state.totals[s]
    scale = utility(service, total) if state.header[0].is_maintaining else 1.0
    return service.weight * scale * service.leverage / max(total.links, 1)


@inline
def outcome(state: State) -> tuple[float, bool]:
    """Return what the present move adds to the objective, and whether its chains are in time."""
    gain, is_in_time = 0.0, True
    for position in range(state.header[0].saved_totals):
        s, before = state.saved_services[position], state.saved_totals[position]
        total = state.totals[s]
        if (total.links == 0) != (before.links == 0):  # Who is served was decided beforehand.
            return -inf, False
        total.value = value(state, s)
        gain += total.value - before.value
        is_in_time &= not is_over(state, s)
    return gain, is_in_time


@inline
def mark_best(state: State) -> None:
    """Make the present plan the one that is kept, at a cost that follows the edges changed."""
    header = state.header[0]
    for e in state.pending[: header.pending]:
        state.edges[e].is_best, state.edges[e].is_pending = state.edges[e].is_selected, False
    header.lead, header.pending = 0.0, 0


@inline
def accept(state: State, gain: float) -> None:
    """Keep the present move, and the plan as the best so far if it is."""
    header = state.header[0]
    for e in state.toggled[: header.toggled]:
        if not state.edges[e].is_pending:
            state.edges[e].is_pending = True
            state.pending[header.pending] = e
            header.pending += 1
    header.lead -= gain
    if header.lead < -1e-10:
        mark_best(state)


@inner
def cool(state: State, pool: Records, hot: float, cold: float, steps: int) -> None:
    """Try moves around the edges in `pool` for a number of steps, while cooling.

    Temperatures are in units of what one link is worth, so they suit any size and any weights.
    """
    header = state.header[0]
    start, temperature, moves = header.steps, hot, 0
    while header.steps < start + steps:
        if moves % 64 == 0:
            temperature = hot * (cold / hot) ** ((header.steps - start) / steps)
        moves += 1
        header.steps += _STEPS_PER_MOVE
        e = pool[below(state, len(pool))]
        worth = link_worth(state, state.roles[state.edges[e].source].service)
        bar = temperature * worth * log(1 - uniform(state))
        begin_move(state)
        gain, is_in_time, reliefs = -inf, False, 0
        is_open = propose(state, e)
        while is_open:
            settle(state)
            gain, is_in_time = outcome(state)
            is_open = not is_in_time and gain > bar and reliefs < _RELIEFS and relieve(state)
            reliefs += 1
        if is_in_time and gain > bar:
            accept(state, gain)
        else:
            take_back(state)


@kernel
def anneal(state: State, pool: Records, hot: float, cold: float, steps: int) -> None:
    """Run `cool` from freshly counted totals."""
    recount(state)
    cool(state, pool, hot, cold, steps)
