"""The quickest physical paths of a wired network."""

from math import inf

from numpy import float64, int32, int64

from netcordon.compiled import Records, kernel, layout
from netcordon.heap import pop, push

WIRE = layout(node=int32, seconds=float64, delay=float64)
STOP = layout(seen=int64, done=int64, wanted=int64, seconds=float64, delay=float64)


@kernel
def quickest_paths(
    starts: Records, wires: Records, pairs: Records, stops: Records, queue: Records, out: Records
) -> None:
    """Write the seconds and the fixed delay of each pair's path. Pairs are sorted by sender.

    It is one Dijkstra search for each sender, which ends when its receivers are reached. Of paths
    that tie, the one with the least delay wins.
    """
    first = 0
    while first < len(pairs):
        sender, end, search = pairs[first, 0], first, first + 1
        while end < len(pairs) and pairs[end, 0] == sender:
            stops[pairs[end, 1]].wanted = search
            end += 1
        stops[sender].seen, stops[sender].seconds, stops[sender].delay = search, 0.0, 0.0
        push(queue, 0, 0.0, sender)
        queued, waiting = 1, end - first
        while queued > 0 and waiting > 0:
            node = pop(queue, queued)
            queued -= 1
            here = stops[node]
            if here.done == search:
                continue
            here.done = search
            waiting -= here.wanted == search
            for wire in wires[starts[node] : starts[node + 1]]:
                there = stops[wire.node]
                way = (here.seconds + wire.seconds, here.delay + wire.delay)
                if there.seen != search or way < (there.seconds, there.delay):
                    there.seen, there.seconds, there.delay = search, way[0], way[1]
                    push(queue, queued, way[0], wire.node)
                    queued += 1
        for row in range(first, end):
            there = stops[pairs[row, 1]]
            is_reached = there.done == search
            out[row, 0] = there.seconds if is_reached else inf
            out[row, 1] = there.delay if is_reached else 0.0
        first = end
