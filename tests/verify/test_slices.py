"""The network is a line, a - b - c - d, with a quarantined node q between a and c."""

import re

import pytest

from netcordon.errors import InputError, Violation
from netcordon.verify.slices import verify_slices

NETWORK = {
    "nodes": [{"id": name, "cpu": 10, "quarantined": name == "q"} for name in "abcdq"],
    "edges": [
        {"source": a, "target": b, "bandwidth": 10, "latency": None if b == "d" else 2}
        for a, b in ("ab", "bc", "cd", "aq", "qc")
    ],
    "trust": [{"source": "c", "target": "a", "trust": 0.5}],
}


def request(id=1, arrival=0, lifetime=10, cpu=1, bandwidth=1, hosts=None, limit=None, trust=None):
    return {
        "id": id,
        "arrival": arrival,
        "lifetime": lifetime,
        "min_trust": trust,
        "nodes": [{"id": "x", "cpu": cpu, "hosts": hosts}, {"id": "y", "cpu": cpu}],
        "edges": [{"source": "x", "target": "y", "bandwidth": bandwidth, "max_latency": limit}],
    }


def placed(path="abc", id=1, hosts=None, names="xy", link="xy"):
    pairs = zip(names, hosts or (path[0], path[-1]), strict=True)
    return {
        "id": id,
        "accepted": True,
        "nodes": [{"id": name, "host": host} for name, host in pairs],
        "edges": [{"source": link[0], "target": link[1], "path": list(path)}],
    }


def refused(id=1, reason="no room"):
    return {"id": id, "accepted": False, "reason": reason}


def test_metrics_of_a_case_worked_out_on_paper():
    requests = [
        request(1, arrival=0, lifetime=10, cpu=2, bandwidth=3),
        request(2, arrival=1, lifetime=20, cpu=1, bandwidth=4),
        request(3, arrival=2),
        request(4, arrival=10),
    ]
    lines = [refused(4), refused(3), placed("bcd", 2), placed("abc", 1)]
    # Active after each arrival: {1}, {1, 2}, {1, 2}, {2}. Each has 2 hosts and touches 3 nodes.
    assert verify_slices(NETWORK, requests, lines) == {
        "requests": 4,
        "acceptance": 0.5,
        "revenue": 10 * (4 + 3) + 20 * (2 + 4),
        "revenue_to_cost": 190 / (10 * (4 + 6) + 20 * (2 + 8)),
        "damage": {
            "mean_hosted": 2 / 5,
            "worst_hosted": (1 + 1 + 1 + 1) / 6,
            "mean_transit": 3 / 5,
            "worst_transit": (1 + 2 + 2 + 1) / 6,
        },
    }


def test_no_requests_give_zeros():
    metrics = verify_slices(NETWORK, [], [])
    assert set(metrics.pop("damage").values()) == set(metrics.values()) == {0}


@pytest.mark.parametrize(
    ("asked", "line", "message"),
    [
        ({"cpu": 11}, placed(), "host 'a' is out of CPU: this request's 11 brings its use to 11"),
        ({"bandwidth": 10.001}, placed(), "link 'a' - 'b' is out of bandwidth"),
        ({"hosts": ["b"]}, placed(), "node 'x' is on 'a', not one of its allowed hosts ['b']"),
        ({"hosts": []}, placed(), "not one of its allowed hosts []"),
        ({"limit": 3.9}, placed(), "the path takes 4 ms, but max_latency is 3.9"),
        ({"limit": 99}, placed("cd"), "'c' - 'd', whose latency is unknown"),
        ({"trust": 0.6}, placed(), "the hosts 'a' - 'c' have trust 0.5, but min_trust is 0.6"),
        ({"trust": 0}, placed("ab"), "have no listed trust"),
        ({}, placed("a"), "nodes 'x' and 'y' share the host 'a'"),
        ({}, placed("az"), "node 'y' is on 'z', which is not in the network"),
        ({}, placed("aq"), "node 'y' is on 'q', which is quarantined"),
        ({}, placed("aqc"), "the path visits 'q', which is quarantined"),
        ({}, placed("azc"), "the path visits 'z', which is not in the network"),
        ({}, placed("ac"), "edges[0] ('x' - 'y'): the path takes 'a' - 'c', which is not a link"),
        ({}, placed("ababc"), "the path has a loop"),
        ({}, placed("cba", hosts="ac"), "the path must run from 'a' to 'c'"),
        ({}, placed("", hosts="ac"), "the path must run from 'a' to 'c'"),
        ({}, placed(link="yx"), "paths must be in the request's order"),
        ({}, placed() | {"edges": []}, "it has 1 links but 0 paths"),
        ({}, placed(names="x", hosts="a"), "node 'y' has no host"),
        ({}, placed(names="xyx", hosts="acd"), "node 'x' is placed twice"),
        ({}, placed(names="xyz", hosts="acd"), "node 'z' is placed but is not in the request"),
        ({}, refused(reason=""), "refused with no reason"),
    ],
)
def test_each_broken_rule_is_caught(asked, line, message):
    with pytest.raises(Violation, match=f"request 1: .*{re.escape(message)}"):
        verify_slices(NETWORK, [request(**asked)], [line])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "request 1 has no placement line"),
        ([refused(), refused()], "request 1 was already decided"),
        ([refused(), refused(2)], "request 2 is not among the requests"),
    ],
)
def test_each_request_needs_exactly_one_line(lines, message):
    with pytest.raises(Violation, match=message):
        verify_slices(NETWORK, [request()], lines)


def test_limits_may_be_met_exactly():
    asked = request(cpu=10, bandwidth=10, hosts=["a"], limit=4, trust=0.5)
    assert verify_slices(NETWORK, [asked], [placed()])["acceptance"] == 1


def test_colocated_nodes_trust_each_other_use_no_link_and_share_the_cpu():
    asked = request(cpu=5, bandwidth=90, limit=0, trust=1)
    metrics = verify_slices(NETWORK, [asked], [placed("a")], colocate=True)
    assert (metrics["revenue_to_cost"], metrics["damage"]["worst_hosted"]) == (10, 1)
    with pytest.raises(Violation, match="request's 12 brings its use to 12"):
        verify_slices(NETWORK, [request(cpu=6)], [placed("a")], colocate=True)


def test_both_directions_draw_on_one_capacity_and_ties_go_in_file_order():
    requests = [request(2, bandwidth=6), request(1, bandwidth=5)]
    with pytest.raises(Violation, match=r"request 1: link .* 5 brings its use to 11, over .* 10$"):
        verify_slices(NETWORK, requests, [placed("ab", 1), placed("ba", 2)])


@pytest.mark.parametrize(("arrival", "lifetime"), [(0, 5), (5, 0), (5, 1e-20)])
def test_a_departure_comes_before_an_arrival_at_the_same_time(arrival, lifetime):
    requests = [request(1, arrival, lifetime, cpu=10), request(2, arrival=5, cpu=10)]
    assert verify_slices(NETWORK, requests, [placed(id=1), placed(id=2)])["acceptance"] == 1


def test_the_departure_time_is_the_floating_point_sum():
    requests = [request(1, 0.1, 0.2, cpu=10), request(2, arrival=0.3, cpu=10)]
    with pytest.raises(Violation, match="request 2: host 'a' is out of CPU"):
        verify_slices(NETWORK, requests, [placed(id=1), placed(id=2)])


def test_three_tenths_fit_in_three_tenths():
    network = NETWORK | {"nodes": [node | {"cpu": 0.3} for node in NETWORK["nodes"]]}
    requests, lines = [request(i, cpu=0.1) for i in range(3)], [placed(id=i) for i in range(3)]
    assert verify_slices(network, requests, lines)["acceptance"] == 1


def test_a_network_without_capacities_is_bad_input():
    with pytest.raises(InputError, match="has no 'cpu'"):
        verify_slices({"nodes": [{"id": "a"}]}, [], [])
