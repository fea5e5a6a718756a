"""A quick guess at what the rest of a draft will cost, by which partial placements are ranked."""

from math import inf

from netcordon.compiled import Record, Records, inline, inner
from netcordon.slices.kernels.prices import EXTRA_HOP, host_price, link_price
from netcordon.slices.kernels.rules import may_host, room
from netcordon.slices.kernels.state import NONE, State

DETOUR = 3.0 + EXTRA_HOP  # The expected price of a path to a host that is not adjacent.
_FUTURE_HOST = 0.5  # A guessed host may yet give way to a cheaper one.


@inline
def could_serve(state: State, function: int, host: int) -> bool:
    """Return whether a function may go on a host whose links could carry all of its traffic."""
    node = state.nodes[host]
    carries = node.spare + 1e-6 * node.strength >= state.functions[function].bandwidth
    return (carries or state.header[0].colocate) and may_host(state, function, host)


@inline
def open_ties(state: State, function: Record) -> tuple[int, float]:
    """Return how many of a function's links lead to unplaced peers, and their mean weight."""
    count, weight = 0, 0.0
    for t in range(function.first_tie, function.end_tie):
        if state.functions[state.ties[t].peer].host == NONE:
            count += 1
            weight += state.ties[t].weight
    return count, weight / max(count, 1)


@inline
def shortfall(function: Record, node: Record, open_count: int, open_weight: float) -> float:
    """Return the cost of the extra hops due when a function has more peers than its host has."""
    excess: int = (function.end_tie - function.first_tie) - (node.end_arc - node.first_arc)
    return EXTRA_HOP * open_weight * min(open_count, max(excess, 0))


@inline
def is_hemmed_in(state: State, function: Record) -> bool:
    """Return whether a placed function's host has too little room for its unrouted links."""
    needed = heaviest = widest = 0.0
    for t in range(function.first_tie, function.end_tie):
        if state.functions[state.ties[t].peer].host == NONE:
            needed += state.ties[t].bandwidth
            heaviest = max(heaviest, state.ties[t].bandwidth)
    node = state.nodes[function.host]
    for a in range(node.first_arc, node.end_arc):
        if needed <= 0 and widest >= heaviest:
            break
        free = room(state.links[state.arcs[a].link])
        needed -= free
        widest = max(widest, free)
    return needed > 0 or widest < heaviest


@inline
def next_door_cost(state: State, function: int, marks: Records, turn: int, round_: int) -> float:
    """Guess the cost of an unplaced function's links to placed peers, above one hop each.

    It claims, for this round, the free host that is adjacent to most of their weight.
    """
    wanted = state.functions[function]
    open_count, open_weight = open_ties(state, wanted)
    weight, best, best_saving = 0.0, NONE, 0.0
    for t in range(wanted.first_tie, wanted.end_tie):
        tie = state.ties[t]
        origin = state.functions[tie.peer].host
        if origin == NONE:
            continue
        weight += tie.weight
        for a in range(state.nodes[origin].first_arc, state.nodes[origin].end_arc):
            arc = state.arcs[a]
            link, mark, node = state.links[arc.link], marks[arc.node], state.nodes[arc.node]
            if room(link) < tie.bandwidth or mark.claimed == round_:
                continue
            if mark.turn != turn:
                mark.turn, mark.saving = turn, -inf
                if could_serve(state, function, arc.node):
                    mark.saving = -_FUTURE_HOST * host_price(state, node, wanted)
                    mark.saving -= shortfall(wanted, node, open_count, open_weight)
            mark.saving += tie.weight * (DETOUR - link_price(state, link, tie.bandwidth))
            if mark.saving > best_saving:
                best, best_saving = arc.node, mark.saving
    if best != NONE:
        marks[best].claimed = round_
    return weight * (DETOUR - 1) - best_saving


@inner
def outlook(state: State, upcoming: Records, marks: Records, stamp: int) -> tuple[float, float]:
    """Return the guessed cost of the upcoming functions: all of them, and all but the first.

    Both are infinite at a dead end. Stamps from `stamp` on, one for each function, must be unused.
    """
    header = state.header[0]
    if not header.colocate:
        for position in range(header.placed):
            if is_hemmed_in(state, state.functions[state.moves[position].function]):
                return inf, inf
    total = later = 0.0
    for position in range(len(upcoming)):
        cost = next_door_cost(state, upcoming[position], marks, stamp + position, stamp)
        total += cost
        later += cost if position > 0 else 0.0
    return total, later
