"""Learning to draw: predict each pen move from the class and the moves before it."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor
from torch.nn import functional

from sketchwise.core.arrays import Indexes
from sketchwise.core.ink import Ink
from sketchwise.core.sketch import Info
from sketchwise.core.sketches import Sketches
from sketchwise.learning.augment import Augmentation, distort
from sketchwise.learning.dealing import Deck, Examples, sample_of
from sketchwise.learning.exporting import to_onnx
from sketchwise.learning.loop import Arrays, Schedule, train_network
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.shards import Hand
from sketchwise.learning.stroke_net import HEAD_WIDTH, KEY_HEADS, StrokeNet, StrokeShape
from sketchwise.recognition.methods.strokes import CHOOSER, READER
from sketchwise.recognition.model import Model
from sketchwise.recognition.pen_moves import CONTEXT, MOST_MOVES, STOP, fitted, moves_of, point_counts, thinned

LARGE_FROM = 50_000  # sketches; fewer get the small network
LARGE, SMALL = StrokeShape(), StrokeShape(width=128, layers=4, dropout=0)
SCHEDULE = Schedule(epochs=40, batch=512, muon_rate=0.012, adam_rate=3e-3)
SEES = 100_000_000  # sketches in all, at most; a huge set needs fewer passes
VARIATION = Augmentation(turn=1.5, stretch=0.12, shear=0.02, warp=0.014, shift=0.002)  # mild, since it is learnt too
WITHOUT_CLASS = 0.1  # the share of sketches shown as "any class", which guidance steers away from
MIRRORED = 0.4  # the share shown in mirror image, and marked as such
TEMPERATURE, GUIDANCE = 0.6, 2.2
HELD_OUT_MOST = 1024  # sketches to score


def fit(sketches: Examples, valid: Sketches, options: Options) -> Model:
    labels, classes = classes_of(sample_of(sketches))
    pool = (
        sketches if isinstance(sketches, Deck) else Hand(thinned(sketches, MOST_MOVES - 1), classes, sketches.ordered)
    )
    shape = LARGE if len(sketches) >= LARGE_FROM else SMALL
    variation = replace(VARIATION, mirror=0.5 * options.mirror, spin=float(options.rotate))
    batch = SCHEDULE.batch if shape is LARGE else int(np.clip(len(sketches) // 32, 16, 96))

    def batch_of(chosen: Indexes, rng: np.random.Generator) -> Arrays:
        ink, classes, _ = pool.take(chosen)
        if isinstance(pool, Deck):
            ink = thinned(Sketches.trusted(ink, [Info()] * len(ink)), MOST_MOVES - 1)
        shown = np.where(rng.random(len(chosen)) < WITHOUT_CLASS, -1, classes) % (len(labels) + 1)
        varied, mirrored = distort(ink, variation, rng), rng.random(len(chosen)) < MIRRORED
        flips = np.repeat(np.where(mirrored[:, None], (-1, 1), 1), point_counts(varied), 0)
        return _rows(replace(varied, points=varied.points * flips), shown + mirrored * (len(labels) + 1))

    schedule = replace(SCHEDULE, epochs=float(np.clip(SEES / len(sketches), 2, SCHEDULE.epochs)), batch=batch)
    examples = pool if isinstance(pool, Deck) else len(sketches)
    network, facts = train_network(
        lambda: StrokeNet(len(labels), shape), examples, batch_of, _surprise, schedule, options
    )
    return package(network, shape, labels, valid[:HELD_OUT_MOST], facts)


def package(
    network: StrokeNet, shape: StrokeShape, labels: tuple[str, ...], valid: Sketches, facts: dict[str, Any]
) -> Model:
    """Export a trained network, and score it on `valid`."""
    accuracy = {}
    if valid:
        rows = _rows(thinned(valid, MOST_MOVES - 1), classes_of(valid, labels)[1] % (len(labels) + 1))
        with torch.inference_mode():
            accuracy["nats_a_move"] = round(float(_surprise(network, *map(torch.as_tensor, rows))), 4)
    reading = {
        "context": np.zeros((2, 3, len(CONTEXT)), np.int64),
        "visible": np.ones((2, 3, 8), bool),
        "past": np.zeros((2, shape.layers, 5, 2 * KEY_HEADS * HEAD_WIDTH), np.float32),
    }
    free = {"context": [0, 1], "visible": [0, 1, 2], "past": [0, 2]}
    state, pen, move = np.zeros((2, shape.width), np.float32), np.zeros((2, 2), np.int64), np.zeros((2, 3), np.int64)
    files = {
        READER: to_onnx(network.reader, reading, ["states", "memory"], free),
        CHOOSER: to_onnx(network.chooser, {"state": state, "pen": pen, "move": move}, ["action", "x", "y"]),
    }
    settings = {"shape": asdict(shape), "memory": 2 * KEY_HEADS * HEAD_WIDTH}
    settings |= {"temperature": TEMPERATURE, "guidance": GUIDANCE}
    files = {name: _with_byte_weights(graph) for name, graph in files.items()}
    return Model("strokes", labels, files, settings, accuracy=accuracy, training=facts)


def _rows(ink: Ink, classes: Indexes) -> Arrays:
    """Pack sketches several to a row, as most are short. Return the context, each place's sketch or -1, the moves."""
    lengths = point_counts(ink) + 1
    waiting, starts, row = sorted(zip(lengths.tolist(), range(len(ink)), strict=True)), np.zeros(len(ink), np.int64), 0
    shortest = 0
    while shortest < len(waiting):  # a row takes the longest that are left, and is topped up with the shortest
        used = 0
        while shortest < len(waiting) and used + waiting[shortest][0] <= MOST_MOVES:
            if used + waiting[-1][0] <= MOST_MOVES:
                length, sketch = waiting.pop()
            else:
                (length, sketch), shortest = waiting[shortest], shortest + 1
            starts[sketch], used = row * MOST_MOVES + used, used + length
        row += 1
    moves, context = moves_of(ink, fitted(ink), classes)
    table = np.zeros((row * MOST_MOVES, len(CONTEXT) + 4), np.int64)
    table[np.repeat(starts, lengths) + context[:, 1]] = np.c_[context, np.repeat(starts + 1, lengths), moves]
    rows = table.reshape(row, MOST_MOVES, -1)
    return rows[..., : len(CONTEXT)].copy(), rows[..., len(CONTEXT)] - 1, rows[..., -3:].copy()


def _surprise(network: StrokeNet, context: Tensor, owners: Tensor, moves: Tensor) -> Tensor:
    """Return the mean negative log-likelihood of a move."""
    states, _ = network.reader(context, (owners[:, :, None] == owners[:, None]).tril())
    moves, real = moves.flatten(0, 1), owners.flatten() >= 0
    scores = network.chooser(states.flatten(0, 1), context.flatten(0, 1)[:, 3:5], moves)
    action, x, y = (
        functional.cross_entropy(part.float(), wanted, reduction="none")
        for part, wanted in zip(scores, moves.unbind(1), strict=True)
    )
    return ((action + (x + y) * (moves[:, 0] != STOP)) * real).sum() / real.sum()


def _with_byte_weights(graph: bytes) -> bytes:
    """Store each matrix as bytes, with a scale a column. They are floats again once loaded."""
    model = onnx.load_from_string(graph)
    for stored in list(model.graph.initializer):
        if stored.data_type == onnx.TensorProto.FLOAT and len(stored.dims) == 2 and min(stored.dims) >= 64:
            name, weights = stored.name, onnx.numpy_helper.to_array(stored)
            scales = np.abs(weights).max(0) / 127 + np.float32(1e-12)
            stored.CopyFrom(onnx.numpy_helper.from_array(np.rint(weights / scales).astype(np.int8), f"{name}.bytes"))
            model.graph.initializer.append(onnx.numpy_helper.from_array(scales, f"{name}.scales"))
            model.graph.node.insert(0, onnx.helper.make_node("Mul", [f"{name}.steps", f"{name}.scales"], [name]))
            cast = onnx.helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.steps"], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model.SerializeToString()
