"""Lines, arcs and paths: decide whether a stroke's pieces are clean, and make their joints square and tangent."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from sketchwise.core.pieces import Arc, Line, Piece
from sketchwise.geometry.tidy.figures import Figure, Leg, Oval
from sketchwise.geometry.tidy.plane import Spots, as_spots
from sketchwise.geometry.tidy.regular import SETTINGS as REGULAR
from sketchwise.geometry.tidy.regular import direction, levelled, squared_up
from sketchwise.geometry.tidy.strands import Strands

FIRM = 1e5  # the weight of a row that has to hold


@dataclass(frozen=True)
class PathSettings:
    misfit: float = 0.03  # mean distance of the ink from its pieces, as a share of its size, that gives even odds
    stray: float = 0.14  # and the greatest distance
    most_arcs: float = 4.5  # that give even odds in an open path; a closed one may have four times as many
    most_reversals: float = 3.5  # hairpin turns that give even odds; more make a scribble
    tangent: float = math.radians(30)  # an arc that meets its neighbour within this is made tangent to it
    level: float = math.radians(8)  # as for a line alone, but a side of a path is short, and has company
    same_radius: float = 1.3  # arcs of one sweep whose radii are within this ratio are made equal
    drift: float = 0.06  # the most that squaring may move a path, as a share of its size


SETTINGS = PathSettings()


def take_pieces(figure: Figure, pieces: tuple[Piece, ...]) -> bool:
    """Make the figure a chain of the pieces, with elliptical arcs as circular ones. Say whether they are a chain."""
    corners, sweeps = [], []
    for piece in pieces:
        if isinstance(piece, Line):
            corners.append(complex(*piece.start))
            sweeps.append(0.0)
        elif isinstance(piece, Arc):
            parts = 1 if piece.radii[0] == piece.radii[1] else math.ceil(abs(piece.sweep) / 50)
            spots = as_spots(piece.outline(2 * parts + 1)).tolist()
            corners += spots[:-1:2]
            for start, middle, end in zip(spots[::2], spots[1::2], spots[2::2], strict=False):
                sweeps.append(2 * cmath.phase((end - middle) * (middle - start).conjugate()))
        else:
            return False
    last = pieces[-1]
    assert isinstance(last, Line | Arc)
    figure.closed = len(pieces) > 1 and isinstance(pieces[0], Line | Arc) and last.end == pieces[0].start
    figure.through(corners if figure.closed else [*corners, complex(*last.end)], sweeps)
    return all(leg.start != leg.end for leg in figure.legs())


def keep_elliptical(figure: Figure, arc: Arc) -> None:
    figure.through([complex(*arc.start), complex(*arc.end)], [math.radians(arc.sweep)])
    figure.oval = Oval(complex(*arc.center), *arc.radii, math.radians(arc.angle))


def outline_of(figure: Figure) -> Spots:
    """Return points along a chain."""
    spots = [leg.at(step / 8) for leg in figure.legs() for step in range(8 if leg.sweep else 1)]
    return np.array([*spots, figure.corners[0 if figure.closed else -1]])


def cleanness(figures: list[Figure], pieces: list[tuple[Piece, ...]], inks: list[Spots]) -> list[float]:
    """Return the chance that each chain is what its ink meant, and is not writing or a scribble."""
    drawn, clean = Strands.of_runs(inks), Strands.of_runs([outline_of(figure) for figure in figures])
    gaps = clean.distances(drawn.evenly(48).ravel(), np.repeat(np.arange(len(inks)), 48)).reshape(-1, 48)
    gaps /= drawn.sizes[:, None]
    faults = np.maximum(gaps.mean(1) / SETTINGS.misfit, gaps.max(1) / SETTINGS.stray)
    chances = []
    for figure, own, fault, ink in zip(figures, pieces, faults.tolist(), drawn.lengths / clean.lengths, strict=True):
        legs = list(figure.legs())
        reversals = sum((after.heading(0) / before.heading(1)).real < -0.6 for before, after in zip(legs, legs[1:], strict=False))
        arcs = sum(isinstance(piece, Arc) for piece in own) / (4 if figure.closed else 1)
        loops = _crossings(outline_of(figure)) * (1.3 if arcs else 0.4) if len(own) > 1 else 0
        fault = max(fault, arcs / SETTINGS.most_arcs, reversals / SETTINGS.most_reversals, loops, (ink - 1) / 0.9)
        chances.append(1 / (1 + fault**5))
    return chances


def _crossings(spots: Spots) -> int:
    starts, steps = spots[:-1, None], np.diff(spots)[:, None]
    straddles = ((spots[:-1] - starts) * steps.conj()).imag * ((spots[1:] - starts) * steps.conj()).imag < -1e-18
    return int(np.triu(straddles & straddles.T, 2).sum())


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
    units = [Leg(0j, direction((first + last) / 2), last - first) for first, last in _headings(legs, figure.closed)]
    # Row k gives corner k from the unknowns: x and y of the first corner, then each chord's length.
    corners = np.tri(len(legs) + 1, len(legs) + 2, 1) * np.array([1, 1j, *(unit.end for unit in units)])
    rows, wanted = [], []

    def want(row: Spots, spot: complex, along: complex, weight: float) -> None:
        rows.append((row * along.conjugate()).real * weight)
        wanted.append((spot * along.conjugate()).real * weight)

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
    unknowns = np.linalg.lstsq(np.array(rows), np.array(wanted))[0]
    placed = (corners @ unknowns)[: len(figure.corners)]
    left, top, right, bottom = figure.bounds()
    drift = SETTINGS.drift * math.hypot(right - left, bottom - top) * (2 if any(figure.sweeps) else 1) + grid
    if unknowns[2:].min() > 1e-6 * drift and abs(placed - figure.corners).max() < drift:
        figure.through(placed.tolist(), [unit.sweep for unit in units])


def on_grid(spot: complex, grid: float, origin: complex) -> complex:
    return origin + grid * complex(round((spot - origin).real / grid), round((spot - origin).imag / grid))


def _headings(legs: list[Leg], closed: bool) -> list[list[float]]:
    """Return the direction in which each leg should start and end, in radians."""
    chords = [leg.end - leg.start for leg in legs]
    headings = [[cmath.phase(chord) + sign * leg.sweep / 2 for sign in (-1, 1)] for chord, leg in zip(chords, legs, strict=True)]
    lines = [at for at, leg in enumerate(legs) if not leg.sweep]
    squared = squared_up([headings[at][0] for at in lines], [abs(chords[at]) for at in lines], SETTINGS.level)
    for at, angle in zip(lines, squared, strict=True):
        headings[at] = [angle, angle]
    for after in range(not closed, len(legs)):
        arriving, leaving = bool(legs[after - 1].sweep), bool(legs[after].sweep)
        kink = math.remainder(headings[after][0] - headings[after - 1][1], math.tau)
        if (arriving or leaving) and abs(kink) < min(SETTINGS.tangent, 0.6 * max(abs(legs[after - 1].sweep), abs(legs[after].sweep))):
            headings[after - 1][1] += kink * arriving / (arriving + leaving)
            headings[after][0] -= kink * leaving / (arriving + leaving)
    return [pair if abs(pair[1] - pair[0]) > REGULAR.square / 5 else [pair[0]] * 2 for pair in headings]


def _twin_arcs(legs: list[Leg], units: list[Leg]) -> list[tuple[int, int]]:
    """Return pairs of arcs, such as a plate's corners, that were meant to be alike."""
    arcs = sorted((round(abs(unit.sweep), 6), abs(leg.start - leg.center), at) for at, (leg, unit) in enumerate(zip(legs, units, strict=True)) if leg.sweep)
    twins, first = [], 0
    for place, (sweep, radius, at) in enumerate(arcs):
        if sweep != arcs[first][0] or radius > SETTINGS.same_radius**2 * arcs[first][1]:
            first = place
        elif place > first:
            twins.append((arcs[first][2], at))
    return twins
