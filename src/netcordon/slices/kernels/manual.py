"""Single steps on a draft, for solvers that are written in Python."""

from math import inf

import numpy as np

from netcordon.compiled import Record, Records, compile_for, inner, kernel
from netcordon.slices.kernels.moves import place, put, take_hop, undo
from netcordon.slices.kernels.rules import bisect, may_host, room
from netcordon.slices.kernels.state import NONE, SLACK, WANTED_LINK, State

_NO_PATHS = np.zeros(0, np.int32)


@kernel
def mark_open_hosts(state: State, function: int, is_open: Records) -> None:
    for host in range(len(state.nodes)):
        is_open[host] = may_host(state, function, host)


@kernel
def assign(state: State, function: int, host: int) -> bool:
    """Place a function, with its links on their cheapest paths, if the rules allow it."""
    if state.functions[function].host != NONE or not may_host(state, function, host):
        return False
    state.header[0].labels = 0
    return place(state, function, host, _NO_PATHS, inf) < inf


@inner
def follow(state: State, tie: Record, source: int, target: int, steps: Records) -> bool:
    """Take a tie's path from the (edge, node) rows of `steps`, and say if it keeps the rules."""
    header = state.header[0]
    header.walk += 1
    here, delay = NONE, 0.0
    for row in range(len(steps)):
        if steps[row, 0] != tie.edge:
            continue
        node = steps[row, 1]
        if state.nodes[node].seen == header.walk or (here == NONE and node != source):
            return False
        state.nodes[node].seen = header.walk
        if here != NONE:
            arc = bisect(state.arcs, state.nodes[here].first_arc, state.nodes[here].end_arc, node)
            if arc == NONE or header.hops == len(state.hops):
                return False
            link = state.arcs[arc].link
            if room(state.links[link]) < tie.bandwidth:
                return False
            delay += state.links[link].latency
            take_hop(state, tie.edge, link, node, tie.bandwidth)
        here = node
    return here == target and delay <= tie.max_latency * SLACK


@kernel
def assign_along(state: State, function: int, host: int, links: Records, steps: Records) -> bool:
    """Place a function, with its links on the given paths, if the rules allow it."""
    wanted = state.functions[function]
    if wanted.host != NONE or not may_host(state, function, host):
        return False
    put(state, function, host)
    for t in range(wanted.first_tie, wanted.end_tie):
        tie = state.ties[t]
        source = state.functions[links[tie.edge].source].host
        target = state.functions[links[tie.edge].target].host
        if source != NONE and target != NONE and not follow(state, tie, source, target, steps):
            undo(state, state.header[0].placed - 1)
            return False
    return True


@kernel
def step_back(state: State) -> None:
    undo(state, max(state.header[0].placed - 1, 0))


def prepare(state: State) -> None:
    """Load or compile all of these now, so that no request waits for it."""
    compile_for(mark_open_hosts, state, 0, np.zeros(0, np.bool_))
    compile_for(assign, state, 0, 0)
    compile_for(assign_along, state, 0, 0, np.zeros(0, WANTED_LINK), np.zeros((0, 2), np.int64))
    compile_for(step_back, state)
