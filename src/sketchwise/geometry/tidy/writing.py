"""Tell handwriting from drawing by its company: letters stand in rows, among others of their height."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.geometry.tidy.index import boxes_at, components, nearest, pairs_in
from sketchwise.geometry.tidy.sheet import Sheet, diagonals


@dataclass(frozen=True)
class WritingSettings:
    touch: float = 0.06  # strands this close, as a share of the smaller, are one glyph
    unlike: float = 4.0  # unless one is this many times the size of the other
    space: float = 0.9  # between two glyphs of a word, as a share of the taller's height
    taller: float = 3.3  # the most that one of them is, times the other
    overlap: float = 0.4  # of their heights, as a share of the shorter
    bent: float = 2.3  # radians that a strand turns, if it is more than a line or a corner
    curly: float = 4.5  # radians that a strand turns, if it is likelier a letter than a line
    cursive: float = 11.0  # and that the bent strands of a glyph turn, if it is a word by itself
    amid: float = 0.7  # ink that is nowhere further than this from a word, in letters, is part of it
    zero: float = 2.5  # the same for a shape no taller than a letter, such as the zero after an equals sign
    largest: float = 4.0  # the tallest glyph that is still a letter, times the page's usual one


SETTINGS = WritingSettings()


class Writing(NamedTuple):
    in_word: Flags  # for each strand
    in_company: Flags  # whether it stands beside ink that is no shape, as one of two letters does
    glyph_sizes: Floats  # the size of it together with those that it touches
    letter: float  # the usual height of a letter; zero on a page without words


def find_writing(sheet: Sheet, loose: Flags, shaped: Flags, angular: Flags, rooms: Indexes) -> Writing:
    """Look for words among the loose strands, some of which are `shaped` and may yet be letters.

    Few letters are `angular`, as a rectangle is. A word stays in one room; `rooms` gives each strand's.
    """
    strands, chosen = sheet.strands, np.flatnonzero(loose)
    in_word, in_company, glyph_sizes = np.zeros(len(sheet), bool), np.zeros(len(sheet), bool), np.zeros(len(sheet))
    if not len(chosen):
        return Writing(in_word, in_company, glyph_sizes, 0.0)
    boxes, sizes, lengths = strands.boxes[chosen], strands.sizes[chosen], strands.lengths[chosen]
    one, other = pairs_in(nearest(boxes, SETTINGS.touch * sizes, boxes, 8))
    alike = (sizes[one] <= sizes[other]) & (sizes[other] <= SETTINGS.unlike * sizes[one])
    if sheet.pen_width:  # tracing cuts a letter into bits of any size
        ends = strands.ends.reshape(-1, 2)[chosen]
        alike |= abs(ends[one, :, None] - ends[other, None]).min((1, 2)) < sheet.pen_width
    alike &= rooms[chosen[one]] == rooms[chosen[other]]
    _, firsts, glyph = np.unique(
        components(len(chosen), one[alike], other[alike]), return_index=True, return_inverse=True
    )
    around = np.tile([np.inf, np.inf, -np.inf, -np.inf], (glyph.max() + 1, 1))
    np.minimum.at(around[:, :2], glyph, boxes[:, :2])
    np.maximum.at(around[:, 2:], glyph, boxes[:, 2:])
    heights = around[:, 3] - around[:, 1]

    turning = np.where(shaped[chosen], 0, sheet.turning[chosen])
    is_letter = np.bincount(glyph, lengths * shaped[chosen]) <= 0.5 * np.bincount(glyph, lengths)
    is_plain = (np.bincount(glyph) == 1) & (np.bincount(glyph, sheet.turning[chosen]) < 1)
    is_curly = np.bincount(glyph, lengths * (turning > SETTINGS.curly)) > 0.4 * np.bincount(glyph, lengths)
    is_bent = np.bincount(glyph, lengths * (turning > SETTINGS.bent)) > 0.4 * np.bincount(glyph, lengths)
    is_cursive = is_bent & (np.bincount(glyph, turning * (turning > SETTINGS.bent)) > SETTINGS.cursive)

    one, other = pairs_in(nearest(around, SETTINGS.space * heights, around, 8))
    shared = np.minimum(around[one, 3], around[other, 3]) - np.maximum(around[one, 1], around[other, 1])
    widths = around[:, 2] - around[:, 0]
    is_sign = (heights[one] <= SETTINGS.taller * widths[other]) & (widths[other] < 1.2 * heights[one])  # such as = or -
    beside = (heights[other] <= heights[one]) & ((heights[one] <= SETTINGS.taller * heights[other]) | is_sign)
    beside &= shared >= SETTINGS.overlap * heights[other]
    beside &= (around[other, 0] < around[one, 0]) | (around[other, 2] > around[one, 2])  # and not inside
    beside &= rooms[chosen[firsts[one]]] == rooms[chosen[firsts[other]]]
    row = components(len(around), one[beside], other[beside])
    count, letters, plain, curly, cursive = (
        np.bincount(row, flags)[row] for flags in (None, is_letter, is_plain, is_curly, is_cursive)
    )
    is_word = (letters >= 0.4 * count) & (plain < count) & ((count >= 3) | ((count == 2) & (curly > 0)) | (cursive > 0))
    is_word &= np.bincount(row, np.bincount(glyph, angular[chosen]) > 0)[row] < 0.3 * count + 0.2
    letter = float(np.sort(heights[is_word])[is_word.sum() * 3 // 5]) if is_word.any() else 0.0
    is_word |= (((count >= 2) & (letters > 0) & (plain < count)) | is_bent) & (heights < 2.5 * letter)
    is_word |= (count >= 2) & (letters > 0) & (heights < 1.5 * letter)
    in_word[chosen] = (is_word & (heights <= SETTINGS.largest * letter))[glyph]
    in_word[chosen] &= (sheet.turning[chosen] > 1) | (sizes < SETTINGS.largest * letter)  # no letter has so long a line
    reach = np.where(shaped[chosen], SETTINGS.zero * (heights[glyph] < 1.3 * letter), SETTINGS.amid) * letter
    in_word[chosen] |= _amid_words(sheet, chosen, in_word, reach, rooms)
    in_company[chosen], glyph_sizes[chosen] = ((count >= 2) & (letters > 0))[glyph], diagonals(around)[glyph]
    return Writing(in_word, in_company, glyph_sizes, letter)


def _amid_words(sheet: Sheet, chosen: Indexes, in_word: Flags, reach: Floats, rooms: Indexes) -> Flags:
    """Say which strands are dots, bars and accents: those that never leave the side of a word."""
    words, spots = np.flatnonzero(in_word), sheet.samples[chosen, ::3]
    near = nearest(boxes_at(spots.ravel()), np.repeat(reach, spots.shape[1]), sheet.strands.boxes[words], 1)
    return (np.append(rooms[words], -2)[near.reshape(spots.shape)] == rooms[chosen, None]).all(1)
