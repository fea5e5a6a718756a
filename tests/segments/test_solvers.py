"""What every solver must do, and how near the best each comes."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import netcordon
from netcordon.segments.solvers import SOLVERS
from tests.segments.reference import assert_level, best_standing, problem_of, random_case, standing
from tests.segments.sites import service, site

seeds = st.integers(0, 10**6)
SQUARE = site({"a1 b1": 0.9, "a1 b2": 0.9, "a2 b1": 0.9, "a2 b2": 0.6})


def solve(network, services, solver, **options):
    plan = netcordon.segment(network, services, solver=solver, partial=True, **options)
    netcordon.verify_segments(network, services, plan)
    return plan


@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=20)
@given(seeds)
def test_every_solver_designs_and_maintains_valid_plans_repeatably(solver, seed):
    network, services = random_case(seed, nodes=7 if solver == "exact" else 12, services=3)
    assume(solver != "exact" or len(problem_of(network, services).senders) <= 20)
    options = {"seed": seed, "effort": 0.002, "samples": 2, "tuning": 1}
    plan = solve(network, services, solver, **options)
    assert plan.segments == solve(network, services, solver, **options).segments

    network["nodes"][seed % 7]["quarantined"] = True
    new = netcordon.maintain(network, services, plan, solver=solver, **options)
    netcordon.verify_segments(network, services, new)
    assert all(segment.reason for segment in new.unserved)
    assert standing(services, new)[0] == standing(services, solve(network, services, "repair"))[0]


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_gives_the_reason_when_there_is_nothing_to_choose_from(solver):
    [segment] = solve(SQUARE, [service("az")], solver).unserved
    assert "step 2 ('z') has no provider" in segment.reason


@settings(max_examples=40)
@given(seeds)
def test_exact_finds_the_best_of_all_plans(seed):
    network, services = random_case(seed, nodes=6)
    found = standing(services, solve(network, services, "exact"))
    assert_level(found, best_standing(network, services))


@settings(max_examples=30)
@given(seeds)
def test_exact_takes_generated_networks_of_twelve_nodes_and_search_equals_it(seed):
    network, services = netcordon.trust_network(12, seed=seed), [netcordon.video_service()]
    found, best = (solve(network, services, solver).utility for solver in ("search", "exact"))
    assert found == pytest.approx(best)


@settings(max_examples=30)
@given(seeds)
def test_search_serves_as_much_as_exact_and_as_well(seed):
    cases = (random_case(seed + i, nodes=9, services=3) for i in range(1000))
    network, services = next(case for case in cases if 14 < len(problem_of(*case).senders) <= 20)
    plans = [solve(network, services, solver) for solver in ("search", "exact")]
    found, best = (standing(services, plan) for plan in plans)
    assert found[0] == best[0]
    # Of sets of services with the same weight, it may choose another.
    assume(len({tuple(each.service for each in plan.unserved) for plan in plans}) == 1)
    assert_level(found, best)


def test_search_swaps_providers_between_services_that_have_one_chain_each():
    trust = {"a1 b1": 0.5, "a2 c1": 0.5, "a2 b1": 0.9, "a1 c1": 0.9}
    crowd = {f"y{i} z{j}": 0.9 for i in range(4) for j in range(4)}
    services = [service("ab", "x"), service("ac", "y"), service("yz", "crowd")]
    for seed in range(4):
        plan = solve(site(trust | crowd), services, "search", seed=seed, effort=0.1)
        assert [each.links for each in plan.segments[:2]] == [(("a2", "b1"),), (("a1", "c1"),)]


@pytest.mark.parametrize("weight", [1e-30, 1e30])
def test_the_scale_of_the_weights_does_not_matter(weight):
    network, video = netcordon.trust_network(30), netcordon.video_service()
    usual, scaled = (
        solve(network, [video | {"weight": each}], "search", effort=0.01) for each in (1, weight)
    )
    assert scaled.segments == usual.segments


def test_exact_refuses_a_large_problem():
    with pytest.raises(netcordon.InputError, match="use the solver 'search'"):
        solve(netcordon.trust_network(100), [netcordon.video_service()], "exact")


def test_none_allows_every_link_and_fails_where_repair_drops_some():
    assert len(solve(SQUARE, [service("ab")], "none").segments[0].links) == 4
    tight = [service("ab", max_latency=250)]
    assert "no valid segment" in solve(SQUARE, tight, "none").unserved[0].reason
    for solver in ("none+repair", "repair"):
        assert solve(SQUARE, tight, solver).segments[0].chains == 2


def test_greedy_trust_keeps_the_most_trusting_group():
    groups = {"12": 0.95, "34": 0.7}
    trust = {f"a{i} b{j}": value for ids, value in groups.items() for i in ids for j in ids}
    plan = solve(site(trust | {"a1 b3": 0.5}), [service("ab")], "greedy-trust")
    assert plan.segments[0].steps == (("a1", "a2"), ("b1", "b2"))


def test_a_users_solver_is_measured_and_held_to_the_limit():
    def every_link(problem):
        return range(len(problem.senders))

    plan = solve(SQUARE, [service("ab", max_fanout=1)], every_link)
    assert (plan.solver, plan.segments[0].chains) == ("every_link", 2)
    [segment] = solve(SQUARE, [service("ab", max_latency=250)], every_link).unserved
    assert segment.reason == "solver 'every_link' chose a chain over max_latency"


@pytest.mark.parametrize(
    "junk", [None, "links", [4], [-1], [0.5], [True] * 4, [(0, 1)], [0, [1]], {0}, np.nan, 2]
)
def test_junk_from_a_users_solver_is_refused(junk):
    with pytest.raises(netcordon.InputError, match="solver '<lambda>' returned"):
        solve(SQUARE, [service("ab")], lambda problem: junk)


def test_nothing_is_imported_or_loaded_while_the_clock_runs():
    script = """
import sys, netcordon
from netcordon.segments import planning

def loaded():
    ours = [module for name, module in sys.modules.items() if ".segments.kernels." in name]
    kernels = [f for m in ours for f in vars(m).values() if hasattr(f, "overloads")]
    return len(sys.modules), sum(len(kernel.overloads) for kernel in kernels)

readings = []
planning.perf_counter = lambda: readings.append(loaded()) or 0
inputs = netcordon.trust_network(30), [netcordon.video_service()]
for solver in ("search", "repair", "greedy-trust+repair"):
    plan = netcordon.segment(*inputs, solver=solver, effort=0.001)
    netcordon.maintain(*inputs, plan, solver=solver)
assert readings[::2] == readings[1::2], readings
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
