"""Where jobs run: on this machine, or on the workers of a Dask scheduler."""
from __future__ import annotations

import importlib
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, Protocol

from physd.client import Json
from physd.farm.jobs import CannotRun, Job, Program

JOBS_AHEAD = 8  # for each process: enough to keep it busy behind a slow job, and a bound on memory
POLL_SECONDS = 1  # between looks at whether the cluster still has workers


class Pool(Protocol):
    processes: int

    def await_workers(self) -> None: ...

    def submit(self, job: Job) -> Any: ...

    def collect(self, job: Job, future: Any) -> list[Json]: ...

    def close(self) -> None: ...


def run_in_order(pool: Pool, jobs: Iterable[Job]) -> Iterator[Json]:
    started: deque[tuple[Job, Any]] = deque()
    for job in jobs:
        started.append((job, pool.submit(job)))
        while len(started) > pool.processes * JOBS_AHEAD:
            yield from pool.collect(*started.popleft())
    while started:
        yield from pool.collect(*started.popleft())


class LocalPool:
    """Each thread only waits for a physd process."""

    def __init__(self, program: Program, processes: int) -> None:
        self.processes = processes
        self._program = program
        self._threads = ThreadPoolExecutor(processes)

    def await_workers(self) -> None:
        """Threads start with their first job."""

    def submit(self, job: Job) -> Future[list[Json]]:
        return self._threads.submit(job.run, self._program)

    def collect(self, job: Job, future: Future[list[Json]]) -> list[Json]:
        return future.result()

    def close(self) -> None:
        self._program.stop()
        self._threads.shutdown(cancel_futures=True)


class DaskPool:
    """Dask itself gives the jobs of a lost worker to another."""

    def __init__(self, program: Program, address: str, patience: float) -> None:
        try:
            self._dask = importlib.import_module("distributed")
            pickler = importlib.import_module("cloudpickle")
        except ImportError as error:
            raise CannotRun(f"--scheduler needs Dask, but {sys.executable} has no {error.name}. "
                            "Debian's python3-distributed is for /usr/bin/python3.") from None
        # Workers need not have this package: its code travels with each job.
        for module in ("physd.client", "physd.farm.jobs"):
            pickler.register_pickle_by_value(sys.modules[module])
        self._pickler = pickler
        self._program = program
        self._patience = patience
        try:
            self._client = self._dask.Client(address, timeout=patience, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CannotRun(f"cannot reach the scheduler at {address}: {error}") from None
        self.processes = 1

    def submit(self, job: Job) -> Any:
        packed, unpack = self._pickler.dumps((job, self._program)), self._pickler.loads

        # Only bytes and plain values cross, since Dask would have a worker import any class of ours.
        def physd_job(packed: bytes) -> list[Json] | str:
            try:
                work, program = unpack(packed)
                results: list[Json] = work.run(program)
                return results
            except Exception as error:
                return str(error) if type(error).__name__ == "CannotRun" else repr(error)

        return self._client.submit(physd_job, packed, pure=False)

    def await_workers(self) -> None:
        deadline = time.monotonic() + self._patience
        try:
            while not (threads := sum(self._client.nthreads().values())):
                if time.monotonic() >= deadline:
                    raise CannotRun(f"the cluster has had no worker for {self._patience:g} s")
                time.sleep(min(POLL_SECONDS, self._patience))
        except (OSError, AttributeError):  # A client that has given up has no scheduler to ask.
            raise CannotRun("the scheduler has gone") from None
        self.processes = threads

    def collect(self, job: Job, future: Any) -> list[Json]:
        while True:
            try:
                outcome: list[Json] | str = future.result(timeout=POLL_SECONDS)
            except self._dask.TimeoutError:
                self.await_workers()
                continue
            except self._dask.KilledWorker:
                return job.lost("every worker that took this job died")
            except (CancelledError, OSError):
                raise CannotRun("the scheduler has gone, or has cancelled the work") from None
            if isinstance(outcome, str):
                raise CannotRun(f"on a worker: {outcome}")
            return outcome

    def close(self) -> None:
        self._client.close()
