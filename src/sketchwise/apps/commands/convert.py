"""`sketchwise convert`."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps.options import AsJson, Inputs
from sketchwise.apps.terminal import counted, print_json, say
from sketchwise.core.errors import UsageError
from sketchwise.formats.table import WRITTEN


def command(
    inputs: Inputs,
    out: Annotated[str, typer.Argument(metavar="OUT", help="A file, a folder, or - for ndjson on standard output.")],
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

    if as_json and out == "-":
        raise UsageError("--json and the sketches cannot both go to standard output")
    if _ends_the_list(Path(out), inputs):
        raise UsageError(f"{out} looks like the last input, with OUT forgotten. If it is OUT, remove it first")
    written = convert(*inputs, out=out, simplify=simplify, format=format)
    if as_json:
        print_json([written.to_json()])
    elif out != "-":
        place = f"the folder {out}" if written.path.is_dir() else out
        say(f"Wrote {counted(written.count, 'sketch')} to {place}")
    if written.errors:
        raise typer.Exit(1)


def _ends_the_list(out: Path, inputs: list[Path]) -> bool:
    """Whether the arguments are what a shell makes of `convert *.ndjson`, which would replace the last file."""
    alike = all((path.parent, path.suffix) == (out.parent, out.suffix) for path in inputs)
    return len(inputs) > 1 and alike and out.is_file() and all(p.name.casefold() < out.name.casefold() for p in inputs)
