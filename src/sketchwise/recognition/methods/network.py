"""Any model that is one network from rendered pixels to scores."""

from sketchwise.core.arrays import Floats
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, softmax
from sketchwise.recognition.runtime import Network

NETWORK = "network.onnx"


class NetworkClassifier:
    def __init__(self, model: Model) -> None:
        self._network = Network(model.files[NETWORK])
        self._render = RenderSettings(**model.settings["render"])
        self._temperature = float(model.settings["temperature"])

    def outputs(self, sketches: Sketches, *names: str) -> list[Floats]:
        """Return the network's named outputs. The compact network has "logits", "features" and "middle"."""
        return self._network(*names, pixels=render(sketches, self._render))

    def __call__(self, sketches: Sketches) -> Prediction:
        (logits,) = self.outputs(sketches, "logits")
        return Prediction(softmax(logits / self._temperature))


load = NetworkClassifier
