"""Make the shipped segmentation network and SegSGeo's parameters: python recipes/segmentation DATA

DATA holds strokes with a `pieces` field. The network learns from them and from generated strokes.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from training import fit

import sketchwise as sw
from examples import from_people, generated
from sketchwise.core.files import staged
from sketchwise.geometry.parameters import SHIPPED
from sketchwise.geometry.piece_scoring import labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--out", type=Path, default=SHIPPED, help="the folder to write to")
    parser.add_argument("--only", choices=["network", "segsgeo"])
    parser.add_argument("--generated", type=int, default=200_000, help="how many strokes to generate")
    parser.add_argument("--batches", type=int, default=26_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    batch, labels = labelled(sw.read(options.data))
    if options.only != "segsgeo":
        torch.set_num_threads(1)  # the network is too small to gain from more
        rng = np.random.default_rng(options.seed)
        made = generated(options.generated, rng)
        people = from_people(batch.ink.by_stroke(batch.ink.points), labels, 12, rng)
        weights = fit(made, people, options.batches, rng)
        with staged(options.out / "network.npz") as path:
            np.savez(path, **weights)
    if options.only != "network":
        sw.tune(batch, "segsgeo", seed=options.seed).save(options.out / "segsgeo.json")


if __name__ == "__main__":
    main()
