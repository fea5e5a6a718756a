import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import netcordon
from benchmarks.controller_rig import until
from netcordon import InputError
from netcordon.controller import store
from tests.controller.kit import ADDRESSES, WEB, Gate, network, open_controller, running
from tests.segments.sites import link, plan, segment, site
from tests.slices.reference import request

VIEWS = ["plan", "network", "services", "slices", "capacity", "tokens", "audit", "rules/a1"]


def views(api):
    return [api.get(f"/v1/{name}").raise_for_status().text for name in VIEWS]


def test_a_restart_changes_nothing(state):
    with running(state) as api:
        api.post("/v1/slices", json=request({0: 1, 1: 2}, [(0, 1, 3)]))
        api.report("a1 b1", "bad")
        api.delete("/v1/nodes/a2")
        api.post("/v1/nodes?wait=true", json={"id": 5, "edges": [link("5 a1") | {"bandwidth": 1}]})
        before = views(api)
    with running(state) as api:
        assert views(api) == before and not api.get("/v1/status").json()["repairing"]


def test_a_repair_that_was_cut_short_is_made_at_the_next_start(state):
    with running(state, network(b1={"quarantined": True}), solver=(gate := Gate())) as api:
        working, gate.solver = gate.solver, lambda _: 1 / 0
        assert not api.change("b1", quarantined=False)["repaired"]
    with running(state, network(b1={"quarantined": True}), solver=working) as api:
        until(lambda: "a1 b1" in api.links())


def test_changed_files_are_reported_and_on_request_merged_without_undoing_anything(state, caplog):
    with running(state) as api:
        api.change("a2", quarantined=True)
        api.report("a1 b1", "bad"), api.report("a1 b1", "bad")
        api.delete("/v1/nodes/b2?wait=true")
        before, low = views(api), api.trust("a1 b1")
    edited = network(a2={"cpu": 99}, b2={"cpu": 99}, b3={"address": "10.0.0.9"})
    edited["trust"] = [each | {"trust": 1} for each in [*edited["trust"], link("a1 b3")]]
    with running(state, edited, [WEB | {"weight": 2}]) as api:
        assert views(api) == before and "1 node added: 'b3'" in caplog.text
        assert "1 service changed: 'web'" in api.get("/v1/status").json()["file_differences"]
    with running(state, edited, services=None, update=True) as api:
        until(lambda: api.links() == {"a1 b3"})
        node = api.get("/v1/nodes/a2").json()
        assert (node["cpu"], node["quarantined"], api.trust("a1 b1")) == (99, True, low)
        assert "removed over HTTP: 1 node changed: 'b2'" in caplog.text
    with running(state, edited) as api:
        assert api.get("/v1/status").json()["file_differences"] == []


def flow(name, port):
    return {"name": name, "from": {"node": "a1"}, "to": "providers", "port": port}


def services(*flows, **fields):
    return {"services": [WEB | fields], "always_allow": [*flows]}


def test_an_update_merges_lists_and_loosens_nothing_that_http_tightened(state, caplog):
    ssh, ftp, web, dns = flow("ssh", 22), flow("ftp", 21), flow("web", 80), flow("dns", 53)
    one, two, three = (f"10.{number}.0.0/16" for number in (1, 2, 3))
    with running(state, services=services(ssh, ftp, flow("old", 23), clients=[one, two])) as api:
        api.put("/v1/always-allow", json={"always_allow": [ssh, web, flow("old", 24)]})
        api.put("/v1/services/web", json=WEB | {"min_trust": 0.8, "clients": [one]})
        api.change("a2", max_trust=0.1, down=True)
    edited = services(ssh, ftp, dns, min_trust=0.6, clients=[one, two, three])
    with running(state, network(a2={"max_trust": 1, "down": False}), edited, update=True) as api:
        now, node = api.get("/v1/services").json(), api.get("/v1/nodes/a2").json()
    assert [each["name"] for each in now["always_allow"]] == ["ssh", "web", "dns"]
    assert (now["services"][0]["clients"], now["services"][0]["min_trust"]) == ([one, three], 0.8)
    assert (node["max_trust"], node["down"]) == (0.1, True)
    assert "also changed over HTTP, so check the result: 1 service changed" in caplog.text


def test_what_leaves_the_files_for_a_while_returns_as_distrusted_as_it_left(state):
    with running(state) as api:
        api.change("a2", quarantined=True)
        api.put("/v1/trust", json=link("a1 b1") | {"trust": 0.1})
        api.report("b2 a2", "bad")
    fewer = site({"a1 b2": 0.9}, **{n: {"address": ADDRESSES[n]} for n in ("a1", "b1", "b2")})
    open_controller(state, fewer, update=True).close()
    with running(state, update=True) as api:
        assert [*map(api.trust, ["a1 b1", "a2 b1", "a2 b2"])] == [0.1, 0.9, 0.5625]
        assert api.get("/v1/nodes/a2").json()["quarantined"]


def test_a_flow_that_would_lose_its_hosts_is_refused_unless_they_are_revoked(state):
    slip = services(flow("ssh", 22) | {"from": {"node": "a11"}})
    with pytest.raises(InputError, match="'a11' is not in the network"):
        open_controller(state, services=slip)
    open_controller(state, services=services(flow("ssh", 22))).close()
    with pytest.raises(InputError, match="'a11' is not in the network"):
        open_controller(state, services=slip, update=True)
    with running(state) as api:
        assert api.patch("/v1/nodes/a1", json={"type": None, "address": None}).status_code == 409
        api.delete("/v1/nodes/a1").raise_for_status()
        assert "'a1' is not in the network" in api.get("/v1/status").json()["warnings"][0]


def test_a_first_start_that_failed_is_completed_and_a_lost_state_is_told_of(state, caplog):
    (token := state.with_name("state.db.token")).mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        open_controller(state)
    token.rmdir()
    caplog.clear()
    with running(state) as api:
        assert api.links() and "used before" not in caplog.text
    state.write_bytes(b"")
    open_controller(state).close()
    assert "missing or empty, though it has been used before" in caplog.text


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM items WHERE kind = 'plan'",
        "DELETE FROM items WHERE kind = 'node' AND key LIKE '%b1%'",
        "UPDATE items SET document = '{' WHERE kind = 'trust'",
        "DROP TABLE items",
        None,
    ],
)
def test_a_damaged_state_file_is_refused(state, statement):
    open_controller(state).close()
    if statement:
        with closing(sqlite3.connect(state)) as database, database:
            database.execute(statement)
    else:  # One item turns into a kind that nothing reads.
        state.write_bytes(state.read_bytes().replace(b'trust["a1","b1"]{', b'trusT["a1","b1"]{'))
    with pytest.raises(InputError, match="is damaged"):
        open_controller(state)


def test_the_first_start_can_keep_to_a_plan_in_force(state):
    old = plan(segment("a1 a2 | b1 b2", ["a1 b2", "a2 b1"])) | {
        "retired": [{"address": "10.7.7.7", "node": "x"}]
    }
    with running(
        state, services=[WEB | {"max_fanout": 1}], first_plan=netcordon.read_plan(old)
    ) as api:
        assert api.links() == {"a1 b2", "a2 b1"} and "10.7.7.7" in api.get("/v1/rules/a1").text


def test_another_scheme_starts_from_the_trust_that_the_last_one_left(state):
    with running(state) as api:
        api.report("a1 b1", "bad")
    with running(state, trust_scheme=lambda held, _: replace(held, trust=held.prior / 2)) as api:
        assert api.report("a1 b1", "bad").json()["change"]["trust"] == 0.5625 / 2


def test_a_second_controller_is_refused_by_any_path(api, state):
    state.with_name("alias").symlink_to(state)
    with pytest.raises(InputError, match="another controller is using it"):
        open_controller(state.with_name("alias"))


@pytest.mark.parametrize(
    ("statement", "message"),
    [("user_version = 2", "schema version 2"), ("application_id = 1", "another program's")],
)
def test_a_newer_or_foreign_database_is_refused_and_left_alone(state, statement, message):
    open_controller(state).close()
    with closing(sqlite3.connect(state)) as database:
        database.execute(f"PRAGMA {statement}")
    before = state.read_bytes()
    with pytest.raises(InputError, match=message):
        open_controller(state)
    assert state.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_and_left_alone(state):
    state.write_text("my notes\n" * 100)
    with pytest.raises(InputError, match="not a database"):
        open_controller(state)
    assert state.read_text() == "my notes\n" * 100


def test_a_deleted_state_file_acknowledges_nothing(api, state):
    state.unlink()
    assert api.report("a1 b1", "good").status_code == 507


def test_revisions_and_receipts_are_bounded_and_the_audit_log_is_not(api, monkeypatch):
    monkeypatch.setattr(store, "KEPT_REVISIONS", 2)
    monkeypatch.setattr(store, "KEPT_RECEIPTS", 2)
    for cpu in range(5):
        api.patch("/v1/nodes/a1", json={"cpu": cpu}, headers={"Idempotency-Key": str(cpu)})
    assert [each["revision"] for each in api.get("/v1/revisions").json()] == [5, 6]
    assert api.controller.store._read("SELECT count(*) FROM receipts") == [(2,)]
    assert [each["action"] for each in api.get("/v1/audit").json()].count("change node") == 5


def test_a_state_file_of_schema_1_still_opens(state):
    with closing(sqlite3.connect(state)) as database:
        database.executescript(Path(__file__).with_name("schema-1.sql").read_text())
    with running(state, new_admin_token=True) as api:
        assert (api.links(), api.trust("a1 b1")) == ({"a1 b1"}, 0.5625)
        assert api.report("a1 b1", "bad").json()["change"]["trust"] == 0.409091
        assert [each["accepted"] for each in api.get("/v1/slices").json()] == [True]
        assert api.get("/v1/status").json()["file_differences"] == []
        assert "10.0.0.3" in api.get("/v1/rules/a2").text
        own = {"Authorization": "Bearer ncd_old", "Idempotency-Key": "once"}
        own |= {"Content-Type": "application/json"}
        repeated = '{"source": "a1", "target": "b1", "outcome": "bad"}'
        answer = api.post("/v1/reports", content=repeated, headers=own).json()
        assert answer["change"]["trust"] == 0.5625
