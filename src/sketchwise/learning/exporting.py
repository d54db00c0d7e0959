"""From a PyTorch network to ONNX, and from there to 8 bits."""

import logging
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

import sketchwise.recognition.runtime  # noqa: F401  (switches telemetry off before the exporter imports the runtime)

Inputs = Mapping[str, NDArray[Any]]


def to_onnx(
    network: nn.Module, example: Inputs, outputs: Sequence[str], free_axes: Mapping[str, Sequence[int]] | None = None
) -> bytes:
    """Export a network. `example` holds its inputs in order, with at least two entries along every free axis.

    Axis 0 of each input is free, unless `free_axes` says otherwise for it.
    """
    shapes = tuple(dict.fromkeys((free_axes or {}).get(name, [0]), torch.export.Dim.DYNAMIC) for name in example)
    with _quiet():
        program = torch.onnx.export(
            network.to(memory_format=torch.contiguous_format).eval(),  # type: ignore[call-overload]
            tuple(torch.tensor(array) for array in example.values()),
            input_names=list(example),
            output_names=list(outputs),
            dynamic_shapes=shapes,
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    graph = program.model_proto
    # The exporter notes the source path behind every node; those are the trainer's own business.
    for part in (graph.graph, *graph.graph.node, *graph.graph.value_info, *graph.graph.input, *graph.graph.output):
        del part.metadata_props[:]
    return graph.SerializeToString()


def to_int8(graph: bytes, examples: Iterable[Inputs], only: Sequence[str] = (), averaged: bool = True) -> bytes:
    """Quantise with ranges fixed from the examples, so that an answer never depends on the rest of its batch.

    `only` names the matrix products to quantise, if not the whole network. A range is the mean of the batches' ranges
    if `averaged`, and otherwise spans them all.
    """
    from onnxruntime import quantization

    batches = iter(examples)
    with tempfile.TemporaryDirectory() as scratch, _quiet():
        (source := Path(scratch, "float.onnx")).write_bytes(graph)
        quantization.quantize_static(
            source,
            target := Path(scratch, "int8.onnx"),
            SimpleNamespace(get_next=lambda: next(batches, None)),
            op_types_to_quantize=["MatMul"] if only else None,
            nodes_to_quantize=list(only),
            per_channel=True,
            reduce_range=True,  # with 7-bit weights, processors without VNNI do not overflow, and answer the same
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={
                "CalibMovingAverage": averaged,
                "OpTypesToExcludeOutputQuantization": ["MatMul" if only else "Gemm"],
            },
        )
        return target.read_bytes()


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporters log and warn about their own insides."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
