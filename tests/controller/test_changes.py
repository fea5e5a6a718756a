import time
from urllib.parse import quote

import pytest

import netcordon
from benchmarks.controller_rig import PATIENCE, is_granted, until
from tests.controller.kit import ADDRESSES, WEB, Gate, full_disk, network, running
from tests.segments.sites import link, service, site

ALL = {"a1 b1", "a1 b2", "a2 b1", "a2 b2"}
REVOCATIONS = [
    ("put", "/v1/trust", link("a1 b1") | {"trust": 0.2}),
    ("post", "/v1/reports", link("b1 a1") | {"outcome": "bad", "weight": 2}),
    ("patch", "/v1/nodes/b1", {"quarantined": True}),
    ("patch", "/v1/nodes/b1", {"down": True}),
    ("patch", "/v1/nodes/b1", {"max_trust": 0.1}),
    ("patch", "/v1/nodes/b1", {"type": "c"}),
    ("delete", "/v1/nodes/b1", None),
    ("put", "/v1/services/web", WEB | {"min_trust": 0.95}),
    ("delete", "/v1/services/web", None),
]


def is_open(api, source, target):
    """Return whether a link is in the decisions, next hops and both ends' rules, which agree."""
    hops = api.get(f"/v1/next-hops/{source}").json()["next_hops"]
    views = {is_granted(api, source, target), target in [hop["node"] for hop in hops]}
    for host, peer in ((source, target), (target, source)):
        groups = api.get(f"/v1/rules/{host}").raise_for_status().text.partition("set group")[2]
        views.add(ADDRESSES[peer] in groups)
    [agreed] = views
    return agreed


@pytest.mark.parametrize(("method", "path", "body"), REVOCATIONS)
def test_a_revocation_overtakes_a_long_repair_whose_result_does_not_undo_it(
    state, method, path, body
):
    with running(state, solver=(gate := Gate())) as api:
        assert is_open(api, "a1", "b1")
        gate.is_open.clear()
        api.put("/v1/trust", json=link("a2 b2") | {"trust": 0.8}).raise_for_status()
        assert gate.is_reached.wait(PATIENCE)
        revision = api.request(method, path, json=body).raise_for_status().json()["revision"]
        assert not is_open(api, "a1", "b1") and api.get("/v1/status").json()["repairing"]

        published = []
        api.controller.engine.listeners.append(lambda _, new, __: published.append(new))
        gate.is_open.set()
        until(lambda: not api.controller.is_repairing)
        assert published and not any(("a1", "b1") in each.decider.links for each in published)
        assert api.get(f"/v1/revisions/{revision}").json()["cause"]


@pytest.mark.parametrize(("method", "path", "body"), REVOCATIONS)
def test_on_a_full_disk_a_revocation_is_an_error_yet_holds_and_is_stored_later(
    state, method, path, body
):
    with running(state) as api, full_disk(api.controller):
        answer = api.request(method, path, json=body)
        assert answer.status_code == 507 and "in force" in answer.text
        assert not is_open(api, "a1", "b1")
        assert api.get("/v1/status").json()["unsaved_changes"] == 1
        assert api.request(method, path, json=body).status_code == 507
    with running(state) as api:
        assert not is_open(api, "a1", "b1")


def test_on_a_full_disk_nothing_is_granted_and_no_retry_passes_for_a_success(api):
    api.change("b1", quarantined=True)
    key = {"Idempotency-Key": "1"}
    with full_disk(api.controller):
        assert api.patch("/v1/nodes/b1", json={"quarantined": False}).status_code == 507
        for _ in range(2):
            assert api.patch("/v1/nodes/a2", json={"down": True}).status_code == 507
            assert api.report("a1 b2", "bad", headers=key).status_code == 507
    retried = api.report("a1 b2", "bad", headers=key, params={"wait": True})
    assert retried.json()["change"]["trust"] == 0.5625
    assert (api.trust("a1 b2"), api.links(), api.get("/health").status_code) == (
        0.5625,
        {"a1 b2"},
        200,
    )


def test_a_repair_finds_another_provider_and_the_audit_log_says_why(state):
    with running(state, services=[WEB | {"max_fanout": 1}]) as api:
        lost = min(api.links()).split()[1]
        path, fields = f"/v1/nodes/{lost}?reason=ticket+7", {"quarantined": True}
        before = api.get("/v1/plan").json(), api.get("/v1/audit").json()
        foreseen = api.patch(f"{path}&dry_run=true", json=fields).json()
        assert (api.get("/v1/plan").json(), api.get("/v1/audit").json()) == before
        outcome = api.patch(f"{path}&wait=true", json=fields).json()
        assert outcome["edits"] == foreseen["edits"] and outcome["repaired"]
        assert len(api.links()) == 2 and lost not in " ".join(api.links())
        change, repair = api.get("/v1/audit", params={"after": len(before[1])}).json()
        assert (change["reason"], repair["cause"]) == ("ticket 7", [f"change node '{lost}'"])
        assert [each["revision"] for each in api.get("/v1/revisions").json()] == [1, 2, 3]
        assert "netcordon_revision 3.0" in api.get("/metrics").text


def test_a_failing_solver_leaves_the_revocation_in_force_and_is_reported(state):
    with running(state, solver=(gate := Gate())) as api:
        working, gate.solver = gate.solver, lambda _: 1 / 0
        assert not api.change("b1", quarantined=True)["repaired"] and not is_open(api, "a1", "b1")
        assert "ZeroDivisionError" in api.get("/v1/status").json()["problems"][0]
        gate.solver = working
        assert api.change("b1", quarantined=False)["repaired"] and api.links() == ALL


def test_coming_back_up_does_not_lift_a_quarantine(api):
    api.change("b1", quarantined=True, down=True)
    api.change("b1", down=False)
    assert not is_open(api, "a1", "b1")
    api.change("b1", quarantined=False)
    assert is_open(api, "a1", "b1")


def test_a_lost_link_unserves_a_timed_service_until_it_is_back(state):
    with running(state, site({"a1 b1": 0.9}), [service("ab", max_latency=1000)]) as api:
        outcome = api.put("/v1/links?wait=true", json=link("b1 switch") | {"down": True}).json()
        assert "no physical path" in outcome["unserved"][0]["reason"] and not api.links()
        api.put("/v1/links?wait=true", json=link("switch b1") | {"down": False})
        assert api.links() == {"a1 b1"}
        assert "no 'cpu'" in api.post("/v1/nodes", json={"id": "b2", "type": "b"}).text


def test_a_liar_moves_only_its_own_pairs(api):
    for pair in ["a1 b1", "a1 b2"] * 5:
        api.report(pair, "bad", params={"wait": True})
    assert (api.links(), api.trust("a2 b1")) == ({"a2 b1", "a2 b2"}, 0.9)


def test_neither_time_nor_a_restart_nor_its_own_word_readmits_a_node(state, monkeypatch):
    with running(state) as api:
        api.report("a1 b1", "bad"), api.report("a1 b1", "bad")
        api.put("/v1/trust", json=link("a1 b2") | {"trust": 0.45})
        api.change("a2", quarantined=True)
        low = api.trust("a1 b1")
    later = time.time() + 1e9
    monkeypatch.setattr(time, "time", lambda: later)
    with running(state) as api:
        for pair in ["b1 a1", "a1 b2", "b2 a1"] * 5 + ["a1 b1"]:
            api.report(pair, "good").raise_for_status()
        refused = [api.report(pair, "good").status_code for pair in ("a2 b1", "b1 b1", "b1 b2")]
        assert refused == [409, 400, 409] and (api.trust("a1 b1"), api.trust("a1 b2")) == (
            low,
            0.45,
        )
        for _ in range(4):
            api.report("a1 b1", "good", params={"wait": True})
        assert api.links() == {"a1 b1"}


def test_what_is_removed_stays_denied_until_it_is_cleared(api):
    api.delete("/v1/nodes/b1").raise_for_status()
    api.delete("/v1/services/web").raise_for_status()
    rules = api.get("/v1/rules/a1").text
    assert ADDRESSES["b1"] in rules and "tcp . 8002" in rules and "next step" not in rules
    api.delete("/v1/retired/b1").raise_for_status()
    assert ADDRESSES["b1"] not in api.get("/v1/rules/a1").text


@pytest.mark.parametrize("name", ["rack/1/b 3", "b1\n", "..", 'é"#?%', 7])
def test_a_node_of_any_name_can_join_and_leave(api, name):
    trust = [{"source": "a1", "target": name, "trust": 1}]
    node = {"id": name, "type": "b", "address": "10.0.0.9", "trust": trust}
    assert api.post("/v1/nodes?wait=true", json=node).status_code == 201
    path = quote(str(name), safe="").replace(".", "%2E")
    assert is_granted(api, "a1", name) and "previous step" in api.get(f"/v1/rules/{path}").text
    api.delete(f"/v1/nodes/{path}?wait=true").raise_for_status()
    assert api.links() == ALL


def test_bad_input_is_explained_and_changes_nothing(api):
    before = api.get("/v1/audit").json()
    trust = '{"source": "a1", "target": "b1", "trust": %s}'
    for call, body, status, message in [
        ("patch nodes/b1", '{"quarantine": true}', 400, "did you mean 'quarantined'"),
        ("patch nodes/b1?dryrun=1", '{"quarantined": true}', 400, "did you mean 'dry_run'"),
        ("patch nodes/b11", "{}", 404, "did you mean 'b1'"),
        ("patch nodes/b1", '{"address": null}', 409, "has no 'address'"),
        ("patch nodes/b1", '{"address": "10.0.0.1"}', 409, "both have the address"),
        ("post nodes", '{"id": "b1"}', 409, "already"),
        ("post nodes", '{"id": "\\ud800"}', 400, "UTF-8"),
        ("post nodes", f'{{"id": "{"x" * 1001}"}}', 400, "at most 1,000"),
        ("put trust", trust % "NaN", 400, "finite"),
        ("put trust", trust % "1e999", 400, "finite"),
        ("put trust", trust % ("9" * 5000), 400, "digits"),
        ("put trust", trust % '0, "trust": 1', 400, "twice"),
        ("put links", '{"source": "a1", "target": "b1", "down": true}', 409, "no link"),
        ("put services/x", '{"name": "x", "steps": [{"type": "a"}]}', 409, "no 'port'"),
        (
            "put always-allow",
            '{"always_allow": [{"from": {"node": "a9"}, "to": "any", "port": 22}]}',
            400,
            "'a9'",
        ),
    ]:
        method, path = call.split()
        answer = api.request(
            method, f"/v1/{path}", content=body, headers={"Content-Type": "application/json"}
        )
        assert answer.status_code == status and message in answer.json()["detail"], answer.text
    assert api.get("/v1/audit").json() == before


def test_the_services_and_their_flows_read_back_as_a_file(api):
    flows = [{"from": {"node": "a1"}, "to": "providers", "port": [22, "80-90"], "name": 0}]
    api.put("/v1/always-allow", json={"always_allow": flows}).raise_for_status()
    expected = netcordon.read_services({"services": [WEB], "always_allow": flows})
    assert netcordon.read_services(api.get("/v1/services").json()) == expected
    assert "{ 22, 80-90 }" in api.get("/v1/rules/a2").text


def test_without_addresses_there_are_decisions_and_next_hops_but_no_rules(state):
    with running(state, network(b2={"address": None})) as api:
        assert is_granted(api, "a1", "b1") and api.get("/v1/next-hops/a1").json()["next_hops"]
        answer = api.get("/v1/rules/a1")
        assert answer.status_code == 409 and "node 'b2' has no 'address'" in answer.text
        api.change("b2", address=ADDRESSES["b2"])
        assert is_open(api, "a1", "b2")


def test_a_quarantined_host_with_no_type_stays_denied_when_it_is_removed(api):
    api.post("/v1/nodes", json={"id": "laptop", "address": "10.5.5.5", "quarantined": True})
    api.delete("/v1/nodes/laptop?wait=true").raise_for_status()
    assert "10.5.5.5" in api.get("/v1/rules/a1").text
    api.delete("/v1/retired/laptop").raise_for_status()
    assert "10.5.5.5" not in api.get("/v1/rules/a1").text


def test_on_a_full_disk_a_client_can_still_be_shut_out(api):
    api.put("/v1/services/web?wait=true", json=WEB | {"clients": ["10.5.5.5"]})
    assert "10.5.5.5" in api.get("/v1/rules/a1").text
    with full_disk(api.controller):
        assert "in force" in api.put("/v1/services/web", json=WEB).text
        assert "10.5.5.5" not in api.get("/v1/rules/a1").text
