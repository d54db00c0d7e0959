"""From the paths that a user gives to the files that they hold."""

import gzip
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from sketchwise.core.errors import LimitError
from sketchwise.core.limits import MAX_UNPACKED_BYTES
from sketchwise.formats.table import format_of


@dataclass(frozen=True)
class Source:
    """One file, on disk, in an archive or uploaded."""

    name: str  # what ids and messages call it
    opener: Callable[[], IO[bytes]]
    label: str | None = None  # the name of the folder that holds it

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.opener() as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if self.name.lower().endswith(".gz") else file

    def read_bytes(self) -> bytes:
        """Return the whole file, for formats that cannot stream."""
        with self.open() as file:
            content = file.read(MAX_UNPACKED_BYTES + 1)
        if len(content) > MAX_UNPACKED_BYTES:
            raise LimitError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
        return content


def sources_in(path: Path) -> Iterator[Source]:
    """Yield the file itself, or the sketch files in a folder or a zip archive, in order of name."""
    if str(path) == "-":
        yield Source("stdin.ndjson", lambda: sys.stdin.buffer)
    elif path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file() and format_of(file.name):
                yield Source(str(file), partial(file.open, "rb"), file.parent.name)
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            for member in sorted(filter(format_of, archive.namelist())):
                label = PurePosixPath(member).parent.name or None
                yield Source(f"{path}/{member}", partial(archive.open, member), label)
    else:
        yield Source(str(path), partial(path.open, "rb"))
