"""The real server on loopback, and a client that costs less than it does, as an HTTP library would not."""

import asyncio
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import msgspec
import psutil
from timing import SKETCHWISE


class Request(NamedTuple):
    route: str  # under /api/, with any query
    content: bytes = b""
    content_type: str = "application/json"

    @classmethod
    def of_row(cls, route: str, row: object) -> "Request":
        return cls(route, msgspec.json.encode(row))

    @classmethod
    def of_file(cls, route: str, path: Path) -> "Request":
        form = httpx.Request("POST", "/", files={"file": (path.name, path.read_bytes())})
        return cls(route, form.read(), form.headers["content-type"])

    def __bytes__(self) -> bytes:
        head = f"POST /api/{self.route} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: {self.content_type}\r\n"
        return f"{head}Content-Length: {len(self.content)}\r\n\r\n".encode() + self.content


class Load(NamedTuple):
    seconds: list[float]  # of each request
    errors: list[bytes]  # the answers that were not 200


class Server(NamedTuple):
    port: int
    process: psutil.Process

    def cpu_seconds(self) -> float:
        """Its own and its workers'."""
        return sum(sum(process.cpu_times()[:2]) for process in (self.process, *self.process.children()))

    def load(self, requests: Iterable[Request], clients: int) -> Load:
        return asyncio.run(self.loading(iter(requests), clients))

    async def loading(
        self, requests: Iterator[Request], clients: int, go_on: Callable[[], bool] = lambda: True
    ) -> Load:
        found = Load([], [])

        async def client() -> None:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
            while go_on() and (request := next(requests, None)):
                began = time.perf_counter()
                writer.write(bytes(request))
                head = await reader.readuntil(b"\r\n\r\n")
                answer = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
                found.seconds.append(time.perf_counter() - began)
                if not head.startswith(b"HTTP/1.1 200"):
                    found.errors.append(answer)
            writer.close()

        await asyncio.gather(*(client() for _ in range(clients)))
        return found


@contextmanager
def server() -> Iterator[Server]:
    """Start the command, and wait until it has nothing left to compile."""
    with subprocess.Popen([*SKETCHWISE, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.findall(r":(\d+)/", process.stderr.readline())[0])
            rest = threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True)
            rest.start()  # a full pipe would stall the server
            while not httpx.get(f"http://127.0.0.1:{port}/api/health", trust_env=False, timeout=60).json()["warm"]:
                time.sleep(0.3)
            yield Server(port, psutil.Process(process.pid))
        finally:
            process.terminate()
        rest.join()
