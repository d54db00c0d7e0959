"""`sketchwise evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sketchwise.apps import training_options as shared
from sketchwise.apps.answering import cluster_of
from sketchwise.apps.options import AsJson, ModelFolder, Params, Scheduler, Seed, Workers
from sketchwise.apps.scores import score_lines
from sketchwise.apps.terminal import print_json


def _protocol(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel="Comparing methods", show_default=False)


@shared.with_training_options
def command(
    data: shared.Data,
    model: ModelFolder = None,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A classifier to train and compare (give several), or a segmenting method."),
    ] = None,
    params: Params = None,
    folds: Annotated[int | None, _protocol("N", "Train on all folds but one, in turn. Default: 4.")] = None,
    fold: Annotated[list[int] | None, _protocol("N", "Run only this fold, counted from 0 (give several).")] = None,
    test: Annotated[Path | None, _protocol("DATA", "Train on all DATA and score on these, in place of folds.")] = None,
    per_class: Annotated[int | None, _protocol("N", "Train on only so many of each class.")] = None,
    group_by: Annotated[
        str | None, _protocol("FIELD", "Keep sketches that share it, such as writer, in one fold.")
    ] = None,
    out: Annotated[Path | None, _protocol("DIR", "Write the table, JSON and plots here.", "--out", "-o")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    **training: Any,
) -> None:
    """Score a model, or train and compare methods, on sketches labelled with classes, pieces or parts."""
    import sketchwise as sw

    if out is not None:
        shared.check_writable(out.resolve())
    reader = shared.Reader()
    protocol = shared.given(
        folds=folds, fold=fold or None, test=test and reader.batches([test]), per_class=per_class, group_by=group_by,
        out=out, seed=seed or None, **training,
    )  # fmt: skip
    with cluster_of(workers, scheduler) as cluster:
        score = sw.evaluate(
            reader.batches(data), model, method=method or (), params=params, cluster=cluster, **protocol
        )
    if as_json:
        print_json([score.to_json()])
    else:
        print("\n".join(score_lines(score.to_json())))
    reader.finish()
