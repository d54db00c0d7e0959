"""How often an exported file answers as Python does: python benchmarks/exporting.py [DATA [MODEL]]"""

import sys
import tempfile
from pathlib import Path

import made
import numpy as np
from timing import timed

import sketchwise as sw
from sketchwise.recognition.runtime import Network


def pen_points(sketch: sw.Sketch) -> np.ndarray:
    return np.vstack([np.insert(stroke, 2, n, axis=1) for n, stroke in enumerate(sketch.strokes)]).astype(np.float32)


def main(data: str | None = None, model: str | None = None) -> None:
    sketches = sw.read(data) if data else made.doodles(300)
    with tempfile.TemporaryDirectory() as scratch:
        exported = Network(sw.export(Path(scratch, "model.onnx"), model).read_bytes())
    inputs, labels = list(map(pen_points, sketches)), sw.load_model(model).labels

    expected, batched = timed(lambda: sw.recognize(sketches, model))
    answers, singly = timed(lambda: [exported("probabilities", "unsure", points=points) for points in inputs])

    pairs = list(zip(answers, expected, strict=True))
    same = sum(labels[shares.argmax()] == python.label for (shares, _), python in pairs)
    doubts = sum(unsure.item() == python.unsure for (_, unsure), python in pairs)
    gaps = [abs(shares.max() - python.confidence) for (shares, _), python in pairs]
    print(f"same top label: {same:,} of {len(pairs):,} ({same / len(pairs):.2%}); unsure: {doubts / len(pairs):.2%}")
    print(f"gap in the top confidence: mean {np.mean(gaps):.5f}, largest {max(gaps):.3f}")
    each, ratio = 1000 * singly.cpu / len(pairs), singly.cpu / batched.cpu
    print(f"{each:.1f} ms a sketch, {ratio:.1f} times what Python takes in batches")


if __name__ == "__main__":
    main(*sys.argv[1:])
