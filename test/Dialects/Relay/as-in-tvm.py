# RUN: rm -rf %t && %python %s %t
"""Forms that TVM accepts have its meaning, and their lowering keeps whole numbers whole."""

import subprocess
from pathlib import Path

import numpy as np
from run_tool import run, run_tests

random = np.random.default_rng(0)


def tensor(array):
    element = {"float32": "f32", "int32": "i32"}[array.dtype.name]
    return f"tensor<{''.join(f'{size}x' for size in array.shape)}{element}>"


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
    opt("--precast-relay-to-tosa")
    assert "tosa.pow" not in Path("out.mlir").read_text()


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


def test_what_is_past_level_8k_is_said():
    validate = "--tosa-attach-target=profiles=pro_fp,pro_int level=8k", "--tosa-validate"
    pools = [
        (f'"relay.avg_pool2d"(%x) {{pool_size = array<i64: 1, {n}>}}', (1, 2, 1, n), (1, 2, 1, 1))
        for n in (8192, 8193)
    ]
    norms = [
        ('"relay.group_norm"(%x, %g, %g) {num_groups = 2}', shape, shape)
        for shape in [(1, 4, 2, 2), (1, 4, 2, 2, 2, 2)]
    ]
    for op, before, after in pools + norms:
        types = "!x" + ", tensor<4xf32>" * op.count("%g")
        body = f"{constant('%g', np.float32([1, 2, 3, 4]))}\n%y = {op} : ({types}) -> !y"
        write(body, np.zeros(before, "f4"), np.zeros(after, "f4"))
        is_warned = "past level 8K" in opt("--precast-relay-to-tosa").stderr
        done = subprocess.run(["mlir-opt", *validate, "out.mlir"], capture_output=True)
        assert is_warned == (done.returncode != 0), (op, before, done.stderr)


run_tests(globals())
