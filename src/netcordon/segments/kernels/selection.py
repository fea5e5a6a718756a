"""Selecting and dropping edges. A move is any number of these, and can be taken back whole."""

from netcordon.compiled import Record, Records, inline, inner
from netcordon.segments.kernels.state import NONE, State


@inline
def begin_move(state: State) -> None:
    header = state.header[0]
    header.move += 1
    header.toggled = header.saved_flows = header.saved_totals = header.pruned = 0


@inline
def enqueue(state: State, r: int) -> None:
    """Mark a role's flow as out of date, first saving it for `take_back`."""
    header, role = state.header[0], state.roles[r]
    if role.is_queued:
        return
    role.is_queued = True
    layer = state.layers[role.layer]
    state.queue[layer.first_role + layer.queued] = r
    layer.queued += 1
    header.low_layer = min(header.low_layer, role.layer)
    header.high_layer = max(header.high_layer, role.layer)
    if role.logged != header.move:
        role.logged, role.old_load = header.move, state.flows[r].load
        state.saved_roles[header.saved_flows] = r
        state.saved_flows[header.saved_flows] = state.flows[r]
        header.saved_flows += 1


@inline
def swap_into(rows: Records, row: int, boundary: int) -> int:
    """Swap a row with the one at the edge of the selected part, and return the edge displaced."""
    displaced: int = rows[boundary]
    rows[boundary], rows[row] = rows[row], displaced
    return displaced


@inline
def reown(state: State, r: int, change: int) -> float:
    """After a role gains or loses an edge, update its node's owner. Return the change in edits."""
    role = state.roles[r]
    if role.ins + role.outs != (1 if change > 0 else 0):
        return 0.0
    state.owner[role.node] = r if change > 0 else NONE
    edits: float = change * role.edit
    return edits


@inline
def flip(state: State, e: int) -> None:
    """Select an edge or drop it, leaving flows as they are."""
    edge = state.edges[e]
    source, target = state.roles[edge.source], state.roles[edge.target]
    change = -1 if edge.is_selected else 1
    edge.is_selected = not edge.is_selected
    out_row = source.first_out + source.outs + min(change, 0)
    state.edges[swap_into(state.outgoing, edge.out_row, out_row)].out_row = edge.out_row
    in_row = target.first_in + target.ins + min(change, 0)
    state.edges[swap_into(state.incoming, edge.in_row, in_row)].in_row = edge.in_row
    edge.out_row, edge.in_row = out_row, in_row
    source.outs += change
    target.ins += change
    total = state.totals[source.service]
    total.links += change
    total.edits += change * edge.edit
    total.edits += reown(state, edge.source, change) + reown(state, edge.target, change)


@inline
def toggle(state: State, e: int) -> None:
    """Select an edge or drop it, as a part of the present move. Its ends' nodes must be free."""
    header, edge = state.header[0], state.edges[e]
    s = state.roles[edge.source].service
    if state.services[s].logged != header.move:
        state.services[s].logged = header.move
        state.saved_services[header.saved_totals] = s
        state.saved_totals[header.saved_totals] = state.totals[s]
        header.saved_totals += 1
    flip(state, e)
    edge.moved = header.move
    state.toggled[header.toggled] = e
    header.toggled += 1
    enqueue(state, edge.source)
    enqueue(state, edge.target)


@inline
def is_free_for(state: State, r: int) -> bool:
    """Return whether a role may be used without taking its node from another role."""
    owner: int = state.owner[state.roles[r].node]
    return bool(state.roles[r].is_allowed and owner in (NONE, r))


@inline
def can_select(state: State, e: int) -> bool:
    """Return whether an edge may be added with nothing else dropped."""
    edge = state.edges[e]
    source = state.roles[edge.source]
    has_room = source.outs < state.services[source.service].max_fanout
    return has_room and is_free_for(state, edge.source) and is_free_for(state, edge.target)


@inner
def drop_role(state: State, role: Record) -> None:
    while role.outs > 0:
        toggle(state, state.outgoing[role.first_out + role.outs - 1])
    while role.ins > 0:
        toggle(state, state.incoming[role.first_in + role.ins - 1])


@inline
def edge_at(state: State, role: Record, position: int, ins: int) -> int:
    """Return one of a role's edges, counting its first `ins` incoming ones, then the outgoing."""
    if position < ins:
        return state.incoming[role.first_in + position]
    return state.outgoing[role.first_out + position - ins]


@inline
def is_dead_end(role: Record) -> bool:
    return bool((role.ins == 0 and not role.is_first) or (role.outs == 0 and not role.is_last))


@inline
def prune(state: State) -> None:
    """Drop the edges that this move has left on no chain."""
    header = state.header[0]
    while header.pruned < header.toggled:
        edge = state.edges[state.toggled[header.pruned]]
        header.pruned += 1
        for r in (edge.source, edge.target):
            role = state.roles[r]
            if role.ins + role.outs > 0 and is_dead_end(role):
                drop_role(state, role)


@inline
def take_back(state: State) -> None:
    """Undo the present move."""
    header = state.header[0]
    for position in range(header.toggled - 1, -1, -1):
        flip(state, state.toggled[position])
    for position in range(header.saved_flows):
        role = state.roles[state.saved_roles[position]]
        state.flows[state.saved_roles[position]] = state.saved_flows[position]
        role.is_queued, state.layers[role.layer].queued = False, 0
    for position in range(header.saved_totals):
        state.totals[state.saved_services[position]] = state.saved_totals[position]
    header.low_layer, header.high_layer = len(state.layers), NONE
    begin_move(state)
