"""Fit the segmentation network. `Network` is `sketchwise.geometry.network` in PyTorch."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from lattice import losses
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from examples import Examples
from sketchwise.core.arrays import take_runs
from sketchwise.geometry.features import FEATURES, features_of
from sketchwise.geometry.lanes import LANES
from sketchwise.geometry.network import BEGIN, CONTEXT_LAYER, DILATIONS, END, INSIDE, SCORES, VERTEX, Weights

BATCH_STEPS = 128 * 128  # so 128 ordinary strokes, or fewer long ones
PEOPLE_SHARE = 0.33  # of a batch, once the network is good enough to place people's vertices
MOST_STEPS = 832  # longer examples are too few to batch
DOUBTFUL_LOSS = 8.0  # for 64 cells; past this an example counts for less and less, since some labels are wrong


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.score = nn.Linear(2 * FEATURES, LANES), nn.Linear(LANES, 2 * SCORES)
        self.context = nn.Linear(LANES, LANES, bias=False)
        self.layers = nn.ModuleList(nn.Linear(3 * LANES, LANES) for _ in DILATIONS)  # flat, as Muon needs them
        with torch.no_grad():
            self.score.weight *= 0.1
            biases = self.score.bias.view(2, SCORES)
            biases[:, INSIDE:VERTEX], biases[:, VERTEX:BEGIN] = 0.3, -4

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        hidden = self.embed(features.view(len(features), -1, 2 * FEATURES)).relu().transpose(1, 2)[:, :, None]
        for at, (layer, dilation) in enumerate(zip(self.layers, DILATIONS, strict=True)):
            taps = layer.weight.view(LANES, 1, 3, LANES).permute(0, 3, 1, 2)
            added = functional.conv2d(hidden, taps, layer.bias, padding=(0, dilation), dilation=(1, dilation))
            if at == CONTEXT_LAYER:
                added = added + self.context(hidden.mean((2, 3)))[:, :, None, None]
            hidden = hidden + added.relu()
        return self.score(hidden[:, :, 0].transpose(1, 2)).reshape(len(features), -1, SCORES)[..., : END + 3]

    def arrays(self) -> dict[str, np.ndarray]:
        def matrix(layer: nn.Linear) -> np.ndarray:
            return torch.vstack([layer.weight.T, *([] if layer.bias is None else [layer.bias])]).detach().numpy()

        layers = np.stack([matrix(layer) for layer in self.layers])
        return Weights(matrix(self.embed), layers, matrix(self.context), matrix(self.score))._asdict()


def batches(made: Examples, people: Examples, count: int, rng: Generator) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield features, readings and each stroke's span of readings. The strokes of a batch are equally long."""
    pools = []
    for examples in made, people:
        steps, usable = np.diff(examples.starts) - 1, np.diff(examples.reading_starts) > 0
        pools.append({n: np.flatnonzero(usable & (steps == n)) for n in np.unique(steps) if 0 < n <= MOST_STEPS})
    lengths, shares = list(pools[0]), np.array([len(pool) * n**0.8 for n, pool in pools[0].items()])
    for at, steps in enumerate(rng.choice(lengths, count, p=shares / shares.sum())):
        total = BATCH_STEPS // steps
        real = int(total * PEOPLE_SHARE) if at > count / 12 and len(pools[1].get(steps, ())) > 300 else 0
        features, readings, counts = [], [], []
        for examples, pool, size in zip((made, people), pools, (total - real, real), strict=True):
            if size:
                chosen = pool[steps][rng.integers(len(pool[steps]), size=size)]
                points, starts = take_runs(examples.starts, chosen)
                rows, row_starts = take_runs(examples.reading_starts, chosen)
                features.append(features_of(examples.points.take(points, axis=0), starts))
                readings.append(examples.readings[rows])
                counts.append(np.diff(row_starts))
        stops = np.concatenate(counts).cumsum()
        spans = np.column_stack([np.append(0, stops[:-1]), stops])
        yield np.concatenate(features).reshape(total, -1, FEATURES), np.concatenate(readings), spans


def fit(made: Examples, people: Examples, count: int, rng: Generator) -> dict[str, np.ndarray]:
    """Train on `count` batches, and return the weights as the package loads them."""
    torch.manual_seed(rng.integers(1 << 31))
    network = Network()
    inner = [network.embed.weight, network.context.weight, *(layer.weight for layer in network.layers)]
    rest = [weight for weight in network.parameters() if all(weight is not other for other in inner)]
    optimisers = [torch.optim.Muon(inner, 0.012, weight_decay=0.02), torch.optim.Adam(rest, 0.004)]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimiser, lambda at: min((at + 1) / 50, 1 - at / count))
        for optimiser in optimisers
    ]
    recent, began = [], time.process_time()
    for at, (features, readings, spans) in enumerate(batches(made, people, count, rng), 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
            scores = network(torch.from_numpy(features)).float().contiguous()
        gradients = np.empty(scores.shape, np.float32)
        loss = losses(scores.detach().numpy(), readings, spans, gradients)
        recent.append(loss.mean())
        weights = 1 / (1 + loss / (DOUBTFUL_LOSS * scores.shape[1] / 64)) / 128
        scores.backward(torch.from_numpy(gradients * weights[:, None, None].astype(np.float32)))
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        if at % (count // 10) == 0:
            print(f"batch {at}: loss {np.mean(recent):.3f}, {time.process_time() - began:.0f} s", flush=True)
            recent = []
    return network.arrays()
