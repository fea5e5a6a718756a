import math
from collections import Counter
from itertools import combinations, pairwise, product
from statistics import NormalDist, fmean

import numpy as np
import pytest

from netcordon import InputError, Violation, verify_segments
from tests.segments.sites import link, plan, segment, service, site

TRUST = {"a1 b1": 0.9, "a1 b2": 0.5, "b1 c1": 0.8, "b2 c1": 0.7, "a2 b1": 0.4, "a2 c1": 0.9}
LINKS = ["a1 b1", "a1 b2", "b1 c1", "b2 c1"]
STEPS = "a1 | b1 b2 | c1"
TIMED = service(max_latency=1000)


def measure(network, wanted=TIMED, made=None):
    return verify_segments(network, [wanted], plan(made or segment(STEPS, LINKS)))[0]


@pytest.mark.parametrize("seed", range(8))
def test_counting_agrees_with_listing_every_chain(seed):
    rng = np.random.default_rng(seed)
    steps = [[f"{kind}{i}" for i in range(3)] for kind in "abcd"]
    chains = [chain for chain in product(*steps) if rng.random() < 0.08] or [next(product(*steps))]
    trust = {hop: rng.uniform(0.5, 1) for chain in chains for hop in pairwise(chain)}
    chains = [chain for chain in product(*steps) if set(pairwise(chain)) <= trust.keys()]
    load = Counter(node for chain in chains for node in chain)
    cpu = {node: rng.uniform(5, 50) for node in load}

    times = [
        sum(1000 * load[v] / cpu[v] for v in c) + 20 * sum(map(load.get, c[:-1])) for c in chains
    ]
    cdf = NormalDist(0.5, 0.15).cdf
    success = fmean(math.prod(cdf(trust[hop]) for hop in pairwise(c)) for c in chains)
    own = {v: [value for hop, value in trust.items() if v in hop] for v in load}
    gaps = {v: fmean([abs(a - b) for a, b in combinations(own[v], 2)] or [0]) for v in load}
    imbalance = fmean(gaps[v] for v in load.elements())
    speed = math.log(fmean(times) / 1e5) / math.log(min(success, 0.9))

    pairs = {" ".join(hop): value for hop, value in trust.items()}
    network = site(pairs, **{node: {"cpu": value} for node, value in cpu.items()})
    made = segment("|".join(" ".join(v for v in step if v in load) for step in steps), pairs)
    assert measure(network, service("abcd", max_latency=1e5), made) == pytest.approx(
        {
            "service": "web",
            "utility": success * (speed + 5 * len(chains) + 1 - imbalance),
            "chains": len(chains),
            "success": success,
            "latency": fmean(times),
            "worst_latency": max(times),
            "imbalance": imbalance,
        }
    )


def test_chains_beyond_listing_are_counted_exactly():
    steps = [[f"a{step}-{i}" for i in range(5)] for step in range(30)]
    pairs = [" ".join(pair) for two in pairwise(steps) for pair in product(*two)]
    made = segment("|".join(map(" ".join, steps)), pairs)
    found = measure(site(dict.fromkeys(pairs, 1)), service("a" * 30, max_latency=1e30), made)
    assert found["chains"] == 5**30
    assert found["latency"] == pytest.approx(5**29 * (30 * 100 + 29 * 20))


def test_an_untimed_service_needs_no_cpu_or_path():
    found = measure(site(TRUST, a1={"cpu": None}, b1={"cpu": 0}) | {"edges": []}, service())
    assert found.keys() == {"service", "utility", "chains", "success", "imbalance"}
    assert found["utility"] == pytest.approx(found["success"] * (11 - found["imbalance"]))


def test_an_empty_segment_with_a_reason_is_valid():
    found = measure(site(TRUST), made=segment("||", reason="no provider"))
    assert found == {"service": "web", "utility": 0, "chains": 0}


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (segment("a1 | b1", ["a1 b1"]), "has 3 steps, but its segment 2"),
        (segment("||"), r"steps\[0\] has no provider"),
        (segment("a9 | b1 | c1"), "'a9' is not in the network"),
        (segment("b2 | b1 | c1"), r"'b2' has type 'b', but steps\[0\] needs 'a'"),
        (segment("a1 a1 | b1 | c1"), r"'a1' is in steps\[0\] of 'web', and in steps\[0\]"),
        (segment(STEPS, [*LINKS, "a1 b1"]), "'a1' -> 'b1' is listed twice"),
        (segment(STEPS, [*LINKS, "b1 a1"]), r"goes from steps\[1\] to steps\[0\]"),
        (segment(STEPS, [*LINKS, "a2 b1"]), "'a2' is in no step"),
        (segment("a2 | b1 | c1", ["a2 b1", "b1 c1"]), "trust 0.4, below min_trust 0.5"),
        (segment("a2 | b2 | c1", ["a2 b2", "b2 c1"]), "a pair with no trust"),
        (segment(STEPS, LINKS[:3]), "'b2' is on no chain: no links lead from it"),
        (segment(STEPS, LINKS[1:]), "'b1' is on no chain: no links lead to it"),
        (segment(STEPS, LINKS, chains=3), "gives chains as 3, but it is 2"),
        (segment(STEPS, LINKS, name="wbe"), "not among the services; did you mean 'web'"),
    ],
)
def test_a_broken_segment_is_named(made, message):
    with pytest.raises(Violation, match=message):
        measure(site(TRUST), made=made)


@pytest.mark.parametrize(
    ("network", "wanted", "message"),
    [
        (site(TRUST, b1={"quarantined": True}), TIMED, "'b1' is quarantined"),
        (site(TRUST, b1={"cpu": 0}), TIMED, "'b1' has a cpu of 0"),
        (site(TRUST, b2={"cpu": 1}), TIMED, "'a1' -> 'b2' -> 'c1' takes 1,460 ms, over .* 1,000"),
        (site(TRUST) | {"edges": []}, TIMED, "no physical path joins 'a1' to 'b1'"),
        (site(TRUST), service(min_trust=0.75), "'b2' is trusted by none: its best trust is 0.7"),
        (site(TRUST), service(max_fanout=1), "'a1' has 2 next hops, over max_fanout 1"),
    ],
)
def test_a_plan_that_its_inputs_forbid_is_named(network, wanted, message):
    with pytest.raises(Violation, match=f"service 'web': .*{message}"):
        measure(network, wanted)


@pytest.mark.parametrize(
    ("segments", "message"),
    [
        ([segment("a1")], "'dns' has no segment"),
        ([segment("a1"), segment("a2")], "'web' has more than one segment"),
        ([segment("a1"), segment("a1", name="dns")], "'a1' is in .*'web'.*'dns'"),
    ],
)
def test_each_service_has_one_segment_of_its_own(segments, message):
    with pytest.raises(Violation, match=message):
        verify_segments(site(TRUST), [service("a"), service("a", "dns")], plan(*segments))


def fork_latency(network, payload=1):
    """Return the ms that a1, sending to both b1 and b2, takes to reach the slower."""
    steps = [{"type": "a", "work": 0, "payload": payload}, {"type": "b", "work": 0}]
    wanted = {"name": "web", "max_latency": 1e6, "steps": steps}
    return measure(network, wanted, segment("a1 | b1 b2", LINKS[:2]))["worst_latency"]


@pytest.mark.parametrize(
    ("payload", "expected"), [(1, 2 * 500 + 250), (0, 250), (8, 2 * 2000 + 500)]
)
def test_the_quickest_path_wins_and_then_the_least_latency(payload, expected):
    wires = {"a1 b1": (4, 500), "a1 switch": (4, 250), "switch b1": (4, 0), "a1 b2": (1e9, 0)}
    edges = [link(pair) | {"bandwidth": b, "latency": ms} for pair, (b, ms) in wires.items()]
    network = site(TRUST) | {"edges": edges}
    network["nodes"][0]["quarantined"] = True  # Segments do not control routing.
    assert fork_latency(network, payload) == pytest.approx(expected)


def radio(**sender):
    places = {"a1": {"x": 0, "y": 0, "power": 75} | sender, "b1": {"x": 3, "y": 4}}
    settings = {"bandwidth_mhz": 10, "path_loss": 2, "noise_w": 1}
    return site(TRUST, **places, b2={"x": 0, "y": 0}) | {"graph": {"radio": settings}}


def test_a_radio_sender_shares_its_rate_among_its_chains():
    assert fork_latency(radio()) == pytest.approx(1000 * 2 / (10 * math.log2(1 + 75 / 25)))
    with pytest.raises(Violation, match="no radio signal from 'a1' reaches 'b1': 0 W over 5 m"):
        fork_latency(radio(power=0))


def test_missing_quantities_are_bad_input():
    with pytest.raises(InputError, match="node 'a1': x must be a number"):
        fork_latency(radio(x=None))
    with pytest.raises(InputError, match="node 'b1' has no 'cpu'"):
        measure(site(TRUST, b1={"cpu": None}))
