"""NetworkX graphs as node-link data."""

import reprlib
from collections.abc import Mapping
from typing import Any

import networkx as nx

from netcordon.errors import InputError
from netcordon.validation import plain_scalar


def graph_data(graph: nx.Graph) -> dict[str, Any]:
    """Return any kind of graph as node-link data, with `graph.graph["trust"]` as its trust."""
    if not isinstance(graph, nx.Graph):
        raise InputError(
            f"a network is a path, node-link data or a NetworkX graph, not {reprlib.repr(graph)}"
        )
    trust = graph.graph.get("trust", [])
    return {
        "directed": graph.is_directed(),
        "graph": {key: value for key, value in graph.graph.items() if key != "trust"},
        "nodes": [_plain(data | {"id": node}) for node, data in graph.nodes(data=True)],
        "edges": [_plain(d | {"source": a, "target": b}) for a, b, d in graph.edges(data=True)],
        "trust": [_plain(pair) for pair in trust] if isinstance(trust, list) else trust,
    }


def _plain(record: Any) -> Any:
    if not isinstance(record, Mapping):
        return record  # For validation to refuse.
    return {key: plain_scalar(value) for key, value in record.items()}
