"""`sketchwise convert`."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps.options import AsJson, Inputs
from sketchwise.apps.terminal import print_json, say
from sketchwise.core.errors import UsageError
from sketchwise.formats.table import WRITTEN


def command(
    inputs: Inputs,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A file, a folder, or - for ndjson on standard output.")],
    simplify: Annotated[
        bool, typer.Option("--simplify", help="Scale to 0..255 and drop needless points, as Quick, Draw! does.")
    ] = False,
    format: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"If OUT has no suffix to say it: {', '.join(WRITTEN)}.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write sketches in another format, chosen by OUT's suffix."""
    from sketchwise.formats.writing import convert

    if as_json and str(out) == "-":
        raise UsageError("--json and the sketches cannot both go to standard output")
    written = convert(*inputs, out=out, simplify=simplify, format=format)
    if as_json:
        print_json([written.to_json()])
    elif str(out) != "-":
        say(f"Wrote {written.count:,} sketch{'es' * (written.count != 1)} to {'the folder ' * out.is_dir()}{out}")
    if written.errors:
        raise typer.Exit(1)
