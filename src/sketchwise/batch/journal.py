"""Finished jobs, kept in the cache folder until their run ends, so that a killed run goes on where it stopped."""

import hashlib
import io
import logging
import pickle
import time
import zlib
from contextlib import suppress
from dataclasses import is_dataclass
from importlib import import_module
from typing import Any

from msgspec import Struct

from sketchwise.core.errors import ClusterError
from sketchwise.core.files import cache_folder

log = logging.getLogger(__name__)
KEPT_DAYS = 7  # for a run that is never finished
_PLAIN_DATA = {"Sketch", "Sketches", "Segmentation"}  # besides sketchwise's records
_OTHERS_DATA = {
    ("builtins", "slice"), ("numpy", "dtype"), ("numpy", "ndarray"), ("numpy._core.numeric", "_frombuffer"),
    ("numpy._core.multiarray", "_reconstruct"), ("numpy._core.multiarray", "scalar"),
}  # fmt: skip


class Journal:
    """An entry is named by all that its result depends on: the code, the models, the options and the input itself."""

    def __init__(self) -> None:
        self._folder, self._used, self._resumed = cache_folder("parts"), set[str](), False
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):  # another run may be ending
                if time.time() - path.stat().st_mtime > KEPT_DAYS * 86_400:
                    path.unlink()

    @staticmethod
    def name_of(task_digest: bytes, job: bytes) -> str:
        return hashlib.sha256(task_digest + job).hexdigest()

    def recall(self, name: str) -> Any:
        """Return a kept result. Raises `KeyError` if there is none, or it is damaged."""
        try:
            result = _DataOnly(io.BytesIO(zlib.decompress((self._folder / name).read_bytes()))).load()
        except (OSError, zlib.error, pickle.UnpicklingError):
            raise KeyError(name) from None
        if not (self._resumed or name in self._used):
            self._resumed = True
            log.info("going on from a run that was stopped")
        self._used.add(name)
        return result

    def keep(self, name: str, reply: bytes) -> None:
        self._used.add(name)
        try:
            (self._folder / name).write_bytes(reply)  # one that is cut short fails zlib's check
        except OSError as fault:
            hint = "set SKETCHWISE_CACHE to a folder with room"
            raise ClusterError(f"finished parts cannot be kept in {self._folder} ({fault.strerror}): {hint}") from None

    def clear(self) -> None:
        """Remove the entries of this run."""
        while self._used:
            (self._folder / self._used.pop()).unlink(missing_ok=True)


class _DataOnly(pickle.Unpickler):
    """Builds arrays and sketchwise's records, and calls nothing else, so that no file can make it run code."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _OTHERS_DATA:
            return super().find_class(module, name)
        if module.startswith("sketchwise."):
            kind: Any = getattr(import_module(module), name, None)
            is_ours = isinstance(kind, type) and kind.__module__ == module
            if is_ours and (issubclass(kind, tuple | Struct) or is_dataclass(kind) or name in _PLAIN_DATA):
                return kind
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
