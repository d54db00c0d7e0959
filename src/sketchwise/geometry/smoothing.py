"""Averaging noise and tremor out of a stroke of size 1, while keeping the fine detail that was meant."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Indexes, Points
from sketchwise.core.jit import inner
from sketchwise.geometry.least_squares import norm

CROWDED = 300  # points; a stroke with more has enough to average freely
# Waves are tremor if they turn more evenly, stand lower and lengthen the path less than this.
TREMOR_EVENNESS, TREMOR_HEIGHT, TREMOR_DETOUR = 0.8, 0.013, 1.45


class Roughness(NamedTuple):
    """How a polyline turns. Lengths are shares of the stroke's size."""

    length: float
    jitter: float  # the usual distance of a point from its neighbours' chord
    bends: float  # each counts from 0 at a turn of 11 degrees to 1 at 32
    sharp: float  # turns of over 29 degrees
    corners: float  # turns of over 25 degrees; tiny legs, a sign of noise, cancel some
    evenness: float  # 1 if it turns alike at every point, and near 0 if only at a few


@inner
def smooth(points: Points, sources: Indexes) -> tuple[int, float, float]:
    """Smooth in place, noting in `sources` where each new point was. Return their count, length and bends."""
    coarse, unused = np.empty((len(points), 2)), np.empty(len(points), np.int64)
    last, stride = len(points) - 1, 1
    while True:
        count = _thin(points, 1e-9, coarse, unused)
        raw = _roughness(coarse[:count])
        vertices_only = raw.corners >= 0.7 * (len(points) - 2)
        spacing = raw.length / count
        if vertices_only or len(points) <= CROWDED or not 0 < spacing < min(8 * raw.jitter, 0.025):
            break
        points, stride = _halved(points), 2 * stride  # the pen moved less than the noise between two points
    jitter = min(raw.jitter, 0.0121)
    if vertices_only:
        bends, radius = 1.5 * raw.bends, 0.0
    else:
        bends, tremor = _bends(coarse[:count], jitter, spacing, unused)
        radius = min(6 * jitter, 0.0213) if last > CROWDED else min(2 * jitter, 0.0093)
        radius = max(radius, min(tremor, 0.053))
    count = _thin(points, max(radius, 1e-9), points, sources)
    for at in range(1, count):
        sources[at] = sources[at] * stride + stride // 2
    sources[count - 1] = last
    return count, _roughness(points[:count]).length, bends


@inner
def _thin(points: Points, radius: float, thinned: Points, sources: Indexes) -> int:
    """Replace each run of points within `radius` of its first by their mean, keeping both ends. Works in place."""
    thinned[0, 0], thinned[0, 1], sources[0] = points[0, 0], points[0, 1], 0
    kept, at, last = 1, 1, len(points) - 1
    while at < last:
        x, y, first = points[at, 0], points[at, 1], at
        sum_x = sum_y = 0.0
        while at < last and (points[at, 0] - x) ** 2 + (points[at, 1] - y) ** 2 <= radius * radius:
            sum_x, sum_y, at = sum_x + points[at, 0], sum_y + points[at, 1], at + 1
        if at > first + 1:
            x, y = sum_x / (at - first), sum_y / (at - first)
        if (x - thinned[kept - 1, 0]) ** 2 + (y - thinned[kept - 1, 1]) ** 2 > radius * radius / 4:
            thinned[kept, 0], thinned[kept, 1], sources[kept] = x, y, (first + at) // 2
            kept += 1
    thinned[kept, 0], thinned[kept, 1], sources[kept] = points[last, 0], points[last, 1], last
    return kept + 1


@inner
def _halved(points: Points) -> Points:
    """Replace each two points by their mean, in place."""
    count = (len(points) + 1) // 2
    for i in range(count):
        for axis in range(2):
            points[i, axis] = (points[2 * i, axis] + points[min(2 * i + 1, len(points) - 1), axis]) / 2
    return points[:count]


@partial(inner, fastmath={"reassoc"})
def _roughness(points: Points) -> Roughness:
    flat = points.reshape(-1)  # with a stride that is known, the loop vectorises
    length = norm(flat[2] - flat[0], flat[3] - flat[1])
    jitter = bends = sharp = corners = turns = root_turns = 0.0
    for i in range(len(points) - 2):
        ux, uy = flat[2 * i + 2] - flat[2 * i], flat[2 * i + 3] - flat[2 * i + 1]
        vx, vy = flat[2 * i + 4] - flat[2 * i + 2], flat[2 * i + 5] - flat[2 * i + 3]
        before, after = norm(ux, uy), norm(vx, vy)
        cos = (ux * vx + uy * vy + 1e-30) / (before * after + 1e-30)
        turn = min(math.sqrt(abs(2 - 2 * cos)), 0.55)  # about radians
        jitter += math.sqrt(abs(ux * vy - uy * vx) / (before + after + 1e-30))  # roots, so that corners count little
        bends += max(turn - 0.2, 0.0) * (1 / 0.35)
        sharp += 1.0 if turn > 0.5 else 0.0
        corners += (1.0 if cos < 0.9 else 0.0) - (4.0 if min(before, after) < 1 / 110.1 else 0.0)
        length, turns, root_turns = length + after, turns + turn, root_turns + math.sqrt(turn)
    evenness = root_turns**2 / (turns * max(len(points) - 2, 1) + 1e-9)
    return Roughness(length, 1.2 * (jitter / len(points)) ** 2, bends, sharp, corners, evenness)


@inner
def _bends(points: Points, jitter: float, spacing: float, unused: Indexes) -> tuple[float, float]:
    """Return how many bends were meant, and the wavelength of the hand's tremor or else 0. Spoils `points`.

    Bends are counted at every scale above the jitter, since a fine zigzag looks straight from afar. Real ones are still
    there at the next scale, and a staircase of pixels is not. Those of a tremor are small and smooth.
    """
    radius, count = max(max(6 * jitter, 0.00093), 0.93 * spacing), len(points)
    meant = every = longest = 0.0
    finer = Roughness(0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
    while radius < 0.1:
        count = _thin(points[:count], radius, points, unused)
        found = _roughness(points[:count])
        bends = min(finer.bends, 1.3 * found.bends)
        few_and_sharp = 0.5 * found.bends < found.sharp < 0.12 * count
        if few_and_sharp or min(finer.evenness, found.evenness) < TREMOR_EVENNESS or found.jitter > TREMOR_HEIGHT:
            meant = max(meant, bends)
        every, longest, finer, radius = max(every, bends), max(longest, found.length), found, 1.9 * radius
    if longest > TREMOR_DETOUR * finer.length or meant > max(20, 0.3 * every):
        return every, 0.0
    return meant, 2.5 * finer.length / every if every > 1.5 * meant + 10 else 0.0
