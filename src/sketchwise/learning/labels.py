"""Checking that a classifier can be learnt from the labels that it is given."""

import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from sketchwise.core.errors import InputError
from sketchwise.core.ink import NO_INK
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches

WHAT_A_LABEL_IS = 'a label is a row\'s "word", or the name of the folder that holds the file'


def check_labels(sketches: Sketches) -> None:
    """Raise unless a classifier can be learnt from these."""
    bare = [at for at, label in enumerate(sketches.labels) if label is None]
    if len(bare) == len(sketches):
        raise InputError(f"none of the {len(bare):,} sketches has a label: {WHAT_A_LABEL_IS}")
    if bare:
        first = place_of(sketches.infos[bare[0]], bare[0])
        raise InputError(f"{len(bare):,} of {len(sketches):,} sketches have no label, {first} first: {WHAT_A_LABEL_IS}")
    labels = set(sketches.labels)
    if odd := [label for label in labels if not isinstance(label, str)]:
        raise InputError(f"labels must be text, not {odd[0]!r}")
    if len(labels) < 2:
        raise InputError(
            f"there is only one class, {labels.pop()!r}, and a classifier needs two or more: {WHAT_A_LABEL_IS}"
        )
    _refuse_lookalikes(sorted(map(str, labels)))
    _refuse_loose_files(sketches)


def with_labels_checked(batches: Iterable[Sketches]) -> Iterator[Sketches]:
    """`check_labels` for a stream. It stops at the first sketch with no label, and checks the rest at the end."""
    witnesses: dict[tuple[str | None, Path], Info] = {}  # one for each label in each folder
    count = 0
    for batch in batches:
        for (label, source), info in {(info.label, info.source): info for info in batch.infos}.items():
            if label is None:
                at = batch.labels.index(None)
                raise InputError(f"{place_of(batch.infos[at], count + at)} has no label: {WHAT_A_LABEL_IS}")
            witnesses[label, Path(source or "").parent] = info._replace(picture=None)
        count += len(batch)
        yield batch
    check_labels(Sketches(Sketch.trusted(NO_INK, info) for info in witnesses.values()))


def _refuse_lookalikes(labels: list[str]) -> None:
    """A stray space, or an accent stored as macOS stores it, would split a class into two that print the same."""
    seen: dict[str, str] = {}
    for label in labels:
        if (other := seen.setdefault(unicodedata.normalize("NFC", label.strip()), label)) != label:
            raise InputError(f"the labels {other!a} and {label!a} look the same but differ: spell them alike, or apart")


def _refuse_loose_files(sketches: Sketches) -> None:
    """A file that lies beside the class folders takes its label from the folder round them all, which is no class."""
    labels = {info.source: info.label for info in sketches.infos if info.source}
    files = {Path(file).parent: file for file in labels}
    folders = {folder.resolve(): (labels[file], file) for folder, file in files.items()}
    classes = {folder: named for folder, named in folders.items() if folder.name == named[0]}
    for folder, (label, _) in classes.items():
        for outer in folder.parents:
            if outer in classes and classes[outer][0] != label:
                raise InputError(
                    f"{classes[outer][1]} lies beside the class folders, so it has no label: move it into one, or away"
                )


def place_of(info: Info, at: int) -> str:
    """Name a sketch in a message."""
    name = info.id or f"number {at + 1}"
    return f"{name} in {info.source}" if info.source and info.source not in name else name
