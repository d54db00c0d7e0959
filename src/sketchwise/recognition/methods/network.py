"""Any model that is one network from rendered pixels to scores."""

from sketchwise.core.arrays import Floats
from sketchwise.core.sketches import Sketches
from sketchwise.imaging.render import RenderSettings, render
from sketchwise.recognition.familiarity import CENTRES, Centres, described
from sketchwise.recognition.model import Model
from sketchwise.recognition.prediction import Prediction, softmax
from sketchwise.recognition.runtime import Network

NETWORK = "network.onnx"


class NetworkClassifier:
    def __init__(self, model: Model) -> None:
        self._network = Network(model.files[NETWORK])
        self._render = RenderSettings(**model.settings["render"])
        self._temperature = float(model.settings["temperature"])
        self._centres = Centres(**model.arrays(CENTRES)) if CENTRES in model.files else None

    def outputs(self, sketches: Sketches, *names: str) -> list[Floats]:
        """Return the network's named outputs. The compact network has "logits", "features" and "middle"."""
        return self._network(*names, pixels=render(sketches, self._render))

    def vectors(self, sketches: Sketches) -> Floats:
        """Return a compact network's features as a taught model sees them."""
        return described(*self.outputs(sketches, "features", "middle"))

    def __call__(self, sketches: Sketches) -> Prediction:
        if self._centres is None:
            return Prediction(softmax(self.outputs(sketches, "logits")[0] / self._temperature))
        logits, features, middle = self.outputs(sketches, "logits", "features", "middle")
        logits = self._scores(logits, vectors := described(features, middle))
        return Prediction(softmax(logits / self._temperature), self._centres.unfamiliar(vectors, logits.argmax(1)))

    def _scores(self, logits: Floats, vectors: Floats) -> Floats:
        return logits


load = NetworkClassifier
