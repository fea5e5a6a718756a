"""A running controller, apart from HTTP: its store, its engine and its slices."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from netcordon.api.segments import maintain, segment
from netcordon.controller import credentials, input_files
from netcordon.controller.agent import write_private
from netcordon.controller.batches import Batch, Cause, Document, Rows
from netcordon.controller.engine import Applied, Edit, Engine, plan_edits, record_revision, unserved
from netcordon.controller.file_updates import merge_files
from netcordon.controller.site import Site
from netcordon.controller.slice_desk import SliceDesk, Slices, slice_changes
from netcordon.controller.snapshot import Snapshot, published
from netcordon.controller.store import Store
from netcordon.errors import InputError
from netcordon.formats.plans import read_plan
from netcordon.network.model import Network
from netcordon.policy.reputation import SchemeLike, find_scheme
from netcordon.segments.options import Options as SegmentOptions
from netcordon.segments.plans import Plan
from netcordon.segments.retirement import Memory, remember
from netcordon.segments.services import Catalog
from netcordon.segments.solvers import SolverLike as SegmentSolver
from netcordon.slices.options import Options as SliceOptions
from netcordon.slices.placer import OnlinePlacer
from netcordon.slices.solvers import SolverLike as SliceSolver

_OPERATOR = Cause("command line")
_LONGEST_WAIT = 60.0
_TOY = {"nodes": [{"id": 0}]}, [{"name": 0, "steps": [{"type": 0}]}]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    solver: SegmentSolver = "search"
    segments: SegmentOptions = field(default_factory=SegmentOptions)
    slice_solver: SliceSolver = "search"
    # With no clock, the controller cannot know that declining a slice would pay.
    slices: SliceOptions = field(default_factory=lambda: SliceOptions(reserve=False))
    trust_scheme: SchemeLike = "reputation"
    first_plan: Plan | None = None
    """The plan in force before the first start."""
    update: bool = False
    """Take up what has changed in the files since they were last read."""
    new_admin_token: bool = False


class Controller:
    """Starts from the files the first time, and from the state file after that."""

    def __init__(
        self, state: Path, network: Network, catalog: Catalog | None, settings: Settings
    ) -> None:
        self.settings, self.scheme = settings, find_scheme(settings.trust_scheme)
        self.token_file = Path(f"{state}.token")
        self.file_differences: list[str] = []
        files = input_files.file_rows(network, catalog)
        self.store = Store(state)
        try:
            self._start(files)
        except BaseException:
            self.store.close()
            raise

    @property
    def snapshot(self) -> Snapshot:
        return self.engine.snapshot

    @property
    def problems(self) -> list[str]:
        errors = (self.store.error, self.engine.repairer.error, self.desk.repairer.error)
        return [error for error in errors if error]

    @property
    def is_repairing(self) -> bool:
        return self.engine.repairer.is_pending or self.desk.repairer.is_pending

    def close(self) -> None:
        for repairer in self._repairers:
            repairer.stop()
        if self.store.unsaved.items and not self._save_last():
            _log.error("revocations that could not be stored are lost; make them again")
        self.store.close()

    def settled(self, applied: Applied, slices: Slices) -> Document:
        """Wait for the repairs after a change, and return all that has happened since it."""
        deadline = monotonic() + _LONGEST_WAIT
        repairers = (self.engine.repairer, self.desk.repairer)
        is_repaired = False not in [each.settle(deadline - monotonic()) for each in repairers]
        outcome = _outcome(applied.before, self.snapshot, slices, self.desk.slices)
        return {**applied.answer, **outcome, "repaired": is_repaired}

    def rehearse(self, edit: Edit) -> Document:
        """Return what a change and its repairs would do, and change nothing."""
        before, change, after = self.engine.rehearse(edit)
        outcome = _outcome(before, after, *self.desk.rehearse(after.site))
        return {"change": change.details, **outcome, "revision": before.revision, "dry_run": True}

    def _start(self, files: Rows) -> None:
        # Now, so that no repair waits for kernels to load, and a misspelt solver stops the start.
        segment(*_TOY, solver=self.settings.solver, partial=True)
        if not (stored := self.store.rows()):
            self._create(files)
            stored = self.store.rows()
        elif self.settings.first_plan:
            _log.warning("--plan is not used, as the state file has a plan")
        try:
            plan = stored["plan"][()]
            snapshot = Snapshot.of(Site.of(stored), read_plan(plan), plan["revision"])
            self.engine = Engine(self.store, snapshot, self._maintain)
            self.desk = SliceDesk(self.engine, stored.get("slice", {}).values(), self._new_placer)
        except (InputError, LookupError, TypeError) as error:
            raise self.store.damaged(repr(error)) from None
        self._repairers = self.engine.repairer, self.engine.saver, self.desk.repairer
        if found := input_files.differences(stored, files):
            self._meet_differences(files, found)
        self._provide_admin_token()
        self.desk.prepare()
        if stored.get("repair"):
            self.engine.repairer.request("start")
        for repairer in self._repairers:
            repairer.start()

    def _create(self, files: Rows) -> None:
        site, old, options = Site.of(files), self.settings.first_plan, self.settings.segments
        if old or not site.catalog.services:
            plan = self._maintain(site, old or Plan(()))
        else:
            solver, seed, effort = self.settings.solver, options.seed, options.effort
            inputs = site.network, site.catalog
            plan = segment(*inputs, solver=solver, seed=seed, effort=effort, partial=True)
        memory = remember(site.network, site.catalog, old.memory if old else Memory())
        snapshot = Snapshot.of(site, published(plan, memory), 1)
        snapshot.require_known_hosts()
        batch = Batch({(kind, key): item for kind in files for key, item in files[kind].items()})
        batch.items |= input_files.as_read(files)
        record_revision(batch, snapshot, ["first start"])
        batch.log(_OPERATOR, "first start", revision=1, unserved=unserved(plan))
        self.store.commit(batch)
        if self.token_file.exists():  # It is written only after a first start has been stored.
            _log.warning(
                "%s was missing or empty, though it has been used before; this start is from the"
                " files alone, without any earlier quarantines, reports, slices or tokens",
                self.store.path,
            )

    def _meet_differences(self, files: Rows, found: list[input_files.Difference]) -> None:
        if self.settings.update:
            applied = self.engine.apply(lambda site: merge_files(site, files, found), _OPERATOR)
            for line in applied.answer["change"]["files"]:
                _log.info("from the files: %s", line)
            for line in applied.answer["change"]["ignored"]:
                _log.warning("not taken up, as it was removed over HTTP: %s", line)
            for line in applied.answer["change"]["contested"]:
                _log.warning("also changed over HTTP, so check the result: %s", line)
        else:
            self.file_differences = [*input_files.describe(found)]
            _log.warning(
                "the files have changed, and the stored state is used as it is; start with"
                " --update to take up these changes:\n  %s",
                "\n  ".join(self.file_differences),
            )

    def _provide_admin_token(self) -> None:
        if credentials.admin_tokens(self.snapshot.site) and not self.settings.new_admin_token:
            if not self.token_file.exists():
                _log.info(
                    "%s is gone; if the token is lost, use --new-admin-token", self.token_file
                )
            return
        secret = credentials.new_secret()
        try:  # The file first: after a crash in between, the next start makes another.
            write_private(self.token_file, secret + "\n")
        except OSError as error:
            raise InputError(f"{self.token_file}: cannot be written: {error.strerror}") from None
        self.engine.apply(lambda site: credentials.replace_admin_tokens(site, secret), _OPERATOR)
        _log.info("a new admin token is in %s", self.token_file)

    def _save_last(self) -> bool:
        try:
            self.store.commit(Batch())
        except InputError:
            return False
        return True

    def _maintain(self, site: Site, plan: Plan) -> Plan:
        if not site.catalog.services:
            return Plan(())
        options = self.settings.segments
        return maintain(
            site.network,
            site.catalog,
            plan,
            solver=self.settings.solver,
            seed=options.seed,
            effort=options.effort,
            change_cost=options.change_cost,
        )

    def _new_placer(self, network: Network) -> OnlinePlacer:
        return OnlinePlacer(network, self.settings.slice_solver, self.settings.slices)


def _outcome(before: Snapshot, after: Snapshot, old: Slices, new: Slices) -> Document:
    return {
        "revision": after.revision,
        "edits": plan_edits(before, after),
        "unserved": unserved(after.plan),
        "slices": slice_changes(old, new),
    }
