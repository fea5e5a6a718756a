"""Plans are brought up to date with only the edits that are needed or that pay."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import netcordon
from netcordon.segments.solvers import SOLVERS
from tests.segments.reference import best_standing, edit_count, random_case, random_service
from tests.segments.sites import plan, segment, service, site

LINE = {"a1 b1": 0.9, "b1 c1": 0.9}
OLD = plan(segment("a1 | b1 | c1", LINE))
STAR = {"a1 b1": 0.9, "a1 b2": 0.9}
OLD_STAR = plan(segment("a1 | b1 b2", STAR))
# Far too many candidates to enumerate, so that `search` anneals.
CROWD = {f"y{i} z{j}": 0.9 for i in range(4) for j in range(4)}
CROWD_SEGMENT = segment("y0 y1 y2 y3 | z0 z1 z2 z3", CROWD, "crowd")


@pytest.fixture(params=["exact", "search", "search in a crowd", "repair"])
def edits(request):
    """Return a function that maintains a plan and gives its edits, such as "+a1 b1"."""

    def maintain(trust, services, old, change_cost=2.0, **nodes):
        if "crowd" in request.param:
            trust, services = trust | CROWD, [*services, service("yz", "crowd")]
            old = plan(*old["segments"], CROWD_SEGMENT)
        network, solver = site(trust, **nodes), request.param.split()[0]
        new = netcordon.maintain(network, services, old, solver=solver, change_cost=change_cost)
        netcordon.verify_segments(network, services, new)
        return sorted("-+"[e.action == "add"] + " ".join(e.ends) for e in new.edits)

    return maintain


def test_a_change_is_made_only_if_it_pays(edits):
    spare = LINE | {"b1 c2": 0.9}
    assert edits(spare, [service()], OLD, change_cost=2.4) == ["+b1 c2", "+c2"]
    assert edits(spare, [service()], OLD, change_cost=2.6) == []


@pytest.mark.parametrize("solver", SOLVERS)
def test_no_solver_spoils_a_valid_segment(solver):
    network = site(STAR | {"a2 b1": 0.9, "a2 b2": 0.9})
    services = [service("ab", max_latency=350)]
    assert netcordon.maintain(network, services, OLD_STAR, solver=solver, change_cost=9).edits == ()


@pytest.mark.parametrize("loss", [{"quarantined": True}, {"type": "other"}, {"cpu": 0}])
def test_a_provider_that_cannot_serve_is_dropped(edits, loss):
    assert edits(STAR, [service("ab", max_latency=999)], OLD_STAR, b2=loss) == ["-a1 b2", "-b2"]


def test_a_segment_with_every_chain_broken_is_rebuilt_on_what_is_left(edits):
    trust = {"a1 b2": 0.9, "b2 c1": 0.9, "a0 b2": 0.9}
    found = edits(trust, [service()], OLD, change_cost=9)
    assert found == ["+a1 b2", "+b2", "+b2 c1", "-a1 b1", "-b1", "-b1 c1"]


@pytest.mark.parametrize(
    ("types", "expected"),
    [
        ("dabc", ["+d1", "+d1 a1"]),
        ("adbc", ["+a1 d1", "+d1", "+d1 b1", "-a1 b1"]),
        ("abcd", ["+c1 d1", "+d1"]),
        ("bc", ["-a1", "-a1 b1"]),
        ("b", ["-a1", "-a1 b1", "-b1 c1", "-c1"]),
    ],
)
def test_steps_come_and_go(edits, types, expected):
    trust = LINE | {f"d1 {node}": 0.9 for node in ("a1", "b1", "c1")}
    assert edits(trust, [service(types)], OLD) == expected


@pytest.mark.parametrize("limit", [{"max_latency": 250}, {"max_fanout": 1}])
def test_a_tightened_limit_drops_one_of_two_chains(edits, limit):
    assert edits(STAR, [service("ab", **limit)], OLD_STAR) in (["-a1 b1", "-b1"], ["-a1 b2", "-b2"])


def test_a_segment_gives_up_a_node_only_to_a_service_with_no_other(edits):
    services = [service("ab"), service("cb", "new", weight=100)]
    trust = STAR | {"c1 b2": 0.9}
    assert edits(trust, services, OLD_STAR) == ["+b2", "+c1", "+c1 b2", "-a1 b2", "-b2"]
    assert edits(trust | {"c1 b3": 0.6}, services, OLD_STAR) == ["+b3", "+c1", "+c1 b3"]


def test_a_last_chain_is_given_up_only_to_a_greater_weight(edits):
    assert edits(LINE, [service("b", "new"), service()], OLD) == []
    assert "+b1" in edits(LINE, [service("b", "new", weight=2), service()], OLD)


def test_a_node_that_its_segment_can_no_longer_use_is_free_for_another(edits):
    trust = {"a1 b1": 0.9, "c1 b2": 0.9, "c1 b3": 0.9}
    old = plan(*OLD_STAR["segments"], segment("c1 | b3", ["c1 b3"], "other"))
    found = edits(trust, [service("ab"), service("cb", "other")], old)
    assert found == ["+b2", "+c1 b2", "-a1 b2", "-b2"]


def test_a_renamed_service_is_removed_and_added():
    new = netcordon.maintain(site(LINE), [service(name="shop")], OLD)
    actions = [(edit.service, edit.action) for edit in new.edits]
    assert actions == [("web", "remove")] * 5 + [("shop", "add")] * 5


def test_a_segment_is_emptied_while_it_cannot_be_served_and_then_comes_back():
    down = netcordon.maintain(site(LINE | {"b1 c1": 0.1}), [service()], OLD)
    assert "min_trust" in down.unserved[0].reason and len(down.edits) == 5
    back = netcordon.maintain(site(LINE), [service()], down, change_cost=1e6)
    assert not back.unserved and len(back.edits) == 5


@pytest.mark.parametrize("solver", ["exact", "search"])
@settings(max_examples=40)
@given(st.integers(0, 10**6), st.randoms(use_true_random=False), st.sampled_from([0.0, 0.5, 2.0]))
def test_utility_less_the_cost_of_edits_is_the_best_of_all_plans(solver, seed, rng, cost):
    network, services = random_case(seed, nodes=7, services=1)
    old = netcordon.segment(network, services, solver="repair", partial=True)
    network["trust"] = random_case(seed + 1, nodes=7)[0]["trust"]
    services = rng.choice([services, [random_service(rng, "s0")]])
    new = netcordon.maintain(network, services, old, solver=solver, change_cost=cost)
    weight, best = best_standing(network, services, lambda s, u: u - cost * edit_count(old, s))
    assert bool(weight) == (not new.unserved)
    assume(weight)
    assert new.utility - cost * len(new.edits) == pytest.approx(best / weight)
