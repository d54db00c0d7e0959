"""The one JSON parser, with its limits."""

import codecs
import re
from itertools import chain
from typing import Any

import msgspec

from sketchwise.core.errors import InputError, LimitError, UsageError
from sketchwise.core.limits import MAX_JSON_VALUES, MAX_NESTING

_TOO_DEEP = f"its JSON is nested past the limit of {MAX_NESTING} levels"


def parse_json(content: bytes) -> Any:
    """Return the value that UTF-8 JSON spells, or raise an `InputError` that says what is wrong with it."""
    refuse_utf16(content)
    if len(content) > MAX_JSON_VALUES and sum(map(content.count, (b",", b"[", b"{"))) > MAX_JSON_VALUES:
        raise LimitError(f"its JSON is past the limit of {MAX_JSON_VALUES:,} values")
    content = content.removeprefix(codecs.BOM_UTF8)
    try:
        value = msgspec.json.decode(content)
    except RecursionError:
        raise LimitError(_TOO_DEEP) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as fault:
        if "UTF-8" in str(fault).upper():
            raise InputError("its text is not UTF-8: save it as UTF-8") from None
        if found := re.search(rb"[\[,:]\s*-?(NaN|Infinity)\b", content):
            raise InputError(f"it holds {found[1].decode()}, which is not a number in JSON") from None
        raise InputError(f"its JSON is broken or cut short: {_placed(str(fault), content)}") from None
    if content.count(b"[") + content.count(b"{") > MAX_NESTING:
        _check_nesting(value)
    return value


def refuse_utf16(content: bytes) -> None:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("its text is UTF-16: save it as UTF-8")


def _placed(why: str, content: bytes) -> str:
    """Name the place as an editor does, if there are several lines."""
    why = why.removeprefix("JSON is malformed: ")
    if not (found := re.search(r"\(byte (\d+)\)$", why)) or b"\n" not in content.rstrip():
        return why
    at = int(found[1])
    line, column = content.count(b"\n", 0, at) + 1, at - content.rfind(b"\n", 0, at)
    return f"{why[: found.start()]}(line {line}, column {column})"


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if {list, dict}.isdisjoint(map(type, level)):
            return
        inner = (value.values() if type(value) is dict else value for value in level if type(value) in (list, dict))
        level = list(chain.from_iterable(inner))
    raise LimitError(_TOO_DEEP)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise UsageError(f"a sketch's fields cannot hold a {type(value).__name__}: use what JSON can store")


ENCODER = msgspec.json.Encoder(enc_hook=_plain)
