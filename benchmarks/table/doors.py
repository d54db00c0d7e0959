"""Timing one feature on one input: through Python, the command and HTTP."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple
from unittest.mock import patch

from client import Server
from timing import SKETCHWISE, Cost, cost_of, timed

from sketchwise.recognition.runtime import Network
from table.features import Feature
from table.jobs import Case

REPEATS, ENOUGH_SECONDS = 5, 0.6  # the median of so many runs is taken, or of as many as begin within that time


class Timings(NamedTuple):
    python: Cost
    command: Cost | None
    http: Cost | None
    network: float  # the share of Python's CPU time that went to ONNX Runtime


def timings(feature: Feature, input: Path, count: int, server: Server | None) -> Timings:
    shares = []

    def python(case: Case) -> Cost:
        prepared = feature.prepare(case)
        with _network_seconds() as spent:
            cost = timed(partial(feature.python, prepared))[1]
        shares.append(sum(spent) / cost.cpu)
        return cost

    def command(case: Case) -> Cost:
        feature.prepare(case)
        return cost_of(*SKETCHWISE, *feature.words(case))

    def http(case: Case) -> Cost:
        requests, before = feature.http(case), server.cpu_seconds()
        load, cost = timed(partial(server.load, requests, min(feature.clients, len(requests))))
        if load.errors:
            raise SystemExit(f"{feature.name} failed over HTTP: {load.errors[0].decode()}")
        return Cost(cost.wall, server.cpu_seconds() - before)

    doors = python, feature.command and command, feature.http and server and http
    return Timings(*(door and _typical(door, input, count) for door in doors), shares[-1])


@contextmanager
def fresh_case(input: Path, count: int) -> Iterator[Case]:
    """Give a run its own place for output, and an empty cache."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, SKETCHWISE_CACHE=scratch):
        yield Case(input, count, Path(scratch, "out"))


def _typical(door: Callable[[Case], Cost], input: Path, count: int) -> Cost:
    costs, began = [], time.perf_counter()
    while len(costs) < REPEATS and time.perf_counter() - began < ENOUGH_SECONDS:
        with fresh_case(input, count) as case:
            costs.append(door(case))
    return Cost(*map(median_low, zip(*costs, strict=True)))


@contextmanager
def _network_seconds() -> Iterator[list[float]]:
    """Collect the CPU time of each call of a network, which runs in the thread that calls it."""
    spent, call = [], Network.__call__

    def watched(*given: Any, **inputs: Any) -> Any:
        began = time.thread_time()
        outputs = call(*given, **inputs)
        spent.append(time.thread_time() - began)
        return outputs

    with patch.object(Network, "__call__", watched):
        yield spent
