"""The regular form of each named outline: level, square, parallel and round where the hand nearly was."""

import cmath
import math
from dataclasses import dataclass

from sketchwise.core.shapes import Kind
from sketchwise.geometry.tidy.figures import Oval

RIGHT = math.pi / 2


@dataclass(frozen=True)
class RegularSettings:
    level: float = math.radians(5.5)  # the most that a line is turned to be level or plumb
    square: float = math.radians(5)  # lines within this of parallel, or of a right angle, are made so
    upright: float = math.radians(9)  # the same as `level` for a whole outline that is not slim
    round: float = 0.82  # an ellipse whose radii have this ratio or more is a circle
    equal: float = 0.95  # a rectangle whose sides have this ratio or more is a square
    even: float = 0.09  # the most that a corner moves to make a polygon regular, as a share of its radius
    stadium: float = 0.8  # corners whose radius is this share of half the width become half circles


SETTINGS = RegularSettings()


def off_square(angle: float) -> float:
    """Return how far an angle is past the nearest multiple of a right angle."""
    return math.remainder(angle, RIGHT)


def levelled(angle: float, most: float = SETTINGS.level) -> float:
    return angle - off_square(angle) if abs(off_square(angle)) <= most else angle


def direction(angle: float) -> complex:
    """Return the unit vector at an angle, exactly so if that is level or plumb."""
    return 1j ** (round(angle / RIGHT) % 4) if abs(off_square(angle)) < 1e-12 else cmath.rect(1, angle)


def squared_up(angles: list[float], weights: list[float], most: float = SETTINGS.level) -> list[float]:
    """Make level what is nearly level, and parallel or perpendicular what is nearly so.

    >>> [round(math.degrees(a)) for a in squared_up([math.radians(a) for a in (3, 30, 122, 60)], [1, 1, 1, 1])]
    [0, 31, 121, 60]
    """
    squared = [levelled(angle, most) for angle in angles]
    waiting = sorted(
        (at for at, angle in enumerate(squared) if abs(off_square(angle)) > 1e-12), key=weights.__getitem__
    )
    while waiting:
        offs = {at: off_square(angles[at] - angles[waiting[-1]]) for at in waiting}
        family = [at for at in waiting if abs(offs[at]) <= SETTINGS.square]
        mean = sum(offs[at] * weights[at] for at in family) / (sum(weights[at] for at in family) or 1)
        for at in family:
            squared[at] += mean - offs[at]
            waiting.remove(at)
    return squared


def _upright(angle: float, long: float, short: float) -> float:
    """Turning a slim outline takes it off its ink sooner than turning a fat one."""
    fatness = min(long, short) / max(long, short)
    return levelled(angle, SETTINGS.level + (SETTINGS.upright - SETTINGS.level) * fatness)


def regular_oval(oval: Oval) -> Oval:
    if oval.short >= SETTINGS.round * oval.long:
        radius = (oval.long + oval.short) / 2
        return Oval(oval.center, radius, radius, 0.0)
    return oval._replace(
        angle=levelled(oval.angle, min(SETTINGS.level / (1 - oval.short / oval.long), 3 * SETTINGS.level))
    )


def rounded_box(center: complex, angle: float, half: complex, radius: float) -> tuple[list[complex], list[float]]:
    """Return the corners and sweeps of a rounded rectangle. One with fully round ends has two lines and two arcs."""
    axis, (long, short) = direction(_upright(angle, half.real, half.imag)), (half.real, half.imag)
    if long < short:
        axis, long, short = axis * 1j, short, long
    if radius >= SETTINGS.stadium * short and long > 1.05 * short:
        side, sweeps = [complex(short - long, -short), complex(long - short, -short)], [0, math.pi]
    else:
        radius = min(radius, SETTINGS.stadium * short)
        side = [complex(radius - long, -short), complex(long - radius, -short)]
        side, sweeps = [*side, complex(long, radius - short), complex(long, short - radius)], [0, RIGHT, 0, RIGHT]
    return [center + axis * spot * sign for sign in (1, -1) for spot in side], sweeps * 2


def regular_polygon(kind: Kind, corners: list[complex]) -> list[complex]:
    """Return the corners of the polygon of that kind which is nearest to the given ones."""
    if kind == "diamond":
        center, across, down = sum(corners) / 4, (corners[0] - corners[2]) / 2, (corners[1] - corners[3]) / 2
        axis = direction(levelled(cmath.phase(across - 1j * down), SETTINGS.upright))
        across, down = axis * (across / axis).real, 1j * axis * (down / axis).imag
        return [center + across, center + down, center - across, center - down]
    if len(corners) != 4 and (even := _evened(corners, stretch=len(corners) > 3)):
        return even
    sides = [end - start for start, end in zip(corners, corners[1:] + corners[:1], strict=True)]
    middles = [corner + side / 2 for corner, side in zip(corners, sides, strict=True)]
    angles, lengths = [cmath.phase(side) for side in sides], [abs(side) for side in sides]
    if kind == "rectangle":
        angle = cmath.phase(sum(side * abs(side) / 1j**at for at, side in enumerate(sides)))
        axis = direction(_upright(angle, lengths[0] + lengths[2], lengths[1] + lengths[3]))
        across, down = ((middles[1] - middles[3]) / axis).real, ((middles[2] - middles[0]) / axis).imag
        if SETTINGS.equal < across / down < 1 / SETTINGS.equal:
            across = down = (across + down) / 2
        return [
            sum(middles) / 4 + axis * complex(x * across, y * down) / 2 for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        ]
    if kind in ("parallelogram", "trapezoid"):
        pairs = sorted((0, 1), key=lambda at: abs(cmath.phase(-sides[at] / sides[at + 2])))
        for at in pairs[: 2 if kind == "parallelogram" else 1]:
            angles[at] = angles[at + 2] = cmath.phase(sides[at] - sides[at + 2])
    headings = [direction(angle) for angle in squared_up(angles, lengths)]
    crossings = [crossing(middles[at - 1], headings[at - 1], middles[at], headings[at]) for at in range(len(corners))]
    sound = all(abs(new - old) < 0.25 * max(lengths) for new, old in zip(crossings, corners, strict=True))
    return crossings if sound else corners


def star_through(tips: list[complex], waist: float) -> list[complex]:
    """Return a pentagram's corners, or with a waist those of a star's outline."""
    tips = _evened(tips, stretch=True, slack=2) or tips
    if not waist:
        return tips[::2] + tips[1::2]
    center = sum(tips) / 5
    notches = [center + ((tip + tips[(at + 1) % 5]) / 2 - center) * waist for at, tip in enumerate(tips)]
    return [spot for pair in zip(tips, notches, strict=True) for spot in pair]


def crossing(one: complex, heading: complex, other: complex, other_heading: complex) -> complex:
    slant = (heading / other_heading).imag
    return one + heading * ((other - one) / other_heading).imag / slant if abs(slant) > 1e-6 else (one + other) / 2


def _evened(corners: list[complex], stretch: bool, slack: float = 1) -> list[complex] | None:
    """Return the nearest regular polygon, or failing that one stretched along the page, if either is near enough."""
    count, center = len(corners), sum(corners) / len(corners)
    spokes = [cmath.rect(1, math.tau * at / count) for at in range(count)]
    radius = sum((corner - center) / spoke for corner, spoke in zip(corners, spokes, strict=True)) / count
    tilt = math.remainder(cmath.phase(radius), math.pi / (count if count == 6 else 2 * count))
    spokes = [spoke * cmath.rect(1, cmath.phase(radius) - tilt * (abs(tilt) < SETTINGS.level)) for spoke in spokes]
    across = sum((corner - center).real * spoke.real for corner, spoke in zip(corners, spokes, strict=True)) * 2 / count
    down = sum((corner - center).imag * spoke.imag for corner, spoke in zip(corners, spokes, strict=True)) * 2 / count
    for x, y in [(abs(radius), abs(radius)), (across, down)][: 1 + stretch]:
        even = [center + complex(spoke.real * x, spoke.imag * y) for spoke in spokes]
        if max(abs(new - old) for new, old in zip(even, corners, strict=True)) < slack * SETTINGS.even * abs(radius):
            return even
    return None
