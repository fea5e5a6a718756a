"""The features of `sirl-plus`: a few hosts near a function's peers, each tried and taken back."""

from math import inf, log1p

from netcordon.compiled import Record, Records, inline, inner
from netcordon.heap import pop
from netcordon.slices.kernels.candidates import LAST_RESORT, rank_hosts, unavoidable
from netcordon.slices.kernels.moves import place, undo
from netcordon.slices.kernels.outlook import open_ties, outlook, shortfall
from netcordon.slices.kernels.prices import SCRAP, exposure, hubness
from netcordon.slices.kernels.rules import room
from netcordon.slices.kernels.state import HOSTED, NONE, TRANSIT, State
from netcordon.slices.kernels.workspace import Beam
from netcordon.slices.sirl.kernels.sight import LARGEST, SLOTS, Feature, Sight

_TINY = 1e-300


@inline
def soft(value: float) -> float:
    """Compress a cost, so that small differences show and large ones do not swamp the rest."""
    return log1p(max(value, 0.0))


@inner
def ways_out(state: State, wanted: Record) -> tuple[float, int, float]:
    """Describe the links of a placed function's host, as its unrouted links will find them.

    Return the share of their room that those need; the number of doors, which are links wide
    enough for an average one that lead to no host of the draft; and the best door's hubness.
    """
    needed, count = 0.0, 0
    for t in range(wanted.first_tie, wanted.end_tie):
        if state.functions[state.ties[t].peer].host == NONE:
            needed, count = needed + state.ties[t].bandwidth, count + 1
    node, free, doors, best = state.nodes[wanted.host], _TINY, 0, 0.0
    for a in range(node.first_arc, node.end_arc):
        width, beyond = room(state.links[state.arcs[a].link]), state.nodes[state.arcs[a].node]
        free += max(width, 0.0)
        if width * count >= needed and beyond.guests == 0:
            doors, best = doors + 1, max(best, hubness(state, beyond))
    return min(needed / free, 1.0), doors, best


@inner
def describe(state: State, gauge: Record, function: int, row: Records) -> None:
    """Write the features that can be read off a draft whose last move placed `function`."""
    header, wanted = state.header[0], state.functions[function]
    node, worst = state.nodes[wanted.host], state.damage[TRANSIT].worst + 1
    routed = 0.0
    for h in range(state.moves[header.placed - 1].first_hop, header.hops):
        routed += state.hops[h].bandwidth * SCRAP * header.per_scrap
    worst_strain = lacking = unrouted = 0.0
    for f in range(header.size):
        other = state.functions[f]
        count, weight = open_ties(state, other)
        unrouted += other.weight if other.host == NONE else count * weight
        if other.host != NONE and count > 0:
            strain, doors, _ = ways_out(state, other)
            worst_strain = max(worst_strain, strain)
            lacking += weight * max(count - doors, 0)
    count, weight = open_ties(state, wanted)
    strain, doors, best_door = ways_out(state, wanted)
    cpu_left = max(room(node), 0.0)
    usual_cpu = (header.cpu_used + wanted.cpu) / (state.damage[HOSTED].total + 1)

    row[Feature.DETOURS] = soft(routed - unavoidable(state, wanted))
    row[Feature.CROWD] = node.transit / worst
    row[Feature.PEAK] = header.peak / worst
    row[Feature.HUBNESS] = 2 * hubness(state, node)
    row[Feature.SHORTFALL] = soft(shortfall(wanted, node, count, weight))
    row[Feature.DEGREE] = soft(node.end_arc - node.first_arc) / 2
    row[Feature.CPU_LEFT] = cpu_left / (node.capacity + _TINY)
    row[Feature.CPU_FITS] = cpu_left / (cpu_left + 2 * usual_cpu + _TINY)
    row[Feature.STRAIN] = 2 * strain
    row[Feature.DOORS] = soft(doors) / 2
    row[Feature.BEST_DOOR] = 2 * best_door
    row[Feature.WORST_STRAIN] = 2 * worst_strain
    row[Feature.DOORS_LACKING] = soft(lacking)
    row[Feature.PENDING] = soft(header.size - header.placed) / 2
    row[Feature.WEIGHT] = soft(wanted.weight) / 2
    row[Feature.UNROUTED] = soft(unrouted) / 3
    row[Feature.IS_FIRST] = header.placed == 1
    row[Feature.STAY] = soft(gauge.stay)
    row[Feature.CPU_LOAD] = header.cpu_used * gauge.per_cpu / len(state.nodes)
    row[Feature.SPENT] = soft(gauge.spent) / 2
    row[Feature.COLOCATE] = header.colocate


@inner
def try_hosts(state: State, beam: Beam, sight: Sight, function: int, wanted_hosts: int) -> None:
    """Fill rows with the cheapest hosts whose links can be routed and that hem no function in."""
    header, gauge, progress = state.header[0], sight.gauge[0], beam.progress[0]
    depth, least = header.placed, unavoidable(state, state.functions[function])
    upcoming = beam.order[depth + 1 : min(depth + 1 + beam.reach[0].horizon, header.size)]
    hosts, gauge.walks = rank_hosts(state, beam, function, wanted_hosts, inf)
    for tried in range(hosts):
        if gauge.rows == SLOTS or (gauge.rows > 0 and tried >= 2 * SLOTS):
            break
        candidate = pop(beam.ranked, hosts - tried)
        host = beam.candidates[candidate].host
        exposed = exposure(state, state.nodes[host])
        price = place(state, function, host, beam.paths[candidate, : gauge.walks], inf)
        if price == inf:
            continue
        rest, later = outlook(state, upcoming, beam.marks, progress.stamp + 1)
        progress.stamp += len(upcoming)
        if rest < inf:
            listed, row = sight.rows[gauge.rows], sight.features[gauge.rows]
            listed.host, listed.candidate, listed.score = host, candidate, price + rest
            row[Feature.PRICE] = soft(price - least)
            row[Feature.OUTLOOK] = soft(rest)
            row[Feature.LATER] = soft(later)
            row[Feature.EXPOSURE] = soft(exposed)
            describe(state, gauge, function, row)
            gauge.rows += 1
        undo(state, depth)


@inner
def see_shortlist(state: State, beam: Beam, sight: Sight, function: int) -> bool:
    """Describe up to SLOTS hosts for a function, and return whether there is any."""
    gauge = sight.gauge[0]
    gauge.rows = 0
    for widening in (1, LAST_RESORT):
        if gauge.rows == 0:
            try_hosts(state, beam, sight, function, beam.reach[0].shortlist * widening)
    best = inf
    for slot in range(gauge.rows):
        best = min(best, sight.rows[slot].score)
    for slot in range(SLOTS):
        row, sight.is_open[slot] = sight.features[slot], slot < gauge.rows
        regret = sight.rows[slot].score - best
        row[Feature.REGRET] = regret / 2
        row[Feature.LOG_REGRET] = soft(regret)
        for position in range(len(row)):
            row[position] = min(max(row[position], 0.0), LARGEST) if slot < gauge.rows else 0.0
    return gauge.rows > 0  # type: ignore[no-any-return]
