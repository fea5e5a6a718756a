"""Basin hopping: drop one provider, let its neighbourhood settle again, and judge the whole.

A plan takes its shape while it is too hot for trust to matter. Single moves cannot reshape a
provider's links once it is cold, since every way there loses chains first.
"""

from math import log

from netcordon.compiled import Records, inline, kernel
from netcordon.segments.kernels.anneal import accept, cool, link_worth, mark_best, outcome
from netcordon.segments.kernels.chance import below, uniform
from netcordon.segments.kernels.selection import (
    begin_move,
    drop_role,
    edge_at,
    prune,
    take_back,
    toggle,
)
from netcordon.segments.kernels.state import State
from netcordon.segments.kernels.utility import recount, settle, value

# The temperatures at which whole hops are judged, and those of the settling within one.
_EAGER, _WARY = 0.3, 0.08
_WARM, _COLD = 0.06, 0.02
_STEPS_PER_EDGE = 250


@inline
def gather(state: State, nearby: Records) -> int:
    """List the candidates at the ends of the edges that this move toggled. Return how many."""
    count = 0
    for e in state.toggled[: state.header[0].toggled]:
        for r in (state.edges[e].source, state.edges[e].target):
            role = state.roles[r]
            ins, outs = role.end_in - role.first_in, role.end_out - role.first_out
            for position in range(min(ins + outs, len(nearby) - count)):
                nearby[count] = edge_at(state, role, position, ins)
                count += 1
    return count


@inline
def return_to_best(state: State) -> None:
    begin_move(state)
    for is_adding in (False, True):  # Drops go first, to free the nodes that the rest need.
        for e in state.pending[: state.header[0].pending]:
            if state.edges[e].is_best == is_adding and state.edges[e].is_selected != is_adding:
                toggle(state, e)
    settle(state)
    for s in state.saved_services[: state.header[0].saved_totals]:
        state.totals[s].value = value(state, s)
    mark_best(state)


@kernel
def hop(state: State, pool: Records, nearby: Records, record: Records, steps: int) -> None:
    """Hop for a number of steps, ever less willing to accept a worse plan.

    `record` is the best plan's edges, and `header.record` its objective.
    """
    header = state.header[0]
    recount(state)
    start = header.steps
    while header.steps < start + steps:
        header.steps += 10
        edge = state.edges[pool[below(state, len(pool))]]
        role = state.roles[edge.source if uniform(state) < 0.5 else edge.target]
        heat = _EAGER * (_WARY / _EAGER) ** ((header.steps - start) / steps)
        tolerance = -heat * link_worth(state, role.service) * log(1 - uniform(state))
        begin_move(state)
        drop_role(state, role)
        prune(state)
        settle(state)
        (gain, is_in_time), count = outcome(state), gather(state, nearby)
        if count == 0 or not is_in_time:
            take_back(state)
            continue
        accept(state, gain)
        cool(state, nearby[:count], _WARM, _COLD, _STEPS_PER_EDGE * count)
        if header.lead <= tolerance:
            mark_best(state)
        else:
            return_to_best(state)
        objective = 0.0
        for total in state.totals:
            objective += total.value
        if objective > header.record + 1e-10:
            header.record = objective
            header.steps += len(record) // 8
            for e in range(len(record)):
                record[e] = state.edges[e].is_selected
