"""From a picture in memory to a sketch: sheet, paper, ruling, marks and fills, in that order."""

import math
from functools import partial
from os import PathLike
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sketchwise.core.arrays import Pixels
from sketchwise.core.errors import InputError, NoInkError
from sketchwise.core.sketch import Picture, Sketch
from sketchwise.core.sparse import SparseRaster
from sketchwise.imaging import marks, paper
from sketchwise.imaging.decoding import Decoded, decode, image_of
from sketchwise.imaging.fills import lines_of
from sketchwise.imaging.masks import between_corners, scaled, square
from sketchwise.imaging.paper import Contrast
from sketchwise.imaging.perspective import Margins, Sheet, straightened
from sketchwise.imaging.ruled import find_ruling
from sketchwise.imaging.sheet import SETTINGS as SHEET
from sketchwise.imaging.sheet import find_sheet, is_a_fill
from sketchwise.imaging.surround import margins_of_photo, without_drop_shadow, without_surround
from sketchwise.imaging.tracing import trace

SCAN_TILT = math.radians(3)  # a sheet that leans more than this was not on a scanner
LEAST_PHOTO_SIDE = 16  # pixels; on a narrower strip, grain cannot be told from ink


def sketch_of_image(image: Image.Image | NDArray[Any], *, mm_per_pixel: float | None = None) -> Sketch:
    """Find the ink in a Pillow image, or in an array of grey, RGB or RGBA pixels. Raises `NoInkError` if it is blank.

    >>> page = np.full((120, 200), 255, np.uint8)
    >>> page[58:63, 20:180] = 0
    >>> sketch = sketch_of_image(page)
    >>> len(sketch.strokes), sketch.colors, sketch.widths
    (1, ('#000000',), (5.0,))
    """
    if isinstance(image, str | bytes | PathLike):
        raise InputError("expected a Pillow image or an array: open a file with sw.read(path)")
    if mm_per_pixel is not None and not 0 < mm_per_pixel < math.inf:
        raise InputError(f"mm_per_pixel must be a positive number, not {mm_per_pixel}")
    decoded = decode(image if isinstance(image, Image.Image) else image_of(np.asarray(image)))
    return sketch_of_decoded(decoded, None).replace(mm_per_unit=mm_per_pixel)


def sketch_of_raster(raster: Pixels) -> Sketch:
    """Wrap ink that is clean already: 0 is paper and 255 is ink. Raises `NoInkError` if it is blank."""
    raster = np.ascontiguousarray(raster)
    if (peak := int(raster.max())) < marks.SETTINGS.least_contrast:
        raise marks.no_ink()
    lines = SparseRaster.of(marks.cover_of(raster, np.full_like(raster, peak // 5)))
    return Sketch.of_picture(Picture(SparseRaster.of(raster), partial(trace, lines, None, 1.0)))


def sketch_of_decoded(decoded: Decoded, mm_per_pixel: float | None) -> Sketch:
    """`mm_per_pixel` is what the file claims. It is dropped if the picture is plainly a photo."""
    sheet, contrast = _on_paper(decoded)
    ruling, strength = find_ruling(contrast) or (None, contrast.strength)
    contrast = contrast._replace(strength=strength)
    floor, ink = marks.floor_of(strength, contrast.noise)
    cover = marks.cover_of(strength, floor, blurred=contrast.noise is not None)
    cover = marks.without_dirt(cover, strength, ink, contrast.noise, sheet.outside)
    lines = SparseRaster.of(pen := lines_of(cover, contrast, floor))
    shown = lines if pen is cover else SparseRaster.of(cover)
    levels = scaled(strength.take(shown.places), 255 / ink)
    cores = (cv2.dilate if contrast.is_light_ink else cv2.erode)(contrast.pixels, square(3))  # edges are half paper
    colors = np.asarray(cores, np.uint8).reshape(strength.size, -1).take(lines.places, axis=0)

    size = decoded.pixel_size
    picture = Picture(
        _with_margins(shown._replace(levels=levels), sheet.margins),
        partial(trace, _with_margins(lines, sheet.margins), colors, size),
        None if sheet.to_photo is None else between_corners(sheet.to_photo, size),
        size,
        None if ruling is None else (ruling + sheet.margins[2::-2]) * size,
    )
    return Sketch.of_picture(picture, mm_per_pixel if contrast.is_lit_like_a_scan and sheet.tilt < SCAN_TILT else None)


def _check_side(pixels: Pixels, least: int) -> None:
    if min(pixels.shape[:2]) < least:
        raise NoInkError("no ink: the picture is too small or too narrow to hold a drawing")


def _on_paper(decoded: Decoded) -> tuple[Sheet, Contrast]:
    pixels, alpha = decoded.pixels, decoded.alpha
    _check_side(pixels, 5)  # OpenCV takes a smaller array for one pixel's channels
    if alpha is not None:
        if paper.is_ink_alone(pixels, alpha, decoded.pixel_size > 1):
            return Sheet(pixels), Contrast(alpha, alpha, None, pixels)
        window = without_drop_shadow(pixels, alpha)
        pixels = paper.flattened(pixels, alpha) if window is None else window

    color = paper.flat_color(pixels)
    flat = None if color is None else paper.against_flat(pixels, color)
    if flat is not None and (margins := margins_of_photo(flat)):
        return _within(decoded._replace(pixels=pixels, alpha=None), margins)
    if color is None or flat is None or paper.is_shaded(flat):
        edges = find_sheet(pixels)
    else:
        # Only a pale page on a darker ground is a sheet here, as in a screenshot. The reverse is a fill.
        may_hold_one = color.min() < 250 and cv2.countNonZero(flat.strength) > SHEET.least_area * flat.strength.size
        edges = find_sheet(pixels, only_light=True) if may_hold_one else None
        if edges is None or len(edges) < 3 or is_a_fill(edges, pixels, flat.strength):
            if (canvas := without_surround(pixels)) is not None:
                return _on_paper(decoded._replace(pixels=canvas, alpha=None))
            return Sheet(pixels), flat
    if edges is None:
        _check_side(pixels, LEAST_PHOTO_SIDE)
        return Sheet(pixels), paper.against_lit(pixels)

    sheet = straightened(pixels, edges, decoded.focal)
    return sheet, paper.against_lit(sheet.pixels, sheet.outside)


def _within(decoded: Decoded, margins: Margins) -> tuple[Sheet, Contrast]:
    """`_on_paper` for the photo inside the margins, with results that lead back to the whole picture."""
    top, bottom, left, right = margins
    inner = np.ascontiguousarray(decoded.pixels[top : -bottom or None, left : -right or None])
    sheet, contrast = _on_paper(decoded._replace(pixels=inner, focal=None))
    if sheet.to_photo is None:
        return sheet._replace(margins=tuple(np.add(sheet.margins, margins).tolist())), contrast
    return sheet._replace(to_photo=np.array([[1, 0, left], [0, 1, top], [0, 0, 1]]) @ sheet.to_photo), contrast


def _with_margins(raster: SparseRaster, margins: Margins) -> SparseRaster:
    if not any(margins):
        return raster
    (top, bottom, left, right), (height, width) = margins, raster.shape
    places = raster.places + (raster.places // width) * (left + right) + top * (left + width + right) + left
    return SparseRaster((top + height + bottom, left + width + right), places, raster.levels)
