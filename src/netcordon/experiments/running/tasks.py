"""Running any tasks in parallel, and remembering those that finish."""

import pickle
import secrets
from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any

from pydantic import Field

from netcordon.experiments.running.code import Code
from netcordon.experiments.running.digests import environment, fingerprint
from netcordon.experiments.running.isolation import run_isolated
from netcordon.experiments.running.outcomes import Outcome
from netcordon.experiments.running.pools import LocalPool, Pool
from netcordon.experiments.running.store import Store
from netcordon.formats.files import PathLike
from netcordon.validation import Count, check_option

_POLL_SECONDS = 1.0


@dataclass(frozen=True)
class Task:
    """A call of a top-level function, with picklable keyword arguments.

    The function must depend on nothing else, so give it a `File` in place of a path. It returns
    JSON data, in which bytes may stand too, and arrays come back as lists.
    """

    function: str | Callable[..., Any]
    arguments: Mapping[str, Any] = field(default_factory=dict)


def run_tasks(
    tasks: Iterable[Task],
    *,
    store: PathLike | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> list[Outcome]:
    """Return each task's outcome, in order. A task that fails or crashes affects no other.

    Each success goes into the folder `store` at once, under a digest of its function's source, its
    arguments and netcordon's code, and is not run again. Equal tasks run once. `jobs` limits how
    many run at a time, on this machine or on the Dask scheduler at the address `cluster`.

    >>> [each.value for each in run_tasks([Task("textwrap:dedent", {"text": "  a"})])]
    ['a']
    """
    jobs = check_option("jobs", jobs, Annotated[Count, Field(ge=1)] | None)
    kept, ours, find = None if store is None else Store(store), environment(), cache(Code)
    calls = [(find(task.function), dict(sorted(task.arguments.items()))) for task in tasks]
    keys = [fingerprint((ours, call)) for call in calls]
    distinct = dict(zip(keys, calls, strict=True))
    outcomes = {key: found for key in distinct if kept and (found := kept.get(key))}
    report = progress or (lambda done, total: None)
    report(len(outcomes), len(distinct))

    if missing := {key: call for key, call in distinct.items() if key not in outcomes}:
        with closing(_dispatch(missing, _open_pool(jobs, cluster, ours), ours)) as finished:
            for key, outcome in finished:
                if kept:
                    kept.put(key, outcome)
                outcomes[key] = outcome
                report(len(outcomes), len(distinct))
    return [outcomes[key] for key in keys]


def _open_pool(jobs: int | None, cluster: str | None, ours: dict[str, str]) -> Pool:
    if cluster is None:
        return LocalPool(jobs)
    from netcordon.experiments.running.cluster import ClusterPool

    return ClusterPool(cluster, jobs, ours)


def _dispatch(
    calls: Mapping[str, tuple[Code, dict[str, Any]]], pool: Pool, ours: dict[str, str]
) -> Generator[tuple[str, Outcome], None, None]:
    """Yield outcomes as they come. Few tasks are sent ahead, since each carries its inputs."""
    batch, waiting, flying = secrets.token_hex(8), deque(calls), dict[Future[str], str]()
    try:
        while waiting or flying:
            for _ in range(min(pool.slots() - len(flying), len(waiting))):
                code, arguments = calls[key := waiting.popleft()]
                # Apart, as the arguments' classes may be in the source that comes with the code.
                payload = pickle.dumps((code, pickle.dumps(arguments)))
                flying[pool.executor.submit(run_isolated, batch, ours, payload)] = key
            for future in wait(flying, _POLL_SECONDS, FIRST_COMPLETED).done:
                yield flying.pop(future), Outcome.decode(pool.result(future))
    finally:
        pool.close(batch)
