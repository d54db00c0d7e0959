"""`sketchwise tidy`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sketchwise.apps.answering import Answers, Feature, check_one_output, cluster_of, print_answers, printing
from sketchwise.apps.options import AsJson, FormatName, Inputs, Scheduler, Workers
from sketchwise.apps.terminal import Layout, counted, failures_in, in_json, in_words, printable, say
from sketchwise.core.errors import UsageError
from sketchwise.core.results import Failure
from sketchwise.core.sketches import Sketches
from sketchwise.formats.table import Format

if TYPE_CHECKING:
    from sketchwise.geometry.tidying import Tidied


def command(
    inputs: Inputs,
    out: Annotated[
        Path | None,
        typer.Option("--out", "--output", "-o", metavar="OUT", help="A .svg, .dxf, .excalidraw or .png, or a folder."),
    ] = None,
    format: FormatName = None,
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
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Turn a page into clean shapes and arrows, and leave the handwriting as it is."""
    import sketchwise as sw

    check_one_output(as_json, out)
    if format and not out:
        raise UsageError("--format says how to write OUT: give -o too")
    feature = partial(
        sw.tidy, sensitivity=sensitivity, grid=grid, width=width, units=units, ruling=ruling, shapes_only=shapes_only,
        model=model and sw.load_model(model, "classify"),
    )  # fmt: skip
    feature([])  # a wrong option is reported before any input is read
    layout: Layout = in_json if as_json else failures_in if str(out) == "-" else partial(in_words, _summary)
    if out is None:
        print_answers(feature, layout, inputs, workers, scheduler)
        return
    from sketchwise.formats.parts import each_batch
    from sketchwise.formats.writing import format_for, write_encoded

    row, left_out = format_for(out, format), 0

    def answers() -> Iterator[Answers]:
        nonlocal left_out
        for batch, strokes in each_batch(partial(_tidied, feature, layout, row), inputs, cluster):
            left_out += strokes
            yield batch

    with cluster_of(workers, scheduler) as cluster:
        written = write_encoded(printing(answers()), out, row, inputs)
    remark = f"; left out {counted(left_out, 'stroke')} of other ink" if shapes_only else ""
    say(f"Wrote {counted(written.count, 'page')} to {out}{remark}")
    if written.errors:
        raise typer.Exit(1)


def _tidied(feature: Feature, layout: Layout, row: Format, batch: Sketches) -> tuple[Answers, int]:
    """Return a batch's answers, and how many strokes its pages leave out."""
    from sketchwise.formats.encoding import encode_pages

    results = feature(batch)
    pages = [result if isinstance(result, Failure) else result.page for result in results]
    left_out = sum(result.left_out for result in results if not isinstance(result, Failure))
    return Answers(layout(results), encode_pages(pages, row)), left_out


def _summary(result: "Tidied") -> str:
    kinds = Counter(shape.kind for shape in result.shapes).most_common()
    shapes = ", ".join(counted(count, kind) for kind, count in kinds) or "no shapes"
    return f"{printable(result.id)}: {shapes}; {counted(len(result.untouched), 'stroke')} left as drawn"
