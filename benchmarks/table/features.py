"""The rows of the table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from client import Request

import sketchwise as sw
from table import jobs
from table.inputs import Inputs, Maker, doodles_as
from table.jobs import Case, each_file, each_row, streamed


@dataclass(frozen=True)
class Feature:
    name: str
    input: Maker
    usual: int  # the count of its usual input; 0 if it has only one size
    what: str  # that input in words, with a place for the count
    python: Callable[[Any], object]  # is given what `prepare` returns
    command: str | None = None  # with places for the fields of `Case`
    http: Callable[[Case], list[Request]] | None = None
    small: int = 1  # the count of a small input; 0 if another row has that
    clients: int = 4
    prepare: Callable[[Case], Any] = lambda case: case  # untimed

    def words(self, case: Case) -> list[str]:
        return [word.format(**case._asdict()) for word in self.command.split()]


def _writing(format: str, usual: int, suffix: str = "") -> Feature:
    """Over HTTP, formats that hold many sketches get at most 2,000 a request, so only the others are timed."""
    return Feature(
        f"convert-to-{format}", Inputs.doodles, usual, SKETCHES,
        lambda case: sw.convert(case.input, out=f"{case.out}{suffix}", format=format),
        f"convert {{input}} {{out}}{suffix} --format {format}",
        None if suffix else each_row(f"convert?format={format}"),
    )  # fmt: skip


def _reading(format: str, usual: int, http: bool = False) -> Feature:
    return Feature(
        f"convert-from-{format}", doodles_as(format), usual, SKETCHES,
        lambda case: sw.convert(case.input, out=f"{case.out}.ndjson"),
        "convert {input} {out}.ndjson", each_file("convert?format=ndjson") if http else None,
    )  # fmt: skip


SKETCHES = "{} sketches"
RECOGNIZE, SEGMENT, TIDY = (f"{name} {{input}} --json" for name in ("recognize", "segment", "tidy"))
SEARCH = "search {query} --in {input}"
FEATURES = (
    Feature(
        "recognize", Inputs.doodles, 3000, SKETCHES, streamed(sw.recognize), RECOGNIZE, each_row("recognize"),
        clients=16,
    ),
    Feature(
        "recognize-pictures", doodles_as("png"), 50, "{} PNG files", streamed(sw.recognize), RECOGNIZE,
        each_file("recognize"),
    ),
    Feature("segment", Inputs.figures, 1000, "{} figures", streamed(jobs.pieces), SEGMENT, each_row("segment")),
    Feature(
        "segment-long-stroke", Inputs.long_stroke, 20_000, "{} points", streamed(jobs.pieces), SEGMENT,
        each_row("segment"), small=0,
    ),
    Feature("tidy", Inputs.pages, 20, "{} pages", streamed(sw.tidy), TIDY, each_row("tidy")),
    Feature(
        "tidy-large-page", Inputs.large_page, 5, "{} diagrams on a page", streamed(sw.tidy), TIDY, each_row("tidy"),
        small=0,
    ),
    Feature("tidy-photos", Inputs.photos, 2, "{} photos of 12 MP", streamed(sw.tidy), TIDY, each_file("tidy")),
    Feature("tidy-large-photo", Inputs.photo, 3, "{} megapixels", streamed(sw.tidy), TIDY, each_file("tidy"), small=0),
    Feature(
        "live", Inputs.large_page, 2, f"{jobs.LIVE_STROKES} strokes among {{}} diagrams", jobs.finished,
        http=jobs.each_stroke, clients=1, prepare=jobs.begun,
    ),
    Feature(
        "explain", Inputs.doodles, 500, SKETCHES, streamed(sw.explain), "explain {input} --json", each_row("explain")
    ),
    _writing("ndjson", 10_000, ".ndjson"),
    _writing("parquet", 10_000, ".parquet"),
    _writing("npz", 10_000, ".npz"),
    _writing("svg", 300),
    _writing("png", 50),
    _writing("dxf", 30),
    _reading("parquet", 10_000),
    _reading("svg", 100, http=True),
    Feature(
        "train", Inputs.symbols, 70, "{} examples", jobs.trained(), "train {input} -o {out}", each_file("train"),
        small=28,
    ),
    Feature(
        "train-network", Inputs.symbols, 140, "{} examples, once over", jobs.trained(method="compact", epochs=1),
        "train {input} -o {out} --method compact --epochs 1", small=0,
    ),
    Feature(
        "evaluate", Inputs.doodles, 2000, SKETCHES, lambda case: sw.evaluate(sw.stream(case.input)), "evaluate {input}"
    ),
    Feature("tune", Inputs.figures, 100, "{} figures", jobs.tuned, "tune {input} -o {out}.json", small=0),
    Feature(
        "explore", Inputs.doodles, 1000, SKETCHES, lambda case: sw.explore(sw.read(case.input)).save(case.out),
        "explore {input} -o {out}",
    ),
    Feature(
        "sonify", Inputs.doodles, 50, SKETCHES, streamed(jobs.sounds), "sonify {input} -o {out}", each_row("sonify")
    ),
    Feature(
        "generate", Inputs.doodles, 16, SKETCHES, lambda case: sw.generate(n=case.count, seed=0),
        "generate -n {count} --seed 0 -o {out}.ndjson", jobs.generations,
    ),
    Feature("search", Inputs.doodles, 2000, "among {} sketches", jobs.searched, SEARCH),
    Feature(
        "search-again", Inputs.doodles, 2000, "among {} sketches", jobs.searched, SEARCH, small=0, prepare=jobs.searched
    ),
    Feature("export", Inputs.doodles, 0, "", lambda case: sw.export(f"{case.out}.onnx"), "export -o {out}.onnx"),
)  # fmt: skip
