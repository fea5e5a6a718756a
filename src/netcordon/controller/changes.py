"""The changes that callers can ask for, each as the items that it writes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter

from netcordon.controller.batches import Document, Writes
from netcordon.controller.errors import Conflict, Refused
from netcordon.controller.site import Site, pair_key
from netcordon.controller.trust_records import new_pair, reported
from netcordon.policy.faults import require_known_hosts
from netcordon.policy.inventory import read_hosts
from netcordon.policy.reputation import Report, Scheme
from netcordon.policy.rules import Rules
from netcordon.segments.flows import Flow
from netcordon.segments.plans import Plan
from netcordon.segments.retirement import Memory
from netcordon.segments.services import Service
from netcordon.validation import Id

MAX_ID_LENGTH = 1000

_SERVICE, _FLOWS = TypeAdapter(Service), TypeAdapter(tuple[Flow, ...])


@dataclass(frozen=True)
class Change:
    action: str
    details: Document
    """What the audit log and the caller are told of it."""
    writes: Writes = field(default_factory=dict)
    revokes: bool = False
    """Whether it takes access away, and so must hold even if it cannot be stored."""
    clear: Sequence[str] = ()
    """The retired addresses and ports that it stops denying."""
    is_notable: bool = True
    """Whether it goes in the audit log."""
    is_routine: bool = False
    """Whether hosts make it all the time, so that its repair may wait unless it cuts the plan."""

    def __str__(self) -> str:
        names = (self.details.get(key) for key in ("node", "service", "source", "target"))
        return " ".join([self.action, *(repr(name) for name in names if name is not None)])


def require_addressable(name: Id) -> None:
    """Refuse an id that would not fit in a URL, where it could never be read or removed."""
    if len(str(name)) > MAX_ID_LENGTH:
        raise Refused(f"an id may have at most {MAX_ID_LENGTH:,} characters")


def patched(item: Document, fields: Document) -> dict[str, Any]:
    """Return an item with some fields replaced, and those given as None removed."""
    return {key: value for key, value in {**item, **fields}.items() if value is not None}


def add_node(
    site: Site, node: Document, links: Iterable[Document], trust: Iterable[Document]
) -> Change:
    require_addressable(name := node["id"])
    if (str(name),) in site.rows["node"]:
        raise Conflict(f"there is already a node {name!r}")
    writes = arrival(site, patched({}, node))
    joined, pairs = site.changed(writes), {"edges": [*links], "trust": [*trust]}
    for pair in pairs["edges"] + pairs["trust"]:
        if str(name) not in pair_key(pair["source"], pair["target"]):
            raise Refused(f"{pair['source']!r} - {pair['target']!r} does not end at {name!r}")
    for link in pairs["edges"]:
        writes |= set_link(joined, link).writes
    for pair in pairs["trust"]:
        ends = _ends(joined, pair)
        writes["trust", pair_key(*ends)] = new_pair(*ends, pair["trust"])
    return Change("add node", {"node": name, "fields": node, **pairs}, writes)


def arrival(site: Site, node: Document) -> Writes:
    """Return the writes that add a node. It may be another machine, so no old token serves it."""
    name = str(node["id"])
    writes: Writes = {("node", (name,)): node, ("removed", (name,)): None}
    tokens = site.rows["token"].items()
    return writes | {("token", key): None for key, token in tokens if token.get("node") == name}


def change_node(site: Site, name: str, fields: Document) -> Change:
    before = site.item("node", name)
    after = patched(before, fields)
    revokes = bool(fields.get("quarantined") or fields.get("down"))
    revokes |= after.get("max_trust", 1) < before.get("max_trust", 1)
    details = {"node": before["id"], "fields": fields}
    return Change("change node", details, {("node", (name,)): after}, revokes)


def remove_node(site: Site, name: str) -> Change:
    node = site.item("node", name)
    # Enough is kept to go on giving its agent rules.
    remains = {key: node[key] for key in ("id", "type", "address") if key in node}
    writes: Writes = {("node", (name,)): None, ("removed", (name,)): remains}
    for kind in ("link", "trust"):
        writes |= {(kind, key): None for key in site.rows[kind] if name in key}
    return Change("remove node", {"node": node["id"]}, writes, revokes=True)


def set_link(site: Site, fields: Document) -> Change:
    source, target = _ends(site, fields)
    key, ends = pair_key(source, target), {"source": source, "target": target}
    if "bandwidth" not in fields and key not in site.rows["link"]:
        raise Conflict(f"there is no link {source!r} - {target!r}; give a bandwidth to add one")
    link = patched(
        site.rows["link"].get(key, ends), {k: fields[k] for k in fields if k not in ends}
    )
    return Change("set link", {**fields, **ends}, {("link", key): link}, bool(fields.get("down")))


def remove_link(site: Site, source: str, target: str) -> Change:
    link = site.item("link", *(key := pair_key(source, target)))
    ends = {"source": link["source"], "target": link["target"]}
    return Change("remove link", ends, {("link", key): None}, revokes=True)


def set_trust(site: Site, fields: Document) -> Change:
    ends, trust = _ends(site, fields), fields["trust"]
    before = site.rows["trust"].get(key := pair_key(*ends), {}).get("trust")
    details = {"source": ends[0], "target": ends[1], "before": before, "trust": trust}
    writes: Writes = {("trust", key): new_pair(*ends, trust, is_set=True)}
    return Change("set trust", details, writes, revokes=trust < (before or 0))


def report(site: Site, fields: Document, account: Report, scheme: tuple[str, Scheme]) -> Change:
    source, target = _ends(site, fields)
    if site.network.quarantined[site.network.index[str(source)]]:
        raise Conflict(f"node {source!r} is quarantined or down, so its reports do not count")
    if (before := site.rows["trust"].get(key := pair_key(source, target))) is None:
        raise Conflict(f"{source!r} and {target!r} have no trust to move; set it first")
    after = reported(before, str(source), account, scheme)
    details = {**fields, "source": source, "target": target}
    details |= {"before": before["trust"], "trust": after["trust"]}
    # Hosts may praise each other all day, which would bury the log once trust has settled.
    is_notable = not account.is_good or after["trust"] != before["trust"]
    writes: Writes = {("trust", key): after}
    revokes = after["trust"] < before["trust"]
    return Change("report", details, writes, revokes, is_notable=is_notable, is_routine=True)


def set_service(site: Site, service: Service) -> Change:
    require_addressable(service.name)
    key, document = (str(service.name),), service_document(service)
    before = site.rows["service"].get(key, document)
    # Clients are no links, so the loss of one cuts nothing from the plan.
    revokes = {*document["clients"]} < {*before["clients"]}
    details = {"service": service.name, "definition": document}
    return Change("set service", details, {("service", key): document}, revokes)


def remove_service(site: Site, name: str) -> Change:
    details = {"service": site.item("service", name)["name"]}
    return Change("remove service", details, {("service", (name,)): None}, revokes=True)


def set_always_allow(site: Site, flows: Sequence[Flow]) -> Change:
    catalog = replace(site.catalog, always_allow=tuple(flows))
    require_known_hosts(
        Rules(catalog, Plan(()), read_hosts(site.network, False), Memory()), site.network
    )
    document = flows_document(flows)
    revokes = set(flows) < set(site.catalog.always_allow)
    return Change("set always_allow", document, {("always_allow", ()): document}, revokes)


def clear_retired(site: Site, item: str) -> Change:
    return Change("clear retired", {"item": item}, clear=[item])


def service_document(service: Service) -> Any:
    """Return a service with its defaults written out, so that later defaults cannot change it."""
    return _SERVICE.dump_python(service, mode="json", exclude_none=True)


def flows_document(flows: Iterable[Flow]) -> Document:
    return {"flows": [*map(_flow_record, _FLOWS.dump_python(tuple(flows), mode="json"))]}


def _flow_record(fields: dict[str, Any]) -> Document:
    """Return a flow as a services file has it."""
    ends = {
        word: {key: picks for key, picks in fields.pop(end).items() if picks}
        for word, end in (("from", "source"), ("to", "target"))
    }
    return patched(ends, fields)


def _ends(site: Site, pair: Document) -> tuple[Id, Id]:
    source, target = site.node_id(pair["source"]), site.node_id(pair["target"])
    if source == target:
        raise Refused(f"source and target are both {source!r}; name two nodes")
    return source, target
