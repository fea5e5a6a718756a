"""Who is served when there are too few providers, and why the others are not."""

from itertools import combinations

import pytest

import netcordon
from netcordon.segments import serving
from tests.segments.sites import service, site


@pytest.fixture(params=["search", "exact", "repair"])
def solver(request):
    return request.param


def design(network, services, solver="search"):
    plan = netcordon.segment(network, services, solver=solver, partial=True, effort=0.001)
    netcordon.verify_segments(network, services, plan)
    return plan


def served(*arguments):
    return [segment.service for segment in design(*arguments).segments if segment.chains]


def lan(*names):
    return site({f"{a} {b}": 0.9 for a, b in combinations(names, 2)})


def test_two_light_services_outweigh_a_heavy_one(solver):
    services = [
        service("ab", "x", weight=3),
        service("a", "y", weight=2),
        service("b", "z", weight=2),
    ]
    plan = design(lan("a1", "b1"), services, solver)
    assert [(segment.service, segment.reason) for segment in plan.unserved] == [
        (
            "x",
            "it has no chain on the providers left by 'y', 'z'; add providers, or raise its weight",
        )
    ]


@pytest.mark.parametrize("most", [serving.MAX_PACKED, 7])
def test_a_service_leaves_its_quickest_chain_to_one_that_has_no_other(solver, most, monkeypatch):
    monkeypatch.setattr(serving, "MAX_PACKED", most)
    trust = {"a1 b1": 0.9, "a1 c1": 0.9} | {f"a2 b{i}": 0.9 for i in range(1, 7)}
    services = [service("ab", "x", weight=2, max_latency=999), service("ac", "y")]
    assert served(site(trust, a1={"cpu": 99}), services, solver) == ["x", "y"]


def test_of_equal_weights_the_more_useful_is_served(solver):
    network = site({"a1 b1": 0.9, "a1 c1": 0.9, "a1 c2": 0.9})
    assert served(network, [service("ab", "x"), service("ac", "y")], solver) == ["y"]


def test_a_very_light_service_counts_beside_a_very_heavy_one(solver):
    light = {"weight": 1e-30, "alpha": [0, 0.1, 0]}
    services = [service("a", "x", **light), service("b", "y", weight=1e30), service("b", "z")]
    assert served(lan("a1", "b1"), services, solver) == ["x", "y"]


def test_a_long_chain_of_one_type_gets_a_node_for_each_step():
    network = lan(*(f"a{i}" for i in range(50)))
    [segment] = design(network, [service("a" * 50, max_latency=6_000)], "repair").segments
    assert len(set(segment.nodes)) == 50


def test_too_few_of_a_repeated_type_is_not_blamed_on_a_rival(solver):
    plan = design(lan("a1", "a2"), [service("aaa", "x", weight=9), service("a", "y")], solver)
    assert plan.unserved[0].reason.startswith("it has no chain with a different node for each step")


def test_many_services_fill_a_small_inventory_with_the_heaviest():
    network = lan(*(f"{kind}{i}" for kind in "abc" for i in range(10)))
    services = [service("abc", f"s{i}", weight=1 + i) for i in range(200)]
    plan = design(network, services)
    assert {s.service for s in plan.segments if s.chains} == {f"s{i}" for i in range(190, 200)}
    assert "and 5 others; add providers" in plan.unserved[0].reason


@pytest.mark.parametrize(
    ("network", "reason"),
    [
        (site({"a1 b1": 0.9, "b1 c1": 0.9}, b1={"quarantined": True}), "is quarantined"),
        (site({"a1 b1": 0.9, "b1 c1": 0.2}), "min_trust is 0.5, and the highest is 0.2"),
        (site({"a1 b1": 0.9, "a1 c1": 0.9}), "to step 3 ('c') has no trusted pair"),
        (site({"a1 b1": 0.9, "b2 c1": 0.9}), "no trusted chain reaches step 3"),
        (site({"a1 b1": 0.9, "b1 c1": 0.9}, b1={"cpu": 0}), "has any CPU"),
        (site({"a1 b1": 0.9, "b1 c1": 0.9}, b1={"cpu": 1}), "best latency of any chain is 1240 ms"),
    ],
)
def test_the_reason_names_what_is_lacking(network, reason):
    [segment] = design(network, [service(max_latency=500)]).unserved
    assert reason in segment.reason


@pytest.mark.parametrize("links", [0, 1])
def test_the_switch_option_is_named_only_for_a_network_with_no_links(links):
    network = lan("a1", "b1")
    network["edges"] = network["edges"][:links]
    [segment] = design(network, [service("ab", max_latency=999)]).unserved
    assert "no physical path" in segment.reason
    assert ("--lan" in segment.reason) == (not links)
