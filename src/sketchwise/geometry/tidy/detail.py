"""A close look at a closed outline, for the slots and tabs that are too small to show in its overall form.

Along a line the pen's direction is constant, and along a circular arc it changes steadily, whatever their size. So the
direction is fitted with level and sloping pieces, by dynamic programming.
"""

import cmath
import math
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.chains import joined
from sketchwise.geometry.tidy.figures import Leg
from sketchwise.geometry.tidy.plane import Spots, kernel
from sketchwise.geometry.tidy.regular import crossing
from sketchwise.geometry.tidy.strands import Strands

STEPS = 300  # round the outline


class DetailSettings(NamedTuple):
    line: float = 0.7  # what one more line must save, in squared radians times steps
    arc: float = 1.0  # and one more arc
    shortest_line: int = 3  # steps
    shortest_arc: int = 5
    shortest_fillet: int = 7  # a shorter bend is a corner that the pen cut
    hairpin: float = 0.75 * math.pi  # unless it turns this much
    inward: float = math.radians(58)  # a turn against the way round that is the corner of a notch
    clean: float = 0.8  # if the ink on either side is this straight: its chord over its length
    from_ends: float = 0.03  # and it is not this near the end of a stroke, as a share of the way round


SETTINGS = DetailSettings()


def has_notch(ink: Spots, ends: Spots) -> bool:
    """Say whether a ring turns sharply inward twice, and still goes round just once."""
    spots = _round_trip(ink)[:-1]
    ahead = _rolled(spots, -3) - spots
    turns = np.angle(ahead * _rolled(ahead, 3).conj())
    is_inward = turns * np.sign(turns.sum()) < -SETTINGS.inward
    if abs(abs(turns.sum() / 3) - math.tau) > 1 or is_inward.sum() < 2:
        return False
    is_clean = abs(ahead) > SETTINGS.clean * median(abs(ahead).tolist())  # a jitter or a spike doubles back on itself
    is_inward &= is_clean & _rolled(is_clean, 3)
    is_inward &= abs(spots[:, None] - ends).min(1) > SETTINGS.from_ends * abs(ahead).sum() / 3
    return bool(is_inward.sum() > 3 or (is_inward & ~_rolled(is_inward, 1)).sum() > 1)


def _rolled(values: np.ndarray, steps: int) -> np.ndarray:
    return np.concatenate([values[-steps:], values[:-steps]])  # a tenth of the time of `np.roll`


def detailed_legs(ink: Spots) -> list[Leg]:
    """Return lines and arcs once round a ring."""
    spots = _round_trip(ink)
    directions = np.unwrap(np.angle(np.diff(spots)))
    runs = _runs(directions)
    lines = [(spots[a + 1 : b].mean(), cmath.rect(1, median(directions[a:b].tolist()))) for a, b, _ in runs]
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
    first = abs(_rolled(spots, 8) - _rolled(spots, -8)).argmax()
    return spots[(first + np.arange(STEPS + 1)) % STEPS]


def _runs(directions: Floats) -> list[tuple[int, int, bool]]:
    """Return the cheapest pieces: the first step of each, the step after its last, and whether it is an arc."""
    before, is_arc = np.zeros(STEPS + 1, np.int64), np.zeros(STEPS + 1, bool)
    _cheapest(directions, SETTINGS, np.zeros(STEPS + 1), before, is_arc)
    runs, last = [], STEPS
    while last:
        runs.append((int(before[last]), last, bool(is_arc[last])))
        last = runs[-1][0]
    return runs[::-1]


@kernel
def _cheapest(directions: Floats, settings: DetailSettings, best: Floats, before: Indexes, is_arc: Flags) -> None:
    for last in range(1, len(best)):
        least, total, squares, moment = math.inf, 0.0, 0.0, 0.0
        for count in range(1, last + 1):
            direction = directions[last - count]
            total, squares, moment = total + direction, squares + direction * direction, moment + direction * count
            spread = count * (count * count - 1) / 12
            misfit, slope = best[last - count] + squares - total * total / count, moment - total * (count + 1) / 2
            straight = misfit + settings.line if count >= settings.shortest_line else math.inf
            curved = misfit - slope * slope / spread + settings.arc if count >= settings.shortest_arc else math.inf
            if count < settings.shortest_fillet and abs(slope * count) < settings.hairpin * spread:
                curved = math.inf
            if min(straight, curved) <= least:
                least, before[last], is_arc[last] = min(straight, curved), last - count, curved < straight
        best[last] = least
