"""Anyone's placements as JSON Lines, checked for form but not yet against the rules."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import StrictBool, StrictStr, TypeAdapter

from netcordon.errors import InputError
from netcordon.formats.files import PathLike
from netcordon.formats.json_text import read_items
from netcordon.slices.requests import Placement
from netcordon.validation import Id, validate

PlacementsLike = PathLike | Iterable[Placement | Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class PlacedNode:
    """A virtual node and its host."""

    id: Id
    host: Id


@dataclass(frozen=True, slots=True)
class RoutedLink:
    """A virtual link and the nodes along its path."""

    source: Id
    target: Id
    path: tuple[Id, ...]


@dataclass(frozen=True, slots=True)
class PlacementLine:
    """The decision on one request. Other keys are ignored, as other tools may add their own."""

    id: Id
    accepted: StrictBool
    nodes: tuple[PlacedNode, ...] | None = None
    edges: tuple[RoutedLink, ...] | None = None
    reason: StrictStr | None = None
    cause: Any = None


_LINE = TypeAdapter(PlacementLine)


def read_placement_lines(source: PlacementsLike) -> Iterator[tuple[str, PlacementLine]]:
    """Yield each placement in a file or an iterable, after its place for messages."""
    items, name, _ = read_items(source, "placements")
    for place, data in items:
        where = f"{name}, {place}"
        line = validate(_LINE, data.to_document() if isinstance(data, Placement) else data, where)
        if line.accepted and (line.nodes is None or line.edges is None):
            key = "nodes" if line.nodes is None else "edges"
            raise InputError(f"{where}: the key {key!r} is missing; an accepted request needs it")
        yield where, line
