"""A page as the drawing writers see it, so that SVG, DXF, PNG and Excalidraw all show the same thing."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Points
from sketchwise.core.pieces import Arc, Ellipse, Line, Piece, Point
from sketchwise.core.preview import Frame
from sketchwise.core.shapes import Arrow, Page, Shape
from sketchwise.formats.curves import rotation

DASH, GAP = 4, 3  # in pen widths
_DEGREES_A_STEP = 3  # a chord then strays from its arc by 0.03 % of the radius


class Stroke(NamedTuple):
    """Ink that was left as drawn."""

    points: Points
    color: str | None = None
    width: float | None = None
    times: Floats | None = None
    pressures: Floats | None = None


class Box(NamedTuple):
    """A rectangle, turned about its centre by `angle` degrees."""

    center: Point
    width: float
    height: float
    angle: float
    radius: float  # of the corners


def figures_of(page: Page) -> list[Shape | Stroke]:
    """Return the shapes and the untouched strokes in drawing order, so that what lay on top still does."""
    sketch = page.sketch
    strokes = list(zip(sketch.strokes, sketch.colors, sketch.widths, sketch.times, sketch.pressures, strict=True))
    placed: list[tuple[int, Shape | Stroke]] = [(at, Stroke(*strokes[at])) for at in page.untouched]
    placed += [(min(shape.strokes, default=0), shape) for shape in page.shapes]
    return [figure for _, figure in sorted(placed, key=lambda entry: entry[0])]


def frame_of(page: Page) -> Frame:
    """Return the frame round all that the page shows."""
    strokes, widths = page.sketch.strokes, page.sketch.widths
    lines = [strokes[at] for at in page.untouched] + [line for shape in page.shapes for line in polylines(shape.pieces)]
    return Frame.around(lines or strokes, [widths[at] for at in page.untouched] + [s.width for s in page.shapes])


def dashed_and_solid(shape: Shape) -> tuple[Sequence[Piece], Sequence[Piece]]:
    """Part a shape's pieces by how they are drawn. A dashed arrow's head is solid."""
    count = (shape.shaft_count if isinstance(shape, Arrow) else len(shape.pieces)) if shape.dashed else 0
    return shape.pieces[:count], shape.pieces[count:]


def polylines(pieces: Iterable[Piece]) -> Iterator[Points]:
    """Yield points along each unbroken run of the pieces."""
    run: list[Points] = []
    for piece in pieces:
        sweep = abs(piece.sweep) if isinstance(piece, Arc) else 360 if isinstance(piece, Ellipse) else 0
        points = piece.outline(max(1, math.ceil(sweep / _DEGREES_A_STEP)) + 1)
        if isinstance(piece, Arc | Line):
            points[[0, -1]] = piece.start, piece.end
        if run and not np.array_equal(run[-1][-1], points[0]):
            yield np.concatenate(run)
            run = []
        run.append(points[1:] if run and len(points) > 1 else points)
    if run:
        yield np.concatenate(run)


def box_of(shape: Shape) -> Box | None:
    """Return the rectangle that the shape's pieces trace, or None if they trace anything else."""
    sides = [np.subtract(piece.end, piece.start) for piece in shape.pieces if isinstance(piece, Line)]
    if shape.kind not in ("rectangle", "rounded-rectangle") or not sides:
        return None
    x, y = max(sides, key=lambda side: side @ side)
    angle = round((math.degrees(math.atan2(y, x)) + 45) % 90 - 45, 12)
    upright = np.concatenate([piece.outline(5) for piece in shape.pieces]) @ rotation(-angle)
    middle, half = (upright.min(0) + upright.max(0)) / 2, np.ptp(upright, axis=0) / 2
    radius = next((piece.radii[0] for piece in shape.pieces if isinstance(piece, Arc)), 0.0)
    beyond = np.abs(upright - middle) - half + radius
    distance = np.hypot(*np.maximum(beyond, 0).T) + np.minimum(beyond.max(1), 0) - radius
    if np.abs(distance).max() > 1e-3 * half.max():
        return None
    (center_x, center_y), (width, height) = (middle @ rotation(angle)).tolist(), (2 * half).tolist()
    return Box((center_x, center_y), width, height, angle, float(radius))
