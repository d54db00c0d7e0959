"""One pass over a collection, which keeps what each sketch means to the recogniser and where its ink lies."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from sketchwise.core.arrays import Floats, Indexes, Pixels
from sketchwise.core.blas import single_threaded_blas
from sketchwise.core.progress import tracked
from sketchwise.core.sketches import Sketches
from sketchwise.core.spreading import Workers, spread
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.recognition.embedding import embed, unit_length
from sketchwise.recognition.model import Model

THUMBNAIL = RenderSettings(size=32, pen=0.045)
BLUR, LINE_BLURS = 0.04, (0.02, 0.1)  # standard deviations, as shares of the side
SAMPLE = 4096  # sketches from which principal axes are found; a collection no larger keeps all its features
FEATURES_KEPT = 320
CHUNK = 2048
JOB = 512  # sketches that a thread or a worker looks at in one go


class Looks(NamedTuple):
    features: Floats  # (sketches, some hundreds), less the collection's mean
    thumbnails: Pixels  # (sketches, 32, 32)


def look_at(sketches: Sketches, model: Model, rng: np.random.Generator, cluster: Workers | None = None) -> Looks:
    thumbnails = np.empty((len(sketches), THUMBNAIL.size, THUMBNAIL.size), np.uint8)

    def features_of(indexes: Indexes) -> Iterator[tuple[Indexes, Floats]]:
        jobs = in_chunks(indexes, JOB)
        seen = spread(partial(_looks_of, model), (sketches[chosen] for chosen in jobs), cluster)
        for chosen, looks in zip(tracked(jobs, "looking"), seen, strict=True):
            thumbnails[chosen] = looks.thumbnails
            yield chosen, looks.features

    order = rng.permutation(len(sketches))
    first, rest = np.sort(order[:SAMPLE]), np.sort(order[SAMPLE:])
    features = np.concatenate([found for _, found in features_of(first)])
    features -= (mean := features.mean(0))
    if len(rest):
        sample, axes = features, principal_axes(features, FEATURES_KEPT)
        features = np.empty((len(sketches), axes.shape[1]), np.float32)
        features[first] = sample @ axes
        with single_threaded_blas():  # on a cluster as in a plain run: how a product rounds depends on its threads
            for chosen, found in features_of(rest):
                features[chosen] = (found - mean) @ axes
    return Looks(features, thumbnails)


def _looks_of(model: Model, sketches: Sketches) -> Looks:
    return Looks(embed(sketches, model), render(sketches, THUMBNAIL)[..., 0])


def principal_axes(centred: Floats, count: int) -> Floats:
    """Return, as columns, the directions in which the rows vary most."""
    return np.ascontiguousarray(np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count])


def patterns(pictures: Pixels | Floats) -> Floats:
    """Return pictures as vectors whose dot products are their correlations."""
    levels = pictures.reshape(len(pictures), -1).astype(np.float32)
    return unit_length(levels - levels.mean(1, keepdims=True))


def blurred_patterns(thumbnails: Pixels) -> Floats:
    """`patterns` in which lines that lie near each other count as alike."""
    return patterns(_blurred(thumbnails, BLUR, THUMBNAIL.size // 2))


def line_patterns(thumbnails: Pixels) -> Floats:
    """`patterns` of the lines alone. Without the broad shading, two long things are not alike merely by being long."""
    fine, broad = (_blurred(thumbnails, blur, THUMBNAIL.size) for blur in LINE_BLURS)
    return patterns(fine - broad)


def _blurred(thumbnails: Pixels, blur: float, side: int) -> Floats:
    after, before = ((np.arange(count) + 0.5) / count for count in (side, THUMBNAIL.size))
    weights = np.exp(-0.5 * ((before[:, None] - after) / blur) ** 2)
    weights = (weights / weights.sum(0)).round(6).astype(np.float32)  # the tiniest floats are slow
    return weights.T @ (thumbnails.astype(np.float32) @ weights)


def in_chunks(indexes: Indexes, size: int = CHUNK) -> list[Indexes]:
    return np.split(indexes, range(size, len(indexes), size))
