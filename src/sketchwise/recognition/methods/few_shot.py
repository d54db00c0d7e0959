"""One linear layer on the features of a frozen compact network."""

from sketchwise.core.arrays import Floats
from sketchwise.recognition.methods.network import NetworkClassifier
from sketchwise.recognition.model import Model

HEAD = "head.npz"


class FewShotClassifier(NetworkClassifier):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        head = model.arrays(HEAD)
        self._weights, self._bias = head["weights"].astype(float), head["bias"]

    def _scores(self, logits: Floats, vectors: Floats) -> Floats:
        # In float32 the sums would round differently for each number of threads, and so on a cluster.
        return (vectors @ self._weights + self._bias).astype(vectors.dtype)


load = FewShotClassifier
