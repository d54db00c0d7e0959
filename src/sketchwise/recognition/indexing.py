"""The embeddings of a collection, kept between searches. Only files that have changed are read again."""

import hashlib
import logging
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError
from sketchwise.core.files import cache_folder, staged
from sketchwise.core.progress import tracked
from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.finding import file_behind, name_of, sources_in
from sketchwise.formats.reading import AnyPath, read_source, stream
from sketchwise.recognition.embedding import embed, unit_length
from sketchwise.recognition.model import Model

log = logging.getLogger(__name__)
CACHE_VERSION = 2  # part of a cache file's name; raise it when a file would be read differently
GUESSES = 0.5  # their weight beside the features; more helps with the recogniser's classes, and harms with others
BLOCK = 1024  # rows that are turned from bytes into floats at a time


class _Entry(msgspec.Struct, array_like=True):
    """What one file held."""

    stamp: tuple[int, ...]
    ids: list[str | None]
    labels: list[str | None]
    errors: list[str]


class _Part(NamedTuple):
    entry: _Entry
    vectors: NDArray[np.int8]

    def holds_for(self, stamp: tuple[int, ...]) -> bool:
        """A file that gave only errors is tried again: the fault may have been the disk's, or a missing library's."""
        return self.entry.stamp == stamp and not 0 < len(self.entry.errors) == len(self.entry.ids)


@dataclass(frozen=True, eq=False)
class Index:
    ids: list[str | None]
    labels: list[str | None]
    errors: list[str]
    vectors: NDArray[np.int8]

    def similarities(self, queries: NDArray[np.int8]) -> Floats:
        """Return the cosine of each query with each sketch; minus infinity for an error."""
        directions = unit_length(queries.astype(np.float32))
        scores = np.full((len(queries), len(self.vectors)), -np.inf, np.float32)
        for first in range(0, len(self.vectors), BLOCK):
            block = self.vectors[first : first + BLOCK].astype(np.float32)
            lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
            np.divide(directions @ block.T, lengths, out=scores[:, first : first + BLOCK], where=lengths > 0)
        return scores


_in_memory: WeakKeyDictionary[Sketches, tuple[str, Index]] = WeakKeyDictionary()


def search_vectors(sketches: Sketches, model: Model) -> NDArray[np.int8]:
    """Return embeddings as bytes, each row as large as fits. One that stands for an error is 0."""
    vectors = np.nan_to_num(embed(sketches, model, guesses=GUESSES))
    return np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True).clip(1e-9))).astype(np.int8)


def index_of_sketches(sketches: Iterable[Sketch], model: Model) -> Index:
    batch = as_batch(sketches)
    if batch not in _in_memory or _in_memory[batch][0] != model.hash:
        _in_memory[batch] = model.hash, _joined([_embedded(batch.batches(BLOCK), (), model)])
    return _in_memory[batch][1]


def index_of_files(paths: Sequence[AnyPath], model: Model) -> Index:
    """What cannot be read is logged, and listed in `errors`."""
    index = _joined([part for path in paths for part in _parts_of(Path(path), model)])
    for error in index.errors:
        log.error("error: %s", error)
    return index


def _parts_of(path: Path, model: Model) -> list[_Part]:
    if str(path) == "-" or not (path.is_file() or path.is_dir()):  # a pipe, or nothing at all
        return [_embedded(stream(path), (), model)]
    # Ids hold the path as it was typed, so that is part of the key too.
    key = hashlib.sha256(repr((CACHE_VERSION, model.hash, str(path), str(path.resolve()))).encode()).hexdigest()[:32]
    old, parts = _load(key), {}
    for name, stamp, batches in tracked(list(_files_in(path)), "embedding"):
        parts[name] = old[name] if name in old and old[name].holds_for(stamp) else _embedded(batches, stamp, model)
    if not any(part.entry.ids for part in parts.values()):
        return [_embedded(stream(path), (), model)]  # which says why there is nothing
    if parts.keys() != old.keys() or any(part.entry != old[name].entry for name, part in parts.items()):
        try:
            _save(key, parts)
        except OSError as fault:
            log.warning("note: the embeddings could not be cached: %s", fault)
    return list(parts.values())


def _files_in(path: Path) -> Iterator[tuple[str, tuple[int, ...], Iterable[Sketch | Sketches]]]:
    """Yield each file's name, a stamp that changes when it does, and its sketches, as yet unread."""

    def stamp(file: Path) -> tuple[int, ...]:
        with suppress(OSError):
            facts = file.stat()
            return facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino
        return stamp(path)

    if path.is_file():
        yield name_of(path), stamp(path), stream(path)
    else:
        for source in sources_in(path):
            yield source.name, stamp(file_behind(source.name) or path), read_source(source, may_be_stray=True)


def _embedded(batches: Iterable[Sketch | Sketches], stamp: tuple[int, ...], model: Model) -> _Part:
    entry, rows = _Entry(stamp, [], [], []), []
    for batch in map(as_batch, batches):
        entry.ids += batch.ids
        entry.labels += batch.labels
        entry.errors += batch.errors
        rows.append(search_vectors(batch, model))
    return _Part(entry, _stacked(rows))


def _stacked(blocks: list[NDArray[np.int8]]) -> NDArray[np.int8]:
    blocks = [block for block in blocks if len(block)] or [np.empty((0, 0), np.int8)]
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


def _joined(parts: list[_Part]) -> Index:
    ids, labels, errors = (
        list(chain.from_iterable(getattr(part.entry, column) for part in parts))
        for column in ("ids", "labels", "errors")
    )
    if len(errors) == len(ids):
        raise InputError(errors[0] if errors else "the collection holds no sketches to search")
    return Index(ids, labels, errors, _stacked([part.vectors for part in parts]))


def _save(key: str, parts: dict[str, _Part]) -> None:
    entries = msgspec.msgpack.encode({name: part.entry for name, part in parts.items()})
    with staged(cache_folder("search") / f"{key}.npz") as file:
        np.savez(file, entries=np.frombuffer(entries, np.uint8), vectors=_stacked([p.vectors for p in parts.values()]))


def _load(key: str) -> dict[str, _Part]:
    """A cache that is missing or damaged is an empty one."""
    try:
        with (cache_folder("search") / f"{key}.npz").open("rb") as file, np.load(file, allow_pickle=False) as stored:
            entries = msgspec.msgpack.decode(stored["entries"].tobytes(), type=dict[str, _Entry])
            vectors = np.split(stored["vectors"], np.cumsum([len(entry.ids) for entry in entries.values()]))
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile, msgspec.DecodeError):
        return {}
    return {name: _Part(entry, rows) for (name, entry), rows in zip(entries.items(), vectors, strict=False)}
