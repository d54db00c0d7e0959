"""Teaching any network that takes rendered pixels to name sketches, from labels or from teachers' lessons."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from sketchwise.core.arrays import Indexes
from sketchwise.imaging.render import RenderSettings, render_ink
from sketchwise.learning.augment import Augmentation, augment
from sketchwise.learning.dealing import Deck, Examples, class_sizes, pool_of
from sketchwise.learning.loop import Arrays, N, Schedule, train_network
from sketchwise.learning.options import Options
from sketchwise.learning.shards import Hand

LABEL_SMOOTHING = 0.1
WITHOUT_ORDER = 0.3  # the share of sketches shown with no motion, so that the network reads pictures too


def train_classifier(
    build: Callable[[], N],
    sketches: Examples,
    look: RenderSettings,
    variation: Augmentation,
    schedule: Schedule,
    options: Options,
    without_order: float = WITHOUT_ORDER,
) -> tuple[N, dict[str, Any]]:
    """Train a network whose first output is the logits of the sketches' labels, in sorted order."""
    # Added while training only, so that a class with many examples is not favoured afterwards (Menon et al., 2021).
    head_start = np.log(class_sizes(sketches)).astype(np.float32)
    pool = pool_of(sketches)
    if options.lessons:
        pool, head_start = Hand(*options.lessons, np.ones(len(options.lessons.ink), bool)), np.zeros_like(head_start)

    def batch_of(chosen: Indexes, rng: np.random.Generator) -> Arrays:
        ink, targets, ordered = pool.take(chosen)
        with_order = ordered & (rng.random(len(chosen)) >= without_order)
        framing = replace(look, margin=look.margin * rng.uniform(0.6, 1.4))
        return render_ink(augment(ink, variation, rng), with_order, framing), targets, head_start

    def loss_of(network: nn.Module, pixels: Tensor, wanted: Tensor, bias: Tensor) -> Tensor:
        logits = network(pixels)[0].float() + bias
        if wanted.is_floating_point():
            return functional.cross_entropy(logits, wanted.float())
        # Smoothed toward the classes' shares: smoothed evenly, a very rare class would win without the head start.
        sure = functional.one_hot(wanted, len(bias)).float()
        return functional.cross_entropy(logits, sure.lerp(bias.softmax(0), LABEL_SMOOTHING))

    return train_network(build, pool if isinstance(pool, Deck) else len(pool.ink), batch_of, loss_of, schedule, options)
