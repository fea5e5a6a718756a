"""The LLM agent, against a mock of an OpenAI-compatible server."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

import netcordon
from tests.segments.legd.kit import TINY, VIDEO

NETWORK = netcordon.trust_network(14, seed=2)


def completion(content):
    return json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.calls.append((self.path, self.headers, body))
        status, reply = self.server.reply
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        while reply is None and not self.server.is_done.wait(0.02):  # A reply that never ends.
            self.wfile.write(b" ")
        with suppress(ConnectionError):  # The client leaves a long reply unread.
            self.wfile.write((reply or "").encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.calls, mock.is_done = [], Event()
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        mock.reply = 200, completion('{"trust": 0.45, "chain": true}')
        Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.is_done.set()
        mock.shutdown()


def solve(server, **options):
    agent = {"llm_url": server.url, "llm_model": "tiny"} | options
    plan = netcordon.segment(NETWORK, VIDEO, solver="legd", samples=2, **agent)
    netcordon.verify_segments(NETWORK, VIDEO, plan)
    return plan


def test_the_llm_chooses_from_statistics_alone_and_the_plan_says_so(server, monkeypatch, tmp_path):
    monkeypatch.setenv("NETCORDON_LLM_KEY", "s3cret")
    plan = solve(server)
    assert plan.details["chosen_by"] == "LLM tiny" and plan.details["filters"]["trust"] == 0.45
    [(path, headers, body)] = server.calls
    assert path == "/v1/chat/completions" and headers["Authorization"] == "Bearer s3cret"
    assert "quartiles" in body
    assert not [word for word in (*NETWORK.ids, "10.20.", "video", "image") if word in body]

    netcordon.write_plan(plan, tmp_path / "plan.json")
    assert netcordon.read_plan(tmp_path / "plan.json").details == plan.details
    written = (tmp_path / "plan.json").read_text(encoding="utf-8")
    assert "s3cret" not in written and server.url not in written


def test_what_is_meant_for_openai_goes_to_no_other_server(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private")
    solve(server)
    assert "private" not in str(server.calls[0][1])


def test_json_in_a_code_fence_is_read(server):
    server.reply = 200, completion('Here:\n```json\n{"cpu": 4}\n```')
    assert solve(server).details["filters"]["cpu"] == 4


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        ((200, completion("I would rather not.")), "does not fit"),
        ((200, completion('{"trust": 7}')), "does not fit"),
        ((200, completion('{"trust": NaN}')), "does not fit"),
        ((200, completion('{"allow": ["n1", "n2"]}')), "does not fit"),
        ((200, completion(None)), "does not fit"),
        ((200, '{"choices": []}'), "does not fit"),
        ((200, "<html>"), "does not fit"),
        ((200, completion('{"trust": 0.8}')), "did worse than the solver repair"),
        ((200, completion("{}" + " " * 2_000_000)), "more than 1,000,000"),
        ((401, "{}"), "HTTP 401; set NETCORDON_LLM_KEY"),
        ((307, "{}"), "HTTP 307"),
        ((200, None), "did not answer within 0.3 s"),
    ],
)
def test_a_bad_reply_is_reported_and_the_rules_choose(server, reply, note):
    server.reply = reply
    plan = solve(server, llm_timeout=30 if reply[1] else 0.3)
    assert plan.details["chosen_by"] == "rule-based agent" and note in plan.details["notes"][0]
    assert plan.segments == solve(server, llm_url=None, llm_model=None).segments
    assert len(server.calls) <= 1


def test_in_training_the_llm_revises_its_filters_from_the_rewards(server):
    agent = {"llm_url": server.url, "llm_model": "tiny"}
    trained = netcordon.train_legd(
        [(NETWORK, VIDEO)], method="policy-gradient", epochs=3, group=1, **TINY, **agent
    )
    asked = [json.loads(json.loads(body)["messages"][1]["content"]) for *_, body in server.calls]
    assert [len(each["tried"]) for each in asked] == [0, 1, 2]
    assert asked[1]["tried"][0]["reward"] == pytest.approx(trained.curve[1]["reward"], abs=1e-3)
    assert trained.curve[-1]["agent"]["chosen_by"] == "LLM tiny"
    assert server.url.encode() not in trained.weights.to_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"llm_model": None}, "needs both"),
        ({"llm_url": "127.0.0.1"}, "such as http"),
        ({"llm_url": "http://127.0.0.1/v1\n"}, "such as http"),
        ({"llm_url": "http://127.0.0.1/" + "v" * 70_000}, "such as http"),
        ({"filters": {}}, "not both"),
    ],
)
def test_an_unusable_agent_is_refused(server, options, message):
    with pytest.raises(netcordon.InputError, match=message):
        solve(server, **options)
    assert not server.calls


@pytest.mark.parametrize("form", ["http://me:s3cret@{}", "http://127.0.0.1:s3cret/v1"])
def test_a_password_in_the_address_is_refused_and_not_repeated(server, form):
    with pytest.raises(netcordon.InputError, match="llm_url") as refusal:
        solve(server, llm_url=form.format(server.url.removeprefix("http://")))
    assert "s3cret" not in str(refusal.value)


def test_a_garbled_key_is_refused_and_not_repeated(server, monkeypatch):
    monkeypatch.setenv("NETCORDON_LLM_KEY", "s3cret\u2019")
    with pytest.raises(netcordon.InputError, match="set it again") as refusal:
        solve(server)
    assert "s3cret" not in str(refusal.value)


def test_a_key_in_the_clear_is_refused_before_training_starts(server, monkeypatch):
    monkeypatch.setenv("NETCORDON_LLM_KEY", "s3cret")
    monkeypatch.setattr("netcordon.segments.legd.options.is_local", lambda url: False)
    with pytest.raises(netcordon.InputError, match="in the clear"):
        netcordon.train_legd(llm_url=server.url, llm_model="tiny", progress=pytest.fail)
