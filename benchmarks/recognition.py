"""Recognition beside its yardsticks: throughput, start-up and memory.

python benchmarks/recognition.py [SKETCHES.ndjson.gz]
"""

import sys
import tempfile
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import made
import numpy as np
from mobilenet import mobilenet_v2
from timing import SKETCHWISE, compile_package, cost_of, seconds

import sketchwise as sw
from sketchwise.core.threads import in_threads, thread_count
from sketchwise.recognition.runtime import Network

RECOGNIZE = (*SKETCHWISE, "recognize")


def shortest(work: Callable[[], object], repeats: int = 1) -> float:
    """By the wall clock, since threads and other processes do the work."""
    return seconds(work, repeats=repeats, wall=True)[0]


def mobilenet_rate() -> float:
    """Pictures a second for the bare network, with threads used in whichever way suits it best."""
    graph, pictures = mobilenet_v2(), np.random.default_rng(0).random((64, 1, 3, 224, 224), np.float32)
    alone, together = Network(graph), Network(graph, thread_count())
    return len(pictures) / min(
        shortest(lambda: in_threads(lambda picture: alone(pixels=picture), list(pictures)), 5),
        shortest(lambda: [together(pixels=picture) for picture in pictures], 5),
        shortest(lambda: [together(pixels=batch) for batch in pictures.reshape(8, 8, 3, 224, 224)], 5),
    )


def throughput(sketches: sw.Sketches, scratch: Path) -> None:
    sw.write(sketches, source := scratch / "source.ndjson")
    rows = source.read_bytes().splitlines(keepends=True)
    for count in 20_000, 200_000:
        (scratch / f"{count}.ndjson").write_bytes(b"".join(islice(cycle(rows), count)))
    bare = mobilenet_rate()
    print(f"bare MobileNetV2, {thread_count()} threads: {bare:,.0f} a second")
    rate = 20_000 / shortest(lambda: [sw.recognize(batch) for batch in sw.stream(scratch / "20000.ndjson")], 2)
    print(f"file to labels in Python: {rate:,.0f} a second, {rate / bare:.1f} times MobileNetV2")
    singles = list(sketches[:500])
    print(f"one sketch a call: {1000 * shortest(lambda: list(map(sw.recognize, singles)), 3) / len(singles):.2f} ms")
    for count in 20_000, 200_000:
        wall, _, megabytes = cost_of(*RECOGNIZE, scratch / f"{count}.ndjson", "--json")
        rate = count / wall
        print(f"the command on {count:,}: {rate:,.0f} a second, {rate / bare:.1f} times; peak {megabytes:.0f} MB")


def start_up(scratch: Path) -> None:
    compile_package()
    first, *rest = (cost_of(*RECOGNIZE, made.CAT, NUMBA_CACHE_DIR=str(scratch)).wall for _ in range(8))
    later = min(rest)
    imports = min(cost_of(sys.executable, "-c", "import numpy, onnxruntime, PIL.Image").wall for _ in rest)
    print(f"one photo: {first:.1f} s the first time, then {later:.2f} s, {later / imports:.1f} times the bare imports")


def main(data: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        start_up(Path(scratch))
        throughput(sw.read(data) if data else made.doodles(1000), Path(scratch))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
