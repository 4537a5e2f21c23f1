"""Layers for fold_suite: each adds one op to a case, and computes its value in NumPy.

The first functions are plain NumPy, on channels-first arrays. Those that take a case, `g`, draw
seeded random parameters, write the op in the case's dialect, and give its `Value`.
"""

import numpy as np
import numpy_windows

random = np.random.default_rng(0)


def normal(*shape):
    return random.standard_normal(shape)


def positive(*shape):
    return random.uniform(0.5, 2, shape)


def along(vector, rank, axis):
    shape = [1] * rank
    shape[axis] = -1
    return np.reshape(vector, shape)


def relayout(array, source, target):
    return array.transpose([source.index(letter) for letter in target])


def convolve(x, w, pairs, strides, dilation, groups=1):
    """x is [N, C, ...] and w [O, C / groups, ...]."""
    x, w = np.moveaxis(x, 1, -1), np.moveaxis(w, 1, -1)
    y = numpy_windows.convolve(x, w, np.ravel(pairs), strides, dilation, groups)
    return np.moveaxis(y, -1, 1)


def convolve_transposed(x, w, pairs, strides, dilation, extra, groups=1):
    """x is NCHW and w IOHW, as in PyTorch, where padding crops the result."""
    (top, bottom), (left, right) = pairs
    pad = [-top, extra[0] - bottom, -left, extra[1] - right]
    x, w = relayout(x, "NCHW", "NHWC"), relayout(w, "IOHW", "OHWI")
    y = numpy_windows.convolve_transposed(x, w, pad, strides, dilation, groups)
    return relayout(y, "NHWC", "NCHW")


def image(g, layout, channels=4, size=(5, 6), dtype="f32"):
    return g.input(relayout(normal(2, channels, *size), "NCHW", layout), dtype)


def conv2d(
    g,
    x,
    layout,
    outputs=4,
    groups=1,
    padding=(0, 0, 0, 0),
    strides=(1, 1),
    dilation=(1, 1),
    output_padding=None,
):
    """A relay convolution with random 3x2 weights; a transposed one if it has `output_padding`."""
    data = relayout(x.array, layout, "NCHW")
    inputs, transposed = data.shape[1], output_padding is not None
    order = "IOHW" if transposed else "OIHW"
    stored = order if layout == "NCHW" else "HWOI" if transposed else "HWIO"
    shape = (inputs, outputs // groups) if transposed else (outputs, inputs // groups)
    w = g.const(relayout(normal(*shape, 3, 2), order, stored), x.dtype)
    geometry = (
        data,
        relayout(w.array, stored, order),
        [padding[::2], padding[1::2]],
        strides,
        dilation,
    )
    attributes = {"padding": padding, "strides": strides, "dilation": dilation, "groups": groups}
    if transposed:
        y = convolve_transposed(*geometry, output_padding, groups)
        attributes["output_padding"] = output_padding
    else:
        y = convolve(*geometry, groups)
    name = "conv2d_transpose" if transposed else "conv2d"
    y = relayout(y, "NCHW", layout)
    return g.op(
        name, [x, w], y, data_layout=f'"{layout}"', kernel_layout=f'"{stored}"', **attributes
    )


def pool2d(
    g, kind, x, layout, size=(2, 2), strides=(2, 2), padding=(0, 0, 0, 0), dilation=(1, 1), **flags
):
    data = relayout(x.array, layout, "NHWC").astype(np.float64)
    fill = 0 if flags.get("count_include_pad") else np.nan
    data = np.pad(data, [(0, 0), padding[::2], padding[1::2], (0, 0)], constant_values=fill)
    # Padding by a stride less one gives the windows that rounding up adds.
    overhang = [0, strides[0] - 1, 0, strides[1] - 1] if flags.get("ceil_mode") else [0] * 4
    cells = numpy_windows.windows(data, size, strides, dilation, overhang, np.nan)
    combine = np.nanmax if kind == "max" else np.nanmean
    y = relayout(combine([seen for _, seen in cells], 0), "NHWC", layout)
    attributes = {"pool_size": size, "strides": strides, "padding": padding, "dilation": dilation}
    return g.op(f"{kind}_pool2d", [x], y, layout=f'"{layout}"', **attributes, **flags)


def dense(g, x, units=3):
    w = g.const(normal(units, x.array.shape[-1]), x.dtype)
    return g.op("dense", [x, w], x.array @ w.array.T)


def bias_add(g, x, axis):
    bias = g.const(normal(x.array.shape[axis]), x.dtype)
    return g.op("bias_add", [x, bias], x.array + along(bias.array, x.array.ndim, axis), axis=axis)


def relu(g, x):
    return g.op("relu", [x], np.maximum(x.array, 0))


def norm_parameters(make, channels, dtype, signed=True):
    """Gamma, beta, mean and variance. With `signed`, every other gamma is negative."""
    gamma = positive(channels) * (np.resize([1, -1], channels) if signed else 1)
    return [
        make(array, dtype)
        for array in (gamma, normal(channels), normal(channels), positive(channels))
    ]


def batch_norm(g, x, axis, signed=True, parameters=None, **attributes):
    parameters = parameters or norm_parameters(g.const, x.array.shape[axis], x.dtype, signed)
    gamma, beta, mean, variance = (along(p.array, x.array.ndim, axis) for p in parameters)
    y = (x.array - mean) / np.sqrt(variance + attributes.get("epsilon", 1e-5))
    y = y * (gamma if attributes.get("scale", True) else 1)
    y = y + (beta if attributes.get("center", True) else 0)
    return g.op("batch_norm", [x, *parameters], y, axis=axis, **attributes)


def reshape(g, x, *shape):
    y = x.array.reshape(shape)
    if g.suite.dialect == "tosa":
        return g.op("reshape", [x, g.shape(shape)], y)
    return g.op("reshape", [x], y, newshape=shape)


def transpose(g, x, *axes):
    y = x.array.transpose(axes)
    if g.suite.dialect == "tosa":
        return g.op("transpose", [x], y, perms=f"array<i32: {', '.join(map(str, axes))}>")
    return g.op("transpose", [x], y, axes=axes)


def tosa_mul(g, x, y):
    return g.op("mul", [x, y, g.const([0], "i8")], x.array * y.array)


def tosa_add(g, x, y):
    return g.op("add", [x, y], x.array + y.array)


def tosa_relu(g, x):
    return g.op(
        "clamp",
        [x],
        np.maximum(x.array, 0),
        min_val=f"0.0 : {x.dtype}",
        max_val=f"3.4e38 : {x.dtype}",
    )


def tosa_norm(g, x, axis):
    """A batch norm as torch-mlir writes it, with its parameters behind reshapes."""
    channels = x.array.shape[axis]
    shape = along(np.empty(channels), x.array.ndim, axis).shape
    gamma, beta, mean, variance = (
        reshape(g, p, *shape) for p in norm_parameters(g.const, channels, x.dtype)
    )
    variance = tosa_add(g, variance, g.const(np.full([1] * len(shape), 1e-3), x.dtype))
    centred = g.op("sub", [x, mean], x.array - mean.array)
    scaled = tosa_mul(g, centred, g.op("rsqrt", [variance], variance.array**-0.5))
    return tosa_add(g, tosa_mul(g, scaled, gamma), beta)


def tosa_conv(g, name, x, pad=0, resource=False):
    """Any of TOSA's four convolutions, with random weights, on channels-last data."""
    data = np.moveaxis(x.array, -1, 1)
    channels, spatial = data.shape[1], data.ndim - 2
    kernel, ones, pairs = (3, 2, 2)[:spatial], [1] * spatial, [(pad, pad)] * spatial
    attributes = {"pad": [pad] * 2 * spatial, "stride": ones, "dilation": ones}
    shape = (*kernel, channels, 2) if name == "depthwise_conv2d" else (4, *kernel, channels)
    w = g.const(normal(*shape), x.dtype, resource)
    if name == "depthwise_conv2d":
        y = convolve(
            data,
            relayout(w.array.reshape(*kernel, -1, 1), "HWOI", "OIHW"),
            pairs,
            ones,
            ones,
            channels,
        )
    elif name == "transpose_conv2d":
        y = convolve_transposed(
            data, relayout(w.array, "OHWI", "IOHW"), pairs, (2, 2), ones, (0, 0)
        )
        attributes = {"out_pad": [-pad] * 4, "stride": (2, 2)}
    else:
        y = convolve(data, np.moveaxis(w.array, -1, 1), pairs, ones, ones)
    bias, zero = g.const(normal(y.shape[1]), x.dtype), g.const([0], x.dtype)
    return g.op(
        name,
        [x, w, bias, zero, zero],
        np.moveaxis(y, 1, -1) + bias.array,
        acc_type="f32",
        **attributes,
    )


def tosa_matmul(g, x, y):
    zero = g.const([0], x.dtype)
    return g.op("matmul", [x, y, zero, zero], x.array @ y.array)
