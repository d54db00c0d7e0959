"""MobileNetV2 at 224 px with untrained weights: the network behind most open sketch classifiers, as a yardstick."""

import numpy as np
from torch import Tensor, nn

from sketchwise.learning.exporting import to_onnx

# Table 2 of Sandler et al., 2018: expansion, width, repeats, first stride.
STAGES = ((1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1))


def layer(before: int, width: int, kernel: int = 1, stride: int = 1, groups: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(before, width, kernel, stride, kernel // 2, groups=groups, bias=False)
    nn.init.kaiming_normal_(convolution.weight)  # the default fades to denormal numbers, which would slow it unfairly
    return [convolution, nn.BatchNorm2d(width), nn.ReLU6()]


class Bottleneck(nn.Module):
    def __init__(self, before: int, width: int, expansion: int, stride: int) -> None:
        super().__init__()
        wide = before * expansion
        widen = layer(before, wide) if expansion > 1 else []
        self.layers = nn.Sequential(*widen, *layer(wide, wide, 3, stride, groups=wide), *layer(wide, width)[:-1])
        self.skips = stride == 1 and before == width

    def forward(self, picture: Tensor) -> Tensor:
        return picture + self.layers(picture) if self.skips else self.layers(picture)


def mobilenet_v2() -> bytes:
    """Return the network as ONNX, with the input "pixels" of shape (n, 3, 224, 224)."""
    layers, before = layer(3, 32, 3, 2), 32
    for expansion, width, repeats, stride in STAGES:
        for repeat in range(repeats):
            layers.append(Bottleneck(before, width, expansion, 1 if repeat else stride))
            before = width
    layers += [*layer(before, 1280), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(1280, 345)]
    return to_onnx(nn.Sequential(*layers), {"pixels": np.zeros((2, 3, 224, 224), np.float32)}, ["logits"])
