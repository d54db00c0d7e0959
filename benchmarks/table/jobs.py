"""What a user of Python or of the server would do with an input."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import made
from client import Request

import sketchwise as sw
from sketchwise.apps.server.queries import MOST_GENERATED
from sketchwise.formats.rows import row_of, rows_of

LIVE_STROKES = 20  # the last of a page, which are added one by one


class Case(NamedTuple):
    """The names in a feature's command line."""

    input: Path
    count: int
    out: Path  # does not exist yet
    query: Path = made.WHITEBOARD


def streamed(work: Callable[[sw.Sketches], object]) -> Callable[[Case], object]:
    return lambda case: deque(map(work, sw.stream(case.input)), 0)


def pieces(batch: sw.Sketches) -> object:
    """Pieces become objects when they are read, so they are read."""
    return [result.strokes for result in sw.segment(batch)]


def sounds(batch: sw.Sketches) -> object:
    return deque((sw.sonify(sketch).wav for sketch in batch), 0)


def trained(**options: Any) -> Callable[[Case], object]:
    return lambda case: sw.train(sw.read(case.input), **options).save(case.out)


def tuned(case: Case) -> None:
    tuning = sw.tune(sw.read(case.input))
    tuning.save(case.out.with_suffix(".json"))
    tuning.plot(case.out.with_suffix(".png"))


def searched(case: Case) -> Case:
    sw.search(sw.read(case.query), case.input)
    return case


def begun(case: Case) -> tuple[sw.LivePage, sw.Sketch]:
    """Return a page with all but its last strokes on it, and the whole of it."""
    whole = sw.read(case.input)[0]
    earlier = sw.Sketch(whole.strokes[:-LIVE_STROKES])
    return sw.LivePage(earlier, sw.tidy(earlier).shapes), whole


def finished(pages: tuple[sw.LivePage, sw.Sketch]) -> None:
    live, whole = pages
    for stroke in whole.strokes[-LIVE_STROKES:]:
        live.add([stroke])


def each_row(route: str) -> Callable[[Case], list[Request]]:
    return lambda case: [Request.of_row(route, row) for batch in sw.stream(case.input) for row in rows_of(batch)]


def each_file(route: str) -> Callable[[Case], list[Request]]:
    def requests(case: Case) -> list[Request]:
        return [Request.of_file(route, path) for path in (case.input, *case.input.rglob("*")) if path.is_file()]

    return requests


def each_stroke(case: Case) -> list[Request]:
    """The server keeps no page, so each request holds the strokes and the shapes so far."""
    (live, whole), requests = begun(case), []
    strokes = whole.strokes
    for at in range(len(strokes) - LIVE_STROKES, len(strokes)):
        shapes = [{"id": id} | shape.to_json() for id, shape in live.shapes.items()]
        requests.append(Request.of_row("live", row_of(sw.Sketch(strokes[: at + 1])) | {"shapes": shapes}))
        live.add([strokes[at]])
    return requests


def generations(case: Case) -> list[Request]:
    firsts = range(0, case.count, MOST_GENERATED)
    return [Request(f"generate?seed={first}&n={min(MOST_GENERATED, case.count - first)}") for first in firsts]
