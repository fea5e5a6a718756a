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
