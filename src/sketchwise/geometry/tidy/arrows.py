"""Arrows: choose among the scored heads, and follow each shaft back to its tail."""

import cmath
import math
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.chains import joined
from sketchwise.geometry.tidy.figures import Figure, Head, members_of
from sketchwise.geometry.tidy.heads import SHARE, Heads, head_candidates
from sketchwise.geometry.tidy.index import boxes_at, nearest, pairs_in
from sketchwise.geometry.tidy.layout import Layout
from sketchwise.geometry.tidy.networks import head_log_odds
from sketchwise.geometry.tidy.plane import TINY, Spots
from sketchwise.geometry.tidy.pointing import Berths, Scored, score_heads
from sketchwise.geometry.tidy.sheet import SAMPLES, Sheet, turns_along
from sketchwise.geometry.tidy.strands import Strands
from sketchwise.geometry.tidy.writing import Writing

Taken = dict[int, tuple[int, list[int]]]  # for each end that has a head: the head's row, and its other strands


@dataclass(frozen=True)
class ArrowSettings:
    curliest: float = 14.0  # radians that a shaft's strand may turn, with a head of its own
    plainest: float = 5.2  # and that a further strand of the shaft may
    scribble: float = 8.0  # and that a strand turns if it fills a head in
    wandering: float = 5.5  # and that a whole shaft may, unless it starts from an outline
    lost: float = 0.3  # what is left of the confidence in one that turns more
    gap: float = 0.3  # between two strands of a shaft, as a share of the shorter
    wall: float = 3.5  # a line this many letters long that touches outlines at both ends is in no head
    side_head: float = 0.35  # the largest head on the side of an outline, as a share of that side
    second_head: float = 2.0  # the log odds that a head at the tail needs, by its form alone
    touch: float = 0.05  # the widest gap at which a wall touches, as a share of its size
    letter: float = 2.0  # the size, in letters, below which a strand in a word is no shaft
    at_outline: float = 0.3  # a tail this near an outline, in heads, starts from it
    clear_share: float = 0.7  # the largest head, as a share of its shaft, that vouches for that outline
    mark: float = 0.02  # how near the end of a side such a head is, as a share of the side
    behind: float = 0.2  # and how far behind it, as a share of its own size
    least_second: float = 0.55  # the least size of a head at the tail, times that at the tip
    most_second: float = 1.8  # and the most
    both_heads: float = 0.8  # the share of a strand that two heads may take up
    filled_aimed: float = 0.65  # the largest head, as a share of its shaft, that takes in the strands on it
    filled: float = 0.35  # and if it points at nothing
    fill_reach: float = 1.25  # how far such a strand may be from the tip, in heads
    fill_ahead: float = 0.3  # and ahead of it
    fill_aside: float = 0.25  # and outside the barbs
    stub: float = 1.5  # a strand shorter than this, in heads, is no part of a shaft
    stub_bend: float = 0.5  # if it turns off by this many radians
    head_gap: float = 0.6  # a gap in a shaft may also be this share of the head
    long_gap: float = 0.15  # and of the longer strand
    straight_gap: float = 3.0  # and this many times as wide where the shaft runs straight on
    straight: float = 0.3  # which is within this many radians
    sharpest: float = 2.1  # radians that a shaft may turn at a gap


SETTINGS = ArrowSettings()


class Found(NamedTuple):
    figure: Figure
    shaft: Spots  # from tail to tip
    anchors: list[int]  # the outlines at its ends, if it leads from one to another, or from one with a good head


def find_arrows(sheet: Sheet, layout: Layout, free: Flags, writing: Writing, least: float) -> list[Found]:
    """Return arrows made of free strands, which are then no longer free. An empty outline may be taken for a head."""
    strands, berths, usable = (
        sheet.strands,
        Berths.of(sheet, layout, free, writing),
        free | layout.strands_of(~layout.holds),
    )
    room = berths.gaps.reshape(-1, 2)
    is_wall = free & (room.max(1) < SETTINGS.touch * strands.sizes) & (strands.sizes > SETTINGS.wall * writing.letter)
    is_letter = writing.in_word & (strands.sizes < SETTINGS.letter * writing.letter) & np.isinf(room).all(1)
    ends = np.flatnonzero(np.repeat(free & (sheet.turning < SETTINGS.curliest) & ~is_letter, 2))
    if not len(ends):
        return []
    shafts = strands.lengths[ends // 2] + _lengths_behind(sheet, ends ^ 1, free, berths.gaps)
    scored = score_heads(
        sheet, layout, berths, writing, head_candidates(sheet, ends, shafts, usable & ~is_wall, writing.in_word)
    )
    if scored is None:
        return []
    taken = _choose(sheet, scored, usable, writing.in_word | layout.strands_of(~layout.is_triangle), least)
    if not taken:
        return []
    _take_rest_of_heads(sheet, layout, scored, taken, usable, writing.in_word)
    free &= usable

    arrows, heads = [], scored.heads
    while taken:
        row, parts = taken.pop(end := next(iter(taken)))
        chance = 1 / (1 + math.exp(-scored.scores[row]))
        figure, tail = Figure("arrow", [end // 2, *parts], chance, tip_head=_head(heads, row, layout)), end ^ 1
        back = taken.pop(tail, None)
        runs = [_trimmed(sheet, end, heads, row, back[0] if back else None)]
        if back:
            figure.members += back[1]
            figure.tail_head = _head(heads, back[0], layout)
        for entry in () if back else _shaft_behind(sheet, tail, scored.sizes[row], free, berths.gaps):
            figure.members.append(entry // 2)
            runs.append(strands.run_from(entry))
            tail = entry ^ 1
        gap, aim = berths.gaps[tail], int(scored.aims[row])
        is_clear = (
            scored.forms[row] > 0
            and gap < SETTINGS.at_outline * scored.sizes[row]
            and heads.measures[row, SHARE] < SETTINGS.clear_share
        )
        anchors = [int(berths.outlines[tail]), aim] if gap < scored.reach[row] and (aim >= 0 or is_clear) else []
        shaft = joined(runs)[::-1]
        if not anchors and _turning(shaft) > SETTINGS.wandering:
            figure.confidence *= SETTINGS.lost
        arrows.append(Found(figure, shaft, [outline for outline in anchors if outline >= 0]))
    return arrows


def without_arrows(sheet: Sheet, outlines: list[Figure], free: Flags) -> list[Figure]:
    """Return the outlines but for those whose sides have heads, as in a sum of vectors. These are freed."""
    suspects, strands = [figure for figure in outlines if len(figure.members) > 1], sheet.strands
    if not suspects or sheet.pen_width:
        return outlines
    members, owners = members_of(suspects)
    largest, usable = np.zeros(len(suspects)), free.copy()
    np.maximum.at(largest, owners, strands.sizes[members])
    is_side = strands.sizes[members] > SETTINGS.side_head * largest[owners]
    usable[members[~is_side]] = True  # the outline may have taken in the heads
    sides, owners, marks = members[is_side], owners[is_side], np.flatnonzero(usable)

    # Only an outline with small marks just behind the ends of most of its sides is worth the search.
    def is_most(flags: Flags) -> Flags:
        return np.bincount(owners, flags) > np.maximum(0.5 * np.bincount(owners), 1)

    ends = np.add.outer(2 * sides, [0, 1]).ravel()
    sizes = strands.sizes[ends // 2]
    near = nearest(boxes_at(strands.ends[ends]), SETTINGS.mark * sizes, strands.boxes[marks], 3)
    near = np.append(marks, -1)[near]
    ahead = ((sheet.samples[near, ::6].mean(2) - strands.ends[ends, None]) * sheet.headings[ends, None].conj()).real
    is_small = (near >= 0) & (strands.sizes[near] < SETTINGS.side_head * sizes[:, None])
    is_marked = (is_small & (ahead < -SETTINGS.behind * strands.sizes[near])).any(1)
    ends = ends[is_marked & is_most(is_marked.reshape(-1, 2).any(1))[owners].repeat(2)]
    if not len(ends):
        return outlines
    heads = head_candidates(sheet, ends, strands.lengths[ends // 2], usable, np.zeros_like(free))
    is_clear = (head_log_odds(heads.measures) > SETTINGS.second_head) & (heads.shapes[:, 2] != 0) & (heads.cuts == 0)
    shafts = heads.ends[is_clear & (heads.measures[:, SHARE] < SETTINGS.side_head)] // 2
    freed = set(compress(suspects, is_most(np.isin(sides, shafts))))
    free[[strand for figure in freed for strand in figure.members]] = True
    return [figure for figure in outlines if figure not in freed]


def _choose(sheet: Sheet, scored: Scored, usable: Flags, suspect: Flags, least: float) -> Taken:
    """Take the best heads that share no strand. A second head on a shaft must be clear, and like the first."""
    heads, taken = scored.heads, Taken()
    rows = np.flatnonzero(scored.scores > math.log(least / (1 - least)))
    for row in rows[np.argsort(-scored.ranks[rows], kind="stable")].tolist():
        end, parts = int(heads.ends[row]), [part for part in heads.parts[row].tolist() if part >= 0]
        fits = usable[end // 2]
        if (first := taken.get(end ^ 1)) and end not in taken:
            fits = (
                scored.forms[row] > SETTINGS.second_head
                and SETTINGS.least_second < scored.sizes[row] / scored.sizes[first[0]] < SETTINGS.most_second
            )
            fits &= (
                heads.cuts[row] + heads.cuts[first[0]] + scored.sizes[row]
                < SETTINGS.both_heads * sheet.strands.lengths[end // 2]
            )
            fits &= bool(heads.shapes[row, 2]) and not suspect[parts].any()
        if fits and usable[parts].all():
            taken[end] = row, parts
            usable[[end // 2, *parts]] = False
    return taken


def _take_rest_of_heads(
    sheet: Sheet, layout: Layout, scored: Scored, taken: Taken, usable: Flags, in_word: Flags
) -> None:
    """Add to each head the strands that lie on it, such as a fill or a barb gone over again."""
    most = np.where(scored.aims >= 0, SETTINGS.filled_aimed, SETTINGS.filled)  # a larger head covers too much else
    rows = np.array([row for row, _ in taken.values() if scored.heads.measures[row, SHARE] < most[row]], np.int64)
    rest = np.flatnonzero(usable & (~in_word | (sheet.turning > SETTINGS.scribble)))
    head, near = pairs_in(
        nearest(boxes_at(scored.heads.shapes[rows, 0]), scored.sizes[rows], sheet.strands.boxes[rest], 12)
    )
    ends, shapes, sizes, near = (
        scored.heads.ends[rows[head]],
        scored.heads.shapes[rows[head]],
        scored.sizes[rows[head]],
        rest[near],
    )
    seen = (sheet.samples[near] - shapes[:, :1]) / (sheet.headings[ends] * sizes + TINY)[:, None]
    spread = abs(shapes[:, 1:3].imag).max(1, keepdims=True) / sizes[:, None]
    on_head = (
        (abs(seen) < SETTINGS.fill_reach)
        & (seen.real < SETTINGS.fill_ahead)
        & (abs(seen.imag) < spread + SETTINGS.fill_aside)
    ).all(1)
    on_head &= (shapes[:, 2] != 0) | (seen.imag * np.sign(shapes[:, 1:2].imag) > -0.2).all(1)  # half has one side
    on_head &= (sheet.pens[near] == sheet.pens[ends // 2]) & (
        np.append(layout.sizes, 0)[layout.owner[near]] < 2 * sizes
    )
    for end, strand in zip(ends[on_head].tolist(), near[on_head].tolist(), strict=True):
        if usable[strand]:
            taken[end][1].append(strand)
            usable[strand] = False


def _turning(shaft: Spots) -> float:
    return float(abs(turns_along(Strands.of_runs([shaft]).evenly(SAMPLES))).sum())


def _head(heads: Heads, row: int, layout: Layout) -> Head:
    _, left, right, closed = heads.shapes[row].tolist()
    return Head(left, right, bool(closed or (right and layout.owner[heads.parts[row]].max() >= 0)))


def _trimmed(sheet: Sheet, end: int, heads: Heads, row: int, back: int | None) -> Spots:
    """Return a strand from its tip backward, without its heads, and carried on to their tips."""
    strands, strand = sheet.strands, end // 2
    length = strands.lengths[strand]
    first, last = heads.cuts[row], length - (0 if back is None else heads.cuts[back])
    # The last stretch of a shaft, inside the head, is where pens hook.
    inside = min(0.5 * abs(heads.shapes[row, 1]), 0.2 * (last - first))
    run = strands.between(strand, *((length - first - inside, length - last) if end % 2 else (first + inside, last)))
    return np.concatenate([heads.shapes[row, :1], run, heads.shapes[back, :1] if back is not None else []])


def _lengths_behind(sheet: Sheet, tails: Indexes, free: Flags, room: Floats) -> Floats:
    """Return the length of the strand, if any, that may lead up to each tail."""
    others, gaps, lengths = sheet.links[tails] // 2, sheet.link_gaps[tails], sheet.strands.lengths
    leads = free[others] & (sheet.turning[others] < SETTINGS.plainest) & (gaps < room[tails, None])
    leads &= gaps < SETTINGS.gap * np.minimum(lengths[others], lengths[tails // 2, None])
    return np.where(leads, lengths[others], 0).max(1, initial=0)


def _shaft_behind(sheet: Sheet, tail: int, head_size: float, free: Flags, room: Floats) -> list[int]:
    """Take the strands that lead up to a tail, as far as an outline, and return the ends they are entered by."""
    entries, lengths = list[int](), sheet.strands.lengths
    while True:
        options = []
        for end, gap in zip(sheet.links[tail].tolist(), sheet.link_gaps[tail].tolist(), strict=True):
            if end < 0 or not free[end // 2] or sheet.turning[end // 2] > SETTINGS.plainest:
                continue
            shorter, longer = sorted((lengths[end // 2], lengths[tail // 2]))
            bend = abs(cmath.phase(-sheet.headings[end] * sheet.headings[tail].conjugate()))
            arrived = (
                room[tail] < max(gap, 2 * sheet.pen_width, SETTINGS.at_outline * head_size)
                and room[end ^ 1] > room[tail]
            )
            strays = (
                lengths[end // 2] < SETTINGS.stub * head_size
                and bend > SETTINGS.stub_bend
                and room[end ^ 1] > 0.5 * room[tail]
            )
            reach = max(SETTINGS.gap * shorter, min(SETTINGS.head_gap * head_size, SETTINGS.long_gap * longer))
            if (
                gap < (SETTINGS.straight_gap if bend < SETTINGS.straight else 1) * reach
                and bend < SETTINGS.sharpest
                and not arrived
                and not strays
            ):
                options.append((gap / reach + 0.3 * bend, end))
        if not options:
            return entries
        entries.append(min(options)[1])
        free[entries[-1] // 2], tail = False, entries[-1] ^ 1
