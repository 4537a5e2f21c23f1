"""Exports a model to ONNX, converts it with onnxconverter-common, and runs it.

On a CPU, ONNX Runtime runs most f16 ops in f32 and does not round between them, which would
measure only the rounding of the weights. So each node runs alone, and its results really have
the types that the converter gave them.
"""

import logging
import warnings

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from onnxconverter_common import float16

Values = dict[str, np.ndarray]


def _convert(module: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # One for each weight that the converter clamps.
        model = torch.onnx.export(module, inputs, verbose=False).model_proto
        return float16.convert_float_to_float16(model, keep_io_types=True)


def _run_node(model: onnx.ModelProto, node: onnx.NodeProto, values: Values) -> None:
    """Runs the node as a model of its own, and adds its results to `values`."""
    feeds = {name: values[name] for name in node.input if name}
    results = [name for name in node.output if name]
    graph = helper.make_graph(
        [node],
        "node",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in feeds.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in results],
    )
    alone = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3  # Errors only.
    session = onnxruntime.InferenceSession(alone.SerializeToString(), options)
    values.update(zip(results, session.run(results, feeds), strict=True))


def _run_graph(model: onnx.ModelProto, values: Values) -> None:
    # The converter appends its casts, so the nodes are not in order.
    waiting = list(model.graph.node)
    while waiting:
        ready = next(
            index
            for index, node in enumerate(waiting)
            if all(name in values for name in node.input if name)
        )
        _run_node(model, waiting.pop(ready), values)


def _multiply_adds(node: onnx.NodeProto, values: Values) -> int:
    if node.op_type not in ("Conv", "Gemm", "MatMul"):
        return 0
    data, weights, result = values[node.input[0]], values[node.input[1]], values[node.output[0]]
    if node.op_type == "Conv":
        return result.size * weights[0].size
    if node.op_type == "MatMul":
        return result.size * data.shape[-1]
    # Gemm may transpose its data, so the summed axis is the one that the result's rows are not.
    return result.size * (data.size // len(result))


def _is_float_cast(node: onnx.NodeProto, values: Values) -> bool:
    if node.op_type != "Cast":
        return False
    source, result = values[node.input[0]].dtype, values[node.output[0]].dtype
    return source != result and source.kind == result.kind == "f"


def run(
    module: torch.nn.Module, inputs: tuple[torch.Tensor, ...], precision: str
) -> tuple[np.ndarray, float, int]:
    """The output, the narrow share of the multiply-adds, and the number of casts."""
    assert precision == "f16", "the converter has no other type"
    model = _convert(module, inputs)
    graph = model.graph
    values = {weight.name: numpy_helper.to_array(weight) for weight in graph.initializer}
    values.update((info.name, x.numpy()) for info, x in zip(graph.input, inputs, strict=True))
    _run_graph(model, values)
    total = narrow = casts = 0
    for node in graph.node:
        count = _multiply_adds(node, values)
        total += count
        if count and values[node.input[0]].dtype == np.float16:
            narrow += count
        if _is_float_cast(node, values):
            casts += 1
    return values[graph.output[0].name], narrow / total, casts
