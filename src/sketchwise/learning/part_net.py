"""The part network: a small transformer over stretches of ink, whose attention knows how they lie to each other."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sketchwise.recognition.stretches import ORDERED, SAMPLES, SLOTS, STROKE

TOUCHING = 0.12  # the distance at which two points count as half in touch, where a sketch is 2 across


@dataclass(frozen=True)
class PartNetShape:
    width: int = 128
    hidden: int = 384
    layers: int = 5
    heads: int = 4
    relations: int = 24
    dropout: float = 0.1


class PartNet(nn.Module):
    def __init__(self, classes: int, leaves: int, shape: PartNetShape) -> None:
        super().__init__()
        self.shape = shape
        self.stem = nn.Linear(STROKE, 2 * shape.width)
        self.narrow = nn.Sequential(nn.ReLU(), nn.Linear(2 * shape.width, shape.width))
        self.embed_pairs = nn.Linear(14, shape.relations, bias=False)
        self.embed_leanings = nn.Linear(shape.relations, shape.layers * shape.heads, bias=False)
        self.blocks = nn.ModuleList(_Block(shape) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)
        self.leaf_head = nn.Linear(shape.width, SLOTS * leaves)
        self.class_head = nn.Linear(shape.width, classes + 1)

    def forward(self, rows: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
        """Return each slot's logits for the leaves, and each stretch's vote for the classes.

        `rows` is (lines, stretches, columns). Several sketches may share a line, and `owners` tells them apart.
        """
        lines, count = rows.shape[:2]
        apart = -1e4 * _gaps(owners).abs()[:, None]
        leanings = 4 * self.embed_leanings.weight.expand(lines, -1, -1) @ self._relations(rows)
        leanings = leanings.reshape(lines, -1, count, count)
        state = self.narrow(self.stem(rows[..., :STROKE]))
        for block, leaning in zip(self.blocks, (leanings + apart).split(self.shape.heads, 1), strict=True):
            state = block(state, leaning)
        state = self.norm(state)
        return self.leaf_head(state).reshape(lines, count, SLOTS, -1), self.class_head(state)

    def _relations(self, rows: Tensor) -> Tensor:
        """For each two stretches: which ends and middles touch, the way from one to the other, and their strokes."""
        columns = rows.transpose(1, 2)
        xs, ys = columns[:, 0:SAMPLES:SLOTS], columns[:, SAMPLES : 2 * SAMPLES : SLOTS]
        dx, dy = ((v[:, :, None, :, None] - v[:, None, :, None, :]).flatten(1, 2) for v in (xs, ys))
        touching = TOUCHING**2 / (TOUCHING**2 + dx * dx + dy * dy)
        later = _gaps(columns[:, STROKE])[:, None]
        same = (1 - later.abs()).relu()
        order = columns[:, ORDERED, None, None] * later / (later * later + 0.5)
        pairs = torch.cat([touching, dx[:, 4:5], dy[:, 4:5], same, order, 1 - same], 1).flatten(2)
        return (2 * self.embed_pairs.weight.expand(rows.shape[0], -1, -1) @ pairs).relu()


def _gaps(values: Tensor) -> Tensor:
    return values[:, :, None] - values[:, None, :]


class _Block(nn.Module):
    def __init__(self, shape: PartNetShape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.ask = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, 3 * shape.width, bias=False))
        self.tell = nn.Sequential(nn.Linear(shape.width, shape.width, bias=False), nn.Dropout(shape.dropout))
        self.think = nn.Sequential(
            nn.LayerNorm(shape.width), nn.Linear(shape.width, shape.hidden), nn.ReLU(),
            nn.Linear(shape.hidden, shape.width, bias=False), nn.Dropout(shape.dropout),
        )  # fmt: skip

    def forward(self, state: Tensor, leaning: Tensor) -> Tensor:
        asked = self.ask(state).unflatten(2, (3 * self.heads, -1)).transpose(1, 2)
        queries, keys, values = asked.split(self.heads, 1)
        attention = (queries @ keys.mT * keys.shape[-1] ** -0.5 + leaning).softmax(-1)
        state = state + self.tell((attention @ values).transpose(1, 2).flatten(2))
        return state + self.think(state)
