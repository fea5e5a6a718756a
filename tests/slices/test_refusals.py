import pytest

import netcordon
from tests.slices.reference import network, request

LINE = network(
    {"a": 80, "b": 64, "c": 10, "island": 10, "shut": 999},
    [("a", "b", 10, 2), ("b", "c", 4, 3), ("c", "shut", 99, 0)],
    [("a", "b", 0.5)],
    quarantined=["shut"],
)
TWO = {"x": 1, "y": 1}
ENDS = {"x": ["a"], "y": ["c"]}


@pytest.mark.parametrize(
    ("wanted", "cause", "words"),
    [
        (request({"x": 90}), "cpu", "'x' needs 90 CPU; the most on any allowed host is 80"),
        (request({"x": 80.00001}), "cpu", "needs 80.00001 CPU"),
        (request({"x": 0}, hosts={"x": ["shut"]}), "hosts", "not quarantined"),
        (request({"x": 70, "y": 70}), "hosts", "2 nodes ('x', 'y') need a host each"),
        (request(TWO, [("x", "y", 11)]), "bandwidth", "11 Mbit/s on one link; the most at any"),
        (request(TWO, [("x", "y", 8)] * 2), "bandwidth", "16 Mbit/s over all its links"),
        (request(TWO, [("x", "y", 0)], {"x": ["island"]}), "bandwidth", "has a usable link"),
        (request(TWO, [("x", "y", 1, 4)], ENDS), "latency", "takes at least 5"),
        (request(TWO, [("x", "y", 1)], min_trust=0.6), "trust", "needs trust 0.6"),
        (request(TWO, [("x", "y", 1)], ENDS, min_trust=0), "trust", "needs trust 0;"),
    ],
)
def test_what_can_never_fit_is_called_impossible_and_says_why(wanted, cause, words):
    placement = netcordon.Placer(LINE).admit(wanted)
    assert placement.cause == cause
    assert placement.reason.startswith("impossible: ") and words in placement.reason


@pytest.mark.parametrize(
    ("wanted", "reason"),
    [
        (request({"x": 1}, hosts={"x": ["a"]}), "1 CPU; the most free on any allowed host is 0"),
        (request({"x": 70}), "70 CPU; the most free on any allowed host is 63.9"),
        (
            request({"x": 0, "y": 0}, [("x", "y", 1)], {"x": ["a"]}),
            "1 Mbit/s on one link; the most free at any host that could take it is 0",
        ),
    ],
)
def test_what_does_not_fit_now_is_told_what_is_free(wanted, reason):
    placer = netcordon.Placer(LINE)
    placer.admit(request({"x": 80, "y": 0.1}, [("x", "y", 10)], {"y": ["b"]}, id="first"))
    assert placer.admit(wanted).reason == f"node 'x' needs {reason}"


def test_without_a_proof_search_says_whether_the_empty_network_would_do():
    placer = netcordon.Placer(network({"a": 3}), colocate=True)
    placer.admit(request({0: 1}, id="first"))
    now, ever = (placer.admit(request({0: cpu, 1: cpu})) for cpu in (1.5, 2))
    assert now.cause == "capacity" and now.reason.endswith("it would fit if other slices left")
    assert ever.cause == "search" and ever.reason.startswith("no placement found: with 1 of 2")
