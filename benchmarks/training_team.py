"""Whether sharing batches costs accuracy: python benchmarks/training_team.py [TRAIN TEST...], and so under torchrun.

Short runs differ by several points with the seed, so a small network is trained from several seeds.
"""

import sys

import made
import numpy as np
import torch
from training import CLASSES, EPOCHS, by_class

import sketchwise as sw
from sketchwise.learning.augment import Augmentation
from sketchwise.learning.classifying import train_classifier
from sketchwise.learning.compact_net import CompactNet, NetShape
from sketchwise.learning.loop import Schedule
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.team import team

SEEDS = 6
SHAPE = NetShape(stem=16, widths=(32, 64, 64), blocks=(0, 1, 0), features=128)
LOOK = sw.RenderSettings(32, motion=True)


def top1(train: sw.Sketches, test: sw.Sketches, seed: int) -> float:
    schedule = Schedule(EPOCHS, len(train) // 16)
    network, _ = train_classifier(
        lambda: CompactNet(CLASSES, SHAPE), train, LOOK, Augmentation(), schedule, Options(seed=seed)
    )
    with torch.no_grad():
        guesses = network(torch.from_numpy(sw.render(test, LOOK)))[0].argmax(1).numpy()
    return 100 * float(np.mean(guesses == classes_of(test, classes_of(train)[0])[1]))


def main() -> None:
    if len(sys.argv) > 1:
        train, test = sw.read(sys.argv[1]), sw.read(*sys.argv[2:])
    else:
        train, test = (doodles := made.doodles(3000))[900:], doodles[:900]
    train = sw.Sketches.join(by_class(train)[:CLASSES])
    test = test[np.isin(test.labels, classes_of(train)[0])]
    scores = [top1(train, test, seed) for seed in range(SEEDS)]
    if team().rank == 0:
        spread = f"{min(scores):.1f} to {max(scores):.1f}"
        print(f"in a team of {team().size}: top-1 {np.mean(scores):.1f} % of {len(test):,} ({spread})")


if __name__ == "__main__":
    main()
