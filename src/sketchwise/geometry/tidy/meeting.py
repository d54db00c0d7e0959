"""Make ends that nearly meet meet, and tie arrows to the figures that they join."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.geometry.tidy.aligning import gathered
from sketchwise.geometry.tidy.figures import Figure, Leg
from sketchwise.geometry.tidy.index import boxes_at, components, nearest, pairs_in
from sketchwise.geometry.tidy.regular import SETTINGS as REGULAR
from sketchwise.geometry.tidy.regular import direction, off_square
from sketchwise.geometry.tidy.sheet import diagonals


@dataclass(frozen=True)
class MeetingSettings:
    """Distances are shares of the size of the figure whose end moves."""

    aside: float = 0.04  # the most that an end moves to meet a corner or another end
    in_line: float = 0.025  # and that a level or plumb line moves to line up with another
    beside: float = math.radians(7)  # lines that run this nearly the same way lie side by side, and do not meet
    along: float = 0.075  # and that an end is carried on, or cut back, to meet a side
    tip: float = 0.08  # the same for an arrow's tip, which takes its head with it
    tie: float = 0.3  # how far from a figure an arrow may stop and still be tied to it
    tie_heads: float = 2.5  # but no more than this many times the size of its head
    small: float = 0.2  # nor does an end move farther than this share of the figure that it meets
    head_leeway: float = 1.2  # the most that an arrow's corner moves to line up, in `aside`s
    leeway: float = 3.0  # and any other's
    overlap: float = 0.1  # the most that lines in line overlap, as a share of the shorter
    leg: float = 0.4  # the most that an end moves along its own leg, as a share of that
    seen: float = 0.035  # the most that any corner moves, or that an end is cut back, as a share of the page
    head_seen: float = 0.018  # and that an arrow's corner moves
    glancing: float = 0.2  # the sine of the least angle at which an end meets a side


SETTINGS = MeetingSettings()


def join_up(figures: list[Figure], grid: bool) -> None:
    """With `grid`, corners are where they should be already, and ends only run on to the sides that they meet."""
    if all(figure.closed for figure in figures) or (len(figures) == 1 and len(figures[0].sweeps) < 3):
        return
    boxes = np.array([figure.bounds() for figure in figures])
    if not grid:
        _make_parallel(figures, boxes)
        if any(map(_is_flexible, figures)):
            _share_corners(figures, diagonals(boxes))
    _run_to_sides(figures, boxes)


def _is_flexible(figure: Figure) -> bool:
    """Moving one corner of any other figure would spoil its form or its tangents."""
    return not (figure.closed or figure.oval or figure.fixed) and (len(figure.sweeps) == 1 or not any(figure.sweeps))


def _make_parallel(figures: list[Figure], boxes: Floats) -> None:
    """Turn slanting lines to be parallel or perpendicular to the lines and sides near them."""
    legs = [(at, leg) for at, figure in enumerate(figures) for leg in figure.legs() if not leg.sweep]
    legs = [(at, leg) for at, leg in legs if abs(off_square(cmath.phase(leg.end - leg.start))) > 1e-9]
    is_line = np.array([figures[at].kind == "line" and not figures[at].fixed for at, _ in legs], bool)
    if not is_line.any():
        return
    theirs, angles = boxes[[at for at, _ in legs]], np.array([cmath.phase(leg.end - leg.start) for _, leg in legs])
    pairs = pairs_in(nearest(theirs, diagonals(theirs) * is_line, theirs, 8))
    turns = gathered(angles % (math.pi / 2), is_line * REGULAR.square / 2, *pairs)[0] - angles % (math.pi / 2)
    for (at, leg), turn in zip(legs, turns.tolist(), strict=True):
        if figures[at].kind == "line":
            figures[at].corners = [leg.at(0.5) + (end - leg.at(0.5)) * direction(turn) for end in leg[:2]]


def _share_corners(figures: list[Figure], sizes: Floats) -> None:
    """Each corner's x and y is a value that a level or plumb line, or a meeting, ties to others."""
    owner = np.repeat(np.arange(len(figures)), [len(figure.corners) for figure in figures])
    spots = np.array([corner for figure in figures for corner in figure.corners])
    moves = np.array([_is_flexible(figure) for figure in figures])[owner]
    is_first = np.concatenate([[True], owner[1:] != owner[:-1], [True]])
    ends, slack = np.flatnonzero(moves & (is_first[:-1] | is_first[1:])), SETTINGS.aside * sizes[owner] * moves
    end, corner = pairs_in(nearest(boxes_at(spots[ends]), 2.5 * slack[ends], boxes_at(spots), 5))
    end = ends[end]
    meets = (owner[end] != owner[corner]) & (
        abs(spots[end] - spots[corner]) < 1.5 * (slack[end] + np.minimum(slack[end], slack[corner]))
    )
    meets &= abs(spots[end] - spots[corner]) < SETTINGS.small * sizes[owner[corner]]
    ways = np.array([way for figure in figures for way in _ways_out(figure)])
    meets &= (ways[end, :, None] * ways[corner, None].conj()).real.max((1, 2)) < math.cos(SETTINGS.beside)
    legs = np.flatnonzero(~is_first[1:-1])
    has_head = np.array([bool(figure.tip_head) for figure in figures])[owner]  # which shows any move
    leeway = np.where(has_head, SETTINGS.head_leeway, SETTINGS.leeway) * slack
    leeway = np.minimum(leeway, np.where(has_head, SETTINGS.head_seen, SETTINGS.seen))
    placed = []
    for values in spots.real, spots.imag:
        flat = legs[abs(values[legs] - values[legs + 1]) < 1e-9]
        both = np.concatenate([flat, flat + 1])
        near, reach = boxes_at(spots[both]), sizes[owner[both]] * moves[both]
        one, other = (flat[side % max(len(flat), 1)] for side in pairs_in(nearest(near, reach, near, 6)))
        across = spots.real + spots.imag - values
        low, high = np.minimum(across[:-1], across[1:]), np.maximum(across[:-1], across[1:])
        shorter = np.minimum(high[one] - low[one], high[other] - low[other])
        # Lines side by side, such as the two faces of a wall, are meant to be apart.
        in_line = np.minimum(high[one], high[other]) - np.maximum(low[one], low[other]) < SETTINGS.overlap * shorter
        in_line &= moves[one] & (abs(values[one] - values[other]) < SETTINGS.in_line * 2 * shorter)
        family = components(
            len(spots),
            np.concatenate([flat, end[meets], one[in_line]]),
            np.concatenate([flat + 1, corner[meets], other[in_line]]),
        )
        # A corner that cannot move outweighs all; a line holds its own level better than an end that meets it.
        weights = np.where(moves, 1.0, 1e9)
        weights[both] *= 1e3 * sizes[owner[both]]
        means = np.bincount(family, values * weights)[family] / np.bincount(family, weights)[family]
        too_far = np.bincount(family, moves & (abs(means - values) > leeway))[family] > 0
        placed.append(np.where(moves & ~too_far, means, values))
    corners = iter((placed[0] + 1j * placed[1]).tolist())
    for figure in figures:
        moved = [next(corners) for _ in figure.corners]
        if len(set(moved)) == len(moved):
            figure.move_to(moved)


def _ways_out(figure: Figure) -> Iterator[tuple[complex, complex]]:
    """Yield the directions from each corner to the one before and the one after, or zero if there is none."""
    corners = figure.corners
    around = [corners[-1 if figure.closed else 0], *corners, corners[0 if figure.closed else -1]] if corners else []
    for before, corner, after in zip(around, corners, around[2:], strict=False):
        yield (before - corner) / (abs(before - corner) or 1), (after - corner) / (abs(after - corner) or 1)


def _run_to_sides(figures: list[Figure], boxes: Floats) -> None:
    ends = [
        (at, side) for at, figure in enumerate(figures) if not figure.closed and not figure.oval for side in (0, -1)
    ]
    sizes, corners = diagonals(boxes), boxes.tolist()
    spots = np.array([figures[at].corners[side] for at, side in ends], complex)
    near = nearest(boxes_at(spots), SETTINGS.tie * sizes[[at for at, _ in ends]], boxes, 6).tolist()
    for (at, side), neighbours in zip(ends, near, strict=True):
        figure, size = figures[at], float(sizes[at])
        leg, spot = list(figure.legs())[side], figure.corners[side]
        heading = leg.heading(1) if side else -leg.heading(0)
        others = [(figures[other], _box_gap(corners[other], spot)) for other in neighbours if other not in (at, -1)]
        if figure.tip_head:
            reach = max(min(SETTINGS.tie * size, SETTINGS.tie_heads * abs(figure.tip_head.left)), SETTINGS.tip * size)
            gaps = [(_distance(other, spot), other) for other, gap in others if other.closed and gap <= reach]
            gap, tied = min(gaps, key=lambda pair: pair[0], default=(math.inf, None))
            if gap <= reach:
                figure.source, figure.target = (figure.source, tied) if side else (tied, None)
        has_head = figure.tip_head if side else figure.tail_head
        most = min((SETTINGS.tip if has_head else SETTINGS.along) * size, SETTINGS.leg * abs(leg.end - leg.start))
        within = [other for other, gap in others if gap <= most]
        step = min((step for other in within for step in _hits(other, spot, heading)), key=abs, default=math.inf)
        may_move = not figure.fixed and (not leg.sweep or len(figure.sweeps) == 1)
        if may_move and -min(most, SETTINGS.seen) <= step <= most:
            moved = list(figure.corners)
            moved[side] = spot + heading * step
            figure.move_to(moved)


def _box_gap(box: list[float], spot: complex) -> float:
    return max(box[0] - spot.real, box[1] - spot.imag, spot.real - box[2], spot.imag - box[3])


def _distance(figure: Figure, spot: complex) -> float:
    if figure.oval:
        center, long, short, angle = figure.oval
        seen = (spot - center) / direction(angle)
        return abs(seen) * abs(1 - 1 / (math.hypot(seen.real / long, seen.imag / short) or 1e-9))
    return min(abs(leg.at(min(max(_share(leg, spot), 0), 1)) - spot) for leg in figure.legs())


def _share(leg: Leg, spot: complex) -> float:
    """Return how far along a leg a point is, from 0 to 1 if it is beside it."""
    if leg.sweep:
        return 0.5 + cmath.phase((spot - leg.center) * (leg.at(0.5) - leg.center).conjugate()) / leg.sweep
    return ((spot - leg.start) / (leg.end - leg.start)).real


def _hits(figure: Figure, spot: complex, heading: complex) -> Iterator[float]:
    """Yield the distances, ahead or behind, at which a ray's line crosses a figure."""
    if figure.oval:
        center, long, short, angle = figure.oval
        start, way = (
            complex(z.real / long, z.imag / short)
            for z in ((spot - center) / direction(angle), heading / direction(angle))
        )
        yield from _on_circle(start, way, 1) if figure.closed else ()
        return
    for leg in figure.legs():
        if leg.sweep:
            steps = _on_circle(spot - leg.center, heading, abs(leg.start - leg.center))
        else:
            back = (leg.end - leg.start).conjugate()
            slant = (heading * back).imag
            steps = [((leg.start - spot) * back).imag / slant] if abs(slant) > SETTINGS.glancing * abs(back) else []
        for step in steps:
            if -1e-6 <= _share(leg, spot + heading * step) <= 1 + 1e-6:
                yield step


def _on_circle(start: complex, way: complex, radius: float) -> list[float]:
    seen = start / way
    spare = (radius / abs(way)) ** 2 - seen.imag**2
    return [sign * math.sqrt(spare) - seen.real for sign in (-1, 1)] if spare >= 0 else []
