"""Lines and circular arcs for a path that is to be cut: find its fillets, and replace its elliptical arcs."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from sketchwise.geometry.tidy.figures import Leg
from sketchwise.geometry.tidy.plane import TINY, Spots
from sketchwise.geometry.tidy.regular import crossing
from sketchwise.geometry.tidy.strands import Strands

KNOTS = 25  # places along an elliptical arc at which it may be split
_FIRST, _LAST = np.triu_indices(KNOTS, 1)
_PROBES = 2 * _FIRST[:, None] + (_LAST - _FIRST)[:, None] * np.linspace(0.2, 1.8, 9)  # along each leg, in half knots
_BELOW, _PAST = _PROBES.astype(np.int64), _PROBES % 1


@dataclass(frozen=True)
class RoundingSettings:
    """Lengths are shares of the path's size."""

    line: float = 4e-6  # what one more line must save, in squared distance times length
    arc: float = 7e-6  # and one more arc
    widest: float = 1.6 * math.pi  # of an arc; any hairpin is near some whole circle
    flat: float = 0.012  # an arc or a bend that rises less than this from its chord is a line
    flat_turn: float = math.radians(32)  # unless it turns more than this
    slight: float = 0.035  # a bend with a chord this short, between two lines, is a corner that the pen cut
    least_cut: float = 0.011  # how far the ink must pass inside a corner for it to be round
    plain_cut: float = 0.025  # and how far, if no other corner of a closed path is as round; twice this in an open one
    wobble: float = 2.5  # and how many times as far as it strays from the lines
    least_turn: float = math.radians(35)  # of a corner that can be told to be round
    alike: float = 0.6  # the share of the roundest corner's cut that makes another like it
    longest: float = 0.45  # the most of a line that one fillet takes


SETTINGS = RoundingSettings()


def as_lines_and_circles(ink: Spots, size: float) -> list[Leg]:
    """Return the cheapest run of legs along the ink, each a chord or the arc through its middle."""
    spots = Strands.of_runs([ink]).evenly(2 * KNOTS - 1)[0]
    starts, chords, steps = spots[2 * _FIRST], spots[2 * _LAST] - spots[2 * _FIRST] + TINY, spots[1:] - spots[:-1]
    seen = (spots[_BELOW] + steps[_BELOW] * _PAST - starts[:, None]) * (1 / chords[:, None])
    sweeps = 2 * np.angle((1 - seen[:, 4]) * seen[:, 4].conj())
    centers = 0.5 + 0.5j / np.tan(np.where(abs(sweeps) < 1e-6, 1e-6, sweeps) / 2)
    weights = abs(chords / size) ** 2 * (_LAST - _FIRST) * (2 * abs(steps).mean() / size)
    straight = (abs(seen - seen.real.clip(0, 1)) ** 2).mean(1) * weights + SETTINGS.line
    curved = ((abs(seen - centers[:, None]) - abs(centers)[:, None]) ** 2).mean(1) * weights + SETTINGS.arc
    curved[abs(sweeps) > SETTINGS.widest] = np.inf
    sweeps, costs = np.where(straight <= curved, 0, sweeps), np.minimum(straight, curved)
    best, before = [0.0] + [math.inf] * (KNOTS - 1), [0] * KNOTS
    for leg, (one, other, cost) in enumerate(zip(_FIRST.tolist(), _LAST.tolist(), costs.tolist(), strict=True)):
        if best[one] + cost < best[other]:
            best[other], before[other] = best[one] + cost, leg
    legs, knot = [], KNOTS - 1
    while knot:
        end, leg = spots.item(2 * knot), before[knot]
        legs.append(Leg(starts.item(leg), end, sweeps.item(leg)))
        knot = _FIRST.item(leg)
    return legs[::-1]


def straightened(legs: list[Leg], closed: bool, size: float) -> list[Leg]:
    """Make lines of arcs that hardly bend, one line of two that hardly turn, and corners of tiny bends."""
    if len(legs) == 1:
        return legs

    def is_flat(start: complex, middle: complex, end: complex, turn: float) -> bool:
        rise = ((middle - start) * (end - start).conjugate()).imag
        return abs(turn) < SETTINGS.flat_turn and abs(rise) < SETTINGS.flat * size * abs(end - start)

    legs = [leg._replace(sweep=0.0) if is_flat(leg.start, leg.at(0.5), leg.end, leg.sweep) else leg for leg in legs]
    for at in range(len(legs) - 1, -1 if closed else 0, -1):
        before, after = legs[at - 1], legs[at]
        turn = cmath.phase(after.heading(0) / before.heading(1))
        if not before.sweep and not after.sweep and is_flat(before.start, after.start, after.end, turn):
            legs[at - 1] = Leg(before.start, after.end, 0.0)
            del legs[at]
    for at in range(len(legs) - 1, -1, -1) if closed else ():
        before, bend, after = legs[at - 1], legs[at], legs[(at + 1) % len(legs)]
        is_slight = abs(bend.end - bend.start) < SETTINGS.slight * size and 0 < abs(bend.sweep) < 0.7 * math.pi
        if is_slight and len(legs) > 3 and not before.sweep and not after.sweep:
            corner = crossing(before.end, before.heading(1), after.start, after.heading(0))
            if abs(corner - bend.start) < SETTINGS.slight * size:
                legs[at - 1], legs[(at + 1) % len(legs)] = before._replace(end=corner), after._replace(start=corner)
                del legs[at]
    return legs


def with_fillets(legs: list[Leg], closed: bool, ink: Spots, size: float) -> list[Leg]:
    """Put a tangent arc in each corner between two lines that the ink goes round on purpose."""
    joints = [at for at in range(not closed, len(legs)) if not legs[at - 1].sweep and not legs[at].sweep]
    if not joints:
        return legs
    drawn = Strands.of_runs([np.r_[ink, ink[:1]] if closed else ink])
    probes = [legs[at].start for at in joints] + [leg.at(share) for leg in legs for share in (0.3, 0.5, 0.7)]
    gaps = drawn.distances(np.array(probes), np.zeros(len(probes), np.int64))
    cuts = np.sort(gaps[: len(joints)])
    least = max(SETTINGS.least_cut * size, SETTINGS.alike * cuts[-1]) if closed else math.inf
    least = least if (cuts > least).sum() > 1 else math.inf
    least = max(
        min(least, SETTINGS.plain_cut * size * (1 if closed else 2)), SETTINGS.wobble * gaps[len(joints) :].mean()
    )
    headings, trims = [leg.heading(0) for leg in legs], {}
    for at, cut in zip(joints, gaps.tolist(), strict=False):
        turn = cmath.phase(headings[at] / headings[at - 1])
        if cut > least and SETTINGS.least_turn < abs(turn) < math.pi - SETTINGS.least_turn:
            shorter = min(abs(leg.end - leg.start) for leg in (legs[at - 1], legs[at]))
            trims[at] = min(cut / math.tan(abs(turn) / 4), SETTINGS.longest * shorter), turn
    rounded = []
    for at, leg in enumerate(legs):
        start = leg.start + headings[at] * trims.get(at, (0, 0))[0]
        if at in trims:
            rounded.append(Leg(leg.start - headings[at - 1] * trims[at][0], start, trims[at][1]))
        rounded.append(Leg(start, leg.end - headings[at] * trims.get((at + 1) % len(legs), (0, 0))[0], leg.sweep))
    return rounded
