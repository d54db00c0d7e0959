"""One file to be read, wherever it lies."""

from __future__ import annotations

import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from typing import IO, Any

from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.limits import MAX_UNPACKED_BYTES
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.notices import Notices

DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile)  # what reading the bytes of a broken file raises


class OtherContentError(InputError):
    """A file with a suffix that many programs use, such as .json, holds no drawing. In a folder it is a stray."""


@dataclass(frozen=True)
class Source:
    """One file: on disk, in an archive, on standard input or uploaded."""

    name: str  # what ids and messages call it; its suffix chooses the format
    opener: Callable[[], IO[bytes]]
    label: str | None = None  # the name of the folder that holds it
    live: bool = False  # a pipe: rows may trickle in, and each should be answered as it comes
    notices: Notices = field(default_factory=Notices)

    @classmethod
    def of_bytes(cls, name: str, content: bytes) -> Source:
        """Return a file that is held in memory, such as an upload."""
        return cls(name, partial(io.BytesIO, content))

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        """Yield the file, unpacked if it is gzipped, whatever its name."""
        with self.opener() as opened:
            file: Any = opened if hasattr(opened, "peek") else io.BufferedReader(opened)
            yield gzip.GzipFile(fileobj=file) if file.peek(3).startswith(b"\x1f\x8b\x08") else file

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """Yield the file for a format that jumps about in it. One that is packed is held in memory."""
        with self.open() as file:
            yield file if isinstance(file, io.BufferedReader) and file.seekable() else io.BytesIO(read_whole(file))

    def read_bytes(self) -> bytes:
        """Return the whole file, for formats that cannot stream."""
        with self.open() as file:
            return read_whole(file)

    def id_of(self, number: int, count: int | None = None) -> str:
        """Return the id of a page or row, counted from 1, in a file that has `count` of them."""
        return self.name if count == 1 else f"{self.name}:{number}"

    def failed(self, why: object, id: str | None = None) -> Sketch:
        """Return what stands in place of the page or row with this id, or of the whole file."""
        self.notices.first_fault = self.notices.first_fault or (
            type(why) if isinstance(why, InputError) else InputError
        )
        return Sketch.failed(id or self.name, f"{id or self.name}: {why}").replace(source=self.name)

    def left_out(self, what: str) -> None:
        """Say that some content, such as "typed text", cannot be carried. It is said once in a run."""
        self.notices.left_out(what, self.name)

    @property
    def class_name(self) -> str:
        """The label of a file that holds one class and does not say which, as Quick, Draw!'s binary files do.

        >>> Source.of_bytes("data/full_numpy_bitmap_alarm clock.npy", b"").class_name
        'alarm clock'
        """
        prefix, suffix = "^(full_binary_|full_numpy_bitmap_|sketchrnn_)", r"(\.full)?\.\w+(?i:\.gz)?$"
        return label_in(re.sub(f"{prefix}|{suffix}", "", PurePath(self.name).name))


@dataclass(frozen=True)
class Unread:
    """A file or some rows of one, held in memory so that any thread or process can parse them."""

    reader: Callable[[Source], Iterable[Sketch | Sketches]]
    source: Source
    place: str  # where it starts
    size: int  # in bytes
    rows: int | None = None  # None for a whole file


def parsed(contents: Iterable[Sketch | Sketches | Unread], notices: Notices) -> Iterator[Sketch | Sketches]:
    """Yield the contents in order, with whatever is `Unread` read."""
    for found in contents:
        yield from found.reader(replace(found.source, notices=notices)) if isinstance(found, Unread) else [found]


def label_in(name: str) -> str:
    """Return the label that the name of a file or folder gives. macOS stores accents apart from their letters."""
    return unicodedata.normalize("NFC", name)


def read_whole(file: IO[bytes] | io.BufferedIOBase) -> bytes:
    """Return all that is left in a file, unless that is nothing or more than the limit."""
    content = io.BytesIO()
    while block := file.read(1 << 20):
        check_unpacked(content.tell() + len(block))
        content.write(block)
    if not content.tell():
        raise InputError("the file is empty")
    return content.getvalue()


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20:,} MiB")
