# RUN: rm -rf %t && %python %s %t
"""Ops that are large enough for the library, the vectors and the threads, against NumPy."""

import math
import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
from op_batch import TYPES, Batch, numbers, tensor_type
from run_tool import refuses, run, run_tests, save
from tosa_convolutions import add_convolution, draw, random, zero_points

# Adding one to it changes no f32, so a sum that starts here shows whether it went term by term.
STALL = 2**24


def in_order(terms, axis):
    """The sum, with a rounding to the terms' type after each."""
    return np.add.accumulate(terms, axis).take(-1, axis)


def evaluate(body, result, *arguments, dynamic=False, **options):
    """Runs a function of %0, %1 and so on, whose types are !t0, !t1 and, for its result %y, !y."""
    types = [f"!t{i} = {tensor_type(x, dynamic)}" for i, x in enumerate(arguments)]
    signature = ", ".join(f"%{i}: !t{i}" for i in range(len(arguments)))
    lines = [
        *types,
        f"!y = {tensor_type(result, dynamic)}",
        f"func.func @main({signature}) -> !y {{",
    ]
    Path("m.mlir").write_text("\n".join([*lines, body, "return %y : !y", "}"]))
    save(**{f"x{i}": x for i, x in enumerate(arguments)})
    inputs = [f"--input=x{i}.npy" for i in range(len(arguments))]
    subprocess.run(["precast-run", "m.mlir", *inputs, "--output=y.npy"], check=True, **options)
    return np.load("y.npy")


def test_tosa_convolutions():
    batch = Batch("convolutions")
    add = partial(add_convolution, batch)
    plane = {"stride": (2, 1), "dilation": (1, 2), "pad": (1, 0, 2, 1)}
    plain = {"stride": (1, 1), "dilation": (1, 1), "pad": (1, 1, 0, 0)}
    space = {"stride": (1, 2, 1), "dilation": (2, 1, 1), "pad": (1, 1, 0, 1, 0, 0)}
    for kinds in ["f32 f32 f32", "f16 f32 f16", "f16 f16 f16", "bf16 f32 bf16", "i8 i32 i32"]:
        add("conv2d", kinds, (2, 30, 21, 5), (19, 3, 2, 5), **plane)
    # Several tiles each way, and blocks of the depth that begin within a row of the window.
    for kinds in ["f32 f32 f32", "f16 f32 f16"]:
        add("conv2d", kinds, (1, 17, 19, 101), (261, 3, 3, 101), **plain)
    add("conv3d", "f32 f32 f32", (2, 7, 9, 8, 6), (7, 2, 2, 3, 6), **space)
    add("depthwise_conv2d", "f32 f32 f32", (2, 40, 37, 21), (3, 2, 21, 1), **plane)
    add("depthwise_conv2d", "f32 f32 f32", (2, 30, 21, 5), (3, 2, 5, 6), **plane)
    gaps = {"stride": (2, 3), "out_pad": (1, 0, -1, 2)}
    add("transpose_conv2d", "f32 f32 f32", (1, 13, 11, 9), (10, 3, 4, 9), **gaps)
    batch.run()


def test_tosa_products():
    batch = Batch("products")
    for data, result, (items, rows, depth, columns) in [
        ("f32", "f32", (3, 259, 771, 263)),
        ("f32", "f32", (1, 1, 801, 77)),
        ("f32", "f32", (2, 77, 801, 1)),
        ("f16", "f32", (2, 33, 801, 270)),
        ("bf16", "f32", (2, 33, 65, 31)),
        ("f64", "f64", (1, 70, 65, 67)),
    ]:
        a, b = draw(data, items, rows, depth), draw(data, items, depth, columns)
        if min(rows, columns) > 1:
            a[0, 1, 2], a[0, 3, 4], b[0, -1, -1] = np.nan, np.inf, -np.inf
        with np.errstate(invalid="ignore"):
            expected = (a.astype(float) @ b.astype(float)).astype(TYPES[result])
        batch.add("tosa.matmul", [a, b, *zero_points(data)], expected)
    a, b = draw("i8", 2, 65, 70), draw("i8", 2, 70, 33)
    batch.add(
        "tosa.matmul", [a, b, *zero_points("i8", 5, -7)], (a - np.int32(5)) @ (b + np.int32(7))
    )
    batch.run()


def test_a_narrow_sum_rounds_each_step():
    batch = Batch("narrow")
    a = random.standard_normal((1, 37, 300)).astype("f2")
    b = random.standard_normal((1, 300, 67)).astype("f2")
    expected = in_order(a[..., None] * b[:, None], 2)
    batch.add("tosa.matmul", [a, b, *zero_points("f16")], expected)
    x = random.standard_normal((67, 4099)).astype("f2")
    batch.add("tosa.reduce_sum", [x], in_order(x, 1)[:, None], "axis = 1 : i32")
    ones = [np.ones(shape, "f2") for shape in [(1, 3, 3, 4096), (8, 1, 1, 4096)]]
    geometry = f"pad = {numbers(0, 0, 0, 0)}, stride = {numbers(1, 1)}, dilation = {numbers(1, 1)}"
    for accumulator, total in [("f16", 2048), ("f32", 4096)]:
        operands = [*ones, np.zeros(8, "f2"), *zero_points("f16")]
        expected = np.full((1, 3, 3, 8), total, "f2")
        batch.add("tosa.conv2d", operands, expected, f"{geometry}, acc_type = {accumulator}")
    batch.run()


def contraction(formula, sizes, data, dynamic):
    """A linalg.generic for an einsum, in which W stands for the index 2 * i + t."""
    loops = ", ".join(sizes)
    sizes = sizes | {"W": 2 * sizes.get("i", 1) + sizes.get("t", 1) - 2}
    left, right, result = formula.split()
    a, b = (draw(data, *map(sizes.get, axes)) for axes in (left, right))
    start = draw("f32", *map(sizes.get, result))
    wide = a.astype(float)
    if "W" in left:
        wide = wide.take(
            2 * np.arange(sizes["i"])[:, None] + np.arange(sizes["t"]), left.index("W")
        )
    letters = f"{left.replace('W', 'it')},{right}->{result}"
    expected = start + np.einsum(letters, wide, b.astype(float), optimize=True)
    maps = ", ".join(f"affine_map<({loops}) -> ({', '.join(axes)})>" for axes in formula.split())
    kinds = ", ".join(
        '"parallel"' if loop in result else '"reduction"' for loop in loops.split(", ")
    )
    widen = "".join(f"%w{name} = arith.extf %{name} : {data} to f32\n" for name in "ab")
    product = "%p = arith.mulf %a, %b" if data == "f32" else f"{widen}%p = arith.mulf %wa, %wb"
    body = f"""%y = linalg.generic {{
        indexing_maps = [{maps.replace("W", "2 * i + t")}], iterator_types = [{kinds}]}}
        ins(%0, %1 : !t0, !t1) outs(%2 : !t2) {{
      ^bb0(%a: {data}, %b: {data}, %c: f32):
        {product} : f32
        %s = arith.addf %c, %p : f32
        linalg.yield %s : f32
      }} -> !y"""
    np.testing.assert_array_equal(evaluate(body, start, a, b, start, dynamic=dynamic), expected)


def test_any_layout():
    for formula, sizes, data, dynamic in [
        ("km nk nm", {"m": 270, "n": 35, "k": 33}, "f32", True),
        ("mkb nbk mnb", {"b": 3, "m": 41, "n": 37, "k": 35}, "f16", False),
        ("jmkp knqj pnmq", {"j": 5, "k": 7, "m": 9, "n": 11, "p": 13, "q": 6}, "f32", False),
        ("bgcW goct bgoi", {"b": 2, "g": 3, "o": 7, "i": 71, "c": 5, "t": 3}, "f8E5M2", False),
        ("bW ot bio", {"b": 1, "i": 300, "o": 17, "t": 20}, "f32", True),
        ("mk kn mn", {"m": 5, "n": 7, "k": 0}, "f32", True),
    ]:
        contraction(formula, sizes, data, dynamic)


def test_each_dialect_adds_in_blocks():
    """That is the library's way, and not that of the op's own loops."""
    a, b = np.ones((2, 8, 2000), "f4")
    a[:, 0] = STALL
    tosa = """%z = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
      %y = tosa.matmul %0, %1, %z, %z : (!t0, !t1, tensor<1xf32>, tensor<1xf32>) -> !y"""
    linalg = "%y = linalg.matmul ins(%0, %1 : !t0, !t1) outs(%2 : !y) -> !y"
    product = a @ b.T
    for y in [
        evaluate(tosa, product[None], a[None], b.T[None]),
        evaluate(linalg, product, a, b.T, product * 0),
        evaluate(linalg, product, a, b.T, product * 0, dynamic=True),
        evaluate('%y = "relay.dense"(%0, %1) : (!t0, !t1) -> !y', product, a, b),
        evaluate('%y = "stablehlo.dot"(%0, %1) : (!t0, !t1) -> !y', product, a, b.T),
    ]:
        assert ((y > STALL + 1000) & (y <= STALL + 2000)).all(), y - STALL


def test_elementwise_reductions_and_moves():
    batch = Batch("others")
    x, channels = draw("f32", 3, 67, 37, 41), draw("f32", 1, 67, 1, 1)
    batch.add("tosa.sub", [x, channels], x - channels)
    batch.add("tosa.add", [x, x], x + x)
    for exponent in np.float32([2, 3]):
        batch.add("tosa.pow", [x, np.full((1, 1, 1, 1), exponent)], x**exponent)
    for axis in (0, 1, 3):
        batch.add("tosa.reduce_sum", [x], x.sum(axis, keepdims=True), f"axis = {axis} : i32")
    batch.add("tosa.argmax", [x], x.argmax(3).astype("i4"), "axis = 3 : i32")
    batch.add("tosa.reverse", [x], x[:, ::-1], "axis = 1 : i32")
    spoilt = x + 5
    spoilt[1, 2, 3, 4], spoilt[2, 3, 4] = np.nan, -np.inf
    batch.add("tosa.reduce_max", [spoilt], spoilt.max(3, keepdims=True), "axis = 3 : i32")
    for name, order in [("f32", (0, 2, 3, 1)), ("f16", (3, 1, 0, 2)), ("i8", (1, 0, 2, 3))]:
        moved = x.astype(TYPES[name])
        permutation = f"perms = array<i32: {str(order)[1:-1]}>"
        batch.add("tosa.transpose", [moved], moved.transpose(order), permutation)

    values = np.float16([0, -0.0, 1, -2, 6e-8, np.inf, -np.inf, np.nan, -np.nan])
    a, b = np.tile(np.meshgrid(values, values), 61)
    zeros = (a == 0) & (b == 0)
    batch.add(
        "tosa.maximum", [a, b], np.where(zeros, np.where(np.signbit(a), b, a), np.maximum(a, b))
    )
    batch.add(
        "tosa.minimum", [a, b], np.where(zeros, np.where(np.signbit(a), a, b), np.minimum(a, b))
    )
    batch.run()


def test_functions():
    odd = [0, -0.0, 1e-40, 88, 89, -100, -104, -3e38, 1e30, np.inf, -np.inf, np.nan]
    x = np.float32([*odd, *random.standard_normal(20011) * 4, *odd])
    functions = {name: getattr(np, name) for name in ["exp", "log", "sin", "cos", "tanh"]}
    functions |= {"erf": np.vectorize(math.erf), "erfc": np.vectorize(math.erfc)}
    for name in ["f32", "f16"]:
        lines = [f"%{function} = math.{function} %0 : !t0" for function in functions]
        operands = ", ".join(f"%{function}" for function in functions)
        lines.append(f"%y = tensor.concat dim(0) {operands} : ({', '.join(['!t0'] * 7)}) -> !y")
        with np.errstate(all="ignore"):
            narrow = x.astype(TYPES[name])
            exact = np.concatenate([f(narrow.astype(float)) for f in functions.values()])
            expected = exact.astype(narrow.dtype)
        y = evaluate("\n".join(lines), expected, narrow)
        limits = np.finfo(y.dtype)
        np.testing.assert_allclose(y, expected, 3 * limits.eps, limits.smallest_subnormal)
        assert (np.signbit(y) == np.signbit(expected))[exact == 0].all()


def test_one_core_gives_the_same_bits():
    a, b = (random.standard_normal(shape, "f4") for shape in [(300, 1000), (1000, 900)])
    body = """%z = arith.constant dense<0.0> : tensor<300x900xf32>
      %p = linalg.matmul ins(%0, %1 : !t0, !t1) outs(%z : tensor<300x900xf32>)
        -> tensor<300x900xf32>
      %e = math.sin %p : tensor<300x900xf32>
      %s = arith.constant dense<0.0> : !y
      %y = linalg.reduce { arith.addf } ins(%e : tensor<300x900xf32>) outs(%s : !y)
        dimensions = [1]"""
    expected = np.sin(a.astype(float) @ b).sum(1).astype("f4")
    y = evaluate(body, expected, a, b)
    np.testing.assert_allclose(y, expected, atol=0.01)
    core = [min(os.sched_getaffinity(0))]
    alone = evaluate(body, expected, a, b, preexec_fn=lambda: os.sched_setaffinity(0, core))
    assert y.tobytes() == alone.tobytes()


def test_faults_and_ranges_far_into_a_tensor():
    x = np.ones(600011, "i4")
    evaluate("%y = arith.divsi %0, %0 : !y", x, x)
    x[-7] = 0
    save(x0=x)
    refuses("m.mlir --input x0.npy", "division by zero")

    x = np.ones((3, 200003), "f2")
    x[0, 5], x[1, 100001], x[2, -1] = np.nan, -7, 300
    body = """%n = arith.mulf %0, %0 : !t0
      %m = arith.negf %0 : !t0
      %s = tosa.const_shape {values = dense<600009> : tensor<1xindex>} : () -> !tosa.shape<1>
      %y = tosa.reshape %m, %s : (!t0, !tosa.shape<1>) -> !y"""
    evaluate(body, x.ravel(), x)
    recorded = run("m.mlir --input x0.npy --record-ranges -o -")
    assert recorded.count("precast.range = array<f64: -3.000000e+02, 7.000000e+00>") == 2, recorded
    assert "precast.range = array<f64: 1.000000e+00, 0x7FF0000000000000>" in recorded, recorded


run_tests(globals())
