"""The stroke generator: a causal transformer over pen moves, and a head that chooses action, x and y in turn."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from sketchwise.recognition.pen_moves import GRID, MOST_MOVES

HEAD_WIDTH = 32
KEY_HEADS = 2  # shared among the query heads (Ainslie et al., 2023), so that little is kept of each move while drawing
BUMPS = (8, 24, 64)  # a coordinate is described at three scales, so that near places are alike from the start


@dataclass(frozen=True)
class StrokeShape:
    width: int = 256
    layers: int = 8
    dropout: float = 0.05


class StrokeNet(nn.Module):
    def __init__(self, classes: int, shape: StrokeShape) -> None:
        super().__init__()
        self.reader, self.chooser = Reader(classes, shape), Chooser(shape)


class Reader(nn.Module):
    """From the moves so far to a state. The class after the last stands for "any".

    After those come the same classes again, in mirror image. Being told so, the network learns from mirrored sketches
    without coming to draw clocks or words backwards (Jun et al., 2020).
    """

    def __init__(self, classes: int, shape: StrokeShape) -> None:
        super().__init__()
        self.describe = _Describer()
        self.class_embedding, self.mirror_embedding = _embedding(classes + 1, shape.width), _embedding(2, shape.width)
        self.position_embedding = _embedding(MOST_MOVES, shape.width)
        self.stem = nn.Linear(4 * sum(BUMPS) + 3, shape.width)
        self.attentions = nn.ModuleList(_Attention(shape) for _ in range(shape.layers))
        self.mixers = nn.ModuleList(_Mixer(shape, 4) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, context: Tensor, visible: Tensor, past: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return the states, and the keys and values that a later call takes as part of `past`.

        `context` is (rows, moves, CONTEXT), `visible` (rows, moves, earlier moves + moves), and `past`
        (rows, layers, earlier moves, keys and values).
        """
        kind, position, action, x, y, dx, dy = context.unbind(-1)
        stem = self.stem(torch.cat([_one_hot(action), self.describe(x, dx), self.describe(y, dy)], -1))
        kinds = self.class_embedding.num_embeddings
        state = self.class_embedding(kind % kinds) + self.mirror_embedding((kind >= kinds).long())
        state = state + self.position_embedding(position) + 2 * stem
        groups = state.shape[-1] // HEAD_WIDTH // KEY_HEADS
        bias = torch.where(visible, 0.0, -1e4).to(stem.dtype).repeat(1, groups, 1)[:, None]
        memories = []
        for layer, (attention, mixer) in enumerate(zip(self.attentions, self.mixers, strict=True)):
            state, memory = attention(state, bias, None if past is None else past[:, layer])
            state = mixer(state)
            memories.append(memory)
        return self.norm(state), torch.stack(memories, 1)


class Chooser(nn.Module):
    """From a state to the scores of the next action; of x, given the action; and of y, given both."""

    def __init__(self, shape: StrokeShape) -> None:
        super().__init__()
        self.describe = _Describer()
        self.action_head = nn.Linear(shape.width, 3)
        self.action_stem, self.x_stem = nn.Linear(3, shape.width), nn.Linear(2 * sum(BUMPS), shape.width)
        self.x_mixer, self.y_mixer = _Mixer(shape, 2), _Mixer(shape, 3)
        self.x_head, self.y_head = (nn.Linear(shape.width, 2 * sum(BUMPS)) for _ in "xy")

    def forward(self, state: Tensor, pen: Tensor, move: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`pen` is where the pen is, as (x, y); `move` holds as much of the next move as has been chosen."""
        knowing_action = self.x_mixer(state + self.action_stem(_one_hot(move[:, 0])))
        knowing_x = self.y_mixer(knowing_action + 2 * self.x_stem(self.describe(move[:, 1], move[:, 1] - pen[:, 0])))
        x_scores = self.describe.scores(self.x_head(knowing_action), pen[:, 0])
        return self.action_head(state), x_scores, self.describe.scores(self.y_head(knowing_x), pen[:, 1])


class _Describer(nn.Module):
    """A coordinate both as a place, which lets outlines close, and as a step from the last, which keeps them smooth."""

    places: Tensor
    steps: Tensor

    def __init__(self) -> None:
        super().__init__()
        steps = torch.linspace(-1, 1, 2 * GRID - 1)
        self.register_buffer("places", _bumps(torch.linspace(0, 1, GRID)), persistent=False)
        self.register_buffer("steps", _bumps(0.5 + (9 * steps).asinh() / 5.8), persistent=False)  # finer when short

    def forward(self, place: Tensor, step: Tensor) -> Tensor:
        return torch.cat([functional.embedding(at, bumps) for at, bumps in
                          ((place, self.places), (step + GRID - 1, self.steps))], -1)  # fmt: skip

    def scores(self, weights: Tensor, pen: Tensor) -> Tensor:
        of_places, of_steps = weights.chunk(2, -1)
        steps = torch.arange(GRID - 1, 2 * GRID - 1, device=pen.device) - pen[:, None]
        return (of_places @ self.places.T).float() + (of_steps @ self.steps.T).float().gather(1, steps)


class _Attention(nn.Module):
    def __init__(self, shape: StrokeShape) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(shape.width), nn.Dropout(shape.dropout)
        self.ask, self.answer = (nn.Linear(shape.width, shape.width, bias=False) for _ in range(2))
        self.remember = nn.Linear(shape.width, 2 * KEY_HEADS * HEAD_WIDTH, bias=False)
        nn.init.zeros_(self.answer.weight)

    def forward(self, state: Tensor, bias: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor]:
        normed = self.norm(state)
        memory = self.remember(normed)
        known = memory if past is None else torch.cat([past, memory], 1)
        keys, values = known.unflatten(2, (2 * KEY_HEADS, HEAD_WIDTH)).transpose(1, 2).split(KEY_HEADS, 1)
        # The query heads that share a key head ask one after another, as if they were further moves.
        queries = self.ask(normed).unflatten(2, (KEY_HEADS, -1, HEAD_WIDTH)).permute(0, 2, 3, 1, 4)
        found = functional.scaled_dot_product_attention(queries.flatten(2, 3), keys, values, bias)
        found = found.reshape(queries.shape).permute(0, 3, 1, 2, 4).flatten(2)
        return state + self.dropout(self.answer(found)), memory


class _Mixer(nn.Module):
    def __init__(self, shape: StrokeShape, widening: int) -> None:
        super().__init__()
        self.norm, self.dropout = nn.LayerNorm(shape.width), nn.Dropout(shape.dropout)
        self.up = nn.Linear(shape.width, widening * shape.width)
        self.down = nn.Linear(widening * shape.width, shape.width, bias=False)
        nn.init.zeros_(self.down.weight)

    def forward(self, state: Tensor) -> Tensor:
        return state + self.dropout(self.down(functional.gelu(self.up(self.norm(state)))))


def _embedding(count: int, width: int) -> nn.Embedding:
    embedding = nn.Embedding(count, width)
    nn.init.normal_(embedding.weight, std=0.1)
    return embedding


def _one_hot(actions: Tensor) -> Tensor:
    return (actions[..., None] == torch.arange(3, device=actions.device)).float()


def _bumps(shares: Tensor) -> Tensor:
    offsets = [shares[:, None] * (count - 1) - torch.arange(count) for count in BUMPS]
    return torch.exp(-torch.cat(offsets, 1).square())
