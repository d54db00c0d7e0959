"""Centrelines, with their colour and width, from a raster of pen lines."""

from dataclasses import dataclass

import cv2
import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Pixels, Points, starts_of
from sketchwise.core.ink import Ink
from sketchwise.core.sparse import SparseRaster
from sketchwise.imaging.junctions import strokes_of
from sketchwise.imaging.masks import HALF, depth_of, pinholes, square
from sketchwise.imaging.pens import cut_between_pens, name_of
from sketchwise.imaging.skeleton import Track, chains_of
from sketchwise.imaging.solids import hollowed


@dataclass(frozen=True)
class TraceSettings:
    least_side: int = 100  # pixels; a smaller raster is enlarged, as its detail lies in its grey levels
    sharpening: float = 4.0  # of the tiniest bitmaps, where neighbouring lines have run together
    tolerance: float = 0.25  # how far a stroke may leave the centreline to save points, in traced pixels
    pinhole: float = 3.0  # pixels; a hole this small is where two lines run together, and no loop


SETTINGS = TraceSettings()
_MOST_ZOOM = 4
_BORDER = 2  # blank pixels round the ink


def trace(lines: SparseRaster, colors: Pixels | None, pixel_size: float) -> Ink:
    """Return one sketch of at least one stroke. `lines` is ink from HALF up, and `colors` has a row for each pixel."""
    whole = lines.dense()
    left, top, width, height = cv2.boundingRect(whole)
    cover = cv2.copyMakeBorder(whole[top : top + height, left : left + width], *[_BORDER] * 4, cv2.BORDER_CONSTANT)
    zoom = min(-(-SETTINGS.least_side // max(lines.shape)), _MOST_ZOOM)
    if zoom > 1:
        has_greys = (lines.levels < HALF).mean() > 0.1  # sharpening would break a diagonal of hard pixels
        cover = _enlarged(cover, zoom, SETTINGS.sharpening if has_greys and zoom == _MOST_ZOOM else 0)
    mask = (cover >= HALF).view(np.uint8)
    mask |= pinholes(mask, SETTINGS.pinhole)
    depth = depth_of(mask)
    if (outlines := hollowed(mask, depth, zoom * max(*lines.shape, SETTINGS.least_side))) is not None:
        cover = np.where(mask > outlines, 0, cover)
        mask, depth = outlines, depth_of(outlines)
    chains = chains_of(mask, cover, depth)
    found = strokes_of(chains, depth.take(chains.places))

    corner = np.array([left, top]) - _BORDER
    if colors is not None:
        rows, columns = np.divmod(chains.places, mask.shape[1])
        places = (rows // zoom + corner[1]) * lines.shape[1] + columns // zoom + corner[0]
        colors = colors[np.searchsorted(lines.places, places).clip(max=len(colors) - 1)]
        if colors.shape[1] == 3:
            found = list(cut_between_pens(found, chains.points, colors, chains.widths))
    strokes = [_simplified(track) for track, _ in found]
    members, starts = np.concatenate([run for _, run in found]), starts_of([len(run) for _, run in found])
    widths = chains.widths[_ranked(chains.widths, members, starts, 0.4)]  # junctions only ever add to a width
    names = None
    if colors is not None:
        usual = colors[_ranked(colors.sum(1, np.uint16), members, starts, 0.4)]
        names = np.array([name_of(*rgb) for rgb in np.broadcast_to(usual, (len(usual), 3)).tolist()], object)
    return Ink(
        ((np.concatenate(strokes) + 0.5) / zoom + corner).round(2) * pixel_size,
        starts_of([len(stroke) for stroke in strokes]),
        np.array([0, len(strokes)]),
        colors=names,
        widths=(np.maximum(widths, 1) / zoom).round(2) * pixel_size,
    )


def _enlarged(cover: Pixels, zoom: int, sharpening: float) -> Pixels:
    """Enlarge smoothly, without breaking a faint or diagonal line of single pixels."""
    large = cv2.resize(cover.astype(np.float32), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    large = cv2.addWeighted(large, 1 + sharpening, cv2.GaussianBlur(large, (0, 0), 0.8 * zoom), -sharpening, 0)
    peak = np.maximum(cv2.dilate(large, square(zoom + 1)), HALF)
    inner = (255 * large / peak).clip(0).astype(np.uint8)[1:-1, 1:-1]
    return np.pad(inner, 1)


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
    order = np.argsort(values[members], kind="stable")
    runs = np.repeat(np.arange(len(counts), dtype=np.min_scalar_type(len(counts))), counts)  # narrow, for a radix sort
    order = order[np.argsort(runs[order], kind="stable")]
    return members[order[starts[:-1] + (counts * share).astype(np.int64)]]
