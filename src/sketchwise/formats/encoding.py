"""Sketches and pages as the bytes of a format. It is done batch by batch, wherever the batch is, before writing."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from sketchwise.core.errors import NoInkError
from sketchwise.core.results import Failure
from sketchwise.core.shapes import Page
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.flattening import flattened
from sketchwise.formats.table import Format


@dataclass(frozen=True)
class Encoded:
    """A batch that is ready to be written."""

    contents: Sequence[Any]  # an (Info, bytes) for each file; for a format that holds many, what its `pack` gave
    count: int  # of sketches in them
    errors: tuple[str, ...]
    sources: tuple[str, ...]  # the files that were read, which the output must spare
    lost: frozenset[str] = frozenset()  # the traits that the format cannot hold
    blanks: tuple[str, ...] = ()  # pages that the format cannot hold, as they show nothing


def encode_sketches(batch: Sketches, row: Format) -> Encoded:
    sound = batch.without_errors()
    contents = [_file_of(Page.as_drawn(sketch), row) for sketch in sound] if row.holds_one else _packed(sound, row)
    lost = frozenset(_traits_of(sound).difference(row.keeps))
    return Encoded(contents, len(sound), tuple(batch.errors), _sources_of(batch.infos), lost)


def encode_pages(pages: Sequence[Page | Failure], row: Format) -> Encoded:
    """A format that has no shapes gets them as strokes. A sketch has at least one, so it cannot be a blank page."""
    drawn = [page for page in pages if isinstance(page, Page)]
    kept = [page for page in drawn if row.draws or page.shapes or page.untouched]
    blanks = [page.sketch.id or "a page" for page in drawn if not (row.draws or page.shapes or page.untouched)]
    contents = [_file_of(page, row) for page in kept] if row.holds_one else _packed(Sketches(map(flattened, kept)), row)
    errors = tuple(page.error for page in pages if isinstance(page, Failure))
    return Encoded(contents, len(kept), errors, _sources_of(page.sketch.info for page in drawn), blanks=tuple(blanks))


def all_blank(format: str) -> NoInkError:
    return NoInkError(f"no ink to write: no page has shapes, and {format} cannot hold a blank page")


def encode_files(files: Sequence[tuple[Sketch, bytes] | Failure]) -> Encoded:
    """For callers that make each sketch's bytes themselves."""
    contents = [(_name_of(file[0]), file[1]) for file in files if not isinstance(file, Failure)]
    errors = tuple(file.error for file in files if isinstance(file, Failure))
    return Encoded(contents, len(contents), errors, _sources_of(info for info, _ in contents))


def _file_of(page: Page, row: Format) -> tuple[Info, bytes]:
    row.writing.write_page(page, content := io.BytesIO())
    return _name_of(page.sketch), content.getvalue()


def _name_of(sketch: Sketch) -> Info:
    return Info(sketch.id, sketch.label, sketch.info.source)


def _packed(batch: Sketches, row: Format) -> list[Any]:
    return [row.writing.pack(batch)] if len(batch) else []


def _sources_of(infos: Iterable[Info]) -> tuple[str, ...]:
    return tuple({info.source: None for info in infos if info.source})


def _traits_of(batch: Sketches) -> set[str]:
    # A picture's colours and widths were never asked for, and it is not traced just to say that they are lost.
    of_strokes = np.array([info.picture is None for info in batch.infos], bool)
    ink = (batch if of_strokes.all() else batch[of_strokes]).ink
    columns = {"time": ink.times, "pressure": ink.pressures, "colour": ink.colors, "width": ink.widths}
    facts = {"label": "label", "size": "mm_per_unit", "fields": "fields"}
    return {trait for trait, column in columns.items() if column is not None} | {
        trait for trait, name in facts.items() if any(map(attrgetter(name), batch.infos))
    }
