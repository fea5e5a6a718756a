"""Running totals for a replay, whose cost follows what changes and not the network's size."""

from collections import Counter
from collections.abc import Iterable, Sequence

SLACK = 1 + 1e-9

# Every float is a whole multiple of 2**-1074, so sums in this unit never drift.
_BITS = 1074
_ONE = 1 << _BITS


class Usage:
    """How much of each capacity is in use."""

    def __init__(self, capacities: Sequence[float]) -> None:
        self.capacities = capacities
        self._used = [0] * len(capacities)

    def change(self, demands: Iterable[tuple[int, float]], sign: int) -> None:
        """Take (+1) or return (-1) each demand, given with the position that it draws on."""
        for position, amount in demands:
            numerator, denominator = amount.as_integer_ratio()
            self._used[position] += (sign * numerator) << (_BITS + 1 - denominator.bit_length())

    def used(self, position: int) -> float:
        return self._used[position] / _ONE

    def overdrawn(self, position: int) -> bool:
        return self.used(position) > self.capacities[position] * SLACK


class Exposure:
    """How many active slices each node would take down: in `total`, and at the `worst` node."""

    def __init__(self, nodes: int) -> None:
        self.total = self.worst = 0
        self._slices = [0] * nodes
        self._nodes_with = Counter({0: nodes})

    def change(self, nodes: Iterable[int], sign: int) -> None:
        """Add (+1) or remove (-1) one slice that depends on these distinct nodes."""
        for node in nodes:
            self._nodes_with[self._slices[node]] -= 1
            self._slices[node] += sign
            self._nodes_with[self._slices[node]] += 1
            self.total += sign
            if self._nodes_with[self.worst + 1] or not self._nodes_with[self.worst]:
                self.worst += sign
