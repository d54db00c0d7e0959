"""A sketch's outer contour: open curve ends are removed, and what is left is traced through eight neighbours.

On its own that leaves nothing of most sketches, since few are closed. So gaps are bridged first, by no more than it
takes to enclose the body of the drawing.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, Pixels
from sketchwise.core.jit import kernel
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render

GRID = 128  # pixels a side on which contours are found
_STEPS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])  # anticlockwise from right
_FRACTION_BITS = 4  # of the coordinates that OpenCV draws


@dataclass(frozen=True)
class ContourSettings:
    gaps: tuple[float, ...] = (0.04, 0.1, 0.24)  # widths to try bridging, rising, as shares of the picture's side
    enough: float = 0.7  # the narrowest is taken that encloses this share of what the widest does
    least_area: float = 0.03  # as a share of the picture; a sketch that encloses less keeps its open ends


def contours(ink: Flags, settings: ContourSettings = ContourSettings()) -> list[Indexes]:
    """Return the (row, column) of each pixel round each figure in a square picture of thin ink."""
    reaches = [gap * len(ink) / 2 for gap in settings.gaps]
    border = int(reaches[-1]) + 2
    padded = np.pad(ink, border)
    distance = _distance_to(padded)
    widest = _enclosed(distance, reaches[-1])
    if widest.sum() - ink.sum() < settings.least_area * ink.size:
        return [ring - border for ring in trace_outsides(padded)]
    narrower = (_enclosed(distance, reach) for reach in reaches[:-1])
    body = next((body for body in narrower if body.sum() >= settings.enough * widest.sum()), widest) | padded
    # Only its rim, and the thin lines that leave it, are curves.
    curves = body & ~cv2.erode(body.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))).view(bool)
    remove_open_ends(curves)
    return [ring - border for ring in trace_outsides(curves if curves.any() else padded)]


def render_contours(sketches: Sketches, look: RenderSettings) -> Pixels:
    """Return (sketches, size, size): each contour, drawn where `render` draws its sketch."""
    drawn = render(sketches, RenderSettings(GRID, 1 / GRID, look.margin))[..., 0]
    thin = drawn > 0.38 * drawn.max((1, 2), keepdims=True)  # a dot between four pixels is faint in all
    canvases = np.zeros((len(sketches), look.size, look.size), np.uint8)
    pen = max(1, round(look.pen * look.size) - 1)  # smoothing adds about a pixel
    for ink, canvas in zip(thin, canvases, strict=True):
        smooth = [cv2.approxPolyDP(ring[:, ::-1].astype(np.int32), 0.8, True) for ring in contours(ink)]
        smooth = [np.concatenate([ring, ring[:1]]) for ring in smooth]
        rings = [(((ring + 0.5) * look.size / GRID - 0.5) * 2**_FRACTION_BITS).astype(np.int32) for ring in smooth]
        cv2.polylines(canvas, rings, False, (255,), pen, cv2.LINE_AA, _FRACTION_BITS)
    return canvases


def trace_outsides(curves: Flags) -> list[Indexes]:
    """Trace each figure that lies in no other. The picture's edge must be blank."""
    solid = _filled(curves)
    count, figures, boxes, _ = cv2.connectedComponentsWithStats(solid.view(np.uint8), connectivity=8)
    tops = [(figure, boxes[figure, cv2.CC_STAT_TOP]) for figure in range(1, count)]
    return [_trace(curves, int(top), int((figures[top] == figure).argmax())) for figure, top in tops]


@kernel
def remove_open_ends(curves: Flags) -> None:
    """Rub out curve ends, in place, until only loops and the lines between them are left. The edge must be blank.

    An end is a pixel with no neighbour, or whose neighbours all touch each other.
    """
    rows, columns = np.nonzero(curves)
    waiting = [(rows[at], columns[at]) for at in range(len(rows))]
    near = np.empty(8, np.bool_)
    while waiting:
        row, column = waiting.pop()
        if not curves[row, column]:
            continue
        for way in range(8):
            near[way] = curves[row + _STEPS[way, 0], column + _STEPS[way, 1]]
        branches = 0  # Yokoi's connectivity number; it is 0 for a lone pixel, and also for one that is walled in
        for way in range(0, 8, 2):
            branches += not near[way] and (near[way + 1] or near[(way + 2) % 8])
        if branches == 1 or not near.any():
            curves[row, column] = False
            for way in range(8):
                if near[way]:
                    waiting.append((row + _STEPS[way, 0], column + _STEPS[way, 1]))


@kernel
def _trace(curves: Flags, row: int, column: int) -> Indexes:
    """Walk anticlockwise from a figure's top left pixel, looking round each time from just past the way back."""
    ring, way, first_way = [(row, column)], 2, -1
    while True:
        looked = 0
        while looked < 8 and not curves[row + _STEPS[way, 0], column + _STEPS[way, 1]]:
            way, looked = (way + 1) % 8, looked + 1
        if looked == 8:
            return np.array(ring)
        # The start may be passed on the way to another lobe, so the walk ends only when it would repeat itself.
        if (row, column) == ring[0] and way == first_way:
            return np.array(ring[:-1])
        first_way = way if first_way < 0 else first_way
        row, column, way = row + _STEPS[way, 0], column + _STEPS[way, 1], (way + 5) % 8
        ring.append((row, column))


def _enclosed(distance: Floats, reach: float) -> Flags:
    """What a disc of that radius, rolling in from outside, cannot touch."""
    return _distance_to(~_filled(distance <= reach)) > reach


def _distance_to(marked: Flags) -> Floats:
    return np.asarray(cv2.distanceTransform((~marked).view(np.uint8), cv2.DIST_L2, 5), np.float32)


def _filled(marked: Flags) -> Flags:
    outside = marked.astype(np.uint8)
    cv2.floodFill(outside, None, (0, 0), (2,))
    return outside != 2
