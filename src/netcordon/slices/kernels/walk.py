"""The one routing kernel: a walk that meets nodes in order of the cost of reaching them.

It is Dijkstra's algorithm over links with enough room, advanced one node at a time so that callers
stop as soon as they know enough. Under a latency limit, a dearer way to a node is also followed
if it is quicker, so a path within the limit is not missed.
"""

from math import inf

from netcordon.compiled import Record, inline
from netcordon.heap import pop, push
from netcordon.slices.kernels.prices import link_price, transit_price
from netcordon.slices.kernels.rules import room
from netcordon.slices.kernels.state import NONE, SLACK, State


@inline
def enqueue(state: State, cost: float, item: int) -> None:
    """Queue a label to be met, or, as its complement, to have its node's links followed."""
    push(state.queue, state.header[0].queued, cost, item)
    state.header[0].queued += 1


@inline
def add_label(state: State, node: int, link: int, parent: int, cost: float, delay: float) -> None:
    """Queue one way to reach a node, unless a way that is no dearer and no slower is known."""
    header, reached = state.header[0], state.nodes[node]
    if reached.seen != header.walk:
        reached.seen, reached.cost, reached.delay, reached.settled = header.walk, cost, delay, inf
    elif cost < reached.cost:
        reached.cost, reached.delay = cost, delay
    elif delay >= reached.delay or delay >= reached.settled:
        return
    if header.labels < len(state.labels):
        label = state.labels[header.labels]
        label.cost, label.delay = cost, delay
        label.node, label.link, label.parent = node, link, parent
        enqueue(state, cost, header.labels)
        header.labels += 1


@inline
def start_walk(state: State, origin: int) -> None:
    """Begin a walk. The labels of earlier walks stay readable until `header.labels` is lowered."""
    state.header[0].walk += 1
    state.header[0].queued = 0
    add_label(state, origin, NONE, NONE, 0.0, 0.0)


@inline
def follow_links(state: State, parent: int, so_far: float, tie: Record, budget: float) -> None:
    """Label the neighbours of a label's node."""
    label = state.labels[parent]
    node, limit = state.nodes[label.node], tie.max_latency * SLACK
    for a in range(node.first_arc, node.end_arc):
        arc = state.arcs[a]
        link = state.links[arc.link]
        if room(link) < tie.bandwidth:
            continue
        cost = so_far + tie.weight * link_price(state, link, tie.bandwidth)
        delay = label.delay + link.latency if limit < inf else 0.0
        if cost < budget and delay <= limit:
            add_label(state, arc.node, arc.link, parent, cost, delay)


@inline
def next_label(state: State, tie: Record, budget: float) -> int:
    """Return the cheapest way to the nearest node not yet met, or NONE if over `budget`."""
    header = state.header[0]
    while header.queued > 0 and state.queue[0].cost < budget:
        cost = state.queue[0].cost
        item = pop(state.queue, header.queued)
        header.queued -= 1
        if item < 0:
            follow_links(state, ~item, cost - tie.weight, tie, budget)
            continue
        label = state.labels[item]
        node = state.nodes[label.node]
        if label.delay >= node.settled:
            continue
        is_new, node.settled = node.settled == inf, label.delay
        # Its links wait until a further hop could be the cheapest; most walks end before that.
        # The nodes at a path's ends are paid for as hosts, so only those in between are charged.
        if label.parent == NONE:
            enqueue(state, tie.weight, ~item)
        elif node.end_arc - node.first_arc > 1:
            onward = cost + transit_price(state, node, tie) + tie.weight
            if onward < budget:
                enqueue(state, onward, ~item)
        if is_new:
            return item
    return NONE
