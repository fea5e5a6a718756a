from collections import Counter

import networkx as nx
import numpy as np
import pytest

from netcordon.errors import InputError
from netcordon.slices.workloads import generate_requests


def pairs_of(request):
    return [(link.source, link.target) for link in request.edges]


def test_the_defaults_have_the_stated_distributions():
    requests = generate_requests(2000).requests
    gaps = np.diff([request.arrival for request in requests])
    lifetimes = np.array([request.lifetime for request in requests])
    # An exponential's deviation equals its mean.
    assert (gaps.mean(), gaps.std()) == pytest.approx((25, 25), rel=0.1)
    assert (lifetimes.mean(), lifetimes.std()) == pytest.approx((500, 500), rel=0.1)
    assert {len(request.nodes) for request in requests} == set(range(2, 11))
    assert {node.cpu for request in requests for node in request.nodes} == set(range(21))
    assert {link.bandwidth for request in requests for link in request.edges} == set(range(51))


@pytest.mark.parametrize("probability", [0, 1e-9, 0.1, 0.5, 1])
def test_graphs_are_simple_and_connected_at_any_probability(probability):
    for request in generate_requests(60, size=(1, 20), link_probability=probability).requests:
        graph = nx.empty_graph(len(request.nodes))
        graph.add_edges_from(pairs_of(request))
        assert nx.is_connected(graph)
        assert (graph.size(), nx.number_of_selfloops(graph)) == (len(request.edges), 0)


def test_at_one_half_every_connected_graph_is_equally_likely():
    counts = Counter(tuple(pairs_of(r)) for r in generate_requests(2000, size=3).requests)
    assert list(counts.values()) == pytest.approx([500] * 4, rel=0.15)


def test_a_chain_joins_each_node_to_the_next():
    [request] = generate_requests(1, shape="chain", size=4).requests
    assert pairs_of(request) == [(0, 1), (1, 2), (2, 3)]


def test_the_seed_decides_the_stream():
    first, again, other = (generate_requests(5, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_limits_are_added_without_changing_the_rest():
    plain = generate_requests(20).requests
    limited = generate_requests(20, max_latency=(5, 9), min_trust=(0, 1)).requests
    assert [(r.arrival, r.nodes, pairs_of(r)) for r in plain] == [
        (r.arrival, r.nodes, pairs_of(r)) for r in limited
    ]
    assert {r.min_trust for r in plain} == {None}
    assert all(0 < r.min_trust < 1 for r in limited)
    assert {link.max_latency for r in limited for link in r.edges} == {5, 6, 7, 8, 9}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "count must be at least 1"),
        ({"count": 10**6}, "count is limited to"),
        ({"rate": 0}, "rate must be more than 0"),
        ({"lifetime": float("inf")}, "lifetime must be a finite number"),
        ({"shape": "star"}, "shape must be 'random' or 'chain'"),
        ({"size": (0, 3)}, "size must be at least 1"),
        ({"size": 2.5}, "size must be a whole number"),
        ({"size": 501}, "size must be at most 500"),
        ({"size": 200}, "limit of 5,000"),
        ({"link_probability": 2}, "link_probability must be at most 1"),
        ({"min_trust": 60}, "min_trust must be at most 1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        generate_requests(**options)
