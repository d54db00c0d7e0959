"""Spreading work that releases the GIL (Numba, OpenCV, ONNX Runtime) over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

from sketchwise.core.blas import single_threaded_blas
from sketchwise.core.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")
_share: ContextVar[int | None] = ContextVar("share", default=None)


def thread_count() -> int:
    """Return `SKETCHWISE_THREADS`, or else the number of cores that this process may use."""
    if share := _share.get():
        return share
    if asked := os.environ.get("SKETCHWISE_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise UsageError(f"SKETCHWISE_THREADS must be a whole number above 0, not {asked!r}")
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def with_threads(count: int, work: Callable[[T], R], job: T) -> R:
    """Return `work` done on a job that runs beside others, and so has only its share of the threads."""
    before = _share.set(count)
    try:
        return work(job)
    finally:
        _share.reset(before)


def in_threads(work: Callable[[T], R], jobs: Sequence[T]) -> list[R]:
    """Return `work` done on each job, in order. A single job costs no thread."""
    threads = min(len(jobs), thread_count())
    if threads < 2:
        return list(map(work, jobs))
    with single_threaded_blas():
        return list(ahead(work, jobs, threads))


def ahead(work: Callable[[T], R], jobs: Iterable[T], threads: int) -> Iterator[R]:
    """Yield `work` done on each job, in order, never more than a few jobs ahead of the caller."""
    pool, started = ThreadPoolExecutor(threads), deque[Future[R]]()
    try:
        for job in jobs:
            started.append(pool.submit(work, job))
            if len(started) > 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
