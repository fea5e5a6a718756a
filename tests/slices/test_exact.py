from math import inf

import pytest
from hypothesis import given, settings

import netcordon
from benchmarks.slices import routed, verify
from tests.slices.reference import least_cost, network, problems, request


@settings(max_examples=150)
@given(problems())
def test_exact_finds_the_cost_that_trying_everything_finds(problem):
    physical, wanted, colocate = problem
    result = verify(netcordon.place(physical, [wanted], solver="exact", colocate=colocate))
    [placement], least = result.placements, least_cost(*problem)
    assert routed(placement) == pytest.approx(least)
    assert least < inf or placement.reason.startswith("impossible")


def test_a_model_without_a_solution_is_impossible_only_on_an_empty_network():
    placer = netcordon.Placer(network({"a": 3}), solver="exact", colocate=True)
    assert placer.admit(request({0: 2, 1: 2})).reason.startswith("impossible")
    placer.admit(request({0: 1}))
    assert placer.admit(request({0: 1, 1: 2}, id=1)).reason.endswith("the capacity free now")


def test_the_tolerance_of_highs_does_not_overdraw_a_link():
    links = [("a", "b", 1), ("a", "c", 1), ("c", "b", 1)]
    wanted = request({0: 0, 1: 0}, [(0, 1, 0.5), (0, 1, 0.5000001)], {0: ["a"], 1: ["b"]})
    placer = netcordon.Placer(network(dict.fromkeys("abc", 1), links), solver="exact")
    assert sorted(map(len, placer.admit(wanted).paths)) == [2, 3]


def test_a_model_too_large_is_an_input_error():
    stream = netcordon.generate_requests(1, size=30)
    with pytest.raises(netcordon.InputError, match="use the solver 'search'"):
        netcordon.place(netcordon.waxman(100), stream, solver="exact")
