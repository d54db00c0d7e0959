"""The part network at work: which of its classes a sketch is, and which part each bit of ink belongs to."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, starts_of, take_runs
from sketchwise.core.ink import Ink
from sketchwise.core.jit import kernel
from sketchwise.core.sketches import Sketches
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, softmax
from sketchwise.recognition.runtime import Network
from sketchwise.recognition.stretches import SAMPLES, SLOTS, Stretches, StretchSettings, stretches_of

NETWORK = "parts.onnx"


@dataclass(frozen=True)
class NamingSettings:
    most_stretches: int = 160  # that the network reads of one sketch; shorter ones follow their nearest neighbour
    stretches_a_call: int = 384  # so that the network's work stays in the processor's cache
    change_cost: float = 4.0  # of a change of part within a stroke, in nats


SETTINGS = NamingSettings()


class Reading(NamedTuple):
    """What the network saw in some sketches, before their classes are settled."""

    ink: Ink
    stretches: Stretches
    leaf_logits: Floats  # (slots, leaves)
    class_logits: Floats  # (sketches, classes + 1); the last stands for anything else


class Naming(NamedTuple):
    """Parts are given as leaves: places in `PartNamer.leaves`."""

    of_points: Indexes  # the part of the move that led to each point; a first point has that of the second
    of_strokes: Indexes  # the part that holds most of each stroke
    ink: Floats  # (sketches, leaves): the length of each part, as a share of the sketch's longer side
    confidences: Floats  # (sketches, leaves): the mean probability of each part over its own ink


class PartNamer:
    def __init__(self, model: Model) -> None:
        self._network = Network(model.files[NETWORK])
        self._cutting = StretchSettings(**model.settings["stretches"])
        tree = model.settings["parts"]
        self.labels = model.labels
        self.leaves = [(label, str(part)) for label in model.labels for part in tree[label]]
        self.leaf_starts = starts_of([len(tree[label]) for label in model.labels])
        self._most_leaves = max(len(tree[label]) for label in model.labels)

    def read(self, ink: Ink, ordered: Flags) -> Reading:
        """Run the network. Sketches of one length go together, so that nothing is padded."""
        stretches = stretches_of(ink, ordered, self._cutting)
        bounds = stretches.starts[ink.sketch_starts]
        leaf_logits = np.empty((len(stretches.rows), SLOTS, len(self.leaves)), np.float32)
        class_logits = np.empty((len(ink), len(self.labels) + 1), np.float32)
        alike: dict[int, list[int]] = {}
        for sketch, count in enumerate((bounds[1:] - bounds[:-1]).tolist()):
            alike.setdefault(count, []).append(sketch)
        for count, sketches in alike.items():
            step = SETTINGS.stretches_a_call // count if count <= SETTINGS.most_stretches else 1
            for first in range(0, len(sketches), step):
                group = sketches[first : first + step]
                members = read = bounds[group][:, None] + np.arange(count)
                if count > SETTINGS.most_stretches:
                    read = members[:, np.argsort(-stretches.lengths[members[0]])[: SETTINGS.most_stretches]]
                leaves, votes = self._network(rows=stretches.rows[read], owners=np.zeros(read.shape, np.float32))
                if read is not members:
                    leaves = leaves[:, _nearest(stretches.rows[members[0]], stretches.rows[read[0]])]
                leaf_logits[members], class_logits[group] = leaves, votes.sum(1) / votes.shape[1]
        return Reading(ink, stretches, leaf_logits.reshape(-1, len(self.leaves)), class_logits)

    def name(self, reading: Reading, classes: Indexes | None = None) -> Naming:
        """Name the parts of each sketch as one of the given class, by default the likeliest."""
        ink, stretches, logits, class_logits = reading
        classes = class_logits[:, :-1].argmax(1) if classes is None else classes
        of_slots, sureness = np.empty(len(logits), np.int64), np.empty(len(logits))
        lows, highs = self.leaf_starts[classes], self.leaf_starts[classes + 1]
        sketch_starts, scratch = ink.sketch_starts.copy(), np.zeros(len(self.leaves))
        stays = np.empty((len(logits), self._most_leaves), bool)
        _decode(
            logits, stretches.starts, sketch_starts, lows, highs, SETTINGS.change_cost, of_slots, sureness, scratch,
            stays,
        )  # fmt: skip
        slots = stretches.slot_of_point
        naming = Naming(of_slots[slots], np.empty(ink.stroke_count, np.int64), *np.zeros((2, len(ink), len(scratch))))
        _tally(stretches.along, sureness[slots], ink.stroke_starts.copy(), sketch_starts, lows, highs, *naming, scratch)
        return naming

    def __call__(self, sketches: Sketches) -> Prediction:
        """Classify, for classes that no recogniser knows."""
        logits = self.read(sketches.ink, sketches.ordered).class_logits
        return Prediction(softmax(logits[:, :-1]), logits.argmax(1) == len(self.labels))


load = PartNamer


class Split(NamedTuple):
    """Sketches taken apart."""

    ink: Ink  # one "sketch" for each part; a stroke is cut where the part changes
    starts: Indexes  # sketch i has the parts from starts[i] up to starts[i + 1]
    leaves: Indexes  # of each part


def runs_of(ink: Ink, of_points: Indexes) -> tuple[Indexes, Indexes, Indexes]:
    """Return the stroke, first point and last point of each run of one part. Runs that meet share a point."""
    runs = np.empty((3, len(of_points)), np.int64)
    strokes, firsts, lasts = runs[:, : _find_runs(ink.stroke_starts.copy(), of_points, runs)]
    return strokes, firsts, lasts


def split(ink: Ink, of_points: Indexes) -> Split:
    """Gather each sketch's ink by part.

    >>> from sketchwise import Sketch
    >>> parts = split(Sketch([[(0, 0), (1, 0), (2, 0)], [(5, 5)]]).ink, np.array([7, 7, 3, 7]))
    >>> parts.leaves, parts.ink.sketch_starts, parts.ink.points[:, 0]
    (array([3, 7]), array([0, 1, 3]), array([1., 2., 0., 1., 5.]))
    """
    strokes, firsts, lasts = runs_of(ink, of_points)
    width = int(of_points.max()) + 1
    keys = (ink.sketch_starts.searchsorted(strokes, "right") - 1) * width + of_points[lasts]
    order = np.argsort(keys, kind="stable")
    parts, counts = np.unique(keys, return_counts=True)
    pieces = cut(ink, firsts[order], lasts[order], starts_of(counts))
    return Split(pieces, (parts // width).searchsorted(np.arange(len(ink) + 1)), parts % width)


def cut(ink: Ink, firsts: Indexes, lasts: Indexes, sketch_starts: Indexes) -> Ink:
    """Return new sketches whose strokes are the runs of points from `firsts` to `lasts`, both included."""
    points, stroke_starts = take_runs(np.stack([firsts, lasts + 1], 1).ravel(), 2 * np.arange(len(firsts)))
    return Ink(ink.points[points], stroke_starts, sketch_starts)


def _nearest(rows: Floats, among: Floats) -> Indexes:
    from scipy.spatial import KDTree

    middle = [SLOTS, SAMPLES + SLOTS]
    return KDTree(among[:, middle]).query(rows[:, middle])[1]


@kernel
def _decode(
    logits: Floats, starts: Indexes, sketch_starts: Indexes, lows: Indexes, highs: Indexes, change_cost: float,
    of_slots: Indexes, sureness: Floats, scores: Floats, stays: Flags,
) -> None:  # fmt: skip
    """Find each stroke's cheapest run of parts (Viterbi), among the leaves from `lows` up to `highs`."""
    for sketch in range(len(lows)):
        leaves = range(lows[sketch], highs[sketch])
        for stroke in range(sketch_starts[sketch], sketch_starts[sketch + 1]):
            first, end = SLOTS * starts[stroke], SLOTS * starts[stroke + 1]
            best = leaves.start
            for leaf in leaves:
                scores[leaf] = 0.0
            for slot in range(first, end):
                of_slots[slot], changed = best, scores[best] - change_cost  # what a change here would be from
                for leaf in leaves:
                    stays[slot, leaf - leaves.start] = scores[leaf] >= changed
                    scores[leaf] = max(scores[leaf], changed) + logits[slot, leaf]
                for leaf in leaves:
                    best = leaf if scores[leaf] > scores[best] else best
            for slot in range(end - 1, first - 1, -1):
                before, of_slots[slot], odds = of_slots[slot], best, 0.0
                for leaf in leaves:
                    odds += math.exp(min(logits[slot, leaf] - logits[slot, best], 60.0))
                sureness[slot] = 1 / odds
                best = best if stays[slot, best - leaves.start] else before


@kernel
def _tally(
    along: Floats, sureness: Floats, stroke_starts: Indexes, sketch_starts: Indexes, lows: Indexes, highs: Indexes,
    of_points: Indexes, of_strokes: Indexes, ink: Floats, confidences: Floats, held: Floats,
) -> None:  # fmt: skip
    for sketch in range(len(lows)):
        leaves = range(lows[sketch], highs[sketch])
        for stroke in range(sketch_starts[sketch], sketch_starts[sketch + 1]):
            first = stroke_starts[stroke]
            best = of_points[first]
            for leaf in leaves:
                held[leaf] = 0.0
            for i in range(first, stroke_starts[stroke + 1]):
                leaf, move = of_points[i], along[i] - along[max(i - 1, first)] + 1e-9  # a dot counts for something
                held[leaf] += move
                ink[sketch, leaf] += move
                confidences[sketch, leaf] += move * sureness[i]
                best = leaf if held[leaf] > held[best] else best
            of_strokes[stroke] = best
        for leaf in leaves:
            confidences[sketch, leaf] /= ink[sketch, leaf] + 1e-300


@kernel
def _find_runs(stroke_starts: Indexes, of_points: Indexes, runs: Indexes) -> int:
    count = 0
    for stroke in range(len(stroke_starts) - 1):
        first, last = stroke_starts[stroke], stroke_starts[stroke + 1] - 1
        for i in range(first, last + 1):
            if i == last or of_points[i + 1] != of_points[i]:
                runs[0, count], runs[1, count], runs[2, count] = stroke, first, i
                first, count = i, count + 1
    return count
