"""Draw the figure of contours in docs/methods.md.

python recipes/contour_figure.py docs/images/contours.png
"""

from pathlib import Path

import numpy as np
import typer
from PIL import Image

import sketchwise as sw
from sketchwise.recognition.methods.crops import views

LABELS = ("cat", "house", "sailboat", "sun", "bicycle", "mug", "spider", "zigzag")


def main(out: Path) -> None:
    """A generated sketch of each of a few classes, above its contour."""
    chosen = sw.Sketches(sw.generate(label, seed=0)[0] for label in LABELS)
    pictures = views(chosen, sw.RenderSettings(256, pen=0.012, margin=0.07), contour=True)
    sheet = Image.fromarray(255 - np.vstack([np.hstack(pictures[:, channel]) for channel in range(2)]))
    sheet.reduce(2).save(out, optimize=True)


if __name__ == "__main__":
    typer.run(main)
