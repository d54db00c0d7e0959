"""What the readers of SVG and whiteboard files share: CSS colours, typed JSON, and gathering strokes into a sketch."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
import numpy as np

from sketchwise.core.checking import hex_color
from sketchwise.core.errors import InputError, NoInkError
from sketchwise.core.preview import INK
from sketchwise.core.sketch import Sketch
from sketchwise.formats.curves import check_points
from sketchwise.formats.figures import Stroke

T = TypeVar("T")
TEXT, PICTURES, FILLS, DASHES = "typed text", "embedded pictures", "fills (outlines are kept)", "dash patterns"
_FUNCTION = re.compile(r"(rgb|hsl)a?\(\s*([\d.]+)(%|deg|)[\s,]+([\d.]+)%?[\s,]+([\d.]+)%?(?:[\s,/]+([\d.]+)(%?))?\s*\)")


@lru_cache(1024)
def css_color(text: str, opacity: float = 1, unknown: str = INK) -> str | None:
    """Spell a colour as "#rrggbb" or "#rrggbbaa": None if it cannot be seen, and `unknown` if it cannot be read.

    >>> css_color("rgb(100%, 50.2%, 0%)"), css_color("rgb(0 0 255 / 0.5)"), css_color("red", 0), css_color("none")
    ('#ff8000', '#0000ff80', None, None)
    """
    text = text.strip().lower()
    if text in ("none", "transparent", ""):
        return None
    try:
        if found := _FUNCTION.fullmatch(text):
            kind, first, unit, second, third, alpha, percent = found.groups()
            opacity *= min(float(alpha or 1) / (100 if percent else 1), 1)
            levels = (round(min(float(level) * (2.55 if unit else 1), 255)) for level in (first, second, third))
            text = f"hsl({first},{second}%,{third}%)" if kind == "hsl" else "#" + bytes(levels).hex()
        color = text if re.fullmatch("#[0-9a-f]{6}", text) else hex_color(text)
    except (ValueError, OverflowError):
        color = unknown
    level = round(int(color[7:] or "ff", 16) * min(max(opacity, 0), 1))
    return None if level == 0 else color[:7] if level == 255 else f"{color[:7]}{level:02x}"


def typed(value: Any, kind: type[T]) -> T:
    """Return parsed JSON as a `msgspec.Struct` or the like, or say which field is wrong."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as fault:
        raise InputError(str(fault)) from None


@contextmanager
def placed(place: str) -> Iterator[None]:
    """Put the place in the file before the message of any `InputError`."""
    try:
        yield
    except InputError as fault:
        raise type(fault)(f"{place}: {fault}") from None


def gathered(strokes: Iterable[Stroke]) -> list[Stroke]:
    """Return the strokes that have points, and stop as soon as there are more than a sketch may hold."""
    found, count = [], 0
    with np.errstate(all="ignore"):  # numbers that overflow are refused when the sketch is built
        for stroke in strokes:
            check_points(count := count + len(stroke.points))
            if len(stroke.points):
                found.append(stroke)
    return found


def sketch_of(strokes: list[Stroke], **info: Any) -> Sketch:
    if not strokes:
        raise NoInkError("no ink: it has no visible lines or shapes")
    points, colors, widths, times, pressures = zip(*strokes, strict=True)
    return Sketch(points, colors=colors, widths=widths, times=times, pressures=pressures, **info)
