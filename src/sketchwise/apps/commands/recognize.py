import csv
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from sketchwise.apps.names import names_in
from sketchwise.apps.options import AsJson, Inputs, ModelFolder
from sketchwise.apps.terminal import print_results, printable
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
) -> None:
    """Name each sketch."""
    import sketchwise as sw

    if as_json and as_csv:
        raise UsageError("choose either --json or --csv")
    classifier = sw.load_model(model, "classify")
    choice = names_in(labels)
    sw.recognize([], classifier, labels=choice)  # a wrong label is reported before any input is read
    batches: Iterable[list[Recognition | Failure]]
    batches = (sw.recognize(batch, classifier, top=top, labels=choice) for batch in sw.stream(*inputs))
    show: Callable[[Recognition], None] = _show
    if as_csv:
        batches, show = _written_as_csv(batches, min(top, len(choice or classifier.labels))), lambda result: None
    print_results(batches, as_json, show)


def _show(result: "Recognition") -> None:
    names = [printable(guess.label) for guess in result.guesses]
    lines, width = [f"{printable(result.id)}: {'unsure' if result.unsure else names[0]}"], max(map(len, names))
    block = "█" if sys.stdout.encoding == "utf-8" else "#"
    for name, (_, confidence) in zip(names, result.guesses, strict=True):
        lines.append(f"  {name:<{width}} {confidence:>6.1%}  {block * round(BAR_WIDTH * confidence)}".rstrip())
    print("\n".join(lines))


def _written_as_csv(
    batches: Iterable[list["Recognition | Failure"]], top: int
) -> Iterator[list["Recognition | Failure"]]:
    table = csv.writer(sys.stdout, lineterminator="\n")
    ranks = ["", *(f"_{rank}" for rank in range(2, top + 1))]
    table.writerow(["id", *(name + rank for rank in ranks for name in ("label", "confidence")), "unsure", "error"])
    for results in batches:
        for result in results:
            if isinstance(result, Failure):
                table.writerow([_cell(result.id), *[""] * (2 * top + 1), _cell(result.error)])
            else:
                guesses = [cell for label, confidence in result.guesses for cell in (_cell(label), confidence)]
                padding = [""] * (2 * top - len(guesses))
                table.writerow([_cell(result.id), *guesses, *padding, str(result.unsure).lower(), ""])
        yield results


def _cell(text: str | None) -> str:
    """Keep text as text: a spreadsheet would run a cell that starts like a formula."""
    text = printable(text or "")
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
