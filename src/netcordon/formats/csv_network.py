"""Networks as CSV: one table of hosts or of links, or a folder of nodes, links and trust."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from netcordon.errors import InputError
from netcordon.formats.csv_nodes import NODE_COLUMNS, doubts, node_records, read_nodes
from netcordon.formats.csv_table import (
    AMOUNT,
    SHARE,
    Column,
    Schema,
    Table,
    find_header,
    read_table,
)
from netcordon.formats.csv_text import csv_lines
from netcordon.formats.files import FolderReader
from netcordon.formats.flat import JSON_SUFFIX, columns, typed_names
from netcordon.formats.json_text import json_records, parse_json
from netcordon.network.build import build_network
from netcordon.network.model import Network
from netcordon.network.scores import with_scores
from netcordon.network.supply import NO_LINKS
from netcordon.validation import Id, suggest

_SETTINGS = "graph-attributes.json"
_ENDS = {"source": Column(("from", "src")), "target": Column(("to", "dst", "destination"))}
_LINK_COLUMNS = _ENDS | {
    "bandwidth": Column(("bw", "capacity"), AMOUNT, ("Mbit/s", "Mbps", "Mb/s", "Mbit")),
    "latency": Column((), AMOUNT, ("ms",)),
    "distance": Column(("dist",), AMOUNT, ("km",)),
}
_TABLES = {
    "nodes": (NODE_COLUMNS, ("id",)),
    "links": (_LINK_COLUMNS, (*_ENDS,)),
    "trust": (_ENDS | {"trust": Column(("trust score",), SHARE)}, (*_ENDS, "trust")),
}
_FILES = {"nodes.csv": "nodes", "links.csv": "links", "edges.csv": "links", "trust.csv": "trust"}
_WRITTEN = ("nodes.csv", "links.csv", "trust.csv")
FOLDER_FILES = (*_FILES, _SETTINGS)


def parse_csv(text: str, source: str, digest: str) -> Network:
    """Return the network in one table: of links if it has their columns, and else of hosts."""
    # With no header for either, the message should be about the kind that it is nearer to.
    half = not find_header(text, *_TABLES["nodes"]) and any(
        find_header(text, _LINK_COLUMNS, [end]) for end in _ENDS
    )
    kind = "links" if half or find_header(text, *_TABLES["links"]) else "nodes"
    table, path = read_table(text, source, *_TABLES[kind]), Path(source)
    # A trust.csv may lower what the scores give, so it must not be passed over in silence.
    notes = [
        f"not read: {name!r} beside it; give their folder instead, with the hosts in nodes.csv"
        for name in _tables_in(path.parent)
        if name != path.name and _FILES[name.lower()] != kind
    ]
    return _network({kind: table}, {}, source, digest, notes)


def read_csv_folder(folder: Path, source: str) -> Network | None:
    """Return the network in a folder of tables, or None if it has neither nodes nor links."""
    paths: dict[str, Path] = {}
    notes = []
    for path in sorted(folder.glob("*.[cC][sS][vV]")):
        if not (kind := _FILES.get(path.name.lower())):
            notes.append(f"not read: {path.name!r}{suggest(path.name, _FILES)}")
        elif paths.setdefault(kind, path) != path:
            raise InputError(f"{source}: has both {paths[kind].name} and {path.name}; keep one")
    if not paths.keys() & {"nodes", "links"}:
        return None
    reader = FolderReader(folder)
    tables = {
        kind: read_table(reader.read(path), str(path), *_TABLES[kind])
        for kind, path in paths.items()
    }
    extra = folder / _SETTINGS
    settings = parse_json(reader.read(extra), str(extra)) if extra.exists() else {}
    return _network(tables, settings, source, reader.digest, notes)


def _tables_in(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*.*") if path.name.lower() in _FILES)


def _network(
    tables: Mapping[str, Table], settings: Any, source: str, digest: str, notes: list[str]
) -> Network:
    for table in tables.values():
        name = "" if table.source == source else f"{Path(table.source).name}: "
        notes += [name + note for note in (*table.notes, *_unused_columns(table))]
    if "nodes" in tables:
        nodes, scores = read_nodes(tables["nodes"])
    else:
        pairs = zip(*map(tables["links"].filled, _ENDS), strict=True)
        names = dict.fromkeys(name for pair in pairs for name in pair)
        nodes, scores = [{"id": name} for name in typed_names(list(names))], None
    if not nodes:
        raise InputError(f"{source}: has no rows of nodes under its header; add them")
    notes += doubts(nodes, scores)
    ids = {str(node["id"]): node["id"] for node in nodes}
    if "trust" in tables:
        tables["trust"].filled("trust")
    data = {
        # Exports often list each link from both ends, which must not double its capacity.
        "directed": True,
        "graph": settings,
        "nodes": nodes,
        "edges": _pairs(tables.get("links"), ids),
        "trust": _pairs(tables.get("trust"), ids),
    }
    network = build_network(data, source, digest)
    if not data["edges"] and len(nodes) > 1 and "radio" not in network.graph:
        notes.append(NO_LINKS)
    network = replace(network, notes=(*notes, *network.notes))
    return network if scores is None else with_scores(network, scores)


def _unused_columns(table: Table) -> list[str]:
    """Report what a misspelt header would otherwise lose without a word."""
    absent = {name: column for name, column in table.schema.items() if name not in table.cells}
    hints = {name: _hint(name, absent) for name in table.cells if name not in table.schema}
    if table.schema is not NODE_COLUMNS:
        return [f"column {name!r} ignored{hint}" for name, hint in hints.items()]
    return [
        f"column {name!r} kept only as an attribute{hint}"
        for name, hint in hints.items()
        if hint and not name.endswith(JSON_SUFFIX)
    ]


def _hint(header: str, absent: Schema) -> str:
    hint = suggest(header, absent)
    # With its unit, or `bandwidth_gbps` would just be renamed, and be wrong by a thousand.
    units = [unit for name in absent if repr(name) in hint for unit in absent[name].units]
    return f"{hint} It must be in {units[0]}" if units else hint


def _pairs(table: Table | None, ids: Mapping[str, Id]) -> list[dict[str, Any]]:
    if table is None:
        return []
    values: dict[str, Sequence[Any]] = {}
    for end in _ENDS:
        try:
            values[end] = [ids[name] for name in table.filled(end)]
        except KeyError as unknown:
            name = unknown.args[0]
            fix = suggest(name, ids) or "; add it to the nodes, or correct the id"
            raise table.fault(end, name, f"is an unknown node{fix}") from None
    for name, column in table.schema.items():
        if column.limits and name in table.cells:
            values[name] = table.numbers(name)
    return [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]


def csv_files(document: Mapping[str, Any], folder: Path, source: str) -> dict[Path, Iterable[str]]:
    """Return the files that hold canonical node-link data, for `write_files`."""
    # Only a whole set can be an earlier output. Nobody named the others as files to replace.
    if (present := _tables_in(folder)) and present != sorted(_WRITTEN):
        raise InputError(
            f"{folder}: has tables of its own ({', '.join(present)}), which are not replaced;"
            " choose another folder"
        )
    nodes = node_records(document["nodes"], source)
    # Empty tables are written too, so that none is left from an earlier network.
    files: dict[Path, Iterable[str]] = {
        folder / "nodes.csv": _lines(nodes, [*dict.fromkeys(["id", "cpu", *columns(nodes)])]),
        folder / "links.csv": _lines(document["edges"], [*_ENDS, "bandwidth", "latency"]),
        folder / "trust.csv": _lines(document["trust"], [*_ENDS, "trust"]),
    }
    if document["graph"] or (folder / _SETTINGS).exists():
        files[folder / _SETTINGS] = (
            json_records(document["graph"]) if document["graph"] else ["{}\n"]
        )
    return files


def _lines(records: Sequence[Mapping[str, Any]], header: list[str]) -> Iterable[str]:
    return csv_lines(header, (map(record.get, header) for record in records))
