"""`search`: the sketches of a collection that look most like a query."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Any, NamedTuple, overload

import numpy as np

from sketchwise.core.errors import UsageError
from sketchwise.core.results import Failure, answer
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.reading import AnyPath, stream
from sketchwise.recognition.indexing import Index, index_of_files, index_of_sketches, search_vectors
from sketchwise.recognition.model import Model, ModelLike, load_model

Collection = AnyPath | Iterable[Sketch] | Index
SCORES_AT_ONCE = 1 << 24  # queries times sketches


class Match(NamedTuple):
    id: str | None
    label: str | None
    similarity: float  # 1 for the same drawing
    place: int  # in the collection, from 0


@dataclass(frozen=True)
class Matches:
    """What was found for one query, most alike first."""

    id: str | None
    matches: tuple[Match, ...]

    def to_json(self) -> dict[str, Any]:
        matches = [
            {"id": id, "label": label, "similarity": similarity, "index": place}
            for id, label, similarity, place in self.matches
        ]
        return {"id": self.id, "matches": matches}


@overload
def search(queries: Sketch, collection: Collection, *, top: int = 10, model: ModelLike = None) -> Matches: ...
@overload
def search(
    queries: Iterable[Sketch], collection: Collection, *, top: int = 10, model: ModelLike = None
) -> list[Matches | Failure]: ...
def search(
    queries: Sketch | Iterable[Sketch], collection: Collection, *, top: int = 10, model: ModelLike = None
) -> Matches | list[Matches | Failure]:
    """Find the sketches most like each query, in a file, folder or archive, or among sketches in memory.

    The collection's embeddings are kept: for a path on disk, until its files change; for `Sketches`, while they live.

    >>> box, tick = Sketch([[(0, 0), (9, 0), (9, 9), (0, 9), (0, 0)]], id="box"), Sketch([[(0, 5), (3, 9), (9, 0)]])
    >>> search(Sketch([[(0, 0), (8, 1), (9, 9), (1, 9), (0, 0)]]), [tick, box]).matches[0].id
    'box'
    """
    if top < 1:
        raise UsageError(f"top must be at least 1, not {top}")
    recogniser = load_model(model, "classify")
    if isinstance(collection, str | PathLike):
        collection = index_of_files([collection], recogniser)
    elif not isinstance(collection, Index):
        collection = index_of_sketches(collection, recogniser)
    return answer(queries, partial(_matches, collection, recogniser, top))


def matched_sketches(found: Iterable[Matches], paths: Sequence[AnyPath]) -> Sketches:
    """Read the matches themselves, in the order found, from the paths that were searched."""
    places = [match.place for result in found for match in result.matches]
    wanted, first, sketches = np.unique(places), 0, {}
    for batch in stream(*paths):
        for place in wanted[slice(*wanted.searchsorted([first, first + len(batch)]))].tolist():
            sketches[place] = batch[[place - first]][0]  # a copy, so that its batch is let go
        first += len(batch)
    return Sketches(sketches[place] for place in places)


def _matches(index: Index, model: Model, top: int, queries: Sketches) -> list[Matches]:
    def of_chunk(chunk: Sketches) -> Iterator[Matches]:
        for query, scores in zip(chunk.ids, index.similarities(search_vectors(chunk, model)), strict=True):
            best = np.argpartition(-scores, count - 1)[:count]
            found = zip(best.tolist(), scores[best].astype(float).round(3).clip(-1, 1).tolist(), strict=True)
            ranked = sorted(found, key=lambda match: (-scores[match[0]], match[0]))
            yield Matches(query, tuple(Match(index.ids[at], index.labels[at], score, at) for at, score in ranked))

    count = min(top, len(index.ids) - len(index.errors))
    return [found for chunk in queries.batches(max(1, SCORES_AT_ONCE // len(index.ids))) for found in of_chunk(chunk)]
