"""Writes a convolutional network as relay ops, with its batch norms intact.

The network is traced without decompositions, and _RULES has a rule for each ATen op that relay can
express. A rule takes `a`, the op's arguments under their names in its ATen schema, and the shape
of its result. So the rule for `aten.softmax(self, dim)` reads `a.self` and `a.dim`. Tensors among
the arguments are already MLIR values.

A dynamic size is refused where precast-relay-to-tosa, and so precast-run, needs a static one.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from types import SimpleNamespace as Args
from typing import Any

import torch
from torch.fx import Node
from torch_mlir import ir

from .._errors import Error
from .dynamic import is_dynamic
from .examples import Dynamic, read_example
from .graph import Capture, capture
from .promises import Ranges, promise
from .relay_builder import (
    DYNAMIC,
    Unsupported,
    binary,
    build,
    clamp,
    reshape,
    shape_of,
    splat,
    tensor_type,
    unary,
    weight,
)

aten = torch.ops.aten
Shape = list[int]


def _pair(values: Sequence[int]) -> list[int]:
    """Height and width. PyTorch lets one value stand for both."""
    return [values[0], values[-1]]


def _require_nchw(x: ir.Value) -> None:
    if len(shape_of(x)) != 4:
        raise Unsupported("its input is not of rank 4")


def _require_static(x: ir.Value, axes: Iterable[int]) -> None:
    if any(shape_of(x)[axis] == DYNAMIC for axis in axes):
        raise Unsupported("it works along a dynamic axis")


def _add_bias(x: ir.Value, bias: ir.Value | None) -> ir.Value:
    return x if bias is None else build("bias_add", [x, bias], shape_of(x), axis=1)


def _padding(a: Args) -> list[int]:
    """Top, left, bottom, right."""
    if a.padding == "valid":
        return [0] * 4
    if a.padding != "same":
        return _pair(a.padding) * 2
    kernel = shape_of(a.weight)[2:]
    totals = [step * (size - 1) for step, size in zip(_pair(a.dilation), kernel, strict=True)]
    before = [total // 2 for total in totals]
    after = [total - total // 2 for total in totals]
    return before + after


def _convolution(name: str, a: Args, shape: Shape, **attrs: Any) -> ir.Value:
    _require_nchw(a.input)
    _require_static(a.weight, range(4))
    if name == "conv2d_transpose" or _pair(a.stride) != [1, 1]:
        _require_static(a.input, (2, 3))
    result = build(
        name,
        [a.input, a.weight],
        shape,
        strides=_pair(a.stride),
        padding=_padding(a),
        dilation=_pair(a.dilation),
        groups=a.groups,
        data_layout="NCHW",
        **attrs,
    )
    return _add_bias(result, a.bias)


def _conv_transpose(a: Args, shape: Shape) -> ir.Value:
    extra = _pair(a.output_padding)
    return _convolution("conv2d_transpose", a, shape, kernel_layout="IOHW", output_padding=extra)


def _linear(a: Args, shape: Shape) -> ir.Value:
    """relay.dense takes a matrix, so the leading axes become its rows."""
    _require_static(a.weight, (0, -1))
    rows = DYNAMIC if DYNAMIC in shape[:-1] else math.prod(shape[:-1])
    x = reshape(a.input, [rows, shape_of(a.input)[-1]])
    product = build("dense", [x, a.weight], [rows, shape[-1]])
    return reshape(_add_bias(product, a.bias), shape)


def _norm(name: str, a: Args, axis: int, *statistics: ir.Value, **attrs: Any) -> ir.Value:
    shape = shape_of(a.input)
    whole_sample = name in ("instance_norm", "group_norm")
    _require_static(a.input, range(1, len(shape)) if whole_sample else [axis])
    gamma = splat(1, [shape[axis]]) if a.weight is None else a.weight
    beta = splat(0, [shape[axis]]) if a.bias is None else a.bias
    operands = [a.input, gamma, beta, *statistics]
    return build(name, operands, shape, axis=axis, epsilon=float(a.eps), **attrs)


def _batch_norm(a: Args, _: Shape) -> ir.Value:
    return _norm("batch_norm", a, 1, a.running_mean, a.running_var)


def _instance_norm(a: Args, shape: Shape) -> ir.Value:
    return _norm("instance_norm", a, 1) if a.use_input_stats else _batch_norm(a, shape)


def _layer_norm(a: Args, _: Shape) -> ir.Value:
    if len(a.normalized_shape) != 1:
        raise Unsupported("it normalises over more than one axis")
    return _norm("layer_norm", a, -1)


def _pool(name: str, a: Args, shape: Shape, **attrs: Any) -> ir.Value:
    _require_nchw(a.self)
    if _pair(a.stride or a.kernel_size) != [1, 1] or a.ceil_mode:
        _require_static(a.self, (2, 3))
    return build(
        name,
        [a.self],
        shape,
        pool_size=_pair(a.kernel_size),
        strides=_pair(a.stride or a.kernel_size),
        padding=_padding(a),
        dilation=_pair(getattr(a, "dilation", [1])),
        layout="NCHW",
        ceil_mode=a.ceil_mode and _rounds_up(a, shape),
        **attrs,
    )


def _window_count(size: int, kernel: int, stride: int, pad: int, dilation: int) -> float:
    """Along one axis, before rounding."""
    span = dilation * (kernel - 1) + 1
    return (size + 2 * pad - span) / stride + 1


def _rounds_up(a: Args, shape: Shape) -> bool:
    """Whether ceil_mode added a window. PyTorch drops one that would start in the padding."""
    axes = zip(
        shape_of(a.self)[2:],
        _pair(a.kernel_size),
        _pair(a.stride or a.kernel_size),
        _pair(a.padding),
        _pair(getattr(a, "dilation", [1])),
        strict=True,
    )
    counts = [_window_count(*axis) for axis in axes]
    if shape[2:] == [math.floor(count) for count in counts]:
        return False
    if shape[2:] != [math.ceil(count) for count in counts]:
        raise Unsupported("ceil_mode rounds one axis up and the other down")
    return True


def _avg_pool(a: Args, shape: Shape) -> ir.Value:
    if a.divisor_override is not None:
        raise Unsupported("it has a divisor_override")
    return _pool("avg_pool2d", a, shape, count_include_pad=a.count_include_pad)


def _adaptive_avg_pool(a: Args, shape: Shape) -> ir.Value:
    _require_nchw(a.self)
    _require_static(a.self, (2, 3))
    if shape[2:] == [1, 1]:
        return build("mean", [a.self], shape, axis=[2, 3], keepdims=True)
    sizes = list(zip(shape_of(a.self)[2:], shape[2:], strict=True))
    if any(before % after for before, after in sizes):
        raise Unsupported("its output size does not divide its input size")
    kernel = [before // after for before, after in sizes]
    pool = Args(self=a.self, kernel_size=kernel, stride=kernel, padding=[0], ceil_mode=False)
    return _pool("avg_pool2d", pool, shape, count_include_pad=False)


def _reduce(name: str, a: Args, shape: Shape) -> ir.Value:
    rank = len(shape_of(a.self))
    given = getattr(a, "dim", None) or range(rank)
    axes = sorted(axis % rank for axis in given)
    if name == "mean":
        _require_static(a.self, axes)
    return build(name, [a.self], shape, axis=axes, keepdims=getattr(a, "keepdim", False))


def _arithmetic(name: str, a: Args, _: Shape) -> ir.Value:
    alpha = getattr(a, "alpha", 1)
    other = a.other if alpha == 1 else binary("multiply", a.other, alpha)
    return binary(name, a.self, other)


def _hardsigmoid(x: ir.Value) -> ir.Value:
    return binary("divide", clamp(binary("add", x, 3), 0, 6), 6)


def _leaky_relu(a: Args, _: Shape) -> ir.Value:
    """relu(x) - slope * relu(-x)"""
    below = binary("multiply", unary("relu", unary("negative", a.self)), a.negative_slope)
    return binary("subtract", unary("relu", a.self), below)


def _permute(a: Args, shape: Shape) -> ir.Value:
    return build("transpose", [a.self], shape, axes=[axis % len(shape) for axis in a.dims])


def _transpose(a: Args, shape: Shape) -> ir.Value:
    axes = list(range(len(shape)))
    axes[a.dim0], axes[a.dim1] = axes[a.dim1], axes[a.dim0]
    return build("transpose", [a.self], shape, axes=axes)


_RESHAPES = (aten.view.default, aten._unsafe_view.default, aten.unsqueeze.default)
_SQUEEZES = (aten.squeeze.default, aten.squeeze.dim, aten.squeeze.dims)
_COPIES = (aten.clone.default, aten.alias.default, aten.detach.default)
_CONVOLUTIONS = (aten.conv2d.default, aten.conv2d.padding)

_RULES: dict[Any, Callable[[Args, Shape], ir.Value]] = {
    **dict.fromkeys(_RESHAPES + _SQUEEZES, lambda a, shape: reshape(a.self, shape)),
    **dict.fromkeys(_COPIES, lambda a, _: a.self),
    **dict.fromkeys(_CONVOLUTIONS, partial(_convolution, "conv2d", kernel_layout="OIHW")),
    aten.conv_transpose2d.input: _conv_transpose,
    aten.linear.default: _linear,
    aten._native_batch_norm_legit_no_training.default: _batch_norm,
    aten.instance_norm.default: _instance_norm,
    aten.layer_norm.default: _layer_norm,
    aten.group_norm.default: lambda a, _: _norm("group_norm", a, 1, num_groups=a.num_groups),
    aten.max_pool2d.default: partial(_pool, "max_pool2d"),
    aten.avg_pool2d.default: _avg_pool,
    aten.adaptive_avg_pool2d.default: _adaptive_avg_pool,
    **dict.fromkeys((aten.mean.dim, aten.mean.default), partial(_reduce, "mean")),
    **dict.fromkeys((aten.sum.dim_IntList, aten.sum.default), partial(_reduce, "sum")),
    aten.permute.default: _permute,
    aten.transpose.int: _transpose,
    aten.cat.default: lambda a, shape: build("concatenate", a.tensors, shape, axis=a.dim),
    aten.softmax.int: lambda a, _: unary("softmax", a.self, axis=a.dim),
    aten.add.Tensor: partial(_arithmetic, "add"),
    aten.sub.Tensor: partial(_arithmetic, "subtract"),
    aten.mul.Tensor: partial(_arithmetic, "multiply"),
    aten.div.Tensor: partial(_arithmetic, "divide"),
    aten.maximum.default: partial(_arithmetic, "maximum"),
    aten.neg.default: lambda a, _: unary("negative", a.self),
    aten.sqrt.default: lambda a, _: unary("sqrt", a.self),
    aten.relu.default: lambda a, _: unary("relu", a.self),
    aten.relu6.default: lambda a, _: clamp(a.self, 0, 6),
    aten.hardtanh.default: lambda a, _: clamp(a.self, a.min_val, a.max_val),
    aten.clamp.default: lambda a, _: clamp(a.self, a.min, a.max),
    aten.hardsigmoid.default: lambda a, _: _hardsigmoid(a.self),
    aten.hardswish.default: lambda a, _: binary("multiply", a.self, _hardsigmoid(a.self)),
    aten.leaky_relu.default: _leaky_relu,
}


def _f32_shape(node: Node) -> Shape:
    """The shape of the node's first result, which must be f32."""
    value = node.meta["val"]
    value = value[0] if isinstance(value, tuple | list) else value
    if value.dtype != torch.float32:
        raise Unsupported(f"its type is {value.dtype}, and only float32 is written")
    return [DYNAMIC if is_dynamic(size) else int(size) for size in value.shape]


def _arguments(node: Node, values: dict[Node, ir.Value]) -> Args:
    # A view's sizes are in its result's shape, so its rule does not read them.
    if node.target not in _RESHAPES and any(each not in values for each in node.all_input_nodes):
        raise Unsupported("it takes a dynamic size as a number")
    args, kwargs = torch.fx.node.map_arg((node.args, node.kwargs), values.get)
    schema = node.target._schema.arguments
    defaults = {each.name: each.default_value for each in schema}
    positional = {each.name: arg for each, arg in zip(schema, args, strict=False)}
    return Args(**{**defaults, **positional, **kwargs})


def _convert(node: Node, captured: Capture, values: dict[Node, ir.Value]) -> ir.Value:
    if node in captured.weights:
        _f32_shape(node)  # Only to check the type.
        return weight(captured.weights[node].name, captured.weights[node].tensor.numpy())
    if node.op == "placeholder":
        block = ir.InsertionPoint.current.block
        return block.add_argument(tensor_type(_f32_shape(node)), ir.Location.current)
    # Of an op with several results, such as a batch norm, a rule gives only the first.
    if node.target is operator.getitem and node.args[1] == 0:
        return values[node.args[0]]
    if node.target not in _RULES:
        raise Unsupported("relay has no such op")
    return _RULES[node.target](_arguments(node, values), _f32_shape(node))


def _convert_body(captured: Capture) -> list[ir.Value]:
    values: dict[Node, ir.Value] = {}
    for node in captured.graph.nodes:
        is_input = node.op == "placeholder" and node not in captured.weights
        is_size = isinstance(node.meta.get("val"), torch.SymInt | torch.SymFloat)
        if is_size or (not node.users and not is_input):
            continue
        path = captured.weights[node].name if node in captured.weights else captured.path(node)
        try:
            with ir.Location.name(path):
                values[node] = _convert(node, captured, values)
        except Unsupported as reason:
            what = "this tensor" if node.op == "placeholder" else node.target
            cause = f"cannot write {what} as relay: {reason}; TOSA or linalg may hold it"
            raise Error(cause, path) from None
    return [values[node] for node in captured.graph.output_node().args[0]]


def to_relay(
    module: torch.nn.Module, inputs: Sequence[Any], ranges: Ranges = (), dynamic: Dynamic = ()
) -> ir.Module:
    """Relay ops in one function, @main."""
    captured = capture(module, read_example(inputs, dynamic), {})
    with ir.Context() as context, ir.Location.unknown():
        context.allow_unregistered_dialects = True
        result = ir.Module.create()
        function = ir.Operation.create("func.func", regions=1, ip=ir.InsertionPoint(result.body))
        block = function.regions[0].blocks.append()
        with ir.InsertionPoint(block):
            outputs = _convert_body(captured)
            ir.Operation.create("func.return", operands=outputs)
        signature = ir.FunctionType.get(list(block.arguments.types), [x.type for x in outputs])
        function.attributes["sym_name"] = ir.StringAttr.get("main")
        function.attributes["function_type"] = ir.TypeAttr.get(signature)
        promise(function, ranges)
    return result
