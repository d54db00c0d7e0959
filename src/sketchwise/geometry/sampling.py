"""Strokes brought to one size and direction, and sampled evenly: what every segmentation method starts from."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, Points, starts_of
from sketchwise.core.ink import Ink
from sketchwise.core.jit import kernel
from sketchwise.geometry.least_squares import inlined, norm
from sketchwise.geometry.smoothing import smooth

STEP_MULTIPLE = 32  # a stroke's count of steps is a multiple of this, which suits vector instructions
MOST_STEPS = 1 << 19  # in one stroke, so that a vast scribble needs bounded memory


class Density(NamedTuple):
    """How finely to sample. A stroke's size is twice the distance from its mean to its farthest point."""

    least_steps: float = 128.0
    steps_per_size: float = 22.0  # of the stroke's length
    steps_per_bend: float = 9.0  # for each sharp bend that stands out from the noise
    dot_share: float = 0.02  # a stroke smaller than this share of its sketch's mean stroke is a dot


@dataclass(frozen=True)
class Samples:
    """Evenly spaced points along each stroke. A dot has one."""

    points: Points  # about the stroke's `origins`, in units of its `sizes`
    starts: Indexes  # stroke i is points[starts[i] : starts[i + 1]]
    sources: Floats  # where each sample lies among the stroke's own points, as an index; for a dot, the last
    origins: Points
    sizes: Floats
    backward: Flags  # whether the samples run against the pen


def sample(ink: Ink, density: Density) -> Samples:
    """Sample every stroke. A stroke and its moved, scaled, turned or reversed copy give the same figure."""
    count = ink.stroke_count
    origins, sizes, backward = np.empty((count, 2)), np.empty(count), np.empty(count, bool)
    unit = np.empty_like(ink.points, order="C")
    starts = ink.stroke_starts.copy()  # writable whatever its source, so that each kernel is compiled only once
    _normalise(ink.points.copy(), starts, unit, origins, sizes, backward)

    strokes_each = np.diff(ink.sketch_starts)
    sketch_of = np.repeat(np.arange(len(ink)), strokes_each)
    speck = density.dot_share * np.bincount(sketch_of, sizes)[sketch_of] / strokes_each[sketch_of]
    if ink.widths is not None:
        speck = np.fmax(speck, ink.widths / 2)
    kept, sources = np.zeros(count, np.int64), np.zeros(len(unit), np.int64)
    steps = _plan(unit, starts, sizes > speck, density, kept, sources)

    sample_starts = starts_of(steps + 1)
    points, places = np.zeros((sample_starts[-1], 2)), np.zeros(sample_starts[-1])
    _resample(unit, starts, kept, sources, backward, sample_starts, points, places)
    places[sample_starts[:-1][steps == 0]] = np.diff(starts)[steps == 0] - 1  # a dot stands for all its points
    return Samples(points, sample_starts, places, origins, sizes, backward)


@kernel
def _normalise(points: Points, starts: Indexes, unit: Points, origins: Points, sizes: Floats, backward: Flags) -> None:
    for stroke in range(len(sizes)):
        first, last = starts[stroke], starts[stroke + 1] - 1
        count = last - first + 1
        x = y = reach = 0.0
        for i in range(first, last + 1):
            dx, dy = points[i, 0] - points[first, 0], points[i, 1] - points[first, 1]
            x, y, reach = x + dx, y + dy, max(reach, max(abs(dx), abs(dy)))
        x, y = points[first, 0] + x / count, points[first, 1] + y / count
        origins[stroke, 0], origins[stroke, 1], sizes[stroke], backward[stroke] = x, y, 0.0, False
        if reach <= 1e-13 * max(abs(x), abs(y)) + 1e-290:  # nothing but rounding
            continue
        given, own = points[first : last + 1].reshape(-1), unit[first : last + 1].reshape(-1)
        _divide(given, x, y, reach, own)
        farthest = lean = 0.0
        for i in range(count):
            squared = own[2 * i] ** 2 + own[2 * i + 1] ** 2
            farthest, lean = max(farthest, squared), lean + squared * (2 * i + 1 - count)
        # Reversing a stroke changes the sign of `lean`, so a stroke and its reverse are both read from the same end.
        sizes[stroke], backward[stroke] = 2 * reach * math.sqrt(farthest), lean > 1e-9 * count * count
        _divide(given, x, y, sizes[stroke], own)
        for i in range(count // 2 if backward[stroke] else 0):
            for axis in range(2):
                unit[first + i, axis], unit[last - i, axis] = unit[last - i, axis], unit[first + i, axis]


@inlined
def _divide(flat: Floats, x: float, y: float, by: float, into: Floats) -> None:
    """Bring points to an origin and a unit. They are flat, since the loop vectorises if their stride is known."""
    for i in range(len(flat) // 2):
        into[2 * i], into[2 * i + 1] = (flat[2 * i] - x) / by, (flat[2 * i + 1] - y) / by


@kernel
def _plan(unit: Points, starts: Indexes, drawn: Flags, density: Density, kept: Indexes, sources: Indexes) -> Indexes:
    """Average jitter and tremor out of each stroke, in place, and return how many steps it needs."""
    steps = np.zeros(len(drawn), np.int64)
    for stroke in range(len(drawn)):
        if not drawn[stroke]:
            continue
        points = unit[starts[stroke] : starts[stroke + 1]]
        kept[stroke], length, bends = smooth(points, sources[starts[stroke] :])
        wanted = max(density.least_steps, max(density.steps_per_size * length, density.steps_per_bend * bends))
        steps[stroke] = min(math.ceil(wanted / STEP_MULTIPLE - 1e-6) * STEP_MULTIPLE, MOST_STEPS)
    return steps


@kernel
def _resample(
    unit: Points, starts: Indexes, kept: Indexes, sources: Indexes, backward: Flags,
    sample_starts: Indexes, points: Points, places: Floats,
) -> None:  # fmt: skip
    along, goals, flat = np.empty(len(unit)), np.empty(len(places)), unit.reshape(-1)
    for stroke in range(len(kept)):
        if kept[stroke] == 0:
            continue
        at, last = starts[stroke], starts[stroke] + kept[stroke] - 1
        first, steps = sample_starts[stroke], sample_starts[stroke + 1] - sample_starts[stroke] - 1
        own, ends = flat[2 * at :], along[at + 1 : last + 1]
        for i in range(len(ends)):  # roots and quotients have loops of their own, which vectorise
            ends[i] = norm(own[2 * i + 2] - own[2 * i], own[2 * i + 3] - own[2 * i + 1])
        along[at] = length = 0.0
        for i in range(len(ends)):
            ends[i] = length = length + ends[i]
        for step in range(steps + 1):
            goals[step] = length * step / steps
        for step in range(steps + 1):
            while at < last - 1 and along[at + 1] <= goals[step]:
                at += 1
            share = min((goals[step] - along[at]) / (along[at + 1] - along[at] + 1e-300), 1.0) if step < steps else 1.0
            here, to, made = np.uint64(at), np.uint64(at + 1), np.uint64(first + step)  # so not tested for a sign
            for axis in range(2):
                points[made, axis] = unit[here, axis] + share * (unit[to, axis] - unit[here, axis])
            source = sources[here] + share * (sources[to] - sources[here])
            places[made] = sources[last] - source if backward[stroke] else source
