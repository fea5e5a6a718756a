import numpy as np
import pytest

import netcordon
from netcordon.segments.legd import learner, lessons
from netcordon.segments.legd.rewards import reward
from tests.segments.legd.kit import TINY, VIDEO, lesson
from tests.segments.sites import service, site

SCENARIOS = [(netcordon.trust_network(12, seed), VIDEO) for seed in (1, 2)]


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "policy-gradient", "epochs": 80},
        {"method": "policy-gradient", "epochs": 80, "noise": "uniform"},
        {"method": "plain", "epochs": 150},
        {"method": "warm-start", "imitation": 150, "epochs": 0},
    ],
    ids=lambda settings: "-".join(map(str, settings.values())),
)
def test_a_short_run_learns(settings):
    rates = {"learning_rate": 0.02, "imitation_rate": 0.01}
    curve = netcordon.train_legd(
        SCENARIOS, group=2, trajectories=24, checkpoints=1, **rates, **TINY, **settings
    ).curve
    assert curve[-1]["utility"] > 1.5 * curve[0]["utility"]


def test_an_interrupted_run_resumes_to_the_same_weights_which_solve(tmp_path):
    settings = {"lessons": 6, "imitation": 4, "epochs": 4, "group": 2, "checkpoints": 2} | TINY
    whole = netcordon.train_legd(held_out=[], **settings)

    def interrupt(row):
        if row["updates"] == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        netcordon.train_legd(None, tmp_path, held_out=[], on_checkpoint=interrupt, **settings)
    resumed = netcordon.train_legd(None, tmp_path, held_out=[], llm_timeout=60, **settings)
    assert resumed.weights.to_bytes() == whole.weights.to_bytes()
    assert netcordon.segment(*SCENARIOS[0], solver="legd", model=tmp_path / "weights.safetensors")
    with pytest.raises(netcordon.InputError, match="holds a run with seed 0"):
        netcordon.train_legd(None, tmp_path, held_out=[], seed=1, progress=pytest.fail, **settings)


def test_an_update_takes_fewer_copies_of_a_large_network(monkeypatch):
    batches, make = [], learner.Batch
    monkeypatch.setattr(
        learner, "Batch", lambda *given: batches.append(make(*given)) or batches[-1]
    )
    large = [(netcordon.trust_network(200), VIDEO)]
    netcordon.train_legd(large, held_out=[], imitation=0, epochs=1, effort=1e-4, **TINY)
    assert [2500 < batch.sizes.sum() <= 5000 for batch in batches] == [True, True]


def test_too_large_a_network_is_refused(monkeypatch):
    monkeypatch.setattr(lessons, "MOST_ARCS", 3)
    with pytest.raises(netcordon.InputError, match="train on a part of it"):
        netcordon.train_legd(SCENARIOS)


def test_preparing_lessons_shows_progress():
    told, brief = [], {"method": "plain", "lessons": 2, "epochs": 0, "held_out": []}
    netcordon.train_legd(progress=lambda *count: told.append(count), **brief)
    assert told == [(1, 2), (2, 2)]


def test_there_must_be_something_to_learn():
    with pytest.raises(netcordon.InputError, match="nothing to train on"):
        netcordon.train_legd([(site({"a1 b1": 0.1}), [service("ab")])])


def test_a_late_plan_earns_nothing_in_paper_mode_and_less_otherwise():
    network, late = site({"a1 b1": 0.9, "a1 b2": 0.9}), [service("ab", max_latency=250)]
    problem, paper = (lesson(network, late, paper=mode).graph.problem for mode in (False, True))
    assert reward(problem, [0]) == reward(paper, [0]) > 0
    assert reward(paper, [0, 1]) == 0
    assert reward(problem, [0, 1]) == pytest.approx(-10 * np.log(340 / 250))
