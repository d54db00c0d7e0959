"""The format table. A format is one module of this package and one row here.

A module that reads has `read(source: Source) -> Iterator[Sketch | Sketches]`. It raises `InputError` if the file
cannot be read any further, and yields `Sketch.failed` for a bad row or page. Modules are imported when first used.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType


@dataclass(frozen=True)
class Format:
    name: str  # of its module too
    suffixes: tuple[str, ...]

    @property
    def module(self) -> ModuleType:
        return import_module(f"sketchwise.formats.{self.name}")


FORMATS = (
    Format("ndjson", (".ndjson", ".jsonl")),
    Format("picture", (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".heic", ".heif")),
)


def format_of(name: str) -> Format | None:
    """Return the format that a file's name stands for, gzipped or not."""
    name = name.lower().removesuffix(".gz")
    return next((row for row in FORMATS if name.endswith(row.suffixes)), None)
