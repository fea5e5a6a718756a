"""A table of hosts, and the cells that read back as the same hosts."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from unicodedata import normalize

import numpy as np

from netcordon.errors import InputError
from netcordon.formats.csv_table import AMOUNT, NUMBER, SHARE, Column, Table, known_columns
from netcordon.formats.flat import ID_TYPE, JSON_SUFFIX, flatten_nodes, restore_nodes, typed_names
from netcordon.network.model import Floats

NODE_COLUMNS = {
    "id": Column(("node id", "host id", "node", "host", "hostname", "name")),
    ID_TYPE: Column(),
    "type": Column(),
    "cpu": Column(limits=AMOUNT),
    "address": Column(("addresses", "ip", "ip address", "ip addresses")),
    "trust": Column(("trust score",), SHARE),
    "quarantined": Column(("quarantine",)),
    "x": Column(limits=NUMBER, units=("m",)),
    "y": Column(limits=NUMBER, units=("m",)),
    "power": Column(limits=AMOUNT, units=("W",)),
    # Each spelling keeps its name, so that a Topology Zoo file converts to plain columns.
    **dict.fromkeys(("lon", "lng", "Longitude"), Column(limits=(-180, 180))),
    **dict.fromkeys(("lat", "Latitude"), Column(limits=(-90, 90))),
}

_ADDRESS = re.compile(r"[^\s,;|]+")
_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.IGNORECASE)
_MAX_CELL = 100_000  # Within what the csv module reads.


def read_nodes(table: Table) -> tuple[list[dict[str, Any]], Floats | None]:
    """Return a table's nodes, and their trust scores if it has any."""
    rows: dict[str, int] = {}
    for row, name in enumerate(table.filled("id")):
        if (first := rows.setdefault(name, row)) != row:
            raise InputError(
                f"{table.where(row)}: the id {name!r} is repeated from line {table.lines[first]};"
                " give each host one row, with all its addresses in one cell"
            )
    is_declared = any(table.cells.get(ID_TYPE, ())[-1:])
    if len(rows) > 1 and not is_declared and _TOTAL.fullmatch(last := table.cells["id"][-1]):
        raise table.fault(
            "id", last, "looks like a row of totals; remove it, or if a host, move it up"
        )
    values = {name: _values(table, name) for name in table.cells}
    scores = np.array(values.pop("trust", []), dtype=np.float64)
    nodes = [
        {name: value for name, value in zip(values, row, strict=True) if value is not None}
        for row in zip(*values.values(), strict=True)
    ]
    nodes = restore_nodes(nodes, [table.where(row) for row in range(len(nodes))])
    return nodes, None if np.isnan(scores).all() else scores


def doubts(nodes: Sequence[Mapping[str, Any]], scores: Floats | None) -> list[str]:
    """Return notes on nodes that are valid but may be slips: a footer, or a name typed two ways."""
    notes = []
    bare = [
        node["id"]
        for row, node in enumerate(nodes)
        if len(node) == 1 and (scores is None or np.isnan(scores[row]))
    ]
    if 0 < len(bare) < len(nodes):
        notes.append(f"rows with only an id, read as nodes, such as {bare[-1]!r}: {len(bare)}")
    if totals := [node["id"] for node in nodes if _TOTAL.fullmatch(str(node["id"]))]:
        notes.append(f"{totals[0]!r} is read as a node; remove its row if it holds totals")
    for key in ("id", "type"):
        spellings: dict[str, str] = {}
        for name in (str(node[key]) for node in nodes if key in node):
            loose = normalize("NFKC", name).casefold().rstrip(".")
            if (first := spellings.setdefault(loose, name)) != name:
                notes.append(f"the {key}s {first!r} and {name!r} look alike, but are kept apart")
                break
    return notes


def _values(table: Table, name: str) -> Sequence[Any]:
    cells = table.cells[name]
    if NODE_COLUMNS.get(name, Column()).limits:
        return table.numbers(name)
    if name == "quarantined":
        return [flag or None for flag in table.flags(name)]
    if name == "address":
        lists = map(_ADDRESS.findall, cells)
        return [found[0] if len(found) == 1 else found or None for found in lists]
    if name in ("id", ID_TYPE) or name.endswith(JSON_SUFFIX):
        return [cell or None for cell in cells]
    texts = [cell for cell in cells if cell]
    typed = dict(zip(texts, typed_names(texts), strict=True))
    return [typed.get(cell) for cell in cells]


def node_records(nodes: Sequence[Mapping[str, Any]], source: str) -> list[dict[str, Any]]:
    """Return canonical nodes as the records of a table that reads back the same."""
    records = [
        {name: _cell(value) for name, value in node.items()} for node in flatten_nodes(nodes, _fits)
    ]
    if _TOTAL.fullmatch(str(records[-1]["id"])):  # Or it would be refused as a row of totals.
        records[-1][ID_TYPE] = "text"
    for record in records:
        for name, cell in record.items():
            if isinstance(cell, str) and not (_holds(cell) and _holds(name)):
                raise InputError(
                    f"{source}: node {record['id']!r}: a CSV cell cannot hold its {name!r}, which"
                    " is too long or has spaces at an end; change it, or write JSON"
                )
    return records


def _fits(name: str, values: list[Any]) -> bool:
    """Return whether a column reads back as it is, by reading it back."""
    # Beside `id`, so that `name` stays a name. A `trust` attribute must not turn into scores.
    read_as = known_columns(["id", name], NODE_COLUMNS).get(1, name)
    if read_as != name or name == "trust" or not _holds(name):
        return False
    if not all(isinstance(value, str | int | float | list) for value in values):
        return False
    cells = [str(_cell(value)) for value in values]
    with suppress(InputError):
        table = Table("", NODE_COLUMNS, {name: cells}, range(len(cells)))
        return all(map(_holds, cells)) and _values(table, name) == values
    return False


def _cell(value: Any) -> Any:
    return " ".join(map(str, value)) if isinstance(value, list) else value


def _holds(text: str) -> bool:
    unpaired = any("\ud800" <= character <= "\udfff" for character in text)
    return 0 < len(text) <= _MAX_CELL and text == text.strip() and not unpaired
