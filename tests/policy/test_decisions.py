import pytest

import netcordon
from netcordon.policy.decisions import Decider, planned_links
from tests.segments.sites import plan, segment, service, site


@pytest.mark.parametrize(
    ("question", "code"),
    [
        (("a1", "b1"), "granted"),
        (("a1", "b1", 0.8, "web"), "granted"),
        (("a1", "b1", 0.81), "low_trust"),
        (("a1", "b2", 0.1), "low_trust"),
        (("a1", "b1", 0, "mail"), "other_service"),
        (("b1", "a1"), "no_link"),
        (("a1", "b4"), "no_link"),
        (("a1", "a1"), "no_link"),
        (("a1", "b3"), "node_out"),
        (("a1", "nobody"), "unknown_node"),
    ],
)
def test_only_a_planned_link_with_enough_present_trust_is_granted(question, code):
    trust = {"a1 b1": 0.8, "a1 b2": 0.4, "a1 b3": 0.9, "a1 b4": 0.9}
    network = netcordon.read_network(site(trust, b3={"quarantined": True}))
    stale = netcordon.read_plan(plan(segment("a1 | b1 b2 b3", ["a1 b1", "a1 b2", "a1 b3"])))
    links = planned_links(netcordon.read_services([service("ab")]), stale)
    decider = Decider(network, lambda *pair: trust.get(" ".join(sorted(pair))), links)
    verdict = decider.decide(*question)
    assert (verdict.code, verdict.is_granted) == (code, code == "granted")
