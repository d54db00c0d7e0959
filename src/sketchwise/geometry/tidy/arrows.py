"""Arrows: weigh each head by what it points at, choose among them, and follow each shaft back to its tail."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.chains import joined
from sketchwise.geometry.tidy.figures import Figure, Head
from sketchwise.geometry.tidy.heads import Heads, head_candidates
from sketchwise.geometry.tidy.index import boxes_at, nearest, pairs_in
from sketchwise.geometry.tidy.layout import Layout
from sketchwise.geometry.tidy.networks import head_log_odds
from sketchwise.geometry.tidy.plane import Spots
from sketchwise.geometry.tidy.sheet import Sheet
from sketchwise.geometry.tidy.writing import Writing


@dataclass(frozen=True)
class ArrowSettings:
    surest: float = 3.0  # log odds beyond which the network's opinion of a head counts for little more
    at_tip: float = 3.5  # log odds gained by pointing at an outline
    at_tail: float = 2.5  # and by starting from one
    in_turn: float = 1.0  # and by a head that was drawn just before or after its shaft
    in_word: float = 3.0  # lost by a shaft that seems to be part of a word, and half as much by a head
    beyond: float = 4.0  # lost by a head that is inside an outline which its shaft is not
    part: float = 1.4  # by which a reading is preferred for each further strand that it explains
    backward: float = 1.5  # lost by a stroke that begins with its head
    hopeless: float = -7.0  # log odds from which nothing saves a head
    large: float = 3.5  # the size of a head, in letters, beyond which it has to be well drawn
    blot: float = 9.0  # the size, in pen widths, below which a traced loop may be a filled head
    reach: float = 0.5  # how far from an outline an end may stop, as a share of the shaft
    curliest: float = 14.0  # radians that a shaft's strand may turn, with a head of its own
    plainest: float = 5.2  # and that a further strand of the shaft may
    gap: float = 0.3  # between two strands of a shaft, as a share of the shorter
    second_head: float = 2.0  # the score that a head at the tail needs


SETTINGS = ArrowSettings()


class Found(NamedTuple):
    figure: Figure
    shaft: Spots  # from tail to tip
    anchors: list[int]  # the outlines at its ends, if it leads from one to another, or from one with a good head


def find_arrows(sheet: Sheet, layout: Layout, free: Flags, writing: Writing, least: float) -> list[Found]:
    """Return arrows made of free strands, which are then no longer free. An empty outline may be taken for a head."""
    strands, in_word, hollow = sheet.strands, writing.in_word, layout.strands_of(~layout.holds)
    solid, targets = layout.strands_of(~layout.holds & ~layout.is_triangle), layout.strands_of(layout.holds | ~layout.is_triangle)
    near, room = sheet.closest(strands.ends, np.repeat(np.where(free, strands.sizes, 0), 2), targets)
    room[layout.owner[near] == np.repeat(layout.around, 2)] = np.inf  # letters come close to the box that they are in
    is_letter = in_word & (strands.sizes < 2 * writing.letter) & np.isinf(room).reshape(-1, 2).all(1)
    ends = np.flatnonzero(np.repeat(free & (sheet.turning < SETTINGS.curliest) & ~is_letter, 2))
    shafts = strands.lengths[ends // 2] + _lengths_behind(sheet, ends ^ 1, free, room)
    heads = head_candidates(sheet, ends, shafts, free | hollow, in_word)
    scores = head_log_odds(heads.measures)
    # An outline other than a triangle is a head only if the shaft runs well into it.
    is_loop = np.append(solid, False)[heads.parts].any(1)
    is_blot = abs(heads.shapes[:, 1]) < SETTINGS.blot * sheet.pen_width  # a filled head is traced by its rim
    scores[is_loop & (((heads.measures[:, 7] < 0.2) & ~is_blot) | (heads.shapes[:, 2] == 0))] = -np.inf
    scores[np.append(layout.sizes, 0)[layout.owner[heads.parts]].max(1, initial=0) > 2 * abs(heads.shapes[:, 1])] = -np.inf
    # Where it points excuses a sloppy head, but not one that is as long as a word.
    is_large = abs(heads.shapes[:, 1]) > SETTINGS.large * (writing.letter or np.inf)
    scores[(is_large | (heads.shapes[:, 2] == 0) | (heads.measures[:, 8] > 1)) & (scores < -1.5)] = -np.inf
    is_stub = abs(heads.shapes[:, 1]) > 1.2 * (strands.lengths[heads.ends // 2] - heads.cuts)
    scores[is_stub & (scores < 1)] = -np.inf
    heads, scores = heads.take(scores > SETTINGS.hopeless), scores[scores > SETTINGS.hopeless]
    scores = np.minimum(scores, SETTINGS.surest + 0.2 * (scores - SETTINGS.surest))
    own_scores, shaft, in_head, sizes = scores.copy(), heads.ends // 2, heads.parts >= 0, abs(heads.shapes[:, 1:3]).max(1)

    reach = np.clip(SETTINGS.reach * (strands.lengths[shaft] - heads.cuts), 0.5 * sizes, 2.5 * sizes) + sheet.pen_width
    aims = sheet.closest(heads.shapes[:, 0], reach, targets, heads.parts.max(1))[0]
    at_tip = (aims >= 0) & (layout.owner[aims] != layout.around[shaft])
    at_tail = room[heads.ends ^ 1] < 0.7 * reach
    at_tip &= ~at_tail | (layout.owner[aims] != layout.owner[near[heads.ends ^ 1]]) | (strands.sizes[shaft] > 5 * sizes)
    is_sized = strands.sizes[shaft] - np.minimum(heads.cuts, sizes) > 0.8 * writing.letter
    scores += (SETTINGS.at_tip * at_tip + SETTINGS.at_tail * at_tail) * np.where(is_sized | (at_tip & at_tail), 1, 0.3)
    is_wordy = in_word[shaft] & ~(at_tip & at_tail)
    scores -= SETTINGS.in_word * (is_wordy + 0.5 * (in_head & in_word[heads.parts] & ~in_word[shaft, None]).sum(1))
    is_beyond = in_head & (layout.around[heads.parts] != layout.around[shaft, None]) & (layout.around[heads.parts] >= 0)
    scores -= SETTINGS.beyond * (is_beyond & in_word[heads.parts]).any(1)
    count = in_head.sum(1)
    if sheet.ordered:
        out_of_turn = (in_head & (abs(heads.parts - shaft[:, None]) > count[:, None] + 1)).any(1)
        scores += SETTINGS.in_turn * np.where(out_of_turn, -1, count > 0)
        scores -= SETTINGS.backward * ((heads.cuts > 0) & (heads.ends % 2 == 0))
    # Of two readings of the same ink, that with the longer shaft is the likelier.
    ranks = scores + SETTINGS.part * count + 1.5 * np.log(strands.lengths[shaft] - heads.cuts)

    owners = np.where(in_head, layout.owner[heads.parts], -1)  # an outline is better taken whole
    ranks -= 2 * (np.bincount(layout.owner[:-1] + 1)[owners.max(1) + 1] > (owners >= 0).sum(1)) * (owners.max(1) >= 0)

    usable, taken = free | hollow, {}
    for row in sorted(np.flatnonzero(scores > math.log(least / (1 - least))).tolist(), key=lambda row: -ranks[row]):
        end, parts = int(heads.ends[row]), heads.parts[row, in_head[row]].tolist()
        if (first := taken.get(end ^ 1)) and end not in taken:
            fits = own_scores[row] > SETTINGS.second_head and 0.55 < sizes[row] / sizes[first[0]] < 1.8
            fits &= heads.cuts[row] + heads.cuts[first[0]] + sizes[row] < 0.8 * strands.lengths[end // 2]
            fits &= bool(heads.shapes[row, 2]) and not (in_word | solid)[parts].any()
        else:
            fits = usable[end // 2]
        if fits and usable[parts].all():
            taken[end] = row, parts
            usable[[end // 2, *parts]] = False
    _take_rest_of_heads(sheet, heads, list(taken.values()), usable, in_word, np.append(layout.sizes, 0)[layout.owner])
    free &= usable
    arrows = []
    for end, (row, parts) in list(taken.items()):
        if end not in taken:
            continue
        figure = Figure("arrow", [end // 2, *parts], 1 / (1 + math.exp(-scores[row])), tip_head=_head(heads, row))
        back = taken.pop(end ^ 1, None)
        runs = [_trimmed(sheet, end, heads, row, back and back[0])]
        tail = end ^ 1
        if back:
            figure.members += back[1]
            figure.tail_head = _head(heads, back[0])
        else:
            for entry in _shaft_behind(sheet, end ^ 1, sizes[row], free, room):
                figure.members.append(entry // 2)
                runs.append(strands.run_from(entry))
                tail = entry ^ 1
        is_clear = own_scores[row] > 0 and room[tail] < 0.3 * sizes[row] and heads.measures[row, 8] < 0.7
        anchors = [near[tail], *[aims[row]] * int(at_tip[row])] if room[tail] < reach[row] and (at_tip[row] or is_clear) else []
        arrows.append(Found(figure, joined(runs)[::-1], layout.owner[anchors].tolist()))
    return arrows


def _take_rest_of_heads(
    sheet: Sheet, heads: Heads, taken: list[tuple[int, list[int]]], usable: Flags, in_word: Flags, outlines: Floats
) -> None:
    """Add to each head the strands that lie on it, such as a fill or a barb gone over again.

    `outlines` is the size of the outline, if any, that each strand is part of.
    """
    rest, shapes = np.flatnonzero(usable & ~in_word), heads.shapes[[row for row, _ in taken]]
    sizes = abs(shapes[:, 1:3]).max(1, initial=0)
    head, near = pairs_in(nearest(boxes_at(shapes[:, 0]), sizes, sheet.strands.boxes[rest], 12))
    ends, near = heads.ends[[row for row, _ in taken]][head], rest[near]
    seen = (sheet.samples[near] - shapes[head, :1]) / (sheet.headings[ends] * sizes[head])[:, None]
    spread = abs(shapes[head, 1:3].imag).max(1, keepdims=True, initial=0) / sizes[head, None]
    on_head = ((abs(seen) < 1.25) & (seen.real < 0.3) & (abs(seen.imag) < spread + 0.25)).all(1)
    on_head &= (sheet.pens[near] == sheet.pens[ends // 2]) & (outlines[near] < 2 * sizes[head])
    for at, strand in zip(head[on_head].tolist(), near[on_head].tolist(), strict=True):
        if usable[strand]:
            taken[at][1].append(strand)
            usable[strand] = False


def _head(heads: Heads, row: int) -> Head:
    _, left, right, closed = heads.shapes[row].tolist()
    return Head(left, right, bool(closed))


def _trimmed(sheet: Sheet, end: int, heads: Heads, row: int, back: int | None) -> Spots:
    """Return a strand from its tip backward, without its heads, and carried on to their tips."""
    strands, strand = sheet.strands, end // 2
    along = strands.along[strands.starts[strand] : strands.starts[strand + 1]]
    along = along[-1] - along[::-1] if end % 2 else along
    first, last = heads.cuts[row], along[-1] - (0 if back is None else heads.cuts[back])
    # The last stretch of a shaft, inside the head, is where pens hook.
    inside = min(0.5 * abs(heads.shapes[row, 1]), 0.2 * (last - first))
    run = np.interp(np.linspace(first + inside, last, 48), along, strands.run_from(end))
    return np.concatenate([heads.shapes[row, :1], run, heads.shapes[back, :1] if back is not None else []])


def _lengths_behind(sheet: Sheet, tails: Indexes, free: Flags, room: Floats) -> Floats:
    """Return the length of the strand, if any, that may lead up to each tail."""
    others, gaps, lengths = sheet.links[tails] // 2, sheet.link_gaps[tails], sheet.strands.lengths
    leads = free[others] & (sheet.turning[others] < SETTINGS.plainest) & (gaps < room[tails, None])
    leads &= gaps < SETTINGS.gap * np.minimum(lengths[others], lengths[tails // 2, None])
    return np.where(leads, lengths[others], 0).max(1, initial=0)


def _shaft_behind(sheet: Sheet, tail: int, head_size: float, free: Flags, room: Floats) -> list[int]:
    """Take the strands that lead up to a tail, until it comes to an outline. Return the ends that they are entered by."""
    entries, lengths = [], sheet.strands.lengths
    while True:
        options = []
        for end, gap in zip(sheet.links[tail].tolist(), sheet.link_gaps[tail].tolist(), strict=True):
            if end < 0 or not free[end // 2] or sheet.turning[end // 2] > SETTINGS.plainest:
                continue
            shorter, longer = sorted((lengths[end // 2], lengths[tail // 2]))
            bend = abs(np.angle(-sheet.headings[end] / sheet.headings[tail])) if shorter else math.pi
            arrived = room[tail] < max(gap, 2 * sheet.pen_width, 0.3 * head_size) and room[end ^ 1] > room[tail]
            strays = lengths[end // 2] < 1.5 * head_size and bend > 0.5 and room[end ^ 1] > 0.5 * room[tail]
            reach = max(SETTINGS.gap * shorter, min(0.6 * head_size, 0.15 * longer))
            if gap < (3 if bend < 0.3 else 1) * reach and bend < 2.1 and not arrived and not strays:
                options.append((gap / reach + 0.3 * bend, end))
        if not options:
            return entries
        entries.append(min(options)[1])
        free[entries[-1] // 2], tail = False, entries[-1] ^ 1
