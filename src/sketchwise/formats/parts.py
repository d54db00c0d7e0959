"""Cutting the input into parts that can be read and worked on apart, in any thread or on any machine.

A plain run and a cluster cut the same parts, so they give the same bytes.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TypeVar

from sketchwise.core.errors import InputError
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers, spread
from sketchwise.formats.notices import Notices, QuietNotices
from sketchwise.formats.reading import AnyPath, gathered, read_paths, read_source, share_of_batch, stream
from sketchwise.formats.sources import DAMAGE, Source, Unread, parsed
from sketchwise.formats.table import format_of, unpacked_name

R = TypeVar("R")
Found = Sketch | Sketches | Unread
PART_ROWS = 1024  # a third of a second of recognition: long beside the cost of a task, and short beside a run
PART_FILES = 64
PART_BYTES = 1 << 20
LARGEST_SENT = 32 << 20  # a larger file is read where it lies, by a reader that knows its limits


@dataclass(frozen=True)
class Part:
    """Some of the input, in order."""

    contents: tuple[Found, ...]

    def batches(self, notices: Notices) -> Iterator[Sketches]:
        return gathered(parsed(self.contents, notices))

    def __str__(self) -> str:
        first = self.contents[0]
        start = first.place if isinstance(first, Unread) else first.id if isinstance(first, Sketch) else first.ids[0]
        return f"the part of the input that starts at {start}"


def each_batch(
    work: Callable[[Sketches], R], inputs: Sequence[AnyPath | Sketches], cluster: Workers | None = None
) -> Iterator[R]:
    """Yield `work` done on each batch of the inputs, in order. Several parts are read and worked on at once."""
    paths = [given for given in inputs if not isinstance(given, Sketches)]
    if cluster is None and len(paths) == len(inputs) and any(map(_is_pipe, paths)):
        yield from map(work, stream(*paths))  # its writer may be waiting for each answer
        return
    notices = Notices()
    for results, left_out in spread(partial(_work_on, work), parts_of(inputs, notices), cluster):
        for what, where in left_out.items():
            notices.left_out(what, where)
        yield from results


def parts_of(inputs: Sequence[AnyPath | Sketches], notices: Notices) -> Iterator[Part]:
    """Yield the inputs in parts of about equal work. Most files are only cut here, and parsed with their part."""
    waiting: list[Found] = []
    filled = 0.0
    for given in inputs:
        for found in given.batches(PART_ROWS) if isinstance(given, Sketches) else read_paths([given], notices, _cut):
            waiting.append(found)
            if (filled := filled + _share_of_part(found)) >= 1:
                yield Part(tuple(waiting))
                waiting, filled = [], 0
    if waiting:
        yield Part(tuple(waiting))


def _work_on(work: Callable[[Sketches], R], part: Part) -> tuple[list[R], dict[str, str]]:
    notices = QuietNotices()
    return [work(batch) for batch in part.batches(notices)], notices.places


def _cut(source: Source, may_be_stray: bool) -> Iterator[Found]:
    row = format_of(source.name)
    # Whether a folder's .xml or .ink is a drawing is found out here, since a folder with none is an error.
    of_other_programs = unpacked_name(source.name).endswith((".xml", ".ink"))
    if row and row.reader and not (row.in_bulk or source.live or of_other_programs):
        content = None
        with suppress(InputError, *DAMAGE), source.opener() as file:  # the reader will meet it too, and report it
            content = file.read(LARGEST_SENT)
        if content is not None and len(content) < LARGEST_SENT:
            held = Source(source.name, partial(BytesIO, content), source.label)
            return iter([Unread(read_source, held, source.name, len(content))])
    return read_source(source, may_be_stray, unread=True)


def _share_of_part(found: Found) -> float:
    if isinstance(found, Unread):
        return max(found.rows / PART_ROWS if found.rows else 1 / PART_FILES, found.size / PART_BYTES)
    return share_of_batch(found) if isinstance(found, Sketch) else len(found) / PART_ROWS


def _is_pipe(path: AnyPath) -> bool:
    return str(path) == "-" or (isinstance(path, str | Path) and (Path(path).is_fifo() or Path(path).is_char_device()))
