"""Score each candidate arrowhead by its form and by its place: what it points at, and whether it stands in a word."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.heads import ASIDE, BARE, BEND, DEPTH, DETOUR, INK, MISFIT, SHARE, Heads
from sketchwise.geometry.tidy.layout import Layout
from sketchwise.geometry.tidy.networks import head_log_odds
from sketchwise.geometry.tidy.sheet import Sheet
from sketchwise.geometry.tidy.writing import Writing


@dataclass(frozen=True)
class PointingSettings:
    """Scores are log odds."""

    hopeless: float = -7.0  # a form that no place can save
    least: float = -4.6  # a score that is too low at any sensitivity
    surest: float = 3.0  # beyond this, the network's opinion counts for little more
    half: float = 2.0  # gained by half a head, of which the network has seen few
    barb: tuple[float, float, float] = (0.03, 0.05, 0.31)  # of the shaft: the least, the least in its stroke, the most
    barb_angle: tuple[float, float] = (0.3, 1.0)  # radians between half a head and its shaft
    crisp: float = 0.015  # the misfit below which half a head is no hook; three times this in a stroke of its own
    at_tip: float = 3.5  # gained by pointing at an outline
    at_tail: float = 2.5  # and by starting from one
    in_turn: float = 1.0  # and by a head that was drawn just before or after its shaft
    backward: float = 1.5  # lost by a stroke that begins with its head
    in_word: float = 3.0  # and by a shaft that seems part of a word, and half as much by each such strand of a head
    beyond: float = 4.0  # and by a head that is writing inside an outline which its shaft is not in
    aimless: float = 3.0  # and by a traced head inside an outline that points at nothing, as letters and marks do
    part: float = 1.4  # by which a reading is preferred for each further strand that it explains
    bulk: float = 4.0  # and is held back for each strand, times its head's share of the shaft beyond `bulky`
    rough: float = 0.075  # the misfit beyond which a large head counts only if its arrow joins two outlines
    clear: float = 1.5  # and the score for its form below which it does
    reach: float = 0.5  # how far from an outline an end may stop, as a share of the shaft
    large: float = 3.5  # the size of a head, in letters, beyond which it has to be well drawn
    loop: float = 1.8  # the size, in letters, below which an outline in a word is the loop of a letter
    bold: float = 0.12  # of the page: so large a head gains nothing by its place, and needs more room
    room: float = 0.4  # that a doubtful head needs round the ends of its barbs, as a share of its size
    bold_room: float = 0.7  # and that a bold one does
    tangled: float = 6.0  # lost by a head that has less
    blot: float = 9.0  # the size, in pen widths, below which a traced loop may be a filled head
    least_reach: float = 0.5  # the least that `reach` comes to, in heads
    most_reach: float = 2.5  # and the most
    tail_reach: float = 0.7  # the share of it that a tail has
    round_trip: float = 5.0  # the least size, in heads, of an arrow that returns to its own outline
    least_shaft: float = 0.8  # in letters: a smaller shaft that joins nothing
    short_place: float = 0.3  # gains only this share by its place
    past_surest: float = 0.2  # the weight of the network's opinion beyond `surest`
    rough_bare: float = 2.5  # a barb's middle this many times `rough` from the ink is rough too
    most_parts: int = 3  # as is a head of more strands than this
    rough_share: float = 0.3  # a rough head is large from this share of its shaft
    rough_size: float = 12.0  # and this many pen widths
    longer: float = 1.5  # by which a reading is preferred for each factor of e in its shaft
    split: float = 2.0  # and is held back for taking part of an outline
    bulky: float = 0.4  # the share of its shaft from which a head has `bulk`
    likely_barb: float = 0.08  # the least share of its shaft at which half a head gains
    least_barb_ink: float = 0.44  # the least ink in a crisp barb, in pairs of barbs
    most_barb_ink: float = 0.56  # and the most
    barb_bend: float = 0.08  # the most that the shaft bends within it
    barb_aside: float = 0.15  # and that its tip is off the shaft, as a share of its size
    # On a page that shows no sign of being a diagram:
    least_form: float = 0.7  # the score for its form that a head needs
    least_linking: float = -2.0  # or if its arrow leads from one outline to another
    flick: float = 0.04  # half a head smaller than this share of the page is the pen's flick
    beside: float = 0.15  # ink this near a shaft, as a share of it, is in the same picture
    plain: float = 0.35  # the share of a shaft that may be detour, in a picture or with half a head
    overdrawn: float = 4.0  # the most ink in a head, in pairs of barbs
    bold_overdrawn: float = 2.1  # and in a bold one
    bold_bend: float = 0.12  # the most that a shaft bends within a bold head, as a share of that stretch
    bold_bare: float = 0.22  # and that the middle of its barb is from any ink, as a share of its size
    odd: float = 12.0  # lost by a head that fails one of these


@dataclass(frozen=True)
class HeadLimits:
    """What no head is. Shares are its size over its shaft's length, and forms are log odds."""

    shallow: float = 0.2  # how far a shaft must run into an outline that is no triangle, as a share of the head
    outline: float = 2.4  # the largest outline in a head, in heads
    round: float = 0.8  # the area in a traced loop, as a share of that in a circle as long, that makes it a dot
    at_tip: float = 0.25  # how near the tip a stroke has to stop to stop there, as a share of the head
    there_and_back: float = 0.8  # the least ink in the head of such a stroke, in pairs of barbs
    closed_share: float = 0.85
    large_share: float = 0.8
    corner_share: float = 0.6  # from which both barbs must lie between these angles to the shaft:
    angles: tuple[float, float] = (0.1, 1.45)
    half_share: float = 0.45  # the most for half a head, or for a loose one of several strands
    over_share: float = 1.2  # and for any whose form is under `fair`
    sloppy: float = -1.5  # the least form of a large head, or half of one
    fair: float = 1.0
    loose_misfit: float = 0.07  # as a share of its size
    loose_ink: float = 1.9  # in pairs of barbs


SETTINGS, LIMITS = PointingSettings(), HeadLimits()


class Berths(NamedTuple):
    """Where each end of a free strand stands among the outlines. One that it is inside does not count."""

    outlines: Indexes  # the nearest
    gaps: Floats  # and how far off it is
    targets: Flags  # the strands that an arrow may lead to or from

    @classmethod
    def of(cls, sheet: Sheet, layout: Layout, free: Flags, writing: Writing) -> "Berths":
        strands, targets = sheet.strands, layout.strands_of(layout.holds | ~layout.is_triangle)
        is_small = layout.strands_of(~layout.holds & (layout.sizes < SETTINGS.loop * writing.letter))
        targets &= ~(is_small & writing.in_word)
        near, gaps = sheet.closest(strands.ends, np.repeat(strands.sizes * free, 2), targets)
        gaps[layout.owner[near] == layout.around.repeat(2)] = np.inf
        return cls(layout.owner[near], gaps, targets)


class Scored(NamedTuple):
    """One row a head."""

    heads: Heads
    sizes: Floats
    forms: Floats  # by its look alone
    scores: Floats  # in its place
    ranks: Floats  # among readings of the same ink
    aims: Indexes  # the outline that it points at, or -1
    reach: Floats  # how near an outline the tail has to be


def score_heads(sheet: Sheet, layout: Layout, berths: Berths, writing: Writing, heads: Heads) -> Scored | None:
    """Return None if there is no head that might be one."""
    if not len(heads.ends) or (forms := _forms(heads, sheet.ordered)).max() <= SETTINGS.hopeless:
        return None
    heads, forms = heads.take(forms > SETTINGS.hopeless), forms[forms > SETTINGS.hopeless]
    if not (possible := ~_impossible(sheet, layout, heads, forms, writing.letter)).any():
        return None
    heads = heads.take(possible)
    forms = np.minimum(forms, SETTINGS.surest + SETTINGS.past_surest * (forms - SETTINGS.surest))[possible]
    strands, shaft, in_word, in_head = sheet.strands, heads.ends // 2, writing.in_word, heads.parts >= 0
    sizes, lengths, count = abs(heads.shapes[:, 1:3]).max(1), strands.lengths[shaft] - heads.cuts, in_head.sum(1)

    reach = (
        np.clip(SETTINGS.reach * lengths, SETTINGS.least_reach * sizes, SETTINGS.most_reach * sizes) + sheet.pen_width
    )
    aims = layout.owner[sheet.closest(heads.shapes[:, 0], reach, berths.targets, heads.parts.max(1, keepdims=True))[0]]
    at_tail = berths.gaps[heads.ends ^ 1] < SETTINGS.tail_reach * reach
    returns = at_tail & (aims == berths.outlines[heads.ends ^ 1]) & (strands.sizes[shaft] < SETTINGS.round_trip * sizes)
    aims[(aims == layout.around[shaft]) | returns] = -1
    joins = at_tail & (aims >= 0)
    is_sized = strands.sizes[shaft] - np.minimum(heads.cuts, sizes) > SETTINGS.least_shaft * writing.letter
    place = (SETTINGS.at_tip * (aims >= 0) + SETTINGS.at_tail * at_tail) * np.where(
        is_sized | joins, 1, SETTINGS.short_place
    )
    scores = forms + place * (sizes < SETTINGS.bold)
    is_hook = (heads.shapes[:, 2] == 0) & (heads.cuts > 0)  # perhaps, on a line that hangs from an outline or is in one
    scores -= 2 * SETTINGS.at_tail * (is_hook & (aims < 0) & (at_tail | (layout.around[shaft] >= 0)))

    is_rough = (heads.measures[:, MISFIT] > SETTINGS.rough) | (
        heads.measures[:, BARE] > SETTINGS.rough_bare * SETTINGS.rough
    )
    is_rough |= (forms < SETTINGS.clear) | (count > SETTINGS.most_parts)
    scores -= (
        SETTINGS.in_word
        * 2
        * (
            is_rough
            & (sizes > SETTINGS.rough_share * strands.sizes[shaft])
            & ~joins
            & (sizes > SETTINGS.rough_size * sheet.pen_width)
        )
    )
    letters, rooms = in_head & in_word[heads.parts], layout.around[heads.parts]
    scores -= SETTINGS.in_word * np.where(in_word[shaft], ~joins, 0.5 * letters.sum(1))
    scores -= SETTINGS.beyond * (letters & (rooms >= 0) & (rooms != layout.around[shaft, None])).any(1)
    if not sheet.ordered:
        scores -= SETTINGS.aimless * (aims < 0) * (layout.around[shaft] >= 0)
    else:
        out_of_turn = (in_head & (abs(heads.parts - shaft[:, None]) > count[:, None] + 1)).any(1)
        scores += SETTINGS.in_turn * np.where(out_of_turn, -1, count > 0)
        scores -= SETTINGS.backward * ((heads.cuts > 0) & (heads.ends % 2 == 0))

    if scores.max() < SETTINGS.least:
        return None
    links = joins & (aims != berths.outlines[heads.ends ^ 1])
    if not (writing.letter and layout.holds.any()) and len(set(shaft[links & (scores > SETTINGS.surest)].tolist())) < 2:
        scores = np.minimum(scores, _most_in_a_picture(sheet, heads, sizes, forms, links))

    likely = np.flatnonzero(scores > -SETTINGS.surest)
    is_tangled = _is_tangled(sheet, heads.take(likely), sizes[likely], forms[likely], aims[likely] >= 0)
    scores[likely] -= SETTINGS.tangled * is_tangled

    # Of two readings of the same ink, the likelier has the longer shaft, and takes an outline whole if at all.
    owners = layout.owner[heads.parts]
    splits = (owners.max(1) >= 0) & (np.bincount(layout.owner + 1)[owners.max(1) + 1] > (owners >= 0).sum(1))
    ranks = (
        scores
        + SETTINGS.part * count
        + SETTINGS.longer * np.log(lengths)
        - SETTINGS.split * splits
        - 1.5 * SETTINGS.half * (heads.shapes[:, 2] == 0)
    )
    ranks -= SETTINGS.bulk * (1 + count) * np.maximum(heads.measures[:, SHARE] - SETTINGS.bulky, 0)
    return Scored(heads, sizes, forms, scores, ranks, aims, reach)


def _forms(heads: Heads, ordered: bool) -> Floats:
    """Return the log odds of each head by its look. The network knows few half heads, so a crisp one is known by rule:
    a barb is straight, while the hook that a pen leaves is short and crooked, and mostly where it comes down."""
    misfit, bend, aside, share, ink, detour = heads.measures[:, [MISFIT, BEND, ASIDE, SHARE, INK, DETOUR]].T
    is_half, angle = (heads.shapes[:, 2] == 0) & (share < SETTINGS.barb[2]), abs(np.angle(-heads.shapes[:, 1]))
    is_barb = is_half & (angle > SETTINGS.barb_angle[0]) & (angle < SETTINGS.barb_angle[1])
    forms = head_log_odds(heads.measures) + SETTINGS.half * (is_barb & (share > SETTINGS.likely_barb))
    is_barb &= (
        (ink > SETTINGS.least_barb_ink)
        & (ink < SETTINGS.most_barb_ink)
        & (bend < SETTINGS.barb_bend)
        & (aside < SETTINGS.barb_aside)
        & (detour < SETTINGS.plain)
    )
    in_own = (misfit < SETTINGS.crisp) & (share > SETTINGS.barb[1]) & ((heads.ends % 2 == 1) | (not ordered))
    is_barb &= np.where(heads.cuts > 0, in_own, (misfit < 3 * SETTINGS.crisp) & (share > SETTINGS.barb[0]))
    return np.where(is_barb, np.maximum(forms, SETTINGS.clear), forms)


def _most_in_a_picture(sheet: Sheet, heads: Heads, sizes: Floats, forms: Floats, links: Flags) -> Floats:
    """Return the most that each head may score on a page that shows no sign of being a diagram.

    In a picture, lines end at outlines all the time, so an arrow has to look like one unless it `links` two of them.
    """
    misfit, ink, detour, bend, bare = heads.measures[:, [MISFIT, INK, DETOUR, BEND, BARE]].T
    shaft, is_half, rest = heads.ends // 2, heads.shapes[:, 2] == 0, sheet.strands.sizes > 0
    own = np.column_stack([shaft, heads.parts]).repeat(3, axis=0)
    lengths = sheet.strands.lengths[shaft].repeat(3)
    near = (
        sheet.closest(sheet.samples[shaft, 3:10:3].ravel(), SETTINGS.beside * lengths, rest, own)[0].reshape(-1, 3) >= 0
    )
    is_odd = is_half & ((sizes < SETTINGS.flick) | (detour > SETTINGS.plain) | (misfit > 3 * SETTINGS.crisp))
    is_odd |= near.any(1) & ~links & (is_half | (detour > SETTINGS.plain) | (misfit > SETTINGS.rough))
    is_odd |= ink > np.where(sizes < SETTINGS.bold, SETTINGS.overdrawn, SETTINGS.bold_overdrawn)
    is_odd |= (sizes > SETTINGS.bold) & ((bend > SETTINGS.bold_bend) | (bare > SETTINGS.bold_bare))
    most = 3 * (forms - np.where(links, SETTINGS.least_linking, SETTINGS.least_form)) - SETTINGS.odd * is_odd
    return np.where(is_half | ((heads.parts >= 0).sum(1) + 1 < len(sheet)), most, np.inf)  # alone, it is in no picture


def _is_tangled(sheet: Sheet, heads: Heads, sizes: Floats, forms: Floats, aimed: Flags) -> Flags:
    """Say which heads run into other ink. A barb ends in the open; the lines of a picture end on one another."""
    is_bold, is_half = sizes >= SETTINGS.bold, heads.shapes[:, 2] == 0
    room = np.where(is_bold, SETTINGS.bold_room, SETTINGS.room * (is_half | (~aimed & (forms < SETTINGS.surest))))
    rows = np.flatnonzero(room)
    barbs = np.where(is_half[rows, None], heads.shapes[rows, 1:2], heads.shapes[rows, 1:3])
    ends = heads.shapes[rows, :1] + sheet.headings[heads.ends[rows], None] * barbs
    own = np.repeat(np.column_stack([heads.ends // 2, heads.parts])[rows], 2, axis=0)
    near = sheet.closest(ends.ravel(), np.repeat((room * sizes)[rows], 2), sheet.strands.sizes > 0, own)[0]
    tangled = np.zeros(len(sizes), bool)
    tangled[rows] = (near.reshape(-1, 2) >= 0).any(1)
    return tangled


def _impossible(sheet: Sheet, layout: Layout, heads: Heads, forms: Floats, letter: float) -> Flags:
    """Say which heads are no heads, wherever they point."""
    sizes, is_half, count = abs(heads.shapes[:, 1]), heads.shapes[:, 2] == 0, (heads.parts >= 0).sum(1)
    misfit, depth, share, ink = heads.measures[:, [MISFIT, DEPTH, SHARE, INK]].T
    shafts, owners = sheet.strands.lengths[heads.ends // 2] - heads.cuts, layout.owner[heads.parts]
    is_blot = sizes < SETTINGS.blot * sheet.pen_width  # a filled head is traced by its rim
    if is_blot.any():  # and so is a dot or a ring
        rims = sheet.samples[heads.parts] - sheet.samples[heads.parts, :1]
        areas = abs((rims[..., 1:] * rims[..., :-1].conj()).imag.sum(2)) / 2
        is_round = 4 * np.pi * areas > LIMITS.round * sheet.strands.lengths[heads.parts] ** 2
        is_blot &= ~(is_round & (heads.parts >= 0)).any(1)
    # An outline is a head only if it is no larger than one, and is a triangle or has the shaft running well into it.
    has_outline = np.append(~layout.is_triangle, False)[owners].any(1)
    never = has_outline & (is_half | ((depth < LIMITS.shallow) & ~is_blot))
    never |= has_outline & ((owners < 0) & (heads.parts >= 0)).any(1) & ~is_blot
    never |= np.append(layout.sizes, 0)[owners].max(1) > LIMITS.outline * sizes
    never |= ((owners >= 0).any(1) | (heads.shapes[:, 3] != 0)) & (
        share > LIMITS.closed_share
    )  # a triangle and its altitude
    never |= (count > 1) & (share > LIMITS.large_share) & ~is_blot  # an angle and its bisector
    # A stroke that runs on to the tip, with no ink to spare, has a hop in its shaft and no barb.
    runs_on = abs(sheet.strands.ends[heads.ends] - heads.shapes[:, 0]) < LIMITS.at_tip * sizes
    never |= runs_on & (count == 0) & (ink < LIMITS.there_and_back)
    angles = abs(np.angle(-heads.shapes[:, 1:3]))
    is_askew = (angles.min(1) < LIMITS.angles[0]) | (angles.max(1) > LIMITS.angles[1])
    never |= (share > LIMITS.corner_share) & ~is_half & is_askew  # a corner gone over again
    # Where it points excuses a sloppy head, but not half of one, nor one that is as long as a word or as its shaft.
    is_large = (sizes > SETTINGS.large * (letter or np.inf)) | (share > LIMITS.large_share)
    never |= (is_large | is_half) & (forms < LIMITS.sloppy)
    never |= (is_half & (sizes > LIMITS.half_share * shafts)) | (
        (sizes > LIMITS.over_share * shafts) & (forms < LIMITS.fair)
    )
    # Nor are lines that merely meet, as walls and the rules of a table do.
    is_loose = (
        (misfit > LIMITS.loose_misfit) | ((count > 2) & (ink > LIMITS.loose_ink)) | (is_large & (forms < LIMITS.fair))
    )
    return never | ((count > 1) & (is_large | (share > LIMITS.half_share)) & is_loose & ~is_blot)
