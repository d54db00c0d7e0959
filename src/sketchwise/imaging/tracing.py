"""Centrelines, with their colour and width, from a raster of pen lines."""

from dataclasses import dataclass

import cv2
import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Pixels, Points, starts_of
from sketchwise.core.ink import Ink
from sketchwise.core.sparse import SparseRaster
from sketchwise.imaging.junctions import strokes_of
from sketchwise.imaging.masks import HALF, depth_of, pinholes
from sketchwise.imaging.skeleton import Track, chains_of
from sketchwise.imaging.solids import hollowed


@dataclass(frozen=True)
class TraceSettings:
    least_side: int = 100  # pixels; a smaller raster is enlarged, as its detail lies in its grey levels
    tolerance: float = 0.25  # how far a stroke may leave the centreline to save points, in traced pixels
    pinhole: float = 3.0  # pixels; a hole this small is where two lines run together, and no loop
    white: int = 200  # ink this light in every channel is chalk, which would vanish on a page: it gets no colour


SETTINGS = TraceSettings()
_BORDER = 2  # blank pixels round the ink


def trace(lines: SparseRaster, colors: Pixels | None, pixel_size: float) -> Ink:
    """Return one sketch of at least one stroke. `lines` is ink from HALF up, and `colors` has a row for each pixel."""
    whole = lines.dense()
    left, top, width, height = cv2.boundingRect(whole)
    cover = cv2.copyMakeBorder(whole[top : top + height, left : left + width], *[_BORDER] * 4, cv2.BORDER_CONSTANT)
    zoom = min(-(-SETTINGS.least_side // max(lines.shape)), 4)
    if zoom > 1:
        cover = _enlarged(cover, zoom)
    mask = (cover >= HALF).view(np.uint8)
    mask |= pinholes(mask, SETTINGS.pinhole)
    depth = depth_of(mask)
    if (outlines := hollowed(mask, depth, zoom * max(lines.shape))) is not None:
        cover = np.where(mask > outlines, 0, cover)
        mask, depth = outlines, depth_of(outlines)
    chains = chains_of(mask, cover, depth)
    tracks, runs = zip(*strokes_of(chains, depth.take(chains.places)), strict=True)

    corner = np.array([left, top]) - _BORDER
    strokes = [_simplified(track) for track in tracks]
    members, starts = np.concatenate(runs), starts_of([len(run) for run in runs])
    widths = chains.widths[_ranked(chains.widths, members, starts, 0.4)]  # junctions only ever add to a width
    names = None
    if colors is not None:
        rows, columns = np.divmod(chains.places, mask.shape[1])
        places = (rows // zoom + corner[1]) * lines.shape[1] + columns // zoom + corner[0]
        seen = colors[np.searchsorted(lines.places, places).clip(max=len(colors) - 1)]
        seen = seen[_ranked(seen.sum(1), members, starts, 0.4)]
        names = np.array([_name(*rgb) for rgb in np.broadcast_to(seen, (len(seen), 3)).tolist()], object)
    return Ink(
        ((np.concatenate(strokes) + 0.5) / zoom + corner).round(2) * pixel_size,
        starts_of([len(stroke) for stroke in strokes]),
        np.array([0, len(strokes)]),
        colors=names,
        widths=(np.maximum(widths, 1) / zoom).round(2) * pixel_size,
    )


def _enlarged(cover: Pixels, zoom: int) -> Pixels:
    """Enlarge smoothly, without breaking a faint or diagonal line of single pixels."""
    large = cv2.resize(cover, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    peak = cv2.dilate(large, np.ones((zoom + 1, zoom + 1), np.uint8))
    large = cv2.divide(large, np.maximum(peak, HALF), scale=255)
    return cv2.copyMakeBorder(large[1:-1, 1:-1], 1, 1, 1, 1, cv2.BORDER_CONSTANT)


def _simplified(track: Track) -> Points:
    points = track.view(np.float64).reshape(-1, 2)
    if len(points) < 3:
        return points
    # In two halves, as OpenCV takes a curve whose ends coincide for a polygon, and moves its start.
    middle, coarse = len(points) // 2, points.astype(np.float32)
    halves = [cv2.approxPolyDP(half, SETTINGS.tolerance, False) for half in (coarse[: middle + 1], coarse[middle:])]
    return np.concatenate([halves[0][:-1], halves[1]]).reshape(-1, 2).astype(np.float64)


def _ranked(values: Floats, members: Indexes, starts: Indexes, share: float) -> Indexes:
    """Return, for each run of `members`, the one whose value is at that quantile."""
    counts = np.diff(starts)
    order = np.lexsort((values[members], np.repeat(np.arange(len(counts)), counts)))
    return members[order[starts[:-1] + (counts * share).astype(np.int64)]]


def _name(red: int, green: int, blue: int) -> str | None:
    return None if min(red, green, blue) >= SETTINGS.white else f"#{red:02x}{green:02x}{blue:02x}"
