"""`train`: learn a model from labelled sketches."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Sketch
from sketchwise.learning.options import Options
from sketchwise.recognition.methods import METHODS
from sketchwise.recognition.model import Model


def train(
    sketches: Iterable[Sketch], method: str = "compact", *, valid: Iterable[Sketch] = (), **options: Any
) -> Model:
    """Learn a model. `valid` is held out, to calibrate and score it; `options` are the fields of `Options`."""
    fitter = import_module(f"sketchwise.learning.methods.{METHODS[method].fits}")
    return fitter.fit(as_batch(sketches), as_batch(valid), Options(method=method, **options))
