"""Letting one worker on a machine compile while the others wait for its cache."""

from contextlib import ExitStack, suppress
from os.path import expanduser
from pathlib import Path
from tempfile import gettempdir
from threading import current_thread, main_thread
from time import perf_counter

from filelock import FileLock
from numba.core import event

from netcordon.experiments.running.digests import PACKAGE, fingerprint

_PATIENCE_SECONDS = 300


class CompileTurns(event.Listener):  # type: ignore[misc]
    """Extends Numba's compiler lock, which covers its look in the cache, to the whole machine."""

    def __init__(self, lock: Path) -> None:
        self._lock, self._held = FileLock(lock), ExitStack()
        self._depth, self._started = 0, 0.0
        self._spans: list[tuple[float, float]] = []

    def on_start(self, _: object) -> None:
        if current_thread() is main_thread():
            self._depth += 1
            if self._depth == 1:
                self._started = perf_counter()
                # Without the lock, the worst that happens is compiling twice.
                with suppress(OSError):
                    self._held.enter_context(self._lock.acquire(_PATIENCE_SECONDS))

    def on_end(self, _: object) -> None:
        if current_thread() is main_thread():
            self._depth -= 1
            if self._depth == 0:
                self._held.close()
                self._spans.append((self._started, perf_counter()))

    def net_of_compiling(self, seconds: float) -> float:
        """Return the length of a period that has just ended, less any compiling within it."""
        start = perf_counter() - seconds
        return max(seconds - sum(end - begin for begin, end in self._spans if end > start), 0.0)


_OWNER = fingerprint((expanduser("~"), str(PACKAGE)))[:16]  # noqa: PTH111  (Path.home may raise.)
TURNS = CompileTurns(Path(gettempdir(), f"netcordon-{_OWNER}.lock"))
