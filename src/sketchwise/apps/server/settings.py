"""What the server takes on, and how it says no."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """docs/serve.md lists these."""

    body_bytes: int = 32 << 20
    small_bytes: int = 256 << 10  # a JSON body above this waits with the photos, not with the strokes
    body_seconds: float = 60.0  # for a body to arrive
    job_seconds: float = 300.0  # for one job in a worker, which may have to compile first
    ready_seconds: float = 15.0  # for which /api/health holds its answer while tidying is compiled
    guesses_waiting: int = 256  # requests, running or queued, in each lane
    strokes_waiting: int = 64
    files_waiting: int = 8
    taught_models: int = 16  # kept in memory; the one used longest ago goes first


MOST_SKETCHES = 2000  # in one request or one reply


class RefusalError(Exception):
    """A request that gets an HTTP status of its own, with the reason in words."""

    def __init__(self, status: int, why: str) -> None:
        super().__init__(status, why)
        self.status, self.why = status, why
