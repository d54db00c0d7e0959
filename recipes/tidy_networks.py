"""Fit the two networks of `tidy`: one names closed outlines, and one knows arrowheads.

python recipes/tidy_networks.py data/strokes-train.ndjson.gz data/quickdraw-train.ndjson.gz
"""

import argparse
import warnings
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.random import Generator
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from tidy_arrows import TIP, arrow, clutter, traced
from tidy_outlines import figure, stretched

import sketchwise as sw
from sketchwise.core.arrays import Floats, Indexes, starts_of
from sketchwise.geometry.tidy.cutting import cut_up
from sketchwise.geometry.tidy.describing import describe
from sketchwise.geometry.tidy.heads import Heads, head_candidates
from sketchwise.geometry.tidy.networks import FOLDER, KINDS, inputs_of
from sketchwise.geometry.tidy.plane import Spots, as_spots
from sketchwise.geometry.tidy.sheet import Sheet
from sketchwise.geometry.tidy.strands import Strands

Example = tuple[list[Spots], str]
DOODLES = {"circle": "ellipse", "square": "rectangle", "triangle": "triangle", "hexagon": "hexagon", "star": "star"}
DOODLES |= dict.fromkeys(["cloud", "squiggle", "zigzag", "t-shirt", "pants", "tooth", "crown"], "path")


def strokes_of(sketch: sw.Sketch) -> list[Spots]:
    return [as_spots(stroke) for stroke in sketch.strokes]


def varied(strokes: list[Spots], rng: Generator) -> list[Spots]:
    aspect, turn = np.exp(rng.normal(0, 0.2)), np.exp(1j * rng.normal(0, 0.04)) * 1j ** rng.integers(4)
    return [stretched(stroke, aspect) * turn for stroke in strokes]


def outline_rows(figures: list[Example], doodles: Path, rng: Generator) -> tuple[Floats, Indexes]:
    examples = [(strokes, kind if kind in KINDS else "path") for strokes, kind in figures]
    for batch in sw.stream(doodles):
        for sketch in batch[[at for at, label in enumerate(batch.labels) if label in DOODLES]]:
            if len(sketch.strokes) <= 2:  # more are usually decoration
                examples.append((strokes_of(sketch), DOODLES[str(sketch.label)]))
    examples += [(varied(strokes, rng), kind) for strokes, kind in examples * 2]
    kinds = [*KINDS, *["path"] * 5, "rectangle", "ellipse", "parallelogram", "rounded-rectangle"]
    examples += [(figure(kind, rng), kind) for kind in rng.choice(kinds, 50_000)]
    # Runs of a doodle's strokes are hardly ever an outline, and are what the search most often offers.
    for sketch in (sketch for batch in islice(sw.stream(doodles), 40) for sketch in batch):
        if len(strokes := strokes_of(sketch)) > 3 and sketch.label not in DOODLES:
            strokes = strokes[rng.integers(1, len(strokes) - 2) :][: rng.integers(3, 6)]
            lengths = [abs(np.diff(stroke)).sum() for stroke in strokes]
            examples += [(strokes, "path")] * bool(max(lengths) < 0.6 * sum(lengths))
    strands = Strands.of_runs([stroke for strokes, _ in examples for stroke in strokes])
    found = describe(strands, np.arange(len(strands.sizes)), starts_of([len(strokes) for strokes, _ in examples]))
    return found.measures[found.plausible], np.array([KINDS.index(kind) for _, kind in examples])[found.plausible]


def heads_in(strokes: list[Spots]) -> Heads:
    sheet = Sheet(Strands.of_runs(strokes), np.zeros(len(strokes), np.int64), True, 0.0)
    ends = np.flatnonzero(np.repeat(sheet.strands.sizes > 0, 2))
    return head_candidates(sheet, ends, sheet.strands.lengths[ends // 2], sheet.strands.sizes > 0, sheet.pens > 0)


def traced_head(rng: Generator) -> Floats:
    """Return the measures of the whole head of a traced arrow, if the search finds it."""
    while (drawn := arrow(rng)).size > 0.6:
        pass
    sketch, side = traced(drawn, rng)
    sheet, _, origin, scale = cut_up(sketch)
    spots = origin + sheet.samples * scale
    in_arrow = abs(spots.real - side).mean(1) > 2
    shaft = np.argmax(sheet.strands.sizes * in_arrow)
    end = 2 * shaft + abs(spots[shaft, [0, -1]] - TIP).argmin()
    in_arrow &= abs(spots - TIP).max(1) < 55
    in_arrow[shaft] = False
    heads = head_candidates(sheet, np.array([end]), sheet.strands.lengths[[shaft]], in_arrow, sheet.pens > 0)
    is_whole = ((heads.parts >= 0).sum(1) == in_arrow.sum()) & (heads.measures[:, 14] > 0.15)
    rows = np.flatnonzero(is_whole & (abs(heads.shapes[:, 1]) * scale > 6) & (abs(heads.shapes[:, 1]) * scale < 55))
    return heads.measures[rows[np.argsort(heads.faults[rows])[:1]]]


def head_rows(figures: list[Example], doodles: Path, rng: Generator) -> tuple[Floats, Indexes]:
    right, wrong = [traced_head(rng) for _ in range(9000)], []
    marks = [strokes for strokes, kind in figures if kind != "arrow"]
    for _ in range(26_000):
        drawn = arrow(rng)
        heads = heads_in([drawn.shaft, *drawn.head, *clutter(drawn, marks, rng)])
        at_tip = (heads.ends == 1) & (heads.parts.max(1, initial=-1) <= len(drawn.head))
        whole = ((heads.parts >= 0).sum(1) == len(drawn.head)) & (abs(heads.cuts - drawn.own) < 0.4 * drawn.size)
        right.append(heads.measures[at_tip & whole])
        wrong.append(heads.measures[~at_tip & ((heads.ends < 2) | (rng.random() < 0.15))])  # part of a head is neither
    for strokes, kind in figures * 2:
        heads = heads_in(strokes := varied(strokes, rng))
        if kind == "arrow":
            rows = np.flatnonzero((heads.ends == 1) & ((heads.parts >= 0).sum(1) == len(strokes) - 1))
            rows = rows[heads.measures[rows, 8] > 0.15]
            right += [heads.measures[rows[np.argsort(heads.faults[rows])[:1]]]] * 2
        elif kind:
            wrong.append(heads.measures)
    for sketch in islice((sketch for batch in sw.stream(doodles) for sketch in batch), 2500):
        wrong.append((measures := heads_in(strokes_of(sketch)).measures)[rng.random(len(measures)) < 0.2])
    right, wrong = np.concatenate(right), np.concatenate(wrong)
    return np.concatenate([right, wrong]), np.repeat([1, 0], [len(right), len(wrong)])


def fit(measures: Floats, answers: Indexes, hidden: tuple[int, ...], path: Path) -> None:
    inputs = inputs_of(measures)
    mean, spread = inputs.mean(0), inputs.std(0) + 1e-3
    network = MLPClassifier(hidden, alpha=0.03, batch_size=256, max_iter=12, warm_start=True, random_state=0)
    warnings.simplefilter("ignore", ConvergenceWarning)
    for rate in 3e-3, 3e-4:
        network.set_params(learning_rate_init=rate).fit((inputs - mean) / spread, answers)
    print(
        f"{path.name}: {np.bincount(answers)} examples, {network.score((inputs - mean) / spread, answers):.1%} fitted"
    )
    network.intercepts_[0] -= mean / spread @ network.coefs_[0]
    network.coefs_[0] /= spread[:, None]
    layers = zip(network.coefs_, network.intercepts_, strict=True)
    np.savez_compressed(path, *(np.vstack(layer).astype(np.float32) for layer in layers))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strokes", type=Path)
    parser.add_argument("doodles", type=Path)
    parser.add_argument("--only", choices=["outlines", "heads"])
    parser.add_argument("--output", type=Path, default=FOLDER)
    options = parser.parse_args()
    figures = [(strokes_of(sketch), sketch.fields.get("shape") or "") for sketch in sw.read(options.strokes)]
    for name, rows, hidden in ("outlines", outline_rows, (96, 48)), ("heads", head_rows, (64, 32)):
        if options.only in (None, name):
            fit(*rows(figures, options.doodles, np.random.default_rng(0)), hidden, options.output / f"{name}.npz")


if __name__ == "__main__":
    main()
