"""Decide which of the marks on the paper are ink, and where their edges are."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Flags, Floats, Pixels
from sketchwise.core.errors import LimitError, NoInkError
from sketchwise.imaging.masks import HALF, grown, labels_at, opened, pinholes, quantile, scaled, shrunk, square


@dataclass(frozen=True)
class MarkSettings:
    least_contrast: int = 12  # levels of 255; nothing fainter is ink
    sure_noise: float = 6.0  # a mark must somewhere be this many standard deviations above the grain
    edge_noise: float = 2.8  # and goes on for as long as it is this many above it
    faintest: float = 0.13  # share of the ink's contrast below which a mark ends, in a photo
    faintest_digital: float = 0.08
    faint_line: float = 0.3  # share of the ink's contrast that a long mark must reach, in a photo
    faint_dot: float = 0.5  # the same for a short one
    faint_digital_dot: float = 0.25  # and for a short one in a digital picture, where JPEG leaves ripples
    faint_crest: float = 0.17  # share of the strength of the ink beside it that a thin crest must have
    smudge: float = 0.012  # share of the picture from which something fainter than `faint_line` is too broad for a line
    halo: float = 0.005  # how far the lens spreads a line, as a share of the picture
    long: float = 0.05  # share of the picture from which a mark is long
    speck: float = 0.35  # a mark is dirt if its area is less than this many squares of the pen's width
    dot: float = 3.0  # pen widths up to which a mark is a dot
    stray: float = 0.15  # in a photo, a dot this far from all other ink, as a share of the drawing, is dirt
    margin: float = 0.04  # in a photo, a mark that keeps within this share of the edge belongs to the edge
    sheet_edge: float = 0.4  # share of the picture from which a faint, broad, straight mark is the edge of the sheet
    straight: float = 0.012  # how far such an edge may bow, as a share of the picture
    thing: float = 1.8  # a mark that comes in over the edge of the sheet is no ink if it is this many pens wide
    pinhole: float = 0.4  # in a photo, a hole smaller than this many squares of the pen's width is the paper's grain
    most_line: int = 1_000_000  # pixels of line at the working size; more is a texture, and slow to trace


SETTINGS = MarkSettings()


def no_ink() -> NoInkError:
    return NoInkError("no ink in the picture")


def floor_of(strength: Pixels, noise: Pixels | None) -> tuple[Pixels, int]:
    """Return the strength at each pixel below which it is paper, and the usual strength of the ink."""
    is_sure = strength >= SETTINGS.least_contrast
    if noise is not None:
        is_sure &= strength >= scaled(noise, SETTINGS.sure_noise)
    levels = strength[is_sure]
    if not len(levels):
        raise no_ink()
    ink = quantile(levels, 0.9)
    least = round(
        max((SETTINGS.faintest_digital if noise is None else SETTINGS.faintest) * ink, SETTINGS.least_contrast / 2)
    )
    if noise is None:
        return np.full_like(strength, least), ink
    # A smudge, a crease or a narrow shadow is faint and broad. It raises the floor beneath it.
    small, block = shrunk(strength, 400)
    broad = cv2.dilate(opened(cv2.blur(small, (3, 3)), max(SETTINGS.smudge * max(small.shape), 7)), square(3))
    broad[cv2.dilate(broad, square(5)) > SETTINGS.faint_line * ink] = 0
    floor = cv2.max(scaled(noise, SETTINGS.edge_noise), least)
    return cv2.max(floor, cv2.addWeighted(floor, 0.8, grown(broad, block, strength.shape), 1, 0)), ink


def cover_of(strength: Pixels, floor: Pixels, *, blurred: bool = False) -> Pixels:
    """Return how much of each pixel is ink. A line ends at half of its own strength, so faint ones keep their width."""
    peak = cv2.dilate(strength, square(3))
    # A lens, a soft brush or enlarging gives a line skirts, which are no faint lines of their own.
    if blurred:
        peak = cv2.max(peak, scaled(cv2.dilate(peak, square(max(SETTINGS.halo * max(peak.shape), 5))), 0.9))
    elif (skirts := 2 * SETTINGS.halo * max(peak.shape)) > 4:
        peak = cv2.max(peak, scaled(cv2.dilate(peak, square(skirts)), 2 * SETTINGS.faint_line))
    cover = cv2.divide(strength, cv2.max(peak, cv2.add(floor, floor)), scale=255)
    # The crest of a faint line is ink right up to a darker one, or between the darker grains of a pencil's.
    reach = 5 if blurred else 3
    floor = cv2.max(floor, scaled(cv2.dilate(peak, square(3)), SETTINGS.faint_crest))
    for kernel in np.ones((1, reach), np.uint8), np.ones((reach, 1), np.uint8):
        is_crest = cv2.morphologyEx(strength, cv2.MORPH_TOPHAT, kernel) >= floor
        is_crest &= strength == cv2.dilate(strength, kernel)
        cover = cv2.max(cover, is_crest.view(np.uint8) * HALF)
    return cover


def without_dirt(cover: Pixels, strength: Pixels, ink: int, noise: Pixels | None, outside: Pixels | None) -> Pixels:
    """Return `cover` with only the marks that a pen made. `outside` is where the picture is not the sheet."""
    mask = (cover >= HALF).view(np.uint8)
    places = np.flatnonzero(mask.view(bool))
    if not len(places):
        raise no_ink()
    marks = labels_at(mask, places) - 1
    order = np.argsort(marks, kind="stable")
    places, areas = places[order], np.bincount(marks)
    firsts = areas.cumsum() - areas
    spots = np.stack(np.divmod(places, mask.shape[1]), axis=1)
    lows, highs = np.minimum.reduceat(spots, firsts), np.maximum.reduceat(spots, firsts)
    sizes, side = (highs - lows).max(1) + 1, max(mask.shape)
    is_long = sizes >= SETTINGS.long * side

    peaks = np.maximum.reduceat(strength.take(places), firsts)
    keep = is_long | (peaks >= SETTINGS.faint_digital_dot * ink)
    if noise is not None:
        sure = np.maximum(SETTINGS.sure_noise * noise.take(places[firsts]), SETTINGS.least_contrast)
        keep = peaks >= np.maximum(sure, ink * np.where(is_long, SETTINGS.faint_line, SETTINGS.faint_dot))
        is_inner = np.logical_or.reduceat(_inner(mask.shape, outside).take(places) > 0, firsts)
        keep &= is_inner
    if not keep.any():
        raise no_ink()

    # A line's width is twice its area over the length of its edge; the thinnest pen in use says what a speck is.
    edges = np.add.reduceat(_open_sides(mask, places), firsts, dtype=np.int64)
    if edges[keep].sum() > 2 * SETTINGS.most_line:
        raise LimitError(f"not a drawing: it has more than the limit of {SETTINGS.most_line:,} pixels of line")
    widths = 2.4 * areas / np.maximum(edges, 1)
    is_line = keep & (sizes > SETTINGS.dot * widths + 2)
    if is_line.any():
        pen = _finest(widths[is_line], sizes[is_line])
        keep &= is_line | (areas >= SETTINGS.speck * pen**2)
        if noise is not None and outside is None:  # on a white desk, a sheet shows only by the shadow of its edge
            is_soft = (sizes > SETTINGS.sheet_edge * side) & (peaks < SETTINGS.faint_dot * ink) & (widths > 1.3 * pen)
            for mark in np.flatnonzero(keep & is_soft):
                keep[mark] = not _frames(spots[firsts[mark] : firsts[mark] + areas[mark]], side)
        if outside is not None:  # a pen or a finger that lies over the sheet's edge
            reaches_out = np.logical_or.reduceat(cv2.dilate(outside, square(5)).take(places) > 0, firsts)
            keep &= ~(reaches_out & (widths > SETTINGS.thing * pen))
    if side > 100 and sizes[keep].max() <= (2 if noise is None else max(0.015 * side, 5)):
        raise no_ink()
    if noise is not None and is_line.any():
        keep &= ~_strays(lows, highs, keep, keep & (sizes <= max(SETTINGS.dot * pen, 0.015 * side)))

    if not keep.all():
        mask = np.zeros_like(mask)
        mask.put(places[np.repeat(keep, areas)], 1)
    cover = cover * cv2.dilate(mask, square(3))
    if noise is not None and is_line.any():
        np.putmask(cover, pinholes(mask, SETTINGS.pinhole * pen**2) > 0, HALF + 32)
    return cover


def _inner(shape: tuple[int, ...], outside: Pixels | None) -> Pixels:
    margin = int(SETTINGS.margin * min(shape))
    inner = np.zeros(shape, np.uint8)
    inner[margin : shape[0] - margin, margin : shape[1] - margin] = 1
    return inner if outside is None else inner & (1 - cv2.dilate(outside, square(margin)))


def _open_sides(mask: Pixels, places: NDArray[np.intp]) -> Pixels:
    width = mask.shape[1]
    return np.asarray(4 - sum(mask.take(places + step, mode="clip") for step in (-1, 1, -width, width)))


def _finest(widths: Floats, lengths: NDArray[np.intp]) -> float:
    """Return the width that a fifth of the lines, by length, are thinner than."""
    order = np.argsort(widths)
    return float(widths[order[np.searchsorted(lengths[order].cumsum(), lengths.sum() / 5)]])


def _frames(spots: NDArray[np.intp], side: int) -> bool:
    """Say whether a mark keeps to the sides of a polygon of up to four corners, more straightly than a hand draws."""
    reach = SETTINGS.straight * side
    corners = cv2.approxPolyDP(cv2.convexHull(spots.astype(np.int32)), reach, True)
    gaps = [abs(cv2.pointPolygonTest(corners, spot, True)) for spot in spots[:: len(spots) // 100 + 1].tolist()]
    return len(corners) <= 4 and max(gaps) < reach


def _strays(lows: NDArray[np.intp], highs: NDArray[np.intp], kept: Flags, dots: Flags) -> Flags:
    """Return the dots that lie well outside the drawing, with no trail of other dots to lead there."""
    body = kept & ~dots
    if not body.any():
        return np.zeros_like(dots)
    low, high = lows[body].min(0), highs[body].max(0)
    reach = SETTINGS.stray * (high - low).max()
    strays = dots.copy()
    for step in reach, reach / 2, reach / 2, reach / 2:
        near = strays & ((highs >= low - step) & (lows <= high + step)).all(1)
        strays &= ~near
        low, high = lows[kept & ~strays].min(0), highs[kept & ~strays].max(0)
    return strays
