"""Lessons from large, slow teachers for a small, fast network (Hinton et al., 2015).

The teachers judge each variant exactly as the pupil will see it (Beyer et al., 2022), so a variant may stray far from
any real sketch, even into another class, and still be labelled rightly.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from sketchwise.core.ink import Ink
from sketchwise.core.progress import tracked
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.imaging.render import RenderSettings, render_ink
from sketchwise.learning.augment import Augmentation, augment, crossed
from sketchwise.learning.loop import Arrays, device_of, on_device
from sketchwise.learning.options import Lessons, Options, classes_of
from sketchwise.learning.scribbles import scribbles
from sketchwise.learning.team import add_up, joined, team

MILD = Augmentation(mirror=0.25, unfinished=0.12)
STRONG = replace(MILD, turn=12, stretch=0.22, shear=0.14, warp=0.04, shift=0.016, drop=0.1, mirror=0.4)
SCRIBBLE_SHARE = 0.01  # of the lessons; their answer is "any class is as likely as another"
BATCH = 512


class Teacher(NamedTuple):
    network: nn.Module
    look: RenderSettings


def variants(sketches: Sketches, count: int, seed: int) -> Ink:
    """Return about `count` variants, as many of each class: mild ones, strong ones, and crosses of two sketches."""
    _, classes = classes_of(sketches)
    sizes, by_class = np.bincount(classes), np.argsort(classes, kind="stable")
    firsts, ink = np.cumsum(sizes) - sizes, sketches.ink

    def some(batch: int) -> Ink:
        rng = np.random.default_rng([seed, batch])
        wanted = rng.integers(len(sizes), size=(BATCH, 1))
        pairs = by_class[firsts[wanted] + rng.integers(sizes[wanted], size=(BATCH, 2))]
        if batch % 3 == 2:
            return augment(crossed(ink.take(pairs.ravel()), rng), MILD, rng)
        return augment(ink.take(pairs[:, 0]), STRONG if batch % 3 else MILD, rng)

    return Ink.join(in_threads(some, range(-(-count // BATCH))))


@joined()
def judged(teachers: Sequence[Teacher], ink: Ink, options: Options) -> Lessons:
    """Return the ink with the teachers' joint opinion of it: their logits, averaged. A team shares the work."""
    device = device_of(options)
    networks = [teacher.network.to(device, torch.bfloat16 if device.type == "cuda" else None) for teacher in teachers]

    def pixels_from(first: int) -> Arrays:
        part = ink.span(first, min(first + BATCH, len(ink)))
        return tuple(render_ink(part, np.ones(len(part), bool), teacher.look) for teacher in teachers)

    rank, size = team()
    firsts = range(0, len(ink), BATCH)[rank::size]
    opinions = torch.zeros(len(ink), networks[0].get_parameter("head.bias").numel(), dtype=torch.half, device=device)
    with torch.no_grad():
        batches = tracked(on_device(pixels_from, firsts, device), "asking the teachers", len(firsts))
        for first, views in zip(firsts, batches, strict=True):
            logits = torch.stack([network(view)[0].float() for network, view in zip(networks, views, strict=True)])
            opinions[first : first + BATCH] = logits.mean(0).softmax(1)
    add_up([opinions])
    return Lessons(ink, opinions.cpu().numpy())


def with_scribbles(lessons: Lessons, seed: int) -> Lessons:
    """Add scribbles, on which the pupil is to have no opinion (Hendrycks et al., 2019)."""
    count, classes = int(SCRIBBLE_SHARE * len(lessons.ink)), lessons.probabilities.shape[1]
    nonsense = scribbles(count, np.random.default_rng(seed)).ink
    no_opinion = np.full((count, classes), 1 / classes, lessons.probabilities.dtype)
    return Lessons(Ink.join([lessons.ink, nonsense]), np.concatenate([lessons.probabilities, no_opinion]))
