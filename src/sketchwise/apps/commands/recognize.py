import csv
import io
import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from sketchwise.apps.answering import print_answers
from sketchwise.apps.names import names_in
from sketchwise.apps.options import AsJson, Inputs, ModelFolder, Scheduler, Workers
from sketchwise.apps.terminal import Layout, Printed, failures_in, in_json, in_words, printable
from sketchwise.core.errors import UsageError
from sketchwise.core.results import Failure

if TYPE_CHECKING:
    from sketchwise.recognition.classify import Recognition

BAR_WIDTH = 24


def command(
    inputs: Inputs,
    model: ModelFolder = None,
    top: Annotated[int, typer.Option(min=1, help="How many guesses to give.")] = 5,
    labels: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Choose among these labels only.")] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print a table with one row a sketch.")] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Name each sketch."""
    import sketchwise as sw

    if as_json and as_csv:
        raise UsageError("choose either --json or --csv")
    classifier = sw.load_model(model, "classify")
    choice = names_in(labels)
    sw.recognize([], classifier, labels=choice)  # a wrong label is reported before any input is read
    layout: Layout = partial(in_words, partial(_described, "█" if sys.stdout.encoding == "utf-8" else "#"))
    if as_csv:
        layout = partial(_in_csv, columns := min(top, len(choice or classifier.labels)))
        ranks = ["", *(f"_{rank}" for rank in range(2, columns + 1))]
        print("id", *(name + rank for rank in ranks for name in ("label", "confidence")), "unsure", "error", sep=",")
    feature = partial(sw.recognize, model=classifier, top=top, labels=choice)
    print_answers(feature, in_json if as_json else layout, inputs, workers, scheduler)


def _described(block: str, result: "Recognition") -> str:
    names = [printable(guess.label) for guess in result.guesses]
    lines, width = [f"{printable(result.id)}: {'unsure' if result.unsure else names[0]}"], max(map(len, names))
    for name, (_, confidence) in zip(names, result.guesses, strict=True):
        lines.append(f"  {name:<{width}} {confidence:>6.1%}  {block * round(BAR_WIDTH * confidence)}".rstrip())
    return "\n".join(lines)


def _in_csv(top: int, results: Sequence["Recognition | Failure"]) -> Printed:
    table = csv.writer(text := io.StringIO(), lineterminator="\n")
    for result in results:
        if isinstance(result, Failure):
            table.writerow([_cell(result.id), *[""] * (2 * top + 1), _cell(result.error)])
        else:
            guesses = [cell for label, confidence in result.guesses for cell in (_cell(label), confidence)]
            padding = [""] * (2 * top - len(guesses))
            table.writerow([_cell(result.id), *guesses, *padding, str(result.unsure).lower(), ""])
    return [text.getvalue(), *failures_in(results)]


def _cell(text: str | None) -> str:
    """Keep text as text: a spreadsheet would run a cell that starts like a formula."""
    text = printable(text or "")
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
