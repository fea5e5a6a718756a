"""`segment`, `maintain` and `verify segments`, as an operator uses them."""

import json
from pathlib import Path

import pytest

from netcordon import read_plan
from tests.segments.sites import service, site

EXAMPLE = Path(__file__).parents[2] / "examples" / "edge-site"
DIAMOND = dict.fromkeys(["a1 b1", "a1 b2", "b1 c1", "b2 c1"], 0.9)
INPUTS = ("network.json", "services.json")
SEGMENT = ("segment", *INPUTS, "--out", "plan.json")
MAINTAIN = ("maintain", *INPUTS, "--plan", "plan.json", "--out", "plan.json")
VERIFY = ("verify", "segments", *INPUTS, "plan.json")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(network, *services):
    Path("network.json").write_text(json.dumps(network))
    Path("services.json").write_text(json.dumps({"services": services}))


def test_the_example_site_is_served_and_verifies(cli):
    inputs = (EXAMPLE / "network.json", EXAMPLE / "services.yaml")
    made = cli("segment", *inputs, "--out", "plan.json")
    assert (made.code, "Served 2 of 2 services" in made.out) == (0, True)
    assert "1 quarantined: store-4" in made.out
    assert "1 trusted by none at min_trust: gpu-3" in made.out
    video, telemetry = json.loads(cli("verify", "segments", *inputs, "plan.json").out)
    assert ("latency" in video, "latency" in telemetry) == (True, False)


@pytest.mark.parametrize("services", ["services.json", "services.yaml"])
def test_generated_inputs_suit_each_other(cli, services):
    made = cli("generate", "network", "trust", "--nodes", 12, "--out", "network.json")
    assert "12 nodes" in made.out
    cli("generate", "services", "--out", services)
    assert cli("segment", "network.json", services, "--out", "plan.json").code == 0
    [found] = json.loads(cli("verify", "segments", "network.json", services, "plan.json").out)
    assert found["utility"] == pytest.approx(read_plan("plan.json").utility)


def test_a_trust_network_takes_no_capacities(cli):
    result = cli("generate", "network", "trust", "--cpu", 5, "--out", "network.json")
    assert (result.code, "--cpu is not for trust networks" in result.err) == (2, True)


def test_a_slack_limit_points_to_max_fanout(cli):
    save(site(DIAMOND), service(max_latency=1e5))
    out = cli(*SEGMENT).out
    assert "web: 2 chains over 4 links" in out
    assert "against 3 on a flat network" in out
    assert "3 at worst (from a1)" in out
    assert "set max_fanout" in out
    save(site(DIAMOND), service(max_latency=1e5, max_fanout=1))
    assert "max_fanout" not in cli(*SEGMENT).out


def test_an_unserved_service_leaves_the_old_file_unless_partial(cli):
    save(site(DIAMOND), service(), service("z", "dns"))
    Path("plan.json").write_text("old")
    result = cli(*SEGMENT)
    assert (result.code, result.out, Path("plan.json").read_text()) == (3, "", "old")
    assert "service 'dns'" in result.err
    assert "--partial" in result.err

    assert cli(*SEGMENT, "--partial").code == 3
    assert [found["chains"] for found in json.loads(cli(*VERIFY).out)] == [2, 0]


@pytest.mark.parametrize(
    ("out", "message"),
    [(".", "not a regular file"), ("network.json/p", "not a folder"), (INPUTS[1], "also an input")],
)
def test_a_bad_output_path_is_refused_before_solving(cli, out, message):
    save(site(DIAMOND), service())
    result = cli("segment", *INPUTS, "--out", out, "--solver", "never-looked-up")
    assert (result.code, message in result.err) == (2, True)


def test_capacity_options_fill_in_a_bare_inventory(cli):
    save(site(DIAMOND, b1={"cpu": None}) | {"edges": []}, service(max_latency=1e5))
    commands = (SEGMENT, MAINTAIN, VERIFY)
    assert [cli(*command, "--cpu", 10, "--lan", 100).code for command in commands] == [0, 0, 0]


def test_names_cannot_drive_the_terminal(cli):
    network = site(DIAMOND, **{"z\x1b[2J": {}})
    save(network, service(name="web\x1b[2J"), service(["y\x1b[2J"], "dns\x1b[2J"))
    result = cli(*SEGMENT, "--partial")
    assert r"z\x1b[2J" in result.out
    assert "\x1b" not in result.out + result.err


def test_maintain_replaces_a_plan_that_no_longer_verifies(cli):
    save(site(DIAMOND), service())
    cli(*SEGMENT)
    assert "web: unchanged" in cli(*MAINTAIN).out

    save(site(DIAMOND, b2={"quarantined": True}), service())
    stale = cli(*VERIFY)
    assert (stale.code, stale.out, "'b2' is quarantined" in stale.err) == (1, "", True)
    result = cli(*MAINTAIN)
    assert (result.code, "nodes +0 -1; links +0 -2" in result.out) == (0, True)
    assert (len(read_plan("plan.json").edits), cli(*VERIFY).code) == (3, 0)


def test_maintain_withdraws_a_segment_that_cannot_be_mended(cli):
    save(site(DIAMOND), service())
    cli(*SEGMENT)
    save(site(DIAMOND, c1={"quarantined": True}), service())
    result = cli(*MAINTAIN)
    assert (result.code, "newly unserved" in result.out) == (3, True)
    assert (read_plan("plan.json").segments[0].links, cli(*VERIFY).code) == ((), 0)
