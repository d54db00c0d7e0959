"""`sketchwise convert`."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps.answering import check_one_output, cluster_of
from sketchwise.apps.options import AsJson, FormatName, Inputs, Scheduler, Workers
from sketchwise.apps.terminal import counted, print_json, say
from sketchwise.core.errors import UsageError


def command(
    inputs: Inputs,
    out: Annotated[str, typer.Argument(metavar="OUT", help="A file, a folder, or - for ndjson on standard output.")],
    simplify: Annotated[
        bool, typer.Option("--simplify", help="Scale to 0..255 and drop needless points, as Quick, Draw! does.")
    ] = False,
    format: FormatName = None,
    as_json: AsJson = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Write sketches in another format, chosen by OUT's suffix."""
    from sketchwise.formats.writing import convert

    check_one_output(as_json, out)
    if _ends_the_list(Path(out), inputs):
        raise UsageError(f"{out} looks like the last input, with OUT forgotten. If it is OUT, remove it first")
    with cluster_of(workers, scheduler) as cluster:
        written = convert(*inputs, out=out, simplify=simplify, format=format, cluster=cluster)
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
