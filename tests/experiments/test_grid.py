"""From an experiment to its runs, without starting a worker."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import netcordon
from netcordon import InputError
from netcordon.experiments.definition import read_definition
from netcordon.experiments.grid import list_runs
from netcordon.experiments.jobs import JOBS
from netcordon.experiments.running.digests import fingerprint
from netcordon.experiments.scenarios import find_job
from netcordon.slices.options import Options
from tests.experiments.kit import TINY

RADIO = {"network": {"generate": "trust", "nodes": 12}, "services": {"generate": "video"}}


def runs_of(experiment=None, **changes):
    default = {"scenarios": [TINY], "solvers": ["search"], "seeds": 1}
    definition = read_definition(experiment or default | changes)
    return list_runs(definition, find_job(definition), print)


def instance(run):
    return [recipe.make(run.cells["seed"]) for recipe in run.task.arguments["recipes"]]


def scenario(**changes):
    return {"scenarios": [TINY | changes]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 3}, "unknown key 'seed'; did you mean 'seeds'"),
        ({"seeds": 0}, r"a list such as \[0\]"),
        ({"seeds": [1, 1]}, "listed twice"),
        ({"seeds": 100_000, "solvers": ["grc", "nrm"]}, "200,000 runs are over the limit"),
        ({"solvers": []}, "at least 1"),
        ({"solvers": ["serach"]}, r"solvers\[0\]: unknown solver 'serach'; did you mean 'search'"),
        ({"solvers": ["grc", "grc"]}, "add a 'label'"),
        ({"solvers": [{"solver": "grc", "lable": "x"}]}, "did you mean 'label'"),
        ({"solvers": [{"solver": "grc", "options": {"efort": 1}}]}, "did you mean 'effort'"),
        ({"solvers": [{"solver": "grc", "scenarios": ["waxmen"]}]}, "did you mean 'waxman'"),
        ({"solvers": [{"solver": "grc", "seeds": [9]}]}, "seed 9 is not among"),
        ({"options": {"effort": -1}}, "effort must be more than 0"),
        ({"options": {"seed": 1}}, "under 'seeds'"),
        ({"options": {"change_cost": 1}, "scenarios": [RADIO]}, "unknown option 'change_cost'"),
        ({"metrics": ["acceptence"]}, "did you mean 'acceptance'"),
        ({"parameters": {"rat": [1]}}, "did you mean 'rate'"),
        ({"parameters": {"cpu": [1]}}, "write network.cpu or requests.cpu"),
        ({"parameters": {"rate": [1, -1]}}, "rate must be more than 0"),
        ({"parameters": {"rate": [1, 1.0]}}, "same value twice"),
        ({"parameters": {"rate": [1], "requests.rate": [2]}}, "swept twice"),
        ({"parameters": {"rate": 1}}, "must be a list"),
        ({"parameters": {"colocate": ["yes"]}}, "true or false"),
        (
            {
                "parameters": {"effort": [1]},
                "solvers": [{"solver": "grc", "options": {"effort": 2}}],
            },
            "set here and swept too",
        ),
        ({"scenarios": [TINY, TINY]}, "give each a 'name'"),
        ({"scenarios": [TINY, RADIO]}, "use two files"),
        (scenario(requests=None), "either 'requests' or 'services'"),
        (scenario(network={"generate": "waxmann"}), "did you mean 'waxman'"),
        (scenario(network={"generat": "waxman"}), "did you mean 'generate'"),
        (scenario(network={"generate": "waxman", "node": 5}), "did you mean 'nodes'"),
        (scenario(network={"generate": "waxman", "file": "x"}), "not both"),
        (scenario(network="missing.json"), "cannot be read"),
        (scenario(network="topohub:sndlib/polska"), "has no 'cpu'"),
        (scenario(network=5), "must be a path"),
    ],
)
def test_bad_input_fails_before_anything_is_written(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        netcordon.compare({"scenarios": [TINY], "solvers": ["grc"]} | changes, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_parameters_reach_the_network_the_requests_and_the_solver():
    parameters = {"nodes": [5, 6], "requests.cpu": ["3..3"], "colocate": [True]}
    runs = runs_of(parameters=parameters, options={"colocate": False, "effort": 2})
    assert [len(instance(run)[0].ids) for run in runs] == [5, 6]
    assert {node.cpu for each in instance(runs[0])[1].requests for node in each.nodes} == {3}
    assert runs[0].task.arguments["options"] == {"colocate": True, "effort": 2}


def test_limits_of_services_can_be_swept():
    [run] = runs_of(scenarios=[RADIO], parameters={"min_trust": [0.7]})
    assert instance(run)[1].services[0].min_trust == 0.7


def test_a_rate_rescales_the_arrivals_of_a_file(tmp_path):
    original = netcordon.generate_requests(11)
    netcordon.write_requests(original, tmp_path / "requests.jsonl")
    [run] = runs_of(**scenario(requests=tmp_path / "requests.jsonl"), parameters={"rate": [2]})
    before, after = original.requests, instance(run)[1].requests
    gaps = [np.diff([each.arrival for each in requests]) for requests in (before, after)]
    assert gaps[1] == pytest.approx(gaps[0] / gaps[0].mean() * 0.5)
    assert [replace(a, arrival=b.arrival) for a, b in zip(after, before, strict=True)] == before

    with pytest.raises(InputError, match="no rate to change"):
        runs_of(**scenario(requests=before[:1]), parameters={"rate": [2]})


@pytest.mark.parametrize(("own", "distinct"), [({}, 2), ({"seed": 7}, 1)])
def test_draws_follow_the_run_unless_they_have_their_own_seed(own, distinct):
    network = {"file": "topohub:sndlib/polska", "cpu": "1..99", "bandwidth": 5} | own
    runs = runs_of(**scenario(network=network), seeds=2)
    assert len({tuple(instance(run)[0].cpu) for run in runs}) == distinct


def test_one_label_can_cover_different_options_by_seed():
    solvers = [{"solver": "search", "seeds": [s], "options": {"effort": s + 1}} for s in (0, 1)]
    runs = runs_of(solvers=solvers, seeds=2)
    assert [run.task.arguments["options"] for run in runs] == [{"effort": 1}, {"effort": 2}]


@pytest.fixture
def study(tmp_path, monkeypatch):
    """An experiment made of files, with an option that this module knows nothing about."""

    @dataclass(frozen=True)
    class Later(Options):
        weights: str | None = None

    monkeypatch.setitem(JOBS, "slices", replace(JOBS["slices"], options=Later))
    folder = tmp_path / "study"
    netcordon.write_requests(netcordon.generate_requests(3), folder / "requests.jsonl")
    (folder / "hosts.csv").write_text("id,cpu\na,11\nb,11\n")
    (folder / "mine.py").write_text("def mine(draft): return 11")
    (folder / "w.bin").write_text("11")
    (folder / "study.yaml").write_text(
        "scenarios: [{network: {file: hosts.csv, lan: 11}, requests: requests.jsonl}]\n"
        "solvers: [{solver: mine.py, options: {weights: w.bin}}]\nseeds: 1\n"
    )
    return folder


def key(folder):
    [run] = runs_of(folder / "study.yaml")
    return fingerprint(run.task.arguments)


@pytest.mark.parametrize("name", ["hosts.csv", "requests.jsonl", "mine.py", "w.bin", "study.yaml"])
def test_a_changed_input_changes_the_key(study, name):
    before = key(study)
    (study / name).write_text((study / name).read_text().replace("11", "12"))
    assert key(study) != before


def test_a_moved_folder_keeps_its_keys(study):
    assert key(study) == key(Path(shutil.copytree(study, study.with_name("moved"))))


def test_a_file_option_carries_its_content(study):
    [run] = runs_of(study / "study.yaml")
    shutil.rmtree(study)
    with run.task.arguments["options"]["weights"].on_disk() as path:
        assert (path.name, path.read_text()) == ("w.bin", "11")


def test_advice_on_an_inventory_fits_the_experiment(tmp_path, capsys):
    (hosts := tmp_path / "hosts.csv").write_text("id\na\nb\n")
    runs_of(**scenario(network={"file": hosts, "cpu": 9}), parameters={"lan": [10, 20]})
    assert not capsys.readouterr().out
    with pytest.raises(InputError, match=r"no 'cpu'.* are keys, as in network: \{file"):
        runs_of(**scenario(network=hosts))
    assert "no links are listed" in capsys.readouterr().out
