"""The files that a controller is started with, and what has changed in them since it read them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from netcordon.controller import changes
from netcordon.controller.batches import Document, Key, Rows, Writes
from netcordon.controller.changes import patched
from netcordon.controller.site import pair_key
from netcordon.controller.trust_records import new_pair
from netcordon.formats.json_text import ascii_json
from netcordon.network.model import Network
from netcordon.segments.services import Catalog
from netcordon.wording import count

_SHOWN = 3


class Difference(NamedTuple):
    kind: str
    key: Key
    before: Document | None
    after: Document | None


def file_rows(network: Network, catalog: Catalog | None) -> Rows:
    """Return the items that files hold. Without a catalog, they say nothing about services."""
    # As they will read back. JSON has no NaN, which a node's other attributes may hold.
    data = json.loads(ascii_json(network.to_document()), parse_constant=lambda _: None)
    rows: dict[str, dict[Key, Document]] = {
        "graph": {(): data["graph"]},
        "node": {(str(node["id"]),): patched({}, node) for node in data["nodes"]},
        "link": {pair_key(link["source"], link["target"]): link for link in data["edges"]},
        "trust": {
            pair_key(each["source"], each["target"]): new_pair(**each) for each in data["trust"]
        },
    }
    if catalog:
        services = map(changes.service_document, catalog.services)
        rows["service"] = {(str(service["name"]),): service for service in services}
        rows["always_allow"] = {(): changes.flows_document(catalog.always_allow)}
    return rows


def as_read(rows: Rows) -> Writes:
    """Return the writes that record files' items, for later starts to compare theirs with."""
    return {("file", (kind,)): {"items": [*items.items()]} for kind, items in rows.items()}


def differences(stored: Rows, rows: Rows) -> list[Difference]:
    found = []
    for kind, now in rows.items():
        record = stored.get("file", {}).get((kind,), {})
        then = {tuple(key): item for key, item in record.get("items", ())}
        pairs = ((key, then.get(key), now.get(key)) for key in {**now, **then})
        found += [
            Difference(kind, *pair) for pair in pairs if _unordered(pair[1]) != _unordered(pair[2])
        ]
    return found


def describe(found: list[Difference]) -> Iterator[str]:
    """Yield a line for each kind of difference."""
    groups = defaultdict(list)
    for kind, key, before, after in found:
        verb = "changed" if len(key) == 0 or (before and after) else "added" if after else "removed"
        groups[kind, verb].append(" - ".join(map(repr, key)))
    for (kind, verb), names in groups.items():
        shown = ", ".join(names[:_SHOWN]) + (", ..." if len(names) > _SHOWN else "")
        noun = "trust pair" if kind == "trust" else kind
        yield f"{count(len(names), noun)} {verb}: {shown}" if shown else f"{kind} {verb}"


def _unordered(item: Document | None) -> Document | None:
    """Return an item without its ends, which its key holds in no order."""
    return item and {key: item[key] for key in item if key not in ("source", "target")}
