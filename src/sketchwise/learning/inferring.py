"""Running a PyTorch network over many sketches, on the device that trained it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sketchwise.core.arrays import Floats
from sketchwise.core.progress import tracked
from sketchwise.learning.loop import Arrays, device_of, mixed_precision, on_device
from sketchwise.learning.options import Options


def inferred(
    network: nn.Module,
    examples: Sequence[Any],
    inputs: Callable[[Any], Arrays],
    ask: Callable[..., Tensor],
    options: Options,
) -> Floats:
    """Return the rows that `ask` gets from the network, given the `inputs` of each slice of the examples."""
    device = device_of(options)
    step = 256 if device.type == "cuda" else 16
    firsts = range(0, len(examples), step)
    batches = on_device(lambda first: inputs(examples[first : first + step]), firsts, device)
    network.to(device).eval()
    with torch.no_grad(), mixed_precision(device):
        rows = [ask(*tensors).float().cpu().numpy() for tensors in tracked(batches, "running the network", len(firsts))]
    network.cpu()
    return np.concatenate(rows)
