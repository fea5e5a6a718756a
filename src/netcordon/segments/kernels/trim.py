"""Dropping edges from a plan until every chain is within its limit."""

from math import inf

from netcordon.compiled import Record, Records, inline, inner, kernel
from netcordon.segments.kernels.selection import begin_move, prune, toggle
from netcordon.segments.kernels.state import NONE, SLACK, State
from netcordon.segments.kernels.utility import recount

# A crowded role loses this share of its edges at a time, so that dense plans take few rounds.
_BATCH = 0.08


@inner
def measure_rest(state: State, rest: Records) -> None:
    """Write the latency of the slowest path onward from each role."""
    for r in range(len(state.roles) - 1, -1, -1):
        role, rest[r] = state.roles[r], 0.0
        for e in state.outgoing[role.first_out : role.first_out + role.outs]:
            edge = state.edges[e]
            work = state.flows[edge.target].load * state.roles[edge.target].work
            hop = state.flows[r].load * edge.shared + edge.fixed
            rest[r] = max(rest[r], hop + work + rest[edge.target])


@inline
def own_delay(state: State, r: int) -> float:
    """Return a role's mean part in the latency of the chains through it."""
    flow = state.flows[r]
    return flow.latency / flow.load if flow.load > 0 else 0.0


@inline
def is_bottleneck(state: State, r: int, rest: Records) -> bool:
    """Return whether no neighbour that is also on a slow chain delays its own chains more."""
    role = state.roles[r]
    limit = state.services[role.service].limit * SLACK
    for k in range(role.ins + role.outs):
        other = neighbour(state, role, edge_at(state, role, k))
        is_slow = state.flows[other].worst + rest[other] > limit
        if is_slow and (own_delay(state, other), other) > (own_delay(state, r), r):
            return False
    return True


@inline
def edge_at(state: State, role: Record, k: int) -> int:
    """Return a role's k-th selected edge, counting the incoming ones first."""
    if k < role.ins:
        return state.incoming[role.first_in + k]  # type: ignore[no-any-return]
    return state.outgoing[role.first_out + k - role.ins]  # type: ignore[no-any-return]


@inline
def neighbour(state: State, role: Record, e: int) -> int:
    edge = state.edges[e]
    return edge.source if state.roles[edge.source].layer < role.layer else edge.target  # type: ignore[no-any-return]


@inner
def least_needed(state: State, role: Record, locked: Records) -> int:
    """Return the role's edge that is least trusted and most in its neighbour's way, or NONE."""
    worst, worst_merit = NONE, inf
    limit = state.services[role.service].limit
    for k in range(role.ins + role.outs):
        e = edge_at(state, role, k)
        other = neighbour(state, role, e)
        near, far = state.roles[other], state.edges[e]
        # The last edge on either side takes a whole provider with it.
        is_last = state.roles[far.source].outs == 1 or state.roles[far.target].ins == 1
        merit = (
            far.success
            + is_last
            - own_delay(state, other) * state.services[near.service].steps / limit
        )
        if not locked[e] and merit < worst_merit:
            worst, worst_merit = e, merit
    return worst


@kernel
def trim(state: State, locked: Records, rest: Records) -> None:
    """Drop edges at the bottlenecks of slow chains until none is left, sparing `locked` ones."""
    is_stuck = False
    while True:
        begin_move(state)
        measure_rest(state, rest)
        for r in range(len(state.roles)):
            role = state.roles[r]
            if state.flows[r].worst + rest[r] <= state.services[role.service].limit * SLACK:
                continue
            share = 0.5 * (state.flows[r].worst + rest[r]) / state.services[role.service].steps
            is_crowded = role.ins + role.outs > 1 / _BATCH and own_delay(state, r) > 2 * share
            if is_stuck or is_crowded or is_bottleneck(state, r, rest):
                for _ in range(1 + int(_BATCH * (role.ins + role.outs))):
                    e = least_needed(state, role, locked)
                    if e != NONE:
                        toggle(state, e)
        if state.header[0].toggled == 0 and is_stuck:
            return
        is_stuck = state.header[0].toggled == 0
        prune(state)
        recount(state)
