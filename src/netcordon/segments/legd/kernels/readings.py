"""The load and the slack around each role and edge of a noisy plan."""

from math import log1p
from typing import NamedTuple

import numpy as np

from netcordon.compiled import Record, Records, inline, kernel, layout
from netcordon.segments.kernels.selection import flip
from netcordon.segments.kernels.state import NONE, State
from netcordon.segments.kernels.trim import measure_rest
from netcordon.segments.kernels.utility import recount


def _figures(names: str) -> np.dtype[np.void]:
    return layout(**dict.fromkeys(names.split(), np.float32))


ROLE_READING = _figures(
    "is_used has_ins has_outs ins outs before after load busy ready rest slowest is_late spare"
    " success fanout_left is_contested rival_load mean_late"
)
EDGE_READING = _figures(
    "is_selected evidence chains is_dangling own own_late sender sender_late receiver receiver_late"
)
ROLE_READINGS, EDGE_READINGS = len(ROLE_READING.names or ()), len(EDGE_READING.names or ())


class Sight(NamedTuple):
    """The part of a problem that the denoiser sees, and room to work."""

    roles: Records
    edges: Records
    wanted: Records  # For every candidate: whether it is selected, if it is not in `edges`.
    rest: Records
    paces: Records  # The ms that one more chain through a role adds to its slowest.
    node_loads: Records


@inline
def scaled(count: float) -> float:
    return min(log1p(count), 6.0) - 1.0


@inline
def against(time: float, limit: float) -> float:
    """Return a time between -1 and 1, where 0 is the limit."""
    return 1.0 - 2.0 / (1.0 + max(time / limit, 0.0))


@inline
def sharpened(excess: float) -> float:
    """Magnify what is near the limit, since a plan is lost by a hair."""
    return excess / (abs(excess) + 0.02)


@inline
def paths_to(state: State, r: int) -> float:
    paths: float = 1.0 if state.roles[r].is_first else state.flows[r].before
    return paths


@inline
def paths_from(state: State, r: int) -> float:
    paths: float = 1.0 if state.roles[r].is_last else state.flows[r].after
    return paths


@inline
def measure_shares(state: State, sight: Sight) -> None:
    """Work out each role's pace, and the load that all of a node's roles ask of it."""
    for role in state.roles:
        sight.node_loads[role.node] = 0.0
    for r in range(len(state.roles)):
        role, slowest = state.roles[r], 0.0
        for e in state.outgoing[role.first_out : role.first_out + role.outs]:
            slowest = max(slowest, state.edges[e].shared)
        sight.paces[r] = role.work + slowest
        sight.node_loads[role.node] += role.ins + role.outs


@inline
def read_role(state: State, sight: Sight, r: int, out: Record) -> None:
    role, flow = state.roles[r], state.flows[r]
    service, total = state.services[role.service], state.totals[role.service]
    slowest, rivals = flow.worst + sight.rest[r], sight.node_loads[role.node] - role.ins - role.outs
    out.is_used, out.has_ins, out.has_outs = flow.load > 0, role.ins > 0, role.outs > 0
    out.ins, out.outs, out.load = scaled(role.ins), scaled(role.outs), scaled(flow.load)
    out.before, out.after = scaled(paths_to(state, r)), scaled(paths_from(state, r))
    out.busy = 2 * against(3 * flow.load * sight.paces[r], service.limit)
    out.ready = against(2 * flow.worst, service.limit)
    out.rest = against(2 * sight.rest[r], service.limit)
    out.slowest = 2 * against(slowest, service.limit)
    out.is_late = sharpened(against(slowest, service.limit))
    out.spare = min(max((service.limit - slowest) / (sight.paces[r] + 1e-9), -4.0), 4.0) / 2
    out.success = 4 * (flow.success / flow.after - 1) if flow.after > 0 else 0.0
    out.fanout_left = min(max(service.max_fanout - role.outs, -2), 2) - 2
    out.is_contested, out.rival_load = rivals > 0, scaled(rivals) + 1
    mean = total.latency / max(total.chains, 1.0)
    out.mean_late = sharpened(against(mean, service.limit)) if service.limits_mean else 0.0


@inline
def read_edge(state: State, sight: Sight, e: int, out: Record) -> None:
    """Estimate the slowest chain over an edge, and those through its ends if it were toggled."""
    edge = state.edges[e]
    a, b = edge.source, edge.target
    sender, receiver = state.flows[a], state.flows[b]
    limit = state.services[state.roles[a].service].limit
    before, after = paths_to(state, a), paths_from(state, b)
    chains = max(before, 1.0) * max(after, 1.0)
    added = 0.0 if edge.is_selected else chains
    change = -chains if edge.is_selected else chains

    ready = sender.worst + added * state.roles[a].work
    hop = (sender.load + added) * edge.shared + edge.fixed
    onward = receiver.load * state.roles[b].work + added * sight.paces[b] + sight.rest[b]
    own = against(ready + hop + onward, limit)
    by_sender = against(sender.worst + sight.rest[a] + change * sight.paces[a], limit)
    by_receiver = against(receiver.worst + sight.rest[b] + change * sight.paces[b], limit)

    out.chains, out.is_dangling = scaled(chains), before * after == 0
    out.own, out.own_late = 2 * own, sharpened(own)
    out.sender, out.sender_late = 2 * by_sender, sharpened(by_sender)
    out.receiver, out.receiver_late = 2 * by_receiver, sharpened(by_receiver)


@kernel
def read_plan(
    state: State,
    sight: Sight,
    noisy: Records,
    roles_out: Records,
    edges_out: Records,
    first_role: int,
    first_edge: int,
) -> None:
    """Select a noisy plan as it is, with its dead ends and conflicts, and take its readings.

    Its rows in `noisy` and the outputs start at `first_role` and `first_edge`.
    """
    for row in range(len(sight.edges)):
        if sight.edges[row] != NONE:
            sight.wanted[sight.edges[row]] = noisy[first_edge + row]
    for e in range(len(state.edges)):
        if state.edges[e].is_selected != sight.wanted[e]:
            flip(state, e)
    recount(state)
    measure_rest(state, sight.rest)
    measure_shares(state, sight)
    for row in range(len(sight.roles)):
        if sight.roles[row] != NONE:
            read_role(state, sight, sight.roles[row], roles_out[first_role + row])
    for row in range(len(sight.edges)):
        if sight.edges[row] != NONE:
            read_edge(state, sight, sight.edges[row], edges_out[first_edge + row])
