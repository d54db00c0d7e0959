"""`evaluate`: score a model, or compare methods, on labelled sketches."""

from collections.abc import Sequence
from importlib import import_module
from itertools import chain
from os import PathLike
from typing import Any

from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers
from sketchwise.learning.intake import Data, sound_batches
from sketchwise.learning.scoring import score_classes
from sketchwise.recognition.methods import METHODS
from sketchwise.recognition.model import ModelLike, load_model

CLASSIFIERS = ", ".join(name for name, row in METHODS.items() if row.job == "classify")


def evaluate(
    sketches: Data,
    model: ModelLike = None,
    *,
    method: str | Sequence[str] = (),
    params: str | PathLike[str] | None = None,
    cluster: Workers | None = None,
    **protocol: Any,
) -> Any:
    """Score a model on labelled sketches, or train and compare each classifying `method` on them.

    With neither, rows with `pieces` score the segmenter, rows with `parts` the shipped part model, and others the
    shipped recogniser. `protocol` is for comparisons: see `comparing.compare`.
    """
    methods = [method] if isinstance(method, str) else list(method)
    protocol = {name: value for name, value in protocol.items() if value is not None}
    if methods and model is not None:
        raise UsageError("give either a model to score or methods to train, not both")
    if methods == ["parts"] and not protocol:  # as with a segmenting method, this asks for the shipped one's score
        methods, model = [], load_model(None, "parts")
    if comparing := [name for name in methods if name in METHODS]:
        if params is not None:
            raise UsageError(f"params are for segmenting methods, and {comparing[0]} is not one")
        if protocol.get("test") is not None:
            protocol["test"] = Sketches.join(sound_batches(protocol["test"]))
        compare = import_module("sketchwise.learning.comparing").compare
        return compare(Sketches.join(sound_batches(sketches)), methods, cluster=cluster, **protocol)
    if protocol.keys() - {"seed"}:
        if methods:
            raise UsageError(f"{methods[0]!r} is not a classifier to compare; choose from {CLASSIFIERS}")
        name = min(protocol.keys() - {"seed"}).replace("_", "-")
        raise UsageError(f"{name} is for comparing classifiers: name a method to train, such as few-shot or compact")
    chosen = None if model is None else load_model(model)
    if chosen and (params is not None or chosen.job == "generate"):
        raise UsageError("params are for segmenting methods" if params else "a model that draws has no accuracy")

    rest = sound_batches(sketches)
    if (first := next(rest, None)) is None:
        raise InputError("there are no sketches to score")
    batches, fields = chain([first], rest), {name for info in first.infos for name in info.fields}
    if not chosen and (params is not None or "pieces" in fields):
        from sketchwise.geometry.piece_scoring import score_pieces

        if len(methods) > 1:
            raise UsageError("score one segmenting method at a time")
        return score_pieces(batches, next(iter(methods), None), params, cluster)
    if methods:
        raise UsageError(f'{methods[0]!r} is not among {CLASSIFIERS}; a segmenting method needs rows with "pieces"')
    if chosen.job == "parts" if chosen else "parts" in fields:
        return import_module("sketchwise.learning.part_scoring").score_parts(batches, chosen, cluster)
    return score_classes(chosen or load_model(), batches, cluster)
