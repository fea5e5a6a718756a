"""Building one request's placement step by step, with every step undoable."""

from math import inf

from netcordon.compiled import Record, Records, inline, inner, kernel
from netcordon.slices.kernels.paths import find_path
from netcordon.slices.kernels.prices import (
    host_price,
    link_price,
    snap,
    transit_price,
    update_prices,
)
from netcordon.slices.kernels.rules import room
from netcordon.slices.kernels.state import NONE, State

# Even a link that asks for no bandwidth should take a short path.
LEAST_WEIGHT = 0.02


@inline
def put(state: State, function: int, host: int) -> None:
    """Put a function on a host, with none of its links routed yet."""
    header, node = state.header[0], state.nodes[host]
    move = state.moves[header.placed]
    move.function, move.first_hop, move.before = function, header.hops, node.taken
    header.placed += 1
    move.peak, header.peak = header.peak, max(header.peak, node.transit)
    state.functions[function].host = host
    node.taken += state.functions[function].cpu
    node.guests += 1
    node.visits += 1


@inline
def take_hop(state: State, edge: int, link: int, node: int, bandwidth: float) -> None:
    """Extend a virtual link's path over a link to a node."""
    header = state.header[0]
    hop = state.hops[header.hops]
    hop.edge, hop.link, hop.node = edge, link, node
    hop.bandwidth, hop.before = bandwidth, state.links[link].taken
    header.hops += 1
    hop.peak, header.peak = header.peak, max(header.peak, state.nodes[node].transit)
    state.links[link].taken += bandwidth
    state.nodes[node].visits += 1


@inline
def undo_hops(state: State, keep: int) -> None:
    header = state.header[0]
    while header.hops > keep:
        header.hops -= 1
        hop = state.hops[header.hops]
        state.links[hop.link].taken = hop.before
        header.peak = hop.peak
        state.nodes[hop.node].visits -= 1


@inline
def undo(state: State, keep: int) -> None:
    """Take back all but the first `keep` functions placed, and their links."""
    header = state.header[0]
    while header.placed > keep:
        header.placed -= 1
        move = state.moves[header.placed]
        undo_hops(state, move.first_hop)
        node = state.nodes[state.functions[move.function].host]
        node.taken = move.before
        header.peak = move.peak
        node.guests -= 1
        node.visits -= 1
        state.functions[move.function].host = NONE


@inline
def take_path(state: State, tie: Record, end: int) -> float:
    """Take the path that ends at a label and return its cost, or infinity if it no longer fits."""
    start, cost = state.header[0].hops, 0.0
    label = state.labels[end]
    while label.parent != NONE:
        link = state.links[label.link]
        if room(link) < tie.bandwidth or state.header[0].hops == len(state.hops):
            undo_hops(state, start)
            return inf
        toward = state.labels[label.parent]
        cost += tie.weight * link_price(state, link, tie.bandwidth)
        if toward.parent != NONE:
            cost += transit_price(state, state.nodes[toward.node], tie)
        take_hop(state, tie.edge, label.link, toward.node, tie.bandwidth)
        label = toward
    return cost


@inner
def place(state: State, function: int, host: int, known: Records, budget: float) -> float:
    """Put a function on a host and route its links to placed peers, the heaviest first.

    `known` holds labels of paths already found for those links, or NONE. Return the cost, or
    infinity, with nothing changed, if the links do not fit within `budget`.
    """
    header, wanted = state.header[0], state.functions[function]
    cost = host_price(state, state.nodes[host], wanted)
    put(state, function, host)
    routed, labels = 0, header.labels
    for t in range(wanted.first_tie, wanted.end_tie):
        tie = state.ties[t]
        origin = state.functions[tie.peer].host
        if origin == NONE:
            continue
        is_known = routed < len(known) and known[routed] != NONE
        price = take_path(state, tie, known[routed]) if is_known else inf
        if price == inf:
            end = find_path(state, origin, host, tie, budget - cost)
            price = inf if end == NONE else take_path(state, tie, end)
            header.labels = labels
        cost += price
        routed += 1
        if cost >= budget:
            undo(state, header.placed - 1)
            return inf
    return cost


@inline
def add_tie(state: State, function: int, peer: int, edge: int, link: Record, unit: float) -> None:
    """Insert one end of a virtual link among a function's ties, keeping the heaviest first."""
    wanted = state.functions[function]
    slot = wanted.end_tie
    while slot > wanted.first_tie and state.ties[slot - 1].bandwidth < link.bandwidth:
        state.ties[slot] = state.ties[slot - 1]
        slot -= 1
    tie = state.ties[slot]
    tie.peer, tie.edge, tie.max_latency = peer, edge, link.max_latency
    tie.bandwidth, tie.weight = link.bandwidth, max(snap(link.bandwidth / unit), LEAST_WEIGHT)
    wanted.end_tie += 1
    wanted.bandwidth += tie.bandwidth
    wanted.weight += tie.weight


@kernel
def load(state: State, cpu: Records, links: Records, min_trust: float) -> None:
    """Discard the draft, and start an empty one for a request."""
    undo(state, 0)
    header = state.header[0]
    header.size, header.min_trust = len(cpu), min_trust
    for f in range(len(cpu)):
        state.functions[f].end_tie = 0
    for link in links:
        # A link from a function to itself needs no path, and so is no tie.
        state.functions[link.source].end_tie += link.source != link.target
        state.functions[link.target].end_tie += link.source != link.target
        header.bandwidth_asked += link.bandwidth
        header.links_asked += 1
    ties = 0
    for f in range(len(cpu)):
        function, degree = state.functions[f], state.functions[f].end_tie
        function.cpu, function.bandwidth, function.weight = cpu[f], 0.0, 0.0
        function.host = function.choices = NONE
        function.first_tie = function.end_tie = ties
        ties += degree
    # The floor keeps prices finite when nothing, or next to nothing, has been asked.
    unit = max(header.bandwidth_asked / max(header.links_asked, 1), 1e-100)
    for edge in range(len(links)):
        link = links[edge]
        if link.source != link.target:
            add_tie(state, link.source, link.target, edge, link, unit)
            add_tie(state, link.target, link.source, edge, link, unit)
    update_prices(state, unit)
