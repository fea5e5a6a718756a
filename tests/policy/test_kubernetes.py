import re
from ipaddress import ip_address, ip_network

import pytest
import yaml
from kubernetes_validate import validate

import netcordon
from tests.policy.site import PROVIDERS, network, planned, services

PORTS = [(port, kind) for port in (22, 53, 8001, 8002, 8003) for kind in ("TCP", "UDP")]
DNS = {"namespace": "kube-system", "labels": {"k8s-app": "kube-dns"}}
OTHERS = {
    "dns": DNS,
    "false dns": DNS | {"namespace": "shop"},
    "namesake": {"namespace": "other", "labels": {"netcordon/node": "a1"}},
    "client": {"address": "10.0.0.8"},
    "c2's address": {"address": "10.0.0.6"},
    "stranger": {"address": "192.0.2.9"},
}
HOSTILE = ["no", "1e3", "007", "A1", "a" * 300, "a" * 301, "é", "x: y\n---", "-", "a.b", "a_b", 12]


@pytest.fixture
def export(tmp_path):
    def run(site, folder="out", **options):
        result = netcordon.export(*site, tmp_path / folder, format="kubernetes", **options)
        text = (tmp_path / folder / "policies.yaml").read_text()
        return {each["metadata"]["name"]: each for each in yaml.safe_load_all(text)}, result

    return run


def selects(selector, labels):
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        each["key"] in labels and labels[each["key"]] in each.get("values", labels.values())
        for each in selector.get("matchExpressions", ())
    )


def is_peer(peer, end):
    if "ipBlock" in peer or "address" in end:
        if not ("ipBlock" in peer and "address" in end):
            return False
        inside = [
            ip_address(end["address"]) in ip_network(block)
            for block in (peer["ipBlock"]["cidr"], *peer["ipBlock"].get("except", ()))
        ]
        return inside[0] and not any(inside[1:])
    own = {"matchLabels": {"kubernetes.io/metadata.name": "shop"}}
    namespace = {"kubernetes.io/metadata.name": end["namespace"]}
    return selects(peer.get("namespaceSelector", own), namespace) and selects(
        peer.get("podSelector", {}), end["labels"]
    )


def lets(policies, pod, way, key, end, port, kind):
    """Follow NetworkPolicy's rules, in which a missing or empty list of peers means everyone."""
    specs = [
        each["spec"]
        for each in policies.values()
        if is_peer({"podSelector": each["spec"]["podSelector"]}, pod)
    ]
    return not any(way.title() in spec["policyTypes"] for spec in specs) or any(
        (not rule.get(key) or any(is_peer(peer, end) for peer in rule[key]))
        and any(
            p["protocol"] == kind and p["port"] <= port <= p.get("endPort", p["port"])
            for p in rule["ports"]
        )
        for spec in specs
        for rule in spec.get(way, ())
    )


def connectivity(policies):
    pods = {n: {"namespace": "shop", "labels": {"netcordon/node": n}} for n in (*PROVIDERS, "new")}
    ends = pods | OTHERS
    return {
        (a, b, *port)
        for a in ends
        for b in ends
        for port in PORTS
        if a != b
        and (a in pods or b in pods)
        and lets(policies, ends[a], "egress", "to", ends[b], *port)
        and lets(policies, ends[b], "ingress", "from", ends[a], *port)
    }


def intended(plan, present=PROVIDERS):
    [segment] = plan.segments
    return {
        *((a, b, *{"b": (8002, "TCP"), "c": (8003, "UDP")}[b[0]]) for a, b in segment.links),
        *(
            (who, node, 8001, "TCP")
            for who in ("client", "c2's address")
            for node in segment.steps[0]
        ),
        *(("jump", node, 22, "TCP") for node in present if node != "jump"),
        *((node, "dns", 53, kind) for node in present for kind in ("TCP", "UDP")),
    }


@pytest.mark.parametrize("keys", [{}, {"min_trust": 0.99}], ids=["served", "unserved"])
def test_pods_have_just_the_plans_connectivity(export, keys):
    site = planned(catalog=services(**keys))
    assert connectivity(export(site)[0]) == intended(site[2])


def test_a_first_step_without_clients_is_closed_and_not_open(export):
    found = connectivity(export(planned(catalog=services(clients=[])))[0])
    assert not [call for call in found if call[2] == 8001]


@pytest.mark.parametrize("addressed", [True, False])
def test_applying_a_new_export_removes_what_the_old_one_allowed(export, addressed):
    def nodes(*without):
        return network(without, **{} if addressed else {n: {"address": None} for n in PROVIDERS})

    _, catalog, plan = site = planned(nodes())
    cluster, _ = export(site)
    for _ in range(2):  # After the second, the plan's edits no longer name the two.
        plan = netcordon.maintain(nodes("a1", "b1"), catalog, plan)
    cluster |= export((nodes("a1", "b1"), catalog, plan), "fresh" if addressed else "out")[0]
    assert connectivity(cluster) == intended(plan, set(PROVIDERS) - {"a1", "b1"})


def test_always_allowed_groups_leave_out_a_quarantined_caller(export):
    flows = [
        {"from": {"type": "c"}, "to": {"node": "files"}, "port": "8000-8002"},
        {"from": "any", "to": {"cidr": "10.0.0.2"}, "port": 8003},
        {"from": "any", "to": "any", "protocol": "icmp"},
    ]
    nodes = network(c2={"quarantined": True})
    nodes["nodes"].append({"id": "files", "address": "192.0.2.9"})
    policies, result = export(site := planned(nodes, services(*flows)))
    callers = {*PROVIDERS, *OTHERS} - {"a2", "c2", "c2's address"}
    assert connectivity(policies) == {call for call in intended(site[2]) if call[0][:2] != "c2"} | {
        *(("c1", "stranger", port, "TCP") for port in (8001, 8002)),
        *((caller, "a2", 8003, "TCP") for caller in callers),
    }
    assert any("cannot express icmp" in warning for warning in result.warnings)


def test_a_way_out_to_the_internet_opens_nothing_between_providers(export):
    site = planned(catalog=services({"from": "providers", "to": "outsiders", "port": 8002}))
    outward = {(node, far, 8002, "TCP") for node in PROVIDERS for far in ("client", "stranger")}
    policies, result = export(site)
    assert connectivity(policies) == intended(site[2]) | outward and not result.warnings


def test_any_id_gets_a_valid_name_and_label_of_its_own(export):
    nodes = network()
    nodes["nodes"] += [{"id": name, "type": "x"} for name in HOSTILE]
    flow = {"from": {"type": "x"}, "to": "any", "port": "1-9", "protocol": "sctp"}
    policies, result = export(planned(nodes, services(flow)), namespace="1e3")
    assert len(policies) - 1 == len(set(result.names.values())) == len(nodes["nodes"])
    for name in policies:
        assert re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,251}[a-z0-9])?", name)
    for label in result.names.values():
        assert re.fullmatch(r"[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?", label)
    ids = [each["metadata"]["annotations"]["netcordon/id"] for each in list(policies.values())[1:]]
    assert ids == [str(node["id"]) for node in nodes["nodes"]]
    text = result.files[0].read_text()
    assert all(f'netcordon/node: "{name}"' in text for name in ("no", "1e3", "007", "12"))
    for name in ("default-deny", "node-a1", "node-no"):
        validate(policies[f"netcordon-{name}"], "1.31", strict=True)


def test_other_dns_pods_can_be_named(export):
    policies, _ = export(planned(), dns_pods="shop/k8s-app=kube-dns")
    assert {b for _, b, port, _ in connectivity(policies) if port == 53} == {"false dns"}
