"""The LEGD paper's rules: no floor on trust, and a limit on the mean latency."""

from itertools import compress, product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import netcordon
from netcordon.experiments.legd.cases import VIDEO, paper_problem
from netcordon.segments.options import Options
from netcordon.segments.planning import make_plan
from tests.segments.sites import service, site


def on_paper(network, services, solver):
    network, catalog = netcordon.read_network(network), netcordon.read_services(services)
    plan = make_plan(network, catalog, solver, Options(effort=0.05, paper=True))
    netcordon.verify_segments(network, catalog, plan, paper=True)
    return plan


def test_a_slow_chain_and_a_distrusted_link_are_allowed_on_paper_alone():
    network = site({"a1 b1": 0.9, "a2 b2": 0.9, "a3 b3": 0.45}, b2={"cpu": 3})
    services = [service("ab", max_latency=310)]
    plan = on_paper(network, services, "exact")
    assert len(plan.segments[0].links) == 3 and plan.segments[0].worst_latency > 310
    with pytest.raises(netcordon.Violation):
        netcordon.verify_segments(network, services, plan)
    with pytest.raises(netcordon.Violation, match="the mean chain takes"):
        netcordon.verify_segments(network, [service("ab", max_latency=290)], plan, paper=True)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_exact_finds_the_best_of_all_plans(seed):
    network = netcordon.trust_network(9, seed)
    problem = paper_problem(network)
    assume(0 < (count := len(problem.senders)) <= 11)
    subsets = (list(compress(range(count), bits)) for bits in product([0, 1], repeat=count))
    best = max(problem.select(subset)[0] for subset in subsets)
    assert on_paper(network, [VIDEO], "exact").utility == pytest.approx(best)


@pytest.mark.parametrize("solver", ["search", "repair", "none+repair"])
@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_solvers_keep_the_mean_within_the_limit(solver, seed):
    [found] = on_paper(netcordon.trust_network(25, seed), [VIDEO], solver).segments
    assert found.latency <= 4000 * (1 + 1e-9)
