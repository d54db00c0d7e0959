"""`read` and `stream`: any file, folder or archive as sketches."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from sketchwise.core.errors import InputError
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.sources import Source, sources_in
from sketchwise.formats.table import format_of

AnyPath = str | PathLike[str]
BATCH_SIZE = 256


def read(*paths: AnyPath) -> Sketches:
    """Load every sketch in the files, folders and archives. Raises `InputError` at the first bad one."""
    sketches = Sketches.join(stream(*paths))
    for info in sketches.infos:
        if info.error:
            raise InputError(info.error)
    return sketches


def stream(*paths: AnyPath) -> Iterator[Sketches]:
    """Yield batches in input order, in flat memory. A bad row or file stays in its place, with an `error`."""
    waiting: list[Sketch] = []
    for path in paths:
        for source in sources_in(Path(path)):
            for found in read_source(source):
                if isinstance(found, Sketch):
                    waiting.append(found)
                if waiting and (isinstance(found, Sketches) or len(waiting) == BATCH_SIZE):
                    yield Sketches(waiting)
                    waiting = []
                if isinstance(found, Sketches):
                    yield found
    if waiting:
        yield Sketches(waiting)


def read_source(source: Source) -> Iterator[Sketch | Sketches]:
    """Yield what one file holds. A lone `Sketch` is given the file's name and label if it has none of its own."""
    try:
        if not (row := format_of(source.name)):
            raise InputError("not a kind of file that sketchwise reads")
        for found in row.module.read(source):
            if isinstance(found, Sketch):
                found = found.replace(id=found.id or source.name, label=found.label or source.label, source=source.name)
            yield found
    except (InputError, OSError) as fault:
        yield Sketch.failed(source.name, f"{source.name}: {fault}")
