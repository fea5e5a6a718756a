import pytest

import netcordon


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    netcordon.write_network(netcordon.waxman(12), "network.json")
    netcordon.write_requests(netcordon.generate_requests(20, size=(2, 4)), "requests.jsonl")
    return "network.json", "requests.jsonl"


def test_weights_trained_on_files_place_slices(cli, files, tmp_path):
    train = "train", "sirl", *files, "--out", "run", "--episodes", 8, "--environments", 4
    first = cli(*train, "--report", "curve.html")
    assert (first.code, "Episode 8 (actor-critic)" in first.err) == (0, True)
    assert "Learning curves" in (tmp_path / "curve.html").read_text(encoding="utf-8")
    assert cli(*train).err.startswith("Resuming")
    assert "holds a run with seed 0, not 1" in cli(*train, "--seed", 1).err

    model = "--model", "run/weights.safetensors"
    assert cli("place", *files, "--out", "placed", "--solver", "sirl", *model).code == 0
    assert cli("verify", "slices", *files, "placed/placements.jsonl").code == 0
    assert cli("place", *files, "--out", "placed", *model).code == 2


def test_with_no_files_scenarios_are_generated(cli, tmp_path):
    result = cli("train", "sirl", "--out", tmp_path, "--episodes", 0, "--environments", 2)
    assert (result.code, "Episode 0 (untrained)" in result.out) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["network.json"], "NETWORK REQUESTS pairs"),
        (["--agent", "a3cgnc"], "'a3cgcn'"),
        (["--imitation", 5], "use sirl-plus"),
        (["--device", "tpu"], "device"),
        (["--episodes", -1], "episodes"),
    ],
)
def test_bad_input_exits_2(cli, files, arguments, message):
    result = cli("train", "sirl", "--out", "run", *arguments)
    assert (result.code, message in result.err) == (2, True)
