"""A thread that runs one kind of repair, once for any number of changes."""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from math import inf
from threading import Condition, Thread
from time import monotonic

from netcordon.errors import InputError

_PAUSE_SECONDS = 1.0
_MOST_CAUSES = 20
_NICENESS = 3  # Any more, and a repair takes too long where every core is busy.

_log = logging.getLogger(__name__)


class Repairer:
    """Runs `job` after each `request`, and again after a failure."""

    def __init__(self, name: str, job: Callable[[], None]) -> None:
        self.name, self._job = name, job
        self.error: str | None = None
        """Why the latest run failed, if it did."""
        self.runs, self.failures, self.seconds = 0, 0, 0.0
        self.causes: dict[int, str] = {}
        """The latest requests that no run has answered for, by their number."""
        self._changed = Condition()
        self._asked = self._answered = 0
        self._due, self._rested, self._is_stopped = inf, -inf, False
        self._thread = Thread(target=self._work, name=f"repair of {name}", daemon=True)

    @property
    def is_pending(self) -> bool:
        return self._answered < self._asked or self.error is not None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Stop, without waiting out a long run: the next start does it again."""
        with self._changed:
            self._is_stopped = True
            self._changed.notify_all()
        if self._thread.is_alive():
            self._thread.join(_PAUSE_SECONDS)

    def request(self, cause: str, is_urgent: bool = True) -> None:
        """Ask for a run. One that is not urgent waits for a pause after the last."""
        with self._changed:
            self._asked += 1
            self.causes = dict([*self.causes.items(), (self._asked, cause)][-_MOST_CAUSES:])
            self._due = min(self._due, -inf if is_urgent else self._rested)
            self._changed.notify_all()

    def forget(self, answered: dict[int, str]) -> None:
        with self._changed:
            self.causes = {at: cause for at, cause in self.causes.items() if at not in answered}

    def settle(self, timeout: float) -> bool:
        """Hurry the runs asked for so far, and return whether they succeeded in time."""
        with self._changed:
            if self._due < inf:
                self._asked, self._due = self._asked + 1, -inf
                self._changed.notify_all()
            ticket = self._asked
            self._changed.wait_for(lambda: self._answered >= ticket or self._is_stopped, timeout)
            return self._answered >= ticket and self.error is None

    def _work(self) -> None:
        if sys.platform == "linux":  # There a thread has its own priority. Decisions come first.
            with suppress(OSError):
                os.nice(_NICENESS)
        while (ticket := self._next_ticket()) is not None:
            started, error = monotonic(), self._run()
            with self._changed:
                seconds = monotonic() - started
                self.runs, self.seconds = self.runs + 1, self.seconds + seconds
                # So that a stream of small changes leaves most of the time to decisions.
                self._rested = monotonic() + max(_PAUSE_SECONDS, 4 * seconds)
                self.failures += error is not None
                if self._due > -inf and (error or self._asked > ticket):
                    self._due = self._rested
                self._answered, self.error = ticket, error
                self._changed.notify_all()

    def _next_ticket(self) -> int | None:
        with self._changed:
            while not self._is_stopped and (left := self._due - monotonic()) > 0:
                self._changed.wait(None if left == inf else left)
            self._due = inf
            return None if self._is_stopped else self._asked

    def _run(self) -> str | None:
        try:
            self._job()
        except Exception as fault:  # The thread must outlive any one repair.
            is_expected = isinstance(fault, InputError)
            error = (
                f"{self.name} cannot be kept up to date: {fault if is_expected else repr(fault)}"
            )
            if error != self.error and not self._is_stopped:
                _log.error("%s", error, exc_info=not is_expected)
            return error
        return None
