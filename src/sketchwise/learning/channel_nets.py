"""The double-channel network, which with one branch is the single-channel one, and AlexNet.

Each takes (sketches, channels, side, side) bytes and returns logits.
"""

import torch
from torch import Tensor, nn

WIDTHS = (48, 96, 192, 256, 384)  # of a branch's five convolutions
FUSED = 1024  # units in the fully connected layer


class ChannelNet(nn.Module):
    """A branch for each channel, alike in shape and each with its own weights, fused in a fully connected layer."""

    def __init__(self, classes: int, channels: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(_Branch() for _ in range(channels))
        self.fusion = nn.Sequential(nn.Linear(channels * WIDTHS[-1], FUSED), nn.ReLU(), nn.Dropout(0.5))
        self.head = nn.Linear(FUSED, classes)

    def forward(self, pixels: Tensor) -> Tensor:
        features = [branch(pixels[:, at : at + 1] / 255) for at, branch in enumerate(self.branches)]
        return self.head(self.fusion(torch.cat(features, dim=1)))


class _Branch(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        first, second, third, fourth, fifth = WIDTHS
        self.stem = _convolution(1, first, kernel=11, stride=4)
        self.layers = nn.Sequential(
            _pool(), _convolution(first, second, 5), _pool(), _convolution(second, third), _convolution(third, fourth),
            _pool(), _convolution(fourth, fifth),
        )  # fmt: skip

    def forward(self, ink: Tensor) -> Tensor:
        return self.layers(self.stem(ink)).mean((2, 3))


class AlexNet(nn.Module):
    """The layers of Krizhevsky et al., 2012, in one tower, with batch in place of local response normalisation."""

    def __init__(self, classes: int, side: int) -> None:
        super().__init__()
        self.stem = _convolution(1, 96, kernel=11, stride=4)
        self.layers = nn.Sequential(
            _pool(0), _convolution(96, 256, 5), _pool(0), _convolution(256, 384), _convolution(384, 384),
            _convolution(384, 256), _pool(0), nn.Flatten(),
        )  # fmt: skip
        with torch.no_grad():
            width = self.layers.eval()(self.stem.eval()(torch.zeros(1, 1, side, side))).shape[1]
        self.head = nn.Sequential(
            nn.Dropout(0.5), nn.Linear(width, 4096), nn.ReLU(), nn.Dropout(0.5), nn.Linear(4096, 4096), nn.ReLU(),
            nn.Linear(4096, classes),
        )  # fmt: skip

    def forward(self, pixels: Tensor) -> Tensor:
        return self.head(self.layers(self.stem(pixels / 255)))


def _convolution(before: int, width: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(before, width, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(width), nn.ReLU(inplace=True))


def _pool(padding: int = 1) -> nn.MaxPool2d:
    return nn.MaxPool2d(3, 2, padding)
