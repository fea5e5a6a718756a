"""Where tasks run: what the dispatcher needs of such a place, and this machine as one."""

import os
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Protocol

from netcordon.experiments.running.isolation import end_batch


class Pool(Protocol):
    executor: Executor

    def slots(self) -> int:
        """Return how many tasks to keep in flight, or raise an InputError if none can ever run."""

    def result(self, future: Future[str]) -> str:
        """Return a finished task's encoded outcome."""

    def close(self, batch: str) -> None:
        """Stop the batch's tasks, and let go of the place."""


class LocalPool:
    """This machine, by default with one process for each core that it lets us use."""

    def __init__(self, jobs: int | None) -> None:
        affinity = getattr(os, "sched_getaffinity", None)
        self._jobs: int = jobs or (len(affinity(0)) if affinity else os.cpu_count() or 1)
        self.executor: Executor = ThreadPoolExecutor(self._jobs)

    def slots(self) -> int:
        return self._jobs

    def result(self, future: Future[str]) -> str:
        return future.result()

    def close(self, batch: str) -> None:
        end_batch(batch)
        self.executor.shutdown(cancel_futures=True)
