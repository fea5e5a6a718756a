import json

import pytest

import netcordon


@pytest.fixture
def files(tmp_path):
    network, services = tmp_path / "network.json", tmp_path / "services.json"
    netcordon.write_network(netcordon.trust_network(14, seed=2), network)
    services.write_text(json.dumps({"services": [netcordon.video_service()]}))
    return network, services


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ([], "Filters, from the rule-based agent: functional, chain, trust >= 0.2\n"),
        (["--filters", "none"], "Filters, from the user: none\n"),
        (["--filters", "cpu: 40, temperature: 0.5"], "user: cpu >= 40, at temperature 0.5\n"),
        (["--filters", "cpu:40,trust:0.3"], "user: trust >= 0.3, cpu >= 40\n"),
        (["--filters", '{"cpu": 4000}'], "Note: the cpu filter was dropped"),
    ],
)
def test_the_output_names_the_filters_and_who_chose_them(cli, files, tmp_path, options, line):
    plan = tmp_path / "plan.json"
    outcome = cli("segment", *files, "--out", plan, "--solver", "legd", "--samples", 2, *options)
    assert outcome.code == 0 and line in outcome.out
    assert netcordon.read_plan(plan).options["samples"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--polish"], "--polish is for the solver legd"),
        (["--solver", "legd-raw", "--samples", 4], "--samples is for the solver legd"),
        (["--solver", "legd", "--filters", "trusts: 0.5"], "did you mean 'trust'"),
        (["--solver", "legd", "--samples", 0], "samples"),
    ],
)
def test_a_wrong_option_is_named(cli, files, tmp_path, options, message):
    outcome = cli("segment", *files, "--out", tmp_path / "plan.json", *options)
    assert outcome.code == 2 and message in outcome.err


def test_a_trained_model_designs_and_maintains(cli, files, tmp_path):
    short = "--imitation", 2, "--epochs", 1, "--steps", 3, "--report", tmp_path / "curves.html"
    trained = cli("train", "legd", *files, "--out", tmp_path / "run", *short)
    assert trained.code == 0 and "rule-based agent" in trained.err
    assert "Mean reward in training" in (tmp_path / "curves.html").read_text(encoding="utf-8")
    plan, model = tmp_path / "plan.json", tmp_path / "run" / "weights.safetensors"
    usual = *files, "--out", plan, "--solver", "legd", "--model", model
    assert cli("segment", *usual).code == cli("maintain", *usual, "--plan", plan).code == 0
    assert netcordon.verify_segments(*files, plan)[0]["chains"] > 0
