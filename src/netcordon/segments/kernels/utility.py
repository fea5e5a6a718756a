"""The one utility kernel. It counts paths backward and forward, only as far as a change reaches."""

from math import inf, log

from netcordon.compiled import Record, Records, inline, inner, kernel
from netcordon.segments.kernels.selection import (
    begin_move,
    can_select,
    enqueue,
    prune,
    take_back,
    toggle,
)
from netcordon.segments.kernels.state import NONE, SLACK, State

# The paper's logarithm to base P diverges as P nears 1.
MAX_LOG_BASE = 0.9
LEAST_LATENCY_SHARE = 1e-9
_ROUNDING = 1e-11


@inline
def utility(service: Record, total: Record) -> float:
    """Return a segment's utility, whether or not its chains are within the limit."""
    if total.links == 0 or total.chains <= 0 or total.success <= 0:
        return 0.0
    success, speed = total.success / total.chains, 0.0
    if service.limit < inf:
        share = max(total.latency / total.chains / service.limit, LEAST_LATENCY_SHARE)
        speed = log(share) / log(min(success, MAX_LOG_BASE))
    balance = 1 - total.imbalance / (total.chains * service.steps)
    terms = service.speed_weight * speed + service.chain_weight * total.chains
    return success * (terms + service.balance_weight * balance)


@inline
def value(state: State, s: int) -> float:
    """Return a service's part of the objective."""
    header, service, total = state.header[0], state.services[s], state.totals[s]
    worth = utility(service, total)
    if header.is_maintaining:
        return service.weight * (worth - header.change_cost * total.edits)
    return service.weight * log(max(worth, 1e-300)) if total.links > 0 else 0.0


@inline
def count_after(state: State, r: int) -> None:
    """Update the sums over the paths that leave a role."""
    role, flow = state.roles[r], state.flows[r]
    after = success = 1.0 if role.is_last and role.ins > 0 else 0.0
    shared = fixed = 0.0
    for row in range(role.first_out, role.first_out + role.outs):
        edge = state.edges[state.outgoing[row]]
        onward = state.flows[edge.target]
        after += onward.after
        success += edge.success * onward.success
        shared += onward.after * edge.shared
        fixed += onward.after * edge.fixed
    if role.is_first:
        state.totals[role.service].chains += after - flow.after
        state.totals[role.service].success += success - flow.success
    if after != flow.after or success != flow.success:
        for row in range(role.first_in, role.first_in + role.ins):
            enqueue(state, state.edges[state.incoming[row]].source)
    flow.after, flow.success, flow.shared, flow.fixed = after, success, shared, fixed
    state.header[0].steps += 2 + role.outs


@inline
def arrival(state: State, edge: Record) -> float:
    """Return the latency of the slowest path over an edge, up to its far end."""
    sender = state.flows[edge.source]
    return sender.worst + sender.load * edge.shared + edge.fixed


@inline
def is_over(state: State, s: int) -> bool:
    """Return whether a service's segment breaks its latency limit."""
    service, total = state.services[s], state.totals[s]
    if total.late == 0:
        return False
    return bool(not service.limits_mean or total.latency > service.limit * SLACK * total.chains)


@inline
def is_late(state: State, r: int) -> bool:
    """Return whether a role ends a chain that is over the limit, in a segment that is too."""
    role = state.roles[r]
    is_slow = role.is_last and state.flows[r].worst > state.services[role.service].limit * SLACK
    return bool(is_slow and is_over(state, role.service))


@inline
def slowest_sender(state: State, role: Record) -> int:
    """Return the role before this one on the slowest chain through it, or NONE."""
    slowest, latest = NONE, -1.0
    for row in range(role.first_in, role.first_in + role.ins):
        edge = state.edges[state.incoming[row]]
        if arrival(state, edge) > latest:
            slowest, latest = edge.source, arrival(state, edge)
    return slowest


@inline
def count_before(state: State, r: int) -> None:
    """Update the paths that reach a role, and with them its load and its part of the totals."""
    role, flow = state.roles[r], state.flows[r]
    before, worst = 1.0 if role.is_first and role.outs > 0 else 0.0, 0.0
    for row in range(role.first_in, role.first_in + role.ins):
        edge = state.edges[state.incoming[row]]
        before += state.flows[edge.source].before
        worst = max(worst, arrival(state, edge))
    load = before * flow.after
    worst = worst + load * role.work if load > 0 else 0.0
    latency = load * (load * role.work + before * flow.shared) + before * flow.fixed

    total = state.totals[role.service]
    total.latency += latency - flow.latency
    total.imbalance += (load - flow.load) * role.imbalance
    if role.is_last:
        limit = state.services[role.service].limit * SLACK
        total.excess += max(worst - limit, 0.0) - max(flow.worst - limit, 0.0)
        total.late += int(worst > limit) - int(flow.worst > limit)
    elif before != flow.before or load != flow.load or worst != flow.worst:
        for row in range(role.first_out, role.first_out + role.outs):
            enqueue(state, state.edges[state.outgoing[row]].target)
    flow.before, flow.load, flow.latency, flow.worst = before, load, latency, worst
    state.header[0].steps += 2 + role.ins


@inner
def settle(state: State) -> None:
    """Bring flows and totals up to date with the edges toggled."""
    header = state.header[0]
    index = header.high_layer
    while index >= header.low_layer:
        layer = state.layers[index]
        for position in range(layer.first_role, layer.first_role + layer.queued):
            count_after(state, state.queue[position])
        index -= 1
    index = header.low_layer
    while index <= header.high_layer:
        layer = state.layers[index]
        for position in range(layer.first_role, layer.first_role + layer.queued):
            count_before(state, state.queue[position])
            state.roles[state.queue[position]].is_queued = False
        layer.queued = 0
        index += 1
    header.low_layer, header.high_layer = len(state.layers), NONE


@inner
def recount(state: State) -> None:
    """Compute all flows and totals anew, free of the rounding that updates gather."""
    begin_move(state)
    for total in state.totals:
        total.chains = total.success = total.latency = total.imbalance = total.excess = 0.0
        total.late = 0
    for r in range(len(state.roles)):
        flow = state.flows[r]
        flow.before = flow.after = flow.success = flow.load = flow.latency = flow.worst = 0.0
        if state.roles[r].ins + state.roles[r].outs > 0:
            enqueue(state, r)
    settle(state)
    for s in range(len(state.services)):
        state.totals[s].value = value(state, s)
    begin_move(state)


@kernel
def select(state: State, chosen: Records) -> None:
    """Make these edges the plan, less those that conflict with earlier ones or end on no chain."""
    begin_move(state)
    for e in range(len(state.edges)):
        if state.edges[e].is_selected:
            toggle(state, e)
    for e in chosen:
        if not state.edges[e].is_selected and can_select(state, e):
            toggle(state, e)
    prune(state)
    recount(state)


@kernel
def outranks(state: State, others: Records) -> bool:
    """Return whether the plan serves more weight than one with other totals, or as much but better.

    Only differences are summed, so that a heavy service's rounding does not hide a light one.
    """
    won = lost = gain = 0.0
    for s in range(len(state.services)):
        is_served, was_served = state.totals[s].links > 0, others[s].links > 0
        won += state.services[s].weight * (is_served and not was_served)
        lost += state.services[s].weight * (was_served and not is_served)
        change = state.totals[s].value - others[s].value
        gain += change if abs(change) > _ROUNDING * abs(others[s].value) else 0.0
    return gain > 0 if abs(won - lost) <= _ROUNDING * lost else won > lost


@kernel
def utilities(state: State, out: Records) -> None:
    """Give each service's utility, or -1 if it is over its limit."""
    for s in range(len(state.services)):
        out[s] = -1.0 if is_over(state, s) else utility(state.services[s], state.totals[s])


@kernel
def try_groups(state: State, edges: Records, starts: Records, s: int, out: Records) -> None:
    """Give the utility of each group of one service's edges, or -1 if it is no valid segment."""
    for group in range(len(out)):
        begin_move(state)
        for e in edges[starts[group] : starts[group + 1]]:
            if can_select(state, e):
                toggle(state, e)
        prune(state)
        settle(state)
        total = state.totals[s]
        is_valid = total.links > 0 and not is_over(state, s)
        out[group] = utility(state.services[s], total) if is_valid else -1.0
        take_back(state)
