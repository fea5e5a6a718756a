"""The incremental kernel against the verifier, which lists every chain."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netcordon
from netcordon.segments.kernels.anneal import anneal
from netcordon.segments.plans import Plan
from netcordon.segments.repair import trim
from netcordon.segments.serving import first_chains
from tests.segments.reference import problem_of, random_case
from tests.segments.sites import service, site

seeds = st.integers(0, 10**6)


def assert_as_listed(network, services, problem):
    plan = Plan(problem.segments())
    listed = netcordon.verify_segments(network, services, plan)  # It checks every measure.
    assert [s.utility for s in plan.segments] == pytest.approx([s["utility"] for s in listed])


@settings(max_examples=80)
@given(seeds)
def test_any_choice_of_links_is_trimmed_to_a_valid_plan_with_the_right_measures(seed):
    network, services = random_case(seed, nodes=14)
    problem = problem_of(network, services)
    chosen = np.random.default_rng(seed).permutation(len(problem.senders))
    trim(problem, chosen[: 1 + 2 * len(chosen) // 3])
    assert_as_listed(network, services, problem)


@settings(max_examples=80)
@given(seeds)
def test_the_measures_stay_right_through_many_moves_kept_and_taken_back(seed):
    network, services = random_case(seed, nodes=14)
    problem = problem_of(network, services)
    chains, everything = first_chains(problem), np.arange(len(problem.senders))
    trim(problem, everything, chains)
    if chains:
        anneal(problem.state, everything, 3.0, 3.0, 50_000)
    assert_as_listed(network, services, problem)
    assert {s for s, each in enumerate(problem.segments()) if each.chains} == chains.keys()


def layered(steps, width):
    """Return a network in which each type's nodes trust all of the next's, and the types."""
    types = [chr(0x100 + step) for step in range(steps)]
    pairs = [
        f"{a}{i} {b}{j}" for a, b in pairwise(types) for i in range(width) for j in range(width)
    ]
    return site(dict.fromkeys(pairs, 0.9)), types


def test_astronomically_many_chains_are_counted():
    network, types = layered(50, 4)
    [segment] = netcordon.segment(network, [service(types)], effort=0.001).segments
    assert segment.chains == 4**50 and len(segment.links) == 49 * 16


def test_no_rounding_is_left_from_cutting_astronomically_many_chains_down_to_a_few():
    network, types = layered(50, 4)
    services = [service(types, max_latency=20_000)]
    plan = netcordon.segment(network, services, effort=0.001)
    [listed] = netcordon.verify_segments(network, services, plan)
    assert 1 < listed["chains"] == plan.segments[0].chains


@pytest.mark.parametrize("solver", ["search", "exact", "repair"])
@pytest.mark.parametrize(
    "keys",
    [
        {"alpha": [0, 0, 0]},
        {"steps": [{"type": t, "threshold": {"mean": 1, "sd": 1e-6}} for t in "ab"]},
    ],
)
def test_a_service_of_no_utility_is_served_all_the_same(solver, keys):
    network = site({f"a{i} b{j}": 0.8 for i in range(4) for j in range(4)})
    services = [service("ab") | keys]
    plan = netcordon.segment(network, services, solver=solver, effort=0.01)
    [listed] = netcordon.verify_segments(network, services, plan)
    assert listed["utility"] == 0 and listed["chains"] > 0
