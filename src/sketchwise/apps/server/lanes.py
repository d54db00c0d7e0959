"""Where work runs: never on the event loop, and in separate queues, so that a slow job holds up only its own kind.

Tidying and decoding hold the GIL for long stretches, and so does compiling. They get processes, which can also be
stopped when they overrun, and can crash without taking the server along.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import LifoQueue
from typing import Any, TypeVar

from sketchwise.apps.server.settings import RefusalError
from sketchwise.core.errors import SketchwiseError

T = TypeVar("T")


class Lane:
    """A bounded queue in front of some threads."""

    def __init__(self, threads: int, places: int) -> None:
        self.width = threads  # how many jobs run at once
        self._threads, self._free = ThreadPoolExecutor(threads), places

    @contextmanager
    def place(self) -> Iterator["Lane"]:
        """Hold a place in the queue, or refuse at once. Only the event loop calls this, so it needs no lock."""
        if not self._free:
            raise RefusalError(429, "the server is busy: try again in a moment")
        self._free -= 1
        try:
            yield self
        finally:
            self._free += 1

    async def run(self, job: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._do, job)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _do(self, job: Callable[[], T]) -> T:
        return job()


class ProcessLane(Lane):
    """A bounded queue in front of some processes, each started when it is first needed."""

    def __init__(self, processes: int, places: int, seconds: float) -> None:
        super().__init__(processes, places)
        self._workers = [_Worker(seconds) for _ in range(processes)]
        self._idle: LifoQueue[_Worker] = LifoQueue()  # the last one used is the warm one
        for worker in self._workers:
            self._idle.put(worker)

    def close(self) -> None:
        super().close()
        for worker in self._workers:
            worker.close()

    def _do(self, job: Callable[[], T]) -> T:
        worker = self._idle.get()
        try:
            return worker.do(job)
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._process: BaseProcess | None = None
        self._closed = False

    def do(self, job: Callable[[], T]) -> T:
        if not (self._process and self._process.is_alive()):
            self._start()
        try:
            self._pipe.send(job)
            if not self._pipe.poll(self._seconds):
                self._stop()
                raise RefusalError(413, f"the job was stopped at the limit of {self._seconds:g} seconds")
            result, fault = self._pipe.recv()
        except (EOFError, OSError):
            self._stop()
            raise RefusalError(503, "the worker stopped before it had an answer, perhaps for want of memory") from None
        if fault:
            raise fault
        return result

    def close(self) -> None:
        """End the process for good. Any thread may call this."""
        self._closed = True
        self._kill()

    def _kill(self) -> None:
        if process := self._process:
            process.kill()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would copy the locks of running threads
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_do_jobs, args=(theirs,), daemon=True)
        with theirs:
            process.start()
        self._process = process
        if self._closed:  # while it was starting
            self._kill()

    def _stop(self) -> None:
        self._kill()
        self._pipe.close()
        self._process = None


def _do_jobs(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then stops its workers
    threading.Thread(target=_end_with_server, daemon=True).start()
    with suppress(EOFError, OSError):  # the server has gone
        while True:
            pipe.send(_outcome(pipe.recv()))


def _end_with_server() -> None:
    """A server that is killed cannot stop its workers, and a job has no other time limit."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)


def _outcome(job: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return job(), None
    except (SketchwiseError, RefusalError) as fault:
        return None, fault
    except Exception:  # a bug, which the server logs; not every exception can be pickled
        return None, RuntimeError(traceback.format_exc())
