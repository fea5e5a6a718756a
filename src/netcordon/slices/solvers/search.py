"""The default solver, and its one-pass form."""

from collections.abc import Iterator
from math import ceil, inf, log2, sqrt
from time import perf_counter
from typing import NamedTuple

import numpy as np

from netcordon.compiled import compile_for
from netcordon.slices.draft import Draft
from netcordon.slices.kernels import beam
from netcordon.slices.kernels.stays import stake
from netcordon.slices.kernels.workspace import MAX_ENTRIES, MAX_WIDTH, new_beam
from netcordon.slices.refusals import Refusal, Resources, narrow
from netcordon.slices.requests import MAX_VIRTUAL_NODES
from netcordon.slices.solvers.reserve import Reserve

_NO_NOISE = np.ones(MAX_VIRTUAL_NODES)


class Reach(NamedTuple):
    """How far one search looks; `kernels.workspace.REACH` explains the fields."""

    roots: int
    starts: int
    shortlist: int
    branch: int
    spread: float
    horizon: int
    margin: float
    grow: bool = False


_ONE_PASS = Reach(roots=32, starts=2, shortlist=6, branch=2, spread=3, horizon=3, margin=inf)
USUAL = Reach(roots=200, starts=64, shortlist=30, branch=4, spread=7, horizon=12, margin=8.0)
_WIDE = Reach(roots=2000, starts=256, shortlist=240, branch=16, spread=inf, horizon=12, margin=inf)
_LOOSE = USUAL._replace(spread=20, margin=20)
_GROWING = _WIDE._replace(grow=True)

_WIDTH = 12
_RETRY_WIDTH = 40
_PROBE_WIDTH = 6
_SQUEEZE_WIDTH = 140
_BRIEF = 0.8  # Of the mean lifetime.
_SEEK_HUBS = -3
# On a network of up to this many nodes, runs are so quick that a refusal is worth many of them.
_SMALL = 20
_SHAKES_IF_SMALL, _SHAKES = 16, 2
_HIGHEST_TOLL = 16.0


class BeamSearch:
    """Runs the beam kernel on one draft."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._beam = new_beam(len(draft.network.ids), draft.rng)
        self._reach: Reach | None = None
        self._kernel = compile_for(beam.search, draft.state, self._beam, _NO_NOISE, 1, True)

    def run(self, width: float, reach: Reach, again: bool = False) -> bool:
        """Search, and return whether the draft is now whole.

        `again` searches in another order of functions, and keeps the best of this request's runs.
        """
        if reach is not self._reach:
            self._beam.reach[0] = self._reach = reach
        size = len(self.draft.demand.cpu)
        noise = self.draft.rng.uniform(0.5, 1.5, size) if again else _NO_NOISE
        # Entries that are later pushed out of their level take up room too.
        most = min(MAX_WIDTH, MAX_ENTRIES // (16 * size))
        return self._kernel(self.draft.state, self._beam, noise, min(ceil(width), most), not again)

    def shake(self, width: float, reach: Reach) -> bool:
        """Search again under random tolls, since one link's cheapest path may block another's."""
        tolls = self.draft.state.links["toll"]
        tolls[:] = _HIGHEST_TOLL ** self.draft.rng.random(len(tolls))
        try:
            return self.run(width, reach, again=True)
        finally:
            tolls[:] = 1

    def squeeze(self, width: float) -> bool:
        """Search again for anything that fits, drawn to the hubs and heedless of damage."""
        header = self.draft.state.header
        prices = header["thrift"].copy(), header["crowding"].copy()
        header["thrift"], header["crowding"] = _SEEK_HUBS, 0
        try:
            return self.run(width, _LOOSE, again=True)
        finally:
            header["thrift"], header["crowding"] = prices

    def dead_end(self) -> Refusal:
        """Describe where the furthest failed run stopped."""
        request = self.draft.request
        depth, stuck = self._beam.progress[["depth", "stuck"]][0].item()
        within = " within the request's limits" if self.draft.demand.is_limited else ""
        return Refusal(
            "search",
            f"no placement found: with {depth} of {len(request.nodes)} nodes placed, no host for"
            f" node {request.nodes[stuck].id!r} had both the CPU and paths to its peers{within}",
        )


class Greedy:
    """Puts each function on its cheapest host, and never goes back."""

    def __init__(self, draft: Draft) -> None:
        self._search = BeamSearch(draft)
        # One pass cannot recover from a host that proves too weak, so it seeks out the hubs.
        draft.state.header["thrift"] = _SEEK_HUBS

    def __call__(self, draft: Draft) -> Refusal | None:
        return None if self._search.run(1, _ONE_PASS) else self._search.dead_end()


class Search:
    """Beam search, repeated in other orders when it fails or when much is at stake."""

    def __init__(self, draft: Draft) -> None:
        self._search = BeamSearch(draft)
        empty = Draft(draft.network, draft.options)
        empty.state = empty.state._replace(trust=draft.state.trust)  # Which may be updated.
        self._empty = BeamSearch(empty)
        self._reserve = Reserve(draft)

    def __call__(self, draft: Draft) -> Refusal | None:
        stay = self._reserve.observe(draft.demand)
        if self._find(draft, stay):
            return self._reserve.judge(stay) if draft.options.reserve else None
        refusal = self._search.dead_end()
        self._empty.draft.start(draft.demand)
        if draft.state.header["active"][0] > 0 and self._empty.run(_PROBE_WIDTH, USUAL):
            self._reserve.note_blocked()
            return Refusal("capacity", f"{refusal.reason}; it would fit if other slices left")
        return refusal

    def _find(self, draft: Draft, stay: float) -> bool:
        effort, search = draft.options.effort, self._search
        deadline = perf_counter() + (draft.options.time_limit or inf)
        found = search.run(_WIDTH * effort * stake(stay), USUAL)
        if found and stay > 1.5 and perf_counter() < deadline:
            search.run(_WIDTH * effort, USUAL, again=True)
        retries = self._retries(draft, stay)
        while not found and perf_counter() < deadline:
            if (outcome := next(retries, None)) is None:
                break
            found = outcome
        return found

    def _retries(self, draft: Draft, stay: float) -> Iterator[bool]:
        """Yield the outcomes of ever more thorough runs."""
        search, effort = self._search, draft.options.effort
        width, is_small = _RETRY_WIDTH * effort, len(draft.network.ids) <= _SMALL
        is_thorough = draft.demand.is_limited or is_small
        if is_thorough:
            # Limits can leave only hosts far from where the search looked; this finds them.
            domains = narrow(draft.demand, Resources(draft, is_empty=False))
            if isinstance(domains, Refusal):
                return
            draft.restrict(domains)
        for _ in range(1 + round(log2(effort))):
            yield search.run(width, USUAL, again=True)
        if stay < _BRIEF:
            # A slice that soon leaves does little harm wherever it is, so any way in is welcome.
            yield search.squeeze(_SQUEEZE_WIDTH * effort)
        if is_thorough:
            for reach in (_GROWING, _WIDE):
                yield search.run(width, reach, again=True)
            for shake in range(round((_SHAKES_IF_SMALL if is_small else _SHAKES) * sqrt(effort))):
                yield search.shake(width, _WIDE if shake % 2 else _GROWING)
