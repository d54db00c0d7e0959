"""`-o` for commands whose results draw themselves."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import typer

from sketchwise.apps.terminal import counted, print_results, say
from sketchwise.core.errors import UsageError
from sketchwise.core.results import Failure, Result
from sketchwise.core.sketch import Sketch
from sketchwise.formats.writing import write_each


class Drawable(Result, Protocol):
    @property
    def sketch(self) -> Sketch: ...

    def to_svg(self) -> str: ...


def draw_results(batches: Iterable[Sequence[Drawable | Failure]], out: Path, as_json: bool, inputs: list[Path]) -> None:
    """Write an SVG for each result as it comes, then exit with status 1 if any was a failure."""
    if as_json and str(out) == "-":
        raise UsageError("--json and -o - would both write to standard output")

    def drawings() -> Iterator[tuple[Sketch, bytes] | Failure]:
        for results in batches:
            with suppress(typer.Exit):  # the status is set once the output is written
                print_results([results], as_json, lambda result: None)
            yield from (r if isinstance(r, Failure) else (r.sketch, r.to_svg().encode()) for r in results)

    written = write_each(drawings(), out, ".svg", inputs=inputs)
    say(f"Wrote {counted(written.count, 'drawing')} to {written.path}")
    if written.errors:
        raise typer.Exit(1)
