"""Running ONNX networks. No other module imports ONNX Runtime first, so its telemetry is always off."""

import os
from typing import Any

from numpy.typing import NDArray

from sketchwise.core.errors import ModelError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument

__all__ = ["Network", "onnxruntime"]


class Network:
    """A network that many threads may call at once. Threads over chunks of a batch beat threads within a layer."""

    def __init__(self, graph: bytes, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as fault:  # its errors share no base class
            raise ModelError(f"the model's network cannot be loaded: {fault}") from None

    def __call__(self, *outputs: str, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        """Return the named outputs, or all of them."""
        try:
            return self._session.run(list(outputs) or None, inputs)
        except InvalidArgument as fault:
            raise ModelError(f"the model's settings do not fit its network: {' '.join(str(fault).split())}") from None
