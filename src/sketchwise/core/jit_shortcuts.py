"""Shortcuts through Numba's compiler, which give equally fast code in half the time.

Each stands in for one of Numba's methods, which it gets as `usual`, and only while one of our kernels compiles.
"""

import gc
import operator
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.core.codegen import CPUCodeLibrary
from numba.core.cpu import CPUContext
from numba.core.lowering import Lower
from numba.core.runtime.context import NRTContext
from numba.core.targetconfig import ConfigStack
from numba.core.types.functions import BaseFunction

_STAND_INS: list[tuple[type, str, Callable[..., Any]]] = []
_call_types: dict[tuple[Any, ...], tuple[Any, Any]] = {}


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


@_instead_of(CPUContext, "create_cfunc_wrapper")
def _no_entry_for_c(*_: Any) -> None:
    pass


@_instead_of(CPUCodeLibrary, "_optimize_functions")
def _optimise_definitions(library: Any, usual: Any, module: Any) -> None:
    """Set up no passes for functions that are only declared."""
    if not hasattr(library.codegen, "_pass_builder"):  # Numba 0.61 sets them up once
        usual(library, module)
        return
    module.data_layout = library.codegen._data_layout
    for function in module.functions:
        if not function.is_declaration:
            passes, builder = library.codegen._function_pass_manager()
            passes.run(function, builder)


@_instead_of(types.Dispatcher, "get_call_type")
def _type_of_helper(callee: Any, usual: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """Call a kernel as an inner function, and compile a helper once, not once for each constant that it is given."""
    if helper := getattr(callee.dispatcher, "as_inner", None):
        callee, arguments = types.Dispatcher(helper), tuple(map(types.unliteral, arguments))
    return usual(callee, context, arguments, keywords)


@_instead_of(types.Dispatcher, "get_overload")
def _code_of_helper(callee: Any, usual: Any, signature: Any) -> Any:
    return usual(types.Dispatcher(getattr(callee.dispatcher, "as_inner", callee.dispatcher)), signature)


@_instead_of(BaseFunction, "get_call_type")
def _type_of_builtin(callee: Any, usual: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """Remember what `+`, `min` or `np.empty` is for some types. Numba tries every candidate at every use."""
    key = callee, tuple(arguments), tuple(dict(keywords).items()), repr(ConfigStack().top().fastmath)
    if key not in _call_types:
        signature = usual(callee, context, arguments, keywords)
        _call_types[key] = signature, callee.get_impl_key(signature)
    signature, callee._impl_keys[signature.args] = _call_types[key]
    return signature


@_instead_of(ir.Stmt, "list_vars")
def _variables_of(statement: Any, _: Any) -> list[Any]:
    """List a statement's variables, as each pass does anew, without a call for every part that is not one."""
    return _variables_in(vars(statement).values())


def _variables_in(parts: Any) -> list[Any]:
    found = []
    for part in parts:
        if isinstance(part, ir.Var):
            found.append(part)
        elif isinstance(part, ir.Expr):
            found += _variables_in(part._kws.values())
        elif isinstance(part, (list, tuple, dict)):
            found += _variables_in(part.values() if isinstance(part, dict) else part)
        elif isinstance(part, ir.Inst):
            found += part.list_vars()
    return found


@_instead_of(NRTContext, "get_meminfos")
def _counted_references(runtime: Any, usual: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Take apart only what holds a reference. Numba emits code for every member of every variable."""
    model = runtime._context.data_model_manager[kind]
    if type(kind) is types.Array:
        return [(kind, builder.extract_value(value, model.get_field_position("meminfo")))]
    return usual(runtime, builder, kind, value) if model.contains_nrt_meminfo() else []


@_instead_of(Lower, "lower_binop")
def _square(lower: Any, usual: Any, result: Any, expression: Any, operation: Any) -> Any:
    """Multiply for `x ** 2`, where Numba calls a loop for any power and leaves LLVM to unroll it."""
    kinds = lower.typeof(expression.lhs.name), lower.typeof(expression.rhs.name)
    if operation is not operator.pow or kinds != (types.float64, types.literal(2)):
        return usual(lower, result, expression, operation)
    base = lower.loadvar(expression.lhs.name)
    return lower.context.cast(lower.builder, lower.builder.fmul(base, base), types.float64, result)


@_instead_of(Lower, "lower_getitem")
def _read(lower: Any, usual: Any, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
    if (address := _address(lower, array, index)) is None:
        return usual(lower, result, expression, array, index, signature)
    return lower.context.cast(lower.builder, lower.builder.load(address), lower.typeof(array.name).dtype, result)


@_instead_of(Lower, "lower_setitem")
def _write(lower: Any, usual: Any, array: Any, index: Any, value: Any, signature: Any) -> Any:
    if (address := _address(lower, array, index)) is None:
        return usual(lower, array, index, value, signature)
    kinds = lower.typeof(value.name), lower.typeof(array.name).dtype
    return lower.builder.store(lower.context.cast(lower.builder, lower.loadvar(value.name), *kinds), address)


def _address(lower: Any, array: Any, index: Any) -> Any:
    """Return where one number of a contiguous array lies, in a quarter of Numba's instructions; else None."""
    kind, index_kind, builder = lower.typeof(array.name), lower.typeof(index.name), lower.builder
    several = isinstance(index_kind, types.BaseTuple)
    axes = [types.unliteral(axis) for axis in (index_kind if several else [index_kind])]
    plain = type(kind) is types.Array and kind.layout == "C" and kind.aligned and isinstance(kind.dtype, types.Number)
    if not (plain and axes and axes == [types.intp] * kind.ndim) or lower.context.enable_boundscheck:
        return None
    field = lower.context.data_model_manager[kind].get_field_position
    members, places, flat = lower.loadvar(array.name), lower.loadvar(index.name), None
    for axis, place in enumerate(cgutils.unpack_tuple(builder, places) if several else [places]):
        size = builder.extract_value(members, [field("shape"), axis])
        place = builder.select(cgutils.is_neg_int(builder, place), builder.add(place, size), place)
        flat = place if flat is None else builder.add(builder.mul(flat, size), place)
    return builder.gep(builder.extract_value(members, field("data")), [flat])
