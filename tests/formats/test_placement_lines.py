import json
import re

import pytest

from netcordon.errors import InputError
from netcordon.formats.placement_lines import PlacedNode, read_placement_lines
from netcordon.slices.requests import Placement, Request, VirtualNode

LINE = {"id": 1, "accepted": True, "nodes": [{"id": "upf", "host": "ber"}], "edges": []}


def test_objects_and_lines_with_extra_keys_read_the_same():
    placement = Placement(Request(1, (VirtualNode("upf", 1),), ()), {"upf": "ber"}, [])
    (_, first), (_, second) = read_placement_lines([placement, LINE | {"seconds": 0.1}])
    assert first == second
    assert first.nodes == (PlacedNode("upf", "ber"),)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ([LINE], "must be an object"),
        ({"id": 1}, "the key 'accepted' is missing"),
        ({"id": 1, "accepted": True}, "the key 'nodes' is missing"),
        (LINE | {"edges": None}, "the key 'edges' is missing"),
        (LINE | {"accepted": "false"}, "accepted must be true or false"),
        (LINE | {"nodes": {"upf": "ber"}}, "nodes must be a list"),
        (LINE | {"nodes": [{"id": "upf", "host": None}]}, "host must be a whole number or text"),
        (LINE | {"edges": [{"source": 1, "target": 2, "path": "ab"}]}, "path must be a list"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, line, message):
    path = tmp_path / "placements.jsonl"
    path.write_text(f"{json.dumps(LINE)}\n{json.dumps(line)}\n")
    with pytest.raises(InputError, match=rf"placements\.jsonl, line 2: .*{re.escape(message)}"):
        list(read_placement_lines(path))
