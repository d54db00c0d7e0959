"""The one renderer: sketches as the small square pictures that networks, features and reports are made from."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, Pixels, Points
from sketchwise.core.errors import UsageError
from sketchwise.core.ink import Ink
from sketchwise.core.jit import inner, kernel
from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Sketch


@dataclass(frozen=True)
class RenderSettings:
    """How to draw. Each sketch is centred and scaled to fit, and keeps its proportions."""

    size: int = 64  # pixels a side
    pen: float = 0.022  # the pen's width, as a share of the side
    margin: float = 0.05  # left blank at each edge, as a share of the side
    motion: bool = False  # three more channels: how far through the drawing, and the pen's direction in x and y
    pixels: bool = False  # show a picture's own pixels, fills and all, in place of its centrelines

    def __post_init__(self) -> None:
        if not (self.size >= 1 and 0 < self.pen <= 1 and 0 <= self.margin < 0.5):
            raise UsageError(f"size must be at least 1, pen from 0 to 1 and margin from 0 to 0.5, unlike {self}")

    @property
    def channels(self) -> int:
        return 4 if self.motion else 1


def render(sketches: Sketch | Iterable[Sketch], settings: RenderSettings) -> Pixels:
    """Return (sketches, size, size, channels), where 0 is paper and 255 is ink.

    The motion channels are blank for a sketch that has no drawing order.
    """
    sketches = as_batch(sketches)
    as_pixels = np.array([settings.pixels and info.picture is not None for info in sketches.infos], bool)
    if not as_pixels.any():
        return render_ink(sketches.ink, sketches.ordered, settings)
    canvases = np.zeros((len(sketches), settings.size, settings.size, settings.channels), np.uint8)
    canvases[~as_pixels] = render(sketches[~as_pixels], settings)
    for canvas, info in zip(canvases, sketches.infos, strict=True):
        if info.picture:
            _paste(info.picture.raster, canvas[..., 0], settings.margin)
    return canvases


def render_ink(ink: Ink, ordered: Flags, settings: RenderSettings) -> Pixels:
    """`render` for bare strokes, such as augmented ones."""
    canvases = np.zeros((len(ink), settings.size, settings.size, settings.channels), np.uint8)
    fitted = settings.size * (1 - 2 * settings.margin)
    _draw(ink.points, ink.stroke_starts, ink.sketch_starts, ordered, fitted, settings.size * settings.pen / 2, canvases)
    return canvases


def _paste(raster: Pixels, canvas: Pixels, margin: float) -> None:
    import cv2

    left, top, width, height = cv2.boundingRect((raster > raster.max() // 4).view(np.uint8))
    scale = len(canvas) * (1 - 2 * margin) / max(width, height)
    across, down = max(1, round(width * scale)), max(1, round(height * scale))
    x, y = (len(canvas) - across) // 2, (len(canvas) - down) // 2
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    ink = raster[top : top + height, left : left + width]
    canvas[y : y + down, x : x + across] = cv2.resize(ink, (across, down), interpolation=how)


@kernel
def _draw(
    points: Points, stroke_starts: Indexes, sketch_starts: Indexes, ordered: Flags, fitted: float, radius: float,
    canvases: Pixels,
) -> None:  # fmt: skip
    size = canvases.shape[1]
    cover = np.empty((size, size), np.float32)
    for sketch in range(len(canvases)):
        strokes = range(sketch_starts[sketch], sketch_starts[sketch + 1])
        left = top = math.inf
        right = bottom = -math.inf
        length = 0.0
        for stroke in strokes:
            for i in range(stroke_starts[stroke], stroke_starts[stroke + 1]):
                x, y = points[i, 0], points[i, 1]
                left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
                if i > stroke_starts[stroke]:
                    length += math.sqrt((x - points[i - 1, 0]) ** 2 + (y - points[i - 1, 1]) ** 2)
        scale = fitted / max(right - left, bottom - top, 1e-150)
        middle_x, middle_y, centre = (left + right) / 2, (top + bottom) / 2, (size - 1) / 2
        length = max(length * scale, 1e-9)
        motion = canvases.shape[3] > 1 and ordered[sketch]
        cover.fill(0)
        along = 0.0
        for stroke in strokes:
            first, last = stroke_starts[stroke], stroke_starts[stroke + 1] - 1
            x = from_x = (points[first, 0] - middle_x) * scale + centre
            y = from_y = (points[first, 1] - middle_y) * scale + centre
            from_along = along
            for i in range(min(first + 1, last), last + 1):
                next_x, next_y = (points[i, 0] - middle_x) * scale + centre, (points[i, 1] - middle_y) * scale + centre
                along += math.sqrt((next_x - x) ** 2 + (next_y - y) ** 2)
                x, y = next_x, next_y
                # One point for each pixel travelled, so that dense, jittery input looks like simplified input.
                if i == last or int(along) > int(from_along):
                    progress = (from_along / length, along / length)
                    _segment(from_x, from_y, x, y, radius, motion, progress, cover, canvases[sketch])
                    from_x, from_y, from_along = x, y, along


@partial(inner, fastmath=True)
def _segment(
    x0: float, y0: float, x1: float, y1: float, radius: float, motion: bool, progress: tuple[float, float],
    cover: Floats, canvas: Pixels,
) -> None:  # fmt: skip
    """Draw with a round pen. A pixel belongs to the segment that covers it most, and on a tie to the first."""
    reach, edge = radius + 0.5, len(cover) - 1
    dx, dy = x1 - x0, y1 - y0
    inverse = 1 / max(dx * dx + dy * dy, 1e-12)
    heading_x, heading_y = 0.5 + 0.5 * dx * math.sqrt(inverse), 0.5 + 0.5 * dy * math.sqrt(inverse)
    for row in range(max(math.ceil(min(y0, y1) - reach), 0), min(math.floor(max(y0, y1) + reach), edge) + 1):
        enters, leaves = x0, x1
        if abs(dy) > 1:  # only the stretch that passes this row can touch it
            enters = x0 + dx * min(max((row - reach - y0) / dy, 0.0), 1.0)
            leaves = x0 + dx * min(max((row + reach - y0) / dy, 0.0), 1.0)
        first, last = math.ceil(min(enters, leaves) - reach), math.floor(max(enters, leaves) + reach)
        for column in range(max(first, 0), min(last, edge) + 1):
            t = min(max(((column - x0) * dx + (row - y0) * dy) * inverse, 0.0), 1.0)
            covered = min(reach - math.sqrt((column - x0 - t * dx) ** 2 + (row - y0 - t * dy) ** 2), 1.0)
            if covered > cover[row, column] + 1e-4:
                cover[row, column] = covered
                level = 255 * covered
                canvas[row, column, 0] = int(level + 0.5)
                if motion:
                    canvas[row, column, 1] = int(level * (1 - progress[0] - t * (progress[1] - progress[0])) + 0.5)
                    canvas[row, column, 2] = int(level * heading_x + 0.5)
                    canvas[row, column, 3] = int(level * heading_y + 0.5)
