"""What a caller may say about how to train. Each method reads the fields that apply to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.ink import Ink
from sketchwise.core.sketches import Sketches


class Lessons(NamedTuple):
    """Sketches with the probabilities that teachers gave them, to learn from in place of plain labels."""

    ink: Ink
    probabilities: Floats  # (sketches, labels in sorted order)


@dataclass(frozen=True)
class Options:
    method: str = "compact"
    seed: int = 0
    epochs: float | None = None  # None leaves it to the method
    minutes: float | None = None  # shorten a network's schedule to end within this time
    device: str = "auto"  # "cpu", "cuda" or "cuda:N"
    checkpoints: Path | None = None  # a folder from which a killed run goes on
    size: int | None = None  # of the network's input, in pixels
    rotate: bool = False  # a sketch turned any way keeps its class
    mirror: bool = False  # and so does its mirror image
    from_scratch: bool = False  # start from random weights
    fine_tune: bool = False  # train a pretrained network's own weights too
    backbone: str | None = None  # a Hugging Face image encoder
    latent: int = 128  # dimensions of an autoencoder's code
    lessons: Lessons | None = None


def classes_of(sketches: Sketches, labels: tuple[str, ...] | None = None) -> tuple[tuple[str, ...], Indexes]:
    """Return the labels (by default the sketches' own, sorted) and each sketch's place among them, or -1."""
    labels = labels or tuple(sorted({label for label in sketches.labels if label is not None}))
    places: dict[str | None, int] = {label: at for at, label in enumerate(labels)}
    return labels, np.array([places.get(label, -1) for label in sketches.labels], np.int64)
