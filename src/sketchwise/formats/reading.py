"""`read` and `stream`: any file, folder or archive as sketches."""

import math
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.finding import is_collection, name_of, sources_in
from sketchwise.formats.notices import Notices
from sketchwise.formats.sources import DAMAGE, OtherContentError, Source
from sketchwise.formats.table import FORMATS, format_of

AnyPath = str | PathLike[str]
BATCH_SIZE = 256  # sketches gathered from small files
BATCH_BYTES = 32 << 20  # or fewer, if they take this much memory


def read(*paths: AnyPath) -> Sketches:
    """Load every sketch in the files, folders and archives. Raises `InputError` at the first bad one."""
    batches = []
    for batch in _gathered(_read_paths(paths, strict=True)):
        if error := next((info.error for info in batch.infos if info.error), None):
            raise InputError(error)
        batches.append(batch)
    return Sketches.join(batches)


def stream(*paths: AnyPath) -> Iterator[Sketches]:
    """Yield batches in input order, in flat memory. A bad row or file stays in its place, with an `error`."""
    return _gathered(_read_paths(paths, strict=False))


def read_source(source: Source) -> Iterator[Sketch | Sketches]:
    """Yield what one file holds, or a failure. A `Sketch` gets the file's name and label if it has none of its own."""
    return _read_guarded(source, strict=False, may_be_stray=False)


def _read_paths(paths: Iterable[AnyPath], strict: bool) -> Iterator[Sketch | Sketches]:
    notices = Notices()
    for given in paths:
        if not isinstance(given, str | PathLike) or given == "":
            raise UsageError(f"expected a path, not {given!r:.60}: give several as separate arguments")
        path, empty = Path(given), True
        try:
            for source in sources_in(path, notices):
                for found in _read_guarded(source, strict, is_collection(path)):
                    empty = False
                    yield found
        except (InputError, *DAMAGE) as fault:
            if strict and str(fault).startswith(name_of(path)):  # named already, by the file within
                raise
            yield _failure(Source.of_bytes(name_of(path), b""), fault, strict)
        else:
            if empty:
                yield Source.of_bytes(name_of(path), b"").failed("it holds no files that sketchwise reads")


def _read_guarded(source: Source, strict: bool, may_be_stray: bool) -> Iterator[Sketch | Sketches]:
    try:
        row, empty = format_of(source.name) or (format_of(".ndjson") if source.live else None), True
        if not (row and row.reader):
            known = " ".join(other.suffixes[0] for other in FORMATS if other.reader)
            raise InputError(f"not a kind of file that sketchwise reads ({known} .zip)")
        for found in row.reading.read(source):
            empty = False
            if isinstance(found, Sketch):
                found = found.replace(id=found.id or source.name, label=found.label or source.label, source=source.name)
            yield found
        if empty:
            raise InputError("it holds no sketches")
    except (InputError, *DAMAGE) as fault:
        if not (may_be_stray and isinstance(fault, OtherContentError)):
            yield _failure(source, fault, strict)


def _failure(source: Source, fault: Exception, strict: bool) -> Sketch:
    """Return what stands in the file's place, or if `strict` raise it, as the same kind of `InputError`."""
    if isinstance(fault, InputError):
        why = str(fault)
    else:
        why = getattr(fault, "strerror", None) or f"the file is damaged or cut short ({fault})"
    failed = source.failed(why)
    if strict:
        raise (type(fault) if isinstance(fault, InputError) else InputError)(failed.error) from None
    return failed


def _gathered(found: Iterable[Sketch | Sketches]) -> Iterator[Sketches]:
    """Gather lone sketches into batches, and pass on those that come as batches already."""
    waiting: list[Sketch] = []
    held = 0
    for part in found:
        if isinstance(part, Sketch):
            waiting.append(part)
            held += _picture_bytes(part.info) or 32 * len(part.ink.points)
        if waiting and (isinstance(part, Sketches) or len(waiting) == BATCH_SIZE or held >= BATCH_BYTES):
            yield Sketches(waiting)
            waiting, held = [], 0
        if isinstance(part, Sketches):
            yield part
    if waiting:
        yield Sketches(waiting)


def _picture_bytes(info: Info) -> int:
    return 4 * math.prod(info.picture.pixels.shape) if info.picture else 0  # at most, with what tracing needs
