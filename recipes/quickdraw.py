"""Make the shipped recogniser: train two large teachers, and distil them into the compact network.

    python recipes/quickdraw.py DATA_FOLDER src/sketchwise/models/quickdraw

Run it again after an interruption and it goes on from its checkpoints. On several GPUs, start it with torchrun.
"""

import logging
from dataclasses import replace
from pathlib import Path

import typer

import sketchwise as sw
from sketchwise.learning.augment import Augmentation
from sketchwise.learning.backbone import BackboneNet, gentler_near_the_input
from sketchwise.learning.classifying import train_classifier
from sketchwise.learning.compact_net import CompactNet, NetShape
from sketchwise.learning.distilling import Teacher, judged, variants, with_scribbles
from sketchwise.learning.loop import Schedule
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.team import team

TRAINING_FILES = ("quickdraw-train", "quickdraw-raw-train", "parts-train")
VARIATION = Augmentation(mirror=0.25, unfinished=0.06)
log = logging.getLogger("sketchwise.recipe")


def large_cnn(sketches: sw.Sketches, options: Options) -> Teacher:
    classes, look = len(classes_of(sketches)[0]), sw.RenderSettings(size=96, pen=0.017, motion=True)
    shape = NetShape(stem=48, widths=(96, 192, 384), blocks=(1, 2, 2))
    network, facts = train_classifier(
        lambda: CompactNet(classes, shape), sketches, look, VARIATION, Schedule(33, batch=1024), options, 0.1
    )
    log.info("large CNN: %s", facts)
    return Teacher(network, look)


def tuned_encoder(sketches: sw.Sketches, backbone: str, options: Options) -> Teacher:
    classes, look = len(classes_of(sketches)[0]), sw.RenderSettings(size=160, pen=0.014, motion=True)
    schedule = Schedule(4.7, batch=384, muon_rate=0, adam_rate=2e-4, rate_scale=gentler_near_the_input)
    network, facts = train_classifier(
        lambda: BackboneNet(backbone, classes, look.channels), sketches, look, VARIATION, schedule, options, 0.05
    )
    log.info("%s: %s", backbone, facts)
    return Teacher(network, look)


def report(teachers: list[Teacher], valid: sw.Sketches, options: Options) -> None:
    for name, panel in ("large CNN", teachers[:1]), ("encoder", teachers[1:]), ("both", teachers):
        right = judged(panel, valid.ink, options).probabilities.argmax(1) == classes_of(valid)[1]
        log.info("%s: top-1 %.1f %% on the validation set", name, 100 * right.mean())


def main(
    data: Path,
    out: Path,
    backbone: str = "google/siglip-base-patch16-224",
    lessons: int = 2_300_000,
    epochs: float = 3.66,
    checkpoints: Path = Path("runs/quickdraw"),
    seed: int = 0,
) -> None:
    """DATA holds quickdraw-train, quickdraw-raw-train, parts-train and quickdraw-valid, each as .ndjson.gz."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("sketchwise").setLevel(logging.ERROR if team().rank else logging.INFO)
    sketches = sw.read(*(data / f"{name}.ndjson.gz" for name in TRAINING_FILES))
    valid = sw.read(data / "quickdraw-valid.ndjson.gz")
    options = Options(seed=seed, checkpoints=checkpoints)
    teachers = [large_cnn(sketches, options), tuned_encoder(sketches, backbone, options)]
    report(teachers, valid, options)
    taught = with_scribbles(judged(teachers, variants(sketches, lessons, seed), options), seed)
    model = sw.train(
        sketches, "compact", valid=valid, from_scratch=True, lessons=taught, epochs=epochs, seed=seed,
        checkpoints=checkpoints,
    )  # fmt: skip
    replace(model, command="python recipes/quickdraw.py data src/sketchwise/models/quickdraw").save(out, overwrite=True)


if __name__ == "__main__":
    typer.run(main)
