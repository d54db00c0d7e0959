"""A page as PNG. Real size goes in the dpi, and the label in the `Title` text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from sketchwise.core.arrays import Pixels, Points
from sketchwise.core.preview import INK, Frame, paper_for
from sketchwise.core.shapes import Page, Shape
from sketchwise.core.sketch import Picture, Sketch
from sketchwise.formats.curves import distances_along, sampled
from sketchwise.formats.figures import DASH, GAP, Stroke, dashed_and_solid, figures_of, frame_of, polylines

_GREY = 40  # a traced colour whose channels lie within this is a black pen in uneven light
_SHIFT = 4  # OpenCV takes coordinates in sixteenths of a pixel


@dataclass(frozen=True)
class PngSettings:
    """A unit is a pixel, or the page has `dpi` if it has a real size, as far as the other bounds allow."""

    dpi: float = 300
    usual_pen: float = 2  # pixels: the page is enlarged until its median pen is this wide
    least_side: int = 256  # pixels
    most_side: int = 4096  # pixels
    samples: int = 4  # along a pixel's side, for smooth edges
    most_samples: int = 6200  # along the page's side


def write_page(page: Page, file: IO[bytes], settings: PngSettings = PngSettings()) -> None:
    sketch, picture = page.sketch, page.sketch.info.picture
    if picture and not page.shapes and len(page.untouched) == sketch.ink.stroke_count:
        pixels, pixel_size = _tinted(picture, page.sketch), picture.pixel_size
    else:
        pixels, pixel_size = _drawn(page, settings)
    texts = PngInfo()
    texts.add_text("Software", "sketchwise")
    if sketch.label:
        texts.add_text("Title", sketch.label.encode(errors="replace").decode())
    dpi = 25.4 / (sketch.mm_per_unit * pixel_size) if sketch.mm_per_unit else 0
    fits = 1 <= dpi / 0.0254 < 2**31  # PNG holds whole pixels a metre
    Image.fromarray(pixels).save(file, "PNG", pnginfo=texts, dpi=(dpi, dpi) if fits else None, compress_level=3)


def _tinted(picture: Picture, sketch: Sketch) -> Pixels:
    """Return a picture's own pixels, each in the colour of the stroke that was traced through it."""
    raster, colors = picture.raster, [bytes.fromhex((color or INK)[1:7]) for color in sketch.colors]
    if all(max(color) - min(color) < _GREY for color in colors):
        return 255 - raster
    tints = np.zeros((*raster.shape, 3), np.uint8)
    for reach in 3, 1:  # the rims first, so that they do not spill over another stroke
        for points, color, width in zip(sketch.strokes, colors, sketch.widths, strict=True):
            _draw(tints, points / picture.pixel_size - 0.5, color, reach * ((width or 0) / picture.pixel_size + 2))
    return 255 - np.asarray(cv2.multiply(255 - tints, cv2.merge([raster] * 3), scale=1 / 255), np.uint8)


def _drawn(page: Page, settings: PngSettings) -> tuple[Pixels, float]:
    """Return the page's pixels, and the side of one in the page's units."""
    frame = frame_of(page)
    strokes = [stroke for figure in figures_of(page) for stroke in _strokes(figure, frame)]
    scale = _pixels_a_unit(frame, [stroke.width or frame.pen for stroke in strokes], page.sketch.mm_per_unit, settings)
    width, height = math.ceil(frame.width * scale), math.ceil(frame.height * scale)
    samples = max(2, min(settings.samples, settings.most_samples // max(width, height)))

    colors = [bytes.fromhex((stroke.color or INK)[1:]) for stroke in strokes]
    paper = bytes.fromhex(paper_for(stroke.color for stroke in strokes)[1:])
    channels = 1 if all(len(set(color[:3])) == 1 for color in [paper, *colors]) else 3
    canvas = np.empty((height * samples, width * samples, channels), np.uint8)
    cv2.rectangle(canvas, (0, 0), (width * samples, height * samples), tuple(paper), cv2.FILLED)
    for stroke, color in zip(strokes, colors, strict=True):
        points = (stroke.points - (frame.left, frame.top)) * (scale * samples) - 0.5
        _draw(canvas, points, color, max((stroke.width or frame.pen) * scale, 1) * samples)
    return np.asarray(cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA), np.uint8), 1 / scale


def _pixels_a_unit(frame: Frame, pens: list[float], mm_per_unit: float | None, settings: PngSettings) -> float:
    wanted = mm_per_unit * settings.dpi / 25.4 if mm_per_unit else 1
    usual_pen = sorted(pens)[len(pens) // 2] if pens else frame.pen
    scale = max(wanted, settings.usual_pen / usual_pen, settings.least_side / frame.side)
    return min(scale, settings.most_side / frame.side)


def _strokes(figure: Shape | Stroke, frame: Frame) -> list[Stroke]:
    if isinstance(figure, Stroke):
        return [figure]
    dashed, solid = dashed_and_solid(figure)
    pen = max(figure.width or frame.pen, frame.side / 10_000)
    lines = [dash for line in polylines(dashed) for dash in _dashes(line, pen)] + list(polylines(solid))
    return [Stroke(line, figure.color, figure.width) for line in lines]


def _dashes(line: Points, pen: float) -> Iterator[Points]:
    along = distances_along(line)
    for start in np.arange(0, along[-1], (DASH + GAP) * pen):
        end = start + DASH * pen
        corners = along[slice(*along.searchsorted([start, end]))]
        yield sampled(line, [start, *corners, end], along)


def _draw(canvas: Pixels, points: Points, color: bytes, width: float) -> None:
    left, top = np.maximum(points.min(0) - width, 0).astype(int)
    right, bottom = (points.max(0) + width + 1).astype(int)
    region = canvas[top:bottom, left:right]
    # A translucent stroke is drawn solid on a copy and blended once, so it does not darken where it crosses itself.
    layer = region.copy() if len(color) == 4 else region
    line = np.rint((np.concatenate([points[:1], points]) - (left, top)) * (1 << _SHIFT)).astype(np.int32)
    cv2.polylines(layer, [line], False, tuple(color[:3]), max(1, round(width) - 1), cv2.LINE_8, _SHIFT)
    if len(color) == 4:
        cv2.addWeighted(layer, color[3] / 255, region, 1 - color[3] / 255, 0, region)
