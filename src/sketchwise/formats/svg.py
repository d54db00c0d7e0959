"""SVG drawings, in the coordinates of their viewBox. This module decides which of the painted shapes are ink."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import zip_longest
from xml.etree.ElementTree import Element

import numpy as np

from sketchwise.core.arrays import Floats, Points
from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.limits import MAX_PIXELS
from sketchwise.core.preview import INK, PAPER
from sketchwise.core.sketch import Sketch
from sketchwise.formats import marks, svg_fills
from sketchwise.formats.figures import Stroke
from sketchwise.formats.sources import Source
from sketchwise.formats.svg_erasers import ERASER, erased
from sketchwise.formats.svg_geometry import (
    IDENTITY,
    MM_PER_PIXEL,
    REAL_UNITS,
    fitted,
    length_of,
    matrix,
    numbers_of,
    unit_of,
    view_box_of,
)
from sketchwise.formats.svg_tree import Painted, Tree
from sketchwise.formats.xml_tree import local_name, parse_xml

_BACKGROUND = 0.95  # the share of the page's width and height that a background covers
_SAME_PLACE = 0.06  # how far apart the boxes of a fill and of its edge may be, as a share of their size
_WIDTH_STEP = 1.5  # the most by which a pen's width changes between the pieces of one stroke


def read(source: Source) -> Iterator[Sketch]:
    root = parse_xml(source.read_bytes())
    if local_name(root) != "svg":
        raise InputError(f"not SVG: it starts with <{local_name(root)[:40]}>")
    transform, page, mm_per_unit = _page_of(root)
    tree = Tree(root, source)
    with np.errstate(all="ignore"):  # numbers that overflow are refused, shape by shape
        shapes = list(tree.painted(transform, (page[2], page[3]) if page else (300, 150)))
        ink = _Ink(source, root, shapes, page and [*(np.reshape(page, (2, 2)) @ transform[:2, :2]).ravel()])
        style = tree.sheet.style_of(root, {})
        strokes = ink.strokes(marks.css_color(style.get("background-color") or style.get("background", "")))
    ordered = root.get("data-ordered") != "false" and not ink.traced_pixels
    yield marks.sketch_of(strokes, label=root.get("data-label"), mm_per_unit=mm_per_unit, ordered=ordered)


def _page_of(root: Element) -> tuple[Floats, list[float] | None, float | None]:
    """Return what makes the page's units square, its box if it has one, and its real size if it states one."""
    box, sides = view_box_of(root.get("viewBox")), [root.get("width"), root.get("height")]
    width, height = (length_of(side, whole=0) for side in sides)
    real = any(unit_of(side) in REAL_UNITS for side in sides)
    if not box:
        return IDENTITY, [0, 0, width, height] if min(width, height) > 0 else None, MM_PER_PIXEL if real else None
    width, height = width or height * box[2] / box[3], height or width * box[3] / box[2]
    across, down, _ = fitted(box, width, height, root.get("preserveAspectRatio", "")).diagonal().tolist()
    if not 0 < min(across, down) <= max(across, down) < math.inf:
        return IDENTITY, box, None
    return matrix(d=down / across), box, float(f"{across * MM_PER_PIXEL:.10g}") if real else None


class _Ink:
    def __init__(self, source: Source, root: Element, shapes: list[Painted], page: list[float] | None) -> None:
        self.source, self.root, self.shapes, self.page = source, root, shapes, page
        self.ours = "data-sketchwise" in root.attrib
        self.traced_pixels = 0
        self.solids: deque[Points] = deque(maxlen=64)  # the boxes of the latest filled shapes

    def strokes(self, paper: str | None) -> list[Stroke]:
        shapes = []
        for shape in self.shapes:
            if len(self.shapes) > 1 and self._is_background(shape):
                if (paper := shape.fill) != PAPER:
                    self.source.left_out("coloured backgrounds")
            else:
                shapes.append(shape)
        if not shapes:
            return []
        points = np.concatenate([line for shape in shapes for line, _ in shape.contours])
        side = float(max(np.ptp(points, axis=0).max(), *(self.page or [0] * 4)[2:]))
        # With no background stated, white is the paper's colour unless it is what most of the drawing is drawn in.
        colors = [shape.stroke or shape.fill for shape in shapes]
        if not paper and not self.ours and (2 * colors.count(PAPER) <= len(colors) or any(map(_is_dark, colors))):
            paper = PAPER
        if colors.count(paper) == len(colors):
            paper = None
        strokes = marks.gathered(
            stroke
            for shape, following in zip_longest(shapes, shapes[1:])
            for stroke in self._strokes(shape, following, side, paper)
        )
        if any(stroke.color == ERASER for stroke in strokes):
            self.source.left_out("strokes in the paper's colour, and the ink that they erase")
            strokes = erased(strokes)
        return strokes if self.ours else _rejoined(strokes)

    def _is_background(self, shape: Painted) -> bool:
        if not (shape.fill and shape.stroke in (None, shape.fill) and len(shape.contours) == 1):
            return False
        if not self.page:  # the drawing fills whatever window shows it
            return shape.element.get("width") == shape.element.get("height") == "100%"
        corner, size, points = np.array(self.page[:2]), np.array(self.page[2:]), shape.contours[0].points
        covered = np.minimum(points.max(0), corner + size) - np.maximum(points.min(0), corner)
        boxy = len(points) <= 6 or local_name(shape.element) == "rect"
        return boxy and bool((covered >= _BACKGROUND * size).all())

    def _strokes(self, shape: Painted, following: Painted | None, side: float, paper: str | None) -> Iterator[Stroke]:
        if paper in (shape.stroke, shape.fill) and paper and self._lies_on_a_solid(shape):
            paper = None
        fill = shape.fill
        if fill and shape.stroke and not all(_is_closed(line) for line, _ in shape.contours):
            fill = None  # an open line that was never told `fill="none"`
        # Many programs paint a shape's inside and its edge as two elements.
        edged = bool(not shape.stroke and following and following.stroke and _same_place(shape, following))
        if fill and shape.stroke in (None, fill) and not edged and (lines := self._centrelines(shape, side)):
            yield from (Stroke(line, ERASER if fill == paper else fill, width) for line, width in lines)
            return
        if solid := fill not in (None, paper):
            self.source.left_out(marks.FILLS)
            self.solids.append(_box(shape))
        if shape.stroke and not (solid and shape.stroke == paper):
            if shape.style.get("stroke-dasharray", "none") not in ("none", "0", ""):
                self.source.left_out(marks.DASHES)
            yield from self._pen_lines(shape._replace(stroke=ERASER) if shape.stroke == paper else shape)
        elif solid and not edged:
            yield from (Stroke(line, fill) for line, _ in shape.contours if len(line) > 2)

    def _lies_on_a_solid(self, shape: Painted) -> bool:
        (low, high), solids = _box(shape), np.reshape(self.solids, (-1, 2, 2))
        return bool(((solids[:, 0] <= low) & (high <= solids[:, 1])).all(1).any())

    def _centrelines(self, shape: Painted, side: float) -> list[svg_fills.Centreline]:
        lines, pixels = svg_fills.centrelines(shape.contours, shape.even_odd, side, shape.width if shape.stroke else 0)
        self.traced_pixels += pixels
        if self.traced_pixels > MAX_PIXELS:
            raise LimitError(f"tracing its filled shapes is past the limit of {MAX_PIXELS // 10**6} megapixels")
        return lines

    def _pen_lines(self, shape: Painted) -> Iterator[Stroke]:
        runs = [self._per_point(shape, name) for name in ("data-times", "data-pressures") if self.ours]
        # The pen on the root of our own files stands in for strokes that had none.
        color = None if self.ours and shape.stroke == INK and "stroke" not in shape.element.attrib else shape.stroke
        stand_in = shape.style.get("stroke-width") == self.root.get("stroke-width")
        width = None if self.ours and stand_in and "stroke-width" not in shape.element.attrib else shape.width
        for line, _ in shape.contours:
            dot = len(line) == 2 and (line[0] == line[1]).all()
            line = line[:1] if dot and not (self.ours and "L" in shape.element.get("d", "")) else line
            yield Stroke(line, color, width, *(run if len(run) == len(line) else None for run in runs))

    def _per_point(self, shape: Painted, name: str) -> Floats:
        return np.array(numbers_of(shape.element.get(name, "").replace("null", "nan")))


def _box(shape: Painted) -> Points:
    points = np.concatenate([line for line, _ in shape.contours])
    return np.array([points.min(0), points.max(0)])


def _same_place(shape: Painted, other: Painted) -> bool:
    box = _box(shape)
    return bool(np.abs(box - _box(other)).max() <= _SAME_PLACE * (box[1] - box[0]).max())


def _is_closed(line: Points) -> bool:
    return len(line) > 3 and bool((line[0] == line[-1]).all())


def _is_dark(color: str | None) -> bool:
    return max(bytes.fromhex((color or PAPER)[1:7])) < 96


def _rejoined(strokes: list[Stroke]) -> list[Stroke]:
    """Join up a stroke that was stored as many short pieces, each with its own width, to show pressure."""
    runs: list[list[Stroke]] = []
    for stroke in strokes:
        last = runs[-1][-1] if runs else None
        if (
            last and last.width and stroke.width
            and (last.width != stroke.width or len(runs[-1]) > 1)
            and 1 / _WIDTH_STEP < last.width / stroke.width < _WIDTH_STEP
            and last.color == stroke.color
            and (last.points[-1] == stroke.points[0]).all()
        ):  # fmt: skip
            runs[-1].append(stroke._replace(points=stroke.points[min(1, len(stroke.points) - 1) :]))
        else:
            runs.append([stroke])
    return [run[0] if len(run) == 1 else _joined(run) for run in runs]


def _joined(run: list[Stroke]) -> Stroke:
    width = sum(piece.width or 0 for piece in run) / len(run)
    return Stroke(np.concatenate([piece.points for piece in run]), run[0].color, width)
