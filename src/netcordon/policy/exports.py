"""From a valid plan to a folder of rules."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from netcordon.network.model import Network
from netcordon.policy.faults import require_common_families, require_known_hosts
from netcordon.policy.folder import RECORD, Format, Record, read_record, replace_export
from netcordon.policy.kubernetes import Cluster, network_policies, policies_text
from netcordon.policy.names import file_stems, label_value
from netcordon.policy.next_hops import entry_hosts, next_hops
from netcordon.policy.nftables import host_ruleset
from netcordon.policy.review import doubts, stray_addresses
from netcordon.policy.rules import Rules, build_rules
from netcordon.segments.plans import Plan
from netcordon.segments.retirement import Memory, as_port
from netcordon.segments.services import Catalog
from netcordon.wording import some

POLICIES = "policies.yaml"
NEXT_HOPS = "next-hops.json"
ENTRY_HOSTS = "entry-hosts.json"


@dataclass(frozen=True)
class Export:
    """What was written, and the rules that it holds."""

    format: Format
    folder: Path
    names: Mapping[str, str] = field(repr=False)
    """Each host's file for nftables, or its label for Kubernetes, by the text of its id."""
    files: tuple[Path, ...] = field(repr=False)
    removed: tuple[Path, ...]
    """The stale files of the folder's last export."""
    warnings: tuple[str, ...]
    rules: Rules = field(repr=False)


def write_export(
    network: Network,
    catalog: Catalog,
    plan: Plan,
    folder: Path,
    cluster: Cluster | None,
    observe: bool,
    forget: bool,
) -> Export:
    """Write policies for a `cluster`, or without one, a script for each host."""
    format: Format = "kubernetes" if cluster else "nftables"
    earlier = read_record(folder, format)
    known = Record(format) if forget else earlier
    rules = build_rules(network, catalog, plan, by_address=cluster is None)
    require_known_hosts(rules, network)
    warnings = list(doubts(rules, by_address=cluster is None))
    rules = _with_earlier_denials(rules, known.memory, warnings)

    contents: dict[str, Iterable[str]]
    if cluster:
        gone = _gone(rules, known)
        names = {node: label_value(node) for node in (*rules.providers, *gone)}
        contents = {POLICIES: policies_text(network_policies(rules, cluster, gone))}
    else:
        require_common_families(rules, network.source)
        warnings += stray_addresses(network)
        nodes = [node for node, host in rules.hosts.items() if rules.guards(host)]
        names = {node: f"{stem}.nft" for node, stem in file_stems(nodes).items()}
        contents = {name: _ruleset(rules, node, observe) for node, name in names.items()}
    contents[NEXT_HOPS] = _json({node: next_hops(rules, node) for node in rules.providers})
    contents[ENTRY_HOSTS] = _json({str(each["service"]): each for each in entry_hosts(rules)})

    key = "label" if cluster else "file"
    hosts = tuple({"node": node, key: name} for node, name in names.items())
    record = Record(format, tuple(contents), hosts, replace(rules.memory, cleared={}))
    removed = replace_export(folder, earlier, record, contents)
    files = tuple(folder / name for name in (*contents, RECORD))
    return Export(format, folder, names, files, tuple(removed), tuple(warnings), rules)


def _with_earlier_denials(rules: Rules, earlier: Memory, warnings: list[str]) -> Rules:
    """Keep denying what the folder's last export did, since a plan made afresh has forgotten it."""
    memory = rules.memory
    known = memory.denied.keys() | memory.cleared.keys()
    if not (forgotten := {item: who for item, who in earlier.denied.items() if item not in known}):
        return rules
    warnings.append(
        f"the last export to this folder denied {some(forgotten)}, which this plan does not know"
        " of; they stay denied until you export with --forget"
    )
    return replace(rules, memory=replace(memory, retired={**memory.retired, **forgotten}))


def _gone(rules: Rules, earlier: Record) -> list[str]:
    """Return the former providers, whose policies may still be in the cluster."""
    nodes = [host["node"] for host in earlier.hosts]
    nodes += [owner for item, owner in rules.memory.retired.items() if not as_port(item)]
    nodes += [edit.ends[0] for edit in rules.plan.edits or ()]
    return sorted(set(map(str, nodes)) - rules.providers.keys())


def _ruleset(rules: Rules, node: str, observe: bool) -> Iterator[str]:
    yield host_ruleset(rules, node, observe)  # When it is written, so that only one is in memory.


def _json(document: Mapping[str, object]) -> Iterator[str]:
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    yield "{\n" + ",\n".join(lines) + "\n}\n"
