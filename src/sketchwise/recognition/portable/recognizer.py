"""The whole of `recognize` as one graph: the renderer, the network, a taught layer, and the tests for `unsure`."""

import json
from importlib.metadata import version

import numpy as np
import onnx

from sketchwise.imaging.render import RenderSettings
from sketchwise.recognition.familiarity import CELLS, CENTRES, Centres
from sketchwise.recognition.methods.few_shot import HEAD
from sketchwise.recognition.methods.network import NETWORK
from sketchwise.recognition.model import Model
from sketchwise.recognition.portable.graph import FLAG, FLOAT, TEXT, Graph, Value
from sketchwise.recognition.portable.rendering import rendered
from sketchwise.recognition.prediction import SURE_FROM

FORMAT_VERSION = 1  # of the inputs, outputs and metadata
ABOUT = (
    "Names a free-hand sketch. `points` has a row of x, y and stroke number for each pen point, in the order drawn, at "
    "any scale, with y pointing down. `probabilities` is in the order of `labels`."
)


def recognizer(model: Model) -> bytes:
    """Return the content of the ONNX file for a few-shot or compact model."""
    network, graph = onnx.load_from_string(model.files[NETWORK]), Graph()
    points, usable = _checked(graph.input(FLOAT, ["count", 3], "points"))
    scores, vector = _scores(model, network, rendered(points, RenderSettings(**model.settings["render"])))
    probabilities = graph("Softmax", scores / float(model.settings["temperature"])) * usable.to(FLOAT)
    unsure = probabilities.reduce("Max") < SURE_FROM
    if vector:
        unsure |= _unfamiliar(Centres(**model.arrays(CENTRES)), vector, graph("ArgMax", scores, keepdims=0))

    graph.output(probabilities, FLOAT, [len(model.labels)], "probabilities")
    graph.output(unsure.reshape(1), FLAG, [1], "unsure")
    # An output as well as metadata, which onnxruntime-web cannot read.
    graph.output(np.array(model.labels, object), TEXT, [len(model.labels)], "labels")
    whole = onnx.helper.make_model(
        graph.finished(),
        ir_version=network.ir_version,
        opset_imports=network.opset_import,
        producer_name="sketchwise",
        producer_version=version("sketchwise"),
        doc_string=ABOUT,
    )
    notes = {"format": str(FORMAT_VERSION), "labels": json.dumps(model.labels), "model": model.hash}
    onnx.helper.set_model_props(whole, notes)
    return whole.SerializeToString()


def _checked(points: Value) -> tuple[Value, Value]:
    """Return the points and True. A graph cannot raise, so no points, or a NaN or infinity, give a dot and False."""
    graph = points.graph
    count = graph("Shape", points, end=1)
    usable = (count > 0) & graph("Equal", (points * 0.0).reduce("Sum"), 0.0)
    padded = graph("Concat", np.zeros((1, 3)), points, axis=0)
    return graph("Slice", padded, graph("Where", usable, 1, 0), graph("Where", usable, count + 1, 1), [0]), usable


def _scores(model: Model, network: onnx.ModelProto, pixels: Value) -> tuple[Value, Value | None]:
    """Return a score for each label and, for a taught model, the sketch's `familiarity.described` vector."""
    taught, has_head = CENTRES in model.files, model.method == "few-shot"
    wanted = ["features", "middle"] * taught + ["logits"] * (not has_head)
    needed = onnx.utils.Extractor(network).extract_model(["pixels"], wanted).graph
    outputs, vector = pixels.graph.include(needed, {"pixels": pixels}), None
    if taught:
        side = needed.output[1].type.tensor_type.shape.dim[1].dim_value
        vector = _described(outputs["features"], outputs["middle"], side)
    if vector and has_head:
        head = model.arrays(HEAD)
        return vector @ head["weights"] + head["bias"], vector
    return outputs["logits"][0], vector


def _described(features: Value, middle: Value, side: int) -> Value:
    graph, step = features.graph, side // CELLS
    first = (side - CELLS * step) // 2
    kept = graph("Slice", middle, [first] * 2, [first + CELLS * step] * 2, [1, 2])
    cells = kept.reshape(CELLS, step, CELLS, step, -1).reduce("Sum", 1, 3)
    roots = [graph("Sqrt", graph("Max", part.reshape(-1), 0.0)) for part in (features, cells)]
    return graph("Concat", *(root / graph("Max", root.reduce("L2"), 1e-12) for root in roots), axis=0) * 0.5**0.5


def _unfamiliar(centres: Centres, vector: Value, best: Value) -> Value:
    graph = vector.graph
    likeness = (vector * graph("Gather", centres.classes, best)).reduce("Sum")
    return likeness < graph("Max", (vector @ centres.scribbles.T).reduce("Max"), centres.least_likeness.item())
