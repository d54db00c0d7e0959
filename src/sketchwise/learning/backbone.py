"""A Hugging Face image encoder with a classifier on top, fed by the renderer."""

import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from sketchwise.core.errors import ModelError

MOST_WEIGHTS = 500_000_000  # an ONNX file holds 2 GB


class BackboneNet(nn.Module):
    def __init__(self, name: str, classes: int, channels: int) -> None:
        super().__init__()
        self.name = Path(name).resolve().name if Path(name).exists() else name
        self.encoder, self._pooled, mean, spread = _loaded(name)
        resizable = "interpolate_pos_encoding" in inspect.signature(self.encoder.forward).parameters
        self._arguments = {"interpolate_pos_encoding": True} if resizable else {}
        # It starts as black ink on white paper, in the encoder's own units, with the pen's motion as a tint.
        self.paper = nn.Buffer((1 - mean) / spread, persistent=False)
        self.palette = nn.Parameter((torch.cat([-torch.ones(1, 3), 0.3 * torch.eye(3)]) / spread)[:channels])
        side = 64 if resizable else native_size(self)
        try:
            with torch.no_grad():
                width = self.features(torch.zeros(1, side, side, channels)).shape[1]
        except (TypeError, ValueError, AttributeError, RuntimeError):
            raise ModelError(f"the backbone {name!r} is not an encoder of single pictures") from None
        self.head = nn.Linear(width, classes)
        nn.init.zeros_(self.head.weight)  # a random head would spoil the encoder in the first steps

    def features(self, pixels: Tensor) -> Tensor:
        ink = pixels.to(self.palette.dtype) / 255
        tints = sum(ink[:, None, ..., at] * tint[:, None, None] for at, tint in enumerate(self.palette))
        found = self.encoder(pixel_values=self.paper[:, None, None] + tints, **self._arguments)
        return found.pooler_output.flatten(1) if self._pooled else found.last_hidden_state[:, 0]

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features = self.features(pixels)
        return self.head(features), features


def native_size(network: BackboneNet) -> int:
    """Return the side, in pixels, at which to use the encoder: its own, unless that is very large."""
    size = getattr(network.encoder.config, "image_size", None)
    return size if isinstance(size, int) and size <= 384 else 224


def gentler_near_the_input(name: str) -> float:
    """Scale a parameter's learning rate: new layers learn fast, and a transformer's first layers slowly."""
    if not name.startswith("encoder."):
        return 10.0
    if layer := re.search(r"\.layers?\.(\d+)\.", name):
        return 0.87 ** max(11 - int(layer[1]), 0)
    return 0.2 if "embed" in name else 1.0


def _loaded(name: str) -> tuple[Any, bool, Tensor, Tensor]:
    """Return the image encoder, whether it has a trained pooler, and the mean and spread of the colours it expects."""
    from transformers import AutoModel, ImageProcessingMixin

    with _quiet():
        try:
            whole, loading = AutoModel.from_pretrained(
                name, dtype=torch.float32, use_safetensors=True, trust_remote_code=False, output_loading_info=True
            )
        except (OSError, ValueError, ImportError) as fault:
            raise ModelError(f"cannot load the backbone {name!r}: {str(fault).strip().splitlines()[0]}") from None
        try:
            colors, _ = ImageProcessingMixin.get_image_processor_dict(name)
        except OSError:
            colors = {}
    encoder = getattr(whole, "vision_model", whole)
    random = [key for key in loading["missing_keys"] if encoder is whole or key.startswith("vision_model.")]
    if lacking := [key for key in random if "pooler" not in key and "num_batches_tracked" not in key]:
        raise ModelError(f"the backbone {name!r} has no weights for {min(lacking)}")
    if sum(weight.numel() for weight in encoder.parameters()) > MOST_WEIGHTS:
        raise ModelError(f"the backbone {name!r} has over {MOST_WEIGHTS:,} weights, more than a model can hold")
    mean, spread = (torch.tensor(colors.get(key) or 0.5).expand(3) for key in ("image_mean", "image_std"))
    return encoder, not any("pooler" in key for key in random), mean, spread


@contextmanager
def _quiet() -> Iterator[None]:
    """The library reports at length on the parts of a checkpoint that an image encoder does not use."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
