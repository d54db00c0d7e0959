"""`write` and `convert`, and the output of every command that writes sketches or pages."""

import io
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sketchwise.core.errors import InputError, NoInkError, UsageError
from sketchwise.core.results import Failure, as_batch
from sketchwise.core.shapes import Page
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.finding import name_of
from sketchwise.formats.flattening import flattened
from sketchwise.formats.outputs import Output, names_folder
from sketchwise.formats.reading import AnyPath, stream
from sketchwise.formats.table import Format, format_to_write

log = logging.getLogger(__name__)
BATCH_SIZE = 1024
T = TypeVar("T")


@dataclass(frozen=True)
class Written:
    """What was written."""

    path: Path  # a file, or a folder of them
    count: int
    errors: tuple[str, ...]  # one for each row or file that could not be read, and is not in the output

    def to_json(self) -> dict[str, Any]:
        return {"path": name_of(self.path), "count": self.count, "errors": list(self.errors)}


def convert(*inputs: AnyPath, out: AnyPath, simplify: bool = False, format: str | None = None) -> Written:
    """Write the sketches of files, folders and archives in another format, as `write` does, in flat memory.

    `simplify` asks for Quick, Draw!'s normalisation; without it the coordinates are kept.
    """
    batches = stream(*inputs)
    if simplify:
        from sketchwise.core.simplify import simplified

        batches = map(simplified, batches)
    return write(batches, out, format, inputs=inputs)


def write(
    sketches: Sketch | Iterable[Sketch | Sketches],
    path: AnyPath,
    format: str | None = None,
    *,
    inputs: Iterable[AnyPath] = (),
) -> Written:
    """Write one sketch, many, or a stream of batches, in the format named or else that of the path's suffix.

    If the format holds one sketch and there are many, `path` is a folder that mirrors `inputs`, the paths that were
    read. Sketches with an `error` are logged and left out; then a file that exists already is not replaced.
    """
    row, output = _format_for(path, format), Output(path, list(inputs))
    lost: set[str] = set()

    def sound() -> Iterator[Sketches]:
        for batch in _batches(sketches):
            for error in batch.errors:
                log.error("error: %s", error)
            if any(admitted := [output.admit(info) for info in batch.infos]):
                batch = batch if all(admitted) else batch[np.array(admitted)]
                lost.update(_traits_of(batch).difference(row.keeps))
                yield batch

    if row.holds_one:
        pages = (Page.as_drawn(sketch) for batch in sound() for sketch in batch)
        _write_files(_rendered(pages, row), output, row.suffixes[0], _is_folder(path))
    else:
        _write_batches(sound(), output, row)
    if lost:
        log.warning("note: %s: left out what %s cannot hold: %s", path, row.name, ", ".join(sorted(lost)))
    return _written(output)


def write_pages(
    pages: Iterable[Page | Failure], path: AnyPath, format: str | None = None, *, inputs: Iterable[AnyPath] = ()
) -> Written:
    """`write` for pages of shapes. A format that has no shapes gets them as strokes. Failures are not logged."""
    row, output = _format_for(path, format), Output(path, list(inputs))
    pages = pages if row.draws else _without_blanks(pages, row)
    sound = (page for page in pages if output.admit(_info_of(page)) and not isinstance(page, Failure))
    if row.holds_one:
        _write_files(_rendered(sound, row), output, row.suffixes[0], _is_folder(path))
    else:
        _write_batches(_batches(map(flattened, sound)), output, row)
    return _written(output)


def write_each(
    contents: Iterable[tuple[Sketch, bytes] | Failure], path: AnyPath, suffix: str, *, inputs: Iterable[AnyPath] = ()
) -> Written:
    """`write` for callers that make each sketch's bytes themselves. `suffix`, such as ".svg", names their kind."""
    output = Output(path, list(inputs))
    if output.path.suffix.lower() not in ("", suffix) and not _is_folder(path):
        raise UsageError(f"{path} should be a {suffix} file or a folder")
    sound = (item for item in contents if output.admit(_info_of(item)) and not isinstance(item, Failure))
    _write_files(((sketch.info, content) for sketch, content in sound), output, suffix, _is_folder(path))
    return _written(output)


def _without_blanks(pages: Iterable[Page | Failure], row: Format) -> Iterator[Page | Failure]:
    """A sketch has at least one stroke, so a page that shows nothing cannot be stored as one."""
    blank = kept = 0
    for page in pages:
        if isinstance(page, Failure) or page.shapes or page.untouched:
            kept += 1
            yield page
        else:
            blank += 1
            log.warning("note: %s: left out, since it has no shapes", page.sketch.id or "a page")
    if blank and not kept:
        raise NoInkError(f"no ink to write: no page has shapes, and {row.name} cannot hold a blank page")


def _format_for(path: AnyPath, name: str | None) -> Format:
    return format_to_write("-", name or "ndjson") if str(path) == "-" else format_to_write(Path(path).name, name)


def _is_folder(path: AnyPath) -> bool:
    """Whether a path is meant as a folder even for one sketch."""
    return str(path) != "-" and (names_folder(path) or not Path(path).suffix)


def _info_of(item: Page | Failure | tuple[Sketch, bytes]) -> Info:
    if isinstance(item, Failure):
        return Info(item.id, error=item.error)
    return item[0].info if isinstance(item, tuple) else item.sketch.info


def _batches(sketches: Sketch | Iterable[Sketch | Sketches]) -> Iterator[Sketches]:
    parts = [as_batch(sketches)] if isinstance(sketches, Sketch | Sketches | str) else sketches
    for are_batches, run in groupby(parts, lambda part: isinstance(part, Sketches)):
        if are_batches:
            yield from (batch for part in run for batch in as_batch(part).batches(BATCH_SIZE))
        else:
            while batch := Sketches(islice(run, BATCH_SIZE // 16)):  # type: ignore[arg-type]
                yield batch


def _traits_of(batch: Sketches) -> set[str]:
    # A picture's colours and widths were never asked for, and it is not traced just to say that they are lost.
    ink = None if any(info.picture for info in batch.infos) else batch.ink
    columns = {"time": ink.times, "pressure": ink.pressures, "colour": ink.colors, "width": ink.widths} if ink else {}
    facts = {"label": "label", "size": "mm_per_unit", "fields": "fields"}
    return {trait for trait, column in columns.items() if column is not None} | {
        trait for trait, name in facts.items() if any(getattr(info, name) for info in batch.infos)
    }


def _rendered(pages: Iterable[Page], row: Format) -> Iterator[tuple[Info, bytes]]:
    for page in pages:
        row.writing.write_page(page, content := io.BytesIO())
        yield page.sketch.info, content.getvalue()


def _write_batches(batches: Iterator[Sketches], output: Output, row: Format) -> None:
    first = _started(batches, 1, output)
    with output.file() as file:
        row.writing.write(chain(first, batches), file)


def _write_files(contents: Iterator[tuple[Info, bytes]], output: Output, suffix: str, as_folder: bool) -> None:
    first = _started(contents, 2, output)
    if len(first) == 1 and not as_folder:
        with output.file() as file:
            file.write(first[0][1])
        return
    with output.folder() as folder:
        for info, content in chain(first, contents):
            place = folder / output.place_of(info, suffix)
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_bytes(content)


def _started(items: Iterator[T], count: int, output: Output) -> list[T]:
    """Return the first few items. With none, the output is not touched."""
    if not (first := list(islice(items, count))):
        raise InputError(f"{output.path} was not written: there are no sketches to put in it")
    return first


def _written(output: Output) -> Written:
    return Written(output.path, output.count, tuple(output.errors))
