"""The simple, deep and convolutional autoencoders."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sketchwise.core.arrays import Floats
from sketchwise.core.errors import InputError, UsageError
from sketchwise.core.sketches import Sketches
from sketchwise.learning.exporting import to_onnx
from sketchwise.learning.loop import Schedule, train_network
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.picture_nets import AUTOENCODERS, SIDE, Autoencoder, jittered
from sketchwise.recognition.methods.decoder import CODES, DECODER, ENCODER, LOOK, thumbnails
from sketchwise.recognition.model import Model, packed

CONVOLUTIONAL = Schedule(epochs=30, batch=256, muon_rate=0.01, adam_rate=5e-3)
DENSE = Schedule(epochs=30, batch=128, muon_rate=0, adam_rate=2e-3)  # Muon is slow on such large matrices
LEAST_STEPS = 600  # a small set is gone through more often


def fit(sketches: Sketches, valid: Sketches, options: Options) -> Model:
    (labels, classes), pictures = classes_of(sketches), thumbnails(sketches)
    network, facts = train_autoencoder(options.method, pictures, options)
    codes, accuracy = _through(network.encoder, pictures), {}
    if valid:
        held_out = thumbnails(valid)
        accuracy["squared_error"] = round(float(np.square(_through(network, held_out) - held_out).mean()), 6)
    centres = np.stack([*(codes[classes == at].mean(0) for at in range(len(labels))), codes.mean(0)])
    offsets = (codes - centres[classes]).astype(np.float64)
    variances, axes = np.linalg.eigh(offsets.T @ offsets / len(offsets))
    files = {
        ENCODER: to_onnx(network.encoder, {"pictures": np.zeros((2, SIDE, SIDE), np.float32)}, ["codes"]),
        DECODER: to_onnx(network.decoder, {"codes": np.zeros((2, options.latent), np.float32)}, ["pictures"]),
        CODES: packed(centres=centres, spread=(axes * np.sqrt(variances.clip(0))).T.astype(np.float32)),
    }
    settings = {"render": asdict(LOOK), "latent": options.latent}
    return Model(options.method, labels, files, settings, accuracy=accuracy, training=facts)


def train_autoencoder(kind: str, pictures: Floats, options: Options) -> tuple[Autoencoder, dict[str, Any]]:
    if not 1 <= options.latent <= SIDE * SIDE:
        raise UsageError(f"latent must be from 1 to {SIDE * SIDE}, not {options.latent}")
    if len(pictures) < 2:
        raise InputError("an autoencoder needs at least two sketches to learn from")

    def loss_of(network: Autoencoder, batch: Tensor) -> Tensor:
        batch = torch.where(torch.rand_like(batch[:, :1, :1]) < 0.5, jittered(batch, options.mirror), batch)
        return 10 * (network(batch) - batch).square().mean()

    return train_network(
        lambda: AUTOENCODERS[kind](options.latent), len(pictures), lambda chosen, rng: (pictures[chosen],), loss_of,
        (CONVOLUTIONAL if kind == "conv-autoencoder" else DENSE).lengthened(len(pictures), LEAST_STEPS), options,
    )  # fmt: skip


def _through(network: nn.Module, pictures: Floats) -> Floats:
    with torch.inference_mode():
        return torch.cat([network(batch) for batch in torch.as_tensor(pictures).split(256)]).numpy()
