import numpy as np
import pytest

from netcordon.errors import InputError
from netcordon.network.build import build_network
from netcordon.network.model import adjacency


def test_missing_capacities_are_named_when_they_are_needed():
    network = build_network(
        {"nodes": [{"id": "a", "cpu": 0}, {"id": 2}], "edges": [{"source": "a", "target": 2}]}
    )
    with pytest.raises(InputError, match=r"node 2 has no 'cpu' \(1 of 2"):
        network.require_cpu()
    with pytest.raises(InputError, match="link 'a' - 2 has no 'bandwidth'"):
        network.require_bandwidth()


def test_adjacency_lists_each_link_from_both_ends_and_allows_isolated_nodes():
    starts, neighbours, links = adjacency(np.array([[3, 0], [0, 1]]), 4)
    assert starts.tolist() == [0, 2, 3, 3, 4]
    assert neighbours.tolist() == [1, 3, 0, 0]
    assert links.tolist() == [1, 0, 1, 0]
