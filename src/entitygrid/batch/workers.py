"""Map a function over a stream of work, in order: here, on a pool of processes, or on a cluster."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

from entitygrid.errors import EntitygridError, UsageError, missing_extra

if TYPE_CHECKING:
    from concurrent.futures import Executor

Work = TypeVar("Work")
Result = TypeVar("Result")

_WORTH_A_POOL = 6  # batches; fewer are done before the workers would have started
_WAITING_PER_WORKER = 3  # so that the input is never held whole, and nobody idles
_SECONDS_TO_CONNECT = 10

# An executor, and how many tasks it can run at once just now.
_Pool = tuple["Executor", Callable[[], int]]


def available_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    """Where work runs. By default, a large input uses every core of this machine."""

    jobs: int | None = None
    scheduler: str | None = None

    def map(
        self,
        function: Callable[[Work], Result],
        work: Iterable[Work],
        worth_a_pool: int = _WORTH_A_POOL,
    ) -> Iterator[Result]:
        """Yield `function(piece)` for each piece of work, reading it only as it is needed."""
        work, jobs = iter(work), self.jobs or available_cores()
        if jobs > 1 and not self.scheduler:
            head = list(islice(work, worth_a_pool))
            jobs = jobs if len(head) == worth_a_pool else 1
            work = chain(head, work)
        if jobs == 1 and not self.scheduler:
            yield from map(function, work)
            return
        with _cluster(self.scheduler) if self.scheduler else _processes(jobs) as (pool, width):
            pending = deque(pool.submit(function, piece) for piece in islice(work, 1))
            while pending:
                room = max(0, _WAITING_PER_WORKER * width() - len(pending))
                pending.extend(pool.submit(function, piece) for piece in islice(work, room))
                yield pending.popleft().result()


@contextmanager
def _processes(jobs: int) -> Iterator[_Pool]:
    # Imported here, since a short run would spend a tenth of its time on them.
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # Spawned, since forking a process that has threads can deadlock.
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _follow_parent)
    try:
        yield pool, lambda: jobs
    except BrokenExecutor:
        raise EntitygridError(
            "a worker was killed, perhaps for want of memory; try fewer --jobs"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[_Pool]:
    from concurrent.futures import CancelledError

    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("--scheduler", "cluster") from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1)
            yield client.get_executor(pure=False), lambda: max(1, sum(client.nthreads().values()))
        except KilledWorker:
            raise EntitygridError(
                "one piece of work killed several workers, perhaps for want of memory"
            ) from None
        except CancelledError:
            raise EntitygridError(f"the Dask scheduler at {address} went away") from None
