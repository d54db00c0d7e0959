"""Shortcuts through Numba's compiler, which spare it from compiling each helper over and over.

Each stands in for one of Numba's methods, which it gets as `usual`, and only while one of our kernels compiles.
None writes code of its own, so a Numba that they do not fit fails to compile rather than computing something else.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba import types
from numba.core.cpu import CPUContext
from numba.core.targetconfig import ConfigStack

_STAND_INS: list[tuple[type, str, Callable[..., Any]]] = []


@contextmanager
def shortcuts() -> Iterator[None]:
    with ExitStack() as undo:
        for owner, name, stand_in in _STAND_INS:
            usual = vars(owner)[name]
            undo.callback(setattr, owner, name, usual)
            setattr(owner, name, _as_method(stand_in, usual))
        if gc.isenabled():  # the compiler makes millions of objects, which one sweep at the end clears
            undo.callback(gc.enable)
            gc.disable()
        yield


def _as_method(stand_in: Callable[..., Any], usual: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *arguments, **keywords: stand_in(self, usual, *arguments, **keywords)


def _instead_of(owner: type, name: str) -> Callable[[Callable[..., Any]], None]:
    return lambda stand_in: _STAND_INS.append((owner, name, stand_in))


@_instead_of(CPUContext, "get_executable")
def _machine_code(context: Any, usual: Any, library: Any, *rest: Any) -> Any:
    """Make machine code for kernels only. Numba makes it for each function, with all below it, all the way up."""
    if not ConfigStack().top().no_cpython_wrapper:
        return usual(context, library, *rest)
    library._optimize_final_module = library._finalize_final_module = lambda: None
    library.finalize()
    library._finalized = True
    # Numba files the function under its entry point, which must be a built-in of its own. This one raises KeyError.
    return f"{{only kernels can call {library.name}}}".format


@_instead_of(types.Dispatcher, "get_call_type")
def _type_of_helper(callee: Any, usual: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """Call a kernel as an inner function, and compile a helper once, not once for each constant that it is given."""
    if helper := getattr(callee.dispatcher, "as_inner", None):
        callee, arguments = types.Dispatcher(helper), tuple(map(types.unliteral, arguments))
    return usual(callee, context, arguments, keywords)


@_instead_of(types.Dispatcher, "get_overload")
def _code_of_helper(callee: Any, usual: Any, signature: Any) -> Any:
    return usual(types.Dispatcher(getattr(callee.dispatcher, "as_inner", callee.dispatcher)), signature)
