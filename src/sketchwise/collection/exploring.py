"""`explore`: take in a whole collection of sketches."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from sketchwise.collection.duplicates import duplicates
from sketchwise.collection.findings import ClassFindings, Duplicates, Exploration, Place, Suspect, Way
from sketchwise.collection.layout import cells_of, sample_for_map
from sketchwise.collection.looking import Looks, look_at
from sketchwise.collection.means import ink_sum, sound_only
from sketchwise.collection.suspects import doubts
from sketchwise.collection.ways import OF_A_CLASS, OF_A_MIXTURE, group
from sketchwise.core.arrays import Indexes
from sketchwise.core.errors import UsageError
from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.imaging.render import RenderSettings
from sketchwise.learning.options import classes_of
from sketchwise.recognition.classify import predict
from sketchwise.recognition.model import Model, ModelLike, load_model

MEAN_LOOK = RenderSettings(size=128, pen=0.014, pixels=True)
EXAMPLES = 8  # typical ones, and odd ones, of each class
NAMED_BY = 16  # typical sketches, on which the recogniser must mostly agree to name a way
ONE_KIND_FROM = 0.5  # the share of a lone class's ways that must get the same name, or it is taken for a mixture


def explore(sketches: Iterable[Sketch], *, labels: bool = True, model: ModelLike = None, seed: int = 0) -> Exploration:
    """Study a collection: each class's mean, ways and examples; a map; likely wrong labels; near duplicates.

    With `labels=False` it is all one group. `save` on the result writes the report.

    >>> boxes = [Sketch([[(0, 0), (w, 0), (w, 9), (0, 9), (0, 0)]], label="box") for w in (9, 9, 30)]
    >>> explore(boxes).duplicates
    (Duplicates(sketches=(0, 1), similarity=1.0),)
    """
    if seed < 0:
        raise UsageError(f"the seed must not be negative, as {seed} is")
    given, recogniser, rng = as_batch(sketches), load_model(model, "classify"), np.random.default_rng(seed)
    batch, indexes = sound_only(given), np.flatnonzero([info.error is None for info in given.infos])
    names, classes = classes_of(batch) if labels else ((), np.full(len(batch), -1))
    looks = look_at(batch, recogniser, rng)
    kinds, sizes = np.unique(classes, return_counts=True)
    members = np.split(np.argsort(classes, kind="stable"), np.cumsum(sizes)[:-1])

    def of_class(at: int) -> ClassFindings:
        label = names[kinds[at]] if kinds[at] >= 0 else None
        # A folder of all sorts is one class by its name, so a lone class may be a mixture too.
        namer = recogniser if label is None or len(kinds) == 1 else None
        return _class_findings(label, members[at], batch, indexes, looks, namer, np.random.default_rng([seed, at]))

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
    )


def _class_findings(
    label: str | None, members: Indexes, sketches: Sketches, indexes: Indexes, looks: Looks, namer: Model | None,
    rng: np.random.Generator,
) -> ClassFindings:  # fmt: skip
    """`namer` is given for what may be a mixture of classes. `indexes` lead from `sketches` to the user's own."""
    grouping = group(members, looks, OF_A_MIXTURE if namer else OF_A_CLASS, rng)
    names = [namer and _name_for(sketches[way[:NAMED_BY]], namer) for way in grouping.ways]
    commonest = max(Counter(filter(None, names)).values(), default=0)
    if namer and label is not None and commonest >= ONE_KIND_FROM * len(names):
        return _class_findings(label, members, sketches, indexes, looks, None, rng)
    sums = [ink_sum(sketches[way], MEAN_LOOK).astype(np.float32) for way in grouping.ways]
    ways = [
        Way(indexes[way], total / len(way), name) for way, total, name in zip(grouping.ways, sums, names, strict=True)
    ]
    ranked, odd = indexes[grouping.by_typicality].tolist(), min(EXAMPLES, len(members) // 3)
    typical = ranked[: min(EXAMPLES, len(members) - odd)]
    mean = np.sum(sums, 0) / len(members)
    return ClassFindings(
        label, len(members), grouping.consistency, mean, tuple(ways), tuple(typical), tuple(ranked[::-1][:odd])
    )


def _name_for(sketches: Sketches, model: Model) -> str | None:
    name, votes = Counter(predict(model, sketches).probabilities.argmax(1).tolist()).most_common(1)[0]
    return model.labels[name] if 2 * votes > len(sketches) else None
