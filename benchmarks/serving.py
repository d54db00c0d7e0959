"""Load the server on loopback: python benchmarks/serving.py [DATA] [--requests 20000] [--clients 16]

DATA gives the sketches to recognise; without it they are made up. Times are wall-clock, so run it on a quiet machine.
"""

import argparse
import asyncio
import io
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import httpx
import numpy as np
import psutil
from PIL import Image, ImageDraw

import sketchwise as sw
from sketchwise.formats.rows import row_of

WHITEBOARD = Path(__file__).parent.parent / "examples" / "whiteboard.ndjson"
ROUNDS = 4  # memory is read after each, and the library is timed before each


@contextmanager
def server() -> Iterator[tuple[int, psutil.Process]]:
    """Start the real command, and wait until it has nothing left to compile."""
    command = [sys.executable, "-m", "sketchwise", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.findall(r":(\d+)/", process.stderr.readline())[0])
            while not httpx.get(f"http://127.0.0.1:{port}/api/health", trust_env=False, timeout=30).json()["warm"]:
                time.sleep(1)
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


def sketches_of(data: Path | None) -> list[sw.Sketch]:
    if data:
        return list(islice((sketch for batch in sw.stream(data) for sketch in batch), 2000))
    return [sw.Sketch(walk) for walk in np.random.default_rng(0).normal(0, 20, (500, 5, 10, 2)).cumsum(2).round()]


def photo() -> bytes:
    """A diagram under uneven light, as a noisy JPEG of 4000 by 3000 pixels."""
    board = sw.read(WHITEBOARD)[0]
    left, top, right, bottom = board.bounds
    scale, sheet = min(3600 / (right - left), 2600 / (bottom - top)), Image.new("L", (4000, 3000), 235)
    for stroke in board.strokes:
        ImageDraw.Draw(sheet).line(((stroke - (left, top)) * scale + 200).ravel().tolist(), 40, 10, "curve")
    pixels = np.asarray(sheet) * np.linspace(0.7, 1, 4000, dtype=np.float32)
    pixels += 4 * np.random.default_rng(0).standard_normal(pixels.shape, np.float32)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).convert("RGB").save(content := io.BytesIO(), "JPEG")
    return content.getvalue()


def request_of(route: str, sketch: sw.Sketch) -> bytes:
    body = json.dumps(row_of(sketch)).encode()
    head = f"POST /api/{route} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


async def load(
    port: int, requests: Iterator[bytes], clients: int, go_on: Callable[[], bool]
) -> tuple[list[float], int]:
    """Return each request's seconds, and the number of errors. An HTTP library would cost more than the server."""
    seconds, errors = [], 0

    async def client() -> None:
        nonlocal errors
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while go_on() and (request := next(requests, None)):
            began = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            seconds.append(time.perf_counter() - began)
            errors += not head.startswith(b"HTTP/1.1 200")
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return seconds, errors


async def beside_photos(port: int, requests: list[bytes], clients: int, jpeg: bytes, count: int) -> str:
    """Load the server for as long as it takes to tidy the photo `count` times over."""

    async def tidy() -> float:
        async with httpx.AsyncClient(trust_env=False, timeout=600) as client:
            began = time.perf_counter()
            for _ in range(count):
                reply = await client.post(f"http://127.0.0.1:{port}/api/tidy", files={"file": ("board.jpg", jpeg)})
                assert reply.raise_for_status().json()["shapes"]
            return (time.perf_counter() - began) / count

    task = asyncio.create_task(tidy())
    measured = await load(port, cycle(requests), clients, lambda: not task.done())
    return f"{summary(*measured)}; a photo takes {await task:.1f} s"


def summary(seconds: list[float], errors: int) -> str:
    p50, p99 = 1000 * np.percentile(seconds, [50, 99])
    return f"p50 {p50:.1f} ms, p99 {p99:.1f} ms, {errors} errors in {len(seconds):,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--requests", type=int, default=20_000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--photos", type=int, default=5, help="how often to tidy the photo in each trial")
    asked = parser.parse_args()
    sketches, each = sketches_of(asked.data), asked.requests // ROUNDS
    guesses, tidies = ([request_of(route, sketch) for sketch in sketches] for route in ("recognize", "tidy"))
    sw.recognize(sketches[0])

    with server() as (port, process):

        def run(requests: list[bytes], count: int, clients: int) -> tuple[list[float], int]:
            return asyncio.run(load(port, islice(cycle(requests), count), clients, lambda: True))

        run(guesses, min(each, 500), asked.clients)
        seconds, errors, memory, alone, served = [], 0, [], np.zeros(2), np.zeros(2)  # each: wall and CPU seconds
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
        jpeg = photo()
        trials = (
            (f"{asked.clients} clients", guesses, asked.clients),
            ("1 client", guesses, 1),
            ("1 client tidying", tidies, 1),
        )
        for name, requests, clients in trials if asked.photos else ():
            print(f"{name}, beside photos: {asyncio.run(beside_photos(port, requests, clients, jpeg, asked.photos))}")


if __name__ == "__main__":
    main()
