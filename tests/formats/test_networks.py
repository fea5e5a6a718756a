import json

import networkx as nx
import numpy as np
import pytest

from netcordon.errors import InputError
from netcordon.formats.networks import read_network, write_network

DOCUMENT = {
    "directed": False,
    "multigraph": False,
    "graph": {"name": "two cities"},
    "nodes": [
        {"id": "köln", "cpu": 0.1, "note": "half an emoji: \ud83d"},
        {"id": 10**20, "cpu": 64, "quarantined": True},
    ],
    "edges": [{"source": "köln", "target": 10**20, "bandwidth": 70, "latency": 2.5}],
    "trust": [{"source": 10**20, "target": "köln", "trust": 0.8}],
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "network.json"


def test_a_network_survives_a_round_trip(path):
    write_network(read_network(DOCUMENT), path)
    assert read_network(path).to_document() == DOCUMENT
    assert "köln" in path.read_text(encoding="utf-8")


def test_a_file_saved_on_windows_reads_the_same(path):
    path.write_text(json.dumps(DOCUMENT, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert read_network(str(path)).to_document() == DOCUMENT


def test_a_graph_may_hold_numpy_values(path):
    a, b = np.arange(2)
    graph = nx.Graph(trust=[{"source": a, "target": b, "trust": np.float32(0.5)}], year=np.int8(9))
    graph.add_node(a, cpu=np.int32(8), quarantined=np.True_, pos=np.array([1.0, 2.0]))
    graph.add_edge(a, b, bandwidth=np.float32(2.5))
    write_network(read_network(graph), path)
    assert read_network(path).to_document() == DOCUMENT | {
        "graph": {"year": 9},
        "nodes": [{"id": 0, "cpu": 8, "quarantined": True, "pos": [1, 2]}, {"id": 1}],
        "edges": [{"source": 0, "target": 1, "bandwidth": 2.5}],
        "trust": [{"source": 0, "target": 1, "trust": 0.5}],
    }


def test_an_attribute_that_json_cannot_hold_leaves_the_old_file(path):
    path.write_text("old")
    with pytest.raises(InputError, match="cannot be written as JSON"):
        write_network(read_network({"nodes": [{"id": 1, "tags": {"a"}}]}), path)
    assert path.read_text() == "old"


def test_other_objects_are_refused():
    with pytest.raises(InputError, match="a network is a path"):
        read_network([1, 2])
