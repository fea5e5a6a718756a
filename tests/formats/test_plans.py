import json

import pytest

from netcordon import Edit, InputError, Plan, Segment, read_plan, write_plan

BARE = {"service": "web", "steps": [["a"], [2]], "links": [{"source": "a", "target": 2}]}
PLAN = Plan(
    segments=(
        Segment("web", (("a",), (2,)), (("a", 2),), utility=1e40, chains=10**40, success=0.5),
        Segment("zürich\n", ((), ()), (), utility=0, chains=0, reason="no provider"),
    ),
    solver="search",
    seed=0,
    solve_seconds=0.25,
    edits=(Edit("web", "remove", ("b",)), Edit("web", "add", ("a", 2))),
    options={"effort": 1.0},
    inputs={"network": {"path": "n.json"}},
)


@pytest.mark.parametrize("plan", [PLAN, Plan(PLAN.segments, edits=()), Plan(())])
def test_a_plan_reads_back_as_written(tmp_path, plan):
    write_plan(plan, tmp_path / "plan.json")
    assert read_plan(tmp_path / "plan.json") == plan


def test_the_file_has_a_line_for_each_link_and_no_nulls(tmp_path):
    write_plan(PLAN, tmp_path / "plan.json")
    text = (tmp_path / "plan.json").read_text(encoding="utf-8")
    assert '{"source": "a", "target": 2}' in map(str.strip, text.splitlines())
    assert "null" not in text
    assert json.loads(text)["format"] == 1


def test_another_tools_plan_needs_only_steps_and_links():
    plan = read_plan({"segments": [BARE | {"colour": "red"}], "by": "me", "edits": 3})
    assert plan == Plan((Segment("web", (("a",), (2,)), (("a", 2),)),))


def test_a_count_may_be_written_as_a_double():
    assert read_plan({"segments": [BARE | {"chains": 1e3}]}).segments[0].chains == 1000


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"format": 2, "zones": []}, "format 2.*upgrade"),
        ({"format": "1", "segments": []}, "format must be a whole number"),
        ({"nodes": []}, "'segments' is missing"),
        ({"segments": [BARE | {"steps": ["ab"]}]}, r"steps\[0\] must be a list"),
        ({"segments": [BARE | {"links": [["a", 2]]}]}, r"links\[0\] must be an object"),
        ({"segments": [BARE | {"utility": float("nan")}]}, "finite"),
        ([], "must be a path, a dict or a Plan"),
    ],
)
def test_a_malformed_plan_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        read_plan(data)
