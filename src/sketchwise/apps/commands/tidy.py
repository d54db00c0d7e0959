"""`sketchwise tidy`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sketchwise.apps.options import AsJson, Inputs
from sketchwise.apps.terminal import counted, print_json, printable, say
from sketchwise.core.errors import UsageError
from sketchwise.core.results import Failure
from sketchwise.core.shapes import Page
from sketchwise.formats.table import WRITTEN

if TYPE_CHECKING:
    from sketchwise.geometry.tidying import Tidied


def command(
    inputs: Inputs,
    out: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT", help="An .svg, .dxf, .excalidraw or .png file, or a folder."),
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"If OUT has no suffix to say it: {', '.join(WRITTEN)}.")
    ] = None,
    sensitivity: Annotated[
        float, typer.Option(metavar="0..1", help="Low changes only what is certain; high, whatever might be a shape.")
    ] = 0.5,
    grid: Annotated[
        str | None, typer.Option(metavar="N", help="Snap to a grid: 20 in the input's coordinates, or 5mm.")
    ] = None,
    width: Annotated[str | None, typer.Option(metavar="LENGTH", help="The outline's real width, such as 80mm.")] = None,
    ruling: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="Take size and perspective from squared paper, such as 5mm.")
    ] = None,
    units: Annotated[Literal["mm", "in"], typer.Option(help="Of the file, and of a length with no unit.")] = "mm",
    shapes_only: Annotated[bool, typer.Option("--shapes-only", help="Leave notes and other ink out of OUT.")] = False,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A model folder made by train, whose symbols are found too.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Turn a page into clean shapes and arrows, and leave the handwriting as it is."""
    from sketchwise.formats.reading import stream
    from sketchwise.formats.writing import write_pages
    from sketchwise.recognition.tidying import tidy

    if as_json and str(out) == "-":
        raise UsageError("--json and the pages cannot both go to standard output")
    if format and not out:
        raise UsageError("--format says how to write OUT: give -o too")
    tally: Counter[str] = Counter()

    def pages() -> Iterator[Page | Failure]:
        for batch in stream(*inputs):
            results = tidy(
                batch, sensitivity=sensitivity, grid=grid, width=width, units=units, ruling=ruling,
                shapes_only=shapes_only, model=model,
            )  # fmt: skip
            if as_json:
                print_json(result.to_json() for result in results)
            for result in results:
                if isinstance(result, Failure):
                    say(f"error: {result.error}")
                    tally["failed"] += 1
                elif not as_json and str(out) != "-":
                    print(_summary(result))
                tally["left out"] += 0 if isinstance(result, Failure) else result.left_out
                if out:
                    yield result if isinstance(result, Failure) else result.page

    if out:
        count = write_pages(pages(), out, format, inputs=inputs).count
        left_out = f"; left out {counted(tally['left out'], 'stroke')} of other ink" if shapes_only else ""
        say(f"Wrote {counted(count, 'page')} to {out}{left_out}")
    else:
        list(pages())
    if tally["failed"]:
        raise typer.Exit(1)


def _summary(result: "Tidied") -> str:
    kinds = Counter(shape.kind for shape in result.shapes).most_common()
    shapes = ", ".join(counted(count, kind) for kind, count in kinds) or "no shapes"
    return f"{printable(result.id)}: {shapes}; {counted(len(result.untouched), 'stroke')} left as drawn"
