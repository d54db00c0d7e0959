"""What each process of learning/test_team.py's torchrun does. It notes what it found in FOLDER/RANK.json."""

import hashlib
import json
import os
import sys
from contextlib import closing, nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from drawn_symbols import symbols
from torch import nn

import sketchwise as sw
from sketchwise.imaging.render import render_ink
from sketchwise.learning import dealing, loop
from sketchwise.learning.distilling import Teacher, judged
from sketchwise.learning.options import Options
from sketchwise.learning.shards import Shards

INPUTS = np.random.default_rng(0).normal(size=(132, 4)).astype(np.float32)
CLASSES = (INPUTS[:, 0] * INPUTS[:, 1] > 0).astype(np.int64)
SMALL_SHARDS = dealing.DealSettings(100, 500, sample=4, sample_each=1)


def trained(plain=False, fails_at=None, count=132, batch=33, epochs=5, **options):
    """Return the weights and the number of steps. A `plain` network's steps do not depend on how a batch is shared."""
    steps = []

    def loss_of(network, inputs, classes):
        if len(steps) == fails_at:
            raise sw.InputError("a made-up fault")
        steps.append(1)
        return nn.functional.cross_entropy(network(inputs), classes)

    def build():
        middle = [] if plain else [nn.BatchNorm1d(16), nn.Dropout(0.1)]
        return nn.Sequential(nn.Linear(4, 16), *middle, nn.Tanh(), nn.Linear(16, 4))

    with patch.object(loop, "mixed_precision", lambda device: nullcontext()):  # bfloat16 would blur the comparison
        network, _ = loop.train_network(
            build, count, lambda chosen, rng: (INPUTS[chosen], CLASSES[chosen]), loss_of,
            loop.Schedule(epochs, batch), Options(device="cpu", **options),
        )  # fmt: skip
    return torch.cat([value.flatten() for value in network.state_dict().values()]).tolist(), len(steps)


def normalised(pieces):
    """Return the weights of a network with batch norm, which sees each batch in so many pieces."""

    def loss_of(network, inputs, classes):
        losses = (nn.functional.cross_entropy(network(inputs[at::pieces]), classes[at::pieces]) for at in range(pieces))
        return sum(losses) / pieces

    return weights_of(
        lambda: nn.Sequential(nn.Linear(4, 16, bias=False), nn.BatchNorm1d(16), nn.Tanh(), nn.Linear(16, 4)),
        len(INPUTS), lambda chosen, rng: (INPUTS[chosen], CLASSES[chosen]), loss_of, loop.Schedule(5, 32),
    )  # fmt: skip


def weights_of(*training):
    with patch.object(loop, "mixed_precision", lambda device: nullcontext()):
        network, _ = loop.train_network(*training, Options(device="cpu"))
    return torch.cat([weight.flatten() for weight in network.parameters()]).tolist()


def fitted(streamed):
    """Return the weights after steps that each take all the sketches, so that their order does not matter."""
    sketches = symbols(10)
    with closing(Shards(0)) as shards, patch.object(dealing, "SETTINGS", SMALL_SHARDS):
        examples = dealing.dealt([sketches], shards, None, Options(hold_out=0))[0] if streamed else sketches
        pool = dealing.pool_of(examples)

        def batch_of(chosen, rng):
            ink, classes, ordered = pool.take(chosen)
            return render_ink(ink, ordered, sw.RenderSettings(8, motion=True)).astype(np.float32) / 255, classes

        return weights_of(
            lambda: nn.Sequential(nn.Conv2d(8, 4, 3), nn.Tanh(), nn.Flatten(), nn.Linear(48, 4)),
            examples if streamed else len(sketches), batch_of,
            lambda network, pixels, classes: nn.functional.cross_entropy(network(pixels), classes),
            loop.Schedule(10, len(sketches)),
        )  # fmt: skip


class Brightness(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.head = nn.Linear(1, 3)

    def forward(self, pixels):
        return (self.head(pixels.float().mean((1, 2)) / 10),)


def opinions():
    lessons = judged([Teacher(Brightness(), sw.RenderSettings(16))], symbols(150).ink, Options(device="cpu"))
    return hashlib.sha256(lessons.probabilities.tobytes()).hexdigest()


def fault_of(work):
    try:
        work()
    except sw.SketchwiseError as fault:
        return str(fault)


def main(folder, rank):
    loop.CHECKPOINT_SECONDS, checkpoints = 0, folder / f"checkpoints-{rank}"  # as on two machines
    found = {
        "plain": trained(plain=True),
        "streamed": fitted(streamed=True),
        "normalised": normalised(pieces=1),
        "unshared": trained(plain=True, batch=22),
        "whole": trained(),
        "tiny": trained(batch=3, epochs=0.2),
        "fault": fault_of(lambda: trained(fails_at=12 if rank else None, checkpoints=checkpoints)),
        "resumed": trained(checkpoints=checkpoints),
        "timed": trained(epochs=1e6, minutes=0.003),
        "unlike": fault_of(lambda: sw.train(symbols(2, seed=rank), "ngram-1d")),
        "opinions": opinions(),
    }
    found["threads"] = [name.read_text() for name in Path("/proc/self/task").glob("*/comm")]
    dealing.SETTINGS = SMALL_SHARDS
    with closing(Shards(0)) as shards:
        deck, _, _ = dealing.dealt([symbols(40)], shards, symbols(1, seed=1), Options())
        ink = deck.take(np.arange(len(shards))).ink
        found["share"] = ink.points[ink.stroke_starts[ink.sketch_starts[:-1]], 0].tolist()
    torch.distributed.init_process_group("gloo")  # a script may have a group of its own
    found["beside"] = trained()
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()
    model = sw.train(symbols(2), "ngram-1d")
    model.save(folder / f"model-{rank}")
    (folder / f"{rank}.json").write_text(json.dumps(found | {"model": model.hash}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(os.environ["RANK"]))
