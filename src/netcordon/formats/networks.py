"""Networks in and out: which format a source is in, and that format's module.

Each module is imported only for its own files, so that reading JSON does not wait for NetworkX.
"""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from netcordon.errors import InputError
from netcordon.formats.files import (
    FolderReader,
    PathLike,
    is_folder,
    read_text,
    require_folder,
    write_files,
)
from netcordon.formats.json_text import ascii_json, json_records, parse_json
from netcordon.formats.virne import find_network
from netcordon.network.build import build_network
from netcordon.network.catalog import TOPOHUB_PREFIX, topohub_data
from netcordon.network.geography import KM_PER_MS
from netcordon.network.model import Network
from netcordon.network.supply import supply
from netcordon.ranges import RangeLike
from netcordon.validation import check_option

if TYPE_CHECKING:
    import networkx as nx

NetworkLike: TypeAlias = "Network | PathLike | Mapping[str, Any] | nx.Graph"
OutputFormat = Literal["json", "graphml", "csv"]

_SUFFIXES = {".json": "json", ".gml": "gml", ".graphml": "graphml", ".csv": "csv", ".tsv": "csv"}
# For a pipe, or a suffix that says nothing.
_OPENINGS = {"json": r"\A\s*([{\[]|\Z)", "graphml": r"\A\s*<", "gml": r"\bgraph\s*\["}
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def read_network(
    source: NetworkLike,
    *,
    cpu: RangeLike | None = None,
    bandwidth: RangeLike | None = None,
    lan: float | None = None,
    seed: int = 0,
) -> Network:
    """Return the network in a file, a folder, `topohub:KEY`, node-link data or a NetworkX graph.

    A file is node-link JSON, GML, GraphML or CSV; a folder holds CSV tables or a Virne dataset.
    A graph's trust is the list `graph.graph["trust"]`, with the records of the JSON format.

    `cpu` and `bandwidth` fill in only what is missing, each as a number or as `(low, high)` to draw
    from with `seed`. `lan` joins all nodes to a new switch at that many Mbit/s. The network's
    `notes` say what was merged, dropped, derived and supplied.

    >>> network = read_network("topohub:sndlib/polska", cpu=8, bandwidth=(50, 100))
    >>> len(network.ids), len(network.links), float(network.cpu.sum())
    (12, 18, 96.0)
    """
    return supply(_read(source), cpu=cpu, bandwidth=bandwidth, lan=lan, seed=seed)


def write_network(network: Network, path: PathLike, format: OutputFormat | None = None) -> None:
    """Write a network as canonical JSON, GraphML, or a folder of CSV tables.

    Unless `format` says otherwise, a path that ends in .graphml gets GraphML, and any other JSON.
    """
    path = Path(path)
    format = check_option("format", format or output_format(path, "json"), OutputFormat)
    document = network.to_document()
    if format == "csv":
        from netcordon.formats.csv_network import csv_files

        require_folder(path)
        write_files(csv_files(document, path, network.source), readable=True)
    elif format == "graphml":
        from netcordon.formats.graphml import graphml_text

        write_files({path: graphml_text(document, network.source)}, readable=True)
    else:
        write_files({path: json_records(document)}, readable=True)


def output_format(path: Path, otherwise: OutputFormat) -> OutputFormat:
    """Return the format that a path's suffix asks for."""
    match path.suffix.lower():
        case ".json":
            return "json"
        case ".graphml":
            return "graphml"
        case ".gml":
            raise InputError(f"{path}: GML is read but not written; use .graphml or .json")
    return otherwise


def _read(source: NetworkLike) -> Network:
    if isinstance(source, Network):
        return source
    if isinstance(source, Mapping):
        return build_network(source)
    if not isinstance(source, str | os.PathLike):
        from netcordon.formats.graphs import graph_data

        return build_network(graph_data(source))
    name = os.fspath(source)
    if name.startswith(TOPOHUB_PREFIX):
        return _read_topohub(name)
    if is_folder(name):
        return _read_folder(Path(name), name)
    if (suffix := Path(name).suffix.lower()) in _WORKBOOKS:
        raise InputError(f"{name}: workbooks are not read; save the sheet as CSV, in UTF-8")
    text, digest = read_text(name)
    opened = (kind for kind, opening in _OPENINGS.items() if re.search(opening, text[:4096]))
    return _parse(_SUFFIXES.get(suffix) or next(opened, "csv"), text, name, digest)


def _parse(kind: str, text: str, source: str, digest: str) -> Network:
    if kind == "csv":
        from netcordon.formats.csv_network import parse_csv

        return parse_csv(text, source, digest)
    if kind == "gml":
        from netcordon.formats.gml import parse_gml

        return build_network(parse_gml(text, source), source, digest)
    if kind == "graphml":
        from netcordon.formats.graphml import parse_graphml

        return build_network(parse_graphml(text, source), source, digest)
    return build_network(parse_json(text, source), source, digest)


def _read_folder(folder: Path, source: str) -> Network:
    from netcordon.formats.csv_network import read_csv_folder

    if network := read_csv_folder(folder, source):
        return network
    if path := find_network(folder):
        reader = FolderReader(folder)
        text = reader.read(path)
        return replace(_parse("gml", text, str(path), reader.digest), source=source)
    raise InputError(
        f"{source}: is a folder with no nodes.csv, links.csv or Virne's p_net.gml; give one that"
        " has them, or a network file"
    )


def _read_topohub(source: str) -> Network:
    data = topohub_data(source.removeprefix(TOPOHUB_PREFIX))
    network = build_network(data, source, hashlib.sha256(ascii_json(data).encode()).hexdigest())
    note = f"latency taken from distance, at {KM_PER_MS} km per ms: {len(data['edges'])}"
    return replace(network, notes=(note, *network.notes))
