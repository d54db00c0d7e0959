"""Decide which of the marks on the paper are ink, and where their edges are."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Flags, Floats, Pixels
from sketchwise.core.errors import NoInkError
from sketchwise.imaging.masks import HALF, quantile, square


@dataclass(frozen=True)
class MarkSettings:
    least_contrast: int = 12  # levels of 255; nothing fainter is ink
    sure_noise: float = 6.0  # a mark must somewhere be this many standard deviations above the grain
    edge_noise: float = 2.8  # and goes on for as long as it is this many above it
    faintest: float = 0.13  # share of the ink's contrast below which a mark ends, in a photo
    faintest_digital: float = 0.08
    faint_line: float = 0.3  # share of the ink's contrast that a long mark must reach, in a photo
    faint_dot: float = 0.5  # the same for a short one
    long: float = 0.05  # share of the picture from which a mark is long
    speck: float = 0.35  # a mark is dirt if its area is less than this many squares of the pen's width
    dot: float = 3.0  # pen widths up to which a mark is a dot
    stray: float = 0.15  # in a photo, a dot this far from all other ink, as a share of the drawing, is dirt
    margin: float = 0.04  # in a photo, a mark that keeps within this share of the edge belongs to the edge
    pinhole: float = 0.4  # in a photo, a hole smaller than this many squares of the pen's width is the paper's grain


SETTINGS = MarkSettings()


def no_ink() -> NoInkError:
    return NoInkError("no ink in the picture")


def floor_of(strength: Pixels, noise: Pixels | None) -> tuple[Pixels, int]:
    """Return the strength at each pixel below which it is paper, and the usual strength of the ink."""
    sure = SETTINGS.least_contrast
    if noise is not None:
        sure = cv2.max(cv2.convertScaleAbs(noise, alpha=SETTINGS.sure_noise), sure)
    is_sure = (strength >= sure).view(np.uint8)
    if not is_sure.any():
        raise no_ink()
    ink = quantile(strength, 0.9, is_sure)
    if noise is None:
        return np.full_like(strength, max(SETTINGS.faintest_digital * ink, SETTINGS.least_contrast / 2)), ink
    least = max(SETTINGS.faintest * ink, SETTINGS.least_contrast / 2)
    return cv2.max(cv2.convertScaleAbs(noise, alpha=SETTINGS.edge_noise), round(least)), ink


def cover_of(strength: Pixels, floor: Pixels | int, *, blurred: bool = False) -> Pixels:
    """Return how much of each pixel is ink. A line ends at half of its own strength, so faint ones keep their width."""
    peak = cv2.dilate(strength, square(3))
    if blurred:
        peak = cv2.max(peak, cv2.convertScaleAbs(cv2.dilate(peak, square(5)), alpha=0.8))
    # Above half of 255 the doubled floor would clip, which lets ink through even there.
    return cv2.divide(strength, cv2.max(peak, cv2.add(floor, floor) if np.ndim(floor) else 2 * floor), scale=255)


def without_dirt(cover: Pixels, strength: Pixels, ink: int, noise: Pixels | None, outside: Pixels | None) -> Pixels:
    """Return `cover` with only the marks that a pen made. `outside` is where the picture is not the sheet."""
    mask = (cover >= HALF).view(np.uint8)
    places = np.flatnonzero(mask.view(bool))
    if not len(places):
        raise no_ink()
    count, labels = cv2.connectedComponents(mask)
    marks = labels.take(places) - 1
    order = np.argsort(marks, kind="stable")
    places, areas = places[order], np.bincount(marks)
    firsts = areas.cumsum() - areas
    spots = np.stack(np.divmod(places, mask.shape[1]), axis=1)
    lows, highs = np.minimum.reduceat(spots, firsts), np.maximum.reduceat(spots, firsts)
    sizes, side = (highs - lows).max(1) + 1, max(mask.shape)
    is_long = sizes >= SETTINGS.long * side

    keep = np.ones(count - 1, bool)
    if noise is not None:
        peaks = np.maximum.reduceat(strength.take(places), firsts)
        sure = np.maximum(SETTINGS.sure_noise * noise.take(places[firsts]), SETTINGS.least_contrast)
        keep = peaks >= np.maximum(sure, ink * np.where(is_long, SETTINGS.faint_line, SETTINGS.faint_dot))
        is_inner = np.logical_or.reduceat(_inner(mask.shape, outside).take(places) > 0, firsts)
        keep &= is_inner
    if not keep.any():
        raise no_ink()

    # A line's width is twice its area over the length of its edge; the thinnest pen in use says what a speck is.
    edges = np.add.reduceat(_open_sides(mask, places), firsts, dtype=np.int64)
    widths = 2.4 * areas / np.maximum(edges, 1)
    is_line = keep & (sizes > SETTINGS.dot * widths + 2)
    if is_line.any():
        pen = _finest(widths[is_line], sizes[is_line])
        keep &= is_line | (areas >= SETTINGS.speck * pen**2)
    if side > 100 and sizes[keep].max() <= (2 if noise is None else max(0.015 * side, 5)):
        raise no_ink()
    if noise is not None and is_line.any():
        keep &= ~_strays(lows, highs, keep, keep & (sizes <= max(SETTINGS.dot * pen, 0.015 * side)))

    if not keep.all():
        mask = np.zeros_like(mask)
        mask.put(places[np.repeat(keep, areas)], 1)
    cover = cover * cv2.dilate(mask, square(3))
    if noise is not None and is_line.any():
        _fill_pinholes(cover, mask, SETTINGS.pinhole * pen**2)
    return cover


def _inner(shape: tuple[int, ...], outside: Pixels | None) -> Pixels:
    margin = int(SETTINGS.margin * min(shape))
    inner = np.zeros(shape, np.uint8)
    inner[margin : shape[0] - margin, margin : shape[1] - margin] = 1
    return inner if outside is None else inner & (1 - cv2.dilate(outside, square(margin)))


def _open_sides(mask: Pixels, places: NDArray[np.intp]) -> Pixels:
    width = mask.shape[1]
    return 4 - sum(mask.take(places + step, mode="clip") for step in (-1, 1, -width, width))


def _finest(widths: Floats, lengths: NDArray[np.intp]) -> float:
    """Return the width that a fifth of the lines, by length, are thinner than."""
    order = np.argsort(widths)
    return float(widths[order[np.searchsorted(lengths[order].cumsum(), lengths.sum() / 5)]])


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


def _fill_pinholes(cover: Pixels, mask: Pixels, largest: float) -> None:
    contours, links = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for contour, parent in zip(contours, links[0, :, 3].tolist(), strict=True):
        if parent >= 0 and cv2.contourArea(contour) <= largest + 4:  # the contour runs through the ink round the hole
            cv2.drawContours(cover, [contour], 0, HALF + 32, cv2.FILLED)
