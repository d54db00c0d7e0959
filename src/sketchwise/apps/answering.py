"""What the commands that answer sketch by sketch share: running a feature over the input, printing, and `-o`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import typer

from sketchwise.apps.terminal import Layout, Printed, counted, print_out, say
from sketchwise.core.errors import UsageError
from sketchwise.core.results import Failure
from sketchwise.core.sketches import Sketches

if TYPE_CHECKING:
    from sketchwise.core.spreading import Workers
    from sketchwise.formats.encoding import Encoded

Feature = Callable[[Sketches], Any]  # gives a result or a failure for each sketch


class Answers(NamedTuple):
    """What one batch adds to the terminal and to the output file. It is made by whoever has the batch."""

    printed: Printed
    encoded: "Encoded"


def cluster_of(workers: int | None, scheduler: str | None) -> AbstractContextManager["Workers | None"]:
    """Return the cluster that the options ask for, if any. Set the exit status after leaving it: the run is over."""
    if workers is None and scheduler is None:
        return nullcontext()
    from sketchwise.batch.cluster import Cluster

    return Cluster(workers, scheduler=scheduler)


def print_answers(
    feature: Feature, layout: Layout, inputs: list[Path], workers: int | None, scheduler: str | None
) -> None:
    """Print results as they come, then exit with status 1 if any was a failure."""
    from sketchwise.formats.parts import each_batch

    with cluster_of(workers, scheduler) as cluster:
        failures = sum(map(print_out, each_batch(partial(_printed, feature, layout), inputs, cluster)))
    if failures:
        raise typer.Exit(1)


def draw_answers(
    feature: Feature, layout: Layout, inputs: list[Path], workers: int | None, scheduler: str | None, out: Path,
    also_read: Sequence[Path] = (),
) -> None:  # fmt: skip
    """`print_answers`, and an SVG of each result."""
    from sketchwise.formats.parts import each_batch
    from sketchwise.formats.writing import write_encoded

    with cluster_of(workers, scheduler) as cluster:
        answers = each_batch(partial(_drawn, feature, layout), inputs, cluster)
        written = write_encoded(printing(answers), out, ".svg", [*inputs, *also_read])
    say(f"Wrote {counted(written.count, 'drawing')} to {written.path}")
    if written.errors:
        raise typer.Exit(1)


def printing(batches: Iterable[Answers]) -> Iterator["Encoded"]:
    for printed, encoded in batches:
        print_out(printed)
        yield encoded


def check_one_output(as_json: bool, out: Path | str | None) -> None:
    if as_json and str(out) == "-":
        raise UsageError("--json and OUT cannot both go to standard output")


def _printed(feature: Feature, layout: Layout, batch: Sketches) -> Printed:
    return layout(feature(batch))


def _drawn(feature: Feature, layout: Layout, batch: Sketches) -> Answers:
    from sketchwise.formats.encoding import encode_files

    results = feature(batch)
    files = [r if isinstance(r, Failure) else (r.sketch, r.to_svg().encode()) for r in results]
    return Answers(layout(results), encode_files(files))
