"""One function over many jobs, with the results in order: on this process's threads, or on a cluster."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Protocol, TypeVar

from sketchwise.core.blas import single_threaded_blas
from sketchwise.core.threads import ahead, thread_count, with_threads

J = TypeVar("J")
R = TypeVar("R")
MOST_AT_ONCE = 8  # jobs in this process; each may hold a photo. Further cores work within the jobs


class Workers(Protocol):
    """What the packages below `batch` know of a `Cluster`."""

    def spread(self, work: Callable[[J], R], jobs: Iterable[J]) -> Iterator[R]: ...


def spread(work: Callable[[J], R], jobs: Iterable[J], cluster: Workers | None = None) -> Iterator[R]:
    """Yield `work` done on each job, in order and in flat memory. For a cluster, both have to be picklable.

    >>> list(spread(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    if cluster is not None:
        yield from cluster.spread(work, jobs)
        return
    jobs, threads = iter(jobs), thread_count()
    first = list(islice(jobs, min(threads, MOST_AT_ONCE)))
    at_once, jobs = len(first), chain(iter(first), jobs)
    del first  # so that they are freed once done
    if at_once < 2:
        yield from map(work, jobs)
    else:
        with single_threaded_blas():
            yield from ahead(partial(with_threads, math.ceil(threads / at_once), work), jobs, at_once)
