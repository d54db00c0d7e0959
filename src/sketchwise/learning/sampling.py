"""A few of each class, drawn from a stream of any length in one pass."""

from collections.abc import Callable, Iterable

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.errors import UsageError
from sketchwise.core.sketches import Sketches
from sketchwise.learning.splitting import ranks_within

SIFTED_EVERY = 4096  # sketches let in, or as many as are kept if that is more


def check_per_class(per_class: int | None) -> None:
    if per_class is not None and per_class < 1:
        raise UsageError(f"per-class must be at least 1, not {per_class}")


def sample_per_class(batches: Iterable[Sketches], per_class: int, seed: int = 0) -> Sketches:
    """Return `per_class` sketches of each label, at random and in input order; all of a class that has no more.

    The unlabelled count as one more class. The choice does not depend on how the input is cut into batches.

    >>> from sketchwise import Sketch
    >>> sample_per_class([Sketches(Sketch([[(0, 0)]], label=label) for label in "aaaab")], 2).labels
    ['a', 'a', 'b']
    """
    return _sample(batches, lambda classes: per_class, seed)


def sample_of_all(batches: Iterable[Sketches], most: int, seed: int = 0) -> Sketches:
    """`sample_per_class` with `most` sketches to share among the classes, of which each gets at least one."""
    return _sample(batches, lambda classes: max(most // max(classes, 1), 1), seed)


def _sample(batches: Iterable[Sketches], quota: Callable[[int], int], seed: int) -> Sketches:
    reservoir, rng = Reservoir(), np.random.default_rng(seed)
    for batch in batches:
        reservoir.offer(batch, rng.random(len(batch)), quota(len(reservoir.numbers)))
    reservoir.sift(quota(len(reservoir.numbers)))
    return reservoir.kept


class Reservoir:
    """Keeps the sketches of each class that have the lowest keys. Those with equal keys stay or go together."""

    def __init__(self) -> None:
        self.numbers: dict[str | None, int] = {}  # of the labels, in the order met
        self.sizes = np.zeros(0, np.int64)  # how many of each were offered
        self.kept = Sketches()  # as of the last `sift`
        self._keys: Floats = np.empty(0)
        self._bars = np.empty(0)  # for each class, the lowest key that was turned away
        self._waiting: list[tuple[Sketches, Floats]] = []
        self._waiting_count = 0

    def classes_of(self, sketches: Sketches) -> Indexes:
        labels = sketches.labels
        for label in dict.fromkeys(labels):
            self.numbers.setdefault(label, len(self.numbers))
        return np.fromiter(map(self.numbers.__getitem__, labels), np.int64, len(labels))

    def offer(self, batch: Sketches, keys: Floats, quota: int) -> tuple[Indexes, Sketches]:
        """Return the places of those in the batch that are turned away at once, and any that are pushed out."""
        classes = self.classes_of(batch)
        if new := len(self.numbers) - len(self.sizes):
            self.sizes, self._bars = np.pad(self.sizes, (0, new)), np.pad(self._bars, (0, new), constant_values=np.inf)
        np.add.at(self.sizes, classes, 1)
        if (let_in := keys < self._bars[classes]).any():
            self._waiting.append((batch[let_in], keys[let_in]))
            self._waiting_count += int(let_in.sum())
        is_full = self._waiting_count >= max(SIFTED_EVERY, len(self.kept))
        return np.flatnonzero(~let_in), self.sift(quota) if is_full else Sketches()

    def sift(self, quota: int | Indexes) -> Sketches:
        """Keep at most `quota` of each class, and return the others."""
        sketches = Sketches.join(filter(len, [self.kept, *(batch for batch, _ in self._waiting)]))
        keys, classes = np.concatenate([self._keys, *(keys for _, keys in self._waiting)]), self.classes_of(sketches)
        self._waiting, self._waiting_count = [], 0
        first_out = ranks_within(classes, keys.argsort()) == np.broadcast_to(quota, len(self.sizes))[classes]
        self._bars[classes[first_out]] = keys[first_out]
        stays = keys < self._bars[classes]
        self.kept, self._keys = sketches[stays], keys[stays]
        return sketches[~stays]
