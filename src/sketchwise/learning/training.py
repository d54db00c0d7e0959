"""`train`: learn a model from sketches."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import fields, replace
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np

from sketchwise.core.errors import InputError, LimitError, UsageError, needs_extra
from sketchwise.core.progress import tracked
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import ahead, in_threads, thread_count
from sketchwise.formats.reading import AnyPath
from sketchwise.learning.dealing import Deck, Examples, dealt, sample_of
from sketchwise.learning.intake import Data, Intake
from sketchwise.learning.labels import check_labels, with_labels_checked
from sketchwise.learning.options import Options, checked_options, classes_of
from sketchwise.learning.sampling import check_per_class, sample_of_all
from sketchwise.learning.scoring import score_classes
from sketchwise.learning.shards import Shards
from sketchwise.learning.splitting import MOST_HELD_OUT, held_out, originals
from sketchwise.learning.team import agree, joined, team
from sketchwise.recognition.methods import METHODS
from sketchwise.recognition.model import Model

log = logging.getLogger(__name__)
Given = Data | AnyPath | Sequence[AnyPath]
FINE_TUNE_FROM, FINE_TUNE_FROM_EACH = 3000, 20  # sketches in all, and on average in a class
STREAM_FROM, MOST_LOADED = 250, 2000  # megabytes of sketches in memory; the second is for methods that cannot stream


class _FollowersModel(Model):
    def save(self, folder: AnyPath, overwrite: bool = False) -> None:
        """Do nothing: every process runs the same script, and process 0 writes the same model."""


@joined()
def train(
    sketches: Given,
    method: str | None = None,
    *,
    valid: Given | None = None,
    per_class: int | None = None,
    memory: float | None = None,
    **options: Any,
) -> Model:
    """Learn a model. With no `method` it is a classifier, made in the way that suits the amount of data.

    Some sketches are held out, to calibrate and score the model, unless `valid` gives others for that. Paths, or what
    `stream` yields, are streamed if they would take more than `memory` megabytes. `per_class` takes only so many of
    each class, at random. `options` are the fields of `Options`.
    """
    chosen = checked_options(method, options)
    check_per_class(per_class)
    if memory is not None and not memory > 0:
        raise UsageError(f"memory must be a number of megabytes above 0, not {memory}")
    given = None if valid is None else _validation_set(Intake(valid), memory, chosen.seed)
    intake = Intake(sketches)
    if per_class:
        intake = Intake(intake.sample(per_class, chosen.seed, memory or MOST_LOADED))
    job = METHODS[method].job if method else "classify"
    with ExitStack() as stack:
        examples: Examples
        if streaming := _streaming_method(intake, method, chosen, memory):
            chosen = checked_options(streaming, options)
            fitter = fitter_of(chosen.method)
            examples, held = _streamed(intake, given, stack.enter_context(closing(Shards(chosen.seed))), chosen)
        else:
            if not len(examples := Sketches.join(intake)):
                raise InputError("there are no sketches to learn from")
            if job == "classify":
                check_labels(examples)
            chosen = checked_options(method or suited_method(examples, chosen), options)
            fitter = fitter_of(chosen.method)
            examples, held = _split(examples, given, chosen)
        if team().size > 1:
            agree("sketches", examples.digest if isinstance(examples, Deck) else _digest_of(examples))
            if not (METHODS[chosen.method].steps or chosen.fine_tune or chosen.combine):
                log.warning("%s trains no network, so more processes make it no faster", chosen.method)
        with needs_extra("train", f"the method {chosen.method}"):
            model: Model = fitter.fit(examples, held, chosen)
    if team().rank:
        model = _FollowersModel(*(getattr(model, field.name) for field in fields(model)))
    return replace(
        model,
        accuracy=model.accuracy or (_measured(model, held) if len(held) else {}),
        command=_call(chosen.method, {"per_class": per_class, "memory": memory, **options}),
        training={"examples": len(examples), "seed": chosen.seed, **model.training},
    )


def _split(examples: Sketches, held: Sketches | None, options: Options) -> tuple[Sketches, Sketches]:
    """Return the sketches to learn from, and those to score on."""
    row, is_given = METHODS[options.method], held is not None
    if row.job == "classify":
        trace_pictures(examples)
    if held is None:
        kept_back = held_out(examples, options.hold_out * (not row.scores_itself), options.seed)
        if row.job == "classify" and kept_back.any():  # a copy of a sketch that is learnt would be no test
            inks = originals(examples)
            kept_back &= ~np.isin(inks, inks[~kept_back])
        examples, held = (examples[~kept_back] if kept_back.any() else examples), examples[kept_back]
    elif row.job == "classify":
        held = _of_known_classes(held, examples)
    if row.job == "classify" and (is_given or row.scores_itself):
        # With nothing held, each example is scored by what the others teach.
        inks, held_inks = np.split(originals(Sketches.join([examples, held])), [len(examples)])
        _warn_of_copies(int((held_inks < len(examples)).sum()) if len(held) else len(inks) - len(set(inks)))
    return examples, held


def _streamed(intake: Intake, valid: Sketches | None, shards: Shards, options: Options) -> tuple[Deck, Sketches]:
    """`_split` for sketches that do not fit in memory."""
    import_module("sketchwise.learning.loop").device_of(options)  # a wrong one is refused before the long wait
    log.info("the sketches take too much memory to load, so they are shuffled on disk first")
    classifies = METHODS[options.method].job == "classify"
    batches = tracked(map(_traced, with_labels_checked(intake) if classifies else intake), "shuffling")
    deck, held, copies = dealt(batches, shards, valid, options)
    if len(deck) < team().size:
        raise InputError(f"{len(deck)} sketches cannot be shared by {team().size} processes")
    log.info("%s sketches to learn from", f"{len(deck):,}")
    if classifies:
        held = _of_known_classes(held, sample_of(deck))
        _warn_of_copies(copies)
    return deck, held


def _streaming_method(intake: Intake, method: str | None, options: Options, memory: float | None) -> str | None:
    """Read until it is clear whether the sketches fit. If not, return the method to stream them to, or raise."""
    if intake.fits(memory or STREAM_FROM):
        return None
    if _can_stream(suited := method or _suited(intake.labels(), options), options):
        return suited
    if intake.fits(most := memory or MOST_LOADED):  # such as a few large photos of each class
        return None
    if method is None and suited == "few-shot" and _has_train_extra():
        return "compact"
    raise LimitError(
        f"{suited} holds all its sketches in memory, and these take more than {most:,g} MB: take a sample with "
        "--per-class N, allow more with --memory MB, or use --method compact, which streams"
        + ("" if _has_train_extra() else ' (run pip install ".[train]" in the checkout first)')
    )


def _can_stream(method: str, options: Options) -> bool:
    return METHODS[method].streams and (METHODS[method].steps or options.fine_tune) and not options.lessons


def _validation_set(intake: Intake, memory: float | None, seed: int) -> Sketches:
    if intake.fits(memory or STREAM_FROM):
        return Sketches.join(intake)
    sample = sample_of_all(intake, MOST_HELD_OUT, seed)
    log.warning("the validation sketches take too much memory to load, so %s of them are used", f"{len(sample):,}")
    return sample


def suited_method(sketches: Sketches, options: Options) -> str:
    """Choose how to learn a classifier: a head on the shipped network, or with enough data a fine-tune of it."""
    if (method := _suited(sketches.labels, options)) == "few-shot" and _are_many(sketches.labels):
        log.warning('with so many sketches a fine-tune would do better: run pip install ".[train]" in the checkout')
    return method


def _suited(labels: list[str | None], options: Options) -> str:
    if options.backbone or options.combine or options.fine_tune:
        return "pretrained"
    if options.from_scratch or options.lessons or options.size or options.epochs:
        return "compact"  # only a network has these
    return "compact" if _are_many(labels) and _has_train_extra() else "few-shot"


def _has_train_extra() -> bool:
    return all(map(find_spec, ("torch", "onnx", "onnxscript")))


def _are_many(labels: list[str | None]) -> bool:
    return len(labels) >= max(FINE_TUNE_FROM, FINE_TUNE_FROM_EACH * len(set(labels)))


def fitter_of(method: str) -> ModuleType:
    with needs_extra("train", f"the method {method}"):
        return import_module(f"sketchwise.learning.methods.{METHODS[method].fits}")


def trace_pictures(sketches: Sketches) -> None:
    """Trace now, on every core and with a progress bar, what would otherwise be traced one by one when first needed."""
    pictures = [info.picture for info in sketches.infos if info.picture]
    for _ in tracked(ahead(lambda picture: picture.ink, pictures, thread_count()), "tracing", len(pictures)):
        pass


def _traced(batch: Sketches) -> Sketches:
    in_threads(lambda picture: picture.ink, [info.picture for info in batch.infos if info.picture])
    return batch


def _of_known_classes(held: Sketches, examples: Sketches) -> Sketches:
    known = classes_of(held, classes_of(examples)[0])[1] >= 0
    if not known.all():
        log.warning("%d validation sketches are left out, as their labels are not among those learnt", (~known).sum())
    return held if known.all() else held[known]


def _warn_of_copies(copies: int) -> None:
    if copies:
        log.warning("%d sketches are exact copies of ones that are learnt, so the score may be too high", copies)


def _digest_of(sketches: Sketches) -> str:
    return hashlib.sha256(sketches.ink.points.tobytes() + ascii(sketches.labels).encode()).hexdigest()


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
