"""`sketchwise evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps import training_options as shared
from sketchwise.apps.options import AsJson, ModelFolder
from sketchwise.apps.scores import score_lines
from sketchwise.apps.terminal import print_json


def command(
    data: shared.Data,
    model: ModelFolder = None,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A classifier to train and compare (give several), or a segmenting method."),
    ] = None,
    params: Annotated[Path | None, typer.Option(metavar="FILE", help="Segmenting parameters written by tune.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a model, or train and compare methods, on sketches labelled with classes, pieces or parts."""
    import sketchwise as sw

    reader = shared.Reader()
    score = sw.evaluate(reader.batches(data), model, method=method or (), params=params)
    if as_json:
        print_json([score.to_json()])
    else:
        print("\n".join(score_lines(score.to_json())))
    reader.finish()
