"""`generate`: draw new sketches, or finish a begun one. With an autoencoder, also `reconstruct` and `interpolate`."""

import math
import secrets
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

import numpy as np

from sketchwise.core.arrays import Points
from sketchwise.core.errors import InputError, ModelError, UsageError
from sketchwise.core.ink import Ink
from sketchwise.core.results import as_batch
from sketchwise.core.sketch import Info, Sketch
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import ahead, thread_count
from sketchwise.recognition.classify import label_indexes, predict
from sketchwise.recognition.model import Model, ModelLike, load_model

CHUNK = 32  # sketches drawn side by side
HOTTEST = 10.0  # far past where anything can be recognised


def generate(
    label: str | None = None,
    n: int = 1,
    *,
    model: ModelLike = None,
    start: Sketch | None = None,
    temperature: float | None = None,
    seed: int | None = None,
) -> Sketches:
    """Draw `n` new sketches of the label, or with None of labels chosen at random.

    A low `temperature` draws tidy, typical sketches and a high one wild ones; None leaves it to the model. Each id
    holds the seed, which is a new one if none is given. With `start`, each sketch is that drawing, unchanged, and then
    the strokes that finish it, as the label or else as what it looks most like.

    >>> generate("cat", 2, seed=7).ids
    ['cat-7-1', 'cat-7-2']
    """
    return Sketches.join(generate_batches(label, n, model=model, start=start, temperature=temperature, seed=seed))


def generate_batches(
    label: str | None, n: int, *, model: ModelLike, start: Sketch | None, temperature: float | None, seed: int | None
) -> Iterator[Sketches]:
    """`generate` in flat memory."""
    artist = load_model(model, "generate")
    drawer = artist.predictor
    heat = drawer.temperature if temperature is None else temperature
    seed = secrets.randbelow(10**9) if seed is None else seed
    if n < 1 or seed < 0:
        raise UsageError(f"n must be at least 1, not {n}" if n < 1 else f"the seed must not be negative, as {seed} is")
    if not 0 <= heat <= HOTTEST:
        raise UsageError(f"the temperature must be from 0 to {HOTTEST:g}, not {heat}")
    if label is not None and not artist.labels:
        raise UsageError(f"this {artist.method} model knows no classes: leave the label out")
    kind = None if label is None else int(label_indexes(artist, [label])[0])
    if start is not None:
        if not hasattr(drawer, "finish"):
            raise ModelError(f"this {artist.method} model makes pictures; only a strokes model can finish a drawing")
        _check_sound(as_batch([start]))
        kind = _likeliest(start, artist) if kind is None else kind

    def from_number(first: int) -> Sketches:
        rng, count = np.random.default_rng([seed, first]), min(CHUNK, n - first)
        if kind is None and artist.labels:
            classes = rng.integers(len(artist.labels), size=count)
        else:
            classes = np.full(count, -1 if kind is None else kind)
        if start is None:
            drawn = drawer.draw(classes, heat, rng)
        else:
            drawn = [_joined(start, added) for added in drawer.finish(start, kind, count, heat, rng)]
        names = [artist.labels[at] if at >= 0 else None for at in classes]
        return Sketches(
            sketch.replace(id=f"{name or 'sketch'}-{seed}-{number}", label=name)
            for number, (sketch, name) in enumerate(zip(drawn, names, strict=True), first + 1)
        )

    return ahead(from_number, range(0, n, CHUNK), min(thread_count(), math.ceil(n / CHUNK)))


def reconstruct(sketches: Sketch | Iterable[Sketch], model: ModelLike) -> Sketches:
    """Return two pictures for each sketch: as an autoencoder sees it, and as it draws it again from its code."""
    from sketchwise.recognition.methods.decoder import pictures_of, thumbnails

    batch, coder = _check_sound(as_batch(sketches)), _autoencoder(model).predictor
    pairs: list[Sketch] = []
    for chunk in batch.batches(CHUNK):
        seen, again = pictures_of(thumbnails(chunk, coder.look)), pictures_of(coder.decode(coder.encode(chunk)))
        for info, *pictures in zip(chunk.infos, seen, again, strict=True):
            name = info.id or len(pairs) // 2 + 1
            pairs += [pictures[0].replace(id=f"{name}-seen", label=info.label)]
            pairs += [pictures[1].replace(id=f"{name}-reconstructed", label=info.label)]
    return Sketches(pairs)


def interpolate(sketches: Iterable[Sketch], model: ModelLike, steps: int = 8) -> Sketches:
    """Return `steps` pictures on the straight way, in an autoencoder's code, from each sketch to the next."""
    from sketchwise.recognition.methods.decoder import pictures_of

    batch, coder = _check_sound(as_batch(sketches)), _autoencoder(model).predictor
    if len(batch) < 2 or steps < 2:
        raise UsageError("interpolating takes at least two sketches and two steps")
    codes = np.concatenate([coder.encode(chunk) for chunk in batch.batches(CHUNK)])
    return Sketches(
        picture.replace(id=f"way-{way}-step-{step}")
        for way, ends in enumerate(pairwise(codes), 1)
        for step, picture in enumerate(pictures_of(coder.decode(np.linspace(*ends, steps))), 1)
    )


def _autoencoder(model: ModelLike) -> Model:
    if not (found := load_model(model, "generate")).method.endswith("autoencoder"):
        raise ModelError(f"only an autoencoder can reconstruct or interpolate, and this is a {found.method} model")
    return found


def _check_sound(sketches: Sketches) -> Sketches:
    if errors := sketches.errors:
        raise InputError(errors[0])
    return sketches


def _likeliest(start: Sketch, artist: Model) -> int:
    """Return the recogniser's best guess among the artist's classes, or -1 for any class if it lacks some of them."""
    recogniser = load_model()
    if not artist.labels or not set(artist.labels) <= set(recogniser.labels):
        return 0 if len(artist.labels) == 1 else -1
    odds = dict(zip(recogniser.labels, predict(recogniser, Sketches([start])).probabilities[0], strict=True))
    return int(np.argmax([odds[label] for label in artist.labels]))


def _joined(start: Sketch, added: list[Points]) -> Sketch:
    """Return the begun drawing with more strokes, in its last colour and usual width."""
    widths = [width for width in start.widths if width]
    more = Sketch(
        added,
        colors=[start.colors[-1]] * len(added) if start.colors[-1] else None,
        widths=[median(widths)] * len(added) if widths else None,
    )
    both = Ink.join([start.ink, more.ink])
    whole = both.regroup(np.arange(both.stroke_count), np.array([0, both.stroke_count]))
    return Sketch.trusted(whole, Info(mm_per_unit=start.mm_per_unit, ordered=start.info.ordered))
