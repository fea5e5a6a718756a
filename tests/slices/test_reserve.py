import netcordon
from tests.slices.reference import network, request

HOST = network({"a": 100})


def last_decision(blocked, lifetime, hosts=None, **options):
    """Hold most of a host, have some requests blocked, and then ask for the rest."""
    placer = netcordon.Placer(HOST, **options)
    placer.admit(request({0: 60}, id="first"))
    for number in range(blocked):
        assert not placer.admit(request({0: 50}, hosts=hosts, id=number)).accepted
    return placer.admit(request({0: 40}, id="last") | {"lifetime": lifetime})


def test_a_long_stay_is_declined_after_many_were_blocked():
    placement = last_decision(blocked=60, lifetime=50)
    assert placement.cause == "reserved"
    assert "it fits" in placement.reason and "--no-reserve" in placement.reason


def test_it_is_accepted_with_reserve_off_or_by_another_solver():
    assert last_decision(blocked=60, lifetime=50, reserve=False).accepted
    assert last_decision(blocked=60, lifetime=50, solver="greedy").accepted


def test_nothing_is_declined_while_few_are_blocked():
    assert last_decision(blocked=2, lifetime=1e9).accepted


def test_a_usual_or_unknown_stay_is_never_declined():
    assert last_decision(blocked=60, lifetime=1).accepted
    assert last_decision(blocked=60, lifetime=None).accepted


def test_requests_blocked_within_their_own_limits_are_no_sign_of_congestion():
    assert last_decision(blocked=60, lifetime=50, hosts={0: ["a"]}).accepted
