"""The format table. A format is one row here, and a module or two of this package, imported when first used.

A reader has `read(source: Source) -> Iterator[Sketch | Sketches]`. It raises `InputError` if the file cannot be read
any further, and yields `source.failed(...)` for a bad row or page. If it also has `cut`, which yields rows
as `Unread`, the rows of one file are parsed side by side.

A writer of a format that holds one sketch has `write_page(page: Page, file: IO[bytes]) -> None`. Any other has
`pack(batch: Sketches)`, which returns plain data and may run on a worker, and `write(packs, file: IO[bytes]) -> None`.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from sketchwise.core.errors import UsageError

TRAITS = ("time", "pressure", "colour", "width", "label", "size", "fields")  # what a sketch has besides its points
PICTURES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".heic", ".heif", ".avif")


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    reader: str | None = None
    writer: str | None = None
    keeps: tuple[str, ...] = ()  # the traits that its writer stores
    holds_one: bool = False  # one sketch a file
    draws: bool = False  # it shows a page's shapes, and can be blank; the others hold strokes, at least one
    in_bulk: bool = False  # one file may be much work, so it is read in batches and not sent whole to a worker

    @property
    def reading(self) -> ModuleType:
        return import_module(f"sketchwise.formats.{self.reader}")

    @property
    def writing(self) -> ModuleType:
        return import_module(f"sketchwise.formats.{self.writer}")


_PLOTTED = ("colour", "width", "label", "size")
FORMATS = (
    Format("ndjson", (".ndjson", ".jsonl"), "ndjson", "ndjson", TRAITS, in_bulk=True),
    Format("json", (".json",), "plain_json", "plain_json", TRAITS, in_bulk=True),
    Format("parquet", (".parquet",), "parquet", "parquet", TRAITS, in_bulk=True),
    Format("bin", (".bin",), "quickdraw_bin", in_bulk=True),
    Format("npy", (".npy",), "bitmaps", "bitmaps", in_bulk=True),
    Format("npz", (".npz",), "sketch_rnn", "sketch_rnn", ("label",), in_bulk=True),
    Format("inkml", (".inkml", ".ink", ".xml"), "inkml", "inkml_writer", TRAITS, holds_one=True),
    Format("xournal", (".xopp", ".xoj"), "xournal"),
    Format("svg", (".svg", ".svgz"), "svg", "svg_writer", TRAITS[:-1], holds_one=True, draws=True),
    Format("excalidraw", (".excalidraw",), "excalidraw", "excalidraw_writer", TRAITS[:-1], holds_one=True, draws=True),
    Format("tldraw", (".tldr",), "tldraw"),
    Format("dxf", (".dxf",), None, "dxf_writer", _PLOTTED, holds_one=True, draws=True),
    Format("png", (".png",), "picture", "png_writer", _PLOTTED, holds_one=True, draws=True),
    Format("picture", PICTURES[1:], "picture"),
    Format("pdf", (".pdf",), "pdf", in_bulk=True),
)
WRITTEN = tuple(row.name for row in FORMATS if row.writer)


def format_of(name: str) -> Format | None:
    """Return the format that a file's name stands for, gzipped or not.

    >>> format_of("Cats.NDJSON.gz").name, format_of("notes.txt")
    ('ndjson', None)
    """
    name = unpacked_name(name)
    return next((row for row in FORMATS if name.endswith(row.suffixes)), None)


def unpacked_name(name: str) -> str:
    """Return a file's name as its suffix is matched: in lower case, and without any `.gz`."""
    return name.lower().removesuffix(".gz")


def format_to_write(file_name: str, name: str | None = None) -> Format:
    """Return the format called `name`, or else the one that the file's suffix stands for."""
    if file_name.lower().endswith(".zip"):
        raise UsageError(f"cannot write {file_name}: archives are only read. Give a folder and --format")
    row, choices = format_of(f".{name}" if name else file_name), ", ".join(WRITTEN)
    if not (row and row.writer):
        if name or row:
            raise UsageError(f"cannot write {name or file_name}: the formats that are written are {choices}")
        raise UsageError(f"which format is {file_name}? Give it a suffix, or use --format with one of {choices}")
    if (implied := format_of(file_name)) and implied is not row:
        raise UsageError(f"{file_name} is not a name for a file in the format {row.name}")
    return row
