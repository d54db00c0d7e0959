"""The compact network: a small residual CNN, shaped for 8-bit arithmetic on a CPU."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sketchwise.core.errors import ModelError
from sketchwise.recognition.model import Model, ModelLike, load_model, packed

WEIGHTS = "weights.npz"


@dataclass(frozen=True)
class NetShape:
    stem: int = 32
    widths: tuple[int, ...] = (64, 128, 320)  # each stage halves the picture
    blocks: tuple[int, ...] = (2, 2, 1)
    features: int = 1024


class CompactNet(nn.Module):
    """Takes the renderer's pixels, with motion, as they are: (sketches, size, size, 4) bytes, of any size."""

    def __init__(self, classes: int, shape: NetShape) -> None:
        super().__init__()
        self.shape = shape
        self.stem = _layer(4, shape.stem, kernel=5, stride=2)
        self.stages = nn.ModuleList(
            nn.Sequential(_layer(before, width, stride=2), *(_Residual(width) for _ in range(blocks)))
            for before, width, blocks in zip((shape.stem, *shape.widths), shape.widths, shape.blocks, strict=False)
        )
        self.widen = _layer(shape.widths[-1], shape.features, kernel=1)
        self.head = nn.Linear(shape.features, classes)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits, the last features, and the middle stage's as a map: (sketches, rows, columns, width)."""
        picture = self.stem(pixels.permute(0, 3, 1, 2).to(self.head.weight.dtype) / 255)
        for stage in self.stages:
            middle, picture = picture, stage(picture)
        features = self.widen(picture).mean((2, 3))
        return self.head(features), features, middle.permute(0, 2, 3, 1)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = _layer(width, width), _layer(width, width)[:-1]

    def forward(self, picture: Tensor) -> Tensor:
        return functional.relu(picture + self.second(self.first(picture)))


def _layer(before: int, width: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(before, width, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True))


def packed_weights(network: nn.Module) -> bytes:
    """Return the weights as plain arrays; the large ones in half precision, which halves a model's size."""
    state = {name: value.contiguous().numpy() for name, value in network.state_dict().items()}
    return packed(**{name: value.astype(np.float16) if value.ndim > 1 else value for name, value in state.items()})


def load_network(model: ModelLike = None) -> CompactNet:
    """Return a compact model, by default the shipped one, as a PyTorch module to fine-tune."""
    source: Model = load_model(model, "classify")
    if WEIGHTS not in source.files:
        raise ModelError(f"this {source.method} model holds no weights of the compact network")
    network = CompactNet(len(source.labels), NetShape(**source.settings["shape"]))
    network.load_state_dict({name: torch.from_numpy(value) for name, value in source.arrays(WEIGHTS).items()})
    return network.eval()
