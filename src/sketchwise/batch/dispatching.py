"""Keeping a cluster's workers busy with a stream of jobs, and handing their results back in order."""

import logging
import operator
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from sketchwise.batch.connecting import forget_sent_parts
from sketchwise.batch.journal import Journal
from sketchwise.batch.tasks import Task, result_in
from sketchwise.core.errors import ClusterError

log = logging.getLogger(__name__)
AHEAD = 4  # jobs in hand for each of the workers' threads; with more than 2, Dask deals them out evenly
RECOUNT_SECONDS = 2  # workers come and go


@dataclass
class _Ticket:
    """A job's place in the queue. It holds the result once `future` is None."""

    job: Any
    name: str | None  # in the journal
    future: Future | None = None
    result: Any = None


class Dispatcher:
    """Runs one task. Each job travels inside its request, so the scheduler can give it out again if a worker dies."""

    def __init__(self, connect: Callable[[], Client], journal: Journal, task: Task) -> None:
        self._connect, self._journal, self._task = connect, journal, task
        self._queue: deque[_Ticket] = deque()
        self._sent_task: Future | None = None
        self._threads, self._counted_at = 1, -float("inf")

    def results(self, jobs: Iterable[Any]) -> Iterator[Any]:
        for job in jobs:
            self._queue.append(self._started(job))
            while self._queue and (self._queue[0].future is None or len(self._queue) > AHEAD * self._threads):
                yield self._next_result()
        while self._queue:
            yield self._next_result()

    def _started(self, job: Any) -> _Ticket:
        packed = pickle.dumps(job, pickle.HIGHEST_PROTOCOL)
        name = self._task.digest and self._journal.name_of(self._task.digest, packed)
        if name:
            with suppress(KeyError):
                return _Ticket(job, name, result=self._journal.recall(name))
        client = self._connect()
        with _in_words(client, job):
            if self._sent_task is None:  # as bytes, so that the scheduler itself needs no sketchwise
                self._sent_task = client.submit(pickle.loads, pickle.dumps(self._task), key=f"task-{uuid4().hex}")
            future = client.submit(operator.call, self._sent_task, packed, key=f"part-{uuid4().hex}", fifo_timeout=0)
            if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
                self._recount(client)
                forget_sent_parts(client)
        return _Ticket(job, name or None, future)

    def _recount(self, client: Client) -> None:
        threads = sum(client.nthreads().values())
        if not threads and self._counted_at < 0:
            log.warning("note: the scheduler has no workers yet; waiting for one")
        self._threads, self._counted_at = max(threads, 1), time.monotonic()

    def _next_result(self) -> Any:
        if (first := self._queue[0]).future is not None:
            # Whatever else is ready comes in the same exchange.
            ready = [t for t in self._queue if t is first or (t.future is not None and t.future.status == "finished")]
            with _in_words(client := self._connect(), first.job):
                first.future.exception()  # waits; so would `gather`, but Ctrl-C then makes it print a traceback
                replies = client.gather([ticket.future for ticket in ready])
            for ticket, reply in zip(ready, replies, strict=True):
                if ticket.name:
                    self._journal.keep(ticket.name, reply)
                ticket.future, ticket.result = None, result_in(reply)
        return self._queue.popleft().result


@contextmanager
def _in_words(client: Client, job: Any) -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        raise ClusterError(f"each worker that was given {job} died, perhaps for lack of memory") from None
    except ModuleNotFoundError as fault:
        raise ClusterError(f"a worker lacks {fault.name}: give the workers the same packages as here") from None
    except Exception as fault:  # of many kinds, by how far Dask has got in noticing
        if client.status == "running" and not isinstance(fault, CancelledError | CommClosedError):
            raise
        raise ClusterError("the scheduler was lost; run the same command again to go on") from fault
