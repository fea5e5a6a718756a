"""Each feature, on a graph small enough to work out on paper."""

from math import log1p

import numpy as np
import pytest

from netcordon import SliceEnv, read_network
from netcordon.slices.sirl.kernels.sight import COLUMNS
from netcordon.slices.sirl.models import MODELS, Model
from netcordon.slices.sirl.topology import structure
from tests.slices.reference import network, request

# A triangle a, b, c, with the leaf d on c.
LINKS = [("a", "b", 4, 1), ("b", "c", 6, 2), ("a", "c", 10, 3), ("c", "d", 4, 4)]
KITE = network({"a": 10, "b": 8, "c": 6, "d": 2}, LINKS)
CHAIN = request({"x": 2, "y": 1, "z": 3}, [("x", "y", 2), ("y", "z", 3), ("x", "z", 1)])

# With x on a and y on d, so that 2 of bandwidth is taken on a - c and c - d, and z to go.
EXPECTED = {
    "cpu": np.array([8, 8, 6, 1]) / 10,
    "bandwidth": np.array([12, 10, 16, 2]) / 20,
    "hosted": np.array([1, 0, 0, 1]) / 4,
    "can_host": [0, 1, 1, 0],
    "importance": np.array([16 / 2 + 14 / 3, 16 / 2 + 14 / 3, 28 / 3 + 7 / 2, 7 / 2]) / 10,
    "narrowest": np.array([4, 4, 2, 2]) / 10,
    "widest": np.array([8, 6, 8, 2]) / 10,
    "chosen": [1, 0, 0, 1],
    "peer_demand": np.array([1, 0, 0, 3]) / 10,
    "carried": np.array([2, 0, 4, 2]) / 10,
    "cpu_asked": [0.3] * 4,
    "bandwidth_asked": [0.4] * 4,
    "least_asked": [0.1] * 4,
    "most_asked": [0.3] * 4,
    "pending": [1 / 4] * 4,
    "lifetime": [1] * 4,
    "capacity": np.array([10, 8, 6, 2]) / 10,
    "strength": np.array([14, 10, 20, 4]) / 20,
    "degree": np.array([2, 2, 3, 1]) / 3,
    "delay": np.array([2, 1.5, 3, 4]) / 4,
    "distance": np.array([4, 4, 3, 5]) / 5,
    "closeness": 3 / np.array([4, 4, 3, 5]),
    "betweenness": [0, 0, 1, 0],
    # The largest root of the characteristic polynomial is 2.17009.
    "eigenvector": [1 / 1.17009, 1 / 1.17009, 1, 1 / 2.17009],
}


def after_two_steps(agent):
    environment = SliceEnv(KITE, [CHAIN], agent=agent)
    environment.step(0)
    return environment.step(3)[0]


@pytest.mark.parametrize("name", COLUMNS)
def test_a_raw_feature(name, monkeypatch):
    monkeypatch.setitem(MODELS, "one", Model((name,)))
    assert after_two_steps("one")[:, 0] == pytest.approx(EXPECTED[name], abs=1e-5)


def test_the_ranking_example_of_the_paper():
    physical = network(dict(enumerate([5, 4, 4, 10, 2, 3])))
    features, _ = SliceEnv(physical, [request({"x": 1})]).reset()
    assert features[:, 0] * 6 == pytest.approx([4, 2, 2, 5, 0, 1])


def test_sirl_sees_its_five_features_as_ranks():
    ranks = [[2, 2, 1, 0], [2, 1, 3, 0], [2, 0, 0, 2], [0, 2, 2, 0], [1, 1, 3, 0]]
    assert (after_two_steps("sirl").T * 4).tolist() == ranks


def test_sirl_plus_sees_how_far_each_host_is_from_a_placed_peer():
    pair = request({"x": 1, "y": 4}, [("x", "y", 2)], {"x": ["d"]})
    environment = SliceEnv(KITE, [pair], agent="sirl-plus")
    features, *_, info = environment.step(0)
    hosts = info["hosts"].tolist()
    assert hosts[0] == 2 and hosts[3] == -1
    rows = features[[hosts.index(host) for host in (2, 1, 0)]]
    seen = dict(zip(environment.feature_names, rows.T, strict=True))
    assert seen["detours"] == pytest.approx([0, log1p(1), log1p(1)])
    assert seen["cpu_left"] == pytest.approx([2 / 6, 4 / 8, 6 / 10])
    assert seen["degree"] == pytest.approx(np.log1p([3, 2, 2]) / 2)
    assert seen["hubness"] == pytest.approx([2 * 20 / 32, 2 * 10 / 22, 2 * 14 / 26])
    assert seen["regret"][0] == 0 < seen["regret"][1]
    assert not features[3:].any()


def test_the_graph_encoder_gets_a_normalised_adjacency():
    matrix = structure(read_network(KITE), MODELS["a3cgcn"], 5)
    assert matrix[3] == pytest.approx([0, 0, 8**-0.5, 1 / 2, 0])
    assert not matrix[4].any()


def test_in_an_image_of_four_nodes_each_is_the_centre_of_a_patch_with_all_of_them():
    patches = structure(read_network(KITE), MODELS["deepvine"], 4)
    assert patches[:, 4].tolist() == [1, 2, 3, 4]
    assert np.sort(patches).tolist() == [[0, 0, 0, 0, 0, 1, 2, 3, 4]] * 4
