import numpy as np
import pytest

import netcordon
from netcordon.segments.legd.agents import Trial, by_rules
from netcordon.segments.legd.filters import Sieve
from netcordon.segments.legd.options import Filters
from tests.segments.legd.kit import VIDEO, lesson, links, untrained
from tests.segments.sites import plan, segment, service, site

PAIRS = {"a1 b1": 0.9, "a1 b2": 0.6, "a2 b1": 0.3, "a1 a2": 0.9, "b1 z1": 0.9}
SITE = site(PAIRS, b2={"cpu": 1}, a2={"power": 2})


@pytest.mark.parametrize(
    ("filters", "removed"),
    [
        (Filters(), []),
        (Filters(functional=True), ["b1 z1"]),
        (Filters(chain=True), ["a1 a2", "b1 z1"]),
        (Filters(trust=0.6), ["a2 b1"]),
        (Filters(cpu=5), ["a1 b2"]),
        (Filters(power=5, trust=0.7), ["a1 a2", "a1 b2", "a2 b1"]),
        (Filters(chain=True, temperature=0), []),
    ],
)
def test_each_filter_removes_its_part_of_the_papers_action_space(filters, removed):
    sieve = Sieve(lesson(SITE, [service("ab")], paper=True), filters)
    [graph] = sieve.draw(1, np.random.default_rng(0))
    left = {" ".join(sorted(pair)) for pair in links(graph, graph.is_free)}
    assert sorted(PAIRS.keys() - left) == removed


def test_the_temperature_is_the_share_of_samples_that_obey():
    sieve = Sieve(lesson(SITE, [service("ab")]), Filters(cpu=5, temperature=0.7))
    graphs = sieve.draw(1000, np.random.default_rng(0))
    assert np.mean([len(graph.edges) == 1 for graph in graphs]) == pytest.approx(0.7, abs=0.05)


def test_masked_links_are_in_no_sample_and_no_plan():
    network, rng = netcordon.trust_network(40, seed=1), np.random.default_rng(0)
    filters = Filters(trust=0.7, cpu=50)
    ids, is_strong = network.ids, network.cpu >= 50
    pairs = network.trust_pairs[(network.trust >= 0.7) & is_strong[network.trust_pairs].all(1)]
    allowed = {(ids[a], ids[b]) for a, b in [*pairs, *pairs[:, ::-1]]}
    assert not set(netcordon.segment(network, VIDEO, solver="repair").segments[0].links) <= allowed

    whole = lesson(network)
    samples = untrained().sample(Sieve(whole, filters).draw(20, rng), rng)
    assert set() < links(whole.graph, np.concatenate(samples)) <= allowed
    made = netcordon.segment(network, VIDEO, solver="legd", samples=4, filters=filters)
    assert set() < set(made.segments[0].links) <= allowed


def test_a_filter_that_would_leave_no_chain_is_dropped_and_reported():
    made = netcordon.segment(
        SITE, [service("ab")], solver="legd", filters={"trust": 0.95, "cpu": 5}
    )
    assert made.segments[0].links == (("a1", "b1"),)
    assert (made.details["filters"]["trust"], made.details["filters"]["cpu"]) == (0, 5)
    assert made.details["notes"] == ["the trust filter was dropped, since it would leave no chain"]
    assert made.details["chosen_by"] == "user"


def test_a_filter_may_not_starve_one_of_two_services():
    network = site({"a1 b1": 0.9, "a2 b2": 0.6})
    services = [service("ab", "one"), service("ab", "two")]
    made = netcordon.segment(network, services, solver="legd", filters={"trust": 0.8})
    assert not made.unserved and "trust filter was dropped" in made.details["notes"][0]


def test_in_maintenance_filters_spare_old_links_but_not_a_chain_that_mending_adds():
    old = plan(segment("a1 | b1", ["a1 b1"]))
    for pairs, link in (({"a1 b1": 0.6}, ("a1", "b1")), ({"a1 b2": 0.6}, ("a2", "b3"))):
        network, options = site(pairs | {"a2 b3": 0.9}), {"tuning": 0, "change_cost": 50}
        new = netcordon.maintain(
            network, [service("ab")], old, solver="legd", filters={"trust": 0.8}, **options
        )
        assert new.segments[0].links == (link,) and new.details["filters"]["trust"] == 0.8


def test_the_rules_tighten_when_learning_stalls_and_go_back_if_that_does_harm():
    problems = [lesson(SITE, [service("ab")]).graph.problem]
    first = by_rules(problems, [])
    assert first == Filters(functional=True, chain=True, trust=0.2)
    assert by_rules(problems, [Trial(first, 5), Trial(first, 9)]) == first
    stalled = [Trial(first, 9), Trial(first, 9.01)]
    assert (stricter := by_rules(problems, stalled)).trust == 0.3
    assert by_rules(problems, [*stalled, Trial(stricter, 7)]) == first
    assert by_rules(problems, [*stalled, Trial(stricter, 7), Trial(first, 7)]) == first
