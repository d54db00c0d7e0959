"""Compiling hot loops with Numba, in one way throughout: cached on disk, without the GIL, with NumPy's division.

The cache watches only a kernel's own file. After editing a helper that another file's kernel calls, delete that
file's `__pycache__`.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    """Numba's own cache imports the whole compiler, and SciPy, before it loads anything: half of a command's time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def kernel(function: F, **options: Any) -> F:
    """Compile a function that Python calls. For further Numba options, use `@partial(kernel, fastmath=True)`."""
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError):  # no folder can be written, as in a read-only container: compile at each start
        compiled._cache = _QuickCache(function)
    return cast(F, compiled)


def inner(function: F, **options: Any) -> F:
    """Compile a function that only kernels call, which is quicker. Calling it from Python crashes the process."""
    return cast(F, njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)(function))
