"""A Hugging Face image encoder, frozen or fine-tuned, alone or combined with the compact network."""

import hashlib
import warnings
from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from sketchwise.core.arrays import Floats
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.learning.augment import Augmentation
from sketchwise.learning.backbone import BackboneNet, gentler_near_the_input, native_size
from sketchwise.learning.classifying import train_classifier
from sketchwise.learning.dealing import Examples, sample_of
from sketchwise.learning.exporting import to_onnx
from sketchwise.learning.feature_cache import cached_features
from sketchwise.learning.fitting import Trial, calibrated, layer_of, rows_of, with_symmetries
from sketchwise.learning.inferring import inferred
from sketchwise.learning.loop import Schedule, device_of, name_of
from sketchwise.learning.methods import compact
from sketchwise.learning.options import Options, classes_of
from sketchwise.recognition.methods.network import NETWORK
from sketchwise.recognition.methods.pretrained import ENCODER
from sketchwise.recognition.model import Model

DEFAULT_BACKBONE = "google/siglip-base-patch16-224"
FINE_TUNING = Schedule(epochs=6, batch=128, muon_rate=0, adam_rate=1e-4, rate_scale=gentler_near_the_input)
LARGEST_CPU_BATCH = 32  # more would take tens of gigabytes
REGULARISATION = 8.0  # scikit-learn's C, for features scaled to a mean squared length of 1 round their centre
COMPACT_SHARE, COMPACT_SIZE = 0.4, 96  # the compact network's part in a combined vote, and its input


class _Members(NamedTuple):
    encoder: BackboneNet
    look: RenderSettings
    helper: Model | None  # the compact network, if combined
    facts: dict[str, Any]


def fit(sketches: Examples, valid: Sketches, options: Options) -> Model:
    sample = sample_of(sketches)
    encoder, look, helper, facts = members = _trained(sketches, options)
    files = {ENCODER: to_onnx(encoder, {"pixels": render(sample[:2], look)}, ["logits", "features"])}
    votes = {ENCODER: {"render": asdict(look), "share": 1 - COMPACT_SHARE * options.combine}}
    if helper:
        files[NETWORK] = helper.files[NETWORK]
        votes[NETWORK] = {"render": helper.settings["render"], "share": COMPACT_SHARE}
    model = Model("pretrained", classes_of(sample)[0], files, {"members": votes, "temperature": 1.0}, training=facts)
    return calibrated(model, valid, partial(_logits, members, options))


def trial(sketches: Sketches, options: Options) -> Trial:
    members = _trained(sketches, options)
    return Trial(partial(_logits, members, options), members.facts)


def _trained(sketches: Examples, options: Options) -> _Members:
    name, (labels, _) = options.backbone or DEFAULT_BACKBONE, classes_of(sample_of(sketches))
    torch.manual_seed(options.seed)
    encoder = BackboneNet(name, len(labels), channels=1).eval()
    size = options.size or native_size(encoder)
    look = RenderSettings(size, pen=max(0.011, 1.4 / size))
    if options.fine_tune:
        variation = Augmentation(mirror=0.5 * options.mirror, spin=float(options.rotate))
        largest = FINE_TUNING.batch if device_of(options).type == "cuda" else LARGEST_CPU_BATCH
        schedule = replace(FINE_TUNING, batch=int(np.clip(len(sketches) // 32, 8, largest)))
        encoder, facts = train_classifier(lambda: encoder, sketches, look, variation, schedule, options)
    else:
        facts = _fit_head(encoder, with_symmetries(sample_of(sketches), options), look, options)
    helper = None
    if options.combine:
        own = replace(options, method="compact", size=COMPACT_SIZE, epochs=None, from_scratch=False)
        helper = compact.fit(sketches, Sketches(), own)
        facts["compact"] = dict(helper.training)
    return _Members(encoder, look, helper, facts | {"backbone": encoder.name, "fine_tuned": options.fine_tune})


def _fit_head(encoder: BackboneNet, sketches: Sketches, look: RenderSettings, options: Options) -> dict[str, Any]:
    """Fit logistic regression to the frozen features, and make it the network's head."""
    features, computed = _frozen_features(encoder, sketches, look, options)
    centre, scale = features.mean(0), max(float(np.sqrt(features.var(0).sum())), 1e-6)
    with warnings.catch_warnings(action="ignore"):  # about many classes with few examples each
        head = LogisticRegression(C=REGULARISATION, class_weight="balanced", max_iter=200, tol=1e-5)
        head.fit((features - centre) / scale, classes_of(sketches)[1])
    weights, bias = layer_of(head)
    weights, bias = weights.T / scale, bias - centre @ weights / scale
    encoder.head.load_state_dict({"weight": torch.tensor(weights), "bias": torch.tensor(bias)})
    return {"on": name_of(device_of(options)), "cached_features": len(sketches) - computed}


def _frozen_features(
    encoder: BackboneNet, sketches: Sketches, look: RenderSettings, options: Options
) -> tuple[Floats, int]:
    digest = hashlib.sha256(repr(look).encode())
    for name, weight in encoder.state_dict().items():
        if not name.startswith("head."):
            digest.update(weight.contiguous().numpy().tobytes())

    def compute(missing: Sketches) -> Floats:
        return inferred(encoder, missing, lambda chunk: (render(chunk, look),), encoder.features, options)

    return cached_features(digest.hexdigest(), sketches, compute)


def _logits(members: _Members, options: Options, sketches: Sketches) -> Floats:
    encoder, look, helper, _ = members
    if options.fine_tune:
        features = inferred(encoder, sketches, lambda chunk: (render(chunk, look),), encoder.features, options)
    else:
        features, _ = _frozen_features(encoder, sketches, look, options)
    logits = encoder.head(torch.from_numpy(features)).detach().numpy()
    if helper is None:
        return logits
    others = rows_of(lambda chunk: helper.predictor.outputs(chunk, "logits")[0], sketches, "scoring")
    return (1 - COMPACT_SHARE) * logits + COMPACT_SHARE * others
