"""`tune`: fit a segmentation method's parameters to labelled strokes."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from sketchwise.core.arrays import Flags, Floats, Indexes, Points, starts_of
from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.jit import kernel
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.outputs import Output
from sketchwise.formats.reading import AnyPath
from sketchwise.geometry.annealing import Cost, Run, Schedule, Sweep, anneal, sweep
from sketchwise.geometry.cuts import ARC, LINE, OPEN, SMOOTH, STOP, WHOLE, Codes, Method
from sketchwise.geometry.fit import fit_circle, fit_ellipse
from sketchwise.geometry.parameters import FORMAT, VERSION, ParameterFile, method_named
from sketchwise.geometry.piece_scoring import Label, PieceScore, follows, labelled, score_pieces
from sketchwise.geometry.sampling import sample

log = logging.getLogger(__name__)
WIDE_ALPHA = 0.4  # the paper plots a search with these moves beside its own


@dataclass(frozen=True)
class Tuning:
    """Tuned parameters, how they do on strokes that they were not tuned on, and how they were found."""

    method: str
    params: dict[str, float]
    seed: int
    tuned_on: int  # strokes
    held_out: str  # in words
    before: PieceScore  # at the middle of each range, where the search starts
    after: PieceScore
    shipped: PieceScore  # with the parameters that come with sketchwise
    first_pass: Run
    wide_pass: Run  # the first again with larger moves, only for comparison
    sweeps: dict[str, Sweep]
    second_pass: Run

    def to_json(self) -> dict[str, Any]:
        """Return what the parameter file holds."""
        scores = {"before": self.before, "after": self.after, "shipped": self.shipped}
        record = {
            "seed": self.seed,
            "alpha": self.first_pass.alpha,
            "tuned_on": self.tuned_on,
            "held_out": self.held_out,
            **{name: {"accuracy": s.accuracy, "piece_accuracy": s.piece_accuracy} for name, s in scores.items()},
            "ranges": {name: list(found.corrected) for name, found in self.sweeps.items()},
        }
        return msgspec.to_builtins(ParameterFile(FORMAT, VERSION, self.method, self.params, record))

    def save(self, path: AnyPath) -> None:
        """Write the file that `segment` takes as `params`."""
        with Output(path).file() as file:
            file.write(msgspec.json.format(msgspec.json.encode(self.to_json())) + b"\n")

    def plot(self, path: AnyPath) -> None:
        """Draw cost and temperature, and each parameter's sweep, as PNG, SVG or PDF."""
        from sketchwise.geometry.tuning_plots import format_of, tuning_figure

        kind = format_of(path)
        with Output(path).file() as file:
            tuning_figure(self).savefig(file, format=kind)


def tune(
    sketches: Iterable[Sketch], method: str | None = None, *, seed: int = 0, alpha: float = 0.1, hold_out: float = 0.25
) -> Tuning:
    """Anneal a method's parameters on the one-stroke sketches that have a `pieces` field.

    `alpha` is the largest move, as a share of each range. The share `hold_out` of the writers, known by a `writer`
    field, takes no part, and measures the result.
    """
    if not (0 < alpha <= 1 and 0 < hold_out < 1 and seed >= 0):
        raise UsageError(
            "alpha must be above 0 and at most 1, the share to hold out between 0 and 1, and seed 0 or more"
        )
    chosen, schedule = method_named(method), Schedule(alpha=alpha)
    batch, labels = labelled(sketches)
    splitting, first_rng, wide_rng, second_rng = np.random.default_rng(seed).spawn(4)
    held, held_out = _held_out(batch, hold_out, splitting)
    cost_of = cost_function(chosen, batch[~held], [labels[at] for at in np.flatnonzero(~held)])

    ranges = np.array(list(chosen.ranges.values()), float)
    start = ranges.mean(1)
    log.info("tuning %s on %s strokes: %.1f %% wrong at mid-range", chosen.name, f"{(~held).sum():,}", cost_of(start))
    first = anneal(cost_of, start, ranges, schedule, first_rng)
    log.info("first pass: %.1f %% wrong", first.best_cost)
    wide = anneal(cost_of, start, ranges, replace(schedule, alpha=WIDE_ALPHA if alpha != WIDE_ALPHA else 0.1), wide_rng)
    sweeps = {
        name: sweep(cost_of, first.best, index, initial, chosen.bounds, schedule)
        for index, (name, initial) in enumerate(chosen.ranges.items())
    }
    corrected = np.array([found.corrected for found in sweeps.values()])
    second = anneal(cost_of, first.best.clip(*corrected.T), corrected, schedule, second_rng)
    log.info("second pass, in the corrected ranges: %.1f %% wrong", second.best_cost)

    best = min(first, second, key=lambda run: run.best_cost).best
    for index in range(len(best)):  # a parameter on which the labels are silent has only drifted
        if cost_of(undone := np.where(np.arange(len(best)) == index, start, best)) <= cost_of(best):
            best = undone
    params = dict(zip(chosen.ranges, best.tolist(), strict=True))
    before, after, shipped = (score_pieces(batch[held], chosen.name, p) for p in (chosen.mid_range, params, None))
    return Tuning(
        chosen.name, params, seed, int((~held).sum()), held_out, before, after, shipped, first, wide, sweeps, second
    )


def cost_function(method: Method, batch: Sketches, labels: list[Label]) -> Cost:
    """Return the all-or-nothing cost: the percentage of strokes whose vertices or pieces are not as labelled."""
    samples = sample(batch.ink, method.density)
    measured = method.measure(samples)
    spelled = (label.pieces[:: -1 if backward else 1] for label, backward in zip(labels, samples.backward, strict=True))
    meant = np.array([{"L": LINE, "A": ARC, "O": WHOLE}[letter] for word in spelled for letter in word], np.int8)
    meant_starts = starts_of([len(label.pieces) for label in labels])
    closed = np.array([label.closed for label in labels])
    apart = np.array([info.fields.get("closed") is False for info in batch.infos])
    roundness = np.array(list(map(_roundness_of_ellipse, batch.ink.by_stroke(batch.ink.points), labels)))

    def cost_of(solution: Floats) -> float:
        marks, seams, fitting = method.cut(samples, measured, dict(zip(method.ranges, solution.tolist(), strict=True)))
        right = _spelled_right(marks, samples.starts, seams, meant, meant_starts, closed, apart)
        return float(100 - 100 * np.mean(right & (roundness < fitting.roundness)))

    return cost_of


def _roundness_of_ellipse(stroke: Points, label: Label) -> float:
    """Return the ratio of the radii of an O that no circle follows, and that is wrong as a circle; else -1."""
    if label.pieces != "O" or follows([fit_circle(stroke)], stroke):
        return -1.0
    long, short = fit_ellipse(stroke).radii
    return short / long


@kernel
def _spelled_right(
    marks: Codes, starts: Indexes, seams: Codes, meant: Codes, meant_starts: Indexes, closed: Flags, apart: Flags
) -> Flags:
    right, found = np.zeros(len(seams), np.bool_), np.empty(len(marks), np.int8)
    for stroke in range(len(seams)):
        count, want = 0, meant[meant_starts[stroke] : meant_starts[stroke + 1]]
        for mark in marks[starts[stroke] : starts[stroke + 1]]:
            if mark and mark != STOP:
                found[count], count = mark, count + 1
        if seams[stroke] == SMOOTH and count > 1 and found[0] == found[count - 1]:
            count -= 1
        if seams[stroke] != OPEN and count == 1 and found[0] == ARC:
            found[0] = WHOLE
        if count != len(want) or (apart[stroke] and seams[stroke] != OPEN):  # closing it has lost a vertex
            continue
        for shift in range(count if closed[stroke] else 1):
            same = 0
            while same < count and found[same] == want[(same + shift) % count]:
                same += 1
            if same == count:
                right[stroke] = True
                break
    return right


def _held_out(batch: Sketches, share: float, rng: np.random.Generator) -> tuple[Flags, str]:
    """Choose whole writers if two or more are named, and else single strokes."""
    if len(batch) < 2:
        raise InputError("tuning needs at least two labelled strokes, as some are held out; hundreds are better")
    known = np.array([info.fields.get("writer") is not None for info in batch.infos])
    writers = np.array([str(info.fields.get("writer")) for info in batch.infos])
    by_writer = len(np.unique(writers[known])) > 1
    groups = writers if by_writer else np.arange(len(batch))
    choices = np.unique(groups[known] if by_writer else groups)
    count = min(max(round(share * len(choices)), 1), len(choices) - 1)
    held = np.isin(groups, rng.choice(choices, count, replace=False))
    how = f"by {count} of {len(choices)} writers" if by_writer else "at random, as fewer than two writers are named"
    return held, f"{held.sum():,} strokes {how}"
