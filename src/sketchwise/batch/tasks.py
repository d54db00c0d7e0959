"""What travels to a worker, and what it does there."""

import hashlib
import io
import pickle
import zlib
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle

from sketchwise.core.errors import ClusterError
from sketchwise.core.threads import with_threads

PACKAGE = Path(__file__).parent.parent
_KNOWN = {"sketchwise", "builtins", "copyreg", "functools", "numpy"}  # not pathlib: a file may change


class Task:
    """A function with its models and options. Each worker gets it once, and calls it on many pickled jobs."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        (packer := _Packer(packed := io.BytesIO())).dump(work)
        self._packed, self._code = packed.getvalue(), code_digest()
        # A caller's own function may be edited between two runs without any sign here, so its results are never kept.
        self.digest = None if packer.met_other_code else hashlib.sha256(self._code + self._packed).digest()

    def __call__(self, job: bytes) -> bytes:
        result = with_threads(1, self._work, pickle.loads(job))  # Dask has a thread of its own for each core
        return zlib.compress(cloudpickle.dumps(result), 1)

    @cached_property
    def _work(self) -> Callable[[Any], Any]:
        if code_digest() != self._code:
            raise ClusterError("a worker has another version of sketchwise: install this one there, and restart it")
        return pickle.loads(self._packed)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_work"}


def result_in(reply: bytes) -> Any:
    """Unpack what a `Task` has just returned."""
    return pickle.loads(zlib.decompress(reply))


@cache
def code_digest() -> bytes:
    """Changes with the installed code and shipped models, as a version number does not between releases."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*")):
        if path.suffix in (".py", ".json", ".npz"):  # a model's card holds the digests of its networks
            digest.update(path.read_bytes())
    return digest.digest()


class _Packer(cloudpickle.Pickler):
    met_other_code = False

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType | type) and str(value.__module__).partition(".")[0] not in _KNOWN:
            self.met_other_code = True
        return super().reducer_override(value)
