import json
from itertools import count

import pytest

import netcordon
from netcordon.cli import console
from netcordon.compiled import inner
from tests.slices.reference import network, request

SLICE = request({"upf": 5, "amf": 1}, [("upf", "amf", 3)], id=7)


@pytest.fixture
def place(cli, tmp_path):
    """Run `place` on two hosts, with these lines as the requests."""

    def run(*options, lines=(SLICE, SLICE | {"id": 8})):
        physical, requests = tmp_path / "network.json", tmp_path / "requests.jsonl"
        physical.write_text(json.dumps(network({"ber": 8, "ham": 4}, [("ber", "ham", 10)])))
        requests.write_text("\n".join(x if isinstance(x, str) else json.dumps(x) for x in lines))
        return cli("place", physical, requests, "--out", tmp_path / "out", *options)

    return run


def outputs(tmp_path):
    return {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}


def interrupted(draft):
    raise KeyboardInterrupt


def compiling(draft):
    inner(lambda: None).compile(())


def test_it_writes_placements_and_a_summary_that_the_verifier_confirms(place, tmp_path):
    result = place("--seed", 4)
    assert result.code == 0
    assert "Accepted 1 of 2 slices (50.0%) with search" in result.out and "1 cpu" in result.out
    written = outputs(tmp_path)
    assert [json.loads(line) for line in written["placements.jsonl"].splitlines()] == [
        {
            "id": 7,
            "accepted": True,
            "nodes": [{"id": "upf", "host": "ber"}, {"id": "amf", "host": "ham"}],
            "edges": [{"source": "upf", "target": "amf", "path": ["ber", "ham"]}],
        },
        {
            "id": 8,
            "accepted": False,
            "reason": "node 'upf' needs 5 CPU; the most free on any allowed host is 3",
            "cause": "cpu",
        },
    ]
    files = (tmp_path / name for name in ("network.json", "requests.jsonl", "out/placements.jsonl"))
    expected = netcordon.verify_slices(*files) | {"solver": "search", "seed": 4}
    assert expected.items() < json.loads(written["summary.json"]).items()


def test_options_reach_the_solver_and_the_summary(place, tmp_path):
    place("--colocate", "--effort", 2, "--isolation", 0, "--no-reserve", "--time-limit", 9)
    assert json.loads(outputs(tmp_path)["summary.json"])["options"] == {
        "colocate": True,
        "effort": 2,
        "isolation": 0,
        "reserve": False,
        "time_limit": 9,
        "model": None,
    }


def test_an_empty_requests_file_gives_empty_results(place, tmp_path):
    assert "Accepted 0 of 0" in place(lines=[]).out
    assert outputs(tmp_path)["placements.jsonl"] == ""


@pytest.mark.parametrize(
    ("options", "lines", "words"),
    [
        ((), [SLICE, '{"id": 8,'], "requests.jsonl, line 2"),
        ((), [SLICE, SLICE], "repeated"),
        ((), [request({0: -1})], "at least 0"),
        ((), [request({0: float("nan")})], "line 1"),
        ((), [request({0: 1}, hosts={0: ["muc"]})], "the host 'muc'"),
        (("--solver", "serch"), [SLICE], "'search'"),
        (("--effort", 0), [SLICE], "effort"),
        (("--isolation", "nan"), [SLICE], "isolation"),
        (("--time-limit", -1), [SLICE], "time_limit"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_old_results_stay(
    place, tmp_path, options, lines, words
):
    place()
    before, result = outputs(tmp_path), place(*options, lines=lines)
    assert (result.code, result.out, outputs(tmp_path)) == (2, "", before)
    [line] = result.err.splitlines()
    assert line.startswith("error: ") and words in line


def test_an_interrupt_while_solving_leaves_old_results_whole(place, tmp_path):
    place()
    before, result = outputs(tmp_path), place("--solver", "tests.cli.test_place:interrupted")
    assert (result.code, outputs(tmp_path)) == (130, before)


def test_an_interrupt_while_writing_leaves_old_results_whole(place, tmp_path, monkeypatch):
    place()
    before = outputs(tmp_path)
    monkeypatch.setattr(netcordon.Placement, "to_document", interrupted)
    assert (place(lines=[SLICE]).code, outputs(tmp_path)) == (130, before)


def test_compiling_is_announced_once(place):
    console._announce_compiling.cache_clear()  # An earlier test in this process may have compiled.
    assert place("--solver", "tests.cli.test_place:compiling").err.count("Compiling") == 1


@pytest.mark.parametrize(("step", "shown"), [(0, False), (60, True)])
def test_progress_is_shown_only_on_a_long_run(place, monkeypatch, step, shown):
    monkeypatch.setattr(console, "monotonic", count(step=step).__next__)
    assert ("Placing: 2 of 2" in place().err) == shown
