"""Teaching the part network, from sketches whose rows name a part for each stroke."""

from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sketchwise.core.arrays import Floats, Indexes, starts_of
from sketchwise.core.errors import InputError
from sketchwise.core.ink import Ink
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.imaging.render import RenderSettings
from sketchwise.learning.augment import Augmentation, distort
from sketchwise.learning.loop import Arrays, Schedule, device_of, train_network
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.part_exporting import exported, shrunk
from sketchwise.learning.part_labels import Labelled, joined, labelled, thinned, traced, with_parts
from sketchwise.learning.part_net import PartNet, PartNetShape
from sketchwise.learning.scribbles import scribbles
from sketchwise.recognition.classify import label_finder
from sketchwise.recognition.generating import generate
from sketchwise.recognition.methods.parts import NETWORK
from sketchwise.recognition.methods.parts import SETTINGS as NAMING
from sketchwise.recognition.model import Model
from sketchwise.recognition.pen_moves import places_in
from sketchwise.recognition.stretches import SLOTS, StretchSettings, stretches_of


class Mix(NamedTuple):
    """How often the network sees each form of ink."""

    drawn: float = 0.48
    thinned: float = 0.14
    joined: float = 0.12
    shuffled: float = 0.06
    traced: float = 0.2
    scribbles: float = 0.015
    others: float = 0.22  # sketches that name no parts, if there are as many of them as of those that do


@dataclass(frozen=True)
class PartTraining:
    epochs: float = 60
    least_steps: int = 600  # so that a small set is still learnt
    batch: int = 128
    gpu_batch: int = 448
    dropout_from: float = 40  # epochs; a shorter run has no time to overfit
    others_traced: int = 4000  # at most
    strangers: tuple[int, int] = (500, 2000)  # the fewest and the most that are generated
    pens: tuple[float, ...] = (0.008, 0.012, 0.018)  # of the traced pictures, as shares of their side
    drop: float = 0.05  # chance that a stroke is left out; the first never is
    class_weight: float = 0.3  # of naming the sketch, against naming its parts
    smoothing: float = 0.02


MIX, SETTINGS = Mix(), PartTraining()
VARIATION = Augmentation(turn=8, stretch=0.16, shear=0.1, warp=0.025, shift=0.008, mirror=0.35)


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    """Sketches that name no parts teach only their class, or that they are outside the classes that have parts."""
    if not (named := with_parts(sketches)).any():
        raise InputError('none of the sketches has "parts": a list with a name for each stroke')
    sketches, others = sketches[named], sketches[~named]
    others = others[np.array([label is not None for label in others.labels], bool)]
    tree, data = labelled(sketches)
    # Within another method this network only divides ink, and has no need to know what is foreign to it.
    if options.method == "parts" and set(others.labels) <= set(tree):
        others = Sketches.join([others, _strangers(tuple(tree), len(sketches), options.seed)])
    forms, shares = _forms(sketches, data, others, tuple(tree), np.random.default_rng(options.seed))
    pool, sizes = Labelled.join(forms), np.array([len(form.ink) for form in forms])
    variation = replace(VARIATION, mirror=0.5 if options.mirror else VARIATION.mirror, spin=float(options.rotate))
    # Left and right are told apart by some users' names, and a mirror would swap them.
    if not options.mirror and any("left" in name.lower() for names in tree.values() for name in names):
        variation = replace(variation, mirror=0)
    owners = np.repeat(np.arange(len(tree)), [len(names) for names in tree.values()])
    allowed = (np.arange(len(tree) + 1)[:, None] == owners).astype(np.float32)  # (classes + 1, leaves)
    cutting = StretchSettings()

    def batch_of(chosen: Indexes, rng: np.random.Generator) -> Arrays:
        form = rng.choice(len(forms), len(chosen), p=shares)
        kept = rng.random(pool.ink.stroke_count, np.float32) >= SETTINGS.drop
        kept[pool.ink.sketch_starts[:-1]] = True
        batch = pool.take(starts_of(sizes)[form] + rng.integers(sizes[form]), kept)
        stretches = stretches_of(distort(batch.ink, variation, rng), batch.ordered, cutting)
        members, sketch = _lines(stretches.starts[batch.ink.sketch_starts])
        leaves = batch.leaves[stretches.point_of_slot].reshape(-1, SLOTS)[members]
        classes = np.where(sketch < 0, -1, batch.classes[sketch])
        return stretches.rows[members], sketch.astype(np.float32), leaves, classes, allowed

    most = SETTINGS.batch if device_of(options).type == "cpu" else SETTINGS.gpu_batch
    batch = int(np.clip(len(sketches) // 4, 32, most))
    schedule = Schedule(SETTINGS.epochs, batch, muon_rate=0.012, adam_rate=3e-3)
    schedule = schedule.lengthened(len(sketches), SETTINGS.least_steps)
    shape = PartNetShape() if (options.epochs or schedule.epochs) >= SETTINGS.dropout_from else PartNetShape(dropout=0)
    network, facts = train_network(
        lambda: PartNet(len(tree), len(owners), shape),
        len(sketches), batch_of, _loss, schedule, options,
    )  # fmt: skip
    graph = shrunk(exported(network), data, cutting)
    settings = {"stretches": asdict(cutting), "parts": tree}
    unmeasured = {"count": 0} if len(valid) and not with_parts(valid).any() else {}
    return Model("parts", tuple(tree), {NETWORK: graph}, settings, accuracy=unmeasured, training=facts)


def _strangers(labels: tuple[str, ...], count: int, seed: int) -> Sketches:
    """Draw things of other classes. A network that has seen none finds its own parts in every drawing."""
    drawn, place_of = generate(n=int(np.clip(count, *SETTINGS.strangers)), seed=seed), label_finder(labels)
    return drawn[np.array([place_of(label or "") < 0 for label in drawn.labels])]


def _forms(
    sketches: Sketches, data: Labelled, others: Sketches, labels: tuple[str, ...], rng: np.random.Generator
) -> tuple[list[Labelled], Floats]:
    """Return the sketches in each form that the network is shown, and each form's share of its lessons."""
    noise = scribbles(min(len(sketches), 2000), rng)
    forms = [
        (data, MIX.drawn),
        (thinned(sketches, data), MIX.thinned),
        (joined(data, rng, shuffle=False), MIX.joined),
        (joined(data, rng, shuffle=True), MIX.shuffled),
        (_as_pictures(data), MIX.traced),
        (_partless(noise, labels, rng), MIX.scribbles),
    ]
    if len(others):
        bare, share = _partless(others, labels, rng), MIX.others * min(len(others) / len(sketches), 1)
        pictures = _as_pictures(bare.take(rng.permutation(len(others))[: SETTINGS.others_traced]))
        forms += [(bare, share * (1 - MIX.traced)), (pictures, share * MIX.traced)]
    shares = np.array([share for _, share in forms])
    return [form for form, _ in forms], shares / shares.sum()


def _as_pictures(data: Labelled) -> Labelled:
    looks = [RenderSettings(size=256, pen=pen) for pen in SETTINGS.pens * 4][: len(data.ink)]
    shares = np.array_split(np.arange(len(data.ink)), len(looks))
    return Labelled.join(in_threads(lambda at: traced(data.take(shares[at]), looks[at]), range(len(looks))))


def _partless(sketches: Sketches, labels: tuple[str, ...], rng: np.random.Generator) -> Labelled:
    """Ink that teaches its class alone; the class after the last is for all that have no part names."""
    ink, classes = sketches.ink, classes_of(sketches, labels)[1] % (len(labels) + 1)
    ordered = sketches.ordered & (rng.random(len(ink)) >= MIX.shuffled)
    return Labelled(
        Ink(ink.points, ink.stroke_starts, ink.sketch_starts), np.full(len(ink.points), -1), classes, ordered
    )


def _lines(bounds: Indexes) -> tuple[Indexes, Indexes]:
    """Pack sketches into lines of one length, with little padding. Return each place's stretch, and its sketch or -1.

    >>> _lines(np.array([0, 1, 5, 7]))[1][:, :9]
    array([[ 1,  1,  1,  1,  2,  2,  0, -1, -1]])
    """
    counts = np.minimum(np.diff(bounds), NAMING.most_stretches)
    width = -(-int(counts.max()) // 16) * 16
    waiting = np.argsort(counts).tolist()
    places, lines, low, sizes = np.empty(len(counts), np.int64), 0, 0, counts.tolist()
    while low < len(waiting):
        used = 0
        while low < len(waiting) and used + sizes[waiting[-1]] <= width:  # the longest first, then the shortest
            places[longest := waiting.pop()] = lines * width + used
            used += sizes[longest]
        while low < len(waiting) and used + sizes[waiting[low]] <= width:
            places[waiting[low]] = lines * width + used
            used, low = used + sizes[waiting[low]], low + 1
        lines += 1
    sketch = np.repeat(np.arange(len(counts)), counts)
    nth = places_in(counts)
    members, owners = np.zeros(lines * width, np.int64), np.full(lines * width, -1)
    members[places[sketch] + nth], owners[places[sketch] + nth] = bounds[sketch] + nth, sketch
    return members.reshape(lines, width), owners.reshape(lines, width)


def _loss(network: nn.Module, rows: Tensor, owners: Tensor, leaves: Tensor, classes: Tensor, allowed: Tensor) -> Tensor:
    """Each slot is named among the parts of its sketch's true class; the class is the mean of the stretches' votes."""
    leaf_logits, votes = (output.float() for output in network(rows, owners))
    choice = allowed[classes][:, :, None]  # padding, like a scribble, has none
    surprise = -(leaf_logits - 1e4 * (1 - choice)).log_softmax(-1)
    spread = (surprise * choice).sum(-1) / choice.sum(-1).clamp(min=1)
    missed = torch.lerp(surprise.gather(-1, leaves[..., None].clamp(min=0))[..., 0], spread, SETTINGS.smoothing)
    counted = choice.amax(-1) * (leaves >= 0)
    together = (owners[:, :, None] == owners[:, None]).float()
    pooled = (together @ votes).float() / together.sum(-1, keepdim=True)
    wrong = functional.cross_entropy(pooled.flatten(0, 1), classes.flatten(), ignore_index=-1, label_smoothing=0.02)
    return (missed * counted).sum() / counted.sum().clamp(min=1) + SETTINGS.class_weight * wrong
