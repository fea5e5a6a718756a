"""The random changes that annealing tries."""

from netcordon.compiled import Record, Records, inline, inner
from netcordon.segments.kernels.chance import below, uniform
from netcordon.segments.kernels.selection import (
    can_select,
    drop_role,
    edge_at,
    is_free_for,
    prune,
    toggle,
)
from netcordon.segments.kernels.state import NONE, State

_DROP_ROLE = 0.3
_DROP_ONLY = 0.05
_ADD_ELSEWHERE = 0.2
_REWIRE = 0.45
_SETTLE_IN = 0.5
_REHOUSINGS = 3


@inline
def appeal(state: State, e: int, backward: bool) -> float:
    """Return a rough merit of an edge for extending a chain, with luck mixed in."""
    edge = state.edges[e]
    is_free = is_free_for(state, edge.source if backward else edge.target)
    return edge.success + 2 * is_free - edge.edit + 0.3 * uniform(state)


@inline
def draw(state: State, rows: Records, first: int, end: int, backward: bool) -> int:
    """Return the better of two edges drawn from a range of rows."""
    a, b = rows[first + below(state, end - first)], rows[first + below(state, end - first)]
    return a if appeal(state, a, backward) > appeal(state, b, backward) else b


@inline
def force(state: State, e: int) -> bool:
    """Select an edge, dropping whatever is in its way. Return False if it is not allowed."""
    edge = state.edges[e]
    for r in (edge.source, edge.target):
        if not state.roles[r].is_allowed:
            return False
        if not is_free_for(state, r):
            drop_role(state, state.roles[state.owner[state.roles[r].node]])
    source = state.roles[edge.source]
    if source.outs == state.services[source.service].max_fanout:
        toggle(state, state.outgoing[source.first_out + below(state, source.outs)])
    toggle(state, e)
    return True


@inner
def add_chain(state: State, e: int) -> bool:
    """Select an edge, and extend it at random both ways until it joins the segment or an end."""
    if not force(state, e):
        return False
    role = state.roles[state.edges[e].source]
    while role.ins == 0 and not role.is_first:
        extension = draw(state, state.incoming, role.first_in, role.end_in, True)
        if not force(state, extension):
            return False
        role = state.roles[state.edges[extension].source]
    role = state.roles[state.edges[e].target]
    while role.outs == 0 and not role.is_last:
        extension = draw(state, state.outgoing, role.first_out, role.end_out, False)
        if not force(state, extension):
            return False
        role = state.roles[state.edges[extension].target]
    return True


@inline
def other_than(state: State, rows: Records, first: int, count: int, e: int) -> int:
    """Return one of `count` selected edges that is not `e`, which is among them, or NONE."""
    if count < 2:
        return NONE
    pick = rows[first + below(state, count - 1)]
    return rows[first + count - 1] if pick == e else pick


@inline
def trade(state: State, e: int) -> int:
    """Drop a selected edge or one of its ends, and return an edge to add in its place, or NONE."""
    edge = state.edges[e]
    role = state.roles[edge.source if uniform(state) < 0.5 else edge.target]
    if uniform(state) < _DROP_ROLE:
        drop_role(state, role)
    else:
        toggle(state, e)
    prune(state)
    if uniform(state) < _DROP_ONLY:
        return NONE
    if uniform(state) < _ADD_ELSEWHERE:
        layer = state.layers[role.layer]
        role = state.roles[layer.first_role + below(state, layer.end_role - layer.first_role)]
    ins = role.end_in - role.first_in
    other = edge_at(state, role, below(state, ins + role.end_out - role.first_out), ins)
    return NONE if other == e or state.edges[other].is_selected else other


@inline
def rewire(state: State, e: int) -> None:
    """Having added an edge, perhaps drop another of its sender's, of its receiver's, or both."""
    source, target = state.roles[state.edges[e].source], state.roles[state.edges[e].target]
    old_out = old_in = NONE
    if uniform(state) < _REWIRE:
        old_out = other_than(state, state.outgoing, source.first_out, source.outs, e)
    if uniform(state) < _REWIRE:
        old_in = other_than(state, state.incoming, target.first_in, target.ins, e)
    for old in (old_out, old_in):
        if old != NONE:
            toggle(state, old)
    if old_out != NONE and old_in != NONE:
        # The two ends left behind may take each other, which keeps their degrees as they were.
        sender = state.roles[state.edges[old_in].source]
        for row in range(sender.first_out + sender.outs, sender.end_out):
            state.header[0].steps += row % 4 == 0
            if state.edges[state.outgoing[row]].target == state.edges[old_out].target:
                force(state, state.outgoing[row])
                break


@inline
def link_to_used(state: State, role: Record, backward: bool, wanted: int) -> None:
    """Give a role that many edges on one side, if enough of its partners there are in use."""
    rows = state.incoming if backward else state.outgoing
    first, end = (role.first_in, role.end_in) if backward else (role.first_out, role.end_out)
    have = role.ins if backward else role.outs
    for _ in range(2 * (wanted - have)):
        if have >= min(wanted, end - first):
            break
        e = rows[first + have + below(state, end - first - have)]
        partner = state.roles[state.edges[e].source if backward else state.edges[e].target]
        if partner.ins + partner.outs > 0 and can_select(state, e):
            toggle(state, e)
            have += 1


@inner
def settle_in(state: State, r: int) -> None:
    """Give a role that has just joined as many edges as another of its step has.

    Where chains are many, a provider is worth taking from another service only with all of them.
    """
    role = state.roles[r]
    layer = state.layers[role.layer]
    for _ in range(3):
        peer = state.roles[layer.first_role + below(state, layer.end_role - layer.first_role)]
        link_to_used(state, role, True, peer.ins)
        link_to_used(state, role, False, peer.outs)
        if peer.ins + peer.outs > 2:
            break


@inner
def rehouse(state: State) -> bool:
    """Give a new chain to a service that lost its last to another, which may oust one in turn."""
    for _ in range(_REHOUSINGS):
        ousted = NONE
        for s in state.saved_services[: state.header[0].saved_totals]:
            if state.totals[s].links == 0:
                ousted = s
        if ousted == NONE:
            break
        layer = state.layers[state.services[ousted].first_layer]
        first, end = (
            state.roles[layer.first_role].first_out,
            state.roles[layer.end_role - 1].end_out,
        )
        if not add_chain(state, draw(state, state.outgoing, first, end, True)):
            return False
        prune(state)
    return True


@inline
def propose(state: State, e: int) -> bool:
    """Make a random move around an edge, without settling. Return False if it came to nothing."""
    added = trade(state, e) if state.edges[e].is_selected else e
    if added != NONE and not add_chain(state, added):
        return False
    if added == e and state.edges[e].is_selected:
        rewire(state, e)
    if state.header[0].saved_totals > 1 and state.edges[added].is_selected:
        for r in (state.edges[added].source, state.edges[added].target):
            if state.roles[r].old_load == 0 and uniform(state) < _SETTLE_IN:
                settle_in(state, r)
    prune(state)
    return state.header[0].saved_totals < 2 or rehouse(state)
