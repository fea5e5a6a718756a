import json

import pytest


@pytest.fixture
def files(tmp_path):
    """One request whose two nodes share the only host."""
    names = ("upf", "amf")
    documents = {
        "network.json": {"nodes": [{"id": "ber", "cpu": 8}]},
        "requests.jsonl": {"id": 7, "arrival": 0, "lifetime": 5, "edges": []}
        | {"nodes": [{"id": name, "cpu": 2} for name in names]},
        "placements.jsonl": {"id": 7, "accepted": True, "edges": []}
        | {"nodes": [{"id": name, "host": "ber"} for name in names]},
    }
    for name, document in documents.items():
        (tmp_path / name).write_text(json.dumps(document))
    return [tmp_path / name for name in documents]


def test_valid_placements_print_their_metrics(cli, files):
    result = cli("verify", "slices", *files, "--colocate")
    assert (result.code, json.loads(result.out)["revenue"], result.err) == (0, 20, "")


def test_a_violation_exits_1_with_its_line(cli, files):
    result = cli("verify", "slices", *files)
    assert (result.code, result.out) == (1, "")
    assert "placements.jsonl, line 1: request 7: nodes 'upf' and 'amf' share" in result.err


def test_a_malformed_file_exits_2_even_after_a_violation(cli, files):
    files[2].write_text(files[2].read_text() + '\n{"id": 8,')
    result = cli("verify", "slices", *files)
    assert (result.code, result.out) == (2, "")
    assert "placements.jsonl, line 2" in result.err
