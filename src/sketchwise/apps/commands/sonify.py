"""`sketchwise sonify`."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps.answering import check_one_output
from sketchwise.apps.options import AsJson, Inputs
from sketchwise.apps.terminal import counted, print_json, say


def command(
    inputs: Inputs,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.wav", help="A file, or for many sounds a folder.")],
    seconds: Annotated[float, typer.Option(help="How long each sound lasts.")] = 3.0,
    mean: Annotated[bool, typer.Option("--mean", help="Play each class's mean: all its sketches at once.")] = False,
    label: Annotated[str | None, typer.Option(metavar="NAME", help="Only the sketches with this label.")] = None,
    as_json: AsJson = False,
) -> None:
    """Play a sketch from left to right: height is pitch, and ink is loudness."""
    from sketchwise.collection.playing import write_sounds

    check_one_output(as_json, out)
    written = write_sounds(inputs, out, seconds, mean, label)
    if as_json:
        print_json([written.to_json()])
    elif str(out) != "-":
        say(f"Wrote {counted(written.count, 'sound')} to {out}")
    if written.errors:
        raise typer.Exit(1)
