"""Training and scoring several methods on the same folds. Each finished run is kept, so a killed comparison goes on."""

import hashlib
import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes
from sketchwise.core.errors import InputError, UsageError, needs_extra
from sketchwise.core.files import cache_folder, staged
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers
from sketchwise.learning.comparison import Comparison, Run, check_room
from sketchwise.learning.energy import metered
from sketchwise.learning.labels import check_labels
from sketchwise.learning.options import Options, checked_options, classes_of
from sketchwise.learning.sampling import check_per_class
from sketchwise.learning.scoring import Tally
from sketchwise.learning.splitting import folds_of, originals, ranks_within
from sketchwise.learning.training import fitter_of, trace_pictures
from sketchwise.recognition.classify import predict
from sketchwise.recognition.methods import METHODS
from sketchwise.recognition.model import load_model
from sketchwise.recognition.prediction import Prediction, softmax

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Folds:
    sketches: Sketches
    learnt: dict[int, Flags]  # by each fold that is run
    scored: Indexes | Sketches  # each sketch's fold, or a test set
    per_class: int | None
    seed: int

    def split(self, fold: int) -> tuple[Sketches, Sketches]:
        """Return the sketches to learn from, and those to score."""
        held = self.scored if isinstance(self.scored, Sketches) else self.sketches[self.scored == fold]
        return _some_of_each(self.sketches[self.learnt[fold]], self.per_class, self.seed), held


class _Trial(NamedTuple):
    name: str  # changes with anything that its result depends on
    fold: int
    options: Options

    def __str__(self) -> str:
        return f"{self.options.method} on fold {self.fold}"


def compare(
    sketches: Sketches,
    methods: Sequence[str],
    *,
    folds: int | None = None,
    fold: Sequence[int] = (),
    test: Sketches | None = None,
    per_class: int | None = None,
    group_by: str | None = None,
    out: str | PathLike[str] | None = None,
    cluster: Workers | None = None,
    **options: Any,
) -> Comparison:
    """Train each method on all folds but one and score it on that one, in turn; or on everything, scored on `test`.

    `fold` runs only some of the `folds` (4 by default). `per_class` trains on so many of each class, drawn at random.
    `group_by` keeps sketches that share a field in one fold. `out` is a folder for the table, JSON and plots.
    With a `cluster`, each method and fold is one worker's job.
    """
    chosen = [checked_options(method, options, comparing=methods) for method in dict.fromkeys(methods)]
    _check_call(methods, folds, fold, test, per_class, group_by)
    if out is not None:
        check_room(Path(out))
    check_labels(sketches)
    for own in chosen:  # a missing library is reported before hours are spent on another method
        fitter_of(own.method)
    trace_pictures(sketches)
    folds, seed = folds or 4, chosen[0].seed
    if test is None:
        fold_of, rule = folds_of(sketches, folds, group_by, seed)
        inks, wanted = originals(sketches), sorted(set(fold)) or range(folds)
        learnt = {at: _without_copies(fold_of != at, inks, inks[fold_of == at]) for at in wanted}
        data = _Folds(sketches, learnt, fold_of, per_class, seed)
    else:
        trace_pictures(test)
        inks, test_inks = np.split(originals(Sketches.join([sketches, test])), [len(sketches)])
        learnt = {0: _without_copies(np.ones(len(sketches), bool), inks, test_inks)}
        rule, data = "a separate test set", _Folds(sketches, learnt, test, per_class, seed)

    store = Path(out, "runs") if out is not None else cache_folder("runs")
    trials = [_Trial(f"{own.method}-{at}-{_digest(*data.split(at), own)}", at, own) for own in chosen for at in learnt]
    kept = [_kept_run(store / f"{trial.name}.json") for trial in trials]
    # Not in threads, which would be counted in each other's time and energy.
    new = (cluster.spread if cluster else map)(partial(_new_run, data), compress(trials, (not run for run in kept)))
    runs = []
    for trial, run in zip(trials, kept, strict=True):
        runs.append(run or next(new))
        if not run:
            with staged(store / f"{trial.name}.json") as made:
                made.write_bytes(msgspec.json.encode(runs[-1]))
        log.info("%s, %s: top-1 %.1f%%", runs[-1].method, "test" if test else f"fold {trial.fold}", 100 * runs[-1].top1)
    protocol = {"folds": None if test else folds, "split": rule, "per_class": per_class, "sketches": len(sketches)}
    plain = {name: value for name, value in options.items() if isinstance(value, str | int | float)}
    comparison = Comparison(tuple(runs), protocol | {"options": plain})
    if out is not None:
        comparison.save(out)
    else:  # with no folder of the user's, runs are kept only for as long as the comparison is unfinished
        for trial in trials:
            (store / f"{trial.name}.json").unlink(missing_ok=True)
    return comparison


def _check_call(
    methods: Sequence[str], folds: int | None, fold: Sequence[int], test: Sketches | None, per_class: int | None,
    group_by: str | None,
) -> None:  # fmt: skip
    if other := next((method for method in methods if METHODS[method].job != "classify"), None):
        raise UsageError(f"only classifiers are compared; train {other}, and score its model")
    if test is not None and (folds is not None or fold or group_by):
        raise UsageError("a test set takes the place of folds: give one or the other")
    if test is not None and not any(label is not None for label in test.labels):
        raise InputError("the test set has no labelled sketch")
    if folds is not None and folds < 2:
        raise UsageError(f"folds must be at least 2, not {folds}")
    if not all(0 <= at < (folds or 4) for at in fold):
        raise UsageError(f"the folds are numbered from 0 to {(folds or 4) - 1}")
    check_per_class(per_class)


def _without_copies(learnt: Flags, inks: Indexes, scored_inks: Indexes) -> Flags:
    """No method may learn from a sketch that it is scored on, as it would if a file were there twice."""
    copies = learnt & np.isin(inks, scored_inks)
    if copies.sum() == learnt.sum():
        raise InputError("every training sketch is also among those to score, so there is nothing to learn from")
    if copies.any():
        log.warning("%d sketches are left out of training, as exact copies of ones that are scored", copies.sum())
    return learnt & ~copies


def _some_of_each(sketches: Sketches, per_class: int | None, seed: int) -> Sketches:
    if per_class is None:
        return sketches
    order = np.random.default_rng(seed).permutation(len(sketches))
    return sketches[ranks_within(classes_of(sketches)[1], order) < per_class]


def _digest(examples: Sketches, held: Sketches, options: Options) -> str:
    """Changes with anything that a run's result depends on."""
    try:
        release = version("sketchwise")
    except PackageNotFoundError:
        release = ""
    digest = hashlib.sha256(repr((release, load_model().hash, options, examples.labels, held.labels)).encode())
    for sketches in examples, held:
        digest.update(repr([info.fields.get("parts") for info in sketches.infos]).encode())  # some methods learn them
        for column in sketches.ink.points, sketches.ink.stroke_starts, sketches.ink.sketch_starts, sketches.ordered:
            digest.update(np.ascontiguousarray(column).data)
    return digest.hexdigest()[:16]


def _kept_run(path: Path) -> Run | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Run) if path.exists() else None
    except msgspec.DecodeError:
        log.warning("%s is damaged, so that run is done again", path)
        return None


def _new_run(data: _Folds, trial: _Trial) -> Run:
    checkpoints = cache_folder("runs") / trial.name
    options = replace(trial.options, checkpoints=checkpoints)
    run = _run(trial.fold, *data.split(trial.fold), options, resumed=checkpoints.exists())
    shutil.rmtree(checkpoints, ignore_errors=True)
    return run


def _run(fold: int, examples: Sketches, held: Sketches, options: Options, resumed: bool) -> Run:
    """Train on every example, as the published protocol does: none is kept back for calibration."""
    check_labels(examples)
    fitter, (labels, _) = fitter_of(options.method), classes_of(examples)
    tally = Tally(labels)
    classes = tally.classes_of(held)
    not_counted = int((classes < 0).sum())
    if (classes < 0).all():
        tally.score()  # says why there is nothing to score
    held, classes = held[classes >= 0], classes[classes >= 0]
    with needs_extra("train", f"the method {options.method}"), metered() as cost:
        made = fitter.trial(examples, options) if hasattr(fitter, "trial") else fitter.fit(examples, held[:0], options)
    if hasattr(fitter, "trial"):
        logits: Floats = made.logits(held)
        prediction, facts = Prediction(softmax(logits)), made.facts
    else:
        prediction, facts = predict(made, held), dict(made.training)
    tally.add(prediction, classes)
    score, on_gpu = tally.score(), facts.get("on", "CPU") != "CPU"
    answers = [(label, guess, count) for (label, guess), count in score.answers.items()]
    energy = None if cost.cpu_wh is None else cost.cpu_wh + on_gpu * (cost.gpu_wh or 0)
    return Run(
        options.method, fold, len(examples), score.count, not_counted, score.top1, score.top5,
        cost.seconds, cost.cpu_seconds, energy, cost.energy_is_estimate, resumed, facts, answers,
    )  # fmt: skip
