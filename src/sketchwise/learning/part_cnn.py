"""What fitting `semantic-tree` and `sra` shares: a part network to divide ink, and an image CNN retrained on parts."""

import logging
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.errors import InputError
from sketchwise.core.ink import Ink
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.imaging.render import RenderSettings, render_ink
from sketchwise.learning.augment import Augmentation, augment
from sketchwise.learning.backbone import BackboneNet
from sketchwise.learning.exporting import to_onnx
from sketchwise.learning.inferring import inferred
from sketchwise.learning.loop import Arrays, Schedule, device_of, train_network
from sketchwise.learning.methods import parts as part_network
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.part_labels import Tree, labelled, with_parts
from sketchwise.recognition.classify import CHUNK
from sketchwise.recognition.methods.parts import Split, split
from sketchwise.recognition.model import Model, load_model
from sketchwise.recognition.part_features import CNN, PartViewer, Seen, boxes_of

log = logging.getLogger(__name__)
BACKBONE = "microsoft/resnet-18"  # pretrained on ImageNet
VARIATION = Augmentation(mirror=0.5)


@dataclass(frozen=True)
class Retraining:
    size: int = 64  # pixels
    epochs: float = 10
    least_steps: int = 400
    batch: int = 64
    gpu_batch: int = 256
    rate: float = 1e-3


SETTINGS = Retraining()


@dataclass(frozen=True, eq=False)
class Studied:
    """Labelled sketches taken apart, and the two networks that were fitted to them."""

    sketches: Sketches
    tree: Tree
    parts: Split
    classes: Indexes
    network: BackboneNet
    base: Model  # holds both networks; a method adds its own files and settings
    options: Options

    def seen(self) -> Seen:
        """Show the labelled parts and the whole sketches to the CNN, on the device that trained it."""
        look = RenderSettings(**self.base.settings["render"])
        logits, features = outputs_of(self.network, self.parts.ink, look, self.options)
        wholes = outputs_of(self.network, self.sketches.ink, look, self.options)[1]
        return Seen(self.parts.starts, boxes_of(self.parts), logits, features, wholes)

    def predicted(self, sketches: Sketches, wholes: bool) -> Seen:
        """View other sketches as the finished model will, with the parts that it predicts."""
        view = PartViewer(self.base)
        starts, *columns = zip(
            *in_threads(lambda chunk: view(chunk, wholes), list(sketches.batches(CHUNK))), strict=True
        )
        counts = np.concatenate([[0], *map(np.diff, starts)])
        return Seen(counts.cumsum(), *map(np.concatenate, columns))

    def model(self, files: dict[str, bytes], **settings: Any) -> Model:
        return replace(self.base, files={**self.base.files, **files}, settings={**self.base.settings, **settings})


def study(sketches: Sketches, options: Options, shown: int | None = None) -> Studied:
    """Fit both networks, each on `shown` drawings in all if that is given.

    Sketches that name no parts are divided, and their parts named, by the shipped model.
    """

    def lasting(count: int) -> Options:
        return replace(options, epochs=shown / count) if shown else options

    if options.minutes:
        options = replace(options, minutes=options.minutes / 2)
    labels, classes = classes_of(sketches)
    if with_parts(sketches).any():
        tree, data = labelled(sketches)
        leaves, divider = data.leaves, part_network.fit(sketches, sketches[:0], lasting(len(sketches)))
    else:
        tree, leaves = _guessed_parts(sketches, divider := load_model(None, "parts"))
    parts = split(sketches.ink, leaves)
    ink = Ink.join([parts.ink, sketches.ink])
    # A whole sketch is taught as an even mix of its own parts, so that its features lie among theirs.
    targets = np.zeros((len(ink), sum(map(len, tree.values()))), np.float16)
    counts, each = np.diff(parts.starts), np.arange(len(parts.ink))
    targets[each, parts.leaves] = 1
    targets[len(each) + np.repeat(np.arange(len(counts)), counts), parts.leaves] = np.repeat(1 / counts, counts)
    look = RenderSettings(size=options.size or SETTINGS.size)
    network, facts = retrained(ink, targets, look, lasting(len(ink)))
    example = {"pixels": np.zeros((2, look.size, look.size, 1), np.uint8)}
    files = {**divider.files, CNN: to_onnx(network, example, ["logits", "features"])}
    settings = {"render": asdict(look), "parts": tree, "divider": dict(divider.settings)}
    training = {"backbone": options.backbone or BACKBONE, "cnn": facts, "divider": dict(divider.training)}
    return Studied(
        sketches,
        tree,
        parts,
        classes,
        network,
        Model(options.method, labels, files, settings, training=training),
        options,
    )


def retrained(ink: Ink, targets: Floats, look: RenderSettings, options: Options) -> tuple[BackboneNet, dict[str, Any]]:
    """Fine-tune the image CNN to give each drawing's row of `targets`, which are probabilities."""
    variation = replace(VARIATION, spin=float(options.rotate))

    def batch_of(chosen: Indexes, rng: np.random.Generator) -> Arrays:
        return render_ink(augment(ink.take(chosen), variation, rng), np.zeros(len(chosen), bool), look), targets[chosen]

    def loss_of(network: nn.Module, pixels: Tensor, wanted: Tensor) -> Tensor:
        return functional.cross_entropy(network(pixels)[0].float(), wanted.float(), label_smoothing=0.1)

    most = SETTINGS.batch if device_of(options).type == "cpu" else SETTINGS.gpu_batch
    batch = int(np.clip(len(ink) // 8, 32, most))
    schedule = Schedule(SETTINGS.epochs, batch, muon_rate=0, adam_rate=SETTINGS.rate)
    return train_network(
        lambda: BackboneNet(options.backbone or BACKBONE, targets.shape[1], look.channels),
        len(ink), batch_of, loss_of, schedule.lengthened(len(ink), SETTINGS.least_steps), options,
    )  # fmt: skip


def outputs_of(network: BackboneNet, ink: Ink, look: RenderSettings, options: Options) -> list[Floats]:
    """Return the logits and the features of each drawing."""

    def pixels_of(some: range) -> Arrays:
        return (render_ink(ink.span(some.start, some.stop), np.zeros(len(some), bool), look),)

    rows = inferred(network, range(len(ink)), pixels_of, lambda pixels: torch.cat(network(pixels), 1), options)
    return np.split(rows, [network.head.out_features], axis=1)


def _guessed_parts(sketches: Sketches, divider: Model) -> tuple[Tree, Indexes]:
    if unknown := set(sketches.labels) - set(divider.labels):
        raise InputError(
            f'this method needs rows with "parts", a name for each stroke: the shipped part model does not know the '
            f"class {min(map(str, unknown))!r}"
        )
    log.info("the sketches name no parts, so the shipped part model names them")
    namer, classes = divider.predictor, classes_of(sketches, divider.labels)[1]
    named = [
        namer.name(namer.read(batch.ink, batch.ordered), classes[1024 * at : 1024 * (at + 1)]).of_points
        for at, batch in enumerate(sketches.batches(1024))
    ]
    used, leaves = np.unique(np.concatenate(named), return_inverse=True)
    tree: Tree = {}
    for label, name in (namer.leaves[leaf] for leaf in used):
        tree.setdefault(label, []).append(name)
    return tree, leaves
