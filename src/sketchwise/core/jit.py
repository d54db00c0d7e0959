"""Compiling hot loops with Numba, in one way throughout: cached on disk, without the GIL, with NumPy's division.

Only `jit_cache` and `jit_shortcuts` reach into Numba. With a Numba that they do not fit, kernels compile without them.
"""

import logging
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

from numba import njit
from numba.core.compiler import Compiler

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger(__name__)


def kernel(function: F, **options: Any) -> F:
    """Compile a function that Python calls. For further Numba options, use `@partial(kernel, fastmath=True)`."""
    compiled = _compiled(function, nogil=True, **options)
    compiled.as_inner = inner(function, **options)
    try:
        from sketchwise.core.jit_cache import KernelCache

        compiled._cache = KernelCache(function)
    except Exception as fault:  # most likely no folder can be written, as in a read-only container
        log.debug("%s will be compiled at each start: %r", function.__name__, fault)
    return cast(F, compiled)


def inner(function: F, **options: Any) -> F:
    """Compile a function that only kernels call, as a part of each. Python cannot call it."""
    compiled = _compiled(function, no_cpython_wrapper=True, **options)
    compiled.as_inner = compiled
    return cast(F, compiled)


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    options.setdefault("fastmath", False)  # or a helper takes that of whichever caller happens to be compiled first
    return njit(error_model="numpy", no_cfunc_wrapper=True, pipeline_class=_QuickCompiler, **options)(function)


class _QuickCompiler(Compiler):
    """Tries the shortcuts on a kernel with all that it calls. Numba runs one compiler at a time, under a lock."""

    busy: ClassVar[bool] = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.arguments = arguments

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        if _QuickCompiler.busy:
            return super().compile_extra(function)
        _QuickCompiler.busy = True
        try:
            from sketchwise.core.jit_shortcuts import shortcuts

            with shortcuts():
                return super().compile_extra(function)
        except Exception as fault:  # if the kernel itself is at fault, Numba says so again
            log.debug("Compiling %s without shortcuts: %r", function.__name__, fault)
            return Compiler(*self.arguments).compile_extra(function)
        finally:
            _QuickCompiler.busy = False
