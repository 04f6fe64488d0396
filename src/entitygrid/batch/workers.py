"""Map a function over a stream of batches, in order, on one core or several."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from entitygrid.errors import EntitygridError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_BATCHES_WORTH_A_POOL = 6  # fewer are done before the workers would have started
_BATCHES_PER_WORKER = 2  # one in hand and one waiting, so the input is never held whole


def available_cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_batches(
    function: Callable[[Batch], Result], batches: Iterable[Batch], jobs: int | None = None
) -> Iterator[Result]:
    """Yield `function(batch)` for each batch. By default, large inputs use every core."""
    batches, jobs = iter(batches), jobs or available_cores()
    if jobs > 1:
        head = list(islice(batches, _BATCHES_WORTH_A_POOL))
        jobs = jobs if len(head) == _BATCHES_WORTH_A_POOL else 1
        batches = chain(head, batches)
    return map(function, batches) if jobs == 1 else _map_in_pool(function, batches, jobs)


def _map_in_pool(
    function: Callable[[Batch], Result], batches: Iterator[Batch], jobs: int
) -> Iterator[Result]:
    # Imported here, since a short run would spend a tenth of its time on them.
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # Spawned, since forking a process that has threads can deadlock. The parent handles Ctrl-C.
    pool = ProcessPoolExecutor(
        jobs, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    try:
        pending = deque(
            pool.submit(function, batch) for batch in islice(batches, jobs * _BATCHES_PER_WORKER)
        )
        while pending:
            result = pending.popleft().result()
            pending.extend(pool.submit(function, batch) for batch in islice(batches, 1))
            yield result
    except BrokenExecutor:
        raise EntitygridError(
            "a worker was killed, perhaps for want of memory; try fewer --jobs"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)
