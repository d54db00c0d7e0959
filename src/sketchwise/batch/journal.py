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
from pathlib import Path
from typing import Any

from msgspec import Struct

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
        self._used, self._resumed, self._keeping = set[str](), False, True
        with suppress(OSError):  # `keep` will say what is wrong with the folder
            for path in cache_folder("parts").iterdir():
                with suppress(FileNotFoundError):  # another run may be ending
                    if time.time() - path.stat().st_mtime > KEPT_DAYS * 86_400:
                        path.unlink()

    @staticmethod
    def name_of(task_digest: bytes, job: bytes) -> str:
        return hashlib.sha256(task_digest + job).hexdigest()

    def recall(self, name: str) -> Any:
        """Return a kept result. Raises `KeyError` if there is none, or it is damaged."""
        try:
            result = _DataOnly(io.BytesIO(zlib.decompress(_path_of(name).read_bytes()))).load()
        except (OSError, zlib.error, pickle.UnpicklingError):
            raise KeyError(name) from None
        if not (self._resumed or name in self._used):
            self._resumed = True
            log.info("going on from a run that was stopped")
        self._used.add(name)
        return result

    def keep(self, name: str, reply: bytes) -> None:
        """Store a result. If the cache is full or read-only, the run goes on and keeps no more."""
        if not self._keeping:
            return
        self._used.add(name)
        try:
            _path_of(name).write_bytes(reply)  # one that is cut short fails zlib's check
        except OSError as fault:
            self._keeping = False
            log.warning("note: finished parts cannot be kept for resuming (%s): set SKETCHWISE_CACHE elsewhere", fault)

    def clear(self) -> None:
        """Remove the entries of this run."""
        while self._used:
            name = self._used.pop()
            with suppress(OSError):
                _path_of(name).unlink()


def _path_of(name: str) -> Path:
    return cache_folder("parts") / name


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
