"""A shape while it is being worked on: a chain of lines and circular arcs, or an oval."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Indexes
from sketchwise.core.shapes import Kind
from sketchwise.geometry.tidy.plane import Spots

Bounds = tuple[float, float, float, float]  # left, top, right, bottom
_ROUND = np.exp(1j * np.linspace(0, math.tau, 33))


class Oval(NamedTuple):
    center: complex
    long: float
    short: float
    angle: float  # of the long radius, in radians


class Head(NamedTuple):
    """An arrowhead as drawn. Its barbs are seen from the tip, with the shaft arriving along +x."""

    left: complex
    right: complex  # zero for half a head
    closed: bool


class Leg(NamedTuple):
    """A line, or a circular arc of `sweep` radians."""

    start: complex
    end: complex
    sweep: float

    @property
    def center(self) -> complex:
        return self.start + (self.end - self.start) * complex(0.5, 0.5 / math.tan(self.sweep / 2))

    def heading(self, share: float) -> complex:
        """Return the unit direction of travel, part of the way along."""
        return cmath.rect(1, cmath.phase(self.end - self.start) + self.sweep * (share - 0.5))

    def at(self, share: float) -> complex:
        reach = math.sin(self.sweep * share / 2) / math.sin(self.sweep / 2) if self.sweep else share
        return self.start + (self.end - self.start) * cmath.rect(reach, self.sweep * (share - 1) / 2)


@dataclass(eq=False, slots=True)
class Figure:
    kind: Kind
    members: list[int]  # strands
    confidence: float
    closed: bool = False
    corners: list[complex] = field(default_factory=list)  # a closed chain does not repeat its first
    sweeps: list[float] = field(default_factory=list)  # of the leg that leaves each corner
    fixed: bool = False  # it is on the page already, so others come to it
    oval: Oval | None = None  # a whole one, or the one that an elliptical arc runs along
    tip_head: Head | None = None
    tail_head: Head | None = None
    source: "Figure | None" = None
    target: "Figure | None" = None

    def through(self, corners: list[complex], sweeps: list[float] | None = None) -> None:
        self.corners, self.sweeps = corners, sweeps or [0.0] * (len(corners) - (not self.closed))

    def along(self, legs: list[Leg]) -> None:
        self.through([leg.start for leg in legs] + [legs[-1].end] * (not self.closed), [leg.sweep for leg in legs])

    def move_to(self, corners: list[complex]) -> None:
        """A lone arc still goes through its middle, or moving an end would take all of it off its ink."""
        if len(corners) == 2 and self.sweeps[0] and not self.closed and corners != self.corners:
            middle = next(self.legs()).at(0.5)
            self.sweeps = [2 * cmath.phase((corners[1] - middle) * (middle - corners[0]).conjugate())]
        self.corners = corners

    def legs(self) -> Iterator[Leg]:
        return map(Leg, self.corners, self.corners[1:] + self.corners[:1], self.sweeps)

    def outline(self, heads: bool = False) -> Spots:
        """Return points along the figure, or round the whole of its oval. With `heads`, they go round those too."""
        if self.oval:
            center, long, short, angle = self.oval
            return center + (long * _ROUND.real + 1j * short * _ROUND.imag) * cmath.rect(1, angle)
        if not any(self.sweeps) and not (heads and self.tip_head):
            return np.array(self.corners + self.corners[: self.closed])
        legs, spots = list(self.legs()), []
        for leg in legs:
            spots += [leg.at(step / 8) for step in range(8)] if leg.sweep else [leg.start]
        spots.append(legs[-1].end)
        for side, head in ((1, self.tip_head), (0, self.tail_head)) if heads else ():
            if head:
                tip, heading = spots[-side], legs[-side].heading(side) * (2 * side - 1)
                barbs = [tip + heading * head.left, tip + heading * head.right]
                spots = [*spots, *barbs, tip] if side else [tip, *barbs, *spots]
        return np.array(spots)

    def shift(self, step: complex) -> None:
        self.corners = [corner + step for corner in self.corners]
        self.oval = self.oval and self.oval._replace(center=self.oval.center + step)

    def bounds(self) -> Bounds:
        spots = list(self.corners)
        if self.oval and self.closed:
            center, long, short, angle = self.oval
            cos, sin = math.cos(angle), math.sin(angle)
            half = complex(math.hypot(long * cos, short * sin), math.hypot(long * sin, short * cos))
            spots = [center - half, center + half]
        elif any(self.sweeps):
            for leg in self.legs():
                if leg.sweep:  # an arc reaches farthest where it runs level or plumb
                    turn = -cmath.phase(leg.heading(0)) * math.copysign(1, leg.sweep) % (math.pi / 2)
                    shares = [(turn + quarter * math.pi / 2) / abs(leg.sweep) for quarter in range(4)]
                    spots += [leg.at(share) for share in shares if share < 1]
        xs, ys = [spot.real for spot in spots], [spot.imag for spot in spots]
        return min(xs), min(ys), max(xs), max(ys)


def members_of(figures: list[Figure]) -> tuple[Indexes, Indexes]:
    """Return the strands of each figure in turn, and for each the place of its figure."""
    counts = [len(figure.members) for figure in figures]
    return np.concatenate([sorted(figure.members) for figure in figures]), np.arange(len(counts)).repeat(counts)
