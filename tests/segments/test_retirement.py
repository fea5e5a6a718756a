import pytest

import netcordon
from netcordon import InputError, maintain
from netcordon.formats.plans import plan_document
from tests.policy.site import network, planned, services

CHANGED = network(["c2"], a2={"address": ["10.0.0.22", "FD00:0::2"]}), services(middle=8012)
RETIRED = {"10.0.0.2": "a2", "10.0.0.6": "c2", "fd00::6": "c2", "8002/tcp": "web"}


@pytest.fixture(scope="module")
def plan():
    return maintain(*CHANGED, planned()[2])


def test_what_leaves_the_files_stays_retired_through_files_and_new_plans(plan, tmp_path):
    netcordon.write_plan(plan, tmp_path / "plan.json")
    assert maintain(*CHANGED, tmp_path / "plan.json").memory.retired == RETIRED
    assert netcordon.segment(*CHANGED, replaces=plan).memory.retired == RETIRED


def test_a_removed_services_ports_are_retired(plan):
    other = [{"name": "other", "steps": [{"type": "a", "port": 8001}]}]
    retired = maintain(CHANGED[0], other, plan).memory.retired
    assert retired.keys() - RETIRED.keys() == {"8012/tcp", "8003/udp"}


def test_what_is_back_in_use_is_not_retired(plan):
    retired = maintain(network(c2={"id": "c9"}), services(), plan).memory.retired
    assert retired == {"10.0.0.22": "a2", "8012/tcp": "web"}


@pytest.mark.parametrize(
    ("clear", "cleared"),
    [
        ("c2", {"10.0.0.6", "fd00::6"}),
        (["FD00:0::6", 8002], {"fd00::6", "8002/tcp"}),
        (["web", "8002/tcp"], {"8002/tcp"}),
        (True, set(RETIRED)),
    ],
)
def test_the_user_clears_by_item_or_owner(plan, clear, cleared):
    memory = maintain(*CHANGED, maintain(*CHANGED, plan, clear=clear)).memory
    assert (memory.cleared.keys(), memory.retired.keys()) == (cleared, RETIRED.keys() - cleared)


def test_clearing_what_is_not_retired_is_refused(plan):
    with pytest.raises(InputError, match=r"cannot clear '8001/tcp'.*did you mean '8002/tcp'"):
        maintain(*CHANGED, plan, clear=["8001/tcp"])


def test_a_plan_without_a_memory_gains_one(plan):
    memory = maintain(*CHANGED, {"segments": plan_document(plan)["segments"]}).memory
    assert (memory.covered, memory.retired) == (plan.memory.covered, {})


@pytest.mark.parametrize("record", [{"address": "c2.lan", "node": "c2"}, {"port": 80}, "10.0.0.6"])
def test_a_damaged_memory_is_refused(record):
    with pytest.raises(InputError, match=r"retired\[0\]"):
        netcordon.read_plan({"segments": [], "retired": [record]})
