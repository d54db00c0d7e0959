"""What a caller may say about how to train. Each method reads the fields that apply to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.errors import UsageError
from sketchwise.core.ink import Ink
from sketchwise.core.sketches import Sketches
from sketchwise.learning.team import team
from sketchwise.recognition.methods import METHODS

SMALLEST_SIZE, LARGEST_SIZE = 32, 512  # pixels a side
_OWNERS = {  # options that would change a method's nature, and so are refused where they would do nothing
    "backbone": ("pretrained", "semantic-tree", "part-vote", "sra", "sparse-coding"),
    "fine_tune": ("pretrained", "encoder"),
    "from_scratch": ("compact", "encoder"),
    "combine": ("pretrained",),
}


class Lessons(NamedTuple):
    """Sketches with the probabilities that teachers gave them, to learn from in place of plain labels."""

    ink: Ink
    probabilities: Floats  # (sketches, labels in sorted order)


@dataclass(frozen=True)
class Options:
    method: str = "compact"
    seed: int = 0
    hold_out: float = 0.1  # the share of each class kept back to calibrate and score the model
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
    combine: bool = False  # join the backbone with the shipped network
    latent: int = 128  # dimensions of an autoencoder's code
    lessons: Lessons | None = None


def checked_options(method: str | None, given: Mapping[str, Any], comparing: Sequence[str] = ()) -> Options:
    """Return a caller's options, or say what is wrong with them. None stands for the default.

    When `comparing` several methods, an option that belongs to one of them is left out for the others.
    """
    if method is not None and method not in METHODS:
        raise UsageError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    if comparing and team().size > 1:
        raise UsageError("methods are compared in one process: run this without torchrun")
    names = [field.name for field in fields(Options) if field.name != "method"]
    if unknown := set(given) - set(names):
        raise UsageError(f"there is no option {min(unknown)!r}; choose from {', '.join(names)}")
    values: dict[str, Any] = {
        name: Path(value) if name == "checkpoints" else value for name, value in given.items() if value is not None
    }
    for name, owners in _OWNERS.items():
        if values.get(name) and method not in (*owners, None):
            if not set(owners) & set(comparing):
                whose = " or ".join(owners)
                raise UsageError(f"{name.replace('_', '-')} is an option of the method {whose}, not of {method}")
            del values[name]
    options = Options(method or "compact", **values)
    for name in "epochs", "minutes", "latent":
        if name in values and not 0 < values[name] < np.inf:
            raise UsageError(f"{name} must be a number above 0, not {values[name]}")
    if not 0 <= options.hold_out <= 0.5:
        raise UsageError(f"hold_out must be a share from 0 to 0.5, not {options.hold_out}")
    if options.size is not None and not SMALLEST_SIZE <= options.size <= LARGEST_SIZE:
        raise UsageError(f"size must be from {SMALLEST_SIZE} to {LARGEST_SIZE} pixels, not {options.size}")
    if not 0 <= options.seed < 2**32:
        raise UsageError(f"seed must be from 0 to {2**32 - 1}, not {options.seed}")
    return options


def classes_of(sketches: Sketches, labels: tuple[str, ...] | None = None) -> tuple[tuple[str, ...], Indexes]:
    """Return the labels (by default the sketches' own, sorted) and each sketch's place among them, or -1."""
    labels = labels or tuple(sorted({label for label in sketches.labels if label is not None}))
    places: dict[str | None, int] = {label: at for at, label in enumerate(labels)}
    return labels, np.array([places.get(label, -1) for label in sketches.labels], np.int64)
