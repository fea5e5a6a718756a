"""A Dask cluster as the place where tasks run. Only `--cluster` imports this."""

import logging
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from time import monotonic
from typing import Any

from netcordon.errors import InputError
from netcordon.experiments.running import digests
from netcordon.experiments.running.isolation import end_batch
from netcordon.experiments.running.outcomes import Outcome

CONNECT_SECONDS = 10.0
NO_WORKER_SECONDS = 60.0

_RECOUNT_SECONDS = 1.0
_RESUME = "finished runs are kept, so run again to resume"


class ClusterPool:
    """The workers of a running scheduler. Dask moves a lost worker's tasks to the others."""

    def __init__(self, address: str, jobs: int | None, environment: dict[str, str]) -> None:
        self._address, self._jobs = address, jobs
        self._client = _connect(address)
        try:
            self._require_like(environment)
        except BaseException:
            self._client.close()
            raise
        self.executor: Executor = self._client.get_executor(pure=False)
        self._threads, self._recount_at, self._last_worker = 0, 0.0, monotonic()

    def slots(self) -> int:
        if (now := monotonic()) >= self._recount_at:
            try:
                self._threads = sum(self._client.nthreads().values())
            except Exception as error:  # Its type depends on how far Dask is with reconnecting.
                raise self._lost() from error
            self._recount_at = now + _RECOUNT_SECONDS
            if self._threads:
                self._last_worker = now
            elif now - self._last_worker >= NO_WORKER_SECONDS:
                raise InputError(
                    f"the cluster at {self._address} has had no workers for"
                    f" {NO_WORKER_SECONDS:g} s; start some with `dask worker`; {_RESUME}"
                )
        # A second task for each thread hides the trip through the scheduler.
        return self._jobs or max(2 * self._threads, 1)

    def result(self, future: Future[str]) -> str:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            return Outcome(error="every worker that tried it was lost").encode()
        except CancelledError as error:
            raise self._lost() from error
        except ImportError as error:  # From a worker that joined after the check.
            raise self._unusable("a worker", error) from error

    def close(self, batch: str) -> None:
        # Workers that lose their scheduler exit, and their processes with them.
        with suppress(Exception):
            if self._client.status == "running":
                self.executor.shutdown(wait=False)  # Or Dask would fetch the ended tasks' results.
                self._client.run(end_batch, batch, on_error="ignore", callback_timeout=10)
        # Dask would log its attempt to reconnect as a long traceback, above our one line.
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled

    def _require_like(self, environment: dict[str, str]) -> None:
        try:
            workers = self._client.run(digests.environment, on_error="return")
        except OSError as error:
            raise self._lost() from error
        for worker, theirs in workers.items():
            if isinstance(theirs, BaseException):
                raise self._unusable(f"worker {worker}", theirs)
            if found := digests.differences(environment, theirs):
                raise InputError(
                    f"worker {worker} has {found}; install the same as here, and restart it"
                )

    def _unusable(self, worker: str, error: BaseException) -> InputError:
        return InputError(f"{worker} cannot run netcordon ({error}); install the same as here")

    def _lost(self) -> InputError:
        return InputError(f"lost the Dask scheduler at {self._address}; {_RESUME}")


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--cluster needs Dask; install it with: pip install 'dask[distributed]'"
        ) from None
    # Given no address, Dask would start a cluster of its own.
    if not isinstance(address, str) or not address.strip():
        raise InputError("--cluster needs a scheduler's address, such as tcp://HOST:8786")
    client: Any = distributed.Client
    try:
        return client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`,"
            " and give its address as tcp://HOST:PORT"
        ) from None
