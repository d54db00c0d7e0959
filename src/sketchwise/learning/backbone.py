"""A Hugging Face image encoder with a classifier on top, fed by the renderer."""

import inspect
import re
from pathlib import Path

import torch
from torch import Tensor, nn

from sketchwise.core.errors import ModelError


class BackboneNet(nn.Module):
    def __init__(self, name: str, classes: int, channels: int) -> None:
        from transformers import AutoModel

        super().__init__()
        try:
            whole = AutoModel.from_pretrained(name, dtype=torch.float32, use_safetensors=True, trust_remote_code=False)
        except (OSError, ValueError) as fault:
            raise ModelError(f"cannot load the backbone {name!r}: {str(fault).splitlines()[0]}") from None
        self.name = Path(name).resolve().name if Path(name).exists() else name
        self.encoder = getattr(whole, "vision_model", whole)
        resizable = "interpolate_pos_encoding" in inspect.signature(self.encoder.forward).parameters
        self._arguments = {"interpolate_pos_encoding": True} if resizable else {}
        # It starts as black ink on white paper, from -1 to 1, with the pen's motion as a tint.
        self.palette = nn.Parameter(torch.cat([torch.full((1, 3), -2.0), 0.6 * torch.eye(3)])[:channels])
        with torch.no_grad():
            width = self.features(torch.zeros(1, 64, 64, channels)).shape[1]
        self.head = nn.Linear(width, classes)
        nn.init.zeros_(self.head.weight)  # a random head would spoil the encoder in the first steps

    def features(self, pixels: Tensor) -> Tensor:
        ink = pixels.to(self.palette.dtype) / 255
        colors = 1 + sum(ink[:, None, ..., at] * tint[:, None, None] for at, tint in enumerate(self.palette))
        return self.encoder(pixel_values=colors, **self._arguments).pooler_output.flatten(1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features = self.features(pixels)
        return self.head(features), features


def native_size(network: BackboneNet) -> int:
    """Return the side, in pixels, of the pictures that the encoder was trained on."""
    size = getattr(network.encoder.config, "image_size", None)
    return size if isinstance(size, int) else 224


def gentler_near_the_input(name: str) -> float:
    """Scale a parameter's learning rate: new layers learn fast, and a transformer's first layers slowly."""
    if not name.startswith("encoder."):
        return 10.0
    if layer := re.search(r"\.layers?\.(\d+)\.", name):
        return 0.87 ** max(11 - int(layer[1]), 0)
    return 0.2 if "embed" in name else 1.0
