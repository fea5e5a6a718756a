import numpy as np
import pytest

from netcordon.errors import InputError
from netcordon.formats.networks import read_network
from netcordon.network.generate import topohub_network

KEY = "topohub:sndlib/polska"
DATA = {"nodes": [{"id": "lan", "cpu": 0}, {"id": 2}], "edges": [{"source": "lan", "target": 2}]}


def test_only_what_is_missing_is_filled_and_that_is_reported():
    network = read_network(DATA, cpu=8, bandwidth=(5, 9), seed=3)
    assert network.cpu.tolist() == [0, 8]
    assert network.notes == (
        "cpu set to 8, for nodes that had none: 1 of 2",
        "bandwidth drawn from 5..9 with capacity seed 3, for links that had none: 1 of 1",
    )
    assert "--cpu was not used" in read_network(network, cpu=1).notes[-1]


def test_draws_follow_the_seed_alone_and_match_the_generator():
    network = read_network(KEY, cpu=(50, 100), bandwidth=(50, 100), seed=4)
    assert network.to_document() == topohub_network("sndlib/polska", seed=4).to_document()
    assert (read_network(KEY, bandwidth=(50, 100), seed=4).bandwidth == network.bandwidth).all()
    assert (read_network(KEY, cpu=(50, 100), seed=5).cpu != network.cpu).any()
    assert read_network(network.source, **network.supplied).to_document() == network.to_document()


def test_a_lan_is_one_new_switch_that_hosts_nothing():
    network = read_network(DATA, cpu=8, lan=1000)
    assert network.to_document()["nodes"][2] == {"id": "lan-2", "cpu": 0}
    assert (network.index["lan-2"], network.links[1:].tolist()) == (2, [[0, 2], [1, 2]])
    np.testing.assert_equal(network.bandwidth, [np.nan, 1000, 1000])


@pytest.mark.parametrize("option", [{"cpu": -1}, {"bandwidth": (9, 5)}, {"lan": 0}, {"seed": -1}])
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=f"bad option: {next(iter(option))}"):
        read_network(DATA, **option)
