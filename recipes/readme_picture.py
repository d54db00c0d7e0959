"""Make docs/images/recognize.png: the example photo, the strokes found in it, and the guesses."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import sketchwise as sw

ROOT = Path(__file__).parent.parent
PHOTO, OUT = ROOT / "examples" / "cat.jpg", ROOT / "docs" / "images" / "recognize.png"


def main() -> None:
    (sketch,) = sw.read(PHOTO)
    labels, confidences = zip(*sw.recognize(sketch, top=4).guesses, strict=True)
    figure = Figure(figsize=(9.6, 2.5), layout="constrained")
    photo, strokes, guesses = figure.subplots(1, 3)
    photo.imshow(np.asarray(Image.open(PHOTO)))
    for stroke in sketch.strokes:
        strokes.plot(*stroke.T, linewidth=2, solid_capstyle="round")
    strokes.set_aspect("equal")
    bars = guesses.barh(labels, confidences, 0.55, color="#1971c2")
    guesses.bar_label(bars, [f"{confidence:.1%}" for confidence in confidences], padding=4)
    guesses.set(xlim=(0, 1.25), xticks=[], frame_on=False)
    guesses.tick_params(length=0, labelsize=12)
    for axes in photo, strokes:
        axes.set_axis_off()
    for axes in strokes, guesses:
        axes.invert_yaxis()
    figure.savefig(OUT, dpi=100)


if __name__ == "__main__":
    main()
