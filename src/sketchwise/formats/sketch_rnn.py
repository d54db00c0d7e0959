"""sketch-rnn's `.npz` files: the arrays `train`, `valid` and `test`, each a list of sketches.

A sketch is rows of (dx, dy, whether the pen lifts after this point). Ids and labels, which the format lacks, are
written beside each split as `train_ids` and `train_labels`.
"""

import io
import pickle
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import pairwise
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from sketchwise.core.arrays import starts_of
from sketchwise.core.errors import InputError, LimitError, NoInkError
from sketchwise.core.ink import Ink
from sketchwise.core.limits import MAX_COORDINATE, MAX_POINTS
from sketchwise.core.sketch import Info
from sketchwise.core.sketches import Sketches
from sketchwise.formats.archives import open_archive, open_member
from sketchwise.formats.npy import Header, ragged_item, read_array, read_header, read_ragged, write_header, write_ragged
from sketchwise.formats.sources import OtherContentError, Source, check_unpacked

SPLITS = ("train", "valid", "test")
BATCH_SIZE = 1024
COMPRESSION = 3  # three times as fast as zlib's usual level, for 5 % more bytes
Moves = NDArray[Any]  # (points, 3)
Rows = tuple[list[Any], ...]  # the pickled moves, the ids and the labels of some sketches


def read(source: Source) -> Iterator[Sketches]:
    count = 0
    with source.open_seekable() as packed, open_archive(packed) as archive:
        members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
        for split in [*(name for name in SPLITS if name in members), *(name for name in members if name not in SPLITS)]:
            with open_member(archive, members[split]) as file:
                if not holds_strokes(header := read_header(file)):
                    continue
                check_unpacked(members[split].file_size)
                sketches = read_moves(file, header)
            ids, labels = (_texts(archive, members.get(f"{split}_{name}"), len(sketches)) for name in ("ids", "labels"))
            yield from batches_of(sketches, source, count, {"split": split} if split in SPLITS else {}, ids, labels)
            count += len(sketches)
    if not count:
        raise OtherContentError("it holds no arrays of sketch-rnn strokes")


def pack(batch: Sketches) -> dict[str, Rows]:
    """Return the sketches of each split."""
    splits: dict[str, Rows] = {split: ([], [], []) for split in SPLITS}
    for moves, info in zip(_moves_of(batch.ink), batch.infos, strict=True):
        items, ids, labels = splits[split if (split := info.fields.get("split")) in SPLITS else "train"]
        items.append(ragged_item(moves))
        ids.append(info.id or "")
        labels.append(info.label or "")
    return splits


def write(packs: Iterable[dict[str, Rows]], file: IO[bytes]) -> None:
    # Each array's header gives its length, and a zip is written out of order, so both wait on disk.
    with ExitStack() as held:
        packed, *files = (held.enter_context(TemporaryFile()) for _ in range(1 + 3 * len(SPLITS)))
        spools = {split: [_Spool(files.pop()) for _ in range(3)] for split in SPLITS}
        for splits in packs:
            for split, columns in splits.items():
                for spool, column in zip(spools[split], columns, strict=True):
                    spool.add(column)
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=COMPRESSION) as archive:
            for split, (items, ids, labels) in spools.items():
                with archive.open(f"{split}.npy", "w", force_zip64=True) as member:
                    write_ragged(member, items.count, map(b"".join, items))
                for name, texts in ("ids", ids), ("labels", labels):
                    with archive.open(f"{split}_{name}.npy", "w", force_zip64=True) as member:
                        write_header(member, dtype := f"<U{texts.longest}", texts.count)
                        member.writelines(np.array(run, dtype).tobytes() for run in texts)
        packed.seek(0)
        shutil.copyfileobj(packed, file)


@dataclass
class _Spool:
    """A column of bytes or texts, kept in a scratch file in runs."""

    file: IO[bytes]
    runs: int = 0
    count: int = 0
    longest: int = 1

    def add(self, column: list[Any]) -> None:
        for first in range(0, len(column), BATCH_SIZE):
            pickle.dump(column[first : first + BATCH_SIZE], self.file)
            self.runs += 1
        self.count, self.longest = self.count + len(column), max([self.longest, *map(len, column)])

    def __iter__(self) -> Iterator[list[Any]]:
        self.file.seek(0)
        return (pickle.load(self.file) for _ in range(self.runs))


def holds_strokes(header: Header) -> bool:
    stacked = len(header.shape) == 3 and header.shape[2] in (3, 5) and header.shape[0] > 0
    return header.dtype.kind == "O" or (stacked and header.dtype.kind in "if")  # unsigned would be a colour picture


def read_moves(file: IO[bytes] | io.BufferedIOBase, header: Header) -> Sequence[Moves]:
    return read_ragged(file) if header.dtype.kind == "O" else list(read_array(file, header))


def batches_of(
    sketches: Sequence[Moves],
    source: Source,
    before: int = 0,
    fields: dict[str, str] | None = None,
    ids: Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
) -> Iterator[Sketches]:
    """Yield the sketches of one array, which has `before` others ahead of it in the file."""
    class_name = source.class_name
    for first in range(0, len(sketches), BATCH_SIZE):
        runs, infos = [], []
        for at, moves in enumerate(sketches[first : first + BATCH_SIZE], first):
            id, label = (
                (ids[at] if ids else None) or source.id_of(before + at + 1),
                labels[at] if labels else class_name,
            )
            try:
                runs.append(_absolute(moves))
                infos.append(Info(id, label or source.label, source.name, fields=fields or {}))
            except InputError as fault:
                runs.append(np.empty((0, 3)))
                infos.append(source.failed(fault, source.id_of(before + at + 1)).info)
        rows, point_starts = np.concatenate(runs), starts_of([len(run) for run in runs])
        stroke_starts = np.union1d(np.flatnonzero(rows[:, 2]) + 1, point_starts)
        yield Sketches.trusted(Ink(rows[:, :2].copy(), stroke_starts, stroke_starts.searchsorted(point_starts)), infos)


def _absolute(moves: Moves) -> NDArray[np.float64]:
    """Return rows of (x, y, whether the pen lifts)."""
    if moves.ndim != 2 or moves.shape[1] not in (3, 5):
        raise InputError(f"a sketch should be rows of (dx, dy, pen up), and this one's shape is {moves.shape}")
    if moves.shape[1] == 5:  # the network's own form: (dx, dy, down, up, finished)
        moves = moves[np.logical_and.accumulate(moves[:, 4] == 0)][:, [0, 1, 3]]
    elif len(moves) and not moves[-1, 2]:  # rows of zeros pad a sketch to the length of its neighbours
        moves = moves[: np.flatnonzero(moves.any(1)).max(initial=-1) + 1]
    if not len(moves):
        raise NoInkError("no ink: the sketch has no strokes")
    if len(moves) > MAX_POINTS:
        raise LimitError(f"{len(moves):,} points is past the limit of {MAX_POINTS:,} in one sketch")
    if moves.dtype.kind == "f" and not float(np.abs(moves).max()) * len(moves) <= MAX_COORDINATE:
        raise InputError(f"it has a coordinate that is not a number within ±{MAX_COORDINATE:g}")
    rows = np.add.accumulate(moves, 0, np.float64)
    rows[:, 2] = moves[:, 2]
    return rows


def _moves_of(ink: Ink) -> Iterator[Moves]:
    """The first move is from the origin, so that the coordinates come back as they were."""
    starts = ink.stroke_starts[ink.sketch_starts]
    moves = np.zeros((len(ink.points), 3))
    moves[1:, :2] = np.diff(ink.points, axis=0)
    moves[starts[:-1], :2] = ink.points[starts[:-1]]
    moves[ink.stroke_starts[1:] - 1, 2] = 1
    short = np.logical_and.reduceat(((moves == np.rint(moves)) & (np.abs(moves) < 2**15)).all(1), starts[:-1])
    for (first, last), fits in zip(pairwise(starts.tolist()), short.tolist(), strict=True):
        yield moves[first:last].astype("<i2" if fits else "<f8")


def _texts(archive: zipfile.ZipFile, member: zipfile.ZipInfo | None, count: int) -> list[str] | None:
    if member and count:
        with open_member(archive, member) as file:
            if (header := read_header(file)).shape == (count,) and header.dtype.kind == "U":
                texts = (
                    read_array(file, header).astype(header.dtype.newbyteorder("<")).view(f"V{header.dtype.itemsize}")
                )
                return [text.decode("utf-32-le", "replace").rstrip("\0") for text in texts.tolist()]
    return None
