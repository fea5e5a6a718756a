"""The controller's slices: stored as they are admitted, and placed again when they break."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from threading import Lock
from typing import Any, Literal

import numpy as np

from netcordon.controller.batches import Batch, Cause, Document
from netcordon.controller.changes import require_addressable
from netcordon.controller.engine import CONTROLLER, Engine
from netcordon.controller.errors import Conflict, NotFound, NotStored
from netcordon.controller.repairer import Repairer
from netcordon.controller.site import Site
from netcordon.controller.snapshot import Snapshot
from netcordon.network.model import Network
from netcordon.slices.placer import OnlinePlacer
from netcordon.slices.requests import Placement, Request, build_request

Slices = Mapping[str, Placement]
"""By the text of their ids. One that is not `accepted` is stranded, and holds nothing."""
Admission = Literal["booked", "repeated", "refused"]
NewPlacer = Callable[[Network], OnlinePlacer]


class SliceDesk:
    """Its lock is its own, so that no revocation waits for a placement."""

    def __init__(self, engine: Engine, stored: Iterable[Document], new_placer: NewPlacer) -> None:
        self.slices: Slices = {str(item["id"]): _placement(item) for item in stored}
        self.repairer = Repairer("slices", self.mend)
        self._engine, self._new_placer, self._lock = engine, new_placer, Lock()
        self._placer: OnlinePlacer | None = None
        self._site: Site | None = None
        self._has_room = False
        engine.listeners.append(self._notice)

    def admit(self, request: Request, cause: Cause) -> tuple[Document, Admission]:
        require_addressable(request.id)
        with self._lock:
            if (answer := self._engine.store.earlier_answer(cause)) is not None:
                return answer, "repeated"
            placer = self._catch_up()
            if (known := self.slices.get(name := str(request.id))) is not None:
                if known.request != request:
                    raise Conflict(f"slice {request.id!r} exists, with another request")
                return slice_document(known), "repeated"
            if np.isnan((network := self._engine.snapshot.site.network).cpu).all():
                network.require_cpu()
            placement = placer.admit(request)
            document = slice_document(placement)
            if placement.accepted:
                batch = Batch({("slice", (name,)): document})
                batch.log(cause, "admit slice", change=placement.to_document())
                batch.keep_answer(cause, document)
                try:
                    self._engine.store.commit(batch)
                except BaseException:
                    placer.release(name)
                    raise
                self.slices = {**self.slices, name: placement}
            return document, "booked" if placement.accepted else "refused"

    def release(self, name: str, cause: Cause) -> None:
        with self._lock:
            if self._engine.store.earlier_answer(cause) is not None:
                return
            placement = self.find(name)
            batch = Batch({("slice", (name,)): None})
            batch.log(cause, "release slice", change={"id": placement.request.id})
            batch.keep_answer(cause, {})
            self._engine.store.commit(batch)
            self.slices = {key: each for key, each in self.slices.items() if key != name}
            if placement.accepted and self._placer:
                self._placer.release(name)
            if not all(each.accepted for each in self.slices.values()):
                self._has_room = True
                self.repairer.request(f"release slice {placement.request.id!r}")

    def find(self, name: str) -> Placement:
        if (placement := self.slices.get(name)) is None:
            raise NotFound(f"there is no slice {name!r}")
        return placement

    def capacity(self) -> Document:
        """Return the CPU and bandwidth that no slice holds."""
        with self._lock:
            placer = self._catch_up()
            cpu, bandwidth = placer.free_cpu, placer.free_bandwidth
        return {
            "nodes": [{"id": node, "cpu": free} for node, free in cpu.items()],
            "edges": [
                {"source": a, "target": b, "bandwidth": free} for (a, b), free in bandwidth.items()
            ],
        }

    def prepare(self) -> None:
        """Load the kernels and book the stored slices now, so that no admission waits for it."""
        try:
            if self.slices or not np.isnan(self._engine.snapshot.site.network.cpu).all():
                with self._lock:
                    self._catch_up()
        except NotStored:
            self.repairer.request("start")

    def mend(self) -> None:
        with self._lock:
            site, causes = self._engine.site_and_causes(self.repairer)
            is_intact = self._placer and self._site and site.topology is self._site.topology
            is_wary = any(each.request.min_trust is not None for each in self.slices.values())
            if self.slices and (is_wary or self._has_room or not is_intact):
                self._catch_up()
            else:  # No slice is affected, and the next admission catches up by itself.
                self.repairer.forget(causes)

    def rehearse(self, site: Site) -> tuple[Slices, Slices]:
        """Return the slices now, and as a repair would leave them on another site."""
        if not (slices := self.slices):
            return slices, slices
        placer, broken = self._restored(site, slices)
        return slices, {**slices, **_placed_again(placer, broken, _stranded(slices))}

    def _notice(self, before: Snapshot, after: Snapshot, cause: str) -> None:
        # Even with no slices, since one may be on its way in under the old network.
        if after.site.network is not before.site.network:
            self.repairer.request(cause)

    def _catch_up(self) -> OnlinePlacer:
        """Bring the placer and the stored slices up to the network as it is now."""
        site, causes = self._engine.site_and_causes(self.repairer)
        last, placer = self._site, self._placer
        if placer and last and site.network is last.network and not self._has_room:
            return placer
        self._placer = None  # After a failure it is made again from what is stored.
        stranded = _stranded(self.slices)
        if placer and last and site.topology is last.topology:
            broken = placer.follow(_with_capacities(site.network))
            if not self._has_room:
                stranded = [each for each in stranded if each.request.min_trust is not None]
        else:  # In the order of admission, which the placer loses when a slice moves.
            placer, broken = self._restored(site, self.slices)
        if changed := _placed_again(placer, broken, stranded):
            self._store(changed, [*causes.values()] or ["start"])
            self.slices = {**self.slices, **changed}
        self._placer, self._site, self._has_room = placer, site, False
        self.repairer.forget(causes)
        return placer

    def _store(self, changed: Slices, causes: list[str]) -> None:
        batch = Batch()
        for name, placement in changed.items():
            batch.items["slice", (name,)] = slice_document(placement)
            action = "move slice" if placement.accepted else "strand slice"
            batch.log(CONTROLLER, action, change=placement.to_document(), cause=causes)
        self._engine.store.commit(batch)

    def _restored(self, site: Site, slices: Slices) -> tuple[OnlinePlacer, list[Placement]]:
        placer = self._new_placer(_with_capacities(site.network))
        placed = [each for each in slices.values() if each.accepted]
        return placer, [each for each in placed if not placer.restore(each)]


def slice_document(placement: Placement) -> dict[str, Any]:
    """Return a line of a placements file, with the request added."""
    return placement.to_document() | {"request": placement.request.to_document()}


def slice_changes(before: Slices, after: Slices) -> Document:
    """Return the slices that have `moved`, and all that are `stranded`."""
    moved = [new for name, new in after.items() if before.get(name, new) != new and new.accepted]
    return {
        "moved": [placement.to_document() for placement in moved],
        "stranded": [placement.to_document() for placement in _stranded(after)],
    }


def _placed_again(
    placer: OnlinePlacer, broken: list[Placement], stranded: list[Placement]
) -> Slices:
    changed = {_name(each): placer.readmit(each) for each in broken}
    return changed | {_name(new): new for new in map(placer.readmit, stranded) if new.accepted}


def _stranded(slices: Slices) -> list[Placement]:
    return [placement for placement in slices.values() if not placement.accepted]


def _name(placement: Placement) -> str:
    return str(placement.request.id)


def _with_capacities(network: Network) -> Network:
    """Count an unknown capacity as none, so that one bare node does not stop all slices."""
    cpu, bandwidth = np.nan_to_num(network.cpu), np.nan_to_num(network.bandwidth)
    return replace(network, cpu=cpu, bandwidth=bandwidth)


def _placement(document: Document) -> Placement:
    hosts = {node["id"]: node["host"] for node in document.get("nodes", ())}
    paths = [edge["path"] for edge in document.get("edges", ())]
    request = build_request(document["request"])
    return Placement(request, hosts, paths, document.get("reason"), document.get("cause"))
