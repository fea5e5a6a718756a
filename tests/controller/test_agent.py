import http.server
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from unittest.mock import Mock

import pytest

from benchmarks.controller_cut import await_agents, enforcing, node_token, seconds_to_cut
from benchmarks.controller_rig import PATIENCE, connect, in_thread, make_certificate, until
from netcordon.controller import agent
from netcordon.controller.server import Listener
from netcordon.policy import nftables
from tests.controller.kit import ADDRESSES, admin_token, open_controller
from tests.policy.lab import Call, Lab
from tests.segments.sites import link

EMPTY = "table inet netcordon\ndelete table inet netcordon\ntable inet netcordon {\n%s\n}\n"
URL = f"https://{ADDRESSES['b2']}:8400"
PLANNED, BACKWARD = Call("a1", ADDRESSES["b1"], 8002), Call("b1", ADDRESSES["a1"], 8001)


@pytest.fixture
def applied(monkeypatch):
    """The scripts that `nft` would have been given."""
    scripts = []

    def nft(*_, script=""):
        scripts.extend(filter(None, [script]))
        return scripts[-1] if scripts else ""

    monkeypatch.setattr(agent, "_nft", nft)
    monkeypatch.setattr(agent, "_NETWORK_SECONDS", PATIENCE)
    monkeypatch.setenv(agent.TOKEN_VARIABLE, "secret")
    return scripts


@pytest.mark.parametrize(
    "script",
    [
        "",
        "flush ruleset",
        EMPTY % "} ; flush ruleset ; table inet netcordon {",
        EMPTY % '# }\n include "/etc/nftables.conf"',
        EMPTY % 'comment "#" }\ntable inet filter {',
        EMPTY % '# "\n}\ndelete table inet filter\ntable inet netcordon { # "',
        EMPTY % "" + "table inet netcordon2 {}",
        EMPTY % "" + "table inet netcordon \\\n {}",
        EMPTY % "{",
    ],
)
def test_a_script_that_goes_beyond_our_table_is_refused(script):
    with pytest.raises(agent.AgentError, match="beyond the table"):
        agent.require_own_table(script)


def test_our_own_scripts_pass_whatever_their_comments_hold(api):
    assert agent.TABLE.split() == [nftables.FAMILY, nftables.TABLE]
    agent.require_own_table(api.get("/v1/rules/a1?observe=true").text)
    agent.require_own_table(EMPTY % 'comment "} include $x" # }')


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("http://controller.example:8400", "unencrypted"),
        ("https://me:secret@127.0.0.1", "plain URL"),
        ("127.0.0.1:8400", "plain URL"),
    ],
)
def test_a_url_that_could_leak_the_token_is_refused(cli, tmp_path, applied, caplog, url, message):
    assert cli("enforce", "--controller", url, "--node", "a1", "--state-dir", tmp_path).code == 2
    assert message in caplog.text and "secret" not in caplog.text and not applied


def test_redirects_proxies_and_foreign_rules_are_not_followed(tmp_path, applied, monkeypatch):
    paths, answers = (
        [],
        [(307, {}), (200, {"revision": 1, "digest": "d", "nftables": "flush ruleset"})],
    )

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            paths.append(self.path)
            self.rfile.read(int(self.headers["Content-Length"]))
            status, body = answers.pop(0)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("http_proxy", url)  # Through it, the path would be a whole URL.
        monkeypatch.setenv("no_proxy", "")
        options = ["--controller", url, "--node", "r/1", "--state-dir", str(tmp_path), "--once"]
        codes = [agent.main(options) for _ in range(2)]
        server.shutdown()
    assert (codes, paths, applied) == ([1, 1], ["/v1/sync/r%2F1"] * 2, [])


def test_the_controller_shows_a_hosts_fault_and_the_revision_that_it_is_stuck_at(api):
    first = api.post("/v1/sync/a1", json={}).json()
    applied = {"digest": first["digest"], "revision": 1}
    assert api.post("/v1/sync/a1", json=applied).json() == applied
    api.change("b1", quarantined=True)
    assert "nftables" in api.post("/v1/sync/a1", json=applied | {"error": "nft failed"}).json()
    host, silent = api.get("/v1/hosts").json()[:2]
    assert (host["revision"], host["current"], host["error"]) == (1, False, "nft failed")
    assert (silent["revision"], silent["current"]) == (None, False)


def test_a_host_whose_agent_falls_silent_is_no_longer_current(api, monkeypatch):
    monkeypatch.setattr("netcordon.controller.hosts._GRACE_SECONDS", PATIENCE)
    digest = api.post("/v1/sync/a1", json={"observe": True}).json()["digest"]
    api.post("/v1/sync/a1", json={"digest": digest, "observe": True})
    assert {"netcordon_hosts_behind 3.0", "netcordon_hosts_observing 1.0"} <= {
        *api.get("/metrics").text.splitlines()
    }
    monkeypatch.setattr("netcordon.controller.hosts._GRACE_SECONDS", -1)
    api.post("/v1/sync/a1", json={"digest": digest})
    assert not api.get("/v1/hosts").json()[0]["current"]


def test_calls_do_not_keep_waiting_for_dns_that_the_rules_block(tmp_path, applied):
    rules = {"revision": 1, "digest": "d", "nftables": EMPTY % ""}
    link = Mock(port=8400, **{"resolve.side_effect": [["127.0.0.1"], OSError]})
    link.sync.return_value = rules
    follower = agent.Agent("a1", link, agent.Firewall("a1", tmp_path), observe=False)
    for _ in range(4):
        follower.step(0)
    assert link.resolve.call_count == 2 and link.sync.call_args.args[1] == ["127.0.0.1"]


def test_waiting_calls_are_rationed_and_get_nothing_once_their_token_is_revoked(api, monkeypatch):
    monkeypatch.setattr("netcordon.controller.web.gateway.MAX_NODE_CALLS", 1)
    own = api.token("node", "a1")
    status = {"digest": api.post("/v1/sync/a1", json={}).json()["digest"], "wait": 60}
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(api.post, "/v1/sync/a1", json=status, headers=own)
        until(lambda: api.get("/v1/hosts").json()[0]["current"])
        assert api.get("/v1/rules/a1", headers=own).status_code == 429
        api.delete(f"/v1/tokens/{api.get('/v1/tokens').json()[-1]['id']}")
        api.change("b1", quarantined=True)
    assert waiting.result().status_code == 401


def test_the_controllers_certificate_is_verified(state, applied, monkeypatch, caplog):
    certificate, key = make_certificate(state.parent, "IP:127.0.0.1")
    controller = open_controller(state)
    with in_thread(controller, Listener("127.0.0.1", 0, certificate, key)) as url:
        monkeypatch.setenv(agent.TOKEN_VARIABLE, admin_token(controller))
        options = ["--node", "a1", "--state-dir", str(state.parent), "--once", "--controller"]
        assert agent.main([*options, url]) == 1
        assert (
            agent.main([*options, url.replace("127.0.0.1", "localhost"), "--ca", str(certificate)])
            == 1
        )
        assert caplog.text.count("CERTIFICATE_VERIFY_FAILED") == 2 and not applied
        assert agent.main([*options, url, "--ca", str(certificate), "--observe"]) == 0
    assert "would drop" in applied[0]


@pytest.fixture
def lab():
    with Lab({name: [address] for name, address in ADDRESSES.items()}) as lab:
        lab.listen("a1", 8001), lab.listen("b1", 8002)
        yield lab


@contextmanager
def controller_on_b2(lab, state, keys):
    """Run the controller on a provider, whose own rules must then let the others in."""
    controller = open_controller(state)
    with (
        lab.inside("b2"),
        in_thread(controller, Listener("0.0.0.0", 8400, *keys)),
        connect(URL, admin_token(controller), keys[0]) as client,
    ):
        yield client


def test_agents_cut_a_connection_and_hold_through_faults(lab, tmp_path):
    keys = make_certificate(tmp_path, f"IP:{ADDRESSES['b2']}")

    def is_guarded(host):
        return "goto deny" in lab.run(host, "nft", "list", "ruleset")

    with ExitStack() as agents:
        with controller_on_b2(lab, tmp_path / "state.db", keys) as client:
            tokens = {node: node_token(client, node) for node in ADDRESSES}
            running = {
                n: agents.enter_context(enforcing(lab, n, URL, t, tmp_path))
                for n, t in tokens.items()
            }
            await_agents(client, *ADDRESSES)
            lab.expect({PLANNED: True, BACKWARD: False})
            seconds_to_cut(client, link("a1 b1"), lab.connect(PLANNED))

            client.patch("/v1/nodes/a1", json={"quarantined": True})
            client.delete("/v1/nodes/a2")
            await_agents(client, *ADDRESSES)
            client.patch("/v1/nodes/b1", json={"address": [ADDRESSES["b1"], "10.0.0.99"]})
            await_agents(client, *ADDRESSES)  # Even the outcasts still hear of changes.

        # With the controller away, a table is emptied, one is removed, and a host reboots.
        lab.run("a1", "nft", "flush", "table", "inet", "netcordon")
        lab.run("a2", "nft", "flush", "ruleset")
        running["b1"].kill(), running["b1"].wait()
        lab.run("b1", "nft", "flush", "ruleset")
        agents.enter_context(enforcing(lab, "b1", URL, tokens["b1"], tmp_path))
        until(lambda: all(map(is_guarded, ADDRESSES)))
        lab.expect({PLANNED: False, BACKWARD: False})

        # It comes back with its state lost, so at revision 1, and the hosts get new tokens.
        with controller_on_b2(lab, tmp_path / "new.db", keys) as client:
            for node in ADDRESSES:
                (tmp_path / f"{node}.token").write_text(node_token(client, node))
            await_agents(client, *ADDRESSES)
            assert {host["revision"] for host in client.get("/v1/hosts").json()} == {1}
            lab.expect({PLANNED: True, BACKWARD: False})


def test_an_agent_keeps_its_way_by_a_port_that_the_controller_does_not_know(lab, tmp_path):
    keys = make_certificate(tmp_path, f"IP:{ADDRESSES['b2']}")
    published = "type nat hook prerouting priority -100; tcp dport 443 redirect to :8400"
    lab.apply("b2", f"table ip nat {{ chain published {{ {published}; }}; }}")
    with controller_on_b2(lab, tmp_path / "state.db", keys) as client:
        url, token = URL.removesuffix(":8400"), node_token(client, "a1")
        with enforcing(lab, "a1", url, token, tmp_path):
            await_agents(client, "a1")
            lab.expect(
                {Call("a1", ADDRESSES["b2"], 443): True, Call("b1", ADDRESSES["a1"], 8001): False}
            )
