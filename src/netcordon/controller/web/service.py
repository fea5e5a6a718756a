"""What the routes share: the controller, and the state that lives on the event loop."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Literal, TypeVar

from anyio import CapacityLimiter, to_thread

from netcordon.controller.core import Controller
from netcordon.controller.errors import TooFrequent
from netcordon.controller.hosts import HostRules, Roster
from netcordon.controller.snapshot import Snapshot

T = TypeVar("T")
Lane = Literal["changes", "reports", "reads", "rules", "slices", "dry runs", "waits"]

REPORTS_PER_SECOND, REPORT_BURST = 20, 100

# Each kind of work has threads of its own, so that a revocation queues behind nothing slow.
_THREADS: dict[Lane, int] = {
    "changes": 1,
    "reports": 1,
    "reads": 2,
    "rules": 1,
    "slices": 1,
    "dry runs": 1,
    "waits": 64,
}


class Service:
    def __init__(self, controller: Controller, address: str, port: int, needs_tokens: bool) -> None:
        self.controller, self.needs_tokens = controller, needs_tokens
        self.host_rules, self.roster = HostRules(address, port), Roster()
        self.counts, self.decisions = Counter[str](), Counter[str]()
        self.is_closing = False
        self._lanes = {lane: CapacityLimiter(threads) for lane, threads in _THREADS.items()}
        self._waiting: set[asyncio.Future[None]] = set()
        self._rested: dict[str, float] = {}
        controller.engine.listeners.append(self._notice)

    async def run(self, lane: Lane, work: Callable[[], T]) -> T:
        return await to_thread.run_sync(work, limiter=self._lanes[lane])

    async def next_revision(self, revision: int, seconds: float) -> None:
        """Return once the revision is another, the time is up, or the server is closing."""
        self._waiting.add(news := asyncio.get_running_loop().create_future())
        try:
            if self.controller.snapshot.revision == revision and not self.is_closing:
                await asyncio.wait([news], timeout=seconds)
        finally:
            self._waiting.discard(news)

    def close(self) -> None:
        self.is_closing = True
        self._wake()

    def pace_reports(self, node: str) -> None:
        """Refuse a node's report if it sends too many, as each costs a write to the disk."""
        now = monotonic()
        rested = max(self._rested.get(node, now), now) + 1 / REPORTS_PER_SECOND
        if rested - now > REPORT_BURST / REPORTS_PER_SECOND:
            raise TooFrequent(
                f"a node may send {REPORTS_PER_SECOND} reports a second; sum several in 'weight'"
            )
        self._rested[node] = rested

    def _notice(self, before: Snapshot, after: Snapshot, cause: str) -> None:
        if after.revision != before.revision and (waiting := [*self._waiting]):
            with suppress(RuntimeError):  # The loop has closed.
                waiting[0].get_loop().call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        while self._waiting:
            self._waiting.pop().set_result(None)
