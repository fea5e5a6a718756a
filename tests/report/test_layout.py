import networkx as nx
import numpy as np
import pytest

from netcordon import read_network
from netcordon.report.layout import lay_out


def places_of(*nodes):
    data = {"nodes": [{"id": at, **node} for at, node in enumerate(nodes)]}
    return lay_out(read_network(data | {"edges": [{"source": 0, "target": len(nodes) - 1}]}))


@pytest.mark.parametrize(
    "nodes",
    [
        [{"lon": 10, "lat": 59}, {"lon": 12, "lat": 61}],  # At 60 degrees north, half as wide.
        [{"x": -5, "y": 0}, {"x": -4, "y": 2}],
        [{"pos": [0, 0]}, {"pos": (1, 2)}],
    ],
)
def test_coordinates_keep_their_proportions(nodes):
    assert places_of(*nodes)[0] == pytest.approx(np.array([[0, 0], [0.5, 1]]))


@pytest.mark.parametrize("junk", [{}, {"x": "3", "y": 1}, {"x": 1e308, "y": 0}, {"pos": "ab"}])
def test_a_node_with_no_usable_coordinates_goes_beside_its_neighbour(junk):
    places, how = places_of({"x": 0, "y": 0}, {"x": 9, "y": 9}, junk)
    assert 0 < np.linalg.norm(places[2] - places[0]) < 0.05
    assert "the 1 with none" in how


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.empty_graph(30),
        nx.complete_graph(6),
        nx.disjoint_union(nx.cycle_graph(5), nx.path_graph(4)),
        nx.empty_graph(2_000),
        nx.star_graph(9_999),
    ],
    ids=str,
)
def test_every_node_gets_a_place_of_its_own_and_the_same_each_time(graph):
    network = read_network(graph)
    places, _ = lay_out(network)
    assert ((places >= 0) & (places <= 1)).all()
    assert len(np.unique(places.round(4), axis=0)) == len(graph)
    assert (places == lay_out(network)[0]).all()


@pytest.mark.parametrize("side", [10, 100])
def test_neighbours_are_drawn_near_each_other(side):
    network = read_network(nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side)))
    ends = lay_out(network)[0][network.links]
    assert np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).max() < 2 / side
