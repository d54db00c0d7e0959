"""The compact network, trained from scratch or fine-tuned from the shipped one."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from torch import nn

from sketchwise.core.arrays import Floats
from sketchwise.core.sketches import Sketches
from sketchwise.core.threads import in_threads
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.learning.augment import Augmentation
from sketchwise.learning.calibration import best_temperature
from sketchwise.learning.classifying import train_classifier
from sketchwise.learning.compact_net import WEIGHTS, CompactNet, NetShape, load_network, packed_weights
from sketchwise.learning.dealing import Examples, sample_of
from sketchwise.learning.exporting import to_int8, to_onnx
from sketchwise.learning.familiarity import centres_of, class_files, sums_by_class
from sketchwise.learning.fitting import rows_of
from sketchwise.learning.loop import Schedule
from sketchwise.learning.options import Options, classes_of
from sketchwise.learning.splitting import sample_of_each
from sketchwise.learning.streamlining import streamlined
from sketchwise.learning.tapping import with_cells
from sketchwise.recognition.classify import CHUNK
from sketchwise.recognition.embedding import unit_length
from sketchwise.recognition.methods.network import NETWORK
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import softmax
from sketchwise.recognition.runtime import Network

FROM_SCRATCH = Schedule(epochs=30, batch=512)
FROM_SCRATCH_SEES = 100_000_000  # sketches in all, or about
FINE_TUNING = Schedule(epochs=25, batch=256, muon_rate=0.007)
FINE_TUNING_SEES = 1_000_000  # sketches in all, or about; a large set needs fewer passes
FROM_LESSONS = Schedule(epochs=5, batch=1024)
# Lessons are varied already, and any more than a nudge would change what their teachers would have said.
NUDGE = Augmentation(turn=2.5, stretch=0.04, shear=0.03, warp=0.006, shift=0.002, drop=0)
CENTRES_FROM = 2000  # sketches
INT8_MAY_COST = 0.003  # of top-1 accuracy


def fit(sketches: Examples, valid: Sketches, options: Options) -> Model:
    labels, _ = classes_of(sample := sample_of(sketches))
    look = RenderSettings(size=options.size or 64, motion=True)
    variation = Augmentation(mirror=0.5 * options.mirror, spin=float(options.rotate), unfinished=0.05)
    schedule = FROM_SCRATCH if options.from_scratch else FINE_TUNING
    if options.lessons:
        variation, schedule = NUDGE, FROM_LESSONS
    elif options.from_scratch:  # a small set still needs enough steps
        epochs = float(np.clip(FROM_SCRATCH_SEES / len(sketches), 2, schedule.epochs))
        schedule = replace(schedule, epochs=epochs, batch=int(np.clip(len(sketches) // 16, 16, schedule.batch)))
    else:
        epochs = float(np.clip(FINE_TUNING_SEES / len(sketches), 2, schedule.epochs))
        schedule = replace(schedule, epochs=epochs, batch=int(np.clip(len(sketches) // 32, 16, schedule.batch)))
        look = replace(look, pen=look.pen * 64 / look.size)  # as many pixels wide as the network is used to

    def build() -> CompactNet:
        if options.from_scratch:
            return CompactNet(len(labels), NetShape())
        network = load_network()
        network.head = nn.Linear(network.head.in_features, len(labels))
        nn.init.zeros_(network.head.weight)
        return network

    network, facts = train_classifier(build, sketches, look, variation, schedule, options)
    model = package(network, sample, valid, look, facts)
    return model if options.lessons else _with_centres(model, sample, valid, options.seed)


def _with_centres(model: Model, sketches: Sketches, valid: Sketches, seed: int) -> Model:
    """Add what the model needs to tell ink that is unlike any class, and each class's typical example."""
    describe, classes = model.predictor.vectors, classes_of(sketches)[1]
    chosen = sample_of_each(classes, max(CENTRES_FROM, 16 * len(model.labels)), seed)
    vectors = rows_of(describe, sketches[chosen], "finding the classes' centres")
    means, likeness = unit_length(sums_by_class(vectors, classes[chosen], len(model.labels))), np.empty(0)
    if len(valid):
        likeness = rows_of(
            lambda chunk: (describe(chunk) * means[classes_of(chunk, model.labels)[1]]).sum(1), valid, "scoring"
        )
    files = class_files(centres_of(means, likeness, describe), sketches[chosen], classes[chosen], vectors)
    return replace(model, files={**model.files, **files})


def package(
    network: CompactNet, sketches: Sketches, valid: Sketches, look: RenderSettings, facts: dict[str, Any]
) -> Model:
    """Export a trained network, in 8 bits if that costs next to nothing, and calibrate it on `valid`."""
    labels, _ = classes_of(sketches)
    sample = sketches[np.random.default_rng(0).permutation(len(sketches))[:1024]]
    examples = [{"pixels": render(chunk, look)} for chunk in sample.batches(CHUNK)]
    exact = to_onnx(network, examples[0], ["logits", "features", "middle"])
    small = to_int8(exact, examples)
    exact_logits, small_logits = (_logits(graph, valid or sample, look) for graph in (exact, small))
    # The accuracy that the exact network expects to lose; far steadier than counting a few changed answers.
    beliefs = softmax(exact_logits)
    cost = np.mean(beliefs.max(1) - beliefs[np.arange(len(beliefs)), small_logits.argmax(1)])
    graph, logits = (small, small_logits) if cost < INT8_MAY_COST else (exact, exact_logits)
    temperature = best_temperature(logits, classes_of(valid, labels)[1]) if valid else 1.0
    settings = {"render": asdict(look), "temperature": temperature, "shape": asdict(network.shape)}
    files = {
        NETWORK: streamlined(with_cells(graph)) if graph is small else with_cells(graph),
        WEIGHTS: packed_weights(network),
    }
    return Model("compact", labels, files, settings, training=facts | {"int8": graph is small})


def _logits(graph: bytes, sketches: Sketches, look: RenderSettings) -> Floats:
    network = Network(graph)
    chunks = list(sketches.batches(CHUNK))
    return np.concatenate(in_threads(lambda chunk: network("logits", pixels=render(chunk, look))[0], chunks))
