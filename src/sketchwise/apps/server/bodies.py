"""From the bytes of a request to sketches. This runs in a lane, as parsing takes time too."""

import logging
import math
import tempfile
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

from python_multipart import create_form_parser
from python_multipart.exceptions import FormParserError

from sketchwise.apps.server.settings import MOST_SKETCHES
from sketchwise.core.errors import InputError, LimitError
from sketchwise.core.sketch import Sketch
from sketchwise.formats.finding import name_of, sources_in
from sketchwise.formats.json_tree import parse_json
from sketchwise.formats.notices import Notices
from sketchwise.formats.reading import read_source
from sketchwise.formats.rows import parse_row
from sketchwise.formats.sources import Source
from sketchwise.formats.table import PICTURES, format_of

logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # a damaged form is the client's to hear about

FORM = "multipart/form-data"
SUFFIXES = {f"image/{suffix[1:]}": suffix for suffix in PICTURES} | {
    "image/svg+xml": ".svg", "application/pdf": ".pdf", "application/zip": ".zip", "application/inkml+xml": ".inkml",
}  # fmt: skip


class Remarks(Notices):
    """Keeps for the client what reading would log."""

    def __init__(self) -> None:
        super().__init__()
        self.notes: dict[str, str] = {}
        self.alias = ("", "")  # where an upload lies on the server, and what the client calls it

    def shown(self, place: str) -> str:
        return place.replace(*self.alias, 1)

    def left_out(self, what: str, where: str) -> None:
        self.notes.setdefault(what, f"{self.shown(where)}: left out {what}")


@dataclass(frozen=True)
class Body:
    """A JSON row, a JSON list of rows, a form with one `file`, or a bare file of a type in `SUFFIXES`."""

    content_type: str
    content: bytes
    options: Collection[str] = ()  # the route's, which a form must not seem to set
    remarks: Remarks = field(default_factory=Remarks)

    @property
    def is_upload(self) -> bool:
        return _media_type(self.content_type) in (FORM, *SUFFIXES)

    def one(self, index: int | None) -> Sketch:
        """Return the only sketch, or the one at `index`."""
        found = self._slice(index or 0, 2 if index is None else 1)
        if len(found) > 1:
            raise InputError("there is more than one sketch here: choose one with the option index, from 0")
        return self._sound(found)[0]

    def all(self) -> list[Sketch]:
        found = self._slice(0, MOST_SKETCHES + 1)
        if len(found) > MOST_SKETCHES:
            raise LimitError(f"past the limit of {MOST_SKETCHES:,} sketches in one request: use the command line")
        return self._sound(found)

    def some(self, index: int, count: int) -> tuple[list[Sketch], bool]:
        """Return sketches, with failures in their places, and whether more follow. If all of it is bad, raise."""
        found = self._slice(index, count + 1)
        if len(found) == 1 and index == 0:
            self._sound(found)
        return found[:count], len(found) > count

    def _slice(self, index: int, count: int) -> list[Sketch]:
        with closing(self._uploaded() if self.is_upload else self._rows()) as sketches:
            if not (found := list(islice(sketches, index, index + count))):
                raise InputError(f"there is no sketch at index {index}" if index else "there are no sketches here")
        return found

    def _sound(self, sketches: list[Sketch]) -> list[Sketch]:
        for sketch in sketches:
            if sketch.error:
                raise (self.remarks.first_fault or InputError)(sketch.error)
        return sketches

    def _rows(self) -> Generator[Sketch]:
        if not self.content:
            raise InputError('the body is empty: send a JSON row with "drawing", or a form with "file"')
        try:
            rows = parse_json(self.content)
        except InputError as fault:
            raise type(fault)(f"the body: {fault}") from None
        if not isinstance(rows, list):
            yield parse_row(rows)
            return
        for index, row in enumerate(rows):
            try:
                yield parse_row(row)
            except InputError as fault:
                yield Sketch.failed(None, f"row {index}: {fault}")

    def _uploaded(self) -> Generator[Sketch]:
        for source in self._sources(*self._file()):
            for found in read_source(source, may_be_stray=source.label is not None):
                yield from [found] if isinstance(found, Sketch) else found

    def _sources(self, name: str, content: bytes) -> Iterator[Source]:
        if not name.lower().endswith(".zip"):
            yield replace(Source.of_bytes(name, content), notices=self.remarks)
            return
        with tempfile.TemporaryDirectory() as scratch:
            (archive := Path(scratch, "upload.zip")).write_bytes(content)  # never under the client's name
            self.remarks.alias = name_of(archive), name
            try:
                for source in sources_in(archive, self.remarks):
                    shown = self.remarks.shown(source.name)
                    in_no_folder = shown.count("/") == 1  # such a file takes the archive's name as its label
                    yield replace(source, name=shown, label=PurePath(name).stem if in_no_folder else source.label)
            except InputError as fault:
                raise type(fault)(f"{name}: {fault}") from None

    def _file(self) -> tuple[str, bytes]:
        if suffix := SUFFIXES.get(_media_type(self.content_type)):
            return f"upload{suffix}", self.content
        fields: list[Any] = []
        files: list[Any] = []
        headers = {"Content-Type": self.content_type.encode("latin-1")}
        try:
            parser = create_form_parser(headers, fields.append, files.append, config={"MAX_MEMORY_FILE_SIZE": math.inf})
            parser.write(self.content)
            parser.finalize()
        except (FormParserError, ValueError) as fault:
            raise InputError(f"the form is damaged: {fault}") from None
        if [file.field_name for file in files] != [b"file"]:
            raise InputError('the form should hold one upload, called "file"; options go in the query')
        for option in self.options:
            if any(field.field_name == option.encode() for field in fields):
                raise InputError(f"{option} is in the form: options go in the query, as in ?{option}=...")
        name = PureWindowsPath((files[0].file_name or b"").decode(errors="replace")).name  # splits at / and \
        if not (format_of(name) or name.lower().endswith(".zip")):  # a browser calls a canvas's picture "blob"
            media_type = _media_type(files[0].content_type or "")
            name = (name or "upload") + (SUFFIXES | {"application/json": ".json"}).get(media_type, "")
        return name, files[0].file_object.getvalue()


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()
