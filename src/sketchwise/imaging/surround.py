"""What a screen or an editor puts round a canvas or a photo: bars, margins, turned corners, a drop shadow."""

from dataclasses import dataclass

import cv2
import numpy as np

from sketchwise.core.arrays import Pixels
from sketchwise.imaging.masks import depth_of, like, quantile, rim, square, strongest, weakest
from sketchwise.imaging.paper import Contrast, against_flat, flat_color
from sketchwise.imaging.perspective import Margins


@dataclass(frozen=True)
class SurroundSettings:
    least_side: int = 100  # pixels; in a smaller picture a pen is as wide as a bar
    pale: int = 200  # level, in every channel; a darker canvas must be grey, and its surround not pale
    step: int = 12  # levels by which the surround differs from it
    rim: float = 0.15  # the least share of the picture's edge that the surround takes
    least_area: float = 0.2  # of the canvas, as a share of the picture
    convex: float = 0.98  # the share of its hull that the canvas fills, ink included
    straight: float = 2.5  # pixels by which its sides may bow; a hand's are not so straight
    solid: float = 0.9  # the share of the surround that is unlike the canvas; a line has more paper beyond it
    clear: float = 0.05  # the canvas has ink this far inside it, as a share of the picture's shorter side
    chroma: int = 30  # levels between the channels from which a band has a colour, and is sky or grass
    wide: float = 2.0  # the surround is at least this many pens wide, or it is a line of a tightly cropped drawing
    least_photo: float = 0.1  # the least share of the picture that a photo between margins takes
    grain_step: int = 9  # pixels, more than a block of JPEG
    same: float = 0.7  # in a photo, less than this share of the pixels equal the one that far away
    inset: int = 4  # pixels at a photo's edge that are blended with the margin
    shadow: float = 0.05  # the least share of the picture that a drop shadow takes


SETTINGS = SurroundSettings()


def margins_of_photo(flat: Contrast) -> Margins | None:
    """Return the margins if all but the flat ground is one upright photo, as when one is pasted on a page."""
    marked = (flat.strength > SETTINGS.step).view(np.uint8)
    left, top, width, height = cv2.boundingRect(marked)
    if min(width, height) < SETTINGS.least_side or width * height < SETTINGS.least_photo * marked.size:
        return None
    inset = SETTINGS.inset
    box = np.s_[top + inset : top + height - inset, left + inset : left + width - inset]
    if rim(marked[box]).mean() < SETTINGS.convex or not _has_grain(flat.strength[box]):
        return None
    return box[0].start, marked.shape[0] - box[0].stop, box[1].start, marked.shape[1] - box[1].stop


def without_surround(pixels: Pixels) -> Pixels | None:
    """Return a digital picture with its surround painted in the canvas's colour, or None if it has none."""
    height, width = pixels.shape[:2]
    if min(height, width) < SETTINGS.least_side or rim(pixels).min() > 255 - SETTINGS.step:
        return None
    color = flat_color(pixels[height // 4 : -height // 4, width // 4 : -width // 4])
    if color is None or (color.min() < SETTINGS.pale and np.ptp(color) > SETTINGS.chroma):
        return None
    marked = (against_flat(pixels, color).strength > SETTINGS.step).view(np.uint8)
    if rim(marked).mean() < SETTINGS.rim or (canvas := _canvas(marked)) is None:
        return None
    if cv2.mean(marked, 1 - canvas)[0] < SETTINGS.solid:
        return None
    inside = cv2.erode(canvas, square(5))  # its edge is soft, or has JPEG's ripples
    middle = cv2.erode(canvas, square(2 * SETTINGS.clear * min(height, width)))
    if cv2.countNonZero(marked & middle) < min(height, width):  # then the rest is the drawing
        return None
    pens = depth_of(marked & inside)
    is_wide = depth_of(marked & ~canvas).max() >= SETTINGS.wide * 2 * np.quantile(pens[pens > 0], 0.9)
    if not is_wide or quantile(strongest(pixels) - weakest(pixels), 0.75, 1 - canvas) > SETTINGS.chroma:
        return None
    if color.min() < SETTINGS.pale <= quantile(weakest(pixels), 0.5, 1 - canvas):  # a dark fill on the page
        return None
    return np.where(like(inside, pixels), pixels, color)


def without_drop_shadow(pixels: Pixels, alpha: Pixels) -> Pixels | None:
    """`without_surround` for a window that was captured with its shadow, on a clear ground."""
    is_soft = (alpha > 0) & (alpha < 255)
    if is_soft.mean() < SETTINGS.shadow or quantile(strongest(pixels), 0.9, is_soft.view(np.uint8)) > SETTINGS.step:
        return None
    return without_surround(pixels * like((alpha == 255).view(np.uint8), pixels))


def _has_grain(levels: Pixels) -> bool:
    """Tell a photo from flat fills and gradients, in which pixels some way apart are the same in one direction."""
    samples = levels[:: SETTINGS.grain_step, :: SETTINGS.grain_step]
    return all(np.mean(rows[1:] == rows[:-1]) < SETTINGS.same for rows in (samples, samples.T))


def _canvas(marked: Pixels) -> Pixels | None:
    """Return a mask of the largest unmarked area with all that it encloses, if it is convex with straight sides."""
    contours = cv2.findContours(1 - marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not contours:
        return None
    hull = cv2.convexHull(outline := max(contours, key=cv2.contourArea))
    if cv2.contourArea(outline) < max(SETTINGS.convex * cv2.contourArea(hull), SETTINGS.least_area * marked.size):
        return None
    if len(cv2.approxPolyDP(hull, SETTINGS.straight, True)) > 8:  # a turned box, cut by the picture's edges
        return None
    cv2.fillConvexPoly(canvas := np.zeros_like(marked), hull, 1)
    return canvas
