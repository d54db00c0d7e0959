"""Strokes cut into short stretches, each described by a row of numbers: what the part network reads.

A stretch has `SLOTS` equal slots, and the network names each slot, so a part may end in the middle of a stroke.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, Points
from sketchwise.core.ink import Ink
from sketchwise.core.jit import inner, kernel

SLOTS = 4
SAMPLES = 2 * SLOTS + 1  # points along a stretch: the ends and the middle of each slot
OUTLINE = 16  # points along its whole stroke
# A row begins with the stretch's points, x then y. Its last two columns are for relating stretches to each other.
_SHAPE, _OUTLINE, _WAVES = 2 * SAMPLES, 4 * SAMPLES, 4 * SAMPLES + 2 * OUTLINE
_FACTS = _WAVES + 16
ORDERED, STROKE, COLUMNS = _FACTS + 17, _FACTS + 18, _FACTS + 19


@dataclass(frozen=True)
class StretchSettings:
    """Lengths are shares of the sketch's longer side."""

    length: float = 0.3  # of a stretch, at most
    jitter: float = 0.007  # a smaller move of the pen is passed over
    usual_count: int = 48  # stretches grow longer in a sketch whose ink would fill more than this many


class Stretches(NamedTuple):
    rows: Floats  # (stretches, COLUMNS)
    lengths: Floats
    starts: Indexes  # stroke i has the stretches from starts[i] up to starts[i + 1]
    point_of_slot: Indexes  # for each slot, the point that the pen was moving toward at the slot's middle
    slot_of_point: Indexes  # for each point, the slot at the middle of the move that led to it
    along: Floats  # for each point, how far it is from the start of its stroke


def stretches_of(ink: Ink, ordered: Flags, settings: StretchSettings) -> Stretches:
    """Describe every sketch, whatever its place, size and density of points.

    >>> from sketchwise import Sketch
    >>> stretches_of(Sketch([[(0, 0), (50, 0)], [(9, 9)]]).ink, np.array([True]), StretchSettings()).lengths
    array([0.25, 0.25, 0.25, 0.25, 0.  ])
    """
    # Copies are writable whatever their source, so that each kernel is compiled only once.
    stroke_starts, sketch_starts = ink.stroke_starts.copy(), ink.sketch_starts.copy()
    unit, along = ink.points.copy(), np.empty(len(ink.points))
    starts = np.zeros(len(stroke_starts), np.int64)
    _measure(unit, stroke_starts, sketch_starts, settings.length, settings.jitter, settings.usual_count, along, starts)
    count = starts[-1]
    found = Stretches(
        np.zeros((count, COLUMNS), np.float32), np.empty(count), starts,
        np.empty(count * SLOTS, np.int64), np.empty(len(unit), np.int64), along,
    )  # fmt: skip
    _describe(unit, stroke_starts, sketch_starts, ordered, *found, np.empty((OUTLINE, 2)))
    return found


@kernel
def _measure(
    points: Points, stroke_starts: Indexes, sketch_starts: Indexes, length: float, jitter: float, usual_count: int,
    along: Floats, starts: Indexes,
) -> None:  # fmt: skip
    """Fit each sketch to a unit square round 0, in place; find how far along its stroke each point is; count."""
    for sketch in range(len(sketch_starts) - 1):
        strokes = range(sketch_starts[sketch], sketch_starts[sketch + 1])
        left, top, right, bottom = _box(points, stroke_starts[strokes.start], stroke_starts[strokes.stop])
        side, total = max(right - left, bottom - top, 1e-150), 0.0
        for stroke in strokes:
            first, last = stroke_starts[stroke], stroke_starts[stroke + 1] - 1
            for i in range(first, last + 1):
                x, y = (points[i, 0] - (left + right) / 2) / side, (points[i, 1] - (top + bottom) / 2) / side
                along[i] = 0.0
                if i > first:
                    step = math.sqrt((x - points[i - 1, 0]) ** 2 + (y - points[i - 1, 1]) ** 2)
                    if step < jitter and i < last:
                        x, y, step = points[i - 1, 0], points[i - 1, 1], 0.0
                    along[i] = along[i - 1] + step
                points[i, 0], points[i, 1] = x, y
            total += along[last]
        longest = max(length, total / usual_count)
        for stroke in strokes:
            count = math.ceil(along[stroke_starts[stroke + 1] - 1] / longest - 1e-9)
            starts[stroke + 1] = starts[stroke] + max(count, 1)


@inner
def _box(points: Points, first: int, end: int) -> tuple[float, float, float, float]:
    left = top = math.inf
    right = bottom = -math.inf
    for i in range(first, end):
        left, right = min(left, points[i, 0]), max(right, points[i, 0])
        top, bottom = min(top, points[i, 1]), max(bottom, points[i, 1])
    return left, top, right, bottom


@inner
def _walk(points: Points, along: Floats, at: int, last: int, goal: float) -> tuple[int, float, float]:
    """Go on from point `at` to `goal` along the stroke; return the point before that place, and the place."""
    while at < last - 1 and along[at + 1] < goal:
        at += 1
    to = min(at + 1, last)
    share = min((goal - along[at]) / (along[to] - along[at] + 1e-300), 1.0)
    x, y = points[at, 0], points[at, 1]
    return at, x + share * (points[to, 0] - x), y + share * (points[to, 1] - y)


@kernel
def _describe(
    points: Points, stroke_starts: Indexes, sketch_starts: Indexes, ordered: Flags, rows: Floats, lengths: Floats,
    starts: Indexes, point_of_slot: Indexes, slot_of_point: Indexes, along: Floats, outline: Points,
) -> None:  # fmt: skip
    for sketch in range(len(sketch_starts) - 1):
        strokes = range(sketch_starts[sketch], sketch_starts[sketch + 1])
        _, _, half_width, half_height = _box(points, stroke_starts[strokes.start], stroke_starts[strokes.stop])
        for stroke in strokes:
            first, last = stroke_starts[stroke], stroke_starts[stroke + 1] - 1
            left, top, right, bottom = _box(points, first, last + 1)
            size, length = max(right - left, bottom - top) + 0.02, along[last]
            count, number = starts[stroke + 1] - starts[stroke], stroke - strokes.start
            at = first
            for k in range(OUTLINE):
                at, x, y = _walk(points, along, at, last, length * k / (OUTLINE - 1))
                outline[k, 0], outline[k, 1] = (2 * x - left - right) / size, (2 * y - top - bottom) / size
            for i in range(first, last + 1):
                to = min(max(i, first + 1), last)  # the first point goes with the second
                middle = (along[max(to - 1, first)] + along[to]) / 2 / (length + 1e-300)
                slot_of_point[i] = SLOTS * starts[stroke] + min(int(middle * count * SLOTS), count * SLOTS - 1)
            gap = math.sqrt((points[first, 0] - points[last, 0]) ** 2 + (points[first, 1] - points[last, 1]) ** 2)
            known = 1.0 if ordered[sketch] else 0.0
            at = first
            for nth in range(count):
                stretch = starts[stroke] + nth
                row, lengths[stretch] = rows[stretch], length / count
                for k in range(SAMPLES):
                    at, x, y = _walk(points, along, at, last, length * (nth + k / (SAMPLES - 1)) / count)
                    row[k], row[SAMPLES + k] = 2 * x, 2 * y
                    if k % 2:
                        point_of_slot[SLOTS * stretch + k // 2] = min(at + 1, last)
                for axis in range(2):
                    centre = row[axis * SAMPLES + SLOTS]
                    for k in range(axis * SAMPLES, (axis + 1) * SAMPLES):
                        row[_SHAPE + k] = 2 * (row[k] - centre) / (length / count + 0.02)
                    for k in range(OUTLINE):
                        row[_OUTLINE + axis * OUTLINE + k] = outline[k, axis]
                    sin, cos = math.sin(1.5 * centre), math.cos(1.5 * centre)
                    for k in range(_WAVES + 8 * axis, _WAVES + 8 * axis + 8, 2):  # each wave twice as fast as the last
                        row[k], row[k + 1] = sin, cos
                        sin, cos = 2 * sin * cos, cos * cos - sin * sin
                facts = (
                    2 * left, 2 * top, 2 * right, 2 * bottom, 2 * half_width, 2 * half_height,
                    math.log(size) + 1, math.log(length + 0.02), math.log((length + 0.02) / size), gap / size,
                    1.0 * (nth == 0), 1.0 * (nth == count - 1), (2 * nth + 1) / count - 1,
                    math.log(min(len(strokes), 40)) - 2, known * (number == 0),
                    known * math.log(min(number, 40) + 1), known * ((2 * number + 1) / len(strokes) - 1),
                    known, 1.0 * number,
                )  # fmt: skip
                for k in range(len(facts)):
                    row[_FACTS + k] = facts[k]
