"""Coloured-in drawings: keep the pen lines that lie over or round a fill, and outline a fill that has none."""

from dataclasses import dataclass

import cv2
import numpy as np

from sketchwise.core.arrays import Pixels
from sketchwise.imaging.marks import cover_of
from sketchwise.imaging.masks import HALF, closed, depth_of, grey, opened, quantile, scaled, shrunk, square, strongest
from sketchwise.imaging.paper import Contrast


@dataclass(frozen=True)
class FillSettings:
    """Lengths are shares of the drawing's longer side."""

    patch: float = 0.06  # a fill holds a square of this side
    density: float = 0.7  # of which this share is coloured
    grain: float = 0.016  # the widest gap in crayon
    widest_pen: float = 0.05
    pen_contrast: float = 0.25  # a pen line takes at least this share of the light that the fill leaves
    pen_lead: int = 30  # and is this many levels darker than the usual fill
    stray: float = 0.035  # how far colouring may miss its outline
    outlined: float = 0.6  # a fill needs no outline of its own if this share of its edge has a pen line near it
    crayon_patch: float = 0.14  # grainy colour with no pen is one area, not many lines, from this width
    outline: float = 0.006  # the width of the line that is put round a fill


SETTINGS = FillSettings()


def lines_of(cover: Pixels, contrast: Contrast, floor: Pixels) -> Pixels:
    """Return the lines to trace. That is `cover` itself unless some of it is filled in."""
    left, top, width, height = cv2.boundingRect(cover)
    box, side = np.s_[top : top + height, left : left + width], max(width, height)
    if side < 64:
        return cover
    colored = ((contrast.strength[box] >= floor[box]) & (cv2.dilate(cover[box], square(5)) > 0)).view(np.uint8)
    patch = max(SETTINGS.patch * side, 9)
    if cv2.blur(shrunk(colored * 255, int(3 * side / patch))[0], (3, 3)).max() < 255 * SETTINGS.density:
        return cover
    areas = _areas(colored, patch, side)
    if not areas.any():
        return cover
    pixels = ~contrast.pixels[box] if contrast.is_light_ink else contrast.pixels[box]
    pen = _pen_lines(pixels, areas, colored, side)
    lines = cover.copy()
    near_pen = cv2.dilate((pen >= HALF).view(np.uint8), square(2 * SETTINGS.stray * side))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(areas)
    for label in range(1, count):
        reach = int(2 * SETTINGS.stray * side)
        x, y, across, down = stats[label, :4].tolist()
        part = np.s_[max(y - reach, 0) : y + down + reach, max(x - reach, 0) : x + across + reach]
        area = (labels[part] == label).view(np.uint8)
        if (pen[part] >= HALF)[cv2.dilate(area, square(5)) > 0].sum() > 0.1 * side:
            _keep_pen(lines[box][part], area, pen[part], near_pen[part], side)
        else:
            _keep_area(lines[box][part], area, pixels[part], contrast.noise is None, side)
    return lines if lines.max() >= HALF else cover


def _areas(colored: Pixels, patch: float, side: int) -> Pixels:
    """Return the filled areas, with the gaps in their grain closed."""
    dense = cv2.blur(colored * 255, square(patch).shape, borderType=cv2.BORDER_CONSTANT) >= 255 * SETTINGS.density
    count, labels = cv2.connectedComponents(opened(closed(colored, SETTINGS.grain * side), patch / 2))
    is_fill = np.zeros(count, np.uint8)
    is_fill[labels[dense]] = 1
    is_fill[0] = 0
    return is_fill.take(labels)


def _pen_lines(pixels: Pixels, areas: Pixels, colored: Pixels, side: int) -> Pixels:
    """Return the cover of the lines that are clearly darker than the fills."""
    # Any crayon is bright in some channel, and a pen in none; grey helps to part a coloured pen from a pale fill.
    tone = cv2.addWeighted(strongest(pixels), 0.6, grey(pixels), 0.4, 0)
    tone = cv2.GaussianBlur(tone, (3, 3), 0.6)
    grain, reach = SETTINGS.grain * side, int((SETTINGS.widest_pen + SETTINGS.grain) * side)
    padded = cv2.copyMakeBorder(tone, *[reach] * 4, cv2.BORDER_CONSTANT, value=255)
    beneath = closed(cv2.erode(padded, square(grain)), reach)[reach:-reach, reach:-reach]
    depth = cv2.subtract(beneath, tone)
    is_dark = (depth > np.maximum(scaled(beneath, SETTINGS.pen_contrast), 16)).view(np.uint8)
    darkest = quantile(tone, 0.15, is_dark & cv2.dilate(areas, square(grain)))
    fill = quantile(tone, 0.5, areas & colored & (1 - cv2.dilate(is_dark, square(3))))
    if fill - darkest < SETTINGS.pen_lead or not is_dark.any():
        return np.zeros_like(tone)
    is_pen = is_dark & (tone < darkest + 0.55 * (fill - darkest))
    strength = cv2.subtract(np.minimum(beneath, fill), tone) * cv2.dilate(is_pen, square(3))
    return cover_of(strength, np.full_like(tone, (fill - darkest) // 4), blurred=True)


def _edge(area: Pixels, side: int) -> Pixels:
    width = max(SETTINGS.outline * side, 2)
    return area - cv2.erode(area, square(2 * width), borderValue=0)


def _keep_pen(lines: Pixels, area: Pixels, pen: Pixels, near_pen: Pixels, side: int) -> None:
    zone = cv2.dilate(area, square(2 * SETTINGS.stray * side))
    edge = _edge(area, side)
    bare = edge & (1 - near_pen)
    is_outlined = bare.sum() <= (1 - SETTINGS.outlined) * edge.sum()
    if not is_outlined:  # lines of other colours may start at its edge
        zone = cv2.dilate(area, square(SETTINGS.grain * side))
    np.copyto(lines, pen, where=zone.view(bool))
    if not is_outlined:
        lines[(edge & (1 - cv2.dilate((pen >= HALF).view(np.uint8), square(SETTINGS.grain * side)))) > 0] = 255


def _keep_area(lines: Pixels, area: Pixels, pixels: Pixels, is_digital: bool, side: int) -> None:
    """Leave a fill with no pen for the tracer to tell from a fat marker, unless it has grain or two colours."""
    if 2 * depth_of(np.pad(area, 1)).max() < SETTINGS.crayon_patch * side:
        return
    inner = cv2.erode(area, square(SETTINGS.grain * side), borderValue=0)
    is_colored = pixels.ndim == 3 and quantile(cv2.subtract(strongest(pixels), grey(pixels)), 0.5, inner) > 16
    if is_digital and cv2.mean(lines, inner)[0] > 240:
        borders = cv2.Canny(pixels, 80, 160) & cv2.erode(area, square(7), borderValue=0)
        if cv2.countNonZero(borders) > SETTINGS.crayon_patch * side and is_colored:
            lines[area > 0] = 0
            lines[(_edge(area, side) | cv2.dilate(borders, square(3))) > 0] = 255
    elif is_colored or not is_digital:
        lines[area > 0] = 255
