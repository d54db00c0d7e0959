"""A Dask client: of a private cluster on this machine, or of someone's scheduler."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from typing import Any

import dask.config
from distributed import Client, LocalCluster

from sketchwise.core.errors import ClusterError

CONNECT_SECONDS = 10
_ANY_CLUSTER = {
    "distributed.admin.large-graph-warning-threshold": "100 GB",  # a model travels inside a task
    "distributed.admin.low-level-log-length": 0,  # or the last 1,000 messages are held, with the parts in them
}
_LOCAL_CLUSTER = {
    # Dask opens a web server for each process even with no dashboard. These leave it nothing to serve.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.preload": ["import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"],  # Ctrl-C is ours
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500 ms",
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,  # or each batch's arrays are paged in afresh
}


@contextmanager
def local_client(workers: int) -> Iterator[Client]:
    """Start worker processes. They listen on loopback only, and with a key of their own: other users cannot join."""
    with _quietly(), dask.config.set(_ANY_CLUSTER | _LOCAL_CLUSTER), _environment_kept(), ExitStack() as running:
        with _environment_kept(), _ctrl_c_put_off():  # the outer one is for workers that are replaced later
            try:
                cluster = LocalCluster(
                    n_workers=workers, threads_per_worker=1, host="127.0.0.1", security=True, memory_limit=None,
                    dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                    silence_logs=logging.CRITICAL,
                )  # fmt: skip
            except RuntimeError as fault:
                hint = 'in a script, start them under `if __name__ == "__main__":`'
                raise ClusterError(f"the workers did not start ({fault}); {hint}") from fault
            client = running.enter_context(Client(running.enter_context(cluster), set_as_default=False))
        yield client


@contextmanager
def remote_client(address: str) -> Iterator[Client]:
    with _quietly(), dask.config.set(_ANY_CLUSTER):
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as fault:
            raise ClusterError(f"no Dask scheduler answers at {address} ({fault})") from None
        with client:
            yield client


def forget_sent_parts(client: Client) -> None:
    """Empty the scheduler's log of the last 1,000 messages to each worker, which would hold most of a large input."""

    def forget(dask_scheduler: Any) -> None:  # an inner function travels whole, so the scheduler needs no sketchwise
        for stream in dask_scheduler.stream_comms.values():
            getattr(stream, "recent_message_log", []).clear()

    with suppress(ValueError):  # a scheduler may be set to refuse
        client.run_on_scheduler(forget)


@contextmanager
def _environment_kept() -> Iterator[None]:
    """Dask sets its workers' variables in this process, where they would limit the threads of all that is run later."""
    names = ("PYTHONHASHSEED", "__DASK_PARENT_PID", *dask.config.get("distributed.nanny.pre-spawn-environ"))
    before = {name: os.environ[name] for name in names if name in os.environ}
    try:
        yield
    finally:
        for name in names:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """A cluster that is half started cannot be closed, and a worker that is still importing would print a traceback."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    resource_tracker.ensure_running()  # starting it later would let the signal through again
    pressed: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # new threads and processes inherit this
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs a traceback for each lost worker, which it then replaces. What cannot be mended is raised."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client"))}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
