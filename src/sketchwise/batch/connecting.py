"""A Dask client: of a private cluster on this machine, or of someone's scheduler."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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
    with _quietly(), dask.config.set(_ANY_CLUSTER | _LOCAL_CLUSTER), _environment_kept() as restore_environment:
        try:
            cluster = LocalCluster(
                n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, security=True,
                memory_limit=None, silence_logs=logging.CRITICAL, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            )  # fmt: skip
        except RuntimeError as fault:
            hint = 'in a script, start them under `if __name__ == "__main__":`'
            raise ClusterError(f"the workers did not start ({fault}); {hint}") from fault
        restore_environment()
        with cluster, Client(cluster, set_as_default=False) as client:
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
def _environment_kept() -> Iterator[Callable[[], None]]:
    """Dask sets its workers' variables in this process, where they would limit the threads of all that is run later."""
    names = ("PYTHONHASHSEED", "__DASK_PARENT_PID", *dask.config.get("distributed.nanny.pre-spawn-environ"))
    before = {name: os.environ[name] for name in names if name in os.environ}

    def restore() -> None:
        for name in names:
            os.environ.pop(name, None)
        os.environ.update(before)

    try:
        yield restore
    finally:
        restore()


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
