"""`sketchwise explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sketchwise.apps.options import AsJson, Inputs
from sketchwise.apps.terminal import print_results, printable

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
) -> None:
    """Name the parts, and say how they support the label."""
    from sketchwise.formats.reading import stream
    from sketchwise.recognition.explaining import explain

    explain([], model, label=label, parts=parts)  # a wrong label or model is reported before any input is read
    batches = (explain(batch, model, label=label, parts=parts, removal=removal) for batch in stream(*inputs))
    if out is None:
        print_results(batches, as_json, _show)
    else:
        from sketchwise.apps.drawing import draw_results

        draw_results(batches, out, as_json, inputs)


def _show(result: "Explanation") -> None:
    print(printable(f"{result.id}: {result.sentence}"))
    if not result.parts:
        return
    parts = {part.label: part for part in result.parts}
    table = [["part", *(f"{printable(label)} {chance:.0%}" for label, chance, _ in result.tree), "strokes"]]
    for name in result.tree[0].evidence:
        strokes = list(dict.fromkeys(str(stroke) for stroke, _, _ in parts[name].spans))
        listed = " ".join(strokes[:STROKES_LISTED]) + " …" * (len(strokes) > STROKES_LISTED)
        table.append([printable(name), *(f"{branch.evidence[name]:+z.1f}" for branch in result.tree), listed])
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for name, *cells, listed in table:
        print(" ", name.ljust(first), *map(str.rjust, cells, [width + 2 for width in widths]), " ", listed)
