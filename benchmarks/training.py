"""Training on more than memory holds: python benchmarks/training.py [TRAIN TEST]

Time and peak memory for N and ten times N sketches, one class a file; then, on a few classes, the accuracy of streamed
data that is sorted by class beside that of the same data in memory, after the same number of steps.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import made
import numpy as np
from timing import SKETCHWISE, cost_of

import sketchwise as sw
from sketchwise.learning import dealing
from sketchwise.learning.options import classes_of

N = 300_000
SEEN = 5120  # sketches that the network learns from while memory is measured
CLASSES, EPOCHS, SEEDS = 20, 3, 2


def by_class(sketches: sw.Sketches) -> list[sw.Sketches]:
    labels, classes = classes_of(sketches)
    return [sketches[classes == at] for at in range(len(labels))]


def write_classes(classes: list[sw.Sketches], count: int, folder: Path) -> None:
    """Repeat each class's sketches, with each point nudged so that none is a copy."""
    rng = np.random.default_rng(0)
    for number, own in enumerate(classes):
        many = own[np.arange((count + number) // len(classes)) % len(own)]
        points = (many.ink.points + rng.integers(-1, 2, many.ink.points.shape)).clip(0, 255)
        sw.write(sw.Sketches.trusted(replace(many.ink, points=points), many.infos), folder / f"{number}.ndjson")


def growth(classes: list[sw.Sketches]) -> None:
    costs = []
    for count in N, 10 * N:
        with tempfile.TemporaryDirectory() as folder:
            write_classes(classes, count, data := Path(folder, "data"))
            costs.append(cost_of(*SKETCHWISE, "train", data, "-o", Path(folder, "model"), "--epochs", SEEN / count))
        print(f"{count:>10,} sketches: {costs[-1].cpu:5.0f} CPU s, {costs[-1].megabytes:5.0f} MB at the peak")
    small, large = costs
    print(f"ratios: time {large.cpu / small.cpu:.2f}, memory {large.megabytes / small.megabytes:.2f}")
    print(f"reading and shuffling: {9 * N / (large.cpu - small.cpu):,.0f} sketches a CPU second")


def accuracy(classes: list[sw.Sketches], test: sw.Sketches) -> None:
    whole = sw.Sketches.join(classes)
    test = test[np.isin(test.labels, sorted(set(whole.labels)))]
    shard = len(whole.ink.points) // (2 * len(classes))  # so that, as in the full set, a class fills a few shards
    for name, data, memory in ("in memory", whole, None), ("streamed", classes, 0.01):
        with patch.multiple(dealing, SETTINGS=dealing.DealSettings(shard // 4, shard, sample=0), MOST_HELD_OUT=0):
            models = [
                sw.train(data, from_scratch=True, size=32, epochs=EPOCHS, hold_out=0, seed=seed, memory=memory)
                for seed in range(SEEDS)
            ]
        scores = ", ".join(f"{100 * sw.evaluate(test, model).top1:.1f}" for model in models)
        print(f"{name}: top-1 {scores} % of {len(test):,}, from {len(whole):,} sketches")


def main() -> None:
    if len(sys.argv) > 1:
        train, test = sw.read(sys.argv[1]), sw.read(sys.argv[2])
    else:
        train, test = (doodles := made.doodles(9000))[900:], doodles[:900]
    classes = by_class(train)
    growth(classes)
    accuracy(classes[:CLASSES], test)


if __name__ == "__main__":
    main()
