"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Inputs = Annotated[
    list[Path],
    typer.Argument(metavar="INPUT...", help="Files, folders, zip archives, or - for ndjson on standard input."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one line a result, and nothing else.")]
ModelFolder = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model folder made by train. Default: the shipped one.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed for whatever is random.")]
