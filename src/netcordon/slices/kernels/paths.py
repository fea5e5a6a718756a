"""A path between two given hosts."""

from netcordon.compiled import Record, inline, inner
from netcordon.slices.kernels.state import NONE, SLACK, State
from netcordon.slices.kernels.walk import next_label, start_walk

_NEARBY = 192
_NO_PATH = -2


@inline
def passes_through(state: State, label: int, node: int) -> bool:
    while label != NONE and state.labels[label].node != node:
        label = state.labels[label].parent
    return label != NONE


@inline
def join(state: State, outward: int, inward: int) -> int:
    """Continue one label's path back along another's from the same node, unless it would loop."""
    header, end = state.header[0], outward
    while state.labels[inward].parent != NONE:
        link, inward = state.labels[inward].link, state.labels[inward].parent
        node = state.labels[inward].node
        if header.labels == len(state.labels) or passes_through(state, outward, node):
            return NONE
        label = state.labels[header.labels]
        label.node, label.link, label.parent = node, link, end
        end = header.labels
        header.labels += 1
    return end


@inline
def mark_ways(state: State, first_label: int) -> None:
    """Note the cheapest label on each node that the walk has seen, even if it is still queued."""
    header = state.header[0]
    for label in range(first_label, header.labels):
        node = state.nodes[state.labels[label].node]
        if state.labels[label].cost == node.cost:
            node.met, node.way = header.walk, label


@inline
def meet(state: State, goal: int, tie: Record, steps: int, budget: float, radius: float) -> int:
    """Walk back from a goal to the last walk, which has met all nodes within `radius`.

    Return the label of the cheapest meeting. Without one, return _NO_PATH if the budget ran out
    before the steps did, and NONE otherwise.
    """
    header = state.header[0]
    outward_walk, checked, best = header.walk, header.labels, NONE
    start_walk(state, goal)
    for _ in range(steps):
        # Each walk need only cover its part of the budget, with a hop to spare.
        is_over = next_label(state, tie, budget - radius + tie.weight) == NONE
        for label in range(checked, header.labels):
            inward = state.labels[label]
            node = state.nodes[inward.node]
            if node.met == outward_walk:
                outward = state.labels[node.way]
                is_quick = outward.delay + inward.delay <= tie.max_latency * SLACK
                if is_quick and outward.cost + inward.cost < budget:
                    best, budget = label, outward.cost + inward.cost
        checked = header.labels
        if is_over:
            return _NO_PATH if best == NONE else best
    return best


@inner
def find_path(state: State, origin: int, goal: int, tie: Record, budget: float) -> int:
    """Return the label that ends a path for a tie, or NONE if there is none within `budget`.

    A nearby goal gets the cheapest path. Otherwise walks from both ends, of growing length, take
    the cheapest place where they meet: two small neighbourhoods instead of most of the network.
    """
    header = state.header[0]
    steps, first_label = _NEARBY, header.labels
    while True:
        header.labels = first_label
        start_walk(state, origin)
        label = NONE
        for _ in range(steps):
            label = next_label(state, tie, budget)
            if label == NONE or state.labels[label].node == goal:
                return label
        mark_ways(state, first_label)
        inward = meet(state, goal, tie, steps, budget, state.labels[label].cost)
        if inward == _NO_PATH:
            return NONE
        if inward != NONE:
            end = join(state, state.nodes[state.labels[inward].node].way, inward)
            if end != NONE:
                return end
        steps *= 4
