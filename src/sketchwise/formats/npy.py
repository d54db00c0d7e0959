"""NumPy's array files, read without running the pickles that they may hold, and written a piece at a time.

An array of arrays is stored as a pickle. Here it is played by an unpickler that knows only lists, tuples, numbers and
text, and whose "NumPy" is two stand-ins that record what they are given. No name in a file is ever imported.
"""

import io
import math
import pickle
import re
import struct
import tokenize
import warnings
from collections.abc import Iterable
from typing import IO, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchwise.core.errors import InputError
from sketchwise.formats.sources import check_unpacked, read_whole

_OPCODES = """PROTO FRAME STOP MARK GLOBAL STACK_GLOBAL REDUCE BUILD MEMOIZE BINPUT LONG_BINPUT BINGET LONG_BINGET NONE
NEWTRUE NEWFALSE BININT BININT1 BININT2 LONG1 BINFLOAT BINSTRING SHORT_BINSTRING BINUNICODE SHORT_BINUNICODE BINBYTES
SHORT_BINBYTES BINBYTES8 EMPTY_TUPLE TUPLE TUPLE1 TUPLE2 TUPLE3 EMPTY_LIST APPEND APPENDS"""
_NUMBER_TYPE = re.compile(r"[<>|=](b1|[iu][1248]|f[248])")
_BROKEN = (pickle.UnpicklingError, struct.error, EOFError, ValueError, TypeError, AttributeError, OverflowError)

# What is written is protocol 3, under names that NumPy 1 and 2 both load. The prelude puts what every array needs in
# the memo: the function that makes an empty one, its arguments, and the types of number.
_SHORT, _DOUBLE, _OBJECT = 2, 3, 4  # places in the memo
_DTYPE = b"cnumpy\ndtype\nX\2\0\0\0%b\x89\x88\x87Rq%c(K\3X\1\0\0\0%bNNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK%ctb"
_PRELUDE = b"\x80\3cnumpy.core.multiarray\n_reconstruct\nq\0cnumpy\nndarray\nK\0\x85C\1b\x87q\1" + b"".join(
    _DTYPE % kind for kind in ((b"i2", _SHORT, b"<", 0), (b"f8", _DOUBLE, b"<", 0), (b"O8", _OBJECT, b"|", 63))
)
_NEW_ARRAY = b"h\0h\1R(K\1"  # followed by its shape, type, order and content


class Header(NamedTuple):
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: np.dtype[Any]


def read_header(file: IO[bytes] | io.BufferedIOBase) -> Header:
    try:
        with warnings.catch_warnings(action="ignore"):  # about files written by Python 2
            old = np.lib.format.read_magic(file) == (1, 0)
            header = Header(
                *(np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(file)
            )
    except (ValueError, TypeError, LookupError, SyntaxError, tokenize.TokenError, RecursionError, MemoryError):
        raise InputError("it is not a NumPy array file, or its header is damaged") from None
    if any(type(side) is not int or side < 0 for side in header.shape):
        raise InputError(f"its header gives the shape {header.shape}")
    return header


def read_array(file: IO[bytes] | io.BufferedIOBase, header: Header) -> NDArray[Any]:
    """Return the array of numbers or text that follows a header."""
    check_unpacked(size := math.prod(header.shape) * header.dtype.itemsize)
    if header.dtype.kind not in "biufU" or not size:
        raise InputError(f"it holds an array of {header.dtype} with the shape {header.shape}")
    if len(content := file.read(size)) < size:
        raise InputError("it is cut short")
    return np.frombuffer(content, header.dtype).reshape(header.shape, order="F" if header.fortran_order else "C")


def read_ragged(file: IO[bytes] | io.BufferedIOBase) -> list[NDArray[Any]]:
    """Return the arrays of numbers in the pickled array that follows a header."""
    try:
        _, shape, _, _, items = _Unpickler(io.BytesIO(read_whole(file)), encoding="latin1").load().state
        if len(shape) == 3 and shape[0] <= len(items):  # NumPy stacks sketches that have the same length
            items = _unstacked(items, shape)
        check_unpacked(sum(map(_size_of, items)))  # a pickle can repeat a large array in two bytes
        return [_array_of(item) for item in items]
    except InputError:
        raise
    except (*_BROKEN, LookupError):
        raise InputError("its pickle is damaged, or holds something other than arrays of numbers") from None


def write_header(file: IO[bytes], descr: str, *shape: int) -> None:
    np.lib.format.write_array_header_1_0(file, {"descr": descr, "fortran_order": False, "shape": shape})


def ragged_item(rows: NDArray[Any]) -> bytes:
    """Return the part of a pickle that adds a matrix of `<i2` or `<f8` to a list. See `write_ragged`."""
    dtype = _SHORT if rows.itemsize == 2 else _DOUBLE
    shape, size = struct.pack("<cici", b"J", len(rows), b"J", rows.shape[1]), struct.pack("<I", rows.nbytes)
    return b"%b%b\x86h%c\x89B%b%btba" % (_NEW_ARRAY, shape, dtype, size, rows.tobytes())


def write_ragged(file: IO[bytes], count: int, items: Iterable[bytes]) -> None:
    """Write an array of arrays from runs of `ragged_item`. NumPy's own writer would need them all in memory."""
    write_header(file, "|O", count)
    file.write(_PRELUDE + _NEW_ARRAY + b"J%b\x85h%c\x89]" % (struct.pack("<i", count), _OBJECT))
    file.writelines(items)
    file.write(b"tb.")


class _Recorded:
    """Stands in for an array or a dtype."""

    __slots__ = ("arguments", "state")

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _record(*arguments: Any) -> _Recorded:
    return _Recorded(*arguments)


def _text_as_bytes(text: str, encoding: str) -> str:
    return text  # how protocol 2 spells bytes; `_array_of` encodes it


class _Unpickler(pickle._Unpickler):
    # Python's own unpickler, since the one in C allocates whatever a file's memo indexes ask for.
    dispatch: ClassVar = {
        code: pickle._Unpickler.dispatch[code] for code in (getattr(pickle, name)[0] for name in _OPCODES.split())
    }

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in ("_reconstruct", "ndarray", "dtype"):
            return _record
        if (module, name) == ("_codecs", "encode"):
            return _text_as_bytes
        raise InputError(f"its pickle asks for {module[:40]}.{name[:40]}, and only arrays of numbers are loaded")


def _unstacked(numbers: list[Any], shape: tuple[int, int, int]) -> list[list[Any]]:
    count, rows, width = shape
    if count * rows * width != len(numbers):
        raise ValueError
    lines = [numbers[first : first + width] for first in range(0, len(numbers), width)]
    return [lines[first : first + rows] for first in range(0, len(lines), rows)]


def _size_of(item: Any) -> int:
    return len(item.state[4]) if isinstance(item, _Recorded) else 40 * len(item)


def _array_of(item: Any) -> NDArray[Any]:
    if not isinstance(item, _Recorded):  # plain lists, of at most five numbers a row
        if not all(len(row) <= 5 and {int, float, bool}.issuperset(map(type, row)) for row in item):
            raise TypeError
        return np.array(item, np.float64)
    _, shape, dtype, fortran_order, content = item.state
    if not _NUMBER_TYPE.fullmatch(code := dtype.state[1] + dtype.arguments[0]):
        raise TypeError
    numbers = np.frombuffer(content.encode("latin1") if isinstance(content, str) else content, code)
    return numbers.reshape(shape, order="F" if fortran_order else "C")
