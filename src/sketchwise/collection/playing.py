"""From files of sketches to files of sound, in flat memory."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sketchwise.collection.means import LOOK, ink_sum
from sketchwise.collection.sound import SoundSettings, sonify, sound_of_mean
from sketchwise.core.arrays import Floats
from sketchwise.core.errors import UsageError
from sketchwise.core.results import Failure
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.formats.reading import stream
from sketchwise.formats.writing import Written, write_each

log = logging.getLogger(__name__)
LABELS_LISTED = 8  # in a message


def write_sounds(inputs: Sequence[Path], out: Path, seconds: float, mean: bool, label: str | None) -> Written:
    """Write a WAV for each sketch or, with `mean`, for each class. If there are several, `out` is a folder."""
    settings, batches = SoundSettings(seconds), _of_label(stream(*inputs), label)
    sounds = _of_means(batches, settings) if mean else _of_each(batches, seconds)
    return write_each(sounds, out, ".wav", inputs=inputs)


def _of_label(batches: Iterator[Sketches], label: str | None) -> Iterator[Sketches]:
    seen: set[str | None] = set()
    for batch in batches:
        seen.update(info.label for info in batch.infos if not info.error)
        for error in batch.errors:
            log.error("error: %s", error)
        yield (
            batch if label is None else batch[np.array([i.label == label or bool(i.error) for i in batch.infos], bool)]
        )
    if label is not None and seen and label not in seen:
        names = sorted(filter(None, seen))
        listed = ", ".join(names[:LABELS_LISTED]) + ", ..." * (len(names) > LABELS_LISTED)
        raise UsageError(f"no sketch has the label {label!r}; {f'there are {listed}' if names else 'none has any'}")


def _of_each(batches: Iterator[Sketches], seconds: float) -> Iterator[tuple[Sketch, bytes] | Failure]:
    for sketch in (sketch for batch in batches for sketch in batch):
        yield Failure(sketch.id, sketch.error) if sketch.error else (sketch, sonify(sketch, seconds).wav)


def _of_means(batches: Iterator[Sketches], settings: SoundSettings) -> Iterator[tuple[Sketch, bytes] | Failure]:
    sums: dict[str | None, Floats] = {}
    counts: Counter[str | None] = Counter()
    for batch in batches:
        members = defaultdict(list)
        for at, info in enumerate(batch.infos):
            if info.error:
                yield Failure(info.id, info.error)
            else:
                members[info.label].append(at)
        for label, chosen in members.items():
            sums[label] = (sums.get(label, 0) + ink_sum(batch[chosen], LOOK)).astype(np.float32)
            counts[label] += len(chosen)
    for label, total in sums.items():
        named = Sketch([[(0, 0)]], id=label or "unlabelled")  # gives the file its name
        yield named, sound_of_mean(total / counts[label], settings).wav
