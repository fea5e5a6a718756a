import re

from benchmarks.controller_rig import question
from tests.controller.kit import admin_token, running

NOBODY = {"Authorization": ""}
PUBLIC = {"/health", "/.well-known/authzen-configuration"}


def reachable(api, headers):
    """Return the operations that a token is not turned away from, with a1 for every id."""
    found = set()
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        for method in methods:
            body = question("a2", "b2") if path.startswith("/access") else {}
            body = (
                {"source": "a2", "target": "b2", "outcome": "good"} if "reports" in path else body
            )
            answer = api.request(method, re.sub("{.*}", "a1", path), json=body, headers=headers)
            if answer.status_code not in (401, 403):
                found.add(f"{method} {path}")
    return found - {f"get {path}" for path in PUBLIC}


def test_each_role_reaches_only_its_own_operations(api):
    assert reachable(api, NOBODY) == reachable(api, {"Authorization": "Bearer wrong"}) == set()
    assert "Bearer" in api.get("/v1/plan", headers=NOBODY).headers["WWW-Authenticate"]
    own = {"get /v1/rules/{node}", "post /v1/sync/{node}", "get /v1/next-hops/{node}"}
    asking = {"post /access/v1/evaluation", "post /access/v1/evaluations"}
    assert reachable(api, api.token("node", "a1")) == own
    assert reachable(api, api.token("node", "a2")) == asking | {"post /v1/reports"}
    assert reachable(api, api.token("proxy")) == asking
    read = reachable(api, api.token("reader"))
    assert {each for each in read if not each.startswith("get")} == asking
    assert "get /metrics" in read and "get /v1/tokens" not in read


def test_a_node_learns_nothing_of_the_plan_by_reporting_and_cannot_flood(api, monkeypatch):
    monkeypatch.setattr("netcordon.controller.web.service.monotonic", lambda: 0)
    monkeypatch.setattr("netcordon.controller.web.service.REPORT_BURST", 4.5)
    own = api.token("node", "a1")
    assert api.report("a1 b1", "bad", headers=own, params={"dry_run": True}).status_code == 403
    answers = [api.report("a1 b1", "bad", headers=own) for _ in range(5)]
    assert [[*each.json()] for each in answers[:4]] == [["change"]] * 4
    assert answers[4].status_code == 429 and "a1 b1" not in api.links()


def test_a_node_cannot_learn_other_ids_from_suggestions(api):
    assert "'b2'" in api.report("a1 b22", "bad").text
    assert "b2" not in api.report("a1 b22", "bad", headers=api.token("node", "a1")).text


def test_a_token_is_rotated_by_issuing_another_and_revoking_it(api):
    [first] = api.get("/v1/tokens").json()
    assert api.delete(f"/v1/tokens/{first['id']}").status_code == 409
    second = api.token("admin")
    assert api.delete(f"/v1/tokens/{first['id']}").status_code == 204
    assert (api.get("/v1/plan").status_code, api.get("/v1/plan", headers=second).status_code) == (
        401,
        200,
    )


def test_a_removed_nodes_token_reads_its_rules_only_and_dies_if_the_id_returns(api):
    own = api.token("node", "a1")
    api.delete("/v1/nodes/a1").raise_for_status()
    assert "next step" not in api.get("/v1/rules/a1", headers=own).raise_for_status().text
    assert (
        api.post("/access/v1/evaluation", json=question("a1", "b1"), headers=own).status_code == 403
    )
    assert api.report("a1 b1", "bad", headers=own).status_code == 404
    api.post("/v1/nodes", json={"id": "a1"}).raise_for_status()
    assert api.get("/v1/rules/a1", headers=own).status_code == 401


def test_secrets_are_only_in_the_token_file_and_all_files_are_private(api, state):
    secrets = [admin_token(api.controller), api.token("node", "a1")["Authorization"].split()[1]]
    files = [*state.parent.iterdir()]
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600} and len(files) == 5
    stored = b"".join(file.read_bytes() for file in files if file.suffix != ".token")
    shown = api.get("/v1/audit").content + api.get("/v1/tokens").content
    assert not any(secret.encode() in stored + shown for secret in secrets)


def test_a_new_admin_token_replaces_a_lost_one(state):
    with running(state) as api:
        lost = {"Authorization": api.headers["Authorization"]}
    with running(state, new_admin_token=True) as api:
        assert (api.get("/v1/plan", headers=lost).status_code, api.get("/v1/plan").status_code) == (
            401,
            200,
        )


def test_without_tokens_web_pages_and_proxies_are_still_turned_away(state):
    with running(state, needs_tokens=False) as api:
        del api.headers["Authorization"]
        assert api.get("/v1/plan").status_code == 200
        assert api.get("/v1/plan", headers={"Host": "rebound.example"}).status_code == 401
        assert api.get("/v1/plan", headers={"Origin": "https://page.example"}).status_code == 401
        assert api.get("/v1/plan", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 401
        assert api.get("/v1/proxy/b1", headers={"X-Real-IP": "10.0.0.1"}).status_code == 403
