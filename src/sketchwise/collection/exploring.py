"""`explore`: take in a whole collection of sketches."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from sketchwise.collection.duplicates import duplicates
from sketchwise.collection.findings import ClassFindings, Duplicates, Exploration, Place, Suspect, Way
from sketchwise.collection.layout import cells_of, sample_for_map
from sketchwise.collection.looking import look_at
from sketchwise.collection.means import ink_sum, sound_only
from sketchwise.collection.suspects import doubts
from sketchwise.collection.ways import OF_A_CLASS, OF_A_MIXTURE, by_typicality, consistency, ways_of
from sketchwise.core.errors import LimitError, UsageError
from sketchwise.core.limits import MAX_EXPLORED
from sketchwise.core.results import batches_of
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers
from sketchwise.core.threads import in_threads
from sketchwise.imaging.render import RenderSettings
from sketchwise.learning.options import classes_of
from sketchwise.learning.sampling import check_per_class, sample_per_class
from sketchwise.recognition.classify import predict
from sketchwise.recognition.model import Model, ModelLike, load_model

MEAN_LOOK = RenderSettings(size=128, pen=0.014, pixels=True)
EXAMPLES = 8  # typical ones, and odd ones, of each class
NAMED_BY = 16  # typical sketches, on which the recogniser must mostly agree to name a way


def explore(
    sketches: Iterable[Sketch] | Iterable[Sketches], *, labels: bool = True, model: ModelLike = None, seed: int = 0,
    per_class: int | None = None, cluster: Workers | None = None,
) -> Exploration:  # fmt: skip
    """Study a collection: each class's mean, ways and examples; a map; likely wrong labels; near duplicates.

    With `labels=False` it is all one group. `per_class` studies so many of each label, drawn at random from a stream
    of any length. `save` on the result writes the report.

    >>> boxes = [Sketch([[(0, 0), (w, 0), (w, 9), (0, 9), (0, 0)]], label="box") for w in (9, 9, 30)]
    >>> explore(boxes).duplicates
    (Duplicates(sketches=(0, 1), similarity=1.0),)
    """
    if seed < 0:
        raise UsageError(f"the seed must not be negative, as {seed} is")
    check_per_class(per_class)
    recogniser, rng = load_model(model, "classify"), np.random.default_rng(seed)
    given, offered = (_all_of(sketches), 0) if per_class is None else _some_of(batches_of(sketches), per_class, seed)
    batch, indexes = sound_only(given), np.flatnonzero(given.sound)
    names, classes = classes_of(batch) if labels else ((), np.full(len(batch), -1))
    looks = look_at(batch, recogniser, rng, cluster)
    kinds, sizes = np.unique(classes, return_counts=True)
    members = np.split(np.argsort(classes, kind="stable"), np.cumsum(sizes)[:-1])

    def of_class(at: int) -> ClassFindings:
        own, label = members[at], names[kinds[at]] if kinds[at] >= 0 else None
        settings, ways = OF_A_MIXTURE if label is None else OF_A_CLASS, []
        for way in ways_of(own, looks, settings, np.random.default_rng([seed, at])):
            name = _name_for(batch[way[:NAMED_BY]], recogniser) if label is None else None
            ways.append(Way(indexes[way], (ink_sum(batch[way], MEAN_LOOK) / len(way)).astype(np.float32), name))
        mean = np.sum([way.mean * (len(way.members) / len(own)) for way in ways], 0)
        ranked, odd = tuple(indexes[by_typicality(own, looks)].tolist()), min(EXAMPLES, len(own) // 3)
        typical = ranked[: min(EXAMPLES, len(own) - odd)]
        return ClassFindings(label, len(own), consistency(own, looks), mean, tuple(ways), typical, ranked[::-1][:odd])

    found = in_threads(of_class, range(len(kinds)))
    mapped = sample_for_map(classes, rng)
    return Exploration(
        given,
        tuple(sorted(found, key=lambda one: (one.consistency is None, -(one.consistency or 0)))),
        tuple(
            Suspect(int(indexes[sketch]), names[classes[sketch]], names[rather], probability)
            for sketch, rather, probability in doubts(looks.features, classes, rng)
        ),
        tuple(
            Duplicates(tuple(indexes[same].tolist()), alike) for same, alike in duplicates(batch, looks.thumbnails, rng)
        ),
        tuple(map(Place, indexes[mapped].tolist(), *cells_of(looks.features[mapped], rng).T.tolist())),
        offered if offered > len(batch) else None,
    )


def _all_of(sketches: Iterable[Sketch] | Iterable[Sketches]) -> Sketches:
    if isinstance(sketches, Sketches):
        return sketches
    batches, count = [], 0
    for batch in batches_of(sketches):
        batches.append(batch)
        if (count := count + len(batch)) > MAX_EXPLORED:
            raise LimitError(f"past the limit of {MAX_EXPLORED:,} sketches in one report: sample them with --per-class")
    return Sketches.join(batches)


def _some_of(batches: Iterable[Sketches], per_class: int, seed: int) -> tuple[Sketches, int]:
    """Return the sample, followed by the places that hold errors; and how many sketches it was drawn from."""
    failed: list[Sketch] = []
    count = 0

    def sound() -> Iterator[Sketches]:
        nonlocal count
        for batch in batches:
            count += len(batch)
            failed.extend(batch[~batch.sound])
            yield batch.without_errors()

    sample = sample_per_class(sound(), per_class, seed)
    return Sketches.join([sample, Sketches(failed)]) if failed else sample, count - len(failed)


def _name_for(sketches: Sketches, model: Model) -> str | None:
    name, votes = Counter(predict(model, sketches).probabilities.argmax(1).tolist()).most_common(1)[0]
    return model.labels[name] if 2 * votes > len(sketches) else None
