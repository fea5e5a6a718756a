"""Networks from files and from NetworkX graphs."""

import os
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from netcordon.errors import InputError
from netcordon.formats.files import PathLike, read_text, write_files
from netcordon.formats.json_text import json_records, parse_json
from netcordon.network.build import build_network
from netcordon.network.model import Network
from netcordon.network.supply import supply
from netcordon.ranges import RangeLike
from netcordon.validation import plain_scalar

if TYPE_CHECKING:
    import networkx as nx

NetworkLike: TypeAlias = "Network | PathLike | Mapping[str, Any] | nx.Graph"


def read_network(
    source: NetworkLike,
    *,
    cpu: RangeLike | None = None,
    bandwidth: RangeLike | None = None,
    lan: float | None = None,
    seed: int = 0,
) -> Network:
    """Return the network in a node-link JSON file, in node-link data or in a NetworkX graph.

    A graph's trust is the list `graph.graph["trust"]`, with the records of the file format.
    """
    return supply(_read(source), cpu=cpu, bandwidth=bandwidth, lan=lan, seed=seed)


def _read(source: NetworkLike) -> Network:
    if isinstance(source, Network):
        return source
    if isinstance(source, str | os.PathLike):
        text, digest = read_text(source)
        return build_network(parse_json(text, str(source)), str(source), digest)
    return build_network(source if isinstance(source, Mapping) else _graph_document(source))


def write_network(network: Network, path: PathLike) -> None:
    """Write a network as canonical node-link JSON."""
    write_files({Path(path): json_records(network.to_document())}, readable=True)


def _graph_document(graph: "nx.Graph") -> dict[str, Any]:
    import networkx as nx

    if not isinstance(graph, nx.Graph):
        raise InputError(
            f"a network is a path, node-link data or a NetworkX graph, not {reprlib.repr(graph)}"
        )

    def plain(record: Any) -> Any:
        if not isinstance(record, Mapping):
            return record  # For validation to refuse.
        return {key: plain_scalar(value) for key, value in record.items()}

    trust = graph.graph.get("trust", [])
    return {
        "directed": graph.is_directed(),
        "graph": {key: value for key, value in graph.graph.items() if key != "trust"},
        "nodes": [plain(data | {"id": node}) for node, data in graph.nodes(data=True)],
        "edges": [plain(d | {"source": a, "target": b}) for a, b, d in graph.edges(data=True)],
        "trust": [plain(pair) for pair in trust] if isinstance(trust, list) else trust,
    }
