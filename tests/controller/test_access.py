import pytest

from benchmarks.controller_rig import question
from netcordon.policy.decisions import Decider
from tests.controller.kit import ADDRESSES, network, running

ONE, MANY = "/access/v1/evaluation", "/access/v1/evaluations"
ALLOWED = question("a1", "b1")
JSON = {"Content-Type": "application/json"}


def test_a_denial_is_a_200_with_a_reason_and_unknown_keys_are_ignored(api):
    wary = {"type": "node", "id": "b1", "properties": {"min_trust": 0.95}}
    for body, code in [
        (ALLOWED | {"later": 1, "context": {"time": "noon"}}, "granted"),
        (question("a1", "b1", min_trust=0.95), "low_trust"),
        (question("a1", "b1", min_trust=0.1) | {"resource": wary}, "low_trust"),
        (question("b1", "a1"), "no_link"),
        (question("a1", "a/../\n"), "unknown_node"),
        (ALLOWED | {"action": {"name": "delete"}}, "unsupported"),
    ]:
        answer = api.post(ONE, json=body, headers={"X-Request-ID": "r-1"})
        assert (answer.status_code, answer.headers["X-Request-ID"]) == (200, "r-1")
        assert answer.json()["decision"] is (code == "granted")
        assert answer.json()["context"]["code"] == code and answer.json()["context"]["reason"]


def test_a_malformed_question_is_a_400_with_a_string(api):
    answers = [api.post(ONE, content=text, headers=JSON) for text in ("", "{", "[]", "[" * 10**5)]
    answers += [api.post(ONE, json=ALLOWED, headers={"Content-Type": "text/plain"})]
    for key, value in [
        ("subject", None),
        ("subject", {"type": "node", "id": 1}),
        ("action", {}),
        ("context", {"min_trust": "high"}),
    ]:
        answers.append(api.post(ONE, json=ALLOWED | {key: value}))
    assert {(each.status_code, type(each.json())) for each in answers} == {(400, str)}


def test_an_internal_error_is_a_denial(api, monkeypatch):
    monkeypatch.setattr(Decider, "decide", lambda *_: 1 / 0)
    answer = api.post(ONE, json=ALLOWED).json()
    assert (answer["decision"], answer["context"]["code"]) == (False, "internal_error")


@pytest.mark.parametrize(
    ("semantic", "expected"),
    [
        ("execute_all", [True, False, False, True]),
        ("deny_on_first_deny", [True, False]),
        ("permit_on_first_permit", [True]),
    ],
)
def test_a_batch_takes_defaults_and_stops_as_asked(api, semantic, expected):
    questions = [{}, {"subject": {"type": "node"}}, question("b1", "a1"), question("a2", "b2")]
    body = ALLOWED | {"evaluations": questions, "options": {"evaluations_semantic": semantic}}
    assert [
        each["decision"] for each in api.post(MANY, json=body).json()["evaluations"]
    ] == expected


def test_the_metadata_names_endpoints_that_answer(api):
    metadata = api.get("/.well-known/authzen-configuration").json()
    assert metadata.pop("policy_decision_point") == "http://127.0.0.1:8400"
    assert [api.post(url, json=ALLOWED).json()["decision"] for url in metadata.values()] == [
        True
    ] * 2


def test_a_proxy_gets_403_for_all_but_a_planned_caller(api):
    proxy, caller = api.token("proxy", "b1"), {"X-Real-IP": ADDRESSES["a1"]}
    assert api.get("/v1/proxy/b1", headers=proxy | caller).status_code == 200
    assert api.get("/v1/proxy/b1", headers=proxy | {"X-Real-IP": "::ffff:10.0.0.1"}).is_success
    for path, headers in [
        ("b1?min_trust=0.95", proxy | caller),
        ("b1?min_trust=nan", proxy | caller),
        ("b1?min_trst=0.95", proxy | caller),
        ("b2", proxy | caller),
        ("b1", proxy),
        ("b1", proxy | {"X-Real-IP": ADDRESSES["b2"]}),
        ("b1", proxy | {"X-Real-IP": "10.9.9.9"}),
        ("b1", proxy | {"X-Real-IP": "10.0.0.1, 10.9.9.9"}),
        ("b1", [*proxy.items(), *caller.items(), ("X-Real-IP", "10.9.9.9")]),
        ("b1", api.token("node", "b1") | caller),
        ("b1", caller),
    ]:
        assert api.get(f"/v1/proxy/{path}", headers=headers).status_code == 403, (path, headers)


def test_an_address_that_two_nodes_claim_is_nobody(state):
    with running(state, network(a2={"address": ADDRESSES["a1"]})) as api:
        headers = api.token("proxy") | {"X-Real-IP": ADDRESSES["a1"]}
        assert api.get("/v1/proxy/b1", headers=headers).status_code == 403
