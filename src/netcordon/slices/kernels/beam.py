"""Beam search: place one function at a time, keeping the best few partial placements."""

from math import inf

from netcordon.compiled import Records, inline, inner, kernel
from netcordon.heap import pop, push
from netcordon.slices.kernels.candidates import LAST_RESORT, choose_order, rank_hosts, unavoidable
from netcordon.slices.kernels.moves import place, put, take_hop, undo
from netcordon.slices.kernels.outlook import outlook
from netcordon.slices.kernels.state import NONE, State
from netcordon.slices.kernels.workspace import Beam

ROOT = 0


@inner
def go_to(state: State, beam: Beam, entry: int, depth: int) -> None:
    """Make the draft an entry's partial placement, undoing only what the two do not share."""
    shared = depth
    while shared > 0 and (shared > state.header[0].placed or beam.applied[shared - 1] != entry):
        shared -= 1
        beam.applied[shared] = entry
        entry = beam.entries[entry].parent
    undo(state, shared)
    for position in range(shared, depth):
        step = beam.entries[beam.applied[position]]
        put(state, step.function, step.host)
        for h in range(step.first_hop, step.end_hop):
            hop = beam.hops[h]
            take_hop(state, hop.edge, hop.link, hop.node, hop.bandwidth)


@inline
def keep(state: State, beam: Beam, parent: int, cost: float, score: float, later: float) -> None:
    """Add the draft's last move to the level being built, in place of the worst if that is full."""
    progress, header = beam.progress[0], state.header[0]
    move = state.moves[header.placed - 1]
    if progress.entries == len(beam.entries) or progress.hops + header.hops > len(beam.hops):
        return
    entry = beam.entries[progress.entries]
    entry.cost, entry.score, entry.later, entry.parent = cost, score, later, parent
    entry.function, entry.host = move.function, state.functions[move.function].host
    entry.first_hop = progress.hops
    for h in range(move.first_hop, header.hops):
        beam.hops[progress.hops] = state.hops[h]
        progress.hops += 1
    entry.end_hop = progress.hops

    width = progress.width if header.placed < header.size else 1
    if progress.kept == width:
        pop(beam.kept, progress.kept)
        progress.kept -= 1
    push(beam.kept, progress.kept, -score, progress.entries)
    progress.kept += 1
    progress.entries += 1
    worst = -beam.kept[0].cost if progress.kept == width else inf
    progress.cutoff = min(progress.cutoff, score + beam.reach[0].margin, worst)


@inner
def expand(state: State, beam: Beam, parent: int, depth: int, shortlist: int) -> None:
    """Try the best hosts for the next function on top of one partial placement."""
    progress, reach, entry = beam.progress[0], beam.reach[0], beam.entries[parent]
    go_to(state, beam, parent, depth)
    function = beam.order[depth]
    least = unavoidable(state, state.functions[function])
    upcoming = beam.order[depth + 1 : min(depth + 1 + reach.horizon, state.header[0].size)]
    floor = entry.cost + entry.later
    hosts, walks = rank_hosts(state, beam, function, shortlist, progress.cutoff - floor)
    # Tries count only once the level has an entry, so that failures alone never end it.
    tries = reach.branch if depth > 0 else reach.starts
    while hosts > 0 and tries > 0 and floor + beam.ranked[0].cost < progress.cutoff:
        slot = pop(beam.ranked, hosts)
        hosts -= 1
        budget = progress.cutoff - floor + least
        price = place(state, function, beam.candidates[slot].host, beam.paths[slot, :walks], budget)
        if price < inf:
            cost = entry.cost + price - least
            rest, later = outlook(state, upcoming, beam.marks, progress.stamp + 1)
            progress.stamp += len(upcoming)
            if cost + rest < progress.cutoff:
                keep(state, beam, parent, cost, cost + rest, later)
            undo(state, depth)
        tries -= progress.kept > 0


@kernel
def search(state: State, beam: Beam, noise: Records, width: int, is_first: bool) -> bool:
    """Search once, and leave the draft at the best placement of the request found so far.

    `noise` scales each function's claim to go early. Return whether there is a placement.
    """
    progress, size = beam.progress[0], state.header[0].size
    undo(state, 0)
    if is_first:
        progress.entries, progress.hops, progress.best, progress.depth = ROOT + 1, 0, NONE, NONE
    choose_order(state, beam, noise)
    progress.width, beam.parents[0], count = width, ROOT, 1
    for depth in range(size):
        progress.kept, progress.cutoff = 0, inf
        for p in range(count + 1):
            # After all parents, and only if they all failed, the best one looks further afield.
            parent = beam.parents[p % count]
            if beam.entries[parent].score < progress.cutoff and (p < count or progress.kept == 0):
                shortlist = beam.reach[0].shortlist * (1 if p < count else LAST_RESORT)
                expand(state, beam, parent, depth, shortlist)
        count = progress.kept
        if count == 0:
            if depth > progress.depth:
                progress.depth, progress.stuck = depth, beam.order[depth]
            break
        for p in range(count):
            beam.parents[count - 1 - p] = pop(beam.kept, count - p)
    found = beam.parents[0]
    if count > 0 and (
        progress.best == NONE or beam.entries[found].cost < beam.entries[progress.best].cost
    ):
        progress.best = found
    go_to(state, beam, progress.best, 0 if progress.best == NONE else size)
    return progress.best != NONE  # type: ignore[no-any-return]
