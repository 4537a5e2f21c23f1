# RUN: rm -rf %t && %python %s %t
"""Forms that TVM accepts have its meaning, and their lowering keeps whole numbers whole."""

import subprocess
from pathlib import Path

import numpy as np
from op_batch import tensor_type as tensor
from run_tool import run, run_tests

random = np.random.default_rng(0)


def constant(name, array):
    value = f'dense<"0x{array.tobytes().hex()}"> : {tensor(array)}'
    return f'{name} = "relay.const"() {{value = {value}}} : () -> {tensor(array)}'


def write(body, x, y):
    Path("m.mlir").write_text(
        f"!x = {tensor(x)}\n!y = {tensor(y)}\n"
        f"func.func @main(%x: !x) -> !y {{\n{body}\nreturn %y : !y\n}}"
    )


def opt(*flags):
    command = ["precast-opt", "m.mlir", *flags, "-o", "out.mlir"]
    return subprocess.run(command, capture_output=True, text=True)


def check(body, x, y, tolerance=0):
    write(body, x, y)
    np.save("x", x)
    assert opt("--precast-optimize").stderr == ""
    for path in "m.mlir", "out.mlir":
        run(f"{path} --input x.npy --output y.npy")
        np.testing.assert_allclose(np.load("y.npy"), y, tolerance, tolerance, strict=True)


def test_depthwise_weight_with_a_multiplier():
    x, w, scale = (random.uniform(1, 2, s).astype("f4") for s in [(1, 3, 3, 4), (3, 3, 4, 2), 8])
    y = np.einsum("nhwc,hwcm->ncm", x, w).reshape(1, 1, 1, 8) * scale
    layouts = 'data_layout = "NHWC", kernel_layout = "HWOI"'
    body = f"""{constant("%w", w)}\n{constant("%s", scale)}
      %0 = "relay.conv2d"(%x, %w) {{groups = 4, {layouts}}} : (!x, {tensor(w)}) -> !y
      %y = "relay.multiply"(%0, %s) : (!y, {tensor(scale)}) -> !y"""
    check(body, x, y, 1e-5)
    assert "multiply" not in Path("out.mlir").read_text()


def test_a_layer_casts_its_operands_to_its_result():
    for data, weight, result in [("f4", "f4", "f2"), ("f4", "i1", "i4"), ("u1", "i1", "i4")]:
        x = np.float32([[200.75, 2049 if data == "f4" else 3]]).astype(data)
        w = np.float32([[2, 0], [-100, 9]]).astype(weight)
        y = x.astype(result) @ w.astype(result).T
        body = f'{constant("%w", w)}\n%y = "relay.dense"(%x, %w) : (!x, {tensor(w)}) -> !y'
        check(body, x, y)
    x, w = np.uint8([200, 3]).reshape(1, 2, 1, 1), np.int8([-100, 9]).reshape(1, 2, 1, 1)
    body = f'{constant("%w", w)}\n%y = "relay.conv2d"(%x, %w) : (!x, {tensor(w)}) -> !y'
    check(body, x, np.full((1, 1, 1, 1), -19973, "i4"))


def test_a_convolution_with_its_own_out_layout():
    x, w, scale = (random.uniform(1, 2, s).astype("f4") for s in [(1, 3, 3, 3), (3, 3, 1, 1), 3])
    y = np.einsum("nchw,ocij->nhwo", x * scale[:, None, None], w) * scale
    body = f"""{constant("%w", w)}\n{constant("%s", scale)}\n{constant("%t", scale[:, None, None])}
      %0 = "relay.multiply"(%x, %t) : (!x, tensor<3x1x1xf32>) -> !x
      %1 = "relay.conv2d"(%0, %w) {{out_layout = "NHWC"}} : (!x, {tensor(w)}) -> !y
      %y = "relay.multiply"(%1, %s) : (!y, {tensor(scale)}) -> !y"""
    check(body, x, y, 1e-5)
    assert "multiply" not in Path("out.mlir").read_text()


def test_a_condition_is_any_number():
    a, b = np.float32([1, 2, 3, 4]), np.float32([5, 6, 7, 8])
    for x in np.float32([0.5, -0.0, -1e-30, 256]), np.int32([2, 0, -1, 256]):
        where = '"relay.where"({}, %a, %b) : (!x, !y, !y) -> !y'.format
        body = f"""{constant("%a", a)}\n{constant("%b", b)}\n{constant("%c", x)}
          %0 = {where("%x")}\n%1 = {where("%c")}
          %y = "relay.add"(%0, %1) : (!y, !y) -> !y"""
        check(body, x, 2 * np.where(x, a, b))
        assert Path("out.mlir").read_text().count("relay.where") == 1


def test_products_and_maxima_of_bools():
    x, other = np.array([0, 0, 1, 1], bool), np.array([0, 1, 0, 1], bool)
    body = """%c = "relay.const"() {value = dense<[false, true, false, true]> : !x} : () -> !x
      %0 = "relay.multiply"(%c, %c) : (!x, !x) -> !x
      %1 = "relay.maximum"(%0, %c) : (!x, !x) -> !x
      %y = "relay.NAME"(%x, %1) : (!x, !x) -> !y"""
    for name in "multiply", "maximum":
        check(body.replace("NAME", name), x, getattr(np, name)(x, other))
        assert Path("out.mlir").read_text().count('"relay.m') == 1


def test_ceil_mode_with_a_window_larger_than_the_data():
    x = np.float32([[[[-1, -2], [-3, -6]]]])
    window = "{pool_size = array<i64: 3>, strides = array<i64: 2>, ceil_mode = true}"
    for name, y in ("max", x.max(keepdims=True)), ("avg", x.mean(keepdims=True)):
        check(f'%y = "relay.{name}_pool2d"(%x) {window} : (!x) -> !y', x, y)


def test_norms_along_axis_0():
    x, gamma = random.normal(size=(4, 3)).astype("f4"), np.float32([1, 2, 3, 4])
    for name, groups, extra in ("instance", 4, ""), ("group", 2, ", num_groups = 2"):
        rows = x.reshape(groups, -1)
        rows = (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + 1e-5)
        body = f"""{constant("%g", gamma)}\n%y = "relay.{name}_norm"(%x, %g, %g) {{axis = 0{extra}}}
          : (!x, {tensor(gamma)}, {tensor(gamma)}) -> !y"""
        check(body, x, (rows.reshape(x.shape) + 1) * gamma[:, None], 1e-5)


def test_an_empty_list_of_axes():
    x = np.float32([[1, 2], [3, 4]])
    for flags, y in ("", x.sum()), (", keepdims = true", x.sum(keepdims=True)), ("", x):
        check(f'%y = "relay.sum"(%x) {{axis = array<i64>{flags}}} : (!x) -> !y', x, np.asarray(y))


def test_results_of_topk():
    x = np.zeros(4, "f4")
    for attributes, y, is_valid in [
        ('k = 2, ret_type = "values"', np.zeros(2, "f4"), True),
        ('k = -1, ret_type = "indices"', np.zeros(4, "i4"), True),
        ('k = 2, ret_type = "indices"', np.zeros(2, "f4"), False),
        ('k = 2, ret_type = "both"', np.zeros(2, "f4"), False),
        ('k = 2, ret_type = "all"', np.zeros(2, "f4"), False),
    ]:
        write(f'%y = "relay.topk"(%x) {{{attributes}}} : (!x) -> !y', x, y)
        assert (opt("--precast-optimize=precision=f16").returncode == 0) == is_valid, attributes


def test_codes_of_a_reshape():
    for codes, right, wrong in [
        ("0, -1", (2, 12), (4, 6)),
        ("-3, -2", (6, 4), (3, 8)),
        ("-4, 1, -1, -2", (1, 2, 3, 4), (2, 1, 3, 4)),
        ("-1, 0", (8, 3), (6, 4)),
    ]:
        for shape in right, wrong:
            body = f'%y = "relay.reshape"(%x) {{newshape = array<i64: {codes}>}} : (!x) -> !y'
            write(body, np.zeros((2, 3, 4), "f4"), np.zeros(shape, "f4"))
            done = opt()
            assert done.returncode == 0 and ("warning" in done.stderr) == (shape == wrong), codes


def test_roots_of_special_values():
    x = np.float32([4, -1, np.inf, -np.inf, 0])
    check('%y = "relay.sqrt"(%x) : (!x) -> !y', x, np.float32([2, np.nan, np.inf, np.nan, 0]))


def test_whole_numbers_stay_whole():
    n = np.arange(1, 201, dtype="f4")
    for op, x, y in [
        ('"relay.divide"(%x, %x) : (!x, !x)', n, np.ones_like(n)),
        ('"relay.sqrt"(%x) : (!x)', n * n, n),
        ('"relay.mean"(%x) {axis = 0} : (!x)', np.tile(n, (41, 1)), n),
    ]:
        body = f'%0 = {op} -> {tensor(y)}\n%y = "relay.cast"(%0) : ({tensor(y)}) -> !y'
        check(body, x, y.astype("i4"))
        done = opt("--precast-relay-to-tosa")
        assert done.returncode == 1 and "TOSA cannot compute it exactly" in done.stderr


def test_a_quotient_stays_exact_through_folds_and_calls():
    n = np.float32([41, 47, 55, 61])
    kind = tensor(n)
    body = f"""{constant("%n", n)}\n{constant("%half", np.full(4, 0.5, "f4"))}
      %0 = "relay.divide"(%x, %n) : (!x, !x) -> !x
      %1 = "relay.divide"(%0, %half) : (!x, !x) -> !x
      %y = func.call @whole(%1) : ({kind}) -> !y
      return %y : !y
    }}
    func.func private @whole(%x: !x) -> !y {{
      %y = "relay.cast"(%x) : (!x) -> !y"""
    check(body, n, np.full(4, 2, "i4"))


def test_an_encoding_is_not_lowered():
    kind = 'tensor<2xf32, "tag">'
    Path("m.mlir").write_text(f"""func.func @main(%x: {kind}) -> {kind} {{
      %y = "relay.negative"(%x) : ({kind}) -> {kind}
      return %y : {kind}
    }}""")
    assert "a tensor has an encoding" in opt("--precast-relay-to-tosa").stderr


run_tests(globals())
