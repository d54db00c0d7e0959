"""Make a chain of lines and arcs level, square and tangent where it nearly is."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from sketchwise.geometry.tidy.figures import Figure, Leg
from sketchwise.geometry.tidy.plane import Spots
from sketchwise.geometry.tidy.regular import SETTINGS as REGULAR
from sketchwise.geometry.tidy.regular import direction, levelled, squared_up

FIRM = 1e5  # the weight of a row that has to hold


@dataclass(frozen=True)
class SquaringSettings:
    tangent: float = math.radians(30)  # an arc that meets its neighbour within this is made tangent to it
    level: tuple[float, float] = (math.radians(4.5), math.radians(16))  # turned to level: the longest line, a short one
    swing: float = 0.015  # in between, the most that this moves a line's ends, as a share of the path's size
    same_radius: float = 1.6  # arcs of one sweep whose radii are within this ratio are made equal
    drift: float = 0.06  # the most that squaring may move a corner, as a share of the path's size


SETTINGS = SquaringSettings()


def square_path(figure: Figure, grid: float = 0.0, origin: complex = 0j) -> None:
    """Square a chain's lines, make its arcs tangent where they nearly are, and fit it to where it was.

    Directions are settled first. Every point is then linear in the first corner and the chords' lengths, so one
    least-squares step places them all. With a grid, level and plumb lines are put on it.
    """
    legs = list(figure.legs())
    if len(legs) == 1:
        if not legs[0].sweep:
            middle, half = legs[0].at(0.5), (legs[0].end - legs[0].start) / 2
            heading = direction(levelled(cmath.phase(half)))
            figure.through([middle + sign * heading * (half / heading).real for sign in (-1, 1)])
        return
    left, top, right, bottom = figure.bounds()
    size = math.hypot(right - left, bottom - top)
    units = [
        Leg(0j, direction((first + last) / 2), last - first) for first, last in _headings(legs, figure.closed, size)
    ]
    # Row k gives corner k from the unknowns: x and y of the first corner, then each chord's length.
    corners = np.tri(len(legs) + 1, len(legs) + 2, 1) * np.array([1, 1j, *(unit.end for unit in units)])
    wants: list[tuple[Spots, complex, complex]] = []

    def want(row: Spots, spot: complex, along: complex, weight: float) -> None:
        wants.append((row, spot, along.conjugate() * weight))

    for at, (leg, unit) in enumerate(zip(legs, units, strict=True)):
        for share in (0.2, 0.5, 0.8) if leg.sweep else (0.5,):
            row = corners[at].copy()
            row[2 + at] = unit.at(share)
            want(row, leg.at(share), 1j * leg.heading(share), 0.6 if leg.sweep else 2)
        if grid and not leg.sweep and not unit.end.real * unit.end.imag:
            want(corners[at], on_grid(leg.at(0.5), grid, origin), 1j * unit.end, FIRM / 100)
    for at, corner in enumerate(figure.corners):
        is_end = not figure.closed and at in (0, len(legs))
        for axis in 1 + 0j, 1j:
            want(corners[at], on_grid(corner, grid, origin) if grid and is_end else corner, axis, 1 if is_end else 0.15)
    for axis in (1 + 0j, 1j) if figure.closed else ():
        want(corners[-1] - corners[0], 0j, axis, FIRM)
    for one, other in _twin_arcs(legs, units):
        want(np.eye(len(legs) + 2)[2 + one] - np.eye(len(legs) + 2)[2 + other], 0j, 1 + 0j, FIRM / 1000)
    rows, spots, ways = map(np.array, zip(*wants, strict=True))
    unknowns = np.linalg.lstsq((rows * ways[:, None]).real, (spots * ways).real)[0]
    placed = (corners @ unknowns)[: len(figure.corners)]
    drift = SETTINGS.drift * size * (2 if any(figure.sweeps) else 1) + grid
    if unknowns[2:].min() > 1e-6 * drift and abs(placed - figure.corners).max() < drift:
        figure.through(placed.tolist(), [unit.sweep for unit in units])


def on_grid(spot: complex, grid: float, origin: complex) -> complex:
    return origin + grid * complex(round((spot - origin).real / grid), round((spot - origin).imag / grid))


def _headings(legs: list[Leg], closed: bool, size: float) -> list[list[float]]:
    """Return the direction in which each leg should start and end, in radians."""
    chords = [leg.end - leg.start for leg in legs]
    headings = [
        [cmath.phase(chord) + sign * leg.sweep / 2 for sign in (-1, 1)] for chord, leg in zip(chords, legs, strict=True)
    ]
    lines = [at for at, leg in enumerate(legs) if not leg.sweep]
    lengths, (least, most) = [abs(chords[at]) for at in lines], SETTINGS.level
    turns = [min(max(2 * SETTINGS.swing * size / length, least), most) for length in lengths]
    squared = squared_up([levelled(headings[at][0], turn) for at, turn in zip(lines, turns, strict=True)], lengths, 0)
    for at, angle in zip(lines, squared, strict=True):
        headings[at] = [angle, angle]
    for after in range(not closed, len(legs)):
        arriving, leaving = bool(legs[after - 1].sweep), bool(legs[after].sweep)
        kink = math.remainder(headings[after][0] - headings[after - 1][1], math.tau)
        sweep = max(legs[after - 1].sweep, legs[after].sweep, key=abs)
        is_short = kink * sweep > 0 and abs(sweep) < math.pi / 2  # as a fillet often is, that stops before its line
        if abs(kink) < min(SETTINGS.tangent * (1.4 if is_short else 1), 0.8 * abs(sweep)):
            headings[after - 1][1] += kink * arriving / (arriving + leaving)
            headings[after][0] -= kink * leaving / (arriving + leaving)
    return [pair if abs(pair[1] - pair[0]) > REGULAR.square / 5 else [pair[0]] * 2 for pair in headings]


def _twin_arcs(legs: list[Leg], units: list[Leg]) -> list[tuple[int, int]]:
    """Return pairs of arcs, such as a plate's corners, that were meant to be alike."""
    arcs = sorted(
        (round(abs(unit.sweep), 6), abs(leg.start - leg.center), at)
        for at, (leg, unit) in enumerate(zip(legs, units, strict=True))
        if leg.sweep
    )
    twins, first = [], 0
    for place, (sweep, radius, at) in enumerate(arcs):
        if sweep != arcs[first][0] or radius > SETTINGS.same_radius * arcs[first][1]:
            first = place
        elif place > first:
            twins.append((arcs[first][2], at))
    return twins
