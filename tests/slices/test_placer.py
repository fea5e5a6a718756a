from concurrent.futures import ThreadPoolExecutor

import pytest

import netcordon
from netcordon import InputError, Placer
from tests.slices.reference import network, request

PAIR = network({"ber": 8, "ham": 4}, [("ber", "ham", 10)])
SLICE = request({"upf": 5, "amf": 1}, [("upf", "amf", 3)], id="s1")


def test_a_slice_holds_its_resources_until_it_is_released():
    placer = Placer(PAIR)
    placement = placer.admit(SLICE)
    assert placer.active == {"s1": placement}
    assert (placer.free_cpu, placer.free_bandwidth) == ({"ber": 3, "ham": 3}, {("ber", "ham"): 7})
    assert not placer.admit(SLICE | {"id": "s2"}).accepted
    placer.release("s1")
    assert placer.admit(SLICE | {"id": "s2"}).accepted
    assert list(placer.active) == ["s2"]


def test_an_id_is_admitted_once_and_released_once():
    placer = Placer(PAIR)
    placer.admit(SLICE)
    with pytest.raises(InputError, match="already active"):
        placer.admit(SLICE)
    placer.release("s1")
    with pytest.raises(InputError, match="not active"):
        placer.release("s1")


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (request({0: 1}, hosts={0: ["berr"]}), "host 'berr'.*'ber'"),
        (request({0: 1, 1: 1}, [(0, 1, 1, 5)]), "no link .* has a latency"),
    ],
)
def test_a_request_that_is_not_for_this_network_is_an_input_error(wanted, message):
    with pytest.raises(InputError, match=message):
        Placer(PAIR).admit(wanted)


def test_it_decides_as_a_simulation_does():
    physical, stream = netcordon.waxman(30), netcordon.generate_requests(80, rate=1e3, lifetime=1e9)
    placer = Placer(physical, seed=2)
    expected = netcordon.place(physical, stream, seed=2).placements
    assert [placer.admit(each) for each in stream.requests] == expected


def test_threads_sharing_a_placer_never_overbook():
    physical, stream = netcordon.waxman(30), netcordon.generate_requests(200, lifetime=1e9)
    placer = Placer(physical)
    before = placer.free_cpu, placer.free_bandwidth
    with ThreadPoolExecutor(4) as pool:
        placements = list(pool.map(placer.admit, stream.requests))
        assert 0 < netcordon.verify_slices(physical, stream, placements)["acceptance"] < 1
        list(pool.map(placer.release, placer.active))
    assert (placer.free_cpu, placer.free_bandwidth) == before


RING = {
    "cpu": dict.fromkeys("abcd", 8),
    "links": [(*pair, 10) for pair in ("ab", "bc", "cd", "da")],
}


@pytest.mark.parametrize("colocate", [False, True])
def test_restored_slices_hold_what_they_held(colocate):
    physical, stream = netcordon.waxman(30), netcordon.generate_requests(60, lifetime=1e9)
    first, second = Placer(physical, colocate=colocate), Placer(physical, colocate=colocate)
    for each in stream.requests:
        first.admit(each)
    assert all(map(second.restore, first.active.values()))
    assert second.active == first.active
    assert second.free_cpu == pytest.approx(first.free_cpu)
    assert second.free_bandwidth == pytest.approx(first.free_bandwidth)


@pytest.mark.parametrize(
    "changed",
    [
        network({"ber": 4, "ham": 4}, [("ber", "ham", 10)]),
        network({"ber": 8, "ham": 4}, [("ber", "ham", 2)]),
        network({"ber": 8, "ham": 4}, [("ber", "ham", 10)], quarantined=["ham"]),
        network({"ber": 8, "ham": 4}),
        network({"ber": 8}),
    ],
)
def test_a_slice_that_breaks_a_rule_is_not_restored_and_leaves_nothing(changed):
    placer = Placer(changed)
    before = placer.free_cpu, placer.free_bandwidth
    assert not placer.restore(Placer(PAIR).admit(SLICE))
    assert (placer.active, placer.free_cpu, placer.free_bandwidth) == ({}, *before)


def test_a_lost_link_changes_a_path_and_moves_no_function():
    placer = Placer(network(**RING))
    before = placer.admit(SLICE)
    rest = [link for link in RING["links"] if set(link[:2]) != set(before.paths[0])]
    assert placer.follow(network(RING["cpu"], rest)) == [before]
    assert placer.free_cpu == RING["cpu"]
    after = placer.readmit(before)
    assert (after.hosts, len(after.paths[0]), after.request) == (before.hosts, 4, before.request)


def test_a_slice_whose_only_host_has_gone_is_refused_with_a_reason():
    placer = Placer(network(**RING))
    placer.admit(request({"upf": 5}, hosts={"upf": ["a"]}))
    [broken] = placer.follow(network({"b": 8, "c": 8}, [("b", "c", 10)]))
    assert (placer.readmit(broken).cause, placer.active) == ("hosts", {})


def test_the_oldest_slice_keeps_capacity_that_has_shrunk():
    placer = Placer(network({"a": 8}))
    _, newer = (placer.admit(request({"upf": 3}, id=name)) for name in ("old", "new"))
    assert placer.follow(network({"a": 5})) == [newer]
    assert placer.free_cpu == {"a": 2}


def test_a_drop_in_trust_breaks_only_slices_that_need_it():
    placer = Placer(network(**RING, trust=[("a", "b", 0.9), ("c", "d", 0.1)]))
    wary = placer.admit(SLICE | {"id": "wary", "min_trust": 0.8})
    tolerant = placer.admit(request({0: 1, 1: 1}, [(0, 1, 1)], id="tolerant", min_trust=0.2))
    assert placer.follow(network(**RING, trust=[("a", "b", 0.5), ("c", "d", 0.9)])) == [wary]
    assert set(placer.readmit(wary).hosts.values()) == {"c", "d"}
    assert placer.active["tolerant"] == tolerant
    for name in placer.active:
        placer.release(name)
    assert placer.free_cpu == RING["cpu"]
