"""`recognize` through a real Dask scheduler, with one worker and two, and with a worker and the run itself killed.

python benchmarks/cluster.py [SKETCHES.ndjson.gz [COUNT]]
"""

import hashlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import made
from distributed import Client
from timing import SKETCHWISE, compile_package

import sketchwise as sw

FULL_SET = 50_000_000
CORE_HOUR = 0.05  # dollars: a round figure for a rented core
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Run(NamedTuple):
    seconds: float
    cpu: float  # of the command's own process
    digest: str


def recognized(rows: Path, *options: str, midway: Callable[[subprocess.Popen[bytes]], None] | None = None) -> Run:
    """Run the command. `midway` is called once half of the answers have come."""
    half, digest = rows.read_bytes().count(b"\n") // 2, hashlib.sha256()
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    with subprocess.Popen([*SKETCHWISE, "recognize", rows, "--json", *options], stdout=subprocess.PIPE) as command:
        while block := command.stdout.read1(1 << 20):
            digest.update(block)
            if midway and (half := half - block.count(b"\n")) <= 0:
                midway = midway(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Run(time.perf_counter() - began, sum(after[:2]) - sum(before[:2]), digest.hexdigest())


def started(stack: ExitStack, *words: object) -> subprocess.Popen[bytes]:
    call = [sys.executable, "-m", "dask", *map(str, words), *LOOPBACK]
    process = stack.enter_context(subprocess.Popen(call, stderr=subprocess.DEVNULL))
    stack.callback(process.terminate)
    return process


def runs_of(rows: Path, few: Path, stack: ExitStack) -> dict[str, Run]:
    runs = {"plain, in threads": recognized(rows), "--workers 2, with their start": recognized(rows, "--workers", "2")}
    started(stack, "scheduler", "--port", 0, "--scheduler-file", card := rows.with_name("scheduler.json"))
    client = stack.enter_context(Client(scheduler_file=card))
    there, workers = ("--scheduler", json.loads(card.read_text())["address"]), []
    for name in "one worker", "two workers":
        workers.append(started(stack, "worker", there[1], "--nthreads", 1, "--no-nanny"))
        client.wait_for_workers(len(workers))
        recognized(few, *there)  # a worker imports sketchwise once in its life
        runs[name] = recognized(rows, *there)
    recognized(rows, *there, midway=lambda command: command.kill())
    runs["two workers, going on from a run killed midway"] = recognized(rows, *there)
    runs["two workers, one killed midway"] = recognized(rows, *there, midway=lambda command: workers[0].kill())
    return runs


def main(data: str | None = None, count: str | int = 200_000) -> None:
    compile_package()
    sketches, count = sw.read(data) if data else made.doodles(2000), int(count)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        os.environ["SKETCHWISE_CACHE"], rows, few = scratch, Path(scratch, "rows.ndjson"), Path(scratch, "few.ndjson")
        # Each has an id of its own, or a part that came twice would be answered from the first.
        sw.write((sketch.replace(id=n) for n, sketch in enumerate(islice(cycle(sketches), count))), rows)
        few.write_bytes(b"".join(rows.read_bytes().splitlines(keepends=True)[:8000]))
        runs = runs_of(rows, few, stack)
    plain, one, two = runs["plain, in threads"], runs["one worker"], runs["two workers"]
    print(f"| {count:,} sketches | Seconds | A second | Times one worker | Output |\n|---|--:|--:|--:|---|")
    for name, (seconds, _, digest) in runs.items():
        same = "identical" if digest == plain.digest else "DIFFERENT"
        print(f"| {name} | {seconds:.1f} | {count / seconds:,.0f} | {one.seconds / seconds:.2f} | {same} |")
    hours = 2 * two.seconds * FULL_SET / count / 3600
    print(f"\nEstimate for {FULL_SET:,}: {hours:.1f} core-hours, ${hours * CORE_HOUR:.2f} at ${CORE_HOUR} an hour.")
    print(f"The command's own process took {two.cpu:.1f} CPU-seconds, enough for {one.seconds / two.cpu:.0f} workers.")


if __name__ == "__main__":
    main(*sys.argv[1:])
