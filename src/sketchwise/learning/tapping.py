"""Letting `explain` see a network's last feature map, from which its scores are a plain sum."""

import onnx

from sketchwise.recognition.evidence import CELLS


def with_cells(graph: bytes) -> bytes:
    """Add the input of the last mean pool as one more output. Done after quantising, it changes no answer."""
    model = onnx.load_model_from_string(graph)
    pool = [node for node in model.graph.node if node.op_type == "ReduceMean"][-1]
    model.graph.node.append(onnx.helper.make_node("Transpose", pool.input[:1], [CELLS], perm=(0, 2, 3, 1)))
    model.graph.output.append(onnx.helper.make_tensor_value_info(CELLS, onnx.TensorProto.FLOAT, [None] * 4))
    return model.SerializeToString()
