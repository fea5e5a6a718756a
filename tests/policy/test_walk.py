"""The walk in docs/enforcement.md, from an inventory to rules on 40 hosts, and a revocation."""

import csv
import json
import re
import shutil
from pathlib import Path

import yaml

import netcordon
from tests.policy.lab import QUIET, Call, Lab, echoes
from tests.policy.site import outcomes

EXAMPLE = Path(__file__).parents[2] / "examples" / "shop"
CLOSED = [(443, "tcp"), (8080, "tcp"), (5432, "tcp"), (5683, "udp"), (8086, "tcp")]
PORTS = [*CLOSED, (22, "tcp"), (53, "udp")]
FILES = "hosts.csv", "services.yaml"


def test_from_an_inventory_to_rules_and_past_a_distrusted_host(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "shop"))
    inventory, catalog = Path("hosts.csv"), yaml.safe_load(Path("services.yaml").read_text())
    rows = csv.DictReader(inventory.read_text().splitlines())
    providers = {row["id"]: row["address"].split() for row in rows}
    assert len(providers) == 40
    everyone = providers | {"sensor": ["10.50.9.9", "fd50:0:0:9::9"]}
    always = [("bastion-1", host, 22, "tcp") for host in providers]
    always += [(host, dns, 53, "udp") for host in providers for dns in ("dns-1", "dns-2")]

    def enforce(plan):
        assert cli("export", *FILES, plan, "--format", "nftables", "--out", "rules").code == 0
        for host in providers:
            lab.run(host, "nft", "-f", f"rules/{host}.nft")
        return outcomes(
            everyone, PORTS, catalog, netcordon.read_plan(plan), always, providers, CLOSED
        )

    with Lab(everyone) as lab:
        for host in everyone:
            for port in PORTS:
                lab.listen(host, *port)
        assert cli("segment", *FILES, "--out", "plan.json").code == 0
        lab.expect(before := enforce("plan.json"))
        connection = lab.connect(Call("app-3", providers["db-1"][0], 5432))
        assert echoes(connection)

        inventory.write_text(re.sub(r"(?m)^(app-3,.*),0\.\d+,$", r"\1,0.1,", inventory.read_text()))
        stale = cli("export", *FILES, "plan.json", "--format", "nftables", "--out", "rules")
        assert stale.code == 1 and "'app-3' is trusted by none" in stale.err
        assert cli("maintain", *FILES, "--plan", "plan.json", "--out", "next.json").code == 0
        assert "  - app-3 -> db-1" in cli("diff", "plan.json", "next.json").out.splitlines()

        after = enforce("next.json")
        lab.expect({call: passes for call, passes in after.items() if passes or before[call]})
        assert not echoes(connection, QUIET)
        hops = json.loads(Path("rules/next-hops.json").read_text())
        assert "app-3" not in [hop["node"] for hop in hops["edge-1"]["next_hops"]]
