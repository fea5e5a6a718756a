"""Dropping edges from a plan until every chain is within its limit."""

from math import inf

from netcordon.compiled import Record, Records, inline, inner, kernel
from netcordon.segments.kernels.selection import begin_move, edge_at, prune, take_back, toggle
from netcordon.segments.kernels.state import NONE, SLACK, State
from netcordon.segments.kernels.utility import is_late, is_over, recount, settle, slowest_sender

# Weighing each drop is too slow for dense plans. They are first thinned, a share at a time,
# wherever a role has many edges or a chain is far over the limit.
_SHARE = 0.08
_MANY_EDGES = 24
_FAR_OVER = 100.0
_WEIGHING_STEPS = 300_000_000


@inline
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
def weakest_edge(state: State, role: Record, locked: Records) -> int:
    """Return a role's least trusted edge, if possible not the last of a provider, or NONE."""
    weakest, least = NONE, inf
    for position in range(role.ins + role.outs):
        e = edge_at(state, role, position, role.ins)
        edge = state.edges[e]
        spare = min(state.roles[edge.source].outs, state.roles[edge.target].ins)
        merit = edge.success + 2 / spare
        if not locked[e] and merit < least:
            weakest, least = e, merit
    return weakest


@inner
def thin(state: State, locked: Records, rest: Records, everywhere: bool) -> bool:
    """Drop a share of the edges of the busy roles on slow chains. Return whether any went."""
    begin_move(state)
    measure_rest(state, rest)
    for r in range(len(state.roles)):
        role, flow = state.roles[r], state.flows[r]
        service, through = state.services[role.service], flow.worst + rest[r]
        is_busy = 2 * service.steps * flow.latency >= through * flow.load
        is_dense = role.ins + role.outs > _MANY_EDGES or through > _FAR_OVER * service.limit
        is_slow = through > service.limit * SLACK and is_over(state, role.service)
        if is_slow and is_busy and (is_dense or everywhere):
            for _ in range(1 + int(_SHARE * (role.ins + role.outs))):
                e = weakest_edge(state, role, locked)
                if e != NONE:
                    toggle(state, e)
    has_dropped: bool = state.header[0].toggled > 0
    prune(state)
    recount(state)
    return has_dropped


@inner
def drop(state: State, e: int) -> None:
    begin_move(state)
    toggle(state, e)
    prune(state)
    settle(state)


@inline
def best_drop(state: State, r: int, locked: Records, scratch: Records) -> int:
    """Return the edge along a late role's slowest chain that saves the most time for its chains."""
    total = state.totals[state.roles[r].service]
    # Lateness alone would strip the slow providers first; total latency keeps the load even.
    delay, success, best, best_ratio = total.excess + total.latency, total.success, NONE, -inf
    while r != NONE:
        role = state.roles[r]
        count = role.ins + role.outs
        for position in range(count):  # Trying a drop reorders the role's rows.
            scratch[position] = edge_at(state, role, position, role.ins)
        for e in scratch[:count]:
            if not locked[e]:
                drop(state, e)
                ratio = (delay - total.excess - total.latency) / max(success - total.success, 1e-12)
                take_back(state)
                if ratio > best_ratio:
                    best, best_ratio = e, ratio
        r = slowest_sender(state, role)
    return best


@kernel
def trim(state: State, locked: Records, rest: Records, scratch: Records) -> None:
    """Drop edges until no chain is late, sparing the `locked` ones."""
    deadline, has_dropped = state.header[0].steps + _WEIGHING_STEPS, True
    while has_dropped:
        if thin(state, locked, rest, state.header[0].steps > deadline):
            continue
        has_dropped = False
        for r in range(len(state.roles)):
            if is_late(state, r) and not (has_dropped and state.header[0].steps > deadline):
                e = best_drop(state, r, locked, scratch)
                if e != NONE:
                    drop(state, e)
                    has_dropped = True
