"""What commands show while they work, all of it on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING, Any

from typer import Exit

if TYPE_CHECKING:
    from rich.progress import Progress

    from netcordon.network.model import Network

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 5.0
_INTERRUPTED = 130


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def load_network(source: str, **options: Any) -> "Network":
    """Read a network, and report what was merged, dropped, derived or supplied on the way."""
    from netcordon.formats.networks import read_network

    network = read_network(source, **options)
    for line in network.notes:
        note(f"{source}: {line}")
    return network


@contextmanager
def resumable(kept: str) -> Iterator[None]:
    """On Ctrl-C, say what is `kept` and exit 130."""
    try:
        yield
    except KeyboardInterrupt:
        note(f"Interrupted. {kept}; the same command resumes.")
        raise Exit(_INTERRUPTED) from None


@contextmanager
def working(task: str) -> Iterator[Callable[[int, int], None]]:
    """Announce compilation, and yield a callback that shows progress once a run proves long.

    A terminal gets a bar; a log gets a line every few seconds.
    """
    from netcordon.compiled import on_first_compile

    bar: Progress | None = None
    due: float | None = None

    def advance(done: int, total: int) -> None:
        nonlocal bar, due
        now = monotonic()
        if due is None:
            due = now + _QUIET_SECONDS
        if now < due:
            return
        bar = bar or _new_bar(task)
        if bar.console.is_terminal:
            due = now + _REDRAW_SECONDS
            bar.start()
            bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)
        else:
            due = now + _LOG_SECONDS
            note(f"{task}: {done:,} of {total:,}")

    try:
        with on_first_compile(_announce_compiling):
            yield advance
    finally:
        if bar and bar.live.is_started:
            bar.stop()


@cache
def _announce_compiling() -> None:
    from netcordon.compiled import can_cache

    if can_cache():
        note("Compiling for this machine; later runs skip this ...")
    else:
        note("Compiling; to do it only once, set NUMBA_CACHE_DIR to a writable folder ...")


def _new_bar(task: str) -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False)
    bar.add_task(task)
    return bar
