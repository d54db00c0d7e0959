"""`sketchwise train`."""

import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from sketchwise.apps import training_options as shared
from sketchwise.apps.options import AsJson, Seed
from sketchwise.apps.scores import score_lines
from sketchwise.apps.terminal import print_json, printable, say
from sketchwise.core.errors import SketchwiseError, UsageError
from sketchwise.recognition.methods import METHODS

LEADERS_TURN = 10.0  # seconds that another process of torchrun's gives process 0 to report a fault, and end them all


@shared.with_training_options
def command(
    data: shared.Data,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The model folder to make.")],
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Default: chosen by the amount of data. {', '.join(METHODS)}.")
    ] = None,
    valid: Annotated[Path | None, typer.Option(metavar="DATA", help="Score on these, and learn from all DATA.")] = None,
    hold_out: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="How much of each class to score on. Default: 0.1. few-shot scores on all."),
    ] = None,
    per_class: Annotated[
        int | None, typer.Option(metavar="N", help="Take only so many of each class, at random.")
    ] = None,
    memory: Annotated[
        int | None,
        typer.Option(
            metavar="MB",
            help="Stream sketches that would take more. Default: 250. A method that cannot stream stops at 2000.",
        ),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the model that is in DIR.")] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
    **training: Any,
) -> None:
    """Learn a model from labelled sketches. If it is interrupted, the same command goes on from where it was."""
    import sketchwise as sw
    from sketchwise.learning.options import checked_options
    from sketchwise.learning.team import joined, team
    from sketchwise.recognition.model import check_free

    options = shared.given(seed=seed or None, hold_out=hold_out, **training)
    checkpoints = out.resolve().with_name(f".{out.resolve().name}.sketchwise-checkpoints")
    learnt, reader = shared.Reader(), shared.Reader()
    try:
        with joined() as own:
            checked_options(method, options)
            if own.size > 1 and Path("-") in (*data, valid):
                raise UsageError("every process reads all the data, so under torchrun it cannot be standard input")
            if own.rank == 0:
                check_free(out, overwrite)
                shared.check_writable(out.resolve().parent)
            held = None if valid is None else reader.batches([valid])
            options |= shared.given(per_class=per_class, memory=memory)
            model = sw.train(learnt.batches(data), method, valid=held, checkpoints=checkpoints, **options)
    except (SketchwiseError, OSError):
        time.sleep(LEADERS_TURN if team().rank else 0)
        raise
    if own.rank:
        return
    call = shared.command_line("train", data, shared.given(out=out, method=model.method, valid=valid) | options)
    replace(model, command=call).save(out, overwrite)
    shutil.rmtree(checkpoints, ignore_errors=True)

    if as_json:
        facts = {"labels": model.labels, "accuracy": dict(model.accuracy), "training": dict(model.training)}
        print_json([{"model": str(out), "method": model.method, **facts}])
    else:
        kinds = f", {len(model.labels):,} labels" * bool(model.labels)
        sample = f"at most {per_class:,} a class of " if per_class else ""
        print(f"saved {printable(out)}: {model.method}{kinds}, from {sample}{learnt.count:,} sketches")
        if model.accuracy:
            print("\n".join(score_lines(model.accuracy)))
    if not model.accuracy and model.job == "classify":
        say("its accuracy is not known, as nothing was held out: add more examples, or score it with evaluate --model")
    elif model.job == "classify" and (rare := sorted(set(model.labels) - set(model.accuracy.get("per_class", ())))):
        say(f"learnt but not scored, for want of examples: {', '.join(rare[:5])}{', ...' * (len(rare) > 5)}")
    learnt.finish()
    reader.finish()
