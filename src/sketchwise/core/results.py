"""What all results share: one sketch in, one result out; many in, many out, with failures in their places."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, Protocol, TypeVar

from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches


class Result(Protocol):
    """The answer for one sketch."""

    @property
    def id(self) -> str | None: ...

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints and the HTTP API sends, in plain Python types."""


@dataclass(frozen=True)
class Failure:
    """Stands in place of the result for a sketch that could not be handled."""

    id: str | None
    error: str

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "error": self.error}


R = TypeVar("R")
LONE_AT_ONCE = 64  # lone sketches that are gathered into a batch; each may be a photo


def as_batch(sketches: Sketch | Iterable[Sketch]) -> Sketches:
    """Return one sketch or many as a batch."""
    if isinstance(sketches, Sketches):
        return sketches
    if isinstance(sketches, Sketch):
        return Sketches([sketches])
    if isinstance(sketches, str) or not isinstance(sketches, Iterable):
        raise UsageError(f"expected sketches, not {type(sketches).__name__}: open a file with sw.read(path) first")
    return Sketches(sketches)


def batches_of(sketches: Sketch | Iterable[Sketch | Sketches], size: int = 1024) -> Iterator[Sketches]:
    """Yield one sketch, many, or a stream of batches, in batches of at most `size` that are not empty."""
    whole = isinstance(sketches, Sketches | str) or not isinstance(sketches, Iterable)
    parts: Iterable[Any] = [as_batch(sketches)] if whole else sketches  # type: ignore[arg-type, assignment]
    for are_batches, run in groupby(parts, lambda part: isinstance(part, Sketches)):
        if are_batches:
            yield from (batch for part in run for batch in part.batches(size))
        else:
            while batch := Sketches(islice(run, LONE_AT_ONCE)):
                yield batch


def answer(
    sketches: Sketch | Iterable[Sketch], work: Callable[[Sketches], Sequence[R | Failure]]
) -> R | list[R | Failure]:
    """Run `work` on the sketches that are sound, as one batch. The failure of a lone sketch is raised."""
    batch = as_batch(sketches)
    sound = batch.without_errors()
    found = iter(work(sound) if len(sound) else ())
    results = [Failure(info.id, info.error) if info.error else next(found) for info in batch.infos]
    if not isinstance(sketches, Sketch):
        return results
    if isinstance(results[0], Failure):
        raise InputError(results[0].error)
    return results[0]
