"""What `explain` costs beside `recognize`, how faithful its evidence is, and how well it names parts in any form.

python benchmarks/explaining.py [PARTS.ndjson.gz [OTHER_CLASSES.ndjson.gz]]
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from timing import seconds

import sketchwise as sw
from sketchwise.core.sketch import Info
from sketchwise.learning.part_labels import Labelled, Tree, joined, labelled, thinned, traced
from sketchwise.recognition.classify import label_indexes, predict

TIMED = 300  # sketches


def made_faces(count: int = 200) -> sw.Sketches:
    rng, turns = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 30)
    ring = np.c_[np.sin(turns), -np.cos(turns)]
    face = [100 * ring, 9 * ring - (35, 25), 9 * ring + (35, -25), [(0, -10), (-12, 20), (8, 22)], 60 * ring[10:20]]
    fields = {"parts": ["head", "eye", "eye", "nose", "mouth"]}
    return sw.Sketches(
        sw.Sketch([rng.normal(stroke, 0.7) + rng.normal(0, 3, 2) for stroke in face], label="face", fields=fields)
        for _ in range(count)
    )


def cost(sketches: sw.Sketches) -> None:
    lone = list(sketches)
    ways: dict[str, Callable[[Any], object]] = {
        "one at a time": lambda function: [function(sketch) for sketch in lone],
        "in a batch": lambda function: function(sketches),
    }
    for name, way in ways.items():
        times = seconds(partial(way, sw.recognize), partial(way, sw.explain), repeats=5)
        plain, explained = 1e3 * np.array(times) / len(lone)
        print(f"{name}: explain {explained:.2f} ms, recognize {plain:.2f} ms: {explained / plain:.1f} recognitions")


def faithfulness(sketches: sw.Sketches) -> None:
    """Rub out each part in turn, and see how far the confidence in the best guess falls."""
    model, rows = sw.load_model(), []
    for found in sw.explain(sketches):
        if isinstance(found, sw.Failure) or len(found.parts) < 2:
            continue
        strokes, names = found.sketch.strokes, [part.label for part in found.parts]
        spans = sorted((span, part.label) for part in found.parts for span in part.spans)
        runs = [(strokes[at][first : last + 1], name) for (at, first, last), name in spans]
        rests = sw.Sketches(sw.Sketch([run for run, name in runs if name != gone]) for gone in names)
        falls = found.confidence - predict(model, rests).probabilities[:, label_indexes(model, [found.label])[0]]
        lengths = [sum(_length(run).sum() for run, name in runs if name == own) for own in names]
        ranked = [names.index(name) for name in found.tree[0].evidence]
        most, least = falls[ranked[0]], falls[ranked[-1]]
        rows.append((most, falls.mean(), least, falls[np.argmax(lengths)], falls.max(), most > falls.mean()))
    most, mean, least, longest, worst, beats = 100 * np.mean(rows, 0)
    print(f"points of confidence lost, over {len(rows):,} sketches, without")
    print(f"  the part said to matter most {most:.1f}; a random part {mean:.1f}; that said to matter least {least:.1f}")
    print(f"  the longest part {longest:.1f}; the part whose loss hurts most {worst:.1f}")
    print(f"  the first does more harm than a random part in {beats:.1f} % of sketches")


def ink_right(data: Labelled, tree: Tree) -> float:
    """Return the mean percentage of a sketch's ink that lies in a span of the right name."""
    names = np.array([name for parts in tree.values() for name in parts])
    sketches = sw.Sketches.trusted(data.ink, (Info(ordered=flag) for flag in data.ordered.tolist()))
    truths, shares = data.ink.by_stroke(names[data.leaves]), []
    for offset, found in zip(data.ink.sketch_starts, sw.explain(sketches), strict=False):
        assert not isinstance(found, sw.Failure)
        moves = [_length(stroke) for stroke in found.sketch.strokes]
        right = sum(
            moves[at][first:last] @ (truths[offset + at][first + 1 : last + 1] == part.label)
            for part in found.parts
            for at, first, last in part.spans
        )
        shares.append(right / sum(map(np.sum, moves)))
    return 100 * float(np.mean(shares))


def forms(sketches: sw.Sketches) -> None:
    tree, data = labelled(sketches)
    rng = np.random.default_rng(1)
    print("ink in a span of the right part, in percent")
    for name, form in {
        "as drawn": data,
        "simplified": thinned(sketches, data),
        "near strokes joined into one": joined(data, rng, shuffle=False),
        "joined, in any order and direction": joined(data, rng, shuffle=True),
        "rendered at 400 px and traced": traced(data, sw.RenderSettings(size=400, pen=0.01)),
        "rendered at 128 px and traced": traced(data, sw.RenderSettings(size=128, pen=0.02)),
    }.items():
        print(f"  {name}: {ink_right(form, tree):.1f}")


def outside(sketches: sw.Sketches) -> None:
    known, labels = sw.load_model(None, "parts").labels, np.array(sketches.labels, str)
    named = np.array([not isinstance(found, sw.Failure) and bool(found.parts) for found in sw.explain(sketches)])
    inside = np.isin(labels, known)
    print(f"given part names: {named[inside].mean():.1%} of the known classes, {named[~inside].mean():.1%} of others")
    rates = sorted((named[labels == label].mean(), str(label)) for label in set(labels[~inside]))
    print("  most often:", ", ".join(f"{label} {rate:.0%}" for rate, label in rates[:-9:-1]))


def _length(points: Any) -> Any:
    return np.hypot(*np.diff(points, axis=0).T)


def main(parts: str | None = None, others: str | None = None) -> None:
    sketches = sw.read(parts) if parts else made_faces()
    cost(sketches[:TIMED])
    faithfulness(sketches)
    forms(sketches)
    if others:
        outside(sw.read(others))


if __name__ == "__main__":
    main(*sys.argv[1:])
