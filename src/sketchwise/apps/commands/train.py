"""`sketchwise train`."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from sketchwise.apps import training_options as shared
from sketchwise.apps.options import AsJson, Seed
from sketchwise.apps.scores import score_lines
from sketchwise.apps.terminal import print_json, printable, say
from sketchwise.recognition.methods import METHODS


@shared.with_training_options
def command(
    data: shared.Data,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The model folder to make.")],
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Default: chosen by the amount of data. {', '.join(METHODS)}.")
    ] = None,
    valid: Annotated[Path | None, typer.Option(metavar="DATA", help="Score on these, and learn from all DATA.")] = None,
    hold_out: Annotated[
        float | None, typer.Option(metavar="SHARE", help="How much of each class to score on. Default: 0.1.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model that is in DIR.")] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
    **training: Any,
) -> None:
    """Learn a model from labelled sketches. If it is interrupted, the same command goes on from where it was."""
    import sketchwise as sw
    from sketchwise.learning.options import checked_options
    from sketchwise.recognition.model import check_free

    options = shared.given(seed=seed or None, hold_out=hold_out, **training)
    checked_options(method, options)
    check_free(out, overwrite)
    shared.check_writable(out.resolve().parent)
    checkpoints = out.resolve().with_name(f".{out.resolve().name}.sketchwise-checkpoints")
    reader = shared.Reader()
    sketches = sw.Sketches.join(reader.batches(data))
    held = None if valid is None else sw.Sketches.join(reader.batches([valid]))
    model = sw.train(sketches, method, valid=held, checkpoints=checkpoints, **options)
    call = shared.command_line("train", data, shared.given(out=out, method=model.method, valid=valid) | options)
    replace(model, command=call).save(out, overwrite)
    shutil.rmtree(checkpoints, ignore_errors=True)

    if as_json:
        facts = {"labels": model.labels, "accuracy": dict(model.accuracy), "training": dict(model.training)}
        print_json([{"model": str(out), "method": model.method, **facts}])
    else:
        kinds = f", {len(model.labels):,} labels" * bool(model.labels)
        print(f"saved {printable(out)}: {model.method}{kinds}, from {len(sketches):,} sketches")
        if model.accuracy:
            print("\n".join(score_lines(model.accuracy)))
    if not model.accuracy and model.job == "classify":
        say("its accuracy is not known, as nothing was held out: add more examples, or score it with evaluate --model")
    elif model.job == "classify" and (rare := sorted(set(model.labels) - set(model.accuracy.get("per_class", ())))):
        say(f"learnt but not scored, for want of examples: {', '.join(rare[:5])}{', ...' * (len(rare) > 5)}")
    reader.finish()
