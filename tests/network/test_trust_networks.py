from collections import Counter
from ipaddress import ip_address

import numpy as np
import pytest

from netcordon import InputError, trust_network


def test_a_large_network_follows_the_recipe():
    network = trust_network(1000, seed=1)
    types = Counter(node["type"] for node in network.attributes)
    assert types == {"text": 267, "image": 267, "video": 266, "enhance": 200}
    assert len({ip_address(node["address"]) for node in network.attributes}) == 1000
    assert 30 <= network.cpu.min() < network.cpu.max() <= 130
    assert network.notes == ()  # No pair was repeated, or joined a node to itself.

    ends = network.trust_pairs.ravel()
    degree = np.bincount(ends)
    assert (degree[:200].mean(), degree[-200:].mean()) == pytest.approx((24, 24), rel=0.05)
    mean_trust = np.bincount(ends, network.trust.repeat(2)) / degree
    assert (mean_trust < 0.4).sum() == pytest.approx(125, abs=3)


def test_small_networks_have_four_fifths_of_their_pairs():
    pairs = [len(trust_network(9, seed).trust) for seed in range(40)]
    assert np.mean(pairs) == pytest.approx(0.8 * 36, rel=0.05)


def test_the_seed_decides_the_network():
    first, again, other = (trust_network(30, seed).to_document() for seed in (1, 1, 2))
    assert first == again != other


def test_it_needs_a_node_of_each_type():
    with pytest.raises(InputError, match="nodes must be at least 3"):
        trust_network(2)
