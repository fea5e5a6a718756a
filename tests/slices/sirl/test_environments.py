import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import netcordon
from netcordon import InputError, SliceEnv
from netcordon.slices.sirl.environments import Environments, Scenario
from netcordon.slices.sirl.models import MODELS
from netcordon.slices.sirl.scorers import load_agent
from netcordon.slices.sirl.teacher import UNKNOWN, Teacher
from tests.slices.reference import network, request

LINE = network({"a": 5, "b": 5, "c": 5}, [("a", "b", 4), ("b", "c", 4)])
PAIR = request({"x": 1, "y": 1}, [("x", "y", 3)], lifetime=10)


def busy(nodes, seed=0):
    requests = netcordon.generate_requests(60, rate=0.02, size=(2, 5), min_trust=0.2, seed=seed)
    return Scenario(netcordon.waxman(nodes, degree=3, trust=(0, 1), seed=seed), requests)


@pytest.mark.parametrize("agent", ["sirl", "sirl-plus", "a3cgcn"])
def test_gymnasium_accepts_the_environment(agent):
    environment = SliceEnv(*busy(12)[:2], agent=agent)
    check_env(environment, skip_render_check=True)
    _, info = environment.reset()
    assert environment.action_masks()[environment.action_space.sample(info["action_mask"])]


def test_the_papers_reward_is_the_change_in_free_bandwidth_less_that_in_the_busiest_host():
    environment = SliceEnv(LINE, [PAIR, PAIR | {"id": 1, "arrival": 1}])
    outcomes = [environment.step(host) for host in (0, 2, 0, 1)]
    # The second request finds 1 free on a - b. At worst it would have cost 3 x 2 hops + 2.
    assert [outcome[1:3] for outcome in outcomes] == [
        (0, False),
        (-6 - 1, False),
        (0, False),
        (-9, True),
    ]
    assert outcomes[-1][4]["acceptance"] == 0.5


def test_a_departure_frees_the_links_and_a_masked_host_refuses_the_request():
    later = [PAIR | {"id": n, "arrival": 10 * n} for n in range(3)]
    environment = SliceEnv(LINE, later)
    assert [environment.step(host)[1] for host in (0, 1, 0, 1, 2, 2)] == [0, -4, 0, -4, 0, -9]


def test_the_papers_models_route_by_hops_whatever_the_load():
    links = [("a", "b", 3), ("a", "c", 1e6), ("c", "b", 1e6)]
    environment = SliceEnv(network({"a": 1, "b": 1, "c": 0}, links), [PAIR])
    assert [environment.step(host)[1] for host in (0, 1)] == [0, -3 - 1]


@pytest.mark.parametrize("solver", ["sirl", "sirl-plus"])
def test_each_episode_in_a_mixed_batch_ends_as_the_solver_does(solver):
    scenarios = [busy(9), busy(20, 1)._replace(colocate=True), busy(14, 2)]
    model, score = load_agent(solver, None, scenarios[0].network)
    batch, episodes = Environments(scenarios, model), [[], [], []]
    while min(map(len, episodes)) < 2:
        scores = np.array(list(map(score, batch.features, batch.is_open)))
        batch.step(np.where(batch.is_open, scores, -np.inf).argmax(axis=1))
        for position in np.flatnonzero(batch.cursors["ended_episode"]):
            episodes[position].append(
                batch.cursors[["acceptance", "worst_transit"]][position].item()
            )
    for seed, (physical, requests, colocate) in enumerate(scenarios):
        result = netcordon.place(physical, requests, solver=solver, colocate=colocate, seed=seed)
        assert set(episodes[seed]) == {(result.acceptance, result.damage["worst_transit"])}


def test_the_teacher_mostly_advises_and_leaves_the_environment_as_it_was():
    taught, alone = (Environments([busy(16)], MODELS["sirl-plus"]) for _ in range(2))
    teacher, advice = Teacher(taught, np.random.default_rng(0)), []
    for _ in range(150):
        advice.append(teacher.advise()[0])
        for each in taught, alone:
            each.step([max(advice[-1], 0)])
        assert (taught.features == alone.features).all()
    assert advice.count(UNKNOWN) < 50 and max(advice) > 0


def test_bad_actions_and_hopeless_scenarios_are_errors():
    with pytest.raises(ValueError, match="from 0 to 2"):
        SliceEnv(LINE, [PAIR]).step(3)
    with pytest.raises(InputError, match="no request can even begin"):
        SliceEnv(LINE, [request({"x": 6})])
    with pytest.raises(InputError, match="no requests"):
        SliceEnv(LINE, [])
