import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netcordon.formats.networks import read_network, write_network

FORMATS = ["json", "graphml", "csv"]

TEXT = st.text("a07 '\"=-;,.<&\nü", max_size=4)
NUMBERS = st.integers(-(10**20), 10**20) | st.floats(-1e6, 1e6)
VALUES = st.recursive(st.none() | st.booleans() | NUMBERS | TEXT, st.lists, max_leaves=3)
NAMES = st.sampled_from(
    [
        "type",
        "address",
        "x",
        "power",
        "trust",
        "name",
        "ip",
        "CPU",
        "lat",
        "id_type",
        "a:json",
        "=a",
    ]
)
ATTRIBUTES = st.dictionaries(NAMES, VALUES, max_size=3)
IDS = st.integers(-2, 9) | st.sampled_from(
    ["1", "007", "NA", "=1+1", "'=x", "-2", "a;b", "a\nb", "id"]
)


def round_trip(document, folder, format):
    network = read_network(document)
    write_network(network, folder / format, format)
    return network.to_document(), read_network(folder / format).to_document()


@pytest.mark.parametrize("format", FORMATS)
def test_all_that_segments_read_survives(tmp_path, format):
    document = {
        "graph": {"radio": {"bandwidth_mhz": 10, "path_loss": 3.5, "noise_w": 1e-9}},
        "nodes": [
            {"id": 1, "cpu": 1.234, "type": 1, "address": "10.0.0.1", "x": -1.5, "y": 0},
            {"id": "2", "type": "1", "address": ["10.0.0.2", "fd00::2"], "power": 20},
            {"id": "007", "cpu": 0, "quarantined": True},
        ],
        "edges": [{"source": 1, "target": "2", "bandwidth": 1e-5}, {"source": "007", "target": 1}],
        "trust": [{"source": "2", "target": "007", "trust": 1 / 3}],
    }
    before, after = round_trip(document, tmp_path, format)
    assert json.dumps(after["edges"] + after["trust"]) == json.dumps(
        document["edges"] + document["trust"]
    )
    assert after == before


@pytest.mark.parametrize("format", FORMATS[1:])
@settings(max_examples=60)
@given(
    nodes=st.lists(
        st.tuples(IDS, ATTRIBUTES), min_size=2, max_size=3, unique_by=lambda n: str(n[0])
    ),
    graph=st.dictionaries(st.sampled_from(["name", "radio", "x"]), VALUES),
)
def test_any_ids_and_attributes_survive(tmp_path_factory, format, nodes, graph):
    pair = {"source": nodes[0][0], "target": nodes[1][0], "trust": 0.5}
    document = {
        "graph": graph,
        "nodes": [{"id": name} | attributes for name, attributes in nodes],
        "edges": [pair],
        "trust": [pair],
    }
    before, after = round_trip(document, tmp_path_factory.mktemp("trip"), format)
    assert after == before
