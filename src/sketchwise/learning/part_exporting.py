"""The part network as ONNX, with the matrices of its blocks in 8 bits.

For a lone sketch the time goes on fetching weights from memory, and this makes them a quarter of the size.
"""

import numpy as np
import onnx

from sketchwise.learning.exporting import to_int8, to_onnx
from sketchwise.learning.part_labels import Labelled
from sketchwise.learning.part_net import PartNet
from sketchwise.recognition.methods.parts import SETTINGS as NAMING
from sketchwise.recognition.stretches import COLUMNS, StretchSettings, stretches_of

EXAMPLES = 400  # sketches from which the ranges of the values are taken
LEAST_WEIGHTS = 10_000  # a smaller matrix is not worth the two conversions


def exported(network: PartNet) -> bytes:
    example = {"rows": np.zeros((2, 7, COLUMNS), np.float32), "owners": np.zeros((2, 7), np.float32)}
    return to_onnx(network, example, ["leaves", "votes"], dict.fromkeys(example, (0, 1)))


def shrunk(graph: bytes, data: Labelled, cutting: StretchSettings) -> bytes:
    """Quantise with fixed ranges. Attention stays exact, as do the first two layers, which read coordinates."""
    model = onnx.load_model_from_string(graph)
    large = {weights.name for weights in model.graph.initializer if np.prod(weights.dims) >= LEAST_WEIGHTS}
    products = [node.name for node in model.graph.node if node.op_type == "MatMul" and node.input[1] in large]
    examples = []
    for at in np.random.default_rng(0).permutation(len(data.ink))[:EXAMPLES]:
        rows = stretches_of(data.ink.span(at, at + 1), np.array([data.ordered[at]]), cutting).rows
        rows = rows[None, : NAMING.most_stretches]
        examples.append({"rows": rows, "owners": np.zeros(rows.shape[:2], np.float32)})
    return to_int8(graph, examples, only=products[2:], averaged=False)
