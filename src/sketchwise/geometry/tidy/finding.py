"""From strands to figures: closed outlines first, then arrows, then handwriting, and last what lines remain."""

from dataclasses import dataclass

import numpy as np

from sketchwise.core.arrays import Flags, Floats
from sketchwise.core.pieces import Arc, Line, Piece
from sketchwise.geometry.segmenting import segment_strokes
from sketchwise.geometry.tidy import outlines, paths
from sketchwise.geometry.tidy.arrows import find_arrows
from sketchwise.geometry.tidy.chains import Chain, ink_of, rings, runs_on
from sketchwise.geometry.tidy.figures import Figure
from sketchwise.geometry.tidy.index import nearest
from sketchwise.geometry.tidy.layout import Layout
from sketchwise.geometry.tidy.loops import loop_candidates
from sketchwise.geometry.tidy.plane import Spots, as_points
from sketchwise.geometry.tidy.sheet import Sheet, diagonals
from sketchwise.geometry.tidy.squaring import square_path
from sketchwise.geometry.tidy.writing import Writing, find_writing


@dataclass(frozen=True)
class FindingSettings:
    in_word: float = 0.1  # what is left of the confidence in a shape that stands in a word
    small: float = 0.3  # and in a line that is as small as a letter, and touches nothing
    letter: float = 2.2  # the size below which it is, in letters' heights
    dwarfed: float = 0.13  # or as a share of the size of a neighbour
    speck: float = 4.0  # traced ink smaller than this many pen widths is no shape
    straight: float = 0.035  # a stroke that strays less than this from its chord, as a share of it, is a line
    beyond: float = 0.17  # the most that a shape reaches past its ink, as a share of the ink's size
    retraced: float = 0.035  # ink this near a shape's, as a share of its size, is the same shape gone over again


SETTINGS = FindingSettings()


def find_figures(sheet: Sheet, least: float) -> list[Figure]:
    """Return the figures whose confidence is at least `least`, each regular in itself. No two share a strand."""
    free = sheet.strands.sizes > 0
    chains = {tuple(sorted(chain.members)): chain for chain in rings(sheet, free)}
    candidates = outlines.scored(sheet, list(dict.fromkeys([*loop_candidates(sheet), *chains])), least)
    candidates = outlines.with_rings(sheet, candidates, list(chains.values()))
    closed = {
        Figure(outline.kind, list(outline.members), outline.confidence, closed=True): outline
        for outline in outlines.chosen(sheet, candidates, free)
    }
    layout = Layout.of(sheet, list(closed))
    empty = [figure for figure, holds in zip(closed, layout.holds, strict=True) if not holds]
    arrows = find_arrows(sheet, layout, free, _writing(sheet, layout, free, empty), least)
    outlined = list(closed)
    anchors = {outlined[at] for arrow in arrows for at in arrow.anchors}
    in_arrows = _marked(sheet, [arrow.figure for arrow in arrows])
    for figure in [figure for figure in empty if in_arrows[figure.members].any()]:  # it was a head
        free[figure.members] = ~in_arrows[figure.members]
        empty.remove(figure)
        del closed[figure]

    # Brackets round a letter make an outline too, but only within a line of writing.
    inner = [f for f in closed if f not in empty and len(f.members) > 1 and layout.around[f.members[0]] >= 0]
    doubtful = [figure for figure in empty + inner if figure not in anchors or layout.around[figure.members[0]] >= 0]
    doubtful += [arrow.figure for arrow in arrows if not arrow.anchors]
    writing = _writing(sheet, layout, free, doubtful)
    _doubt(sheet, layout, [*closed, *(arrow.figure for arrow in arrows)], doubtful, writing)

    inks = {arrow.figure: arrow.shaft for arrow in arrows if arrow.figure.confidence >= least}
    figures = []
    for figure, outline in closed.items():
        if figure.confidence >= least and figure.kind == "path":
            inks[figure] = ink_of(sheet.strands, chains[outline.members])
        elif figure.confidence >= least:
            outlines.shape_up(figure, outline)
            if figure.kind == "ellipse" and figure in doubtful and 2 * figure.oval.long < 1.5 * writing.letter:
                figure.confidence *= SETTINGS.small  # a hole is drawn round, and a zero is not
            if figure.confidence >= least:
                figures.append(figure)
    free = ~_marked(sheet, [*figures, *inks]) & (sheet.strands.sizes > 0)
    _absorb(sheet, [*figures, *inks], free, writing)
    inks |= _remaining(sheet, free, writing, least)
    return sorted(_on_their_ink(sheet, figures + _chained(inks, least)), key=lambda figure: min(figure.members))


def _on_their_ink(sheet: Sheet, figures: list[Figure]) -> list[Figure]:
    """Drop any figure whose fit has run away from what was drawn."""
    drawn = sheet.boxes_of([figure.members for figure in figures])
    beyond = (np.array([figure.bounds() for figure in figures]).reshape(-1, 4) - drawn) * (-1, -1, 1, 1)
    sound = beyond.max(1) < SETTINGS.beyond * diagonals(drawn)
    return [figure for figure, stays in zip(figures, sound, strict=True) if stays or (figure.oval and not figure.closed)]


def _marked(sheet: Sheet, figures: list[Figure]) -> Flags:
    marks = np.zeros(len(sheet), bool)
    marks[[strand for figure in figures for strand in figure.members]] = True
    return marks


def _writing(sheet: Sheet, layout: Layout, free: Flags, doubtful: list[Figure]) -> Writing:
    shaped = _marked(sheet, doubtful)
    angular = _marked(sheet, [figure for figure in doubtful if figure.kind not in ("path", "ellipse", "arrow")])
    return find_writing(sheet, free | shaped, shaped, angular, layout.around)


def _doubt(sheet: Sheet, layout: Layout, figures: list[Figure], doubtful: list[Figure], writing: Writing) -> None:
    """Lower the confidence in figures that may be letters."""
    boxes, unsure = sheet.boxes_of([figure.members for figure in figures]), set(doubtful)
    for figure, size, floor in zip(figures, diagonals(boxes).tolist(), _least_sizes(sheet, boxes, writing), strict=True):
        # A small figure inside a large one may be a hole; outside, one with no name is likelier a label.
        is_label = figure.kind in ("path", "arrow") and layout.around[figure.members[0]] < 0
        is_small = size < (floor if is_label else SETTINGS.letter * writing.letter)
        if size < SETTINGS.speck * sheet.pen_width:
            figure.confidence = 0
        elif figure not in unsure:
            continue
        elif writing.in_word[figure.members].any():
            figure.confidence *= SETTINGS.in_word
        elif is_small and (figure.kind != "ellipse" or writing.glyph_sizes[figure.members[0]] > 1.2 * size):
            figure.confidence *= SETTINGS.small


def _least_sizes(sheet: Sheet, boxes: Floats, writing: Writing) -> Floats:
    """Return the size below which ink in each box is as small as a letter would be there."""
    neighbours = nearest(boxes, 2 * diagonals(boxes), sheet.strands.boxes, 8)
    largest = np.append(sheet.strands.sizes, 0)[neighbours].max(1)
    return np.maximum(SETTINGS.letter * writing.letter, SETTINGS.dwarfed * largest * (0.5 if writing.letter else 1))


def _absorb(sheet: Sheet, figures: list[Figure], free: Flags, writing: Writing) -> None:
    """Give each figure the free strands that only go over its ink again."""
    owner = np.full(len(sheet), -1)
    for at, figure in enumerate(figures):
        owner[figure.members] = at
    boxes = sheet.boxes_of([figure.members for figure in figures])
    sides = boxes[:, 2:] - boxes[:, :2]
    slack = np.minimum(SETTINGS.retraced * diagonals(boxes), 0.12 * sides.min(1, initial=np.inf) + 0.005 * diagonals(boxes))
    slack = np.append(np.minimum(slack, 0.3 * writing.letter or np.inf) + sheet.pen_width, -1)
    strands = np.flatnonzero(free & ~writing.in_word)
    spots = sheet.samples[strands, ::2]
    near, gaps = sheet.closest(spots.ravel(), np.full(spots.size, max(slack.max(), 0)), owner >= 0)
    owners, gaps = np.where(near < 0, -1, owner[near]).reshape(spots.shape), gaps.reshape(spots.shape)
    middle = owners[:, spots.shape[1] // 2]
    allowed = np.minimum(slack[middle], 0.5 * sheet.strands.sizes[strands] + 0.2 * slack[middle] + sheet.pen_width)
    over = (gaps <= allowed[:, None]).all(1) & (sheet.pens[near.reshape(spots.shape)] == sheet.pens[strands, None]).all(1)
    for strand, at in zip(strands[over].tolist(), middle[over].tolist(), strict=True):
        figures[at].members.append(strand)
        free[strand] = False


def _remaining(sheet: Sheet, free: Flags, writing: Writing, least: float) -> dict[Figure, Spots]:
    """Return the free strands that may be lines, arcs or paths, with their ink."""
    strands = sheet.strands
    drawn = free & (~writing.in_word | (least <= SETTINGS.in_word))
    chains = rings(sheet, drawn)
    drawn[[strand for chain in chains for strand in chain.members]] = False
    chains += runs_on(sheet, drawn)
    if not chains:
        return {}
    boxes = sheet.boxes_of([chain.members for chain in chains])
    sizes, first = diagonals(boxes), np.array([chain.members[0] for chain in chains])
    floor = _least_sizes(sheet, boxes, writing)
    is_small = (sizes < floor) & ((writing.glyph_sizes[first] < floor) | (sizes < 0.5 * floor))
    is_small &= ~_bridges(sheet, chains, sizes, floor)
    trust = np.where(writing.in_word[first], SETTINGS.in_word, np.where(is_small, SETTINGS.small, 1.0))
    return {
        Figure("path", chain.members, confidence): ink_of(strands, chain)
        for chain, confidence, size in zip(chains, trust.tolist(), sizes, strict=True)
        if confidence >= least and size > SETTINGS.speck * sheet.pen_width
    }


def _bridges(sheet: Sheet, chains: list[Chain], sizes: Floats, large: Floats) -> Flags:
    """Say which chains touch large ink at both ends, as a short wall or the mark of an angle does."""
    ends = np.array([(chain.entries[0], chain.entries[-1] ^ 1) for chain in chains]).ravel()
    reach = np.repeat(0.2 * sizes, 2) + sheet.pen_width
    near = sheet.closest(sheet.strands.ends[ends], reach, sheet.strands.sizes >= large.min(), ends // 2)[0].reshape(-1, 2)
    return ((near >= 0) & (sheet.strands.sizes[near] >= large[:, None])).all(1)


def _chained(inks: dict[Figure, Spots], least: float) -> list[Figure]:
    """Give shafts and paths their lines and arcs, and return those that are clean enough."""
    pieces: dict[Figure, tuple[Piece, ...]] = {}
    for figure, ink in inks.items():
        chord = ink[-1] - ink[0]
        seen = (ink - ink[0]) / (chord or np.inf)
        if chord and abs(seen.imag).max() < SETTINGS.straight and np.ptp(seen.real) < 1 + SETTINGS.straight:
            aside = 0.5j * chord * seen.imag.mean() * (figure.kind != "arrow")
            pieces[figure] = (Line(*map(tuple, as_points(ink[[0, -1]] + aside).tolist())),)
    bent = [figure for figure in inks if figure not in pieces]
    pieces |= zip(bent, segment_strokes([as_points(inks[figure]) for figure in bent]) if bent else (), strict=True)
    figures = [figure for figure, own in pieces.items() if paths.take_pieces(figure, own, inks[figure])]
    if not figures:
        return []
    chances = paths.cleanness(figures, [pieces[figure] for figure in figures], [inks[figure] for figure in figures])
    for figure, chance in zip(figures, chances, strict=True):
        figure.confidence *= 0 if figure.closed and figure.kind == "arrow" else chance
        only = pieces[figure][0] if len(pieces[figure]) == 1 and figure.kind == "path" else None
        if only:
            figure.kind = "line" if isinstance(only, Line) else "arc"
        if isinstance(only, Arc) and only.radii[0] != only.radii[1]:
            paths.keep_elliptical(figure, only)
        elif figure.confidence >= least:
            square_path(figure)
    return [figure for figure in figures if figure.confidence >= least]
