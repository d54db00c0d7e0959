"""One pass over a stream that does not fit in memory: hold some sketches out, and deal the rest into shards."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.sketches import Sketches
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.sampling import Reservoir
from sketchwise.learning.shards import Hand, Shards, narrowed
from sketchwise.learning.splitting import MOST_HELD_OUT, how_many_held_out
from sketchwise.learning.team import team


@dataclass(frozen=True)
class DealSettings:
    chunk_points: int = 1 << 18  # handled at a time
    shard_points: int = 1 << 21  # in a shard, and so about as many in a window: 45,000 of Quick, Draw!'s sketches
    sample: int = 2000  # sketches that stay in memory, for quantising and the classes' centres
    sample_each: int = 16  # or so many of each class, if that is more


SETTINGS = DealSettings()


@dataclass(frozen=True, eq=False)
class Deck:
    """Stands for `Sketches` in the methods that stream. Each process of a team holds its own share of the shards."""

    shards: Shards
    places: Indexes  # of the shards' classes among the sorted labels, or -1 for the unlabelled
    sizes: Indexes  # of the shards' classes, in all the processes together
    sample: Sketches  # some of each class
    digest: str  # of all that was read, in order

    def __len__(self) -> int:
        return int(self.sizes.sum())

    def take(self, places: Indexes) -> Hand:
        hand = self.shards.take(places)
        return hand._replace(classes=self.places[hand.classes])


Examples = Sketches | Deck


def sample_of(examples: Examples) -> Sketches:
    """Return examples that are in memory, with every label among them."""
    return examples.sample if isinstance(examples, Deck) else examples


def pool_of(examples: Examples) -> Hand | Deck:
    """Return something to `take` a batch from."""
    return examples if isinstance(examples, Deck) else Hand(examples.ink, classes_of(examples)[1], examples.ordered)


def class_sizes(examples: Examples) -> Indexes:
    """Count each class of labelled examples, in the order of the labels."""
    if isinstance(examples, Deck):
        return examples.sizes[examples.places.argsort()]
    return np.bincount(classes_of(examples)[1])


def dealt(
    batches: Iterable[Sketches], shards: Shards, valid: Sketches | None, options: Options
) -> tuple[Deck, Sketches, int]:
    """Return the deck, what is held out unless there is `valid`, and how many of those have a copy in the deck.

    Sketches are chosen by a hash of their ink, so copies are held out together or learnt together.
    """
    reservoir, digest = Reservoir(), hashlib.sha256()
    dealer, firsts = _Dealer(shards, reservoir, options.seed), Sketches()
    valid_keys = _keys_of(valid, options.seed) if valid else np.empty(0)
    unmet = set(valid_keys.tolist())
    for chunk in _in_chunks(batches):
        keys, known, classes = _keys_of(chunk, options.seed), len(reservoir.numbers), reservoir.classes_of(chunk)
        digest.update(keys.tobytes() + classes.tobytes())
        if unmet:
            unmet.difference_update(keys.tolist())
        if (count := len(reservoir.numbers)) > known:
            firsts = Sketches.join([firsts, chunk[np.unique(classes, return_index=True)[1][known - count :]]])
        most_held = max(MOST_HELD_OUT // count, 1)
        quota = most_held + max(SETTINGS.sample // count, SETTINGS.sample_each)
        turned_away, pushed_out = reservoir.offer(chunk, keys, quota)
        dealer.add(chunk, turned_away)
        dealer.add(pushed_out)
    dealer.add(reservoir.sift(quota))
    in_reservoir = np.bincount(reservoir.classes_of(reservoir.kept), minlength=count)
    wanted = how_many_held_out(reservoir.sizes, options.hold_out * (valid is None)).clip(max=most_held)
    rest = reservoir.sift(np.minimum(wanted, in_reservoir - 1))
    dealer.add(rest)
    dealer.write()
    sizes = reservoir.sizes - np.bincount(reservoir.classes_of(reservoir.kept), minlength=count)
    sample = Sketches.join([rest, firsts[in_reservoir == 0]])  # a class of nothing but copies leaves none behind
    deck = Deck(shards, classes_of(firsts)[1], sizes, sample, digest.hexdigest())
    return deck, valid if valid is not None else reservoir.kept, sum(key not in unmet for key in valid_keys.tolist())


class _Dealer:
    """Gathers sketches until they fill a shard. Every process shuffles it alike, and writes its own share."""

    def __init__(self, shards: Shards, reservoir: Reservoir, seed: int) -> None:
        self._shards, self._reservoir, self._rng = shards, reservoir, np.random.default_rng([seed, 4])
        self._waiting: list[Hand] = []
        self._dealt = 0

    def add(self, sketches: Sketches, chosen: Indexes | None = None) -> None:
        hand = Hand(narrowed(sketches.ink), self._reservoir.classes_of(sketches), sketches.ordered)
        self._waiting.append(hand if chosen is None else hand.take(chosen))
        if sum(len(hand.ink.points) for hand in self._waiting) >= SETTINGS.shard_points:
            self.write()

    def write(self) -> None:
        if self._waiting:
            shard, self._waiting, (rank, size) = Hand.join(self._waiting), [], team()
            self._shards.add(shard.take(self._rng.permutation(len(shard.ink))[(rank - self._dealt) % size :: size]))
            self._dealt += len(shard.ink)


def _in_chunks(batches: Iterable[Sketches]) -> Iterator[Sketches]:
    """Cut the stream by its content alone, so that a pipe gives the same shards each time however its bytes come."""
    waiting: list[Sketches] = []
    passed = 0
    for batch in batches:
        ink = batch.ink
        if any(info.picture for info in batch.infos):
            batch = Sketches.trusted(ink, (info._replace(picture=None) for info in batch.infos))
        chunks = (passed + ink.stroke_starts[ink.sketch_starts]) // SETTINGS.chunk_points
        first, passed = 0, passed + len(ink.points)
        for last in (np.flatnonzero(np.diff(chunks)) + 1).tolist():
            yield Sketches.join([*waiting, batch[first:last]])
            waiting, first = [], last
        if first < len(batch):
            waiting.append(batch[first:])
    if waiting:
        yield Sketches.join(waiting)


def _keys_of(sketches: Sketches, seed: int) -> Floats:
    """Return a number for each sketch that is as good as random, but the same for the same points."""
    ink, salt = sketches.ink, seed.to_bytes(4)
    points = ink.points.tobytes()
    bounds = (16 * ink.stroke_starts[ink.sketch_starts]).tolist()
    digests = b"".join([hashlib.sha256(salt + points[first:last]).digest() for first, last in pairwise(bounds)])
    return np.frombuffer(digests, "<u8")[::4] / 2.0**64
