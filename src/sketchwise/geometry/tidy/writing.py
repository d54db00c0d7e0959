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
    usual: float = 0.6  # the share of the page's glyphs that are lower than its usual letter
    largest: float = 4.0  # the tallest glyph that is still a letter, times the page's usual one
    shaped: float = 0.5  # the most of a letter's ink that may be a shape
    mostly: float = 0.4  # the share of its ink that makes a glyph bent or curly
    plain: float = 1.0  # radians that a mere line turns
    sign: float = 1.2  # the widest sign, as a share of its neighbour's height
    letters: float = 0.4  # the least share of a word's glyphs that are no shapes
    angular: float = 0.3  # and about the most that are angular ones
    stray: float = 2.5  # the tallest bent glyph outside a word that is writing, in letters
    pair: float = 1.5  # and the tallest of any pair
    zero_height: float = 1.3  # and the tallest zero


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
    if len(chosen) == 1 and sheet.turning[chosen[0]] <= SETTINGS.cursive:
        glyph_sizes[chosen] = sizes
        return Writing(in_word, in_company, glyph_sizes, 0.0)
    one, other = pairs_in(nearest(boxes, SETTINGS.touch * sizes, boxes, 8))
    alike = (sizes[one] <= sizes[other]) & (sizes[other] <= SETTINGS.unlike * sizes[one])
    if sheet.pen_width:  # tracing cuts a letter into bits of any size
        ends = strands.ends.reshape(-1, 2)[chosen]
        alike |= abs(ends[one, :, None] - ends[other, None]).min((1, 2)) < sheet.pen_width
    alike &= rooms[chosen[one]] == rooms[chosen[other]]
    roots = components(len(chosen), one[alike], other[alike])
    firsts = (roots == np.arange(len(roots))).nonzero()[0]
    glyph, around = firsts.searchsorted(roots), boxes[firsts]
    np.minimum.at(around[:, :2], glyph, boxes[:, :2])
    np.maximum.at(around[:, 2:], glyph, boxes[:, 2:])
    heights = around[:, 3] - around[:, 1]

    turning = np.where(shaped[chosen], 0, sheet.turning[chosen])
    ink = np.bincount(glyph, lengths)
    is_letter = np.bincount(glyph, lengths * shaped[chosen]) <= SETTINGS.shaped * ink
    is_plain = (np.bincount(glyph) == 1) & (np.bincount(glyph, sheet.turning[chosen]) < SETTINGS.plain)
    is_curly = np.bincount(glyph, lengths * (turning > SETTINGS.curly)) > SETTINGS.mostly * ink
    is_bent = np.bincount(glyph, lengths * (turning > SETTINGS.bent)) > SETTINGS.mostly * ink
    is_cursive = is_bent & (np.bincount(glyph, turning * (turning > SETTINGS.bent)) > SETTINGS.cursive)

    one, other = pairs_in(nearest(around, SETTINGS.space * heights, around, 8))
    shared = np.minimum(around[one, 3], around[other, 3]) - np.maximum(around[one, 1], around[other, 1])
    widths = around[:, 2] - around[:, 0]
    is_sign = (heights[one] <= SETTINGS.taller * widths[other]) & (
        widths[other] < SETTINGS.sign * heights[one]
    )  # such as = or -
    beside = (heights[other] <= heights[one]) & ((heights[one] <= SETTINGS.taller * heights[other]) | is_sign)
    beside &= shared >= SETTINGS.overlap * heights[other]
    beside &= (around[other, 0] < around[one, 0]) | (around[other, 2] > around[one, 2])  # and not inside
    beside &= rooms[chosen[firsts[one]]] == rooms[chosen[firsts[other]]]
    row = components(len(around), one[beside], other[beside])
    count, letters, plain, curly, cursive = (
        np.bincount(row, flags)[row] for flags in (None, is_letter, is_plain, is_curly, is_cursive)
    )
    is_word = (
        (letters >= SETTINGS.letters * count)
        & (plain < count)
        & ((count >= 3) | ((count == 2) & (curly > 0)) | (cursive > 0))
    )
    is_word &= np.bincount(row, np.bincount(glyph, angular[chosen]) > 0)[row] < SETTINGS.angular * count + 0.2
    in_company[chosen], glyph_sizes[chosen] = ((count >= 2) & (letters > 0))[glyph], diagonals(around)[glyph]
    if not is_word.any():
        return Writing(in_word, in_company, glyph_sizes, 0.0)
    letter = float(np.sort(heights[is_word])[int(is_word.sum() * SETTINGS.usual)])
    is_word |= (((count >= 2) & (letters > 0) & (plain < count)) | is_bent) & (heights < SETTINGS.stray * letter)
    is_word |= (count >= 2) & (letters > 0) & (heights < SETTINGS.pair * letter)
    in_word[chosen] = (is_word & (heights <= SETTINGS.largest * letter))[glyph]
    in_word[chosen] &= (sheet.turning[chosen] > SETTINGS.plain) | (
        sizes < SETTINGS.largest * letter
    )  # no letter has so long a line
    reach = (
        np.where(shaped[chosen], SETTINGS.zero * (heights[glyph] < SETTINGS.zero_height * letter), SETTINGS.amid)
        * letter
    )
    in_word[chosen] |= _amid_words(sheet, chosen, in_word, reach, rooms)
    return Writing(in_word, in_company, glyph_sizes, letter)


def _amid_words(sheet: Sheet, chosen: Indexes, in_word: Flags, reach: Floats, rooms: Indexes) -> Flags:
    """Say which strands are dots, bars and accents: those that never leave the side of a word."""
    words, spots = np.flatnonzero(in_word), sheet.samples[chosen, ::3]
    near = nearest(boxes_at(spots.ravel()), reach.repeat(spots.shape[1]), sheet.strands.boxes[words], 1)
    return (np.append(rooms[words], -2)[near.reshape(spots.shape)] == rooms[chosen, None]).all(1)
