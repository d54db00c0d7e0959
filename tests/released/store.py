"""Store small files with the sketchwise that is imported, and record their answers. Run it once for each release:

PYTHONPATH=tests python tests/released/store.py tests/released/VERSION

Earlier releases' folders are never made again. Every network is shrunk and every sketch is generated, so a folder is
small and holds none of the shipped weights.
"""

import json
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from drawn_parts import drawn, figure, house
from drawn_symbols import symbols
from pen_strokes import FIGURES, inked
from released.answers import ANSWERS, PICTURE, QUERIES, answers_of, stored_in

import sketchwise as sw


def queries():
    """Sketches of the taught classes and of others, which between them use every column of Parquet."""
    styled = sw.Sketch(
        [[(0, 0), (40.5, 90), (80, 0)], [(3, 3)]], times=[[0, 16, 32], None], pressures=[None, [0.5]], widths=[None, 2],
        colors=["#ff000080", None], label="café", mm_per_unit=0.5, ordered=False, fields={"tags": ["a", 1]},
    )  # fmt: skip
    strokes = sw.Sketch([inked(*FIGURES[name], noise=1.0).round(1) for name in ("LLLL", "O", "LLA")])
    sketches = [*symbols(1, seed=9), figure("cart", 99), figure("face", 99), house(), styled, strokes]
    return [sketch.replace(id=str(at)) for at, sketch in enumerate(sketches)]


def shrink():
    from sketchwise.learning import channel_nets, familiarity, picture_nets, stroke_net
    from sketchwise.learning.methods import compact, encoder, fisher, kernel_svm, parts, sra, strokes

    compact.NetShape = partial(compact.NetShape, 8, (8, 8, 16), (0, 0, 0), 16)
    channel_nets.WIDTHS, channel_nets.FUSED = (4, 4, 8, 8, 8), 16
    picture_nets.CHANNELS, encoder.HIDDEN = (4, 4, 4), 16
    kernel_svm.WORDS, fisher.DIMENSIONS, fisher.GAUSSIANS, familiarity.KINDS_OF_SCRIBBLE = 8, 6, 4, 2
    parts.PartNetShape = partial(parts.PartNetShape, 8, 16, 1, 2, 4)
    sra.SETTINGS = replace(sra.SETTINGS, dimensions=6, atoms=8, examples=1)
    strokes.SMALL, stroke_net.BUMPS = strokes.StrokeShape(width=64, layers=1, dropout=0), (16,)


def models(backbone):
    from transformers import ResNetConfig, ResNetModel

    from sketchwise.learning.compact_net import load_network
    from sketchwise.learning.methods import compact, few_shot

    ResNetModel(ResNetConfig(embedding_size=4, hidden_sizes=[8], depths=[1], layer_type="basic")).save_pretrained(
        backbone
    )
    train = partial(sw.train, symbols(8), valid=())  # with no calibration, confidences stay clear of 0 and 1
    yield (base := train("compact", from_scratch=True, epochs=30))
    few_shot.load_model, compact.load_network = lambda: base, lambda: load_network(base)
    yield train("few-shot")
    yield train("pretrained", backbone=backbone, size=32, combine=True)
    yield train("double-channel", size=64, epochs=30)
    yield train("encoder", latent=8, epochs=150, fine_tune=True)
    yield from (sw.train(symbols(2), method, valid=()) for method in ("mkl-svm", "fv-sp"))
    yield sw.train([*drawn(16), house()], "parts", valid=(), epochs=150)
    for method in "semantic-tree", "sra":
        yield sw.train(drawn(16), method, valid=(), backbone=backbone, size=32, epochs=40)
    yield train("strokes", epochs=40)
    yield sw.train(symbols(1), "ngram-2d", valid=())
    yield train("conv-autoencoder", latent=8, epochs=200)


def main(folder):
    folder.mkdir()
    sw.write(queries(), folder / QUERIES)
    sw.write(symbols(1, seed=9)[0], folder / PICTURE)
    labelled = [
        sw.Sketch([inked(*parts, noise=1.2, seed=seed)], fields={"pieces": meant, "closed": meant in ("O", "LLLL")})
        for seed in range(4)
        for meant, parts in FIGURES.items()
    ]
    for method in "learned", "segsgeo":
        sw.tune(labelled, method).save(folder / f"{method}.json")
    shrink()
    with tempfile.TemporaryDirectory(suffix="-resnet") as backbone:
        for model in models(backbone):
            replace(model, command="", training={}).save(folder / model.method)  # they name the scratch folder
    answers = (f"{json.dumps(name)}: {json.dumps(answers_of(folder / name))}" for name in stored_in(folder))
    (folder / ANSWERS).write_text("{\n" + ",\n".join(answers) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
