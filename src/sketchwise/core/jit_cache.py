"""Keeping compiled kernels on disk, in the folder that Numba chooses.

Numba's own cache watches only a kernel's file, so after an upgrade it may run a stale helper or constant from another.
Its index can be mixed up by workers that compile at once, and it imports SciPy before it loads anything. Here each
file is named after all that went into it.
"""

import hashlib
import inspect
import logging
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.compiler import CompileResult
from numba.core.environment import Environment
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from sketchwise.core.files import staged

log = logging.getLogger(__name__)

_COMPILER = [Path(__file__).with_name(name) for name in ("jit.py", "jit_shortcuts.py")]


class KernelCache(FunctionCache):
    """Whatever goes wrong with a file, the kernel is compiled instead."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self.function = function
        self.name = f"{Path(inspect.getfile(function)).stem}.{function.__name__}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            rtsys.initialize(context)
            content = zlib.decompress(self._path(signature, context.codegen()).read_bytes())
            return CompileResult._rebuild(context, *pickle.loads(content))
        except Exception as fault:
            log.debug("%s is not in the cache: %r", self.name, fault)
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            if compiled.library.has_dynamic_globals:  # addresses in this process
                return
            path = self._path(signature, compiled.codegen)
            content = dumps([() if _are_environments(part) else part for part in compiled._reduce()])
            with staged(path) as draft:
                draft.write_bytes(zlib.compress(content, 0))  # for its checksum: damaged machine code would be run
            for other in path.parent.glob(f"{self.name}-*.kernel"):
                if _fingerprint(self.function) not in other.name:
                    other.unlink(missing_ok=True)
        except Exception as fault:
            log.debug("%s could not be cached: %r", self.name, fault)

    def _path(self, signature: Any, codegen: Any) -> Path:
        target = signature, codegen.magic_tuple(), numba.__version__, np.__version__, sys.implementation.cache_tag
        return Path(self.cache_path, f"{self.name}-{_fingerprint(self.function)}-{_digest(repr(target))}.kernel")


def _are_environments(part: Any) -> bool:
    """Those of helpers go unused, as helpers touch no Python object, and loading them would import their modules."""
    return type(part) is tuple and all(isinstance(each, Environment) for each in part)


@cache
def _fingerprint(kernel: Callable[..., Any]) -> str:
    """Return a digest of a kernel and of all that it names: helpers with their files, constants and classes."""
    functions = [kernel]
    parts: list[object] = [*map(_source_digest, _COMPILER)]
    for function in functions:  # which grows
        code, scope = function.__code__, function.__globals__
        named = [scope[name] for name in _names(code) if name in scope]
        parts += _source_digest(Path(code.co_filename)), _described((code, function.__defaults__, *named))
        parts += map(_described, function.__annotations__.values())
        for value in named:
            is_compiled = type(value).__module__.startswith("numba.") and hasattr(value, "__wrapped__")
            if is_compiled and value.__wrapped__ not in functions:
                functions.append(value.__wrapped__)
    return _digest(repr(parts))


def _described(value: Any) -> object:
    if isinstance(value, CodeType):  # which is not the file's, if an upgrade came after the import
        return value.co_code, value.co_names, _described(value.co_consts)
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), *map(_described, value)
    if isinstance(value, type) and hasattr(value, "_fields"):  # a NamedTuple
        return value._fields, _described((value.__new__.__defaults__, *value.__annotations__.values()))
    return value if isinstance(value, int | float | complex | str | bytes | np.generic) else None


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


@cache
def _source_digest(path: Path) -> str:
    return _digest(path.read_text("utf-8"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
