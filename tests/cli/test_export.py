import json
from pathlib import Path

import pytest

from tests.policy.site import network, services

FILES = "network.json", "services.json"
EXPORT = "export", *FILES, "plan.json", "--out", "out", "--format"


def write(nodes, catalog):
    for name, data in zip(FILES, (nodes, catalog), strict=True):
        Path(name).write_text(json.dumps(data))


@pytest.fixture(autouse=True)
def site(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(network(), services())
    assert cli("segment", *FILES, "--out", "plan.json").code == 0


def test_it_says_what_will_be_blocked(cli):
    assert cli(*EXPORT, "nftables").err == ""
    write(network(["c2"], a2={"quarantined": True}), services(min_trust=0.99))
    assert cli("maintain", *FILES, "--plan", "plan.json", "--out", "plan.json").code == 3
    result = cli(*EXPORT, "nftables", "--observe")
    assert result.code == 0
    for part in (
        "Allowed:\n  always: jump -> every provider on 22/tcp\nWould be blocked",
        "anyone else who calls a provider on 8001/tcp, 8002/tcp, 8003/udp",
        "all of web, which is not served",
        "those that name them: a2",
        "retired: 10.0.0.6 (c2), fd00::6 (c2)",
        "Removed as stale: c2.nft",
    ):
        assert part in result.out


def test_it_says_how_to_apply_policies(cli):
    result = cli(*EXPORT, "kubernetes", "--namespace", "shop")
    assert "web: 10.0.0.0/16, fd00::/64 -> 2 a on 8001/tcp -> 2 b on 8002/tcp" in result.out
    assert "kubectl apply -n shop -f out/policies.yaml --prune" in result.out


def test_an_id_cannot_drive_the_terminal(cli):
    write(network(c2={"id": "\x1b[2J", "type": "x"}), services())
    result = cli(*EXPORT, "nftables")
    assert "\x1b" not in result.out + result.err and r"no service needs \x1b[2J" in result.err


def test_retirement_is_shown_kept_by_a_fresh_plan_and_cleared(cli):
    write(network(), services(middle=8012))
    cli("maintain", *FILES, "--plan", "plan.json", "--out", "next.json")
    assert cli("diff", "plan.json", "next.json").out.endswith("releases them:\n  8002/tcp (web)\n")
    last = json.loads(cli("diff", "plan.json", "next.json", "--json").out)[-1]
    assert last["retired"] == [{"port": 8002, "protocol": "tcp", "service": "web"}]

    assert "Still retired:\n  8002/tcp" in cli("segment", *FILES, "--out", "next.json").out
    for option in (["--clear", "8002"], ["--clear-all"]):
        result = cli("maintain", *FILES, "--plan", "next.json", "--out", "plan.json", *option)
        assert "No longer denied:\n  8002/tcp (web)" in result.out
