from collections import Counter

import networkx as nx
import numpy as np
import pytest

from netcordon.errors import InputError
from netcordon.network.generate import fat_tree, topohub_network, waxman


def graph_of(network):
    return nx.node_link_graph(network.to_document(), edges="edges")


@pytest.mark.parametrize(
    ("nodes", "degree", "links"),
    [(2, 10, 1), (6, 10, 15), (100, 10, 500), (1000, 10, 5000), (1000, 2, 1000), (41, 3.5, 72)],
)
def test_waxman_is_connected_with_the_degree_asked(nodes, degree, links):
    network = waxman(nodes, degree=degree)
    assert (len(network.ids), len(network.links), network.notes) == (nodes, links, ())
    assert nx.is_connected(graph_of(network))


@pytest.mark.parametrize("nodes", [100, 1000])
def test_waxman_prefers_short_links_and_takes_latency_from_their_length(nodes):
    network = waxman(nodes)
    places = np.array([[node["x"], node["y"]] for node in network.attributes])
    lengths = np.linalg.norm(places[network.links[:, 0]] - places[network.links[:, 1]], axis=1)
    assert network.latency == pytest.approx(lengths / 200, abs=1e-5)
    assert lengths.mean() < 400  # Two random points in the square are 521 km apart.


def test_the_seed_decides_the_network():
    first, again, other = (waxman(30, seed=seed).to_document() for seed in (1, 1, 2))
    assert first == again != other


def test_changing_one_range_leaves_the_rest_as_it_was():
    plain, changed = waxman(30), waxman(30, cpu=8, trust=(0.5, 1))
    assert set(changed.cpu) == {8}
    assert np.array_equal(plain.links, changed.links)
    assert np.array_equal(plain.bandwidth, changed.bandwidth)
    assert (len(plain.trust), len(changed.trust)) == (0, 30 * 29 // 2)
    assert 0.5 <= changed.trust.min() < changed.trust.max() <= 1


def test_a_fat_tree_has_k_ports_on_each_switch_and_cpu_only_on_servers():
    graph = graph_of(fat_tree(6))
    kinds = Counter(
        (data["role"], graph.degree[node], data["cpu"] > 0) for node, data in graph.nodes(data=True)
    )
    assert kinds == {
        ("server", 1, True): 54,
        ("edge", 6, False): 18,
        ("aggregation", 6, False): 18,
        ("core", 6, False): 9,
    }
    assert len(list(nx.all_shortest_paths(graph, "server-0-0-0", "server-5-2-2"))) == 9


def test_a_real_topology_has_names_coordinates_and_latencies():
    graph = graph_of(topohub_network("sndlib/germany50", cpu=64, bandwidth=10))
    assert (len(graph), graph.size(), graph.graph) == (50, 88, {"name": "sndlib/germany50"})
    assert graph.nodes["Aachen"] == {"cpu": 64, "lon": 6.04, "lat": 50.76}
    assert graph.edges["Aachen", "Koeln"] == {"bandwidth": 10, "latency": 0.30815}


def test_numbers_stay_the_ids_when_some_nodes_have_no_name():
    network = topohub_network("backbone/africa")
    assert {type(name) for name in network.ids} == {int}
    assert {"name" in node for node in network.attributes} == {True, False}


def test_positions_on_a_plane_are_not_called_degrees():
    assert set(topohub_network("gabriel/5/0").attributes[0]) == {"x", "y"}


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("sndlib/germany5", "did you mean 'sndlib/germany50'"),
        ("abilene", "'sndlib/abilene' or 'topozoo/Abilene'"),
        ("", "keys look like"),
        ("../data/sndlib/geant", "has no topology"),
    ],
)
def test_an_unknown_key_gets_a_suggestion(key, message):
    with pytest.raises(InputError, match=message):
        topohub_network(key)


@pytest.mark.parametrize(
    ("generator", "options", "message"),
    [
        (waxman, {"nodes": 1}, "nodes must be at least 2"),
        (waxman, {"nodes": 10**9}, "nodes must be at most 200000"),
        (waxman, {"nodes": 2.5}, "nodes must be a whole number"),
        (waxman, {"degree": 1}, "degree must be at least 2"),
        (waxman, {"degree": float("nan")}, "degree must be a finite number"),
        (waxman, {"nodes": 100_000, "degree": 100}, "limit of 2,000,000"),
        (waxman, {"nodes": 100_000, "trust": 1}, "limited to 2,000 nodes"),
        (waxman, {"trust": (0, 2)}, "trust must be at most 1"),
        (waxman, {"seed": -1}, "seed must be at least 0"),
        (fat_tree, {"k": 5}, "k must be even"),
        (fat_tree, {"k": 92}, "k must be at most 90"),
        (fat_tree, {"k": 90, "trust": 1}, "limited to 2,000 nodes"),
    ],
)
def test_bad_options_are_refused(generator, options, message):
    with pytest.raises(InputError, match=message):
        generator(**options)
