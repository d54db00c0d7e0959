"""`sketchwise explain`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sketchwise.apps.answering import check_one_output, draw_answers, print_answers
from sketchwise.apps.options import AsJson, Inputs, Scheduler, Workers
from sketchwise.apps.terminal import failures_in, in_json, in_words, printable

if TYPE_CHECKING:
    from sketchwise.recognition.explanation import Explanation

STROKES_LISTED = 8


def command(
    inputs: Inputs,
    label: Annotated[str | None, typer.Option(metavar="NAME", help="Explain this label, not the best guess.")] = None,
    model: Annotated[Path | None, typer.Option(metavar="DIR", help="A classifier or a part model from train.")] = None,
    parts: Annotated[Path | None, typer.Option(metavar="DIR", help="A part model, beside a classifier.")] = None,
    removal: Annotated[bool, typer.Option("--removal", help="Weigh each part by rubbing it out; slower.")] = False,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="Draw the parts beside the tree: an SVG file, or a folder for many sketches."),
    ] = None,
    as_json: AsJson = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Name the parts, and say how they support the label."""
    from sketchwise.recognition.explaining import explain
    from sketchwise.recognition.model import load_model

    check_one_output(as_json, out)
    models = {name: load_model(folder) for name, folder in (("model", model), ("parts", parts)) if folder}
    feature = partial(explain, label=label, removal=removal, **models)
    feature([])  # a wrong label or model is reported before any input is read
    if out is None:
        print_answers(feature, in_json if as_json else partial(in_words, _described), inputs, workers, scheduler)
    else:
        draw_answers(feature, in_json if as_json else failures_in, inputs, workers, scheduler, out)


def _described(result: "Explanation") -> str:
    lines = [printable(f"{result.id}: {result.sentence}")]
    if not result.parts:
        return lines[0]
    parts = {part.label: part for part in result.parts}
    table = [["part", *(f"{printable(label)} {chance:.0%}" for label, chance, _ in result.tree), "strokes"]]
    for name in result.tree[0].evidence:
        strokes = list(dict.fromkeys(str(stroke) for stroke, _, _ in parts[name].spans))
        listed = " ".join(strokes[:STROKES_LISTED]) + " …" * (len(strokes) > STROKES_LISTED)
        table.append([printable(name), *(f"{branch.evidence[name]:+z.1f}" for branch in result.tree), listed])
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, *cells, listed in table:
        padded = map(str.rjust, cells, [width + 2 for width in widths])
        lines.append(" ".join([" ", name.ljust(first), *padded, " ", listed]))
    return "\n".join(lines)
