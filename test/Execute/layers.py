# RUN: %python %s %t static
# RUN: %python %s %t dynamic
"""Convolutions, pools, data movement and quantised ops against NumPy."""

import sys

import numpy as np
from numpy_windows import windows
from op_batch import TYPES, Batch, Constant, numbers
from tosa_convolutions import add_convolution, draw, random, zero_points

dynamic = sys.argv[2] == "dynamic"
batch = Batch(sys.argv[1], dynamic)

# The types of the data, the accumulator and the result. Dynamic shapes compile one op at a time.
KINDS = [("f32", "f32", "f32"), ("i8", "i32", "i32")]
if not dynamic:
    KINDS += [("f16", "f32", "f16"), ("f16", "f16", "f16"), ("bf16", "f32", "bf16")]
    KINDS += [("f8E4M3FN", "f16", "f16"), ("f64", "f32", "f64")]


def add_convolutions(data, accumulator, result):
    def add(op, *shapes, **options):
        add_convolution(batch, op, f"{data} {accumulator} {result}", *shapes, **options)

    plane = {"stride": (2, 1), "dilation": (1, 2), "pad": (1, 0, 2, 1)}
    space = {"stride": (1, 2, 1), "dilation": (2, 1, 1), "pad": (1, 1, 0, 1, 0, 0)}
    add("conv2d", (2, 6, 5, 3), (4, 3, 2, 3), **plane)
    add("conv3d", (1, 3, 5, 4, 2), (3, 2, 2, 3, 2), one_bias=True, **space)
    add("depthwise_conv2d", (2, 6, 5, 3), (3, 2, 3, 2), **plane)
    shapes = (2, 3, 4, 3), (4, 3, 2, 3)
    add("transpose_conv2d", *shapes, stride=(2, 3), out_pad=(0, 0, 0, 0))
    add("transpose_conv2d", *shapes, one_bias=True, stride=(2, 3), out_pad=(-1, 2, 1, -1))


def add_product(data, accumulator, result):
    x_zero, w_zero = (2, -1) if data == "i8" else (0, 0)
    a, b = draw(data, 2, 3, 5), draw(data, 2, 5, 4)
    product = (a.astype(float) - x_zero) @ (b.astype(float) - w_zero)
    product = product.astype(TYPES[result if data == "f64" else accumulator])
    batch.add("tosa.matmul", [a, b, *zero_points(data, x_zero, w_zero)], product)


def add_pools(data, accumulator):
    x = draw(data, 2, 6, 5, 3)
    geometry = {"kernel": (3, 2), "stride": (2, 1), "pad": (1, 0, 1, 1)}
    attributes = ", ".join(f"{key} = {numbers(*value)}" for key, value in geometry.items())
    cells = [v for _, v in windows(x.astype(float), dilation=(1, 1), fill=np.nan, **geometry)]
    batch.add("tosa.max_pool2d", [x], np.nanmax(cells, 0).astype(x.dtype), attributes)
    mean = np.nanmean(cells, 0)
    if data == "i8":
        mean = np.sign(mean) * np.floor(np.abs(mean) + 0.5)
    zero = Constant([0], x.dtype)
    attributes += f", acc_type = {accumulator}"
    batch.add("tosa.avg_pool2d", [x, zero, zero], mean.astype(x.dtype), attributes)


def add_movements(name):
    x = draw(name, 2, 3, 4)
    fill = np.ones(1, x.dtype)
    batch.add("tosa.identity", [x], x)
    batch.add("tosa.reshape", [x, (4, -1)], x.reshape(4, -1))
    batch.add("tosa.reverse", [x], x[:, ::-1], "axis = 1 : i32")
    batch.add("tosa.transpose", [x], x.transpose(2, 0, 1), "perms = array<i32: 2, 0, 1>")
    batch.add("tosa.slice", [x, (1, 0, 1), (1, 2, 2)], x[1:, :2, 1:3])
    batch.add("tosa.slice", [x, (0, 1, 1), (-1, -1, 2)], x[:, 1:, 1:3])
    batch.add("tosa.tile", [x, (1, 2, 3)], np.tile(x, (1, 2, 3)))
    batch.add("tosa.concat", [x, x[:, :1]], np.concatenate([x, x[:, :1]], 1), "axis = 1 : i32")
    padded = np.pad(x, [(0, 1), (2, 0), (1, 1)], constant_values=fill[0])
    batch.add("tosa.pad", [x, (0, 1, 2, 0, 1, 1), Constant(fill) if name != "i1" else fill], padded)
    indices = np.int32([[2, 0], [1, 2]])
    batch.add("tosa.gather", [x, indices], np.take_along_axis(x, indices[..., None], 1))
    updates, scattered = draw(name, 2, 2, 4), x.copy()
    np.put_along_axis(scattered, indices[..., None], updates, 1)
    batch.add("tosa.scatter", [x, indices, updates], scattered)


def add_accumulators():
    """4096 ones give 2048 in f16, and 256 in bf16."""
    for data, accumulator, total in [("f16", "f16", 2048), ("f16", "f32", 4096)]:
        x = np.ones((1, 1, 1, 4096), TYPES[data])
        zero = Constant([0], x.dtype)
        expected = np.full((1, 1, 1, 1), total, x.dtype)
        geometry = f"acc_type = {accumulator}, stride = {numbers(1, 1)}"
        operands = [x, x, zero, zero, zero]
        plain = f"dilation = {numbers(1, 1)}, pad = {numbers(0, 0, 0, 0)}"
        batch.add("tosa.conv2d", operands, expected, f"{geometry}, {plain}")
        spreading = f"{geometry}, out_pad = {numbers(0, 0, 0, 0)}"
        batch.add("tosa.transpose_conv2d", operands, expected, spreading)
    for data, result, total in [("f16", "f16", 2048), ("bf16", "bf16", 256), ("bf16", "f32", 4096)]:
        x = np.ones((1, 1, 4096), TYPES[data])
        zero = Constant([0], x.dtype)
        expected = np.full((1, 1, 1), total, TYPES[result])
        batch.add("tosa.matmul", [x, x.swapaxes(1, 2), zero, zero], expected)


def add_non_finite_pools():
    x = np.float32([-np.inf, -np.inf, np.nan, 1, np.nan, np.nan]).reshape(1, 3, 2, 1)
    pool = f"kernel = {numbers(1, 3)}, stride = {numbers(1, 1)}, pad = {numbers(0, 0, 1, 0)}"
    batch.add("tosa.max_pool2d", [x], np.maximum.reduce(x, 2, keepdims=True), pool)
    pool += ", nan_mode = #tosa.nan_mode<IGNORE>"
    batch.add("tosa.max_pool2d", [x], np.fmax.reduce(x, 2, keepdims=True), pool)


def add_rescale(source, result, x_zero, y_zero, scale32=True, rounding="SINGLE_ROUND"):
    limits = np.iinfo(source)
    x = random.integers(max(limits.min, -(10**6)), min(limits.max, 10**6), (5, 3), source)
    bits = 31 if scale32 else 15
    multiplier = random.integers(1 << (bits - 1), 1 << bits, 3, np.int32 if scale32 else np.int16)
    shift = np.int8([0, 1, 2]) + bits + (12 if source == np.int32 else 0)
    value, places = x.astype(np.int64) - x_zero, shift.astype(np.int64)
    half = 1 << (places - 1)
    if rounding == "DOUBLE_ROUND":
        half = half + np.where(places > 31, np.where(value >= 0, 1 << 30, -(1 << 30)), 0)
    y = ((value * multiplier + half) >> places) + y_zero
    operands = [x, Constant(multiplier), Constant(shift)]
    operands += [Constant([x_zero], source), Constant([y_zero], result)]
    attributes = (
        f"scale32 = {scale32}, per_channel = true, input_unsigned = {source == np.uint8}, "
        f"output_unsigned = {result == np.uint8}"
    ).lower() + f", rounding_mode = #tosa.rounding_mode<{rounding}>"
    y = y.clip(np.iinfo(result).min, np.iinfo(result).max).astype(result)
    batch.add("tosa.rescale", operands, y, attributes)


def add_tables():
    x, table = random.integers(-128, 128, (2, 256), np.int8)
    batch.add("tosa.table", [x, Constant(table)], table[x.astype(int) + 128])
    x, table = random.integers(-32768, 32768, 9, np.int16), random.integers(-99, 99, 513, np.int16)
    index, wide = (x.astype(np.int32) + 32768) >> 7, table.astype(np.int32)
    y = (wide[index] << 7) + (wide[index + 1] - wide[index]) * (x & 127)
    batch.add("tosa.table", [x, Constant(table)], y)


def add_resizes(name):
    x = draw(name, 2, 3, 3, 2)
    geometry = [(2, 1, 2, 1), (0, 0), (0, 0)]
    low, high = [0, 0, 1, 1, 2], [0, 1, 1, 2, 2]
    batch.add(
        "tosa.resize", [x, *geometry], x[:, high][:, :, high], resize_mode("NEAREST_NEIGHBOR")
    )
    y = x[:, low].astype(float) + x[:, high].astype(float)
    y = y[:, :, low] + y[:, :, high]
    y = y.astype(np.int32) if name == "i8" else (y / 4).astype(x.dtype)
    batch.add("tosa.resize", [x, *geometry], y, resize_mode("BILINEAR"))


def resize_mode(name):
    return f"mode = #tosa.resize_mode<{name}>"


def add_transforms():
    def parts(z):
        return [z.real.astype(np.float32), z.imag.astype(np.float32)]

    a, b = draw("f32", 2, 2, 4, 8)
    batch.add("tosa.fft2d", [a, b], parts(np.fft.fft2(a + 1j * b)), "inverse = false", 1e-5)
    batch.add("tosa.fft2d", [a, b], parts(np.fft.ifft2(a + 1j * b) * 32), "inverse = true", 1e-5)
    batch.add("tosa.rfft2d", [a], parts(np.fft.rfft2(a)), tolerance=1e-5)


for data, accumulator, result in KINDS:
    add_convolutions(data, accumulator, result)
    add_product(data, accumulator, result)
    add_pools(data, accumulator)
for name in ["f32"] if dynamic else ["f32", "bf16", "f8E5M2", "i1", "ui8", "i64"]:
    add_movements(name)
for name in ["f32"] if dynamic else ["f32", "f16", "i8"]:
    add_resizes(name)
add_tables()
add_transforms()
if not dynamic:
    add_rescale(np.int32, np.int8, 0, -3)
    add_rescale(np.int32, np.int8, 0, 5, rounding="DOUBLE_ROUND")
    add_rescale(np.int16, np.int8, 0, 0, rounding="INEXACT_ROUND")
    add_rescale(np.int8, np.int32, -128, 0, scale32=False)
    add_rescale(np.uint8, np.int8, 200, -128)
    add_rescale(np.int8, np.uint8, -5, 130)
    add_accumulators()
    add_non_finite_pools()
batch.run()
