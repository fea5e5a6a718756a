"""Repairing the denoiser's predictions into valid plans, and keeping the best of each."""

from math import inf

from netcordon.compiled import Records, inline, inner, kernel
from netcordon.segments.kernels.anneal import link_worth, outcome
from netcordon.segments.kernels.selection import (
    begin_move,
    can_select,
    edge_at,
    prune,
    take_back,
    toggle,
)
from netcordon.segments.kernels.state import NONE, State
from netcordon.segments.kernels.utility import is_over, settle, value


@inline
def extend(state: State, scores: Records, rows: Records, first: int, end: int) -> int:
    """Select the best-scored edge that is possible in a range of rows, and return it or NONE."""
    best, best_score = NONE, -inf
    for e in rows[first:end]:
        if scores[e] > best_score and can_select(state, e):
            best, best_score = e, scores[e]
    if best != NONE:
        toggle(state, best)
    return best


@inner
def add_likeliest_chain(state: State, scores: Records, e: int) -> bool:
    """Select an edge, and the best-scored ones that join it to the segment or to its ends."""
    toggle(state, e)
    role = state.roles[state.edges[e].source]
    while role.ins == 0 and not role.is_first:
        added = extend(state, scores, state.incoming, role.first_in, role.end_in)
        if added == NONE:
            return False
        role = state.roles[state.edges[added].source]
    role = state.roles[state.edges[e].target]
    while role.outs == 0 and not role.is_last:
        added = extend(state, scores, state.outgoing, role.first_out, role.end_out)
        if added == NONE:
            return False
        role = state.roles[state.edges[added].target]
    return True


@kernel
def grow(state: State, order: Records, scores: Records, sure: float) -> None:
    """Add edges to a valid plan, in order, where they fit. A score of -inf shuts an edge out.

    An edge must also gain, unless its score is above `sure`.
    """
    for e in order:
        if state.edges[e].is_selected or not can_select(state, e):
            continue
        begin_move(state)
        s = state.roles[state.edges[e].source].service
        total = state.totals[s]
        bar = -inf if total.links == 0 or scores[e] > sure else total.value
        if add_likeliest_chain(state, scores, e):
            settle(state)
            total.value = value(state, s)
            if total.value > bar and not is_over(state, s):
                continue
        take_back(state)


@inner
def gather_region(state: State, differs: Records, siblings: Records, region: Records) -> int:
    """Follow the edges that differ from node to node, starting at `region[0]`. Return how many."""
    differs[region[0]], done, size = False, 0, 1
    while done < size:
        edge = state.edges[region[done]]
        done += 1
        for start in (edge.source, edge.target):
            r, is_round = start, False
            while not is_round:
                role = state.roles[r]
                ins = role.end_in - role.first_in
                for position in range(ins + role.end_out - role.first_out):
                    e = edge_at(state, role, position, ins)
                    if differs[e]:
                        region[size], differs[e] = e, False
                        size += 1
                r = siblings[r]
                is_round = r == start
    return size


@kernel
def merge(
    state: State,
    offer: Records,
    siblings: Records,
    tolerance: float,
    differs: Records,
    region: Records,
) -> None:
    """Take over another plan's edges in each region where that is valid and does better.

    A region may do worse by `tolerance`, in units of what one link is worth. `siblings` links the
    roles of each node in a ring.
    """
    for e in range(len(offer)):
        differs[e] = offer[e] != state.edges[e].is_selected
    for first in range(len(offer)):
        if not differs[first]:
            continue
        region[0] = first
        size = gather_region(state, differs, siblings, region)
        bar = -tolerance * link_worth(state, state.roles[state.edges[first].source].service)
        begin_move(state)
        for e in region[:size]:
            if state.edges[e].is_selected and not offer[e]:
                toggle(state, e)
        for e in region[:size]:
            if offer[e] and not state.edges[e].is_selected and can_select(state, e):
                toggle(state, e)
        prune(state)
        settle(state)
        gain, is_in_time = outcome(state)
        if not (is_in_time and gain >= bar):
            take_back(state)
