"""`double-channel`, `single-channel` and `alexnet`: trained from scratch on one of ten crops at a time."""

import tempfile
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from sketchwise.core.arrays import Floats, Indexes
from sketchwise.core.errors import UsageError
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings
from sketchwise.learning.channel_nets import AlexNet, ChannelNet
from sketchwise.learning.classifying import LABEL_SMOOTHING
from sketchwise.learning.exporting import to_onnx
from sketchwise.learning.fitting import Trial, calibrated, rows_of, with_symmetries
from sketchwise.learning.inferring import inferred
from sketchwise.learning.loop import Arrays, Schedule, train_network
from sketchwise.learning.options import Options, classes_of
from sketchwise.recognition.methods.crops import CROPS, crop, views
from sketchwise.recognition.methods.network import NETWORK
from sketchwise.recognition.model import Model

SIZE, CROP = 256, 225  # pixels a side; with another size the crop keeps this proportion
SMALLEST_FOR_ALEXNET = 72
EPOCHS, BATCH = 30, 256


class _Framing(NamedTuple):
    look: RenderSettings
    contour: bool
    side: int

    @classmethod
    def of(cls, options: Options) -> "_Framing":
        size = options.size or SIZE
        if options.method == "alexnet" and size < SMALLEST_FOR_ALEXNET:
            raise UsageError(f"alexnet needs a size of at least {SMALLEST_FOR_ALEXNET}, not {size}")
        look = RenderSettings(size, pen=max(0.012, 1.4 / size), margin=0.07)  # the centre crop holds all the ink
        return cls(look, options.method == "double-channel", round(size * CROP / SIZE))


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    look, contour, side = _Framing.of(options)
    network, facts = _trained(sketches, options)
    graph = to_onnx(network, {"pixels": np.zeros((2, 1 + contour, side, side), np.uint8)}, ["logits"])
    settings = {"render": asdict(look), "contour": contour, "crop": side, "temperature": 1.0}
    model = Model(options.method, classes_of(sketches)[0], {NETWORK: graph}, settings, training=facts)
    return calibrated(model, valid, partial(_logits, network, options))


def trial(sketches: Sketches, options: Options) -> Trial:
    network, facts = _trained(sketches, options)
    return Trial(partial(_logits, network, options), facts)


def _trained(sketches: Sketches, options: Options) -> tuple[nn.Module, dict[str, Any]]:
    look, contour, side = _Framing.of(options)
    examples = with_symmetries(sketches, options)
    labels, classes = classes_of(examples)
    alexnet = options.method == "alexnet"
    build = partial(AlexNet, len(labels), side) if alexnet else partial(ChannelNet, len(labels), 1 + contour)
    batch = int(np.clip(len(examples) // 32, 16, BATCH))
    schedule = Schedule(EPOCHS, batch, adam_rate=3e-4 if alexnet else 2e-3)
    with tempfile.TemporaryFile() as scratch:  # each picture is drawn once; there may be more than memory holds
        pictures = np.memmap(scratch, np.uint8, "w+", shape=(len(examples), 1 + contour, look.size, look.size))
        rows_of(partial(views, look=look, contour=contour), examples, "drawing", into=pictures)

        def batch_of(chosen: Indexes, rng: np.random.Generator) -> Arrays:
            crops = rng.integers(CROPS, size=len(chosen))
            # Mirroring is left to the device, where it costs nothing.
            cut = [crop(pictures[at], which % 5, side) for at, which in zip(chosen, crops, strict=True)]
            return np.stack(cut), crops >= 5, classes[chosen]

        def loss_of(network: nn.Module, pixels: Tensor, mirrored: Tensor, wanted: Tensor) -> Tensor:
            logits = network(pixels.flip(-1).where(mirrored[:, None, None, None], pixels))
            return functional.cross_entropy(logits.float(), wanted, label_smoothing=LABEL_SMOOTHING)

        return train_network(build, len(examples), batch_of, loss_of, schedule, options)


def _logits(network: nn.Module, options: Options, sketches: Sketches) -> Floats:
    look, contour, side = _Framing.of(options)

    def mean_over_crops(whole: Any) -> Tensor:
        crops = (crop(whole, which, side) for which in range(5))
        return sum(network(cut).float() + network(cut.flip(-1)).float() for cut in crops) / CROPS  # type: ignore

    return inferred(network, sketches, lambda chunk: (views(chunk, look, contour),), mean_over_crops, options)
