"""A binary heap of (cost, item) records, the cheapest on top. The caller keeps its size."""

import numpy as np

from netcordon.compiled import Records, inline, layout

QUEUED = layout(cost=np.float64, item=np.int32)


@inline
def push(heap: Records, size: int, cost: float, item: int) -> None:
    """Add an item to a heap that holds `size` of them."""
    place = size
    while place > 0 and heap[(place - 1) >> 1].cost > cost:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place].cost, heap[place].item = cost, item


@inline
def pop(heap: Records, size: int) -> int:
    """Remove and return the cheapest item of a heap that holds `size` of them."""
    cheapest: int = heap[0].item
    last, place = size - 1, 0
    while 2 * place + 1 < last:
        child = 2 * place + 1
        child += heap[child + 1].cost < heap[child].cost
        if heap[child].cost >= heap[last].cost:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = heap[last]
    return cheapest
