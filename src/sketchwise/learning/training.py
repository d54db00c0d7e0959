"""`train`: learn a model from sketches."""

import logging
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from sketchwise.core.errors import InputError, needs_extra
from sketchwise.core.progress import tracked
from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import ahead, thread_count
from sketchwise.learning.options import Options, checked_options, classes_of
from sketchwise.learning.scoring import score_classes
from sketchwise.learning.splitting import held_out, originals
from sketchwise.recognition.methods import METHODS
from sketchwise.recognition.model import Model

log = logging.getLogger(__name__)
FINE_TUNE_FROM, FINE_TUNE_FROM_EACH = 3000, 20  # sketches in all, and on average in a class
WHAT_A_LABEL_IS = 'a label is a row\'s "word", or the name of the folder that holds the file'


def train(
    sketches: Iterable[Sketch], method: str | None = None, *, valid: Iterable[Sketch] | None = None, **options: Any
) -> Model:
    """Learn a model. With no `method` it is a classifier, made in the way that suits the amount of data.

    Some sketches are held out, to calibrate and score the model, unless `valid` gives others for that.
    `options` are the fields of `Options`.
    """
    chosen = checked_options(method, options)
    examples, held = sound(as_batch(sketches)), None if valid is None else sound(as_batch(valid))
    if not len(examples):
        raise InputError("there are no sketches to learn from")
    job = METHODS[method].job if method else "classify"
    if job == "classify":
        check_labels(examples)
    chosen = checked_options(method or suited_method(examples, chosen), options)
    fitter = fitter_of(chosen.method)
    if job == "classify":
        trace_pictures(examples)
    with needs_extra("train", f"the method {chosen.method}"):
        if held is None:
            kept_back = held_out(examples, chosen.hold_out * (not METHODS[chosen.method].scores_itself), chosen.seed)
            if job == "classify" and kept_back.any():  # a copy of a sketch that is learnt would be no test
                inks = originals(examples)
                kept_back &= ~np.isin(inks, inks[~kept_back])
            examples, held = (examples[~kept_back] if kept_back.any() else examples), examples[kept_back]
        elif job == "classify":
            held = _of_known_classes(held, examples)
        if job == "classify" and (valid is not None or METHODS[chosen.method].scores_itself):
            _warn_of_copies(examples, held)
        model: Model = fitter.fit(examples, held, chosen)
    return replace(
        model,
        accuracy=model.accuracy or (_measured(model, held) if len(held) else {}),
        command=_call(chosen.method, options),
        training={"examples": len(examples), "seed": chosen.seed, **model.training},
    )


def suited_method(sketches: Sketches, options: Options) -> str:
    """Choose how to learn a classifier: a head on the shipped network, or with enough data a fine-tune of it."""
    if options.backbone or options.combine or options.fine_tune:
        return "pretrained"
    if options.from_scratch or options.lessons or options.size or options.epochs:
        return "compact"  # only a network has these
    if len(sketches) < max(FINE_TUNE_FROM, FINE_TUNE_FROM_EACH * len(set(sketches.labels))):
        return "few-shot"
    if not all(map(find_spec, ("torch", "onnx", "onnxscript"))):
        log.warning('with so many sketches a fine-tune would do better: run pip install ".[train]" in the checkout')
        return "few-shot"
    return "compact"


def fitter_of(method: str) -> ModuleType:
    with needs_extra("train", f"the method {method}"):
        return import_module(f"sketchwise.learning.methods.{METHODS[method].fits}")


def sound(sketches: Sketches) -> Sketches:
    """Leave out the places in a stream that hold no sketch, and say why each is there."""
    errors = [info.error for info in sketches.infos]
    for error in filter(None, errors):
        log.warning("error: %s", error)
    return sketches[np.array([not error for error in errors])] if any(errors) else sketches


def trace_pictures(sketches: Sketches) -> None:
    """Trace now, on every core and with a progress bar, what would otherwise be traced one by one when first needed."""
    pictures = [info.picture for info in sketches.infos if info.picture]
    for _ in tracked(ahead(lambda picture: picture.ink, pictures, thread_count()), "tracing", len(pictures)):
        pass


def check_labels(sketches: Sketches) -> None:
    """Raise unless a classifier can be learnt from these."""
    bare = [at for at, label in enumerate(sketches.labels) if label is None]
    if len(bare) == len(sketches):
        raise InputError(f"none of the {len(bare):,} sketches has a label: {WHAT_A_LABEL_IS}")
    if bare:
        first = place_of(sketches.infos[bare[0]], bare[0])
        raise InputError(f"{len(bare):,} of {len(sketches):,} sketches have no label, {first} first: {WHAT_A_LABEL_IS}")
    labels = set(sketches.labels)
    if odd := [label for label in labels if not isinstance(label, str)]:
        raise InputError(f"labels must be text, not {odd[0]!r}")
    if len(labels) < 2:
        raise InputError(
            f"there is only one class, {labels.pop()!r}, and a classifier needs two or more: {WHAT_A_LABEL_IS}"
        )
    _refuse_lookalikes(sorted(map(str, labels)))
    _refuse_loose_files(sketches)


def _refuse_lookalikes(labels: list[str]) -> None:
    """A stray space, or an accent stored as macOS stores it, would split a class into two that print the same."""
    seen: dict[str, str] = {}
    for label in labels:
        if (other := seen.setdefault(unicodedata.normalize("NFC", label.strip()), label)) != label:
            raise InputError(f"the labels {other!a} and {label!a} look the same but differ: spell them alike, or apart")


def _refuse_loose_files(sketches: Sketches) -> None:
    """A file that lies beside the class folders takes its label from the folder round them all, which is no class."""
    labels = {info.source: info.label for info in sketches.infos if info.source}
    files = {Path(file).parent: file for file in labels}
    folders = {folder.resolve(): (labels[file], file) for folder, file in files.items()}
    classes = {folder: named for folder, named in folders.items() if folder.name == named[0]}
    for folder, (label, _) in classes.items():
        for outer in folder.parents:
            if outer in classes and classes[outer][0] != label:
                raise InputError(
                    f"{classes[outer][1]} lies beside the class folders, so it has no label: move it into one, or away"
                )


def place_of(info: Info, at: int) -> str:
    """Name a sketch in a message."""
    name = info.id or f"number {at + 1}"
    return f"{name} in {info.source}" if info.source and info.source not in name else name


def _of_known_classes(held: Sketches, examples: Sketches) -> Sketches:
    known = classes_of(held, classes_of(examples)[0])[1] >= 0
    if not known.all():
        log.warning("%d validation sketches are left out, as their labels are not among those learnt", (~known).sum())
    return held if known.all() else held[known]


def _warn_of_copies(examples: Sketches, held: Sketches) -> None:
    """With nothing `held`, each example is scored by what the others teach."""
    inks, held_inks = np.split(originals(Sketches.join([examples, held])), [len(examples)])
    if copies := (held_inks < len(examples)).sum() if len(held) else len(inks) - len(set(inks)):
        log.warning("%d sketches are exact copies of ones that are learnt, so the score may be too high", copies)


def _measured(model: Model, held: Sketches) -> dict[str, Any]:
    if model.job == "generate":
        return {}
    if model.job == "parts":
        score = import_module("sketchwise.learning.part_scoring").score_parts(held, model)
    else:
        score = score_classes(model, [held])
    return {"measured_on": "held-out sketches", **score.to_json()}


def _call(method: str, options: dict[str, Any]) -> str:
    plain = {name: value for name, value in options.items() if isinstance(value, str | int | float)}
    plain.pop("checkpoints", None)
    return f"sw.train(sketches, {method!r}{''.join(f', {name}={value!r}' for name, value in plain.items())})"
