"""Lines, arcs and paths: take a stroke's pieces, and decide whether they are clean."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sketchwise.core.pieces import Arc, Line, Piece
from sketchwise.geometry.segmenting import segment_strokes
from sketchwise.geometry.tidy.chains import joined
from sketchwise.geometry.tidy.detail import detailed_legs, has_notch
from sketchwise.geometry.tidy.figures import Figure, Leg, Oval
from sketchwise.geometry.tidy.keeping import between_kinks, passed_over
from sketchwise.geometry.tidy.plane import Spots, as_point, as_points, as_spots
from sketchwise.geometry.tidy.rounding import as_lines_and_circles, straightened, with_fillets
from sketchwise.geometry.tidy.squaring import square_path
from sketchwise.geometry.tidy.strands import Strands


@dataclass(frozen=True)
class PathSettings:
    straight: float = 0.035  # a stroke that strays less than this from its chord, as a share of it, is a line
    misfit: float = 0.03  # mean distance of the ink from its pieces, as a share of its size, that gives even odds
    stray: float = 0.14  # and the greatest distance
    feature: float = 6.0  # a small feature is fitted as finely as a path this many times its size
    coarsest: float = 0.5  # or as one with this share of the whole chain's size
    scrap: float = 0.2  # a first or last leg under this share of such a feature is no part of it
    detail: float = 0.007  # the distance at which a closed path is looked at more closely
    most_pieces: int = 400  # more are a scribble, and would be slow to square
    most_arcs: float = 4.5  # that give even odds in an open path; a closed one may have four times as many
    most_reversals: float = 3.5  # hairpin turns that give even odds; more make a scribble
    finer: float = 1.5  # a closer look is kept if it strays less than this many times as far
    fine: float = 3.0  # or than this many times `detail`
    uninked: float = 0.7  # the weight of a fit that is off its ink, against ink that is off the fit
    hairpin: float = -0.6  # the cosine of the least turn that is a reversal
    curved_loop: float = 1.3  # the fault of each crossing in a chain with arcs; 1 gives even odds
    straight_loop: float = 0.4  # and in one without
    retraced: float = 0.9  # the share of its length by which ink is longer than its fit, at even odds


SETTINGS = PathSettings()


def fit_chains(
    inks: dict[Figure, Spots], least: float, hook: float, pen_width: float, missed: dict[int, list[Spots]]
) -> list[Figure]:
    """Give shafts and paths their lines and arcs, and return those that are clean enough.

    `hook` is the length below which ink may be the pen's own doing. `missed` has, by strand, the two ends of
    each small feature that an earlier fit lost.
    """
    if not inks:
        return []
    kinks = {figure: [ends for strand in figure.members for ends in missed.get(strand, ())] for figure in inks}
    inks = {figure: _clear_of(kinks[figure], ink) if kinks[figure] else ink for figure, ink in inks.items()}
    pieces = dict(zip(inks, _pieces_of(list(inks.values()), [figure.kind != "arrow" for figure in inks]), strict=True))
    figures = []
    for figure, own in pieces.items():
        if _is_scribble(figure, own, least):
            continue
        ink, is_ring = inks[figure], figure.closed
        is_chain = _take_pieces(figure, own, ink)
        # The segmenter may take a wheel with a keyway for a plain circle.
        if is_ring and (is_chain or has_notch(ink, ink[:1])) and (legs := _closer_fit(figure, ink, is_chain)):
            figure.closed = is_chain = True
            figure.along(legs)
        if is_chain:
            figures.append(figure)
    if not figures:
        return []
    drawn = Strands.of_runs([inks[figure] for figure in figures])
    detailed = set()
    features = passed_over(figures, drawn, hook, pen_width) | between_kinks(drawn, [kinks[own] for own in figures])
    for at, stretches in features.items():
        detailed.add(figures[at])
        pieces[figures[at]] = _put_back(figures[at], drawn, at, stretches) or pieces[figures[at]]
    chances = _cleanness(figures, [pieces[figure] for figure in figures], drawn)
    for figure, chance in zip(figures, chances, strict=True):
        figure.confidence *= 0 if figure.closed and figure.kind == "arrow" else chance
        is_one = len(pieces[figure]) == 1 and figure not in detailed
        only = pieces[figure][0] if is_one and figure.kind == "path" and not figure.closed else None
        if only:
            figure.kind = "line" if isinstance(only, Line) else "arc"
        if isinstance(only, Arc) and only.radii[0] != only.radii[1]:
            _keep_elliptical(figure, only)
        elif figure.confidence >= least:
            square_path(figure)
            if figure.closed and _is_rectangle(figure):  # too slim to be known by its overall form
                figure.kind = "rectangle"
    return [figure for figure in figures if figure.confidence >= least]


def _clear_of(kinks: list[Spots], ink: Spots) -> Spots:
    """Start a seamless ring, as a traced one is, far from any kink."""
    first = abs(ink[:, None] - np.concatenate(kinks)).min(1).argmax()
    return np.concatenate([ink[first:-1], ink[: first + 1]]) if ink[0] == ink[-1] else ink


def _is_scribble(figure: Figure, pieces: tuple[Piece, ...], least: float) -> bool:
    """Say whether a chain has too many pieces to be clean, however well they fit."""
    arcs = [piece for piece in pieces if isinstance(piece, Arc)]
    is_open = not figure.closed and getattr(pieces[0], "start", None) != getattr(pieces[-1], "end", None)
    return len(pieces) > SETTINGS.most_pieces or (is_open and _chance(len(arcs) / SETTINGS.most_arcs) < least)


def _chance(fault: float) -> float:
    """A fault of 1 gives even odds."""
    return 1 / (1 + fault**5)


def _pieces_of(inks: list[Spots], centred: list[bool]) -> list[tuple[Piece, ...]]:
    """A straight run is its chord, which is fitted to the whole of its ink if `centred`. Others are segmented."""
    lines: list[tuple[Piece, ...]] = []
    for ink, is_centred in zip(inks, centred, strict=True):
        chord = ink[-1] - ink[0]
        seen = (ink - ink[0]) / (chord or np.inf)
        if (
            chord
            and abs(seen.imag).max() < SETTINGS.straight
            and seen.real.max() - seen.real.min() < 1 + SETTINGS.straight
        ):
            ends = np.array([seen.real.min(), seen.real.max()]) + 0.5j * seen.imag.mean() if is_centred else (0, 1)
            lines.append((Line(as_point(ink[0] + chord * ends[0]), as_point(ink[0] + chord * ends[1])),))
        else:
            lines.append(())
    bent = [as_points(ink) for ink, line in zip(inks, lines, strict=True) if not line]
    segmented = iter(segment_strokes(bent) if bent else ())
    return [line or next(segmented) for line in lines]


def _put_back(figure: Figure, drawn: Strands, at: int, stretches: list[tuple[float, float]]) -> tuple[Piece, ...]:
    """Fit the stretches that a chain passed over at their own scale, and the ink between them afresh.

    Return the pieces of that ink, with a line for each stretch. Ink that is no chain is given up.
    """
    places = [0.0, *(place for stretch in stretches for place in stretch), drawn.lengths[at]]
    parts = [(drawn.between(at, *ends), bool(nth % 2)) for nth, ends in enumerate(pairwise(places))]
    parts = [(ink, is_feature) for ink, is_feature in parts if _size(ink) > 1e-6 * drawn.sizes[at]]
    if figure.closed and not (parts[0][1] or parts[-1][1]):
        parts = [*parts[1:-1], *((half, False) for half in _halves(joined([parts[-1][0], parts[0][0]])))]
    plain = [ink for ink, is_feature in parts if not is_feature]
    fits, legs, pieces = iter(_pieces_of(plain, [False] * len(plain))), list[Leg](), list[Piece]()
    for ink, is_feature in parts:
        own = () if is_feature else next(fits)
        more = _feature_legs(ink, drawn.sizes[at]) if is_feature else _legs_of(own, ink)
        if not more:
            figure.confidence = 0
            return ()
        if legs and is_feature:
            legs[-1] = legs[-1]._replace(end=more[0].start)
        elif legs:
            more[0] = more[0]._replace(start=legs[-1].end)
        legs += more
        pieces += own or [Line(as_point(ink[0]), as_point(ink[-1]))]
    if figure.closed:
        legs[-1] = legs[-1]._replace(end=legs[0].start)
    if any(leg.start == leg.end for leg in legs):
        figure.confidence = 0
        return ()
    figure.along(straightened(legs, True, drawn.sizes[at]) if figure.closed else legs)
    return tuple(pieces)


def _halves(ink: Spots) -> tuple[Spots, Spots]:
    """Cut ink where it is straightest, near its middle, lest the segmenter take it for a ring."""
    drawn = Strands.of_runs([ink])
    spots = drawn.evenly(41)[0]
    place = (12 + abs(spots[14:31] - spots[10:27]).argmax()) / 40 * drawn.lengths[0]
    return drawn.between(0, 0, place), drawn.between(0, place, drawn.lengths[0])


def _feature_legs(ink: Spots, whole: float) -> list[Leg]:
    """Return a small feature's legs, without any scrap of the plain ink before or after it."""
    legs = as_lines_and_circles(ink, min(SETTINGS.feature * _size(ink), SETTINGS.coarsest * whole))
    least = min(SETTINGS.scrap * _size(ink), SETTINGS.detail * whole)
    return [leg for at, leg in enumerate(legs) if 0 < at < len(legs) - 1 or abs(leg.end - leg.start) > least]


def _size(ink: Spots) -> float:
    return math.hypot(ink.real.max() - ink.real.min(), ink.imag.max() - ink.imag.min())


def _is_rectangle(figure: Figure) -> bool:
    headings = [leg.heading(0) for leg in figure.legs()]
    return figure.sweeps == [0] * 4 and all(abs((one / other).real) < 1e-6 for one, other in pairwise(headings))


def _closer_fit(figure: Figure, ink: Spots, has_pieces: bool) -> list[Leg] | None:
    """Return a ring's legs in detail, if its pieces have missed something that those do not."""
    size, drawn = _size(ink), Strands.of_runs([ink])
    spots, first = drawn.evenly(200)[0, 6:-6], np.zeros(400, np.int64)

    def stray(chain: Figure) -> float:
        clean = Strands.of_runs([chain.outline()])
        there, back = clean.distances(spots, first[: len(spots)]), drawn.distances(clean.evenly(400)[0], first)
        return float(max(there.max(), back.max() - abs(ink[0] - ink[-1]) / 2))

    if (rough := stray(figure) if has_pieces else math.inf) < SETTINGS.detail * size and figure.closed:
        return None
    legs, fine = straightened(detailed_legs(ink), True, size), Figure("path", [], 0, closed=True)
    fine.along(legs)
    is_sound = len(legs) > 1 and all(abs(leg.end - leg.start) > 1e-3 * size for leg in legs)
    return (
        legs if is_sound and stray(fine) < max(SETTINGS.finer * rough, SETTINGS.fine * SETTINGS.detail * size) else None
    )


def _take_pieces(figure: Figure, pieces: tuple[Piece, ...], ink: Spots) -> bool:
    """Make the figure a chain of lines and circular arcs along the pieces. Say whether they are a chain at all."""
    if not (legs := _legs_of(pieces, ink)):
        return False
    figure.closed = _closes(legs)
    figure.along(with_fillets(legs, figure.closed, ink, _size(ink)) if figure.kind == "path" else legs)
    return True


def _closes(legs: list[Leg]) -> bool:
    return len(legs) > 1 and abs(legs[-1].end - legs[0].start) < 1e-9 * abs(legs[0].end - legs[0].start)


def _legs_of(pieces: tuple[Piece, ...], ink: Spots) -> list[Leg]:
    """Return lines and circular arcs along the pieces, or none if those are no chain."""
    legs, size = list[Leg](), _size(ink)
    for piece in pieces:
        if not isinstance(piece, Line | Arc):
            return []
        leg = Leg(
            complex(*piece.start), complex(*piece.end), math.radians(piece.sweep) if isinstance(piece, Arc) else 0.0
        )
        first, last = piece.span or (0, len(ink) - 1)
        own = ink[first : last + 1] if first < last else np.r_[ink[first:], ink[: last + 1]]
        is_oval = isinstance(piece, Arc) and piece.radii[0] != piece.radii[1]
        # A lone piece is the segmenter's to judge. In a path, an oval is often a line that runs into a bend.
        if len(pieces) > 1 and len(own) > 6 and is_oval:
            legs += as_lines_and_circles(np.concatenate([[leg.start], own[1:-1], [leg.end]]), size)
        else:
            legs += as_lines_and_circles(as_spots(piece.outline()), size) if is_oval else [leg]
    return [] if not legs or any(leg.start == leg.end for leg in legs) else straightened(legs, _closes(legs), size)


def _keep_elliptical(figure: Figure, arc: Arc) -> None:
    figure.through([complex(*arc.start), complex(*arc.end)], [math.radians(arc.sweep)])
    figure.oval = Oval(complex(*arc.center), *arc.radii, math.radians(arc.angle))


def _cleanness(figures: list[Figure], pieces: list[tuple[Piece, ...]], drawn: Strands) -> list[float]:
    """Return the chance that each chain is what its ink meant, and is not writing or a scribble."""
    clean = Strands.of_runs([figure.outline() for figure in figures])
    each = np.repeat(np.arange(len(figures)), 48)
    gaps = np.maximum(
        clean.distances(drawn.evenly(48).ravel(), each),
        SETTINGS.uninked * drawn.distances(clean.evenly(48).ravel(), each),
    )
    gaps = gaps.reshape(-1, 48) / drawn.sizes[:, None]
    faults = np.maximum(gaps.mean(1) / SETTINGS.misfit, gaps.max(1) / SETTINGS.stray)
    chances = []
    for figure, own, fault, ink in zip(figures, pieces, faults.tolist(), drawn.lengths / clean.lengths, strict=True):
        legs = list(figure.legs())
        reversals = sum(
            (after.heading(0) / before.heading(1)).real < SETTINGS.hairpin for before, after in pairwise(legs)
        )
        arcs = sum(map(bool, figure.sweeps)) / 4 if figure.closed else sum(isinstance(piece, Arc) for piece in own)
        loops = (
            _crossings(figure.outline()) * (SETTINGS.curved_loop if arcs else SETTINGS.straight_loop)
            if len(own) > 1
            else 0
        )
        fault = max(
            fault, arcs / SETTINGS.most_arcs, reversals / SETTINGS.most_reversals, loops, (ink - 1) / SETTINGS.retraced
        )
        chances.append(_chance(fault))
    return chances


def _crossings(spots: Spots) -> int:
    if len(spots) < 4:
        return 0
    starts, steps = spots[:-1, None], np.diff(spots)[:, None]
    straddles = ((spots[:-1] - starts) * steps.conj()).imag * ((spots[1:] - starts) * steps.conj()).imag < -1e-18
    return int(np.triu(straddles & straddles.T, 2).sum())
