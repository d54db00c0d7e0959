"""Scores, as people read them."""

from collections.abc import Mapping, Sequence
from typing import Any

from sketchwise.apps.terminal import printable

CLASSES_LISTED = 20  # with more than this, only the weakest half as many are


def table(rows: Sequence[Sequence[object]], indent: str = "  ") -> list[str]:
    """Line up cells: the first column to the left, the others to the right."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    padding = [[" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)] for row in cells]
    return [
        (indent + "  ".join([row[0] + pads[0], *map(str.__add__, pads[1:], row[1:])])).rstrip()
        for row, pads in zip(cells, padding, strict=True)
    ]


def score_lines(score: Mapping[str, Any]) -> list[str]:
    """Lay out any score's JSON."""
    if "protocol" in score:
        return _comparison_lines(score)
    return _class_lines(score) if "top1" in score and "per_class" in score else _plain_lines(score)


def _class_lines(score: Mapping[str, Any]) -> list[str]:
    classes = sorted(score["per_class"].items(), key=lambda entry: entry[1]["top1"])
    top5 = f", top-5 {score['top5']:.1%}" * (len(classes) > 5 or score["top5"] < 1)
    lines = [f"top-1 {score['top1']:.1%}{top5} on {score['count']:,} {score.get('measured_on', 'sketches')}"]
    when_sure = "" if score["top1_when_sure"] is None else f", and right on {score['top1_when_sure']:.1%} of the rest"
    lines.append(f"unsure of {score['unsure']:.1%}{when_sure}; calibration error {score['calibration_error']:.1%}")
    if unknown := score["unknown_labels"]:
        some = printable(", ".join(list(unknown)[:5])) + f" and {len(unknown) - 5:,} more" * (len(unknown) > 5)
        lines.append(f"not counted: {sum(unknown.values()):,} with a label that the model lacks ({some})")
    if score["unlabelled"]:
        lines.append(f"not counted: {score['unlabelled']:,} with no label")
    many = len(classes) > CLASSES_LISTED
    lines += ["", f"weakest of {len(classes):,} classes (--json has them all)" if many else "by class"]
    shown = classes[: CLASSES_LISTED // 2] if many else classes
    lines += table([(label, f"{own['top1']:.1%}", f"of {own['count']:,}") for label, own in shown])
    if confusions := score["confusions"]:
        lines += ["", "commonest confusions"]
        lines += table([(f"{pair['label']} taken for {pair['guess']}", f"{pair['count']:,}") for pair in confusions])
    return lines


def _comparison_lines(comparison: Mapping[str, Any]) -> list[str]:
    protocol, methods = comparison["protocol"], comparison["methods"]
    runs = methods[0]["runs"]
    if protocol["folds"]:
        some = f" (only {', '.join(str(run['fold']) for run in runs)} run)" * (len(runs) < protocol["folds"])
        how = f"in {protocol['folds']} folds {printable(protocol['split'])}{some}"
    else:
        how = f"with a separate test set of {runs[0]['scored_on']:,}"
    lines = [
        f"{protocol['sketches']:,} sketches {how}" + f", {protocol['per_class']} a class" * bool(protocol["per_class"])
    ]
    rows: list[Sequence[object]] = [("method", "top-1", "spread", "top-5", "training", "CPU time", "energy")]
    for row in methods:
        spread = "" if row["top1_spread"] is None else f"±{100 * row['top1_spread']:.1f}"
        energy = "" if row["energy_wh"] is None else f"{'~' * row['energy_is_estimate']}{row['energy_wh']:.3f} Wh"
        name = row["method"] + "*" * any(run["resumed"] for run in row["runs"])
        times = (f"{row[kind]:,.1f} s" for kind in ("train_seconds", "train_cpu_seconds"))
        rows.append((name, f"{row['top1']:.1%}", spread, f"{row['top5']:.1%}", *times, energy))
    lines += ["", *table(rows, ""), ""]
    if any(row["energy_wh"] is None for row in methods):
        lines.append('energy needs CodeCarbon: run pip install ".[train]" in the sketchwise checkout')
    elif any(row["energy_is_estimate"] for row in methods):
        lines.append("~ is an estimate: this processor has no energy meter that can be read")
    if any(run["resumed"] for row in methods for run in row["runs"]):
        lines.append("* went on from a checkpoint: the time and energy before it are not counted")
    if any(run["training"].get("cached_features") for row in methods for run in row["runs"]):
        lines.append("some of the backbone's features were cached, and their time and energy are not counted")
    if left_out := sum(run["not_counted"] for run in runs):
        lines.append(f"not counted: {left_out:,} with no label, or one that no training sketch has")
    return lines if lines[-1] else lines[:-1]


def _plain_lines(score: Mapping[str, Any]) -> list[str]:
    lines = table([_row(name, value) for name, value in score.items() if not isinstance(value, dict | list)], "")
    for name, members in score.items():
        if isinstance(members, dict) and members:
            lines += ["", name.replace("_", " "), *table([(key, _figure(name, own)) for key, own in members.items()])]
    return lines


def _row(name: str, value: object) -> tuple[str, str]:
    return name.replace("_", " "), _figure(name, value)


def _figure(name: str, value: object) -> str:
    if isinstance(value, dict):
        return "  ".join(" ".join(_row(*entry)) for entry in value.items())
    if isinstance(value, float):
        is_share = 0 <= value <= 1 and not any(word in name for word in ("seconds", "loss", "error", "bits"))
        return f"{value:.1%}" if is_share else f"{value:.4g}"
    return "none" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
