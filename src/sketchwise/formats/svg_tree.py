"""Walks an SVG document and yields what it paints. References are followed only to elements of the same file."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.limits import MAX_COORDINATE, MAX_NESTING, MAX_SVG_COPIES
from sketchwise.core.preview import INK
from sketchwise.formats import curves, marks
from sketchwise.formats.sources import Source
from sketchwise.formats.svg_geometry import (
    IDENTITY,
    Contour,
    contours_of,
    fitted,
    length_of,
    matrix,
    transform_of,
    view_box_of,
)
from sketchwise.formats.svg_style import MARKERS, Sheet, Style

_SVG, _XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}"
_SHAPES = "path", "polyline", "polygon", "line", "rect", "circle", "ellipse"
_NOT_INK = {"text": marks.TEXT, "flowRoot": marks.TEXT, "foreignObject": marks.TEXT, "image": marks.PICTURES}
_URL = re.compile(r"""url\(\s*+["']?#([^"')\s]++)""")


class Painted(NamedTuple):
    """One shape, in the coordinates of the root's viewBox. A colour is None if it cannot be seen."""

    element: Element
    contours: list[Contour]
    stroke: str | None
    width: float
    fill: str | None
    even_odd: bool
    style: Style


class _Context(NamedTuple):
    style: Style
    transform: Floats
    viewport: tuple[float, float]
    opacity: float = 1
    depth: int = 0
    copied: bool = False  # reached through `use` or a marker


class Tree:
    def __init__(self, root: Element, source: Source) -> None:
        self.root, self.source, self.sheet = root, source, Sheet(root)
        self.ids = {element.get("id"): element for element in reversed(list(root.iter()))}
        self.shapes: dict[Element, list[Contour]] = {}
        self.open: set[Element] = set()
        self.copies = self.points = 0

    def painted(self, transform: Floats, viewport: tuple[float, float]) -> Iterator[Painted]:
        return self._visit(self.root, _Context({}, transform, viewport))

    def _visit(self, element: Element, outer: _Context, size: dict[str, str] | None = None) -> Iterator[Painted]:
        """`size` is given for an element that is referred to, and holds the width and height asked of it."""
        self._count_copy(outer)
        tag, style = element.tag.removeprefix(_SVG), self.sheet.style_of(element, outer.style)
        opacity = outer.opacity * length_of(style.get("opacity"), default=1)
        if style.get("display", "").lower() == "none" or opacity <= 0:
            return
        transform = transform_of(style["transform"]) @ outer.transform if "transform" in style else outer.transform
        inner = _Context(style, transform, outer.viewport, min(opacity, 1), outer.depth + 1, outer.copied)
        if tag in _SHAPES:
            if style.get("visibility", "").lower() not in ("hidden", "collapse"):
                yield from self._shape(element, tag, inner)
        elif tag in _NOT_INK:
            self.source.left_out(_NOT_INK[tag])
        elif tag == "use":
            address = (element.get("href") or element.get(f"{_XLINK}href", "")).strip()
            if not address.startswith("#"):
                self.source.left_out("what it refers to in other files")
            elif (target := self.ids.get(address[1:])) is not None:
                asked = {name: value for name, value in element.items() if name in ("width", "height")}
                moved = self._moved(element.attrib, inner)._replace(copied=True)
                yield from self._referred(target, self._visit(target, moved, asked))
        elif tag in ("g", "a", "svg", "switch") or (tag == "symbol" and size is not None):
            if tag in ("svg", "symbol") and element is not self.root:
                inner = self._framed(element.attrib | (size or {}), inner)
            for child in element:
                if tag != "switch" or not child.get("requiredExtensions"):
                    yield from self._visit(child, inner)
                    if tag == "switch":
                        break

    def _count_copy(self, context: _Context) -> None:
        self.copies += context.copied
        if self.copies > MAX_SVG_COPIES:
            raise LimitError(f"its `use` and markers are past the limit of {MAX_SVG_COPIES:,} copied elements")
        if context.depth > MAX_NESTING:
            raise LimitError(f"its references are nested past the limit of {MAX_NESTING} levels")

    def _referred(self, target: Element, painted: Iterator[Painted]) -> Iterator[Painted]:
        if target not in self.open:  # an element that refers to itself is drawn once
            self.open.add(target)
            yield from painted
            self.open.remove(target)

    def _moved(self, given: dict[str, str], context: _Context) -> _Context:
        x, y = (length_of(given.get(name), whole) for name, whole in zip("xy", context.viewport, strict=True))
        return context._replace(transform=matrix(x=x, y=y) @ context.transform)

    def _framed(self, given: dict[str, str], context: _Context) -> _Context:
        across, down = context.viewport
        width, height = length_of(given.get("width"), across, across), length_of(given.get("height"), down, down)
        context = self._moved(given, context)
        if not (box := view_box_of(given.get("viewBox"))):
            return context._replace(viewport=(width, height))
        transform = fitted(box, width, height, given.get("preserveAspectRatio", "")) @ context.transform
        return context._replace(transform=transform, viewport=(box[2], box[3]))

    def _shape(self, element: Element, tag: str, context: _Context) -> Iterator[Painted]:
        style, ((a, b, _), (c, d, _), _) = context.style, context.transform.tolist()
        width = length_of(style.get("stroke-width"), math.hypot(*context.viewport) / 2**0.5, 1)
        stroke = self._paint("stroke", "none", context) if width > 0 else None
        fill = self._paint("fill", "black", context) if tag != "line" else None
        if not (stroke or fill) or not (scale := math.sqrt(abs(a * d - b * c))):
            return
        try:
            if (own := self.shapes.get(element)) is None:
                own = self.shapes[element] = contours_of(tag, element.attrib, context.viewport)
            self.points += sum(len(contour.points) for contour in own)
            self.copies += context.copied * (len(own) - 1)
            curves.check_points(self.points)
            contours = own
            if context.transform.tolist() != IDENTITY.tolist():
                contours = [
                    Contour(line @ context.transform[:2, :2] + context.transform[2, :2], bent) for line, bent in own
                ]
            if not all(np.abs(contour.points).max() <= MAX_COORDINATE for contour in contours):
                raise InputError(f"it has a coordinate that is not a number within ±{MAX_COORDINATE:g}")
        except InputError as fault:
            name = f'id="{element.get("id", "")[:40]}"' if element.get("id") else f"number {len(self.shapes) + 1}"
            raise type(fault)(f"shape {name}, a <{tag}>: {fault}") from None
        if contours:
            scale = 1 if style.get("vector-effect") == "non-scaling-stroke" else scale
            yield Painted(element, contours, stroke, width * scale, fill, style.get("fill-rule") == "evenodd", style)
            if tag not in ("rect", "circle", "ellipse"):
                yield from self._markers(own, width, context)

    def _paint(self, name: str, default: str, context: _Context) -> str | None:
        paint = context.style.get(name, default)
        if paint.startswith("url("):  # a gradient gives its first colour; a pattern, such as a grid, is not ink
            server = self._target(paint)
            if server is not None and server.tag.endswith("pattern") and name == "fill":
                return None
            stop = None if server is None else server.find("*")
            paint = paint.partition(")")[2] if stop is None else self.sheet.style_of(stop, {}).get("stop-color", "")
        if paint.lower() == "currentcolor":
            paint = context.style.get("color", "")
        opacity = context.opacity * length_of(context.style.get(f"{name}-opacity"), default=1)
        # Unreadable fills and pens get different colours, or the ink would be taken for an eraser on its background.
        unknown = INK if name == "stroke" else "#000000"
        return marks.css_color(context.style.get(paint, paint) or "black", opacity, unknown)

    def _target(self, reference: str | None) -> Element | None:
        return self.ids.get(found[1]) if reference and (found := _URL.match(reference)) else None

    def _markers(self, contours: list[Contour], width: float, context: _Context) -> Iterator[Painted]:
        """Yield the arrowheads at a line's two ends."""
        for name, line in (MARKERS[0], contours[0].points), (MARKERS[2], contours[-1].points[::-1]):
            if (marker := self._target(context.style.get(name))) is None:
                continue
            orient = marker.get("orient", "0")
            inward = line[(line != line[0]).any(1).argmax()] - line[0]
            x, y = inward if name == MARKERS[0] and orient == "auto" else -inward
            angle = math.degrees(math.atan2(y, x)) if orient.startswith("auto") else length_of(orient)
            scale = 1 if marker.get("markerUnits") == "userSpaceOnUse" else width
            if box := view_box_of(marker.get("viewBox")):
                size = (length_of(marker.get(side), default=3) for side in ("markerWidth", "markerHeight"))
                scale *= fitted(box, next(size), next(size), "")[0, 0]
            anchored = matrix(x=-length_of(marker.get("refX")), y=-length_of(marker.get("refY")))
            transform = anchored @ matrix(*curves.rotation(angle).ravel() * scale, *line[0]) @ context.transform
            paints = {f"context-{paint}": context.style.get(paint, "none") for paint in ("stroke", "fill")}
            style = self.sheet.style_of(marker, paints)
            inner = context._replace(style=style, transform=transform, copied=True)
            yield from self._referred(marker, (found for child in marker for found in self._visit(child, inner)))
