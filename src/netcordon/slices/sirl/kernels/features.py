"""The features of the paper's models: a row for every node, raw or ranked."""

from math import inf

from netcordon.compiled import Record, Records, inline, inner
from netcordon.heap import pop, push
from netcordon.slices.kernels.prices import snap
from netcordon.slices.kernels.rules import may_host
from netcordon.slices.kernels.state import State
from netcordon.slices.sirl.kernels import sight as column
from netcordon.slices.sirl.kernels.sight import FIRST_FIXED, LARGEST, Sight

_PER_FUNCTION = 0.25  # Brings counts of functions near 1, like the other features.


@inline
def left(resource: Record) -> float:
    """Return what neither accepted slices nor the draft hold."""
    free: float = max(resource.capacity - resource.used - resource.taken, 0.0)
    return free


@inline
def importance(state: State, node: Record) -> float:
    """Sum, over a node's links, the free CPU of both ends over the links that touch that link."""
    total = 0.0
    for a in range(node.first_arc, node.end_arc):
        other = state.nodes[state.arcs[a].node]
        touching = node.end_arc - node.first_arc + other.end_arc - other.first_arc - 2
        total += (left(node) + left(other)) / max(touching, 1)
    return total


@inline
def of_links(state: State, gauge: Record, node: Record, code: int) -> float:
    total, taken, least, most = 0.0, 0.0, inf, 0.0
    for a in range(node.first_arc, node.end_arc):
        link = state.links[state.arcs[a].link]
        free = left(link)
        total, taken = total + free, taken + link.taken
        least, most = min(least, free), max(most, free)
    value: float = total * gauge.per_strength
    if code == column.CARRIED:
        value = taken * gauge.per_bandwidth
    elif code != column.BANDWIDTH:
        value = (most if code == column.WIDEST else min(least, most)) * gauge.per_bandwidth
    return value


@inline
def of_request(state: State, gauge: Record, wanted: Record, code: int) -> float:
    value = 0.0
    if code == column.CPU_ASKED:
        value = wanted.cpu * gauge.per_cpu
    elif code == column.BANDWIDTH_ASKED:
        value = wanted.bandwidth * gauge.per_bandwidth
    elif code == column.PENDING:
        value = (state.header[0].size - state.header[0].placed) * _PER_FUNCTION
    elif code == column.LIFETIME:
        value = gauge.stay
    elif wanted.end_tie > wanted.first_tie:
        tie = wanted.first_tie if code == column.MOST_ASKED else wanted.end_tie - 1
        value = state.ties[tie].bandwidth * gauge.per_bandwidth
    return value


@inline
def feature(state: State, sight: Sight, wanted: Record, host: int, code: int) -> float:
    """Return one feature of a node, over the network's largest capacity of that kind."""
    gauge, node, value = sight.gauge[0], state.nodes[host], 0.0
    if code >= FIRST_FIXED:
        value = sight.fixed[host, code - FIRST_FIXED]
    elif code >= column.CPU_ASKED:
        value = of_request(state, gauge, wanted, code)
    elif code == column.CPU:
        value = left(node) * gauge.per_cpu
    elif code == column.HOSTED:
        value = (node.functions + node.guests) * _PER_FUNCTION
    elif code == column.CAN_HOST:
        value = 1.0 if sight.is_open[host] else 0.0
    elif code == column.IMPORTANCE:
        value = importance(state, node) * gauge.per_cpu
    elif code == column.CHOSEN:
        value = 1.0 if node.guests > 0 else 0.0
    elif code == column.PEER_DEMAND:
        for t in range(wanted.first_tie, wanted.end_tie):
            if state.functions[state.ties[t].peer].host == host:
                value += state.ties[t].bandwidth * gauge.per_bandwidth
    else:
        value = of_links(state, gauge, node, code)
    return snap(value)


@inner
def write_ranks(heap: Records, count: int, features: Records, position: int) -> None:
    """Empty a heap of nodes into a column, as ranks over the node count. Ties take the lowest."""
    rank, previous = 0, -inf
    for place in range(count):
        if heap[0].cost > previous:
            rank, previous = place, heap[0].cost
        features[pop(heap, count - place), position] = rank / count


@inner
def see_all(state: State, sight: Sight, heap: Records, function: int) -> bool:
    """Describe every node as a host for a function, and return whether any is open to it."""
    count, wanted, is_any_open = len(state.nodes), state.functions[function], False
    sight.gauge[0].rows = count
    for host in range(count):
        sight.rows[host].host, sight.is_open[host] = host, may_host(state, function, host)
        is_any_open |= sight.is_open[host]
    for position in range(len(sight.columns)):
        for host in range(count):
            value = feature(state, sight, wanted, host, sight.columns[position])
            if sight.gauge[0].is_ranked:
                push(heap, host, value, host)
            else:
                sight.features[host, position] = min(value, LARGEST)
        if sight.gauge[0].is_ranked:
            write_ranks(heap, count, sight.features, position)
    return is_any_open
