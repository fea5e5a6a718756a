"""How one plan differs from another, service by service."""

from collections import defaultdict
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from netcordon.segments.plans import Edit, Plan, Segment, edits_between
from netcordon.segments.retirement import item_records, retirement_changes
from netcordon.validation import Id, index_ids

Status = Literal["unchanged", "changed", "added", "removed", "newly served", "newly unserved"]


@dataclass(frozen=True)
class Move:
    """A node that stays with its service, at another position in `steps`."""

    node: Id
    before: int
    after: int


@dataclass(frozen=True)
class Change:
    """What happens to one service. A utility is None where its plan gives none."""

    service: Id
    status: Status
    utility_before: float | None
    utility_after: float | None
    reason: str | None
    """Why the new plan does not serve it."""
    edits: tuple[Edit, ...]
    moves: tuple[Move, ...]

    def to_document(self) -> dict[str, Any]:
        edits, moves = [e.to_document() for e in self.edits], [asdict(m) for m in self.moves]
        return vars(self) | {"edits": edits, "moves": moves}


def changes_between(old: Plan, new: Plan) -> list[Change]:
    """Return a Change for every service of the new plan, then for those of the old alone."""
    before, after = _by_service(old), _by_service(new)
    edits = defaultdict(list)
    for edit in edits_between(old, new):
        edits[str(edit.service)].append(edit)

    changes = []
    for name, segment in (after | before).items():
        was, now = before.get(name), after.get(name)
        moves = _moves(was, now) if was and now else ()
        changes.append(
            Change(
                service=segment.service,
                status=_status(was, now, bool(edits[name] or moves)),
                utility_before=was.utility if was else None,
                utility_after=now.utility if now else None,
                reason=now.reason if now else None,
                edits=tuple(edits[name]),
                moves=moves,
            )
        )
    return changes


def retirement_documents(old: Plan, new: Plan) -> list[dict[str, Any]]:
    """Return one object on retired addresses and ports, or none if there is nothing to tell."""
    groups = retirement_changes(old.memory, new.memory)
    lists = {name: item_records(owners) for name, owners in groups.items()}
    # With the keys of a Change, so that a script that walks the services need not know of it.
    blank: dict[str, Any] = dict.fromkeys(each.name for each in fields(Change))
    document = blank | {"status": "retirement", "edits": [], "moves": []} | lists
    return [document] if any(lists.values()) else []


def _by_service(plan: Plan) -> dict[str, Segment]:
    index = index_ids((segment.service for segment in plan.segments), plan.source, "segments")
    return {name: plan.segments[position] for name, position in index.items()}


def _status(was: Segment | None, now: Segment | None, edited: bool) -> Status:
    if not was or not now:
        return "added" if now else "removed"
    if any(was.steps) != any(now.steps):
        return "newly served" if any(now.steps) else "newly unserved"
    return "changed" if edited else "unchanged"


def _moves(was: Segment, now: Segment) -> tuple[Move, ...]:
    step_of = {str(node): step for step, nodes in enumerate(was.steps) for node in nodes}
    return tuple(
        Move(node, step_of[str(node)], step)
        for step, nodes in enumerate(now.steps)
        for node in nodes
        if step_of.get(str(node), step) != step
    )
