"""What each route has a lane do: read the body, call the library, and encode its answer."""

import io
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import sketchwise as sw
from sketchwise.apps.server.bodies import Body
from sketchwise.core.errors import UsageError
from sketchwise.core.shapes import Page
from sketchwise.formats.encoding import all_blank, encode_pages
from sketchwise.formats.json_tree import ENCODER
from sketchwise.formats.rows import row_of
from sketchwise.formats.table import format_to_write
from sketchwise.recognition.model import Model, ModelLike

MEDIA_TYPES = {
    "svg": "image/svg+xml", "png": "image/png", "dxf": "image/vnd.dxf", "wav": "audio/wav", "zip": "application/zip",
    "excalidraw": "application/vnd.excalidraw+json", "ndjson": "application/x-ndjson", "inkml": "application/inkml+xml",
    "json": "application/json",
}  # fmt: skip
OTHER_MEDIA = "application/octet-stream"


class Reply(NamedTuple):
    content: bytes
    file_name: str | None = None  # for a download; without one the content is JSON

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES.get(self.file_name.rpartition(".")[2] if self.file_name else "json", OTHER_MEDIA)


def recognize(body: Body, index: int | None, **options: Any) -> Reply:
    return _json(sw.recognize(body.one(index), **options).to_json())


def recognize_each(bodies: Sequence[Body], index: int | None, **options: Any) -> list[Reply | Exception]:
    """`recognize` for the bodies of several requests. A bad one spoils only its own answer."""

    def sketch_in(body: Body) -> sw.Sketch | Exception:
        try:
            return body.one(index)
        except Exception as fault:
            return fault

    found = list(map(sketch_in, bodies))
    results = iter(sw.recognize([sketch for sketch in found if isinstance(sketch, sw.Sketch)], **options))
    return [sketch if isinstance(sketch, Exception) else _json(next(results).to_json()) for sketch in found]


def segment(body: Body, index: int | None, format: str | None, **options: Any) -> Reply:
    result = sw.segment(body.one(index), **options)
    return Reply(result.to_svg().encode(), "pieces.svg") if format else _json(result.to_json())


def explain(body: Body, index: int | None, format: str | None, **options: Any) -> Reply:
    result = sw.explain(body.one(index), **options)
    return Reply(result.to_svg().encode(), "parts.svg") if format else _json(result.to_json())


def tidy(body: Body, index: int | None, format: str | None, **options: Any) -> Reply:
    result = sw.tidy(body.one(index), **options)
    return _file([result.page], format, "tidied") if format else _json(result.to_json())


def live(body: Body, index: int | None, format: str | None, **options: Any) -> Reply:
    from sketchwise.apps.server.earlier import split
    from sketchwise.geometry.live.page import Change

    page, new = split(body.one(index), **options)
    change = page.add(new) if new else Change({}, {}, ())
    return _file([page.result().page], format, "tidied") if format else _json(change.to_json())


def convert(body: Body, index: int | None, format: str, simplify: bool) -> Reply:
    from sketchwise.core.simplify import simplified

    sketches = sw.Sketches(body.all() if index is None else [body.one(index)])
    return _file(list(map(Page.as_drawn, simplified(sketches) if simplify else sketches)), format, "sketch")


def read(body: Body, index: int, count: int) -> Reply:
    sketches, more = body.some(index, count)
    rows = [{"id": sketch.id, "error": sketch.error} if sketch.error else row_of(sketch) for sketch in sketches]
    return _json({"sketches": rows, "more": more, "notes": list(body.remarks.notes.values())})


def sonify(body: Body, index: int | None, seconds: float) -> Reply:
    return Reply(sw.sonify(body.one(index), seconds).wav, "sketch.wav")


def generate(body: Body, index: int | None, **options: Any) -> Reply:
    start = body.one(index) if body.content else None
    return _json({"sketches": list(map(row_of, sw.generate(start=start, **options)))})


def train(body: Body, **options: Any) -> Model:
    return sw.train(body.all(), "few-shot", **options)


def labels(model: ModelLike, job: Any) -> Reply:
    return _json({"labels": sw.load_model(model, job).labels})


def zipped(model: Model) -> Reply:
    """Return an archive that unpacks to a folder which `--model` takes."""
    with tempfile.TemporaryDirectory() as scratch:
        model.save(folder := Path(scratch, "my-model"))
        return Reply(Path(shutil.make_archive(str(folder), "zip", scratch, folder.name)).read_bytes(), "my-model.zip")


def _json(value: Any) -> Reply:
    return Reply(ENCODER.encode(value))


def _file(pages: list[Page], format: str, stem: str) -> Reply:
    row, content = format_to_write("-", format), io.BytesIO()
    if row.holds_one and len(pages) > 1:
        raise UsageError(f"{format} holds one sketch, and here are {len(pages):,}: choose one with the option index")
    if not (parts := encode_pages(pages, row).contents):
        raise all_blank(row.name)
    if row.holds_one:
        content.write(parts[0][1])
    else:
        row.writing.write(parts, content)
    return Reply(content.getvalue(), stem + row.suffixes[0])
