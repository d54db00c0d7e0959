"""The table as Markdown, a row at a time."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from client import Server, server
from timing import Cost, compile_package

from table.doors import Timings, fresh_case, timings
from table.features import Feature
from table.inputs import Inputs

DOORS = ("Python", "Command", "HTTP")
GROWTH = 10


def print_tables(features: Sequence[Feature], data: Path | None, cpu: bool, http: bool) -> None:
    compile_package()
    serving = server() if http and any(feature.http for feature in features) else nullcontext()
    with tempfile.TemporaryDirectory() as scratch, serving as running:
        for line in _lines(features, Inputs(Path(scratch), data), running, cpu):
            print(line, flush=True)


def _lines(features: Sequence[Feature], inputs: Inputs, running: Server | None, cpu: bool) -> Iterator[str]:
    def measured(feature: Feature, count: int) -> Timings:
        return timings(feature, feature.input(inputs, count), count, running)

    def seconds(cost: Cost) -> float:
        return cost.cpu if cpu else cost.wall

    yield from _head("One small input", *DOORS, "Peak memory")
    for feature in features:
        least = feature.small or feature.usual
        with fresh_case(feature.input(inputs, least), least) as case:
            feature.python(feature.prepare(case))  # imports, loads and compiles
        if feature.small:
            found = measured(feature, feature.small)
            times = (cost and duration(seconds(cost)) for cost in found[:3])
            yield _row(feature.name, *times, found.command and f"{found.command.megabytes:,.0f} MB")

    yield ""
    yield from _head("Ten times as much", "Usual input", *DOORS, "Peak memory", "Network")
    for feature in features:
        if feature.usual:
            usual, large = (measured(feature, times * feature.usual) for times in (1, GROWTH))
            times = (
                less and growth(seconds(less), seconds(more)) for less, more in zip(usual[:3], large, strict=False)
            )
            memory = usual.command and f"{usual.command.megabytes:,.0f} → {large.command.megabytes:,.0f} MB"
            network = f"{100 * large.network:.0f} %" if large.network else None
            yield _row(feature.name, feature.what.format(f"{feature.usual:,}"), *times, memory, network)


def duration(seconds: float) -> str:
    if seconds >= 0.0995:
        return f"{seconds:.{1 if seconds >= 0.995 else 2}f} s"
    return f"{1000 * seconds:.{0 if seconds >= 0.00995 else 1}f} ms"


def growth(less: float, more: float) -> str:
    return f"{duration(less)} → {duration(more)} ({more / max(less, 1e-4):.1f})"


def _head(*names: str) -> tuple[str, str]:
    return _row(*names), "|---" + "|--:" * (len(names) - 1) + "|"


def _row(*cells: str | None) -> str:
    return f"| {' | '.join(cell or '' for cell in cells)} |"
