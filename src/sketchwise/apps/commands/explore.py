"""`sketchwise explore`."""

from pathlib import Path
from typing import Annotated

import typer

from sketchwise.apps.answering import cluster_of
from sketchwise.apps.options import AsJson, Inputs, ModelFolder, Scheduler, Seed, Workers
from sketchwise.apps.terminal import counted, print_json, say


def command(
    inputs: Inputs,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="A new folder, or an earlier report.")],
    no_labels: Annotated[bool, typer.Option("--no-labels", help="Ignore labels: the folders are not classes.")] = False,
    per_class: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Study only so many of each class, drawn at random.")
    ] = None,
    model: ModelFolder = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Write a report on a collection: means, clusters, sounds, a map, likely wrong labels and near duplicates."""
    import sketchwise as sw
    from sketchwise.collection.report import INDEX, check_free
    from sketchwise.formats.finding import name_of

    check_free(out)
    recogniser = sw.load_model(model, "classify")
    with cluster_of(workers, scheduler) as cluster:
        found = sw.explore(
            sw.stream(*inputs), labels=not no_labels, model=recogniser, seed=seed, per_class=per_class, cluster=cluster
        )
        for error in found.errors:
            say(f"error: {error}")
        if len(found.classes) == 1 and found.classes[0].label is not None:
            say(f"note: all are taken for one class, {found.classes[0].label!r}; if they are not, pass --no-labels")
        found.save(out, ", ".join(name_of(path.resolve().name) for path in inputs[:3] if str(path) != "-"))
    if as_json:
        print_json([found.to_json()])
    else:
        sample = f" of {found.sampled_from:,}" if found.sampled_from else ""
        say(f"Explored {counted(found.count, 'sketch')}{sample}: open {out / INDEX}")
    if found.errors:
        raise typer.Exit(1)
