"""`read` and `stream`: any file, folder or archive as sketches."""

import math
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from os import PathLike
from pathlib import Path
from types import GeneratorType
from typing import Literal, TypeVar, overload

from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.finding import name_of, sources_in
from sketchwise.formats.notices import Notices
from sketchwise.formats.sources import DAMAGE, OtherContentError, Source, Unread
from sketchwise.formats.table import FORMATS, format_of

T = TypeVar("T")
AnyPath = str | PathLike[str]
BATCH_SIZE = 256  # sketches gathered from small files
BATCH_BYTES = 32 << 20  # or fewer, if they take this much memory


def read(*paths: AnyPath) -> Sketches:
    """Load every sketch in the files, folders and archives. Raises `InputError` at the first bad one."""
    batches, notices = [], Notices()
    for batch in gathered(read_paths(paths, notices, read_source)):
        if errors := batch.errors:
            raise (notices.first_fault or InputError)(errors[0])
        batches.append(batch)
    return Sketches.join(batches)


def stream(*paths: AnyPath) -> Iterator[Sketches]:
    """Yield batches in input order, in flat memory. A bad row or file stays in its place, with an `error`."""
    return gathered(read_paths(paths, Notices(), read_source))


@overload
def read_source(source: Source, may_be_stray: bool = False) -> Iterator[Sketch | Sketches]: ...
@overload
def read_source(source: Source, may_be_stray: bool, unread: Literal[True]) -> Iterator[Sketch | Sketches | Unread]: ...
def read_source(
    source: Source, may_be_stray: bool = False, unread: bool = False
) -> Iterator[Sketch | Sketches | Unread]:
    """Yield what one file holds, or a failure. A `Sketch` gets the file's name and label if it has none of its own.

    With `unread`, a format that can be cut into rows leaves their parsing to the caller.
    """
    try:
        row, empty = format_of(source.name) or (format_of(".ndjson") if source.live else None), True
        if not (row and row.reader):
            known = " ".join(other.suffixes[0] for other in FORMATS if other.reader)
            raise InputError(f"not a kind of file that sketchwise reads ({known} .zip)")
        for found in (row.reading.cut if unread and hasattr(row.reading, "cut") else row.reading.read)(source):
            empty = False
            if isinstance(found, Sketch):
                found = found.replace(id=found.id or source.name, label=found.label or source.label, source=source.name)
            yield found
        if empty:
            raise InputError("it holds no sketches")
    except (InputError, *DAMAGE) as fault:
        if not (may_be_stray and isinstance(fault, OtherContentError)):
            yield source.failed(_in_words(fault))


def read_paths(
    paths: Iterable[AnyPath], notices: Notices, reader: Callable[[Source, bool], Iterator[T]]
) -> Iterator[T | Sketch]:
    """Yield what `reader`, which is called as `read_source` is, finds in each file; or a failure for a whole path."""
    for given in paths:
        if not isinstance(given, str | PathLike) or given == "":
            hint = ": give several as separate arguments" * isinstance(given, list | tuple | set | GeneratorType)
            raise UsageError(f"expected a path, not {given!r:.60}{hint}")
        path, empty = Path(given), True
        try:
            for source in sources_in(path, notices):
                for found in reader(source, source.label is not None):
                    empty = False
                    yield found
            if empty:
                raise InputError("it holds no files that sketchwise reads")
        except (InputError, *DAMAGE) as fault:
            yield Source(name_of(path), BytesIO, notices=notices).failed(_in_words(fault))


def _in_words(fault: Exception) -> InputError:
    if isinstance(fault, InputError):
        return fault
    return InputError(getattr(fault, "strerror", None) or f"the file is damaged or cut short ({fault})")


def gathered(found: Iterable[Sketch | Sketches]) -> Iterator[Sketches]:
    """Gather lone sketches into batches, and pass on those that come as batches already."""
    waiting: list[Sketch] = []
    filled = 0.0
    for part in found:
        if isinstance(part, Sketch):
            waiting.append(part)
            filled += share_of_batch(part)
        if waiting and (isinstance(part, Sketches) or filled >= 1):
            yield Sketches(waiting)
            waiting, filled = [], 0
        if isinstance(part, Sketches):
            yield part
    if waiting:
        yield Sketches(waiting)


def share_of_batch(sketch: Sketch) -> float:
    """Return how much of a batch one sketch fills. A picture's bytes are the most that it and its tracing take."""
    picture = sketch.info.picture
    size = 4 * math.prod(picture.pixels.shape) if picture else 32 * len(sketch.ink.points)
    return max(1 / BATCH_SIZE, size / BATCH_BYTES)
