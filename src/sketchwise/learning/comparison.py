"""The result of comparing methods: a table, JSON and plots."""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import msgspec

from sketchwise.core.errors import UsageError
from sketchwise.core.files import staged
from sketchwise.recognition.methods import METHODS

FORMAT_VERSION = 1
RESULTS = "results.json"
_COLUMNS = (
    "method", "folds", "top1", "top1_spread", "top5", "train_seconds", "train_cpu_seconds", "energy_wh",
    "energy_is_estimate",
)  # fmt: skip


class Run(msgspec.Struct, frozen=True):
    """One method, trained once and scored once."""

    method: str
    fold: int
    trained_on: int
    scored_on: int
    not_counted: int  # test sketches with no label, or one that no training sketch has
    top1: float
    top5: float
    train_seconds: float
    train_cpu_seconds: float
    energy_wh: float | None  # of training, by processor and GPU; None without CodeCarbon
    energy_is_estimate: bool
    resumed: bool  # from a checkpoint, so that time and energy are only those of the last stretch
    training: dict[str, Any]
    answers: list[tuple[str, str, int]]  # label, best guess, count


@dataclass(frozen=True, repr=False)
class Comparison:
    runs: tuple[Run, ...]
    protocol: Mapping[str, Any]

    @property
    def methods(self) -> list[dict[str, Any]]:
        """One row a method: means over its folds, and the standard deviation of top-1."""
        names = dict.fromkeys(run.method for run in self.runs)
        return [_summary([run for run in self.runs if run.method == name]) for name in names]

    def answers(self, method: str) -> Counter[tuple[str, str]]:
        """Return a method's confusion matrix, over all its folds: (label, best guess) to count."""
        counts: Counter[tuple[str, str]] = Counter()
        for run in self.runs:
            if run.method == method:
                counts.update({(label, guess): count for label, guess, count in run.answers})
        return counts

    def to_json(self) -> dict[str, Any]:
        rows = self.methods
        for row in rows:
            wrong = [(pair, count) for pair, count in self.answers(row["method"]).most_common() if pair[0] != pair[1]]
            row["confusions"] = [{"label": label, "guess": guess, "count": n} for (label, guess), n in wrong[:10]]
        return {"format": FORMAT_VERSION, "protocol": dict(self.protocol), "methods": rows}

    def save(self, folder: str | PathLike[str]) -> None:
        """Write results.json, results.csv, comparison.png and a confusion matrix for each method."""
        from sketchwise.learning.plots import comparison_png, confusion_png

        check_room(folder := Path(folder))
        with staged(folder / RESULTS) as made:
            made.write_bytes(msgspec.json.format(msgspec.json.encode(self.to_json())) + b"\n")
        with staged(folder / "results.csv") as made, made.open("w", newline="") as file:
            csv.writer(file).writerows([_COLUMNS, *([row[name] for name in _COLUMNS] for row in self.methods)])
        with staged(folder / "comparison.png") as made:
            made.write_bytes(comparison_png(self.methods))
        for row in self.methods:
            with staged(folder / f"confusion-{row['method']}.png") as made:
                made.write_bytes(confusion_png(self.answers(row["method"]), row["method"]))
        for method in METHODS.keys() - {run.method for run in self.runs}:  # an earlier comparison's would pass for ours
            (folder / f"confusion-{method}.png").unlink(missing_ok=True)

    def __repr__(self) -> str:
        rows = ", ".join(f"{row['method']} {row['top1']:.1%}" for row in self.methods)
        return f"Comparison({rows})"


def check_room(folder: Path) -> None:
    """Raise unless the folder is new, empty, or an earlier comparison's."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; the results need a folder")
    ours = any(folder.glob("runs/*-*-????????????????.json"))
    if not ours and (folder / RESULTS).is_file():
        with (folder / RESULTS).open("rb") as file:
            ours = b'"protocol"' in file.read(40)
    if not ours and (held := [path.name for path in folder.glob("[!.]*")]):
        raise UsageError(f"{folder} holds {min(held)}, and no earlier comparison: choose a new or empty folder")


def _summary(runs: Sequence[Run]) -> dict[str, Any]:
    energies = [run.energy_wh for run in runs if run.energy_wh is not None]
    means = ("top1", "top5", "train_seconds", "train_cpu_seconds")
    return {
        "method": runs[0].method,
        "folds": len(runs),
        **{name: fmean(getattr(run, name) for run in runs) for name in means},
        "top1_spread": stdev(run.top1 for run in runs) if len(runs) > 1 else None,
        "energy_wh": fmean(energies) if energies else None,
        "energy_is_estimate": any(run.energy_is_estimate for run in runs),
        "runs": [{k: v for k, v in msgspec.structs.asdict(run).items() if k != "answers"} for run in runs],
    }
