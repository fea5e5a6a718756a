"""Users' own solvers, and the draft that they work on."""

import numpy as np
import pytest

import netcordon
from netcordon import InputError, Placer, Refusal
from tests.slices.reference import network, request

# Hosts 0 to 3 in a ring. From 0 to 1, the direct link is slow and the way round is quick.
RING = network(
    {0: 5, 1: 5, 2: 5, 3: 1, 4: 5},
    [
        (0, 1, 5, 9),
        (1, 2, 5, 1),
        (2, 3, 5, 1),
        (3, 0, 5, 1),
        (0, 2, 1, 0),
        (0, 4, 5, 0),
        (4, 1, 5, 0),
    ],
    quarantined=[4],
)
PAIR = request({"x": 2, "y": 2}, [("x", "y", 2, 3)], {"x": [0, 2]})


def first_fit(draft):
    for function in range(len(draft.request.nodes)):
        if not any(draft.assign(function, h) for h in np.flatnonzero(draft.open_hosts(function))):
            return Refusal("search", "first fit gave up")
    return None


class FirstFit:
    def __init__(self, draft):
        self.seen = 0

    def __call__(self, draft):
        self.seen += 1
        return first_fit(draft) if self.seen == 1 else Refusal("search", "once is enough")


@pytest.mark.parametrize("solver", [first_fit, FirstFit, "tests.slices.test_draft:first_fit"])
def test_a_solver_is_a_function_a_class_or_an_import_path(solver):
    result = netcordon.place(RING, [PAIR], solver=solver)
    assert result.placements[0].paths == [[0, 3, 2, 1]]
    assert result.solver == getattr(solver, "__name__", solver)


def test_a_class_keeps_its_state_and_its_reason_is_passed_on():
    result = netcordon.place(RING, [PAIR, PAIR | {"id": 1, "arrival": 9}], solver=FirstFit)
    assert [each.reason for each in result.placements] == [None, "once is enough"]


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        ("gredy", "'greedy'"),
        ("nowhere:solve", "cannot be imported"),
        ("math:pi", "not a function"),
    ],
)
def test_an_unknown_solver_is_an_input_error(solver, message):
    with pytest.raises(InputError, match=message):
        Placer(RING, solver=solver)


def test_a_solver_that_stops_halfway_refuses_or_fails_leaves_nothing_behind():
    def fail(draft):
        first_fit(draft)
        raise RuntimeError("broken")

    turns = iter(
        [
            lambda d: d.assign(0, 0),
            lambda d: first_fit(d) or Refusal("search", "no"),
            fail,
            first_fit,
        ]
    )
    placer = Placer(RING, solver=lambda draft: next(turns)(draft))
    before = placer.free_cpu, placer.free_bandwidth
    assert "found no placement" in placer.admit(PAIR).reason
    assert placer.admit(PAIR).reason == "no"
    with pytest.raises(RuntimeError):
        placer.admit(PAIR)
    assert (placer.free_cpu, placer.free_bandwidth) == before
    assert placer.admit(PAIR).hosts == {"x": 0, "y": 1}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_given_paths_are_taken_only_if_they_keep_the_rules(order):
    too_slow, too_thin, quarantined, no_link = [0, 1], [0, 2, 1], [0, 4, 1], [0, 3, 1]
    looping, backwards, short = [0, 3, 0, 3, 2, 1], [1, 2, 3, 0], [0, 3, 2]

    def solve(draft):
        first, second = order
        assert draft.assign(first, first, paths={})
        for path in (too_slow, too_thin, quarantined, no_link, looping, backwards, short, []):
            assert not draft.assign(second, second, paths={0: path})
        assert draft.assign(second, second, paths={0: [0, 3, 2, 1]})

    assert Placer(RING, solver=solve).admit(PAIR).paths == [[0, 3, 2, 1]]


def test_steps_that_break_a_rule_change_nothing_and_undo_takes_back_the_rest():
    def solve(draft):
        draft.undo()
        assert draft.open_hosts(0).tolist() == [True, False, True, False, False]
        assert not draft.assign(0, 1)
        assert draft.assign(0, 0)
        assert not any(draft.assign(*step) for step in [(0, 2), (1, 0), (1, 3), (1, 4)])
        assert draft.hosts.tolist() == [0, -1]
        draft.undo()
        assert draft.assign(0, 2) and draft.assign(1, 0)

    assert Placer(RING, solver=solve).admit(PAIR).hosts == {"x": 2, "y": 0}


def test_restricting_never_opens_a_host_that_the_request_forbids():
    def solve(draft):
        draft.restrict(np.array([[False, True, True, True, True]] * 2))
        return first_fit(draft)

    assert Placer(RING, solver=solve).admit(PAIR).hosts == {"x": 2, "y": 1}


@pytest.mark.parametrize(
    ("step", "error"),
    [
        (lambda draft: draft.assign(2, 0), IndexError),
        (lambda draft: draft.assign(0, -1), IndexError),
        (lambda draft: draft.assign(0, 0, {0: [0, 5]}), IndexError),
        (lambda draft: draft.open_hosts(-1), IndexError),
        (lambda draft: draft.assign(0, 0.5), TypeError),
        (lambda draft: draft.restrict(np.ones((2, 9), bool)), ValueError),
    ],
)
def test_positions_out_of_range_never_reach_a_kernel(step, error):
    with pytest.raises(error):
        Placer(RING, solver=step).admit(PAIR)
