"""Find a taught model's symbols among the other ink on a page."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, starts_of
from sketchwise.core.errors import ModelError
from sketchwise.core.ink import Ink
from sketchwise.core.pieces import Piece
from sketchwise.core.sketch import Info
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.geometry.segmenting import segment_strokes
from sketchwise.geometry.tidy.grouping import Group, crowding, groups_on, marks_in
from sketchwise.geometry.tidy.plane import as_points, as_spots
from sketchwise.geometry.tidy.rivals import rivals_of
from sketchwise.geometry.tidy.sheet import Sheet, diagonals
from sketchwise.geometry.tidy.stamping import Sighting, as_pattern
from sketchwise.geometry.tidying import tidy
from sketchwise.recognition.classify import CHUNK
from sketchwise.recognition.decoys import decoys, sketch_of, unsteady
from sketchwise.recognition.familiarity import CENTRES, TYPICAL, Centres, typical_examples
from sketchwise.recognition.methods.network import NetworkClassifier
from sketchwise.recognition.model import Model, ModelLike, load_model


@dataclass(frozen=True)
class SpottingSettings:
    """A score is about 0 for a decoy, and 1 for a class's usual drawing."""

    decoys: int = 700
    copies: int = 16  # of each typical example; fewer if that would be over `most_copies`
    most_copies: int = 1200
    variation: float = 1.5  # of the copies, as a multiple of the decoys'
    ridge: float = 0.5
    likeness: float = 0.25  # the share of a score that is plain likeness to the class's centre
    likely: float = 0.5  # the score above which a group is more like a symbol than a decoy
    even: float = 0.56  # the score whose confidence is a half: higher, since a false symbol replaces what was drawn
    needed: float = 0.015  # the least that a mark adds to its group's score, if it is part of the symbol
    softness: float = 0.05  # the rise in score that multiplies the odds by e
    crowding: float = 0.15  # taken off a group that stands among other marks, as a letter does in a word
    letter: float = 0.5  # and off one that is no larger than the page's letters
    tearing: float = 0.25  # and off one that takes part of a box, a circle or the like
    diagram: float = 0.2  # and off one that is just arrows and such outlines
    common: int = 2  # unless the page has this many clear symbols
    plain: float = 0.9  # or it scores this much
    whole: float = 0.08  # in favour of a group over its part, for each factor of e in size
    usual_sizes: float = 0.5  # the logarithm of the factor by which a page's symbols may differ from its surest ones
    odd_size: float = 0.6  # taken off for each factor of e beyond that
    most_for_size: float = 0.35  # and no more, so that a clear symbol is found at any size
    clear: float = 0.8  # a score that shows that the page has symbols
    none_clear: float = 0.15  # taken off every group on a page that has no such score


SETTINGS = SpottingSettings()


class Spotter:
    """Tells each of a model's classes from everything else. The model's own head only tells them from each other."""

    def __init__(self, model: Model) -> None:
        if not {CENTRES, TYPICAL} <= model.files.keys() or not isinstance(model.predictor, NetworkClassifier):
            raise ModelError(
                f"this {model.method} model keeps no examples, so tidy cannot draw its symbols: "
                "use one that train makes with no --method"
            )
        self._network, self._labels, self._typical = model.predictor, model.labels, typical_examples(model)
        self._patterns: dict[int, tuple[Piece, ...]] = {}
        self._weights, self._bias = self._fitted(Centres(**model.arrays(CENTRES)).classes)

    def __call__(self, sheet: Sheet, least: float) -> list[Sighting]:
        groups = groups_on(sheet)
        if not groups:
            return []
        scores = self._scores(sheet, groups)
        found = self.chosen(sheet, groups, scores.argmax(1), scores.max(1), least)
        return [sighting._replace(members=self._own_ink(sheet, sighting)) for sighting in found]

    def chosen(
        self, sheet: Sheet, groups: list[Group], classes: Indexes, scores: Floats, least: float
    ) -> list[Sighting]:
        """Return the best groups that share no strand, in the page's order."""
        lowest = SETTINGS.even + SETTINGS.softness * np.log(least / (1 - least))
        hopeful = np.flatnonzero(scores >= min(lowest, SETTINGS.likely))
        if not len(hopeful):
            return []
        groups, classes = [groups[at] for at in hopeful], classes[hopeful]
        scores = scores[hopeful] - SETTINGS.crowding * crowding(sheet, groups)
        rivals = rivals_of(sheet, groups, scores >= SETTINGS.even)
        scores -= SETTINGS.letter * rivals.is_letter + SETTINGS.tearing * rivals.tears
        # A symbol, or a symbol and its wire, may read as an arrow and an outline; among clear symbols it is one more.
        if len(_apart(groups, scores, (scores >= SETTINGS.clear) & ~rivals.is_diagram)) < SETTINGS.common:
            scores -= SETTINGS.diagram * rivals.is_diagram * (scores < SETTINGS.plain)
        sizes = np.log(diagonals(sheet.boxes_of([list(group) for group in groups])))
        if sure := _apart(groups, scores + SETTINGS.whole * sizes, scores >= SETTINGS.likely):
            surest = sorted(sure, key=lambda at: -scores[at])[: max(3, len(sure) // 2)]
            beyond = abs(sizes - np.median(sizes[surest])) - SETTINGS.usual_sizes
            scores = scores - np.clip(SETTINGS.odd_size * beyond, 0, SETTINGS.most_for_size)
            scores -= SETTINGS.none_clear * (scores.max() < SETTINGS.clear)
        confidences = 1 / (1 + np.exp((SETTINGS.even - scores) / SETTINGS.softness))
        return sorted(
            Sighting(groups[at], self._labels[classes[at]], float(confidences[at]), self._pattern(int(classes[at])))
            for at in _apart(groups, scores + SETTINGS.whole * sizes, scores >= lowest)
        )

    def _own_ink(self, sheet: Sheet, sighting: Sighting) -> Group:
        """Return a group without the marks that do not make it more like its class, such as writing in its box.

        Those go back to the page, or the class's example would replace them.
        """
        own, index = sighting.members, self._labels.index(sighting.label)
        best = self._scores(sheet, [own])[0, index]
        for mark in 2 * marks_in(sheet, own)[:-1]:  # twice, since a letter shows more once its neighbours have gone
            if mark[0] in own:
                rest = tuple(strand for strand in own if strand not in mark)
                if (score := self._scores(sheet, [rest])[0, index]) > best - SETTINGS.needed:
                    own, best = rest, max(best, score)
        return own

    def _scores(self, sheet: Sheet, groups: list[Group]) -> Floats:
        """Return each group's score for each class."""

        def scores_of(chunk: list[Group]) -> Floats:
            runs = [sheet.strands.run(strand) for group in chunk for strand in group]
            ink = Ink(as_points(np.concatenate(runs)), starts_of([*map(len, runs)]), starts_of([*map(len, chunk)]))
            vectors = self._network.vectors(Sketches.trusted(ink, [Info(ordered=sheet.ordered)] * len(chunk)))
            return vectors @ self._weights + self._bias

        chunks = [groups[first : first + CHUNK] for first in range(0, len(groups), CHUNK)]
        return np.concatenate(in_threads(scores_of, chunks))

    def _fitted(self, centres: Floats) -> tuple[Floats, Floats]:
        """Fit a score for each class, by ridge regression on varied copies of its example and on decoys."""
        rng, count = np.random.default_rng(0), len(centres)
        each = max(2, min(SETTINGS.copies, SETTINGS.most_copies // count))
        drawings = [[as_spots(stroke) for stroke in example.strokes] for example in self._typical]
        varied = [
            sketch_of(unsteady(strokes, rng, SETTINGS.variation), bool(at % 2))
            for strokes in drawings
            for at in range(each)
        ]
        batches = list(Sketches([*varied, *decoys(SETTINGS.decoys, rng)]).batches(CHUNK))
        vectors = np.concatenate(in_threads(self._network.vectors, batches))
        copies, nothing = vectors[: len(varied)].reshape(count, each, -1), vectors[len(varied) :].mean(0)
        # The copies give the spread of a class, and all that it was taught gives its middle.
        means = centres * np.einsum("kcd,kd->", copies, centres) / len(varied)
        copies += (means - copies.mean(1))[:, None]
        vectors -= nothing
        wanted = np.zeros((len(vectors), count), np.float32)
        wanted[: len(varied)] = np.repeat(np.eye(count), each, axis=0)
        products = vectors @ vectors.T + SETTINGS.ridge * np.eye(len(vectors), dtype=np.float32)

        def to_one(weights: Floats) -> Floats:
            return weights / np.maximum(np.einsum("kd,dk->k", means - nothing, weights), 1e-3)

        weights = (1 - SETTINGS.likeness) * to_one(vectors.T @ np.linalg.solve(products, wanted))
        weights += SETTINGS.likeness * to_one(centres.T)
        return weights, -nothing @ weights

    def _pattern(self, index: int) -> tuple[Piece, ...]:
        """Return a class's typical example as clean shapes, and as lines and arcs wherever it has none."""
        if index not in self._patterns:
            page = tidy(self._typical[index]).page
            rest = segment_strokes([page.sketch.strokes[at] for at in page.untouched])
            runs = [*(shape.pieces for shape in page.shapes), *rest]
            self._patterns[index] = as_pattern([piece for run in runs for piece in run])
        return self._patterns[index]


def spotter_of(model: ModelLike) -> Spotter:
    return _spotter(load_model(model, "classify"))


_spotter = lru_cache(maxsize=4)(Spotter)


def _apart(groups: list[Group], merits: Floats, allowed: Flags) -> list[int]:
    """Take the allowed groups, best first, but none that shares a strand with one already taken."""
    used: set[int] = set()
    taken = []
    for at in np.argsort(-merits, kind="stable").tolist():
        if allowed[at] and used.isdisjoint(groups[at]):
            used.update(groups[at])
            taken.append(at)
    return taken
