"""Thirty-two floats that Numba keeps in vector registers, whatever their width on this processor.

Numba vectorises only loops, whose sums go through memory, which makes small matrix products slow.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """Return the lanes that begin at a flat index of a contiguous float32 array. Nothing is checked."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(
            builder.bitcast(_address(context, builder, signature, arguments), _VECTOR.as_pointer()), align=4
        )

    return _Lanes()(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place = builder.bitcast(_address(context, builder, signature, arguments), _VECTOR.as_pointer())
        builder.store(arguments[2], place, align=4)

    return types.void(array, types.intp, lanes), build


@intrinsic
def add_product(_: Any, array: Any, at: Any, lanes: Any, total: Any) -> Any:
    """Return `array.flat[at] * lanes + total`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        factor = builder.load(_address(context, builder, signature, arguments))
        first = builder.insert_element(_VECTOR(None), factor, ir.IntType(32)(0))
        spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        return builder.fadd(builder.fmul(spread, arguments[2], flags=["contract"]), arguments[3], flags=["contract"])

    return lanes(array, types.intp, lanes, total), build


@intrinsic
def add_positive(_: Any, lanes: Any, total: Any) -> Any:
    """Return `max(lanes, 0) + total`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        positive = builder.select(builder.fcmp_ordered(">", arguments[0], _VECTOR(None)), arguments[0], _VECTOR(None))
        return builder.fadd(positive, arguments[1])

    return lanes(lanes, total), build
