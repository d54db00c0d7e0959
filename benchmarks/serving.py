"""Load the server on loopback: python benchmarks/serving.py [DATA] [--requests 20000] [--clients 16]

DATA gives the sketches to recognise; without it they are made up. Times are wall-clock, so run it on a quiet machine.
"""

import argparse
import asyncio
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import made
import numpy as np
from client import Load, Request, Server, server

import sketchwise as sw
from sketchwise.formats.rows import row_of

ROUNDS = 4  # memory is read after each, and the library is timed before each


def sketches_of(data: Path | None) -> list[sw.Sketch]:
    return list(islice((sketch for batch in sw.stream(data) for sketch in batch), 2000) if data else made.doodles(500))


async def beside_photos(running: Server, requests: list[Request], clients: int, photos: list[Request]) -> str:
    """Load the server for as long as it takes to tidy the photos, one after another."""
    task = asyncio.create_task(running.loading(iter(photos), 1))
    measured = await running.loading(cycle(requests), clients, lambda: not task.done())
    tidied = await task
    return (
        f"{summary(measured.seconds, measured.errors + tidied.errors)}; a photo takes {np.mean(tidied.seconds):.1f} s"
    )


def summary(seconds: list[float], errors: list[bytes]) -> str:
    p50, p99 = 1000 * np.percentile(seconds, [50, 99])
    return f"p50 {p50:.1f} ms, p99 {p99:.1f} ms, {len(errors)} errors in {len(seconds):,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--requests", type=int, default=20_000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--photos", type=int, default=5, help="how often to tidy the photo in each trial")
    asked = parser.parse_args()
    sketches, each = sketches_of(asked.data), asked.requests // ROUNDS
    guesses, tidies = ([Request.of_row(route, row_of(one)) for one in sketches] for route in ("recognize", "tidy"))
    sw.recognize(sketches[0])

    with tempfile.TemporaryDirectory() as scratch:
        photos = [Request.of_file("tidy", made.photo(Path(scratch, "board.jpg")))] * asked.photos

    with server() as running:
        process = running.process

        def run(requests: list[Request], count: int, clients: int) -> Load:
            return running.load(islice(cycle(requests), count), clients)

        run(guesses, min(each, 500), asked.clients)
        seconds, errors, memory, alone, served = [], [], [], np.zeros(2), np.zeros(2)  # each: wall and CPU seconds
        for _ in range(ROUNDS):
            alone -= time.perf_counter(), time.process_time()
            for sketch in islice(cycle(sketches), each):
                sw.recognize(sketch)
            alone += time.perf_counter(), time.process_time()
            served -= time.perf_counter(), sum(process.cpu_times()[:2])
            took, failed = run(guesses, each, asked.clients)
            served += time.perf_counter(), sum(process.cpu_times()[:2])
            seconds, errors = seconds + took, errors + failed
            memory.append(process.memory_info().rss / 1e6)

        for name, (wall, cpu) in ("in process", alone / len(seconds)), ("served", served / len(seconds)):
            print(f"{name}: {1 / wall:,.0f} recognitions a second, {1000 * cpu:.2f} ms of CPU each")
        print(f"{asked.clients} clients: {alone[0] / served[0]:.2f} of the rate; {summary(seconds, errors)}")
        workers = sum(child.memory_info().rss for child in process.children()) / 1e6
        print(f"MB after each quarter: {', '.join(f'{mb:.1f}' for mb in memory)}; the workers hold {workers:.0f}")
        print(f"1 client: {summary(*run(guesses, min(each, 1000), 1))}")
        print(f"1 client tidying: {summary(*run(tidies, min(each // 10, 200), 1))}")
        trials = (
            (f"{asked.clients} clients", guesses, asked.clients),
            ("1 client", guesses, 1),
            ("1 client tidying", tidies, 1),
        )
        for name, requests, clients in trials if asked.photos else ():
            print(f"{name}, beside photos: {asyncio.run(beside_photos(running, requests, clients, photos))}")


if __name__ == "__main__":
    main()
