"""Taking up edits to the files, without undoing what was done over HTTP."""

from collections.abc import Callable
from typing import Any

from netcordon.controller import changes
from netcordon.controller.batches import Document, Rows, Writes
from netcordon.controller.changes import Change, patched
from netcordon.controller.input_files import Difference, as_read, describe
from netcordon.controller.site import Site
from netcordon.controller.trust_records import with_prior

_STRICTER: dict[str, Callable[[list[Any]], Any]] = {
    "quarantined": any,
    "down": any,
    "max_trust": min,
    "min_trust": max,
}
_LISTS = ("flows", "clients", "address")


def merge_files(site: Site, rows: Rows, found: list[Difference]) -> Change:
    """Return the change that takes up files' edits."""
    writes = as_read(rows)
    gone = {key[0] for kind, key, _, after in found if kind == "node" and after is None}
    nodes = {key[0] for key in site.rows["node"]} - gone
    ignored, contested = [], []
    for difference in found:  # Nodes come before their links and pairs.
        kind, key, before, after = difference
        current = site.rows[kind].get(key)
        if after is None:
            if current is not None:
                writes |= _departure(site, difference, current)
        elif current is None and (before or (len(key) == 2 and not nodes.issuperset(key))):
            ignored.append(difference)
        else:
            held = site.rows["shelved"].get((kind, *key), {}) if current is None else current
            if kind == "trust":
                item = with_prior(held, after["prior"]) if held else after
            else:
                item = _merged(before or {}, after, held)
            if kind != "trust" and _is_contested(before or {}, after, held):
                contested.append(difference)
            writes |= {(kind, key): item, ("shelved", (kind, *key)): None}
            if kind == "node" and current is None:
                writes |= changes.arrival(site, item)
                nodes.add(key[0])
    lists = {"files": found, "ignored": ignored, "contested": contested}
    return Change("update from files", {k: [*describe(each)] for k, each in lists.items()}, writes)


def _departure(site: Site, difference: Difference, current: Document) -> Writes:
    """Remove an item, and shelve what was held against it, in case it returns to the files."""
    kind, key, before, _ = difference
    held: Document = {
        field: current[field]
        for field in _STRICTER
        if field in current and current[field] != (before or {}).get(field)
    }
    if kind == "trust" and current.keys() & {"set", "opinions"}:
        held = current
    writes = changes.remove_node(site, key[0]).writes if kind == "node" else {(kind, key): None}
    return writes | {("shelved", (kind, *key)): held or None}


def _edited(before: Document, after: Document) -> list[str]:
    return [field for field in {**before, **after} if before.get(field) != after.get(field)]


def _is_contested(before: Document, after: Document, current: Document) -> bool:
    """Return whether both sides changed one field, to different values."""
    return bool(
        {*_edited(before, after)} & {*_edited(before, current)} & {*_edited(after, current)}
    )


def _merged(before: Document, after: Document, current: Document) -> Document:
    edits = {
        field: _value(field, before.get(field), after.get(field), current.get(field))
        for field in _edited(before, after)
    }
    return patched(current, edits)


def _value(field: str, before: Any, after: Any, current: Any) -> Any:
    """Return a field that the file took from `before` to `after`, and HTTP to `current`."""
    if current in (before, after):
        return after
    if field in _STRICTER:
        return _STRICTER[field]([value for value in (after, current) if value is not None])
    if field not in _LISTS:
        return after
    old, new, now = (
        [each] if isinstance(each, str) else each or [] for each in (before, after, current)
    )
    dropped = [_identity(entry) for entry in old if entry not in new]
    kept = [entry for entry in now if _identity(entry) not in dropped]
    return kept + [entry for entry in new if entry not in old and entry not in kept]


def _identity(entry: Any) -> Any:
    """A flow that has a name is still that flow after an edit."""
    return entry.get("name", entry) if isinstance(entry, dict) else entry
