import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import netcordon
from tests.report.samples import SHOP, line, maintained, site, stream

PLACE = ("place", "network.json", "requests.jsonl", "--out", "run")
SEGMENT = ("segment", "site.json", "services.json", "--out", "plan.json")
MAINTAIN = ("maintain", "after.json", "services.json", "--plan", "plan.json", "--out", "next.json")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    inputs = {"network": line(), "site": site(), "after": maintained()[0]}
    for name, data in (inputs | {"services": {"services": [SHOP]}}).items():
        Path(f"{name}.json").write_text(json.dumps(data))
    netcordon.write_requests(netcordon.read_requests(stream()), "requests.jsonl")
    return folder


def page(path="report.html"):
    return Path(path).read_text(encoding="utf-8")


def test_each_command_writes_the_page_that_report_writes_later(cli):
    for command in (PLACE, SEGMENT, MAINTAIN):
        assert cli(*command, "--report", "pages/now.html").out.endswith("Wrote pages/now.html\n")
        assert cli("report", command[-1]).out == "Wrote report.html\n"
        assert page().replace(f"{Path.cwd()}/", "") == page("pages/now.html")


@pytest.mark.parametrize("result", ["run", "run/summary.json", "run/placements.jsonl"])
def test_inputs_are_found_from_another_folder(cli, project, monkeypatch, result):
    cli(*PLACE)
    monkeypatch.chdir(project.parent)
    assert cli("report", project / result).code == 0
    assert "3 of 4 slices" in page()


def test_inputs_are_found_after_moving_with_the_result(cli, project, monkeypatch):
    cli(*PLACE)
    monkeypatch.chdir(project.parent)
    project.rename("moved")
    assert cli("report", "moved/run").code == 0


@pytest.mark.parametrize("network", ["topohub:sndlib/polska", "hosts.csv"])
def test_supplied_capacities_are_drawn_again_alike(cli, network):
    Path("hosts.csv").write_text("id\na\nb\nc\n")
    cli("generate", "requests", "--count", 20, "--out", "requests.jsonl")
    options = ("--cpu", "50.0..100.0", "--bandwidth", "50..99", "--lan", 80, "--capacity-seed", 3)
    cli("place", network, *PLACE[2:], *options, "--report", "now.html")
    assert cli("report", "run", "--network", network, "--requests", "requests.jsonl").code == 0
    assert page() == page("now.html")
    assert cli("report", "run").code == 0


def test_a_maintained_plan_needs_no_old_plan(cli):
    cli(*SEGMENT), cli(*MAINTAIN)
    Path("plan.json").unlink()
    assert cli("report", "next.json").code == 0
    assert "a2 (not in the network)" in page()


@pytest.mark.parametrize(
    ("command", "name", "file"),
    [
        (PLACE, "network", PLACE[1]),
        (PLACE, "requests", PLACE[2]),
        (SEGMENT, "services", SEGMENT[2]),
    ],
)
def test_a_changed_or_missing_input_is_refused_until_the_original_is_given(
    cli, command, name, file
):
    cli(*command)
    shutil.copy(file, "original")
    Path(file).write_text(Path(file).read_text() + "\n")
    for options in ((), (f"--{name}", file)):
        changed = cli("report", command[-1], *options)
        assert changed.code == 2 and f"{file}: differs from the {name}" in changed.err
    Path(file).unlink()
    missing = cli("report", command[-1])
    assert missing.code == 2 and f"is missing; say where it is now with --{name}" in missing.err
    assert not Path("report.html").exists()
    assert cli("report", command[-1], f"--{name}", "original").code == 0


def test_another_tools_plan_needs_its_inputs_named_and_must_be_valid(cli):
    links = [{"source": "w1", "target": "a2"}, {"source": "a2", "target": "d2"}]
    segment = {"service": "shop", "steps": [["w1"], ["a2"], ["d2"]], "links": links}
    Path("plan.json").write_text(json.dumps({"segments": [segment]}))
    assert "give one with --network" in cli("report", "plan.json").err
    command = ("report", "plan.json", "--services", "services.json", "--network")
    assert cli(*command, "after.json").code == 1 and not Path("report.html").exists()
    assert cli(*command, "site.json").code == 0 and "by 1 chain" in page()


def test_placements_from_another_run_are_refused(cli):
    cli(*PLACE)
    refusals = [{"id": each["id"], "accepted": False, "reason": "no"} for each in stream()]
    Path("run/placements.jsonl").write_text("\n".join(map(json.dumps, refusals)))
    result = cli("report", "run")
    assert result.code == 2 and "not from one run" in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([], "is not a result"),
        (line(), "is not a result"),
        ({"acceptance": 1}, "the key 'requests' is missing"),
        ({"segments": [], "inputs": {"network": {"path": 3}}}, "path must be text"),
    ],
)
def test_a_file_that_is_no_result_is_named(cli, content, message):
    Path("odd.json").write_text(json.dumps(content))
    result = cli("report", "odd.json")
    assert result.code == 2 and "odd.json" in result.err and message in result.err


@pytest.mark.parametrize(
    ("command", "target", "message"),
    [
        (PLACE, "run", "also an input or a result"),
        (PLACE, "run/summary.json", "also an input or a result"),
        (PLACE, "requests.jsonl", "also an input or a result"),
        (PLACE, "site.json", "is not a page"),
        (SEGMENT, "plan.json", "also an input or a result"),
        (SEGMENT, "site.json/page.html", "not a folder"),
        (MAINTAIN, "plan.json", "also an input or a result"),
        (MAINTAIN, ".", "not a regular file"),
    ],
)
def test_a_bad_place_for_the_page_is_refused_before_solving(cli, command, target, message):
    result = cli(*command, "--report", target)
    assert result.code == 2 and message in result.err
    assert not Path(command[-1]).exists()


def test_a_page_replaces_only_a_page(cli):
    cli(*PLACE)
    Path("link.html").symlink_to("run/placements.jsonl")
    for target in ("network.json", "run/summary.json", "link.html"):
        assert cli("report", "run", "--out", target).code == 2
    assert [cli("report", "run", "--out", "page").code for _ in range(2)] == [0, 0]


def test_recorded_inputs_survive_a_plans_file():
    plan = netcordon.segment(netcordon.read_network("site.json", cpu=(1, 5)), "services.json")
    netcordon.write_plan(plan, "plan.json")
    assert netcordon.read_plan("plan.json") == plan
    assert plan.inputs["network"]["supplied"] == {"cpu": [1, 5], "seed": 0}


def test_plotly_and_jinja_are_imported_only_to_write_a_page():
    code = "import sys, netcordon.cli, netcordon.api.reports; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "netcordon.report.page" in modules and not {"plotly", "jinja2"} & set(modules)
