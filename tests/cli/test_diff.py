import json
import sys

import pytest

from tests.segments.sites import plan, segment

OLD = plan(
    segment("a1 a2 | a3", ["a1 a3", "a2 a3"], utility=11),
    segment("b1", name="lost", utility=6),
    segment("", name="back", utility=0, reason="none trusted"),
    segment("d1", name="same"),
    segment("e1", name="gone"),
)
NEW = plan(
    segment("a1 | a2 a3", ["a1 a3", "a1 a2"], utility=12.5),
    segment("", name="lost", utility=0, reason="b1 is quarantined"),
    segment("c1", name="back", utility=6),
    segment("d1", name="same"),
    segment("f1", name="new"),
)


@pytest.fixture
def diff(cli, tmp_path):
    def run(old, new, *options):
        for name, document in (("old", old), ("new", new)):
            (tmp_path / name).write_text(json.dumps(document))
        return cli("diff", tmp_path / "old", tmp_path / "new", *options)

    return run


def test_every_kind_of_change_is_shown(diff):
    result = diff(OLD, NEW)
    assert result.code == 0
    assert result.out.splitlines() == [
        "web: changed; links +1 -1; 1 node moved; utility 11.0 -> 12.5",
        "  - a2 -> a3",
        "  + a1 -> a2",
        "  ~ a2 moves from step 1 to step 2",
        "lost: newly unserved; nodes +0 -1; utility 6.0 -> 0; not served: b1 is quarantined",
        "  - b1",
        "back: newly served; nodes +1 -0; utility 0 -> 6.0",
        "  + c1",
        "same: unchanged",
        "new: added; nodes +1 -0",
        "  + f1",
        "gone: removed; nodes +0 -1",
        "  - e1",
    ]


def test_json_has_the_same_facts(diff):
    assert json.loads(diff(OLD, NEW, "--json").out)[0] == {
        "service": "web",
        "status": "changed",
        "utility_before": 11,
        "utility_after": 12.5,
        "reason": None,
        "edits": [
            {"service": "web", "action": "remove", "source": "a2", "target": "a3"},
            {"service": "web", "action": "add", "source": "a1", "target": "a2"},
        ],
        "moves": [{"node": "a2", "before": 0, "after": 1}],
    }


def test_ids_are_compared_as_text(diff):
    assert diff(plan(segment("1")), plan(segment("") | {"steps": [[1]]})).out == "web: unchanged\n"


def test_ids_cannot_drive_the_terminal(diff):
    hostile = segment("", name="é\x1b[2J") | {"steps": [["a\nb\u202e\x9b"]]}
    lines = diff(plan(), plan(hostile)).out.splitlines()
    assert lines == [r"é\x1b[2J: added; nodes +1 -0", r"  + a\nb\u202e\x9b"]


def test_an_ascii_terminal_gets_escapes(diff):
    sys.stdout.reconfigure(encoding="ascii")  # Only this test's captured stream.
    assert diff(plan(), plan(segment("zoë"))).out.endswith("+ zo\\xeb\n")


def test_two_segments_for_one_service_are_refused(diff):
    result = diff(OLD, plan(segment("a1"), segment("a2")))
    assert (result.code, "'web' is repeated" in result.err) == (2, True)
