"""Mending a move that made a chain too slow."""

from math import inf

from netcordon.compiled import Record, inline
from netcordon.segments.kernels.chance import below, uniform
from netcordon.segments.kernels.moves import add_chain
from netcordon.segments.kernels.selection import edge_at, prune, toggle
from netcordon.segments.kernels.state import NONE, State
from netcordon.segments.kernels.utility import is_late, slowest_sender

_PASS_ON = 0.85
_PARTNERS = 6


@inline
def culprit(state: State, r: int) -> int:
    """Return a role on the slowest chain that ends at `r`, most likely one that has gained load."""
    chosen, chosen_blame = r, -1.0
    while r != NONE:
        role = state.roles[r]
        has_gained = role.logged == state.header[0].move and state.flows[r].load > role.old_load
        blame = uniform(state) + has_gained + 0.3 * (role.is_first or role.is_last)
        if blame > chosen_blame:
            chosen, chosen_blame = r, blame
        r = slowest_sender(state, role)
    return chosen


@inline
def new_partner(state: State, role: Record, backward: bool) -> int:
    """Return an unselected edge of a role, to a trusted partner with time to spare, or NONE."""
    rows = state.incoming if backward else state.outgoing
    first = role.first_in + role.ins if backward else role.first_out + role.outs
    end = role.end_in if backward else role.end_out
    best, best_merit = NONE, -inf
    for _ in range(_PARTNERS):
        e = rows[first + below(state, end - first)]
        far = state.edges[e].source if backward else state.edges[e].target
        busy = state.flows[far].load * state.roles[far].work / state.services[role.service].limit
        merit = state.edges[e].success - 2.5 * busy
        if state.edges[e].moved != state.header[0].move and merit > best_merit:
            best, best_merit = e, merit
    return best


@inline
def relieve(state: State) -> bool:
    """Take an edge off a chain that this move made too slow, and mostly give it a new partner.

    The partner may now be too slow in turn, so repeating this passes the load along a path.
    """
    late = NONE
    for r in state.saved_roles[: state.header[0].saved_flows]:
        if is_late(state, r):
            late = r
            break
    if late == NONE:
        return False
    busy = culprit(state, late)
    role, e = state.roles[busy], NONE
    for _ in range(3):
        if e == NONE or state.edges[e].moved == state.header[0].move:
            e = edge_at(state, role, below(state, role.ins + role.outs), role.ins)
    edge = state.edges[e]
    toggle(state, e)
    if uniform(state) < _PASS_ON:
        backward = edge.source == busy
        other = new_partner(state, state.roles[edge.target if backward else edge.source], backward)
        if other != NONE and not add_chain(state, other):
            return False
    prune(state)
    return True
