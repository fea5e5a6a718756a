from itertools import combinations, pairwise
from math import inf
from statistics import fmean

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import netcordon
from benchmarks.slices import search_and_exact, tight_case, verify
from tests.slices.reference import least_cost, network, problems, request


@settings(max_examples=150)
@given(problems())
def test_a_tiny_request_is_accepted_exactly_if_it_fits(problem):
    physical, wanted, colocate = problem
    result = verify(netcordon.place(physical, [wanted], colocate=colocate))
    assert result.placements[0].accepted == (least_cost(*problem) < inf)


def test_tight_requests_cost_little_more_than_with_exact():
    pairs = [pair for limits in ("none", "all") for pair in search_and_exact(12, limits)]
    assert len(pairs) > 8
    assert all(found >= least for found, least in pairs)
    assert fmean(found / least for found, least in pairs) < 1.03


@pytest.mark.parametrize("case", [(49, "none"), (77, "none"), (34, "hosts"), (86, "latency")])
def test_requests_that_defeat_the_usual_runs_are_placed_by_the_thorough_ones(case):
    physical, wanted = tight_case(*case)
    assert verify(netcordon.place(physical, [wanted])).acceptance == 1


def test_a_link_gives_up_its_cheapest_path_to_one_that_has_no_other():
    physical = network(
        dict.fromkeys("abc", 1), [("a", "b", 2, 1), ("a", "c", 2, 1), ("c", "b", 2, 1)]
    )
    wanted = request({0: 1, 1: 1}, [(0, 1, 2), (0, 1, 1, 1)], {0: ["a"], 1: ["b"]})
    assert netcordon.Placer(physical).admit(wanted).paths == [["a", "c", "b"], ["a", "b"]]


@pytest.mark.parametrize("side", [7, 55])
@pytest.mark.parametrize("links", [1, 2, 6])
def test_a_chain_spans_opposite_corners_with_hardly_any_latency_to_spare(side, links):
    grid, rng = (
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side)),
        np.random.default_rng(0),
    )
    nx.set_edge_attributes(grid, {link: rng.uniform(0.1, 2) for link in grid.edges}, "weight")
    cables = [(a, b, 9, latency) for a, b, latency in grid.edges(data="weight")]
    physical, corner = network(dict.fromkeys(grid, 9), cables), len(grid) - 1
    delay, paths = nx.single_source_dijkstra(grid, 0)
    stops = [paths[corner][n * (len(paths[corner]) - 1) // links] for n in range(links + 1)]
    chain = [
        (n, n + 1, 1, 1.02 * (delay[b] - delay[a])) for n, (a, b) in enumerate(pairwise(stops))
    ]
    wanted = request(dict.fromkeys(range(links + 1), 1), chain, {0: [0], links: [corner]})
    assert verify(netcordon.place(physical, [wanted])).acceptance == 1


@pytest.mark.parametrize("solver", ["search", "greedy"])
def test_the_largest_request_is_placed(solver):
    stream = netcordon.generate_requests(1, size=500, link_probability=0.006, bandwidth=(1, 3))
    assert verify(netcordon.place(netcordon.waxman(600), stream, solver=solver)).acceptance == 1


@pytest.fixture(scope="module")
def congested():
    return netcordon.waxman(40, degree=3), netcordon.generate_requests(400, rate=0.03)


def test_search_beats_one_pass_which_beats_the_baselines(congested):
    search, greedy, *baselines = (
        netcordon.place(*congested, solver=solver).acceptance
        for solver in ("search", "greedy", "grc", "nrm", "random")
    )
    assert search > greedy > max(baselines)


def test_isolation_lowers_damage_and_costs_bandwidth():
    problem = netcordon.waxman(60, degree=4), netcordon.generate_requests(200, rate=0.02)
    together, apart = (netcordon.place(*problem, isolation=weight) for weight in (0, 8))
    assert apart.damage["worst_transit"] < 0.8 * together.damage["worst_transit"]
    assert apart.revenue_to_cost < together.revenue_to_cost


@pytest.mark.parametrize("options", [{"effort": 0.01}, {"effort": 3}, {"time_limit": 1e-9}])
def test_any_effort_or_time_limit_gives_valid_placements(congested, options):
    physical, stream = congested
    assert verify(netcordon.place(physical, stream.requests[:60], **options)).acceptance > 0.5


def test_a_link_between_well_connected_nodes_is_left_for_larger_slices():
    core = [(a, b, 10, 1) for a, b in combinations("abcd", 2)]
    physical = network(dict.fromkeys("abcdz", 1), [*core, ("a", "z", 30, 1)])
    wanted = request({0: 1, 1: 1}, [(0, 1, 10)], {0: ["a"]})
    assert netcordon.Placer(physical).admit(wanted).paths == [["a", "z"]]
