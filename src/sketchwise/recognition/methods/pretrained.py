"""A pretrained image encoder with a new head, alone or voting with a compact network."""

import numpy as np

from sketchwise.core.arrays import Floats
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.recognition.methods.network import NETWORK
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, softmax
from sketchwise.recognition.runtime import Network

ENCODER = "encoder.onnx"
AT_ONCE = 4  # sketches a call; a large encoder's activations take tens of megabytes each


class PretrainedClassifier:
    def __init__(self, model: Model) -> None:
        self._members = [
            (Network(model.files[name]), RenderSettings(**member["render"]), float(member["share"]))
            for name in (ENCODER, NETWORK)
            if (member := model.settings["members"].get(name))
        ]
        self._temperature = float(model.settings["temperature"])

    def logits(self, sketches: Sketches) -> Floats:
        return np.concatenate([self._vote(chunk) for chunk in sketches.batches(AT_ONCE)])

    def __call__(self, sketches: Sketches) -> Prediction:
        return Prediction(softmax(self.logits(sketches) / self._temperature))

    def _vote(self, sketches: Sketches) -> Floats:
        votes = [share * network("logits", pixels=render(sketches, look))[0] for network, look, share in self._members]
        return np.sum(votes, axis=0)


load = PretrainedClassifier
