"""A close look at a closed outline, for the slots and tabs that are too small to show in its overall form.

Along a line the pen's direction is constant, and along a circular arc it changes steadily, whatever their size. So the
direction is fitted with level and sloping pieces, by dynamic programming over prefix sums.
"""

import cmath
import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.geometry.tidy.chains import joined
from sketchwise.geometry.tidy.figures import Leg
from sketchwise.geometry.tidy.plane import Spots
from sketchwise.geometry.tidy.regular import crossing
from sketchwise.geometry.tidy.strands import Strands

STEPS = 300  # round the outline


@dataclass(frozen=True)
class DetailSettings:
    line: float = 0.7  # what one more line must save, in squared radians times steps
    arc: float = 1.0  # and one more arc
    shortest_line: int = 3  # steps
    shortest_arc: int = 5
    shortest_fillet: int = 7  # a shorter bend, unless it nearly turns back, is a corner that the pen cut
    inward: float = math.radians(58)  # a turn against the way round that is the corner of a notch
    clean: float = 0.8  # if the ink on either side is this straight: its chord over its length
    from_ends: float = 0.03  # and it is not this near the end of a stroke, as a share of the way round


SETTINGS = DetailSettings()


def has_notch(ink: Spots, ends: Spots) -> bool:
    """Say whether a ring turns sharply inward twice, and still goes round just once."""
    spots = _round_trip(ink)[:-1]
    ahead = np.roll(spots, -3) - spots
    turns = np.angle(ahead * np.roll(ahead, 3).conj())
    if abs(abs(turns.sum() / 3) - math.tau) > 1:
        return False
    is_inward = turns * np.sign(turns.sum()) < -SETTINGS.inward
    is_clean = abs(ahead) > SETTINGS.clean * np.median(abs(ahead))  # a jitter or a spike doubles back on itself
    is_inward &= is_clean & np.roll(is_clean, 3)
    is_inward &= abs(spots[:, None] - ends).min(1) > SETTINGS.from_ends * abs(ahead).sum() / 3
    return bool(is_inward.sum() > 3 or (is_inward & ~np.roll(is_inward, 1)).sum() > 1)


def detailed_legs(ink: Spots) -> list[Leg]:
    """Return lines and arcs once round a ring."""
    spots = _round_trip(ink)
    directions = np.unwrap(np.angle(np.diff(spots)))
    runs = _runs(directions)
    lines = [(spots[a + 1 : b].mean(), cmath.rect(1, np.median(directions[a:b]))) for a, b, _ in runs]
    corners = []
    for at, (first, _, is_arc) in enumerate(runs):
        corner, step = spots[first], abs(spots[1] - spots[0])
        straight = [line for line, curved in ((lines[at - 1], runs[at - 1][2]), (lines[at], is_arc)) if not curved]
        if len(straight) == 2 and abs((meeting := crossing(*straight[0], *straight[1])) - corner) < 3 * step:
            corner = meeting
        elif straight:
            corner = straight[0][0] + straight[0][1] * ((corner - straight[0][0]) / straight[0][1]).real
        corners.append(complex(corner))
    legs = []
    for (start, end), (first, last, is_arc) in zip(pairwise([*corners, corners[0]]), runs, strict=True):
        middle = spots[(first + last) // 2]
        legs.append(Leg(start, end, 2 * cmath.phase((end - middle) * (middle - start).conjugate()) if is_arc else 0.0))
    return legs


def _round_trip(ink: Spots) -> Spots:
    """Return even points once round, without overshoot, from the straightest place back to it."""
    ring = joined([ink[len(ink) // 2 :], ink[: len(ink) // 2 + 1]])
    spots = Strands.of_runs([ring]).evenly(STEPS + 1)[0, :-1]
    first = abs(np.roll(spots, 8) - np.roll(spots, -8)).argmax()
    return spots[(first + np.arange(STEPS + 1)) % STEPS]


def _runs(directions: Floats) -> list[tuple[int, int, bool]]:
    """Return the cheapest pieces: the first step of each, the step after its last, and whether it is an arc."""
    places = np.arange(STEPS + 1.0)
    sums = [np.r_[0, np.cumsum(terms)] for terms in (directions, directions**2, directions * places[:-1])]
    total, squares, moment = (running[:, None] - running for running in sums)  # by last step, then by first
    counts = np.maximum(places[:, None] - places, 1.5)
    straight = squares - total**2 / counts
    slopes = 12 * (moment - total * (places[:, None] + places - 1) / 2) / (counts**3 - counts)
    curved = straight - slopes**2 * (counts**3 - counts) / 12
    curved[(counts < SETTINGS.shortest_fillet) & (abs(slopes * counts) < 0.75 * math.pi)] = np.inf
    straight = np.where(counts < SETTINGS.shortest_line, np.inf, straight + SETTINGS.line)
    curved = np.where(counts < SETTINGS.shortest_arc, np.inf, curved + SETTINGS.arc)
    costs, best, before = np.minimum(straight, curved), np.zeros(STEPS + 1), [0]
    for last in range(1, STEPS + 1):
        before.append(int((options := best[:last] + costs[last, :last]).argmin()))
        best[last] = options[before[-1]]
    runs, last = [], STEPS
    while last:
        runs.append((before[last], last, bool(curved[last, before[last]] < straight[last, before[last]])))
        last = before[last]
    return runs[::-1]
