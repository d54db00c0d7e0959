"""Closed outlines: score the candidates, choose among them, and give the chosen their geometry."""

import cmath
import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Indexes, starts_of
from sketchwise.core.shapes import Kind
from sketchwise.geometry.fit import fit_ellipse
from sketchwise.geometry.tidy.chains import Chain, ink_of
from sketchwise.geometry.tidy.describing import (
    FIRST_CORNER,
    OFF_CIRCLE,
    OFF_POLYGON,
    OFF_ROUNDED,
    OFF_STAR,
    RADIUS,
    ROUNDED,
    SIDE_INK,
    SLIMNESS,
    STAR,
    UNINKED,
    Descriptions,
    describe,
)
from sketchwise.geometry.tidy.detail import has_notch
from sketchwise.geometry.tidy.figures import Figure, Oval
from sketchwise.geometry.tidy.networks import KINDS, outline_chances
from sketchwise.geometry.tidy.plane import TINY, Spots, as_points
from sketchwise.geometry.tidy.regular import regular_oval, regular_polygon, rounded_box, star_through
from sketchwise.geometry.tidy.sheet import Sheet
from sketchwise.geometry.tidy.strands import Strands

SIDES = {"triangle": 3, "pentagon": 5, "hexagon": 6}  # the other polygons have four
RARE: tuple[Kind, ...] = ("pentagon", "hexagon", "star")


@dataclass(frozen=True)
class OutlineSettings:
    ring: float = 0.85  # the confidence in a closed chain that has no name
    ring_misfit: float = 0.35  # and the misfit that it is taken to have
    tight: float = 0.015  # the widest gap in a chain that was surely meant to close, as a share of its ink
    whole: float = 0.95  # the least share of such a chain's ink that a named outline must hold
    inked: float = 0.2  # the least ink on a polygon's side, for its length
    slim: float = 9.0  # a rectangle this many times as long as it is wide
    blunt: float = 0.29  # has round ends if its ink cuts the corners by this share of half its width
    fillet: float = 0.2  # the least radius of a rectangle's round corners, as a share of half its width
    boldness: float = 2.0  # multiplies the odds of a name, as the network met more odd figures than a page holds
    rare: float = 0.75  # the worth of a pentagon, hexagon or star, which the spaces between figures often resemble
    starry: float = 4.0  # a star's confidence is raised to this power, as its lines pass near almost any ink
    bare: float = 0.07  # the share of the way round such a polygon of several strands that may be gaps
    misfit: float = 0.65  # that halves the confidence in an outline of several strands
    greed: float = 0.5  # a candidate is worth its confidence times its ink to this power, less for its misfit
    cut: float = 0.75  # the least that ink cuts each round corner, as a share of what the radius says
    round_misfit: float = 0.075  # and the most that it strays, as a share of that radius


SETTINGS = OutlineSettings()


class Outline(NamedTuple):
    """A scored candidate."""

    members: tuple[int, ...]
    kind: Kind
    confidence: float
    misfit: float  # how far its ink is from it, on average and at worst together, in radii
    fits: Spots
    cloud: Spots


def scored(sheet: Sheet, groups: list[tuple[int, ...]], least: float) -> list[Outline]:
    """Return those groups that are a named outline with at least the given confidence."""
    if not groups:
        return []
    starts = starts_of([len(group) for group in groups])
    found = describe(sheet.strands, np.concatenate(groups), starts)
    plausible = np.flatnonzero(found.plausible)
    if not len(plausible):
        return []
    chances = outline_chances(found.measures[plausible])
    # Doubt between two names, as for a box with slightly round corners, is no reason to leave the ink alone.
    confidences = 1 - chances[:, 0] / (chances[:, 0] + SETTINGS.boldness * (1 - chances[:, 0]))
    kinds = 1 + chances[:, 1:].argmax(1)
    kinds[(kinds == KINDS.index("rectangle")) & _are_rounded(found, plausible)] = KINDS.index("rounded-rectangle")
    columns = np.array([_misfit_column(kind) for kind in KINDS])[kinds]
    means, worst = found.measures[plausible, columns], found.measures[plausible, columns + 1]
    misfits = 3 * means + 0.6 * worst
    misfits = np.where(
        kinds == KINDS.index("star"), 6 * found.measures[plausible, OFF_STAR : OFF_STAR + 2].min(1), misfits
    )
    inked = SETTINGS.inked * np.minimum(1, 2 / np.exp(found.measures[plausible, SLIMNESS]))  # a slim end has few points
    is_polygon = (columns >= OFF_POLYGON[3]) & (columns <= OFF_POLYGON[6])
    confidences[is_polygon & (found.measures[plausible, columns + SIDE_INK * is_polygon] < inked)] = 0
    is_space = np.array([kind in RARE[:2] for kind in KINDS])[kinds] & (np.diff(starts)[plausible] > 1)
    confidences[is_space & (found.measures[plausible, UNINKED] > SETTINGS.bare)] = 0
    confidences[kinds == KINDS.index("star")] **= SETTINGS.starry
    # Of the many groups that the search offers, some fool the network by chance; they still fit badly.
    confidences /= 1 + (np.diff(starts)[plausible] > 1) * (misfits / SETTINGS.misfit) ** 6
    return [
        Outline(groups[at], KINDS[kind], confidence, misfit, found.fits[at], found.clouds[at])
        for at, kind, confidence, misfit in zip(plausible, kinds, confidences.tolist(), misfits.tolist(), strict=True)
        if confidence >= least
    ]


def _are_rounded(found: Descriptions, rows: Indexes) -> Flags:
    """A quick hand cuts a rectangle's corners; a careful one that rounds all four alike means it."""
    corners, (half, radius) = found.fits[rows, FIRST_CORNER[4] :][:, :4], found.fits[rows, ROUNDED + 2 :].T
    cuts = abs(corners[..., None] - found.clouds[rows, None]).min(2) / (0.414 * radius.real[:, None] + TINY)
    misfits = found.measures[rows, OFF_ROUNDED] * np.minimum(half.real, half.imag)
    return (
        (found.measures[rows, RADIUS] > SETTINGS.fillet - 1e-6)
        & (cuts.min(1) > SETTINGS.cut)
        & (misfits < SETTINGS.round_misfit * radius.real)
    )


def _misfit_column(kind: Kind) -> int:
    """Return where the mean distance from a kind of outline is among the measures. The greatest comes next."""
    return {"ellipse": OFF_CIRCLE, "star": OFF_STAR, "rounded-rectangle": OFF_ROUNDED}.get(
        kind, OFF_POLYGON[SIDES.get(kind, 4)]
    )


def with_rings(sheet: Sheet, named: list[Outline], rings: list[Chain]) -> list[Outline]:
    """Add the closed chains that have no name, in place of any named outline that skips part of one, such as a slot."""
    by_members, nothing = {outline.members: outline for outline in named}, np.empty(0, complex)
    unnamed, tight, ends, lengths = [], dict[int, int](), sheet.strands.ends, sheet.strands.lengths

    @cache
    def is_notched(at: int) -> bool:
        return has_notch(ink_of(sheet.strands, rings[at]), _loose_ends(sheet, rings[at]))

    for at, ring in enumerate(rings):
        if (members := tuple(sorted(ring.members))) not in by_members:
            unnamed.append(Outline(members, "path", SETTINGS.ring, SETTINGS.ring_misfit, nothing, nothing))
        elif not sheet.pen_width:  # a traced ring is cut at its notch, which another outline may then skip
            continue
        gaps = abs(ends[ring.entries[1:] + ring.entries[:1]] - ends[np.array(ring.entries) ^ 1])
        if len(members) > 1 and gaps.max() < SETTINGS.tight * lengths[ring.members].sum():
            tight |= dict.fromkeys(members, at)

    def skips(outline: Outline) -> bool:
        if (at := tight.get(outline.members[0])) is None or not {*outline.members} < {*rings[at].members}:
            return False
        share = lengths[list(outline.members)].sum() / lengths[rings[at].members].sum()
        return share < SETTINGS.whole or is_notched(at)

    return [outline for outline in by_members.values() if not skips(outline)] + unnamed


def _loose_ends(sheet: Sheet, ring: Chain) -> Spots:
    """Return the places where the pen hooks and overshoots. A traced ring has none: its ends are mere cuts."""
    return np.array([np.inf + 0j]) if sheet.pen_width else sheet.strands.ends.reshape(-1, 2)[ring.members].ravel()


def chosen(sheet: Sheet, candidates: list[Outline], free: Flags) -> list[Outline]:
    """Take the best candidates that share no strand, and mark their strands as no longer free."""
    lengths, taken, best = sheet.strands.lengths.tolist(), set(np.flatnonzero(~free).tolist()), []

    def worth(outline: Outline) -> float:
        ink: float = sum(lengths[strand] for strand in outline.members) ** SETTINGS.greed
        ink *= SETTINGS.rare if outline.kind in RARE else 1
        return outline.confidence * ink * math.exp(-outline.misfit)

    for outline in sorted(candidates, key=worth, reverse=True):
        if taken.isdisjoint(outline.members):
            taken.update(outline.members)
            best.append(outline)
    free[list(taken)] = False
    return best


def shape_up(sheet: Sheet, figure: Figure, outline: Outline) -> None:
    """Give a figure the regular form of its outline."""
    fits = outline.fits.tolist()
    if outline.kind == "ellipse":
        ellipse = fit_ellipse(as_points(outline.cloud))
        figure.oval = regular_oval(Oval(complex(*ellipse.center), *ellipse.radii, math.radians(ellipse.angle)))
        figure.kind = "circle" if figure.oval.long == figure.oval.short else "ellipse"
    elif outline.kind in ("rectangle", "rounded-rectangle") and _is_slim(fits[ROUNDED + 2]):
        _shape_slim_box(sheet, figure, *fits[ROUNDED : ROUNDED + 3])
    elif outline.kind == "rounded-rectangle":
        center, axis, half, radius = fits[ROUNDED:]
        figure.through(*rounded_box(center, cmath.phase(axis), half, radius.real))
    elif outline.kind == "star":
        # An outline lies on the pentagram's lines, so only the amount of ink tells them apart.
        ink, waists = sheet.strands.lengths[figure.members].sum(), (0, fits[STAR + 5].real)
        forms = [star_through(fits[STAR : STAR + 5], waist) for waist in waists]
        figure.through(min(forms, key=lambda corners: abs(abs(np.diff([*corners, corners[0]])).sum() - ink)))
    else:
        sides = SIDES.get(outline.kind, 4)
        figure.through(regular_polygon(outline.kind, fits[FIRST_CORNER[sides] : FIRST_CORNER[sides] + sides]))


def _is_slim(half: complex) -> bool:
    return max(half.real, half.imag) > SETTINGS.slim * min(half.real, half.imag) > 0


def _shape_slim_box(sheet: Sheet, figure: Figure, center: complex, axis: complex, half: complex) -> None:
    """The ends of a slim box get hardly a point of the cloud, so the ink says where and how round they are."""
    if half.real < half.imag:
        axis, half = axis * 1j, complex(half.imag, half.real)
    ink = Strands.of_runs([sheet.strands.run(strand) for strand in figure.members]).evenly(2000).ravel()
    seen, ends, cuts = (ink - center) / axis, [], []
    for side in -1, 1:
        near_end = seen[side * seen.real > 0.8 * half.real]
        if not len(near_end):
            ends.append(side * half.real)
            continue
        top, bottom = np.percentile(near_end.imag, (15, 85))
        across = near_end.real[abs(near_end.imag - (top + bottom) / 2) < 0.15 * (bottom - top)]
        ends.append(float(np.median(across)) if len(across) else side * half.real)
        cuts += [abs(near_end - complex(ends[-1], edge)).min() for edge in (top, bottom)]
    center, half = center + axis * (ends[0] + ends[1]) / 2, complex((ends[1] - ends[0]) / 2, half.imag)
    if cuts and np.median(cuts) > SETTINGS.blunt * half.imag:
        figure.kind = "rounded-rectangle"
        figure.through(*rounded_box(center, cmath.phase(axis), half, half.imag))
    else:
        figure.kind, corners = "rectangle", [-half, half.conjugate(), half, -half.conjugate()]
        figure.through(regular_polygon("rectangle", [center + axis * corner for corner in corners]))
