"""A plan as Kubernetes NetworkPolicies.

A provider is the pods that carry its label. All that they may do is in one policy named after it,
so applying a new export replaces what the old one allowed.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from netcordon.errors import InputError
from netcordon.network.addresses import EVERY_CIDR, AddressSet, address_block
from netcordon.policy.names import DNS_LABEL, label_value, object_name
from netcordon.policy.rules import Party, Role, Rules
from netcordon.segments.flows import PORTED_PROTOCOLS, Hosts, port_span
from netcordon.segments.services import Step

NODE_LABEL = "netcordon/node"
MANAGED_BY = "app.kubernetes.io/managed-by", "netcordon"
DNS_PODS = "kube-system/k8s-app=kube-dns"
HEADING = "# netcordon policies"

_DNS_PORT = 53
_DNS_PODS = re.compile(rf"(?P<namespace>{DNS_LABEL.pattern})/(?P<key>[\w./-]+)=(?P<value>[\w.-]+)")
_PLAIN_WORD = re.compile(r"(?!(y|n|yes|no|on|off|true|false|null)\Z)[a-z][\w./-]*", re.I | re.A)

Manifest = dict[str, Any]


@dataclass(frozen=True)
class Cluster:
    """Where the providers' pods run, and the DNS pods as `NAMESPACE/KEY=VALUE`."""

    namespace: str | None = None
    dns_pods: str = DNS_PODS

    def __post_init__(self) -> None:
        if self.namespace is not None and not DNS_LABEL.fullmatch(self.namespace):
            raise InputError(
                f"bad option: namespace {self.namespace!r} must be up to 63 lower-case letters,"
                " digits and inner hyphens"
            )
        self.dns_peer()

    def dns_peer(self) -> Manifest:
        if not (pods := _DNS_PODS.fullmatch(self.dns_pods)):
            raise InputError(
                f"bad option: give the DNS pods as NAMESPACE/KEY=VALUE, such as {DNS_PODS},"
                f" not {self.dns_pods!r}"
            )
        namespace = {"kubernetes.io/metadata.name": pods["namespace"]}
        return {
            "namespaceSelector": {"matchLabels": namespace},
            "podSelector": {"matchLabels": {pods["key"]: pods["value"]}},
        }


def network_policies(
    rules: Rules, cluster: Cluster, gone: Iterable[str] = ()
) -> Iterator[Manifest]:
    """Yield a default deny, a policy for each provider, and an empty one for each that is `gone`.

    The empty ones overwrite what an earlier export allowed, even if nothing prunes it.
    """
    yield _policy("netcordon-default-deny", _every_provider(), cluster)
    always_in, always_out = _always_allowed(rules)
    dns = {
        "to": [cluster.dns_peer()],
        "ports": [{"protocol": protocol, "port": _DNS_PORT} for protocol in ("UDP", "TCP")],
    }
    for node, host in rules.providers.items():
        role = rules.roles.get(node)
        ingress = [*_from_previous_step(rules, role), *always_in[node]]
        egress = [*_to_next_step(role), *always_out[node], *([] if host.quarantined else [dns])]
        yield _node_policy(node, cluster, ingress=ingress, egress=egress)
    for node in gone:
        yield _node_policy(node, cluster)


def policies_text(policies: Iterable[Manifest]) -> Iterator[str]:
    """Yield policies as a stream of YAML documents."""
    yield f"{HEADING}. The next export replaces this file.\n"
    for policy in policies:
        yield yaml.dump(policy, Dumper=_Dumper, explicit_start=True, sort_keys=False)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> Any:
        # Readers differ on what else is text: PyYAML would leave 1e3 bare, which kubectl reads as
        # a number.
        style = None if _PLAIN_WORD.fullmatch(text) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _policy(name: str, pods: Manifest, cluster: Cluster, **allowed: list[Manifest]) -> Manifest:
    namespace = {"namespace": cluster.namespace} if cluster.namespace else {}
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": {"name": name, **namespace, "labels": dict([MANAGED_BY])},
        "spec": {"podSelector": pods, "policyTypes": ["Ingress", "Egress"]}
        | {way: listed for way, listed in allowed.items() if listed},
    }


def _node_policy(node: str, cluster: Cluster, **allowed: list[Manifest]) -> Manifest:
    pods = {"matchLabels": {NODE_LABEL: label_value(node)}}
    policy = _policy(f"netcordon-node-{object_name(node)}", pods, cluster, **allowed)
    policy["metadata"]["annotations"] = {"netcordon/id": node}
    return policy


def _from_previous_step(rules: Rules, role: Role | None) -> Iterator[Manifest]:
    if role is None:
        return
    if role.position:
        peers = _pods(role.previous)
    else:
        # Other providers need no exception, since their own policies do not let the call out.
        cidrs = role.service.clients
        peers = list(_ip_blocks(cidrs, AddressSet.of(cidrs) - rules.outcasts))
    if peers:  # A rule with none would allow everyone.
        yield {"from": peers, "ports": _step_port(role.step)}


def _to_next_step(role: Role | None) -> Iterator[Manifest]:
    if role and role.following:
        yield {"to": _pods(role.following), "ports": _step_port(role.next_step)}


def _always_allowed(rules: Rules) -> tuple[dict[str, list[Manifest]], dict[str, list[Manifest]]]:
    """Return each provider's ingress and egress rules for the always-allowed flows."""
    ingress: dict[str, list[Manifest]] = defaultdict(list)
    egress: dict[str, list[Manifest]] = defaultdict(list)
    for permit in rules.permits:
        flow = permit.flow
        ports = [
            {
                "protocol": protocol.upper(),
                "port": first,
                **({"endPort": last} if last > first else {}),
            }
            for protocol in flow.protocol
            if protocol in PORTED_PROTOCOLS
            for first, last in map(port_span, flow.port)
        ]
        for lists, own, key, far_end, far in (
            (ingress, permit.targets, "from", flow.source, permit.sources),
            (egress, permit.sources, "to", flow.target, permit.targets),
        ):
            if ports and (peers := _peers(rules, far_end, far)):
                for node in rules.providers_in(own):
                    lists[node].append({key: peers, "ports": ports})
    return ingress, egress


def _peers(rules: Rules, end: Hosts, party: Party) -> list[Manifest]:
    # A wide selector is safe, as a quarantined or retired pod has no rule at its own end.
    pods: list[Manifest]
    if end.any:
        pods = [{"namespaceSelector": {}}]
    elif end.providers:
        pods = [{"podSelector": _every_provider()}]
    else:
        pods = _pods(rules.providers_in(party))
    untyped = sorted(party.nodes - rules.providers.keys())
    cidrs = [*(EVERY_CIDR if end.any or end.outsiders else end.cidr)]
    cidrs += [address for node in untyped for address in rules.hosts[node].addresses]
    return [*pods, *_ip_blocks(cidrs, party.addresses)]


def _every_provider() -> Manifest:
    return {"matchExpressions": [{"key": NODE_LABEL, "operator": "Exists"}]}


def _pods(nodes: list[str]) -> list[Manifest]:
    among = {"key": NODE_LABEL, "operator": "In", "values": list(map(label_value, nodes))}
    return [{"podSelector": {"matchExpressions": [among]}}] if nodes else []


def _ip_blocks(cidrs: Iterable[str], allowed: AddressSet) -> Iterator[Manifest]:
    for cidr in cidrs:
        whole = AddressSet.of([cidr])
        if (barred := whole - allowed) != whole:
            exceptions = {"except": list(barred.cidrs())} if barred else {}
            yield {"ipBlock": {"cidr": str(address_block(cidr)), **exceptions}}


def _step_port(step: Step) -> list[Manifest]:
    return [{"protocol": step.protocol.upper(), "port": step.port}]
