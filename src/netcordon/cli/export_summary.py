"""What an export blocks and allows, for a person to read before applying it."""

import shlex
from collections.abc import Iterator

from netcordon.cli.plan_summary import safe_lines
from netcordon.policy.exports import ENTRY_HOSTS, NEXT_HOPS, POLICIES, Export
from netcordon.policy.folder import RECORD
from netcordon.policy.kubernetes import MANAGED_BY, NODE_LABEL
from netcordon.policy.rules import Rules
from netcordon.segments.retirement import port_item
from netcordon.wording import count, some

_ITEMS_SHOWN = 40


def describe_export(export: Export, observe: bool, namespace: str | None) -> str:
    rules, by_address = export.rules, export.format == "nftables"
    sections = {
        "Allowed": [*_allowed(rules), *([] if by_address else ["DNS, to the cluster's DNS pods"])],
        "Would be blocked (these rules only count and log it)" if observe else "Blocked": [
            *(_blocked_hosts(rules) if by_address else _blocked_pods(rules)),
            *_shut_out(rules),
        ],
        "Untouched": ["other traffic with outsiders, loopback and neighbour discovery"]
        if by_address
        else [f"traffic between pods that have no {NODE_LABEL} label"],
    }
    lines = [
        line
        for heading, items in sections.items()
        for line in (f"{heading}:", *(f"  {item}" for item in items))
    ]
    return safe_lines([*lines, *_written(export, namespace)])


def _allowed(rules: Rules) -> Iterator[str]:
    segments = {str(segment.service): segment for segment in rules.plan.segments}
    for service in rules.catalog.services:
        if (segment := segments[str(service.name)]).nodes:
            clients = some(service.clients) if rules.clients[str(service.name)] else "no clients"
            steps = " -> ".join(
                f"{len(nodes):,} {step.type} on {step.port}/{step.protocol}"
                for step, nodes in zip(service.steps, segment.steps, strict=True)
            )
            yield f"{service.name}: {clients} -> {steps}, over {count(len(segment.links), 'link')}"
    for flow in rules.catalog.always_allow:
        yield f"always{'' if flow.name is None else f' ({flow.name})'}: {flow}"


def _blocked_hosts(rules: Rules) -> Iterator[str]:
    yield f"all else between the {count(len(rules.providers), 'provider')}, on any port or protocol"
    ports = [port_item(*port) for port in rules.closed_ports]
    yield f"anyone else who calls a provider on {some(ports, _ITEMS_SHOWN)}"
    if rules.lacks_link_local:
        yield "providers' calls to IPv6 link-local addresses, except to the network's own services"


def _blocked_pods(rules: Rules) -> Iterator[str]:
    providers = count(len(rules.providers), "provider")
    yield f"all else to or from the pods of the {providers}, the internet and the API server too"


def _shut_out(rules: Rules) -> Iterator[str]:
    for segment in rules.plan.unserved:
        yield f"all of {segment.service}, which is not served: {segment.reason}"
    quarantined = sorted(rules.quarantined)
    placed = {*rules.roles, *quarantined}
    groups = {
        "in no segment, with only the always-allowed flows": [
            name for name in rules.providers if name not in placed
        ],
        "quarantined, with no calls out but those that name them": quarantined,
        "retired": [f"{item} ({owner})" for item, owner in rules.memory.retired.items()],
    }
    for kind, items in groups.items():
        if items:
            yield f"{kind}: {some(items, _ITEMS_SHOWN)}"


def _written(export: Export, namespace: str | None) -> Iterator[str]:
    by_address = export.format == "nftables"
    main = f"rules for {count(len(export.names), 'host')}" if by_address else POLICIES
    yield f"Wrote {main}, {NEXT_HOPS}, {ENTRY_HOSTS} and {RECORD} to {export.folder}"
    if export.removed:
        yield f"Removed as stale: {some([path.name for path in export.removed], _ITEMS_SHOWN)}"
    names = export.names.items()
    if renamed := [
        f"{node} as {name}" for node, name in names if name not in (node, f"{node}.nft")
    ]:
        yield f"Named differently, as {RECORD} lists: {some(renamed)}"
    if by_address:
        yield "Apply each host's file on that host, with: nft -f FILE"
    else:
        yield f"Give each provider's pods the label {NODE_LABEL}=ID, and apply with:"
        yield (
            f"  kubectl apply{f' -n {namespace}' if namespace else ''}"
            f" -f {shlex.quote(str(export.folder / POLICIES))} --prune -l {'='.join(MANAGED_BY)}"
            " --prune-allowlist networking.k8s.io/v1/NetworkPolicy"
        )
