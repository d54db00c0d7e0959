"""Make the shipped part model.

    python recipes/parts.py DATA_FOLDER src/sketchwise/models/parts

Run it again after an interruption and it goes on from its checkpoint.
"""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

import sketchwise as sw
from sketchwise.learning.splitting import held_out

HELD_OUT = 0.04
OTHERS = 0.3  # the share of other classes' simplified sketches that is used, so that raw ones are not swamped


def main(
    data: Path,
    out: Path,
    epochs: float = 120,
    minutes: float | None = None,
    checkpoints: Path = Path("runs/parts"),
    seed: int = 0,
) -> None:
    """DATA holds parts-train, quickdraw-train and quickdraw-raw-train, each as .ndjson.gz."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("sketchwise").setLevel(logging.INFO)
    named, raw, simple = (sw.read(data / f"{name}-train.ndjson.gz") for name in ("parts", "quickdraw-raw", "quickdraw"))
    held = held_out(named, HELD_OUT, seed)
    # Sketches with no parts teach it to tell its classes from the others.
    known = np.isin(np.array(simple.labels, str), np.array(named.labels, str))
    others = simple[known | (np.random.default_rng(seed).random(len(simple)) < OTHERS)]
    model = sw.train(
        sw.Sketches.join([named[~held], raw, others]), "parts", valid=named[held], epochs=epochs, minutes=minutes,
        checkpoints=checkpoints, seed=seed,
    )  # fmt: skip
    replace(model, command="python recipes/parts.py data src/sketchwise/models/parts").save(out, overwrite=True)


if __name__ == "__main__":
    typer.run(main)
