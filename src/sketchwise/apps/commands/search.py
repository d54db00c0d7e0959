"""`sketchwise search`."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sketchwise.apps.options import AsJson, ModelFolder
from sketchwise.apps.terminal import in_json, in_words, print_out, printable
from sketchwise.core.errors import UsageError
from sketchwise.core.results import Failure

if TYPE_CHECKING:
    from sketchwise.recognition.searching import Matches


def command(
    queries: Annotated[list[Path], typer.Argument(metavar="QUERY", help="Sketches, or photos of sketches.")],
    data: Annotated[list[Path], typer.Option("--in", metavar="DATA", help="The collection. May be given again.")],
    top: Annotated[int, typer.Option(min=1, help="How many matches to give.")] = 10,
    model: ModelFolder = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Also draw each query, with its matches beside it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find the sketches that look most like the query. The collection's embeddings are cached."""
    import sketchwise as sw
    from sketchwise.recognition.indexing import index_of_files
    from sketchwise.recognition.searching import matched_sketches

    if Path("-") in data and (sheet or Path("-") in queries):
        raise UsageError("standard input can be read only once: give the collection as a file")
    recogniser = sw.load_model(model, "classify")
    index = index_of_files(data, recogniser)
    asked = list(sw.stream(*queries)) if sheet else sw.stream(*queries)
    batches: Iterable[list[Matches | Failure]] = (sw.search(batch, index, top=top, model=recogniser) for batch in asked)
    if sheet:
        from sketchwise.collection.sheets import write_sheet

        batches = list(batches)
        if found := [result for batch in batches for result in batch if not isinstance(result, Failure)]:
            matched = matched_sketches(found, data).batches(each := len(found[0].matches))
            sound = (query for batch in asked for query in batch if not query.error)
            rows = (sw.Sketches([query, *matches]) for query, matches in zip(sound, matched, strict=True))
            write_sheet(rows, len(found) * (each + 1), sheet, each + 1, [*queries, *data])
    failures = sum(map(print_out, map(in_json if as_json else partial(in_words, _listed), batches)))
    if failures or index.errors:
        raise typer.Exit(1)


def _listed(result: "Matches") -> str:
    labels = [printable(match.label or "") for match in result.matches]
    lines, width = [f"{printable(result.id)}:"], max(map(len, labels))
    for label, match in zip(labels, result.matches, strict=True):
        lines.append(f"  {match.similarity:.3f}  {label:<{width}}  {printable(match.id)}")
    return "\n".join(lines)
