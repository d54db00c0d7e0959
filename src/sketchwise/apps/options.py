"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.formats.table import WRITTEN

Inputs = Annotated[
    list[Path],
    typer.Argument(metavar="INPUT", help="Files, folders, zip archives, or - for ndjson on standard input."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one line a result, and nothing else.")]
ModelFolder = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model folder made by train. Default: the shipped one.")
]
FormatName = Annotated[
    str | None, typer.Option(metavar="NAME", help=f"If OUT has no suffix to say it: {', '.join(WRITTEN)}.")
]
Params = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Segmenting parameters written by tune, or mid-range for untuned.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seed for whatever is random.")]
Workers = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Share the work among N processes here.", rich_help_panel="Cluster"),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Share it among this Dask scheduler's workers.", rich_help_panel="Cluster"),
]
