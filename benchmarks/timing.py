"""The one stopwatch of the benchmarks."""

import time
from collections.abc import Callable


def seconds(
    *jobs: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Return the least time of each job, taking turns so that all meet the same machine."""

    def once(job: Callable[[], object]) -> float:
        began = clock()
        job()
        return clock() - began

    rounds = [[once(job) for job in jobs] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]
