import json

import pytest

import netcordon
from netcordon import InputError, Violation
from netcordon.policy.names import file_stems
from tests.policy.site import PROVIDERS, network, planned, services


def flow(**keys):
    return {"from": "any", "to": "any", "port": 9} | keys


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def portless():
    catalog = services()
    del catalog["services"][0]["steps"][1]["port"]
    return catalog


@pytest.mark.parametrize(
    ("nodes", "catalog", "message"),
    [
        (network(c2={"address": None}), None, "node 'c2' has no 'address' .1 of 7"),
        (network(c2={"address": ["10.0.0.6", "c2.lan"]}), None, "'c2'.*'c2.lan' is not an IP"),
        (network(c2={"address": "::ffff:10.0.0.1"}), None, "'a1' and 'c2' both have.* 10.0.0.1"),
        (network(a1={"address": "fd00::1"}, b1={"address": "10.0.0.3"}), None, "'a1' -> 'b1'"),
        (None, portless(), r"'web': steps\[1\] \('b'\) has no 'port'"),
        (None, services(flow(to={"node": "jumb"})), r"always_allow\[1\].*did you mean 'jump'"),
        (None, services(flow(to={"type": "z"})), "no node has the type 'z'"),
        (network(jump={"type": None, "address": None}), None, "node 'jump' has no 'address'"),
    ],
)
def test_what_rules_need_stops_an_export_but_not_a_plan(tmp_path, nodes, catalog, message):
    netcordon.export(*planned(), tmp_path)
    before, site = contents(tmp_path), planned(nodes, catalog)
    with pytest.raises(InputError, match=message):
        netcordon.export(*site, tmp_path)
    assert contents(tmp_path) == before


def test_an_invalid_plan_is_not_exported(tmp_path):
    with pytest.raises(Violation, match="'b1' is quarantined"):
        netcordon.export(network(b1={"quarantined": True}), *planned()[1:], tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "iptables"}, "'nftables' or 'kubernetes'"),
        ({"format": "kubernetes", "observe": True}, "only nftables can observe"),
        ({"forget": "no"}, "forget"),
        ({"namespace": "shop"}, "only for kubernetes"),
        ({"format": "kubernetes", "namespace": "My Shop"}, "lower-case"),
        ({"format": "kubernetes", "dns_pods": "coredns"}, "NAMESPACE/KEY=VALUE"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        netcordon.export(*planned(), tmp_path, **options)


def test_next_hops_and_entry_hosts_follow_the_plan(tmp_path):
    netcordon.export(*planned(), tmp_path)
    hops = json.loads((tmp_path / "next-hops.json").read_text())
    b2 = {"node": "b2", "addresses": ["10.0.0.4", "fd00::4"], "port": 8002, "protocol": "tcp"}
    assert hops["a2"] == {"node": "a2", "service": "web", "step": 0, "next_hops": [b2]}
    assert hops["c2"] == {"node": "c2", "service": None, "step": None, "next_hops": []}
    for keys, expected in (({}, ["a1", "a2"]), ({"min_trust": 0.99}, [])):
        netcordon.export(*planned(catalog=services(**keys)), tmp_path)
        web = json.loads((tmp_path / "entry-hosts.json").read_text())["web"]
        assert [host["node"] for host in web["entry_hosts"]] == expected


def test_next_hops_leave_out_link_local_addresses(tmp_path):
    netcordon.export(*planned(network(b2={"address": ["FE80::4%eth0", "10.0.0.4"]})), tmp_path)
    [hop] = json.loads((tmp_path / "next-hops.json").read_text())["a2"]["next_hops"]
    assert hop["addresses"] == ["10.0.0.4"]


def test_addresses_in_another_column_are_pointed_out_unless_shared(tmp_path):
    shared = {"gateway": "10.0.0.254", "kernel": "6.1.0"}
    nodes = network(a1={"ipv6": "FD01::1/64", **shared}, a2={"primary": "10.0.0.2", **shared})
    [warning] = netcordon.export(*planned(nodes), tmp_path).warnings
    assert warning.startswith("'ipv6' holds") and "fd01::1 (a1)" in warning


def test_stale_files_go_and_the_users_own_stay(tmp_path):
    out = tmp_path / "out"
    netcordon.export(*planned(), out)
    (out / "b1-copy.nft").write_text((out / "b1.nft").read_text())
    (tmp_path / "outside.nft").write_text((out / "b1.nft").read_text())
    (out / "c2.nft").write_text("mine now")
    record = json.loads((out / "export.json").read_text())
    (out / "export.json").write_text(
        json.dumps(record | {"files": [*record["files"], "../outside.nft"]})
    )
    result = netcordon.export(*planned(network(without=["b1", "c2"])), out)
    assert result.removed == (out / "b1.nft",)
    assert {*out.iterdir()} - {*result.files} == {out / "b1-copy.nft", out / "c2.nft"}
    assert (tmp_path / "outside.nft").exists()


@pytest.mark.parametrize("name", ["a1.nft", "next-hops.json", "export.json"])
def test_a_users_file_is_not_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=f"{name}: no export wrote it"):
        netcordon.export(*planned(), tmp_path)
    assert contents(tmp_path) == {name: "{}"}


def test_formats_do_not_share_a_folder(tmp_path):
    netcordon.export(*planned(), tmp_path)
    with pytest.raises(InputError, match="holds an export for nftables"):
        netcordon.export(*planned(), tmp_path, format="kubernetes")


def test_file_names_are_safe_and_distinct_whatever_the_case():
    ids = ["web", "Web", "WEB", "Db_1.lan", "../x", ".", "nul", "a/b", "a b", "é", "x" * 300]
    ids.append(file_stems(ids)["Web"])
    stems = file_stems(ids)
    assert [node for node in ids if stems[node] == node] == ["web", "Db_1.lan"]
    assert len({stem.lower() for stem in stems.values()}) == len(ids)
    assert all(stem[0].isalnum() and "/" not in stem and len(stem) < 99 for stem in stems.values())


def test_a_hosts_file_lists_the_providers_only_once(tmp_path):
    nodes = network(c2={"quarantined": True})
    nodes["nodes"] += [{"id": n, "type": "x", "address": f"10.0.7.{n}"} for n in range(1, 40, 3)]
    netcordon.export(*planned(nodes, services(flow(**{"from": "providers"}))), tmp_path)
    assert (tmp_path / "a1.nft").read_text().count("10.0.7.") == 13


def test_an_old_plan_still_denies_what_has_left_the_files(tmp_path):
    result = netcordon.export(network(["c2"]), services(middle=8012), planned()[2], tmp_path)
    assert "10.0.0.6" in result.rules.cordon and (8002, "tcp") in result.rules.closed_ports
    assert "run maintain" in result.warnings[0]


def test_a_folder_keeps_denying_what_a_fresh_plan_has_forgotten(tmp_path):
    netcordon.export(*planned(), tmp_path)
    fresh = planned(network(["c2"]))
    for _ in range(2):
        result = netcordon.export(*fresh, tmp_path)
        assert "10.0.0.6" in result.rules.cordon and "--forget" in result.warnings[-1]
    assert "10.0.0.6" not in netcordon.export(*fresh, tmp_path, forget=True).rules.cordon


def test_a_host_that_loses_its_type_keeps_its_rules_and_an_outsider_has_none(tmp_path):
    nodes = network(c2={"type": None})
    nodes["nodes"] += [{"id": "printer", "address": "10.0.0.77"}, {"id": "switch"}]
    nodes["nodes"] += [{"id": "laptop", "address": "10.0.0.78", "quarantined": True}]
    result = netcordon.export(nodes, services(), planned()[2], tmp_path)
    assert tuple(result.names) == PROVIDERS
    assert "hosts with no type count as outsiders, and get no rules: printer" in result.warnings
    clients = result.rules.clients["web"]
    assert [f"10.0.0.{n}" in clients for n in (6, 77, 78)] == [False, True, False]


@pytest.mark.parametrize(
    ("end", "quarantined", "retired"),
    [
        ("any", False, False),
        ("providers", False, False),
        ({"type": "c"}, False, False),
        ({"cidr": "10.0.0.0/24"}, False, False),
        ({"node": "c2"}, True, False),
        ({"cidr": ["10.0.0.6", "10.0.0.2/32"]}, True, True),
    ],
)
def test_only_naming_a_host_singly_overrides_its_denial(tmp_path, end, quarantined, retired):
    nodes = network(["a2"], c2={"quarantined": True})
    catalog = services(flow(**{"from": end, "to": end}))
    plan = netcordon.maintain(nodes, catalog, planned()[2])
    result = netcordon.export(nodes, catalog, plan, tmp_path)
    sources, targets = result.rules.permits[1].sources, result.rules.permits[1].targets
    assert ("10.0.0.6" in sources.addresses, "10.0.0.2" in sources.addresses) == (
        quarantined,
        retired,
    )
    assert ("10.0.0.6" in targets.addresses, "10.0.0.2" in targets.addresses) == (True, retired)
    assert any("in spite of the quarantine" in each for each in result.warnings) == quarantined


@pytest.mark.parametrize(
    ("nodes", "catalog", "warning"),
    [
        (None, services() | {"always_allow": []}, "no service needs jump"),
        (None, services() | {"always_allow": []}, "SSH from a provider will be blocked"),
        (None, services(middle=22) | {"always_allow": []}, "SSH from anyone will be blocked"),
        (None, services(flow(**{"from": {"cidr": "10.0.0.0/30"}})), "in its range: a1, a2, b1"),
        (None, services(flow(to={"cidr": "0.0.0.0/0"})), "to the providers in its range: a1"),
        (network(c2={"address": "10.0.0.6"}), None, "an IPv6 address, but not c2"),
        (
            network(jump={"address": "fd00::7"}, c2={"address": ["10.0.0.6", "fe80::6"]}),
            None,
            "always_allow[0] cannot reach c2",
        ),
        (
            network(c2={"type": None, "address": "c2.lan", "quarantined": True}),
            None,
            "quarantine does not hold for hosts with no valid 'address': c2",
        ),
        (None, services(flow(port="8000-8002")), "on service ports: 8001/tcp, 8002/tcp"),
        (
            network(jump={"quarantined": True}),
            services(flow(**{"from": {"type": "j"}})),
            "allows nothing",
        ),
    ],
)
def test_a_likely_lock_out_or_hole_is_pointed_out(tmp_path, nodes, catalog, warning):
    assert warning in "\n".join(netcordon.export(*planned(nodes, catalog), tmp_path).warnings)
