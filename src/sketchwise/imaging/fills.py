"""Coloured-in drawings: keep the pen lines that lie over or round a fill, and outline a fill that has none."""

from dataclasses import dataclass

import cv2
import numpy as np

from sketchwise.core.arrays import Pixels
from sketchwise.imaging.marks import cover_of
from sketchwise.imaging.masks import (
    HALF,
    closed,
    depth_of,
    grey,
    opened,
    quantile,
    scaled,
    shrunk,
    square,
    strongest,
    weakest,
)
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
    wide: float = 0.14  # colour with no pen is one area, not many lines, from this width
    busy: float = 0.2  # changes of colour that take up this share of a fill are its grain
    chroma: int = 30  # levels between the channels from which ink has a colour; a grey area may be hatching
    outline: float = 0.006  # the width of the line that is put round a fill


SETTINGS = FillSettings()


def lines_of(cover: Pixels, contrast: Contrast, floor: Pixels) -> Pixels:
    """Return the lines to trace. That is `cover` itself unless some of it is filled in."""
    left, top, width, height = cv2.boundingRect(cover)
    side = max(width, height)
    pad = int(SETTINGS.grain * side) + 3
    box = np.s_[max(top - pad, 0) : top + height + pad, max(left - pad, 0) : left + width + pad]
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
    pen = _pen_lines(pixels, areas, side)
    lines = cover.copy()
    count, labels, stats, _ = cv2.connectedComponentsWithStats(areas)
    for label in range(1, count):
        reach = int(2 * SETTINGS.stray * side)
        x, y, across, down = stats[label, :4].tolist()
        part = np.s_[max(y - reach, 0) : y + down + reach, max(x - reach, 0) : x + across + reach]
        _redraw(lines[box][part], (labels[part] == label).view(np.uint8), pen[part], pixels[part], side)
    return lines if lines.max() >= HALF else cover


def _areas(colored: Pixels, patch: float, side: int) -> Pixels:
    """Return the filled areas, with the gaps in their grain closed."""
    dense = cv2.blur(colored * 255, square(patch).shape, borderType=cv2.BORDER_CONSTANT) >= 255 * SETTINGS.density
    whole = closed(colored, SETTINGS.grain * side)
    count, labels = cv2.connectedComponents(opened(whole, patch / 2))
    is_fill = np.zeros(count, np.uint8)
    is_fill[labels[dense]] = 1
    is_fill[0] = 0
    return cv2.dilate(is_fill.take(labels), square(patch)) & opened(whole, 3)  # with their corners back on


def _pen_lines(pixels: Pixels, areas: Pixels, side: int) -> Pixels:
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
    fill = quantile(np.minimum(beneath, tone), 0.6, areas)
    if fill - darkest < SETTINGS.pen_lead or not is_dark.any():
        return np.zeros_like(tone)
    is_pen = is_dark & (tone < darkest + 0.55 * (fill - darkest))
    strength = cv2.subtract(np.minimum(beneath, fill), tone) * cv2.dilate(is_pen, square(3))
    return cover_of(strength, np.full_like(tone, (fill - darkest) // 4), blurred=True)


def _redraw(lines: Pixels, area: Pixels, pen: Pixels, pixels: Pixels, side: int) -> None:
    """Replace one filled area of `lines` by the pen lines on it and, where they are missing, by its borders."""
    edge = area - cv2.erode(area, square(2 * max(SETTINGS.outline * side, 2)))
    is_pen, stray, grain = (
        (pen >= HALF).view(np.uint8),
        square(2 * SETTINGS.stray * side),
        square(SETTINGS.grain * side),
    )
    if cv2.countNonZero(edge & cv2.dilate(is_pen, stray)) >= SETTINGS.outlined * cv2.countNonZero(edge):
        np.copyto(lines, pen, where=cv2.dilate(area, stray).view(bool))
        return

    # The narrow tips of a dark fill look like pen too, but only a pen's lines are long.
    _, labels, stats, _ = cv2.connectedComponentsWithStats(is_pen)
    is_tip = np.zeros(len(stats), bool)
    is_tip[labels[edge.view(bool)]] = True
    is_pen &= (~is_tip | (stats[:, 2:4].max(1) >= SETTINGS.wide * side)).view(np.uint8).take(labels)
    has_pen = cv2.countNonZero(is_pen & area) > SETTINGS.wide * side
    if not has_pen and 2 * depth_of(np.pad(area, 1)).max() < SETTINGS.wide * side:
        return  # it may be a fat marker, which the tracer tells from a solid
    inner = cv2.erode(area, grain, borderValue=0)
    is_colored = quantile(cv2.subtract(strongest(pixels), weakest(pixels)), 0.5, inner) > SETTINGS.chroma
    borders = cv2.Canny(cv2.medianBlur(pixels, 5), 80, 160) & inner
    if not is_colored or cv2.mean(cv2.dilate(borders, grain), inner)[0] > SETTINGS.busy:
        borders[:] = 0
    if has_pen or cv2.countNonZero(borders) > SETTINGS.wide * side:
        np.copyto(lines, pen * cv2.dilate(is_pen, square(3)), where=cv2.dilate(area, square(5)).view(bool))
        borders = closed(edge | cv2.dilate(borders, square(3)), 2 * SETTINGS.grain * side)
        lines[borders > cv2.dilate(is_pen, grain)] = 255
    elif is_colored:
        lines[area > 0] = 255
