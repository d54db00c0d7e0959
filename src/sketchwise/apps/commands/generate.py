"""`sketchwise generate`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps.answering import check_one_output
from sketchwise.apps.options import AsJson, FormatName, ModelFolder
from sketchwise.apps.terminal import counted, print_json, say
from sketchwise.core.errors import UsageError

STEPS = 8  # of an interpolation


def command(
    out: Annotated[Path, typer.Option("--out", "-o", help="A file, a folder, or - for ndjson on standard output.")],
    label: Annotated[str | None, typer.Option(metavar="NAME", help="What to draw. Default: anything.")] = None,
    n: Annotated[
        int | None, typer.Option("-n", min=1, help=f"How many. Default: 1, or {STEPS} steps of an interpolation.")
    ] = None,
    model: ModelFolder = None,
    start: Annotated[Path | None, typer.Option(metavar="INPUT", help="A begun drawing to finish.")] = None,
    temperature: Annotated[
        float | None, typer.Option(help="Lower is tidier, higher is wilder. Default: the model's own.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Default: a new one, which the sketches' ids show.")] = None,
    reconstruct: Annotated[
        Path | None, typer.Option(metavar="INPUT", help="Autoencoders: draw these again, each beside its original.")
    ] = None,
    interpolate: Annotated[
        Path | None, typer.Option(metavar="INPUT", help="Autoencoders: turn each of these into the next.")
    ] = None,
    sheet: Annotated[bool, typer.Option("--sheet", help="Write them all as one PNG.")] = False,
    format: FormatName = None,
    as_json: AsJson = False,
) -> None:
    """Draw new sketches, or finish a begun one."""
    import sketchwise as sw
    from sketchwise.collection.sheets import write_sheet
    from sketchwise.formats.writing import Written
    from sketchwise.recognition import generating

    inputs = [path for path in (start, reconstruct, interpolate) if path]
    if len(inputs) > 1:
        raise UsageError("choose one of --start, --reconstruct and --interpolate")
    check_one_output(as_json, out)
    if sheet and format not in (None, "png"):
        raise UsageError(f"a sheet is a PNG, so it cannot have --format {format}")
    given = sw.read(*inputs) if inputs else sw.Sketches()
    batches: Iterable[sw.Sketches]
    if reconstruct or interpolate:
        if label or temperature is not None:
            raise UsageError("--label and --temperature are for new sketches, not --reconstruct or --interpolate")
        made = (
            generating.reconstruct(given[:n], model)
            if reconstruct
            else generating.interpolate(given, model, n or STEPS)
        )
        batches, count = [made], len(made)
    elif len(given) > 1:
        raise UsageError(f"{start} holds {len(given):,} sketches; --start takes one")
    else:
        begun, count = next(iter(given), None), n or 1
        batches = generating.generate_batches(
            label, count, model=model, start=begun, temperature=temperature, seed=seed
        )
    if sheet:
        write_sheet(batches, count, out, columns=(n or STEPS) if interpolate else 10, inputs=inputs)
        written = Written(out, count, ())
    else:
        written = sw.write(batches, out, format, inputs=inputs)
    if as_json:
        print_json([written.to_json()])
    elif str(out) != "-":
        say(f"Wrote {counted(written.count, 'sketch')} to {out}")
