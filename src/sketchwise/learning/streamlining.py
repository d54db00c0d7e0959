"""Rewriting the 8-bit compact network so that its time goes to arithmetic. The sums that it makes stay the same."""

import numpy as np
import onnx
from onnx.helper import make_node
from onnx.numpy_helper import from_array, to_array

CHANNELS_FIRST, CHANNELS_LAST = (0, 3, 1, 2), (0, 2, 3, 1)  # ONNX Runtime cancels these against its own transposes


def streamlined(graph: bytes) -> bytes:
    """Take what `to_int8` made of a `CompactNet`, after `with_cells`."""
    model = onnx.load_model_from_string(graph)
    _pair_stem(model.graph)
    _pool_bytes(model.graph)
    outputs = [output.name for output in model.graph.output]
    return onnx.utils.Extractor(model).extract_model(["pixels"], outputs).SerializeToString()  # drops unused nodes


def _pair_stem(graph: onnx.GraphProto) -> None:
    """Give the stem the pixels as the bytes that they are, two side by side as one, and make two outputs as one.

    The 8-bit kernels are slow on 4 channels in and 32 out. With channels last, pairing moves no data.
    """
    stored, makers = {array.name: array for array in graph.initializer}, {node.output[0]: node for node in graph.node}
    stem = next(node for node in graph.node if node.op_type == "Conv")
    if len(stem.input) < 3:  # a bias of zeros is left out
        return
    pixels, weights, bias = (makers[name] for name in stem.input)
    _, side, _, channels = (axis.dim_value for axis in graph.input[0].type.tensor_type.shape.dim)
    if side % 4 or not np.isclose(255 * to_array(stored[pixels.input[1]]), 1):
        return
    # Two neighbouring outputs of a 5 by 5 kernel with a stride of 2 lie within 8 columns, or 4 pairs.
    kernel = to_array(stored[weights.input[0]])
    both = np.concatenate([np.pad(kernel, [(0, 0)] * 3 + [(shift, 3 - shift)]) for shift in (0, 2)])
    paired = both.reshape(len(both), channels, 5, 4, 2).transpose(0, 4, 1, 2, 3).reshape(len(both), -1, 5, 4)
    changed = {name: np.tile(to_array(stored[name]), 2) for name in (*weights.input[1:], *bias.input)}
    for name, array in (changed | {weights.input[0]: paired}).items():
        stored[name].CopyFrom(from_array(array, name))
    for stale in [value for value in graph.value_info if value.name in (*stem.input, *weights.input, *bias.input)]:
        graph.value_info.remove(stale)
    shapes = {"in_pairs": (-1, side, side // 2, 2 * channels), "singly": (-1, side // 2, side // 2, len(kernel))}
    graph.initializer.extend(from_array(np.array(shape, np.int64), name) for name, shape in shapes.items())
    rounding = _user_of(graph, stem)
    nodes = [
        make_node("Reshape", ["pixels", "in_pairs"], ["pairs"]),
        make_node("Transpose", ["pairs"], ["pair_planes"], perm=CHANNELS_FIRST),
        make_node("DequantizeLinear", ["pair_planes", *pixels.input[1:]], ["pair_floats"]),
        make_node("Conv", ["pair_floats", *stem.input[1:]], ["stem_floats"], strides=(2, 2), pads=(2, 1, 2, 1)),
        make_node("QuantizeLinear", ["stem_floats", *rounding.input[1:]], ["stem_planes"]),
        make_node("Transpose", ["stem_planes"], ["stem_pairs"], perm=CHANNELS_LAST),
        make_node("Reshape", ["stem_pairs", "singly"], ["stem_singles"]),
        make_node("Transpose", ["stem_singles"], rounding.output, perm=CHANNELS_FIRST),
    ]
    _replace(graph, rounding, nodes)


def _pool_bytes(graph: onnx.GraphProto) -> None:
    """Take the last mean with the one operator that has an 8-bit kernel."""
    mean = [node for node in graph.node if node.op_type == "ReduceMean"][-1]
    rounding = _user_of(graph, mean)
    nodes = [
        make_node("GlobalAveragePool", mean.input[:1], ["mean_floats"]),
        make_node("QuantizeLinear", ["mean_floats", *rounding.input[1:]], ["mean_bytes"]),
        make_node("Flatten", ["mean_bytes"], rounding.output),
    ]
    _replace(graph, rounding, nodes)


def _user_of(graph: onnx.GraphProto, node: onnx.NodeProto) -> onnx.NodeProto:
    return next(other for other in graph.node if node.output[0] in other.input)


def _replace(graph: onnx.GraphProto, old: onnx.NodeProto, new: list[onnx.NodeProto]) -> None:
    at = list(graph.node).index(old)
    del graph.node[at]
    for node in reversed(new):
        graph.node.insert(at, node)
