import re

import pytest

from netcordon.errors import InputError
from netcordon.slices.requests import Request, VirtualNode, build_request, build_workload

NODE = {"id": "upf", "cpu": 7}
LINK = {"source": "upf", "target": "amf", "bandwidth": 0.5}
REQUEST = {
    "id": 1,
    "arrival": 0,
    "lifetime": 5,
    "nodes": [NODE | {"hosts": ["ber", 3]}, {"id": "amf", "cpu": 0}],
    "edges": [LINK],
}


def test_a_request_comes_back_as_it_was_given():
    assert build_request(REQUEST).to_document() == REQUEST


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"min_trst": 0.5}, "unknown key 'min_trst'; did you mean 'min_trust'?"),
        ({"edges": [LINK | {"latency": 3}]}, "unknown key 'latency'; did you mean 'max_latency'?"),
        ({"nodes": [{"id": "upf", "CPU": 1}]}, "nodes[0] ('upf'): unknown key 'CPU'; did you mean"),
        ({"nodes": [NODE | {"cpu": -1}]}, "cpu must be at least 0, not -1"),
        ({"nodes": [NODE | {"hosts": "ber"}]}, "hosts must be a list"),
        ({"nodes": [NODE | {"id": 1}, NODE | {"id": "1"}]}, "is repeated, in nodes 1 and 2"),
        ({"nodes": [NODE]}, "edges[0]: unknown node 'amf'"),
        ({"nodes": []}, "nodes needs at least 1 entry"),
        ({"nodes": [NODE] * 501}, "limit of 500"),
        ({"edges": [LINK] * 5001}, "limit of 5,000"),
        ({"arrival": float("nan")}, "arrival must be a finite number"),
        ({"lifetime": -2}, "lifetime must be at least 0"),
        ({"lifetime": None}, "the key 'lifetime' is missing"),
        ({"min_trust": 60}, "min_trust must be at most 1"),
        ({"id": "\ud800"}, "id must be a whole number or text"),
        ({"id": "1"}, "the id '1' is repeated from line 1"),
    ],
)
def test_a_fault_is_named_with_its_line(change, message):
    items = [("line 1", REQUEST), ("line 2", REQUEST | {"id": 2} | change)]
    with pytest.raises(InputError, match=f"^file, line 2: .*{re.escape(message)}"):
        build_workload(items, "file")


def test_a_request_built_by_hand_is_checked_too():
    with pytest.raises(InputError, match="must be at least 0"):
        build_request(Request(1, (VirtualNode("upf", -1),), ()))
