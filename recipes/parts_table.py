"""Compare recognition through parts with recognition of the whole, as the examples of each class grow.

    python recipes/parts_table.py DATA_FOLDER

Every network in a column, the one that divides the test sketches too, learns from that column's examples alone.
The rows share those networks, so that they differ only in what is being compared.
"""

import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import sketchwise as sw
from sketchwise.core.arrays import Floats
from sketchwise.learning import part_cnn
from sketchwise.learning.methods import semantic_tree, sra
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.splitting import ranks_within
from sketchwise.recognition.methods.semantic_tree import Fusion, scores_of
from sketchwise.recognition.methods.sra import Coder
from sketchwise.recognition.part_features import Seen

FUSIONS = {
    "parts by plain vote": Fusion(vote=True),
    "semantic tree without context": Fusion(place=0, neighbours=0),
    "semantic tree with context": Fusion(),
}


def uncoded(coder: Coder, seen: Seen) -> Floats:
    parts = np.add.reduceat(coder.reduced(seen.features), seen.starts[:-1]) / np.diff(seen.starts)[:, None]
    return np.hstack([coder.reduced(seen.wholes), parts])


def column(examples: sw.Sketches, test: sw.Sketches, options: Options, shown: int | None) -> dict[str, Any]:
    """Return each row's top-1 accuracy in percent, and the facts of the training."""
    labels, classes = classes_of(examples)
    studied = part_cnn.study(examples, options, shown)
    look = sw.RenderSettings(**studied.base.settings["render"])
    # The baseline is shown as many pictures as the other CNN, which sees the parts too.
    pictures = studied.base.training["cnn"]["epochs"] * studied.base.training["cnn"]["examples"]
    as_long = replace(studied.options, epochs=pictures / len(examples))
    whole, facts = part_cnn.retrained(examples.ink, np.eye(len(labels))[classes], look, as_long)
    scores = {"whole-sketch CNN": part_cnn.outputs_of(whole, test.ink, look, options)[0]}
    learnt, tested = studied.seen(), studied.predicted(test, wholes=True)
    tree = semantic_tree.grown(studied.parts, classes, [len(names) for names in studied.tree.values()])
    scores |= {name: scores_of(tree, tested, fusion) for name, fusion in FUSIONS.items()}
    for name, at_random in ("sparse coding from a random dictionary", True), ("SRA", False):
        coder, _ = sra.learnt_coder(learnt, studied.parts.leaves, at_random, options.seed)
        weights, biases = sra.classifier_on(coder.codes(learnt), classes)
        scores[name] = coder.codes(tested) @ weights + biases
    # The control: the same features and classifier, with no dictionary between them.
    weights, biases = sra.classifier_on(uncoded(coder, learnt), classes)
    scores["SRA's features without coding"] = uncoded(coder, tested) @ weights + biases
    truth = classes_of(test, labels)[1]
    top1 = {name: round(100 * float(np.mean(found.argmax(1) == truth)), 2) for name, found in scores.items()}
    return {"top1": top1, "training": {**studied.base.training, "whole": facts}}


def main(
    data: Path,
    per_class: Annotated[str, typer.Option(help="The columns.")] = "5,20,100,all",
    minutes: Annotated[float | None, typer.Option(help="The most that one network may train for.")] = None,
    shown: Annotated[int | None, typer.Option(help="Show each network this many drawings, repeats included.")] = None,
    size: Annotated[int | None, typer.Option(help="Of the CNNs' pictures, in pixels.")] = None,
    backbone: str = part_cnn.BACKBONE,
    seed: int = 0,
) -> None:
    """DATA holds parts-train and parts-test, each as .ndjson.gz. Each column is printed as a line of JSON."""
    logging.basicConfig(format="%(message)s")
    train, test = (sw.read(data / f"parts-{name}.ndjson.gz") for name in ("train", "test"))
    ranks = ranks_within(classes_of(train)[1], np.random.default_rng(seed).permutation(len(train)))
    options = Options(
        "sra", seed, size=size, backbone=backbone, minutes=minutes and 2 * minutes
    )  # `study` fits two networks
    for count in per_class.split(","):
        examples = train if count == "all" else train[ranks < int(count)]
        print(json.dumps({"per_class": count, "seed": seed, **column(examples, test, options, shown)}), flush=True)


if __name__ == "__main__":
    typer.run(main)
