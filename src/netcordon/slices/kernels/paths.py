"""A path between two given hosts."""

from math import inf

from netcordon.compiled import Record, inline, inner
from netcordon.slices.kernels.state import NONE, SLACK, State
from netcordon.slices.kernels.walk import next_label, start_walk

_NEARBY = 192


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
        outward_walk = header.walk
        for _ in range(steps):
            label = next_label(state, tie, budget)
            if label == NONE or state.labels[label].node == goal:
                return label
            node = state.nodes[state.labels[label].node]
            node.met, node.way = outward_walk, label

        start_walk(state, goal)
        best, best_cost = NONE, inf
        for _ in range(steps):
            label = next_label(state, tie, min(budget, best_cost))
            if label == NONE:
                break
            inward = state.labels[label]
            node = state.nodes[inward.node]
            if node.met == outward_walk:
                outward = state.labels[node.way]
                is_quick = outward.delay + inward.delay <= tie.max_latency * SLACK
                if is_quick and outward.cost + inward.cost < best_cost:
                    best, best_cost = label, outward.cost + inward.cost
        if best != NONE:
            end = join(state, state.nodes[state.labels[best].node].way, best)
            if end != NONE:
                return end
        elif label == NONE:
            return NONE
        steps *= 4
