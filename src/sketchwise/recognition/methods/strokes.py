"""Drawing with the stroke generator, one pen move at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Points
from sketchwise.core.ink import Ink
from sketchwise.core.simplify import SimplifySettings
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.recognition.model import Model
from sketchwise.recognition.pen_moves import DRAW, GRID, JUMP, MOST_MOVES, STOP, fitted, moves_of, thinned
from sketchwise.recognition.prediction import softmax
from sketchwise.recognition.runtime import Network

READER, CHOOSER = "reader.onnx", "chooser.onnx"
SIDE = 255  # of a new sketch, as in Quick, Draw!


@dataclass(frozen=True)
class FinishSettings:
    """How a begun drawing is placed on the grid, where nobody yet knows how large the whole will be."""

    most_points: int = 64  # to which it is thinned; the other moves are left for finishing it
    judged_points: int = 24  # its first points, by whose likelihood a place is chosen
    sizes: tuple[float, ...] = (1, 0.8, 0.62, 0.45, 0.3)  # of the beginning, as shares of the grid's side
    first_point: float = 0.5  # the weight of how usual it is to begin at such a place
    largeness: float = 1.5  # odds grow with this power of the size, as too much room is filled with stray marks
    places: int = 3  # tried along each axis, for each size


FINISH = FinishSettings()


class _Placings(NamedTuple):
    offsets: Points  # of the begun drawing on the grid
    context: Indexes  # a row for each offset
    evidence: Floats


class StrokeDrawer:
    def __init__(self, model: Model) -> None:
        self._reader, self._chooser = Network(model.files[READER]), Network(model.files[CHOOSER])
        self._layers, self._memory = int(model.settings["shape"]["layers"]), int(model.settings["memory"])
        self._any_class, self._guidance = len(model.labels), float(model.settings["guidance"])
        self.temperature = float(model.settings["temperature"])

    def draw(self, classes: Indexes, temperature: float, rng: np.random.Generator) -> list[Sketch]:
        """Draw one sketch of each class; -1 is any class."""
        context = np.zeros((len(classes), 1, 7), np.int64)
        context[:, 0, 0], context[:, 0, 2] = classes % (self._any_class + 1), STOP
        drawn = self._continued(context, temperature, rng)
        return [Sketch([np.rint(stroke * SIDE / (GRID - 1)) for stroke in strokes]) for strokes in drawn]

    def finish(
        self, start: Sketch, kind: int, count: int, temperature: float, rng: np.random.Generator
    ) -> list[list[Points]]:
        """Return, `count` times over, the strokes that finish `start`, in its own coordinates."""
        sizes = [self._placings(start, kind % (self._any_class + 1), size) for size in FINISH.sizes]
        evidence = np.concatenate([placings.evidence for placings in sizes])
        chosen, first = _sampled(np.tile(evidence, (count, 1)), temperature, rng), 0
        (left, top, right, bottom), finished = start.bounds, {}
        for size, (offsets, context, _) in zip(FINISH.sizes, sizes, strict=True):
            rows = np.flatnonzero((first <= chosen) & (chosen < first + len(offsets)))
            places, first = chosen[rows] - first, first + len(offsets)
            unit = (max(right - left, bottom - top) or SIDE) / (GRID - 1) / size
            added = self._continued(context[places], temperature, rng) if len(rows) else []
            for row, offset, strokes in zip(rows.tolist(), offsets[places], added, strict=True):
                finished[row] = [(stroke - offset) * unit + (left, top) for stroke in strokes]
        return [finished[row] for row in range(count)]

    def _placings(self, start: Sketch, kind: int, size: float) -> _Placings:
        """Try the begun drawing all over the grid at one size, with as few points as a part so large would have."""
        ink = thinned(Sketches([start]), FINISH.most_points, SimplifySettings(side=SIDE * size))
        points, shares = size * fitted(ink), np.linspace(0, 1, FINISH.places)
        spots = np.stack(np.meshgrid(shares, shares), -1).reshape(-1, 2)
        offsets = np.unique(np.floor(spots * (GRID - 1 - points.max(0)).clip(0)), axis=0)
        placed = (points + offsets[:, None]).reshape(-1, 2)
        moves, context = (
            table.reshape(len(offsets), len(points) + 1, -1)
            for table in moves_of(Ink.join([ink] * len(offsets)), placed, np.full(len(offsets), kind))
        )
        judged = min(len(points), FINISH.judged_points)
        unnamed = context[:, :judged].copy()
        unnamed[..., 0] = self._any_class
        told, untold = (self._likelihoods(rows, moves[:, :judged]) for rows in (context[:, :judged], unnamed))
        # Sizes differ in their number of moves, so likelihoods cannot be compared. What the class adds to them can.
        usual = FINISH.first_point * untold[:, 0] + FINISH.largeness * np.log(size)
        return _Placings(offsets, context, (told - untold).sum(1) + usual)

    def _read(self, context: Indexes, past: Floats | None = None) -> tuple[Floats, Floats]:
        """Return the state at each move of the context, and all that is now past."""
        rows, moves, _ = context.shape
        past = np.zeros((rows, self._layers, 0, self._memory), np.float32) if past is None else past
        visible = np.tile(np.tri(moves, past.shape[2] + moves, past.shape[2], bool), (rows, 1, 1))
        states, memory = self._reader(context=np.ascontiguousarray(context), visible=visible, past=past)
        return states, np.concatenate([past, memory], 2)

    def _likelihoods(self, context: Indexes, moves: Indexes) -> Floats:
        states, flat = self._read(context)[0], moves.reshape(-1, 3)
        scores = self._chooser(state=states.reshape(len(flat), -1), pen=context[..., 3:5].reshape(-1, 2), move=flat)
        each = sum(np.log(softmax(part)[np.arange(len(flat)), flat[:, at]] + 1e-30) for at, part in enumerate(scores))
        return np.reshape(each, (len(context), -1))

    def _continued(self, context: Indexes, temperature: float, rng: np.random.Generator) -> list[list[Points]]:
        """Go on from each row of context, with a new stroke, until the network stops. Return what was added."""
        count, begun = context.shape[:2]
        # Each row has a twin that is not told the class. Leaning away from it is guidance (Ho and Salimans, 2022).
        context = np.repeat(context, 2, 0)
        context[1::2, :, 0] = self._any_class
        drawn, going, past = np.full((count, MOST_MOVES, 3), STOP), np.arange(count), None
        for position in range(begun, MOST_MOVES):
            states, past = self._read(context, past)
            state, pen = np.ascontiguousarray(states[:, -1]), np.ascontiguousarray(context[:, -1, 3:5])
            move = np.zeros((len(state), 3), np.int64)
            for at, name in enumerate(("action", "x", "y")):
                (scores,) = self._chooser(name, state=state, pen=pen, move=move)
                scores = scores[1::2] + self._guidance * (scores[::2] - scores[1::2])
                if name == "action" and position - begun < 2:  # what is added is at least one line
                    scores = np.where(np.arange(3) == (JUMP, DRAW)[position - begun], scores, -np.inf)
                move[:, at] = np.repeat(_sampled(scores, temperature, rng), 2)
            drawn[going, position - begun] = move[::2]
            context = np.c_[context[:, 0, 0], np.full(len(move), position), move, move[:, 1:] - pen][:, None]
            if not (on := move[:, 0] != STOP).all():
                going, context, past = going[on[::2]], context[on], past[on]
                if not len(going):
                    break
        runs = (moves[moves[:, 0] != STOP] for moves in drawn)
        return [np.split(moves[:, 1:].astype(float), np.flatnonzero(moves[:, 0] == JUMP)[1:]) for moves in runs]


def _sampled(scores: Floats, temperature: float, rng: np.random.Generator) -> Indexes:
    """Choose a column in each row, with odds of exp(score / temperature)."""
    return (scores + temperature * rng.gumbel(size=scores.shape)).argmax(1)


load = StrokeDrawer
