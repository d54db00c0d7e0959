"""`Cluster`: the same functions over parts of the input, on worker processes here or on other machines."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar

from sketchwise.batch.journal import Journal
from sketchwise.core.errors import UsageError, needs_extra
from sketchwise.core.sketches import Sketches
from sketchwise.formats.parts import each_batch
from sketchwise.formats.reading import AnyPath

J = TypeVar("J")
R = TypeVar("R")


class Cluster:
    """`workers` processes on this machine, or those of the Dask `scheduler` at an address. Use it in a `with` block.

    Pass it to `convert`, `evaluate` or `explore`, or call `map`. If the block is left by an error, or the process is
    killed, what was finished is kept, and the same call goes on from there.
    """

    def __init__(self, workers: int | None = None, *, scheduler: str | None = None) -> None:
        if (workers is None) == (scheduler is None):
            raise UsageError("give either a number of workers to start here, or the address of a scheduler")
        if workers is not None and not (isinstance(workers, int) and workers > 0):
            raise UsageError(f"workers must be a whole number above 0, not {workers!r}")
        if scheduler is not None and not (isinstance(scheduler, str) and ":" in scheduler):
            raise UsageError(f"a scheduler's address is such as tcp://10.0.0.5:8786, not {scheduler!r}")
        with needs_extra("cluster", "a cluster"):
            from sketchwise.batch.connecting import local_client, remote_client

            import_module("cryptography")
        self._open = partial(local_client, workers) if workers else partial(remote_client, str(scheduler))
        self._stack: ExitStack | None = None
        self._journal = Journal()
        # Started by the first job, so that a wrong call is refused at once.
        self._client = cache(lambda: self._block().enter_context(self._open()))

    def map(self, feature: Callable[..., R], *inputs: AnyPath | Sketches, **options: Any) -> Iterator[R]:
        """Yield `feature(batch, **options)` for each batch of the files, folders, archives or sketches, in order."""
        if isinstance(feature, partial) and not feature.args:
            return self.map(feature.func, *inputs, **feature.keywords | options)
        if getattr(feature, "__module__", "").startswith("sketchwise."):
            options = _with_files_read(options)
        return each_batch(partial(feature, **options), inputs, self)

    def spread(self, work: Callable[[J], R], jobs: Iterable[J]) -> Iterator[R]:
        """Yield `work` done on each job, in order, never more than a few jobs a worker ahead of the caller."""
        from sketchwise.batch.dispatching import Dispatcher
        from sketchwise.batch.tasks import Task

        self._block()
        return Dispatcher(self._client, self._journal, Task(work)).results(jobs)

    def _block(self) -> ExitStack:
        if self._stack is None:  # nothing would stop the workers, or remove the parts that are kept
            raise UsageError("use a cluster, and loop over its map, inside `with sw.Cluster(...) as cluster:`")
        return self._stack

    def __enter__(self) -> Self:
        self._stack = self._stack or ExitStack()
        return self

    def __exit__(self, kind: type[BaseException] | None, fault: object, traceback: TracebackType | None) -> None:
        self._client.cache_clear()
        stack, self._stack = self._stack, None
        if stack:
            stack.close()
        if kind is None:
            self._journal.clear()


def _with_files_read(options: dict[str, Any]) -> dict[str, Any]:
    """Models and parameters travel whole: a worker may not see their files, and a file may change between two runs."""
    from sketchwise.geometry.parameters import choose
    from sketchwise.recognition.model import load_model

    read: dict[str, Any] = {key: load_model(options[key]) for key in ("model", "parts") if options.get(key) is not None}
    if isinstance(options.get("collection"), str):  # it is too large to travel; as a Path, it is never resumed
        read["collection"] = Path(options["collection"])
    if options.get("params") is not None:
        method, values = choose(options.get("method"), options["params"])
        return options | read | {"method": method.name, "params": values}
    return options | read
