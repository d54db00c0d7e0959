"""Make the shipped generator of strokes.

    python recipes/generator.py DATA_FOLDER src/sketchwise/models/generator

Run it again after an interruption and it goes on from its checkpoint.
"""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

import sketchwise as sw


def main(
    data: Path,
    out: Path,
    labels: str = "",
    epochs: float = 40,
    minutes: float | None = None,
    checkpoints: Path = Path("runs/generator"),
    seed: int = 0,
) -> None:
    """DATA holds quickdraw-train, quickdraw-raw-train and quickdraw-valid, each as .ndjson.gz.

    --labels A,B keeps only those classes, for a small model that a CPU trains in minutes.
    """
    logging.basicConfig(format="%(message)s")
    logging.getLogger("sketchwise").setLevel(logging.INFO)

    def read(*names: str) -> sw.Sketches:
        sketches, wanted = sw.read(*(data / f"quickdraw-{name}.ndjson.gz" for name in names)), labels.split(",")
        guessed = np.array([info.fields.get("recognized", True) for info in sketches.infos], bool)
        return sketches[guessed & np.isin(sketches.labels, wanted) if labels else guessed]

    model = sw.train(
        read("train", "raw-train"), "strokes", valid=read("valid"), epochs=epochs, minutes=minutes, seed=seed,
        checkpoints=checkpoints,
    )  # fmt: skip
    replace(model, command="python recipes/generator.py data src/sketchwise/models/generator").save(out, overwrite=True)
    print(model.training, model.accuracy)


if __name__ == "__main__":
    typer.run(main)
