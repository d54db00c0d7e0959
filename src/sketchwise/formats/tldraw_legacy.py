"""Files from tldraw 1: a document of pages, whose shapes all have page coordinates and turn about their middles."""

import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, field

from sketchwise.core.arrays import Points
from sketchwise.formats import curves, marks
from sketchwise.formats.figures import Stroke
from sketchwise.formats.sources import Source
from sketchwise.formats.tldraw_paths import geo_lines

_WIDTHS = {"small": 2, "medium": 3.5, "large": 5}
_COLORS = {
    "white": "#f0f1f3", "lightGray": "#c6cbd1", "gray": "#788492", "black": "#1d1d1d", "green": "#36b24d",
    "cyan": "#0e98ad", "blue": "#1c7ed6", "indigo": "#4263eb", "violet": "#7746f1", "red": "#ff2133",
    "orange": "#ff9433", "yellow": "#ffc936",
}  # fmt: skip
_Point = Annotated[list[float], Meta(min_length=2)]


class _Style(Struct, rename="camel"):
    color: str = "black"
    size: str = "small"
    dash: str = "draw"
    is_filled: bool = False


class _Handle(Struct):
    point: _Point


class _Shape(Struct, rename="camel"):
    type: str
    point: _Point
    parent_id: str = ""
    child_index: float = 0
    rotation: float | None = None
    style: _Style = field(default_factory=_Style)
    size: tuple[float, float] = 0, 0
    radius: tuple[float, float] = 0, 0
    points: list[_Point] = []
    handles: dict[str, _Handle] = {}
    decorations: dict[str, str | None] | None = None
    label: str | None = None


class _Page(Struct, rename="camel"):
    shapes: dict[str, _Shape]
    child_index: float = 0


class _Document(Struct):
    pages: dict[str, _Page]


def pages_of(document: Any, source: Source) -> list[Iterator[Stroke]]:
    pages = marks.typed(document, _Document).pages.values()
    return [_strokes(page, source) for page in sorted(pages, key=lambda page: page.child_index)]


def _strokes(page: _Page, source: Source) -> Iterator[Stroke]:
    def depth(shape: _Shape) -> tuple[float, float]:  # groups are one level deep
        return page.shapes.get(shape.parent_id, shape).child_index, shape.child_index

    for shape in sorted(page.shapes.values(), key=depth):
        width, pressures = _WIDTHS.get(shape.style.size, 2), None
        lines = _lines(shape, width)
        if shape.label or shape.type in ("text", "sticky"):
            source.left_out(marks.TEXT)
        if shape.type in ("image", "video"):
            source.left_out(marks.PICTURES)
        if lines and shape.style.is_filled:
            source.left_out(marks.FILLS)
        if lines and shape.style.dash in ("dashed", "dotted"):
            source.left_out(marks.DASHES)
        if shape.type == "draw":
            width = 1 + 1.5 * width
            given = np.array([point[2] if len(point) > 2 else 0.5 for point in shape.points]).clip(0, 1)
            pressures = None if (given == 0.5).all() else given
        for line in lines:
            points = curves.turned(line, shape.rotation or 0, curves.middle_of(lines[0])) + shape.point[:2]
            yield Stroke(points, _COLORS.get(shape.style.color, _COLORS["black"]), width, None, pressures)


def _lines(shape: _Shape, width: float) -> list[Points]:
    if shape.type == "draw" and shape.points:
        return [np.array([point[:2] for point in shape.points])]
    if shape.type in ("rectangle", "triangle"):
        return geo_lines(shape.type, *shape.size)
    if shape.type == "ellipse":
        return [curves.oval(2 * shape.radius[0], 2 * shape.radius[1])]
    if shape.type not in ("arrow", "line") or not {"start", "bend", "end"} <= shape.handles.keys():
        return []
    start, bend, end = (np.array(shape.handles[name].point[:2]) for name in ("start", "bend", "end"))
    straight = math.dist(bend, (start + end) / 2) < 4
    lines = [shaft := np.array([start, end]) if straight else curves.arc_through(start, bend, end)]
    for name, way in ("start", -1), ("end", 1):
        if (shape.decorations or {}).get(name):
            lines += curves.arrowhead(shaft[::way], "open", min(math.dist(start, end) / 3, 8 * width), 30)
    return lines
