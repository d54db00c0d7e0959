"""Sketches that are the same drawing, or nearly: moved, scaled, saved again, or drawn in another order."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sketchwise.collection.looking import SAMPLE, blurred_patterns, in_chunks, patterns, principal_axes
from sketchwise.core.arrays import Floats, Indexes, Pixels
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.recognition.embedding import unit_length

FINELY = RenderSettings(size=80, pen=0.022)


@dataclass(frozen=True)
class DuplicateSettings:
    alike: float = 0.88  # the least correlation between two sketches, drawn finely
    worth_a_look: float = 0.92  # the least correlation between their thumbnails, and cosine between their summaries
    summary: int = 48  # dimensions
    block: int = 512  # sketches that are all compared with each other
    partitions: int = 4  # into such blocks; a pair is missed only if every one parts it


def duplicates(
    sketches: Sketches, thumbnails: Pixels, rng: np.random.Generator, settings: DuplicateSettings = DuplicateSettings()
) -> list[tuple[list[int], float]]:
    """Return groups of sketches, the most alike first, each with the correlation of its weakest link."""
    everyone = np.arange(len(thumbnails))
    axes = principal_axes(blurred_patterns(thumbnails[rng.permutation(everyone)[:SAMPLE]]), settings.summary)
    summaries = unit_length(np.concatenate([blurred_patterns(thumbnails[part]) @ axes for part in in_chunks(everyone)]))
    twins, likeness = everyone.copy(), np.zeros(len(everyone))  # each sketch's closest among those before it
    before = np.tri(settings.block, k=-1, dtype=np.float32)
    for _ in range(settings.partitions if len(everyone) > settings.block else 1):
        for block in _blocks(summaries, everyone, settings.block, rng):
            cosines = summaries[block] @ summaries[block].T * before[: len(block), : len(block)]
            nearest = cosines.argmax(1)
            close = cosines[np.arange(len(block)), nearest] >= settings.worth_a_look
            if close.any():
                later, earlier = block[close], block[nearest[close]]
                found = _correlations(thumbnails[later], thumbnails[earlier])
                better = (found >= settings.worth_a_look) & (found > likeness[later])
                twins[later[better]], likeness[later[better]] = earlier[better], found[better]
    for later in filter(len, in_chunks(np.flatnonzero(likeness), settings.block)):
        likeness[later] = _correlations(*(render(sketches[side], FINELY) for side in (later, twins[later])))
    twins, groups = np.where(likeness >= settings.alike, twins, everyone), defaultdict(list)
    for sketch in np.flatnonzero(twins != everyone).tolist():
        twins[sketch] = twins[twins[sketch]]  # those before it point at their group's first already
        groups[int(twins[sketch])].append(sketch)
    found_groups = [([first, *rest], round(float(likeness[rest].min()), 3)) for first, rest in groups.items()]
    return sorted(found_groups, key=lambda group: (-group[1], group[0][0]))


def _correlations(pictures: Pixels, others: Pixels) -> Floats:
    return np.einsum("ij,ij->i", patterns(pictures), patterns(others))


def _blocks(points: Floats, members: Indexes, most: int, rng: np.random.Generator) -> Iterator[Indexes]:
    """Halve the members, across the line between two of them, until the parts are small."""
    if len(members) <= most:
        yield np.sort(members)
        return
    one, other = points[rng.choice(members, 2, replace=False)]
    for half in np.array_split(members[np.argsort(points[members] @ (one - other))], 2):
        yield from _blocks(points, half, most, rng)
