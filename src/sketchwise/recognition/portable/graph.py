"""Writing an ONNX graph as ordinary arithmetic."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

FLOAT, INTEGER, BYTE = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64, onnx.TensorProto.UINT8
FLAG, TEXT = onnx.TensorProto.BOOL, onnx.TensorProto.STRING
Shape = Sequence[int | str]  # a name stands for any length


class Graph:
    """Call it with an operator's name to add a node. Inputs that are not `Value`s become constants."""

    def __init__(self, outer: Graph | None = None) -> None:
        self._numbers: Iterator[int] = outer._numbers if outer else count()  # a loop's body sees the outer names
        self._proto = onnx.GraphProto(name=self._new_name("graph"))

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, outputs: int, operator: str, *inputs: Any, **attributes: Any) -> list[Value]:
        """Add a node that has more than one output."""
        names = [self._new_name(operator) for _ in range(outputs)]
        self._proto.node.append(helper.make_node(operator, [self._name_of(one) for one in inputs], names, **attributes))
        return [Value(self, name) for name in names]

    def input(self, kind: int, shape: Shape, name: str | None = None) -> Value:
        name = name or self._new_name("input")
        self._proto.input.append(helper.make_tensor_value_info(name, kind, shape))
        return Value(self, name)

    def output(self, value: Any, kind: int, shape: Shape, name: str | None = None) -> None:
        name = name or self._new_name("output")
        self._proto.node.append(helper.make_node("Identity", [self._name_of(value)], [name]))
        self._proto.output.append(helper.make_tensor_value_info(name, kind, shape))

    def include(self, other: onnx.GraphProto, inputs: Mapping[str, Value]) -> dict[str, Value]:
        """Copy in another graph, fed with `inputs`, and return its outputs."""
        prefix = self._new_name("included") + "/"
        renamed = onnx.compose.add_prefix_graph(other, prefix)
        self._proto.node.extend(helper.make_node("Identity", [fed.name], [prefix + to]) for to, fed in inputs.items())
        self._proto.node.extend(renamed.node)
        self._proto.initializer.extend(renamed.initializer)
        return {output.name: Value(self, prefix + output.name) for output in other.output}

    def finished(self) -> onnx.GraphProto:
        return self._proto

    def _new_name(self, stem: str) -> str:
        return f"{stem}_{next(self._numbers)}"

    def _name_of(self, value: Any) -> str:
        if isinstance(value, Value):
            return value.name
        array = np.asarray(value)
        if array.dtype.kind == "f":  # runtimes for browsers and phones may be built without 64-bit floats
            array = array.astype(np.float32)
        self._proto.initializer.append(numpy_helper.from_array(array, name := self._new_name("constant")))
        return name


def _operator(name: str, reflected: bool = False) -> Any:
    return lambda one, other: one.graph(name, *((other, one) if reflected else (one, other)))


@dataclass(frozen=True)
class Value:
    """A tensor in a graph. Nothing is converted: write 2.0 beside floats, and 2 beside integers."""

    graph: Graph
    name: str

    __add__, __sub__, __mul__, __truediv__ = _operator("Add"), _operator("Sub"), _operator("Mul"), _operator("Div")
    __rsub__, __rtruediv__ = _operator("Sub", reflected=True), _operator("Div", reflected=True)
    __gt__, __lt__, __matmul__ = _operator("Greater"), _operator("Less"), _operator("MatMul")
    __and__, __or__ = _operator("And"), _operator("Or")

    def __invert__(self) -> Value:
        return self.graph("Not", self)

    def __getitem__(self, rows: Any) -> Value:
        if isinstance(rows, slice):
            return self.graph("Slice", self, [rows.start or 0], [2**62 if rows.stop is None else rows.stop], [0])
        return self.graph("Gather", self, rows)

    def to(self, kind: int) -> Value:
        return self.graph("Cast", self, to=kind)

    def reshape(self, *shape: int) -> Value:
        return self.graph("Reshape", self, shape)

    def reduce(self, how: str, *axes: int) -> Value:
        """`how` is "Sum", "Max", "Min" or "L2". With no axes, it is over all of them."""
        return self.graph(f"Reduce{how}", self, *([axes] if axes else []), keepdims=0)

    def columns(self, width: int) -> list[Value]:
        """Take the last axis apart."""
        return [self.graph("Gather", self, column, axis=-1) for column in range(width)]
