"""`sketchwise export`."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps.options import AsJson, ModelFolder
from sketchwise.apps.terminal import print_json, say


def command(
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.onnx", help="The file to write.")],
    model: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """Write one ONNX file that recognises pen points in a browser or on a phone."""
    from sketchwise.recognition.portable.exporting import export

    size = export(out, model).stat().st_size
    if as_json:
        print_json([{"out": str(out).encode(errors="backslashreplace").decode(), "bytes": size}])
    else:
        say(f"Wrote {out} ({size / 1e6:.1f} MB)")
