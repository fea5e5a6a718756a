import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import netcordon
from netcordon import InputError
from netcordon.learning.checkpoints import load_arrays
from netcordon.learning.runs import WEIGHTS
from netcordon.learning.weights import write_bytes
from netcordon.slices.sirl.environments import Environments, Scenario
from netcordon.slices.sirl.models import MODELS
from netcordon.slices.sirl.policy import Observation, new_policy
from netcordon.slices.sirl.scorers import load_agent

SHORT = {"environments": 8, "episodes": 16, "checkpoints": 2, "device": "cpu"}


def scenario(seed, nodes=16, count=40):
    requests = netcordon.generate_requests(count, rate=0.012, size=(2, 6), seed=seed)
    return netcordon.waxman(nodes, degree=3, seed=seed), requests


@pytest.mark.parametrize(
    ("agent", "episodes", "imitation"),
    [("sirl", 300, 0), ("sirl-plus", 120, 0), ("sirl-plus", 0, 60)],
)
def test_a_short_run_clearly_beats_the_untrained_policy_on_other_networks(
    agent, episodes, imitation
):
    lessons, tests = list(map(scenario, range(16))), list(map(scenario, range(16, 28)))
    settings = {"episodes": episodes, "imitation": imitation, "environments": 16, "checkpoints": 1}
    gains = []
    # Two seeds, since untrained weights may favour free bandwidth by luck.
    for seed in (0, 1):
        before, after = netcordon.train_sirl(
            lessons, held_out=tests, agent=agent, seed=seed, device="cpu", **settings
        ).curve
        gains.append(after["acceptance"] - before["acceptance"])
    assert min(gains) > 0 and np.mean(gains) > 0.05


@pytest.mark.parametrize("agent", MODELS)
def test_every_model_trains_and_then_scores_a_larger_network_as_its_policy_does(agent, tmp_path):
    mixed = [scenario(0, 6, 10), scenario(1, 9, 10)]
    trained = netcordon.train_sirl(mixed, tmp_path, agent=agent, held_out=[], **SHORT)
    solver, path = "sirl-plus" if agent == "sirl-plus" else "sirl", tmp_path / WEIGHTS
    physical, requests = scenario(2, 14, 10)
    result = netcordon.place(physical, requests, solver=solver, model=path)
    assert netcordon.verify_slices(physical, requests, result.placements)["acceptance"] > 0

    # Beside a larger network, so that the policy's rows are padded and the solver's are not.
    model, score = load_agent(solver, str(path), physical)
    batch = Environments([Scenario(physical, requests), Scenario(*scenario(3, 20, 10))], model)
    policy = new_policy(model, 0)
    load_arrays(policy, trained.weights.arrays)
    arrays = batch.features, batch.is_open, batch.gauges["rows"].copy(), batch.structure
    expected = policy.scores(Observation(*map(torch.tensor, arrays)))[0, :14].detach().numpy()
    assert score(batch.features[0, :14], batch.is_open[0, :14]) == pytest.approx(expected, abs=1e-4)


def test_the_seed_decides_the_weights():
    first, again, other = (
        netcordon.train_sirl([scenario(0)], held_out=[], seed=seed, **SHORT).weights
        for seed in (1, 1, 2)
    )
    assert first.to_bytes() == again.to_bytes()
    assert not np.allclose(first.arrays["first.weight"], other.arrays["first.weight"])


def test_an_interrupted_run_resumes_from_its_checkpoint(tmp_path):
    def run(seed=0, on_checkpoint=None):
        return netcordon.train_sirl(
            [scenario(seed)], tmp_path, on_checkpoint=on_checkpoint, **SHORT
        )

    def interrupt(row):
        rows.append(row)
        if len(rows) == 2:
            raise KeyboardInterrupt

    rows = []
    with pytest.raises(KeyboardInterrupt):
        run(on_checkpoint=interrupt)
    resumed = run(on_checkpoint=rows.append)
    assert resumed.curve == rows
    assert [row["episodes"] // 8 for row in rows] == [0, 1, 2]
    assert run().weights.to_bytes() == resumed.weights.to_bytes()
    with pytest.raises(InputError, match="holds a run with scenarios"):
        run(seed=1)


def test_weights_for_another_solver_or_of_another_shape_are_refused(tmp_path):
    weights = netcordon.train_sirl([scenario(0)], episodes=0, environments=1).weights
    wrong = {
        "use it with the solver sirl-plus": replace(weights, about={"agent": "sirl-plus"}),
        "unknown agent 'next'": replace(weights, about={"agent": "next"}),
        r"has the shape \(32, 5\), where": replace(weights, about={"agent": "cdrl"}),
        "this model needs": replace(weights, about={"agent": "gcnnrl"}),
    }
    for message, each in wrong.items():
        write_bytes(each.to_bytes(), tmp_path / "model")
        with pytest.raises(InputError, match=message):
            netcordon.place(*scenario(0), solver="sirl", model=tmp_path / "model")


def test_the_shipped_agents_beat_chance_without_importing_torch():
    code = """
import sys, netcordon
problem = netcordon.waxman(40, degree=4), netcordon.generate_requests(300, rate=0.02)
chance, sirl, plus = (netcordon.place(*problem, solver=s) for s in ("random", "sirl", "sirl-plus"))
print(chance.acceptance + 0.05 < sirl.acceptance < plus.acceptance - 0.1, "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["True", "False"]
