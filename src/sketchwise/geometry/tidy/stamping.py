"""Put a clean pattern where a symbol was drawn, and bring the wires to it. What is a symbol is decided elsewhere."""

import cmath
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Indexes
from sketchwise.core.pieces import Arc, Dot, Line, Piece, Point
from sketchwise.core.shapes import Shape, Symbol
from sketchwise.geometry.tidy.cutting import Cut
from sketchwise.geometry.tidy.figures import Figure
from sketchwise.geometry.tidy.finding import find_figures
from sketchwise.geometry.tidy.plane import Spots, as_spots
from sketchwise.geometry.tidy.sheet import Sheet, packed
from sketchwise.geometry.tidy.squaring import on_grid
from sketchwise.geometry.tidy.strands import Strands


@dataclass(frozen=True)
class StampingSettings:
    better_pose: float = 0.55  # a pattern is turned or mirrored if that leaves this share of the misfit, or less
    fair_fit: float = 0.035  # and never if its misfit is under this, as a share of its size
    touch: float = 0.12  # an end this near a symbol's ink is joined to it, as a share of the symbol's size
    wire: float = 0.5  # the least size of a wire, likewise; an arrow's head is smaller
    reach: float = 0.45  # the farthest that such an end is moved, likewise
    hit: float = 0.015  # how near a wire's line must pass to a point of the pattern to meet it there, likewise


SETTINGS = StampingSettings()


class Sighting(NamedTuple):
    members: tuple[int, ...]  # strands
    label: str
    confidence: float
    pattern: tuple[Piece, ...]


SymbolFinder = Callable[[Sheet, float], list[Sighting]]  # is also given the least confidence


def moved(pieces: Iterable[Piece], factor: complex, step: complex, mirrored: bool = False) -> tuple[Piece, ...]:
    """Return the pieces mirrored in x if asked, then multiplied by `factor`, which scales and turns, then shifted.

    >>> moved([Line((1, 0), (1, 2))], 2, 10j, mirrored=True)
    (Line(start=(-2.0, 10.0), end=(-2.0, 14.0), span=None),)
    """
    sign, scale, turn = -1 if mirrored else 1, abs(factor), math.degrees(cmath.phase(factor))

    def at(point: Point) -> Point:
        spot = complex(sign * point[0], point[1]) * factor + step
        return spot.real, spot.imag

    def one(piece: Piece) -> Piece:
        if isinstance(piece, Dot):
            return Dot(at(piece.center))
        if isinstance(piece, Line):
            return Line(at(piece.start), at(piece.end))
        oval = at(piece.center), (piece.radii[0] * scale, piece.radii[1] * scale), (sign * piece.angle + turn) % 180
        if isinstance(piece, Arc):
            return Arc(at(piece.start), at(piece.end), *oval, sign * piece.sweep)
        return type(piece)(*oval)

    return tuple(map(one, pieces))


def as_pattern(pieces: list[Piece]) -> tuple[Piece, ...]:
    """Return the pieces centred on the origin, with a longer side of 1."""
    middle, extent = _box(_spots_on(pieces))
    scale = 1 / (max(extent.real, extent.imag) or 1)
    return moved(pieces, scale, -middle * scale)


class Stamp:
    """A sighting, with where its pattern goes on the sheet."""

    def __init__(self, sheet: Sheet, sighting: Sighting) -> None:
        self.sighting, self.ink = sighting, Strands.of_runs([sheet.strands.run(at) for at in sighting.members])
        self.center, extent = _box(self.ink.spots)
        own = _spots_on(sighting.pattern, 9)
        self.size = abs(extent) / (abs(_box(own)[1]) or 1)
        self.turn, self.mirrored = _pose(own, (self.ink.evenly(24).ravel() - self.center) / self.size)
        left, top, right, bottom = sheet.boxes_of([list(sighting.members)])[0].tolist()
        self.figure = Figure("symbol", list(sighting.members), sighting.confidence, closed=True)
        self.figure.through([complex(left, top), complex(right, top), complex(right, bottom), complex(left, bottom)])

    def snap(self, grid: float, origin: complex) -> None:
        self.center = on_grid(self.center, grid, origin)

    def touching(self, spots: Spots, slack: float = 0) -> Indexes:
        """Return which of the points are on the symbol's ink, or nearly."""
        near = np.flatnonzero(abs(spots - sum(self.figure.corners) / 4) < self.size + slack)
        count = len(self.ink.sizes)
        gaps = self.ink.distances(np.repeat(spots[near], count), np.tile(np.arange(count), len(near)))
        return near[gaps.reshape(-1, count).min(1) <= SETTINGS.touch * self.size + slack]

    def outline(self) -> Spots:
        return _spots_on(moved(self.sighting.pattern, self.size * self.turn, self.center, self.mirrored), 64)

    def symbol(self, shape: Shape, cut: Cut) -> Symbol:
        """Return the symbol, given the shape that accounts for its strokes."""
        center, size = complex(cut.origin + self.center * cut.scale), float(self.size * cut.scale)
        low, high = (complex(cut.origin + corner * cut.scale) for corner in self.figure.corners[::2])
        pieces = moved(self.sighting.pattern, size * self.turn, center, self.mirrored)
        return Symbol(
            **vars(replace(shape, pieces=pieces, dashed=False)),
            label=self.sighting.label,
            box=(low.real, low.imag, high.real, high.imag),
            pattern=self.sighting.pattern,
            center=(center.real, center.imag),
            size=size,
            angle=round(math.degrees(cmath.phase(self.turn)), 9),
            mirrored=self.mirrored,
        )


def figures_between(sheet: Sheet, stamps: list[Stamp], least: float) -> list[Figure]:
    """Return the figures in the ink that is no symbol's."""
    free = np.setdiff1d(np.arange(len(sheet)), [strand for stamp in stamps for strand in stamp.sighting.members])
    if not len(free):
        return []
    strands = Strands.of_runs([sheet.strands.run(strand) for strand in free.tolist()])
    rest = Sheet(strands, sheet.pens[free], sheet.ordered, sheet.pen_width)
    # Wires that end on a symbol do not run on through the gap that it leaves, or a circuit would be one rectangle.
    wired = np.zeros(len(strands.ends), bool)
    for stamp in stamps:
        ends = stamp.touching(strands.ends)
        wired[ends[strands.sizes[ends // 2] > SETTINGS.wire * stamp.size]] = True
    rest.links[:] = packed(np.where(wired[:, None] & wired[rest.links], -1, rest.links))
    figures = find_figures(rest, least)
    # Strokes drawn in a row are tried together with no links. Different pens keep those apart.
    circuits = [f.members for f in figures if f.closed and wired.reshape(-1, 2)[f.members].sum() > 2]
    if circuits:
        wires = np.concatenate(circuits)
        rest.pens[wires] = rest.pens.max() + 1 + np.arange(len(wires))
        figures = find_figures(rest, least)
    for figure in figures:
        figure.members = free[figure.members].tolist()
    return figures


def connect(figures: list[Figure], stamps: list[Stamp], slack: float) -> None:
    """Make each wire that ended on a symbol's ink end on its pattern, and tie arrows to it.

    `slack` is how far snapping may have moved an end.
    """
    ends = [(figure, end) for figure in figures if not figure.closed and figure.corners for end in (0, -1)]
    spots = np.array([figure.corners[end] for figure, end in ends], complex)
    for stamp in stamps:
        for at in stamp.touching(spots, slack).tolist():
            figure, end = ends[at]
            if figure.tip_head:
                setattr(figure, "target" if end else "source", stamp.figure)
            if not figure.oval and not figure.sweeps[end]:
                figure.corners[end] = _met(figure.corners[-2 if end else 1], figure.corners[end], stamp, slack)


def _met(before: complex, end: complex, stamp: Stamp, slack: float) -> complex:
    """Return where a wire first meets the pattern if it keeps its direction, or else the pattern's nearest point."""
    length, outline = abs(end - before), stamp.outline()
    if not length:
        return end
    seen = (outline - end) * length / (end - before)
    fair = (abs(seen) < SETTINGS.reach * stamp.size + slack) & (seen.real > -length / 2)
    if (ahead := fair & (abs(seen.imag) < SETTINGS.hit * stamp.size)).any():
        return complex(end + seen.real[ahead].min() * (end - before) / length)
    return complex(outline[fair][abs(seen[fair]).argmin()]) if fair.any() else end


def _pose(pattern: Spots, ink: Spots) -> tuple[complex, bool]:
    """Return the turn, in eighths of a circle, and the mirroring. A pattern stays as taught unless that fits badly."""
    turns = [1, 1j, -1, -1j, *(cmath.rect(1, math.pi * (quarter + 0.5) / 2) for quarter in range(4))]
    poses = [(complex(turn), mirrored) for mirrored in (False, True) for turn in turns]

    def misfit(pose: tuple[complex, bool]) -> float:
        posed = (-pattern.conj() if pose[1] else pattern) * pose[0]
        gaps = abs(posed[:, None] - _box(posed)[0] - ink)
        return float(gaps.min(0).mean() + gaps.min(1).mean()) / 2

    if (upright := misfit(poses[0])) < SETTINGS.fair_fit:
        return poses[0]
    best = min(poses, key=misfit)
    return best if misfit(best) <= SETTINGS.better_pose * upright else poses[0]


def _spots_on(pieces: Iterable[Piece], count: int = 48) -> Spots:
    return as_spots(
        np.concatenate([piece.outline(count if isinstance(piece, Line) else 3 * count) for piece in pieces])
    )


def _box(spots: Spots) -> tuple[complex, complex]:
    """Return the middle of the box round the points, and its width and height."""
    low, high = complex(spots.real.min(), spots.imag.min()), complex(spots.real.max(), spots.imag.max())
    return (low + high) / 2, high - low
