"""A segment as columns of providers, one for each step, with what maintenance took away."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from netcordon.segments.plans import Edit, Segment
from netcordon.segments.services import Service

_SWEEPS = 4


def edited(edits: Sequence[Edit], action: str, ends: int) -> list[tuple[str, ...]]:
    """Return the nodes (one end) or links (two) that were added or removed, as text."""
    return [tuple(map(str, e.ends)) for e in edits if (e.action, len(e.ends)) == (action, ends)]


def columns_of(
    service: Service, segment: Segment, edits: Sequence[Edit], types: Mapping[str, str]
) -> list[list[str]]:
    """Return each step's providers, present and removed, in an order with few crossings.

    Edits do not say which step a removed provider had, so its links and its type tell. Those that
    fit no step any more are in one further column.
    """
    steps = len(service.steps)
    step_of = {str(node): step for step, nodes in enumerate(segment.steps) for node in nodes}
    links = [(str(a), str(b)) for a, b in segment.links] + edited(edits, "remove", 2)
    neighbours: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for source, target in links:
        neighbours[source].append((target, +1))
        neighbours[target].append((source, -1))

    fits = defaultdict(list)
    for position, step in enumerate(service.steps):
        fits[str(step.type)].append(position)
    removed = dict.fromkeys([*(name for (name,) in edited(edits, "remove", 1)), *neighbours])
    options = {name: fits[types[name]] if name in types else range(steps) for name in removed}
    step_of = {name: at[0] for name, at in options.items() if len(at) == 1} | step_of
    queue = list(step_of)
    for name in queue:
        for other, shift in neighbours[name]:
            if other not in step_of and step_of[name] + shift in options[other]:
                step_of[other] = step_of[name] + shift
                queue.append(other)

    columns: list[list[str]] = [[] for _ in range(steps + 1)]
    for name in step_of | removed:
        columns[step_of.get(name, steps)].append(name)
    _untangle(columns, neighbours)
    return columns if columns[-1] else columns[:-1]


def _untangle(columns: list[list[str]], neighbours: Mapping[str, list[tuple[str, int]]]) -> None:
    """Sort each column by the mean height of its nodes' neighbours, to and fro."""

    def heights(column: list[str]) -> dict[str, float]:
        return {name: (rank + 0.5) / len(column) for rank, name in enumerate(column)}

    height = {name: y for column in columns for name, y in heights(column).items()}
    for column in (columns + columns[::-1]) * _SWEEPS:
        column.sort(key=lambda name: fmean([height[n] for n, _ in neighbours[name]] or [1]))
        height |= heights(column)
