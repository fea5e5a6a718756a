import pytest

from netcordon import Violation, explain
from netcordon.segments.insight import Cause, Reach
from tests.segments.sites import plan, segment, service, site

DIAMOND = dict.fromkeys(["a1 b1", "a1 b2", "b1 c1", "b2 c1"], 0.9)
WHOLE = segment("a1 | b1 b2 | c1", DIAMOND)
ONE_CHAIN = segment("a1 | b1 | c1", ["a1 b1", "b1 c1"])


def test_each_provider_left_out_has_its_cause():
    others = {"a2 b1": 0.9, "a3 b1": 0.2, "a4 b1": 0.9, "a5 b3": 0.9, "z1 a1": 0.1}
    network = site(DIAMOND | others, a2={"quarantined": True}, a4={"cpu": 0})
    assert explain(network, [service(max_latency=1e4)], plan(ONE_CHAIN)).left_out == {
        Cause.QUARANTINED: ["a2"],
        Cause.UNNEEDED: ["z1"],
        Cause.UNTRUSTED: ["a3"],
        Cause.NO_CPU: ["a4"],
        Cause.NO_PARTNER: ["a5", "b3"],
        Cause.NOT_CHOSEN: ["b2"],
    }


def test_the_cause_comes_from_the_service_that_is_nearest_to_using_it():
    network = site({"a1 a2": 0.9, "a3 a1": 0.6}, a3={"cpu": 0})
    services = [service("a", "dns", min_trust=0.5), service("a", min_trust=0.8)]
    insight = explain(network, services, plan(segment("a1"), segment("a2", name="dns")))
    assert insight.left_out == {Cause.NOT_CHOSEN: ["a3"]}


def test_reach_follows_links_forward_and_counts_each_node_once():
    insight = explain(site(DIAMOND, z1={}), [service()], plan(WHOLE))
    assert insight.reach == {
        "a1": Reach(2, 3),
        "b1": Reach(1, 1),
        "b2": Reach(1, 1),
        "c1": Reach(0, 0),
    }
    assert (insight.mean_direct, insight.worst_direct) == (1, 2)
    assert (insight.mean_onward, insight.worst_onward, insight.flat_reach) == (1.25, 3, 4)


def test_nothing_is_reached_when_nothing_is_served():
    insight = explain(site(DIAMOND), [service("az")], plan(segment("|", reason="no z")))
    assert (insight.mean_onward, insight.worst_direct, insight.wide_open) == (0, 0, ())


@pytest.mark.parametrize(
    ("more", "wanted", "made", "expected"),
    [
        ({}, service(), WHOLE, True),
        ({"a2 b1": 0.9}, service(max_latency=1e4), WHOLE, True),
        ({}, service(max_latency=600), WHOLE, True),  # Tight, yet it has cut nothing.
        ({"a2 b1": 0.9}, service(max_latency=600), WHOLE, False),
        ({}, service(), ONE_CHAIN, False),
        (
            {"a2 b1": 0.9, "a2 b2": 0.9},
            service(),
            segment("a1 a2 | b1 b2 | c1", [*DIAMOND, "a2 b1"]),
            False,
        ),
    ],
)
def test_a_segment_is_wide_open_if_latency_cuts_no_link(more, wanted, made, expected):
    assert bool(explain(site(DIAMOND | more), [wanted], plan(made)).wide_open) is expected


def test_a_stale_plan_is_not_explained():
    with pytest.raises(Violation, match="quarantined"):
        explain(site(DIAMOND, b1={"quarantined": True}), [service()], plan(WHOLE))
