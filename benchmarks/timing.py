"""The stopwatches of the benchmarks."""

import compileall
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import sketchwise

T = TypeVar("T")
SKETCHWISE = (sys.executable, "-m", "sketchwise")
# A child's peak memory starts at its parent's, so a program is started from a small process.
_WATCHER = """import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss])
sys.exit(status)"""


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float
    megabytes: float = 0  # at the peak, where that is known


def timed(job: Callable[[], T]) -> tuple[T, Cost]:
    wall, cpu = time.perf_counter(), time.process_time()
    return job(), Cost(time.perf_counter() - wall, time.process_time() - cpu)


def seconds(*jobs: Callable[[], object], repeats: int = 3, wall: bool = False) -> list[float]:
    """Return the least time of each job, by default CPU time, taking turns so that all meet the same machine."""
    rounds = [[timed(job)[1] for job in jobs] for _ in range(repeats)]
    return [min(cost.wall if wall else cost.cpu for cost in costs) for costs in zip(*rounds, strict=True)]


def cost_of(*words: object, **variables: str) -> Cost:
    """Run a program, with more environment variables if they are given."""
    call = [sys.executable, "-S", "-c", _WATCHER, *map(str, words)]
    done = subprocess.run(call, capture_output=True, text=True, env=os.environ | variables, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(call[4:])} failed:\n{done.stderr}")
    wall, cpu, peak = json.loads(done.stdout)
    return Cost(wall, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10))


def compile_package() -> None:
    """Write the package's bytecode, as pip does except for an editable install."""
    compileall.compile_dir(Path(sketchwise.__file__).parent, quiet=1)
