"""Writes the model, a ModernBERT encoder, as an ONNX graph with 8-bit weights.

It takes one text's token embeddings, and gives the state of its first token.
"""

from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from workspace_embedder.model import GLOBAL_EVERY, HEAD_WIDTH, HEADS, LAYERS, ROTARY_BASES, WIDTH
from workspace_embedder.weights import Weights

_RUNTIME_OPERATORS = "com.microsoft"
_BLOCK = 128
# Not 127: processors without VNNI add two products in 16 bits, which would overflow.
_LARGEST_SAFE_WEIGHT = 64
_INT8_ARITHMETIC = 4


def build(weights: Weights) -> ModelProto:
    graph = _Graph(weights)
    state = graph.normalised("tokens", "embeddings.norm")
    for layer in range(LAYERS):
        name = f"layers.{layer}"
        given = graph.normalised(state, f"{name}.attn_norm") if layer else state
        state = graph.node("Add", state, graph.attention(given, name, "local" if layer % GLOBAL_EVERY else "global"))
        if layer == LAYERS - 1:
            state = graph.node("Gather", state, graph.constant(np.array([0], np.int64)))
        state = graph.node("Add", state, graph.feed_forward(graph.normalised(state, f"{name}.mlp_norm"), name))
    return graph.finished(graph.normalised(state, "final_norm"))


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, values: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        result = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def normalised(self, value: str, name: str) -> str:
        scale = self.constant(self._weights.whole(f"{name}.weight"))
        return self.node("LayerNormalization", value, scale, epsilon=1e-5)

    def attention(self, value: str, name: str, reach: str) -> str:
        queries, keys, values = map(self._by_head, self._split(self._linear(value, f"{name}.attn.Wqkv"), 3))
        queries = self.node("Mul", self._rotated(queries, reach), self.constant(np.float32(HEAD_WIDTH**-0.5)))
        scores = self.node("MatMul", queries, self.node("Transpose", self._rotated(keys, reach), perm=[0, 2, 1]))
        if reach == "local":
            scores = self.node("Add", scores, "local_mask")
        mixed = self.node("MatMul", self.node("Softmax", scores, axis=-1), values)
        joined = self._reshaped(self.node("Transpose", mixed, perm=[1, 0, 2]), -1, WIDTH)
        return self._linear(joined, f"{name}.attn.Wo")

    def feed_forward(self, value: str, name: str) -> str:
        signal, gate = self._split(self._linear(value, f"{name}.mlp.Wi"), 2)
        activated = self.node("Mul", signal, self.node("Sigmoid", signal))
        return self._linear_in_blocks(self.node("Mul", activated, gate), f"{name}.mlp.Wo")

    def finished(self, result: str) -> ModelProto:
        shapes: dict[str, list[str | int]] = {"tokens": ["length", WIDTH], "local_mask": ["length", "length"]}
        shapes |= {f"{reach}_{wave}": ["length", HEAD_WIDTH] for reach in ROTARY_BASES for wave in ("cos", "sin")}
        inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, [1, WIDTH])
        graph = helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9)

    def _split(self, value: str, count: int) -> list[str]:
        parts = [f"value{len(self._nodes)}.{part}" for part in range(count)]
        self._nodes.append(helper.make_node("Split", [value], parts, axis=-1))
        return parts

    def _reshaped(self, value: str, *shape: int) -> str:
        return self.node("Reshape", value, self.constant(np.array(shape, np.int64)))

    def _by_head(self, value: str) -> str:
        return self.node("Transpose", self._reshaped(value, -1, HEADS, HEAD_WIDTH), perm=[1, 0, 2])

    def _rotated(self, value: str, reach: str) -> str:
        first, second = self._split(value, 2)
        turned = self.node("Concat", self.node("Neg", second), first, axis=-1)
        return self.node("Add", self.node("Mul", value, f"{reach}_cos"), self.node("Mul", turned, f"{reach}_sin"))

    def _linear(self, value: str, name: str) -> str:
        matrix = self._weights.whole(f"{name}.weight").T
        scales = _scales(np.abs(matrix).max(axis=0), _LARGEST_SAFE_WEIGHT)
        rounded = self.constant(np.round(matrix / scales).astype(np.int8))
        return self.node("DynamicQuantizeMatMul", value, rounded, self.constant(scales), domain=_RUNTIME_OPERATORS)

    def _linear_in_blocks(self, value: str, name: str) -> str:
        """For an input with a few huge values, which would leave no precision for the rest under one scale."""
        matrix = self._weights.whole(f"{name}.weight")
        outputs, inputs = matrix.shape
        blocks = matrix.reshape(outputs, -1, _BLOCK)
        scales = _scales(np.abs(blocks).max(axis=2, keepdims=True), 127)
        rounded = self.constant((np.round(blocks / scales) + 128).astype(np.uint8))
        form = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": _INT8_ARITHMETIC}
        return self.node(
            "MatMulNBits", value, rounded, self.constant(scales.ravel()), domain=_RUNTIME_OPERATORS, **form
        )


def _scales(largest: Any, steps: int) -> Any:
    return (np.maximum(largest, 1e-9) / steps).astype(np.float32)
