"""`write` and `convert`, and the output of every command that writes sketches or pages."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.results import Failure, batches_of
from sketchwise.core.shapes import Page
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers
from sketchwise.formats.encoding import Encoded, all_blank, encode_files, encode_pages, encode_sketches
from sketchwise.formats.finding import name_of
from sketchwise.formats.outputs import Output, names_folder
from sketchwise.formats.parts import each_batch
from sketchwise.formats.reading import AnyPath
from sketchwise.formats.table import Format, format_to_write

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Written:
    """What was written."""

    path: Path  # a file, or a folder of them
    count: int
    errors: tuple[str, ...]  # one for each row or file that could not be read, and is not in the output

    def to_json(self) -> dict[str, Any]:
        return {"path": name_of(self.path), "count": self.count, "errors": list(self.errors)}


def convert(
    *inputs: AnyPath, out: AnyPath, simplify: bool = False, format: str | None = None, cluster: Workers | None = None
) -> Written:
    """Write the sketches of files, folders and archives in another format, as `write` does, in flat memory.

    `simplify` asks for Quick, Draw!'s normalisation; without it the coordinates are kept.
    """
    row = format_for(out, format)
    batches = each_batch(partial(_converted, row, simplify), inputs, cluster)
    return write_encoded(_with_errors_logged(batches), out, row, inputs)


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
    row = format_for(path, format)
    batches = (encode_sketches(batch, row) for batch in batches_of(sketches))
    return write_encoded(_with_errors_logged(batches), path, row, inputs)


def write_pages(
    pages: Iterable[Page | Failure], path: AnyPath, format: str | None = None, *, inputs: Iterable[AnyPath] = ()
) -> Written:
    """`write` for pages of shapes. A format that has no shapes gets them as strokes. Failures are not logged."""
    row = format_for(path, format)
    return write_encoded((encode_pages([page], row) for page in pages), path, row, inputs)


def write_each(
    contents: Iterable[tuple[Sketch, bytes] | Failure], path: AnyPath, suffix: str, *, inputs: Iterable[AnyPath] = ()
) -> Written:
    """`write` for callers that make each sketch's bytes themselves. `suffix`, such as ".svg", names their kind."""
    return write_encoded((encode_files([content]) for content in contents), path, suffix, inputs)


def write_encoded(batches: Iterable[Encoded], path: AnyPath, kind: Format | str, inputs: Iterable[AnyPath]) -> Written:
    """Write batches that were encoded in a format, or as files with a suffix. A wrong call takes none of them."""
    output, name = Output(path, list(inputs)), kind if isinstance(kind, str) else kind.name
    if isinstance(kind, str) and output.path.suffix.lower() not in ("", kind) and not _is_folder(path):
        raise UsageError(f"{path} should be a {kind} file or a folder")
    lost: set[str] = set()

    def contents() -> Iterator[Any]:
        blanks = 0
        for batch in batches:
            output.admit(batch)
            lost.update(batch.lost)
            blanks += len(batch.blanks)
            for page in batch.blanks:
                log.warning("note: %s: left out, since it has no shapes", page)
            yield from batch.contents
        if blanks and not (output.count or output.errors):
            raise all_blank(name)

    if isinstance(kind, str) or kind.holds_one:
        _write_files(contents(), output, kind if isinstance(kind, str) else kind.suffixes[0], _is_folder(path))
    else:
        first = _started(packs := contents(), 1, output)
        with output.file() as file:
            kind.writing.write(chain(first, packs), file)
    if lost:
        log.warning("note: %s: left out what %s cannot hold: %s", path, name, ", ".join(sorted(lost)))
    return Written(output.path, output.count, tuple(output.errors))


def format_for(path: AnyPath, name: str | None) -> Format:
    """Return the format that is named, or else that of the path. Standard output takes ndjson."""
    return format_to_write("-", name or "ndjson") if str(path) == "-" else format_to_write(Path(path).name, name)


def _converted(row: Format, simplify: bool, batch: Sketches) -> Encoded:
    if simplify:
        from sketchwise.core.simplify import simplified

        batch = simplified(batch)
    return encode_sketches(batch, row)


def _with_errors_logged(batches: Iterable[Encoded]) -> Iterator[Encoded]:
    for batch in batches:
        for error in batch.errors:
            log.error("error: %s", error)
        yield batch


def _is_folder(path: AnyPath) -> bool:
    """Whether a path is meant as a folder even for one sketch."""
    return str(path) != "-" and (names_folder(path) or not Path(path).suffix)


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


def _started(items: Iterator[Any], count: int, output: Output) -> list[Any]:
    """Return the first few items. With none, the output is not touched."""
    if not (first := list(islice(items, count))):
        raise InputError(f"{output.path} was not written: there are no sketches to put in it")
    return first
