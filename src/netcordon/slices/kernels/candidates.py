"""Which function to place next, and which hosts are worth trying for it."""

from math import inf

from netcordon.compiled import Record, Records, inline, inner
from netcordon.heap import push
from netcordon.slices.kernels.outlook import could_serve, open_ties, shortfall
from netcordon.slices.kernels.prices import host_price
from netcordon.slices.kernels.state import NONE, State
from netcordon.slices.kernels.walk import next_label, start_walk
from netcordon.slices.kernels.workspace import WALKS, Beam

_OWN_WEIGHT = 0.3
_TIE_BREAK = 1e-9
_PINNED = 3
# Once it has found a host, a search for more gives up after this many nodes for each one wanted.
_PATIENCE = 8
# When no host on a shortlist will do, a list this many times as long is tried.
LAST_RESORT = 8


@inner
def choose_order(state: State, beam: Beam, noise: Records) -> None:
    """Order the functions so that each is the one most heavily tied to those before it.

    Those with hardly a choice of host go first, so that the rest gather around them. That
    leaves gaps to close between them, which a search that must `grow` avoids.
    """
    size, grow = state.header[0].size, beam.reach[0].grow
    for f in range(size):
        beam.order[f], beam.pull[f] = (
            f,
            (_TIE_BREAK if grow else _OWN_WEIGHT) * state.functions[f].weight,
        )
    for position in range(size):
        best, best_key = position, (inf, inf)
        for other in range(position, size):
            f = beam.order[other]
            choices = state.functions[f].choices
            is_urgent = choices != NONE and (position == 0 or (choices <= _PINNED and not grow))
            key = (float(choices) if is_urgent else inf, -beam.pull[f] * noise[f])
            if key < best_key:
                best, best_key = other, key
        chosen = beam.order[best]
        beam.order[best], beam.order[position] = beam.order[position], chosen
        for t in range(state.functions[chosen].first_tie, state.functions[chosen].end_tie):
            beam.pull[state.ties[t].peer] += state.ties[t].weight


@inline
def enlist(state: State, beam: Beam, function: Record, host: int, slot: int) -> None:
    candidate, node = beam.candidates[slot], state.nodes[host]
    open_count, open_weight = open_ties(state, function)
    candidate.host, candidate.walks = host, 0
    candidate.cost = host_price(state, node, function)
    candidate.cost += shortfall(function, node, open_count, open_weight)
    beam.marks[host].listed, beam.marks[host].slot = beam.progress[0].stamp, slot


@inner
def sample_hosts(state: State, beam: Beam, function: int, wanted: int) -> int:
    """Enlist hosts from anywhere, going on from where the last sample ended. Return how many."""
    progress, listed = beam.progress[0], state.functions[function]
    pool = len(state.nodes) if listed.choices == NONE else listed.choices
    turn, count = progress.cursor % max(pool, 1), 0
    for looked in range(pool):
        if count == wanted or (count > 0 and looked > _PATIENCE * wanted):
            break
        turn = turn + 1 if turn + 1 < pool else 0
        progress.cursor += 1
        is_free = listed.choices == NONE
        host = beam.shuffled[turn] if is_free else state.choices[listed.first_choice + turn].node
        if could_serve(state, function, host):
            enlist(state, beam, listed, host, count)
            count += 1
    return count


@inline
def least_cost(state: State, tie: Record) -> float:
    """Return the cost that no placement of a link can avoid."""
    return 0.0 if state.header[0].colocate else tie.weight


@inline
def unavoidable(state: State, wanted: Record) -> float:
    """Return the cost of a function's links to placed peers if each took the shortest way."""
    cost = 0.0
    for t in range(wanted.first_tie, wanted.end_tie):
        if state.functions[state.ties[t].peer].host != NONE:
            cost += least_cost(state, state.ties[t])
    return cost


@inline
def defer(beam: Beam, count: int, walks: int, cost: float) -> tuple[int, float]:
    """Let the candidates pass a walk that ended short of them all. They are routed when tried.

    Return how many there are, and the cost of the cheapest.
    """
    passed, cheapest = 0, inf
    for slot in range(count):
        candidate = beam.candidates[slot]
        if candidate.walks == walks:
            candidate.cost += cost
            beam.paths[slot, walks], candidate.walks = NONE, walks + 1
            passed, cheapest = passed + 1, min(cheapest, candidate.cost)
    return passed, cheapest


@inner
def rank_hosts(
    state: State, beam: Beam, function: int, shortlist: int, budget: float
) -> tuple[int, int]:
    """Heap the hosts that a function's links could reach for less than `budget` in `beam.ranked`.

    The walk for its heaviest link finds the nearest hosts, and each further walk adds its cost to
    those that it meets. Return the number of hosts and the number of walks.
    """
    progress, wanted = beam.progress[0], state.functions[function]
    progress.stamp += 1
    state.header[0].labels = 0
    is_rootless = open_ties(state, wanted)[0] == wanted.end_tie - wanted.first_tie
    is_sampled = is_rootless or 0 <= wanted.choices <= shortlist
    sample = beam.reach[0].roots if is_rootless else shortlist
    count = sample_hosts(state, beam, function, sample) if is_sampled else 0
    alive, walks, cheapest = count if is_sampled else shortlist, 0, 0.0
    spread = beam.reach[0].spread if shortlist == beam.reach[0].shortlist else inf
    for t in range(wanted.first_tie, wanted.end_tie):
        tie = state.ties[t]
        origin = state.functions[tie.peer].host
        if origin == NONE or walks == WALKS:
            continue
        start_walk(state, origin)
        least = least_cost(state, tie)
        head_start = cheapest - least
        met, looked, cheapest, label = 0, 0, inf, NONE
        while alive > 0 and (count == 0 or looked < _PATIENCE * shortlist):
            label = next_label(state, tie, min(budget, cheapest + spread) - head_start)
            if label == NONE:
                break
            looked += 1
            host = state.labels[label].node
            if walks == 0 and not is_sampled and could_serve(state, function, host):
                enlist(state, beam, wanted, host, count)
                count += 1
            mark = beam.marks[host]
            candidate = beam.candidates[mark.slot]
            if mark.listed == progress.stamp and candidate.walks == walks:
                alive -= 1
                candidate.cost += state.labels[label].cost - least
                if candidate.cost < budget:
                    beam.paths[mark.slot, walks], candidate.walks = label, walks + 1
                    met, cheapest = met + 1, min(cheapest, candidate.cost)
        if met == 0 and label != NONE and alive > 0:
            met, cheapest = defer(beam, count, walks, state.labels[label].cost - least)
        alive, walks = met, walks + 1
        if met == 0:
            return 0, walks
    ranked = 0
    for slot in range(count):
        if beam.candidates[slot].walks == walks:
            push(beam.ranked, ranked, beam.candidates[slot].cost, slot)
            ranked += 1
    return ranked, walks
