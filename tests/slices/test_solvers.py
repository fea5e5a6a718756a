"""The contract that every solver keeps."""

from copy import deepcopy
from math import inf

import pytest
from hypothesis import given, settings

import netcordon
from benchmarks.slices import routed, verify
from netcordon.slices.solvers import SOLVERS
from tests.slices.reference import least_cost, measure, network, request, streams

pytestmark = pytest.mark.parametrize("solver", SOLVERS)

PAIR = network({"a": 0.3, "b": 0.3}, [("a", "b", 0.3, 1)])


def place(*problem, **options):
    return verify(netcordon.place(*problem, **options))


def accepted(result):
    return [placement.accepted for placement in result.placements]


def busy(solver):
    """A stream that overloads its network, with many ties between whole numbers."""
    count, size = (10, 4) if solver == "exact" else (80, (2, 6))
    physical = netcordon.waxman(5 if solver == "exact" else 24, degree=3)
    stream = netcordon.generate_requests(count, rate=0.06, size=size, bandwidth=(25, 50))
    return physical.to_document(), [each.to_document() for each in stream.requests]


def choices(result):
    return [(placement.hosts, placement.paths) for placement in result.placements]


@settings(max_examples=30)
@given(streams())
def test_placements_keep_the_rules_and_metrics_match_a_recount(solver, problem):
    physical, stream, colocate = problem
    result = place(physical, stream, solver=solver, colocate=colocate)
    expected, claimed = measure(physical, stream, result.placements), result.summary()
    assert {key: (claimed | result.damage)[key] for key in expected} == pytest.approx(expected)
    for wanted, placement in zip(stream, result.placements, strict=True):
        assert placement.request.id == wanted["id"]
        if "impossible" in (placement.reason or "") and len(physical["nodes"]) <= 5:
            assert least_cost(physical, wanted, colocate) == inf


def test_three_tenths_fit_in_0_3_and_a_fourth_does_not(solver):
    stream = [request({"x": 0.1, "y": 0.1}, [("x", "y", 0.1)], id=n) for n in range(4)]
    assert accepted(place(PAIR, stream, solver=solver)) == [True, True, True, False]


def test_a_departure_comes_before_an_arrival_and_ties_go_in_file_order(solver):
    times = [(1, 5), (1, 5), (0, 1)]
    stream = [
        request({"x": 0.3, "y": 0.3}, id=n, arrival=arrival, lifetime=lifetime)
        for n, (arrival, lifetime) in enumerate(times)
    ]
    assert accepted(place(PAIR, stream, solver=solver)) == [True, False, True]


def test_nothing_fits_in_nothing(solver):
    physical = network({"a": 0, "b": 0}, [("a", "b", 0)])
    stream = [request({0: 0, 1: 0}, [(0, 1, 0)]), request({0: 0, 1: 0}, [(0, 1, 1e-9)], id=1)]
    assert accepted(place(physical, stream, solver=solver)) == [True, False]


def test_parallel_links_share_capacity_and_a_self_loop_takes_none(solver):
    links = [("x", "y", 0.1), ("y", "x", 0.2), ("x", "x", 99, 0)]
    pinned = {"x": ["a"], "y": ["b"]}
    stream = [
        request({"x": 0, "y": 0}, [*links, ("x", "y", 0.1)], pinned),
        request({"x": 0, "y": 0}, links, pinned, id=1),
    ]
    refused, placed = place(PAIR, stream, solver=solver).placements
    assert (refused.accepted, placed.paths) == (False, [["a", "b"], ["b", "a"], ["a"]])


def test_a_path_avoids_quarantine_slow_links_and_links_of_unknown_latency(solver):
    links = [("a", "z", 9), ("a", "slow", 9, 5), ("slow", "z", 9, 5), ("a", "shut", 9, 0)]
    links += [("shut", "z", 9, 0), ("a", "p", 9, 1), ("p", "q", 9, 1), ("q", "z", 9, 1)]
    physical = network({end: 1 for link in links for end in link[:2]}, links, quarantined=["shut"])
    wanted = request({0: 1, 1: 1}, [(0, 1, 1, 3)], {0: ["a"], 1: ["z"]})
    assert place(physical, [wanted], solver=solver).placements[0].paths == [["a", "p", "q", "z"]]


def test_one_host_takes_two_nodes_only_with_colocation(solver):
    problem = network({"a": 2}), [request({0: 1, 1: 1}, [(0, 1, 5)], min_trust=1)]
    assert accepted(place(*problem, solver=solver)) == [False]
    assert place(*problem, solver=solver, colocate=True).placements[0].paths == [["a"]]


def test_an_empty_stream_has_metrics_of_zero(solver):
    result = place(PAIR, [], solver=solver)
    assert (result.placements, result.acceptance, result.damage["worst_transit"]) == ([], 0, 0)


def test_the_same_seed_gives_the_same_placements_in_any_units(solver):
    physical, stream = busy(solver)
    first = place(physical, stream, solver=solver, seed=3)
    assert 0 < first.acceptance < 1
    for cpu, bandwidth in (1, 1), (1e-9, 1e12), (1e12, 1e-9):
        scaled = deepcopy([physical, *stream])
        for graph in scaled:
            for node in graph["nodes"]:
                node["cpu"] *= cpu
            for link in graph["edges"]:
                link["bandwidth"] *= bandwidth
        again = place(scaled[0], scaled[1:], solver=solver, seed=3)
        if solver == "exact" and cpu != 1:  # HiGHS may pick another of several equal optima.
            least = routed(first.placements[0])
            assert routed(again.placements[0]) / bandwidth == pytest.approx(least)
        else:
            assert choices(again) == choices(first)


def test_capacity_comes_back_exactly(solver):
    physical = netcordon.waxman(6, degree=3, cpu=(0.5, 1.0), bandwidth=(0.5, 1.0))
    stream = netcordon.generate_requests(10, size=3, cpu=(0.0, 0.4), bandwidth=(0.0, 0.4))
    placer = netcordon.Placer(physical, solver=solver)
    before = placer.free_cpu, placer.free_bandwidth
    held = [each.id for each in stream.requests if placer.admit(each).accepted]
    assert 1 < len(held) < 10
    for name in held:
        placer.release(name)
    assert (placer.free_cpu, placer.free_bandwidth) == before
