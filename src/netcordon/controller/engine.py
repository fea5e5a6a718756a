"""The one writer of the site and the plan: it stores each change, and then puts it in force."""

import time
from collections.abc import Callable
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

from netcordon.controller.batches import Batch, Cause, Document
from netcordon.controller.changes import Change
from netcordon.controller.errors import NotFound, NotStored
from netcordon.controller.repairer import Repairer
from netcordon.controller.site import Site
from netcordon.controller.snapshot import Snapshot, require_no_worse
from netcordon.controller.store import Store
from netcordon.segments.plans import Plan, edits_between

CONTROLLER = Cause("controller")

_MOST_UNSAVED_REPORTS = 10_000

Maintain = Callable[[Site, Plan], Plan]
Edit = Callable[[Site], Change]


class Applied(NamedTuple):
    before: Snapshot
    answer: Document


class Engine:
    """Its lock is held to store and publish, and never while a solver runs."""

    def __init__(self, store: Store, snapshot: Snapshot, maintain: Maintain) -> None:
        self.store, self.snapshot, self._maintain = store, snapshot, maintain
        self.repairer = Repairer("segments", self._repair)
        self.saver = Repairer("what is stored", lambda: store.commit(Batch()))
        store.on_failure = lambda: self.saver.request("a failed write", is_urgent=False)
        self.listeners: list[Callable[[Snapshot, Snapshot, str], None]] = []
        """Told of each old and new snapshot and the cause, under the lock."""
        self._lock = Lock()
        # Repairs start from the last solved plan, whose lost links show where the damage is.
        self._solved = snapshot.plan

    def apply(self, edit: Edit, cause: Cause) -> Applied:
        """Make a change. All that it revokes is out of the snapshot when this returns."""
        with self._lock:
            before = self.snapshot
            if (answer := self.store.earlier_answer(cause)) is not None:
                return Applied(before, answer)
            try:
                change, after = _foresee(before, edit)
            except NotFound:  # To one who retries a removal, that would pass for a success.
                if self.store.unsaved.items:
                    self.store.commit(Batch())
                raise
            batch, edits = _publication(before, after, [str(change)])
            answer = {"change": change.details, "revision": after.revision, "edits": edits}
            batch.items |= change.writes
            batch.keep_answer(cause, answer)
            if change.is_notable and (change.writes or change.clear):
                batch.log(cause, change.action, **answer)
            if needs_repair := not _plans_alike(before.site, after.site):
                batch.items["repair", ()] = {"pending": True}

            failure = self._commit(batch, change, cuts_plan=bool(edits))
            self._publish(after, str(change))
            if needs_repair:
                self.repairer.request(str(change), bool(edits) or not change.is_routine)
        if failure:
            raise failure
        return Applied(before, answer)

    def rehearse(self, edit: Edit) -> tuple[Snapshot, Change, Snapshot]:
        """Return the snapshot now, a change, and the snapshot that its repair would leave."""
        before, solved = self.snapshot, self._solved
        change, after = _foresee(before, edit)
        return before, change, after.next(after.site, self._maintain(after.site, solved))

    def site_and_causes(self, repairer: Repairer) -> tuple[Site, dict[int, str]]:
        """Return the site, with the changes in it that a repairer has yet to answer for."""
        with self._lock:
            return self.snapshot.site, repairer.causes

    def _commit(self, batch: Batch, change: Change, cuts_plan: bool) -> NotStored | None:
        """Store a change. A full disk must not keep a door open, so a revocation goes on anyway."""
        is_flood = change.is_routine and len(self.store.unsaved.audit) > _MOST_UNSAVED_REPORTS
        must_hold = cuts_plan or (change.revokes and not is_flood)
        try:
            self.store.commit(batch, hold=must_hold)
        except NotStored as failure:
            if not must_hold:
                raise
            return NotStored(
                f"{failure}; this revocation is in force all the same, and will be stored once"
                " there is room, but a restart before then would undo it"
            )
        return None

    def _repair(self) -> None:
        start, causes = self.site_and_causes(self.repairer)
        plan = self._maintain(start, self._solved)
        with self._lock:
            self._adopt(plan, start, [*causes.values()] or ["start"])
        self.repairer.forget(causes)

    def _adopt(self, plan: Plan, start: Site, causes: list[str]) -> None:
        before = self.snapshot
        # The site may have changed during the solve. `next` cuts what it has since revoked.
        after = before.next(before.site, plan)
        batch, edits = _publication(before, after, [f"repair after {text}" for text in causes])
        if after.revision != before.revision:
            details = {"cause": causes, "revision": after.revision, "edits": edits}
            batch.log(CONTROLLER, "repair segments", **details, unserved=unserved(after.plan))
        if _plans_alike(start, before.site):
            batch.items["repair", ()] = None
        self.store.commit(batch)
        self._solved = plan
        self._publish(after, "repair")

    def _publish(self, after: Snapshot, cause: str) -> None:
        before, self.snapshot = self.snapshot, after
        for listener in self.listeners:
            listener(before, after, cause)


def plan_edits(before: Snapshot, after: Snapshot) -> list[Document]:
    if before.revision == after.revision:
        return []
    return [edit.to_document() for edit in edits_between(before.plan, after.plan)]


def unserved(plan: Plan) -> list[Document]:
    return [{"service": segment.service, "reason": segment.reason} for segment in plan.unserved]


def record_revision(batch: Batch, snapshot: Snapshot, causes: list[str]) -> None:
    batch.items["plan", ()] = document = snapshot.plan_document()
    batch.revisions[snapshot.revision] = {"time": time.time(), "cause": causes, **document}


def _plans_alike(one: Site, other: Site) -> bool:
    return one.network is other.network and one.catalog is other.catalog


def _foresee(before: Snapshot, edit: Edit) -> tuple[Change, Snapshot]:
    change, rows = edit(before.site), before.site.rows
    writes = {
        (kind, key): item
        for (kind, key), item in change.writes.items()
        if kind not in rows or rows[kind].get(key) != item
    }
    after = before.next(before.site.changed(writes), clear=change.clear)
    if after.is_edited_by(before.site) or change.clear:
        require_no_worse(before, after, change.revokes)
    return replace(change, writes=writes), after


def _publication(
    before: Snapshot, after: Snapshot, causes: list[str]
) -> tuple[Batch, list[Document]]:
    batch = Batch()
    if after.revision != before.revision:
        record_revision(batch, after, causes)
    elif after.plan != before.plan:  # The same links, measured anew.
        batch.items["plan", ()] = after.plan_document()
    return batch, plan_edits(before, after)
