# RUN: rm -rf %t && %python %s %t
"""StableHLO that JAX does not write: rare forms that must run, and malformed ones that must not."""

import os
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np
from run_tool import refuses, run, run_tests

ALIASES = "!v = tensor<4xf32>\n!s = tensor<f32>\n!i = tensor<i32>\n!b = tensor<i1>\n"
LESS = "{comparison_direction = #stablehlo<comparison_direction LT>}"
X = np.float32([3, -1, 2, -4])


def write(body):
    Path("m.mlir").write_text(
        f"{ALIASES}func.func @main(%x: !v, %i: !i, %s: !s) -> !v {{\n{body}\nreturn %y : !v\n}}"
    )


def result(index=0):
    for name, array in {"x": X, "i": np.int32(index), "s": np.float32(-1)}.items():
        np.save(name, array)
    run("m.mlir --input x.npy --input i.npy --input s.npy --output y.npy")
    return np.load("y.npy")


def region(value, kind="!v"):
    return f'{{ "stablehlo.return"({value}) : ({kind}) -> () }}'


def test_a_case_out_of_range_takes_the_last_region():
    write(f"""%r = "stablehlo.reverse"(%x) {{dimensions = array<i64: 0>}} : (!v) -> !v
      %y = "stablehlo.case"(%i) ({region("%x")}, {region("%r")}) : (!i) -> !v""")
    for index, expected in [(0, X), (1, X[::-1]), (-1, X[::-1]), (7, X[::-1])]:
        np.testing.assert_array_equal(result(index), expected)


def test_regions_use_values_from_outside():
    write(f"""%p = "stablehlo.convert"(%i) : (!i) -> !b
      %y = "stablehlo.if"(%p) ({{
        %sorted = "stablehlo.sort"(%x) ({{
        ^bb0(%a: !s, %b: !s):
          %c = "stablehlo.multiply"(%a, %s) : (!s, !s) -> !s
          %d = "stablehlo.multiply"(%b, %s) : (!s, !s) -> !s
          %less = "stablehlo.compare"(%c, %d) {LESS} : (!s, !s) -> !b
          "stablehlo.return"(%less) : (!b) -> ()
        }}) : (!v) -> !v
        "stablehlo.return"(%sorted) : (!v) -> ()
      }}, {region("%x")}) : (!b) -> !v""")
    np.testing.assert_array_equal(result(1), -np.sort(-X))
    np.testing.assert_array_equal(result(0), X)


def test_batch_norm():
    write("""%m = "stablehlo.reshape"(%x) : (!v) -> tensor<1x4xf32>
      %v = "stablehlo.constant"() {value = dense<[1.0, 2.0, 3.0, 4.0]> : !v} : () -> !v
      %n = "stablehlo.batch_norm_inference"(%m, %x, %v, %v, %v)
        {epsilon = 0.5 : f32, feature_index = 1}
        : (tensor<1x4xf32>, !v, !v, !v, !v) -> tensor<1x4xf32>
      %y = "stablehlo.reshape"(%n) : (tensor<1x4xf32>) -> !v""")
    v = np.arange(1, 5)
    np.testing.assert_allclose(result(), (X - v) / np.sqrt(v + 0.5) * X + v, rtol=1e-6)


def test_an_f16_product_adds_in_f16():
    write("""%one = "stablehlo.constant"() {value = dense<1.0> : tensor<4096xf16>}
        : () -> tensor<4096xf16>
      %sum = "stablehlo.dot"(%one, %one) : (tensor<4096xf16>, tensor<4096xf16>) -> tensor<f16>
      %wide = "stablehlo.convert"(%sum) : (tensor<f16>) -> !s
      %y = "stablehlo.broadcast_in_dim"(%wide) {broadcast_dimensions = array<i64>} : (!s) -> !v""")
    np.testing.assert_array_equal(result(), np.ones(4096, np.float16).cumsum()[-1])


def test_malformed_ops():
    gather = """%y = "stablehlo.gather"(%x, %i) {{slice_sizes = array<i64: {}>,
      dimension_numbers = #stablehlo.gather<{}>}} : (!v, !i) -> !v"""
    sort = """%y = "stablehlo.sort"(%x) ({{ ^bb0(%a: {0}, %b: {0}):
      "stablehlo.return"(%a) : ({0}) -> () }}) : (!v) -> !v"""
    for body, message in [
        ('%y = "stablehlo.constant"() : () -> !v', "it has no value"),
        (
            '%y = "stablehlo.constant"() {value = dense<1> : tensor<4xi32>} : () -> !v',
            "does not have the type of its result",
        ),
        (
            '%y = "stablehlo.add"(%x, %s) : (!v, !s) -> !v',
            "iree-opt refuses it: 'stablehlo.add' op",
        ),
        ('%y = "stablehlo.novel"(%x) : (!v) -> !v', "'stablehlo.novel'"),
        ('%y = "stablehlo.reshape"(%s) : (!s) -> !v', "changes the number of elements"),
        ('%y = "stablehlo.iota"() {iota_dimension = 3} : () -> !v', "one of 1 axes"),
        ('%y = "stablehlo.while"(%x) : (!v) -> !v', "two regions"),
        ('%y = "stablehlo.case"(%i) : (!i) -> !v', "a region for each"),
        ('%y = "stablehlo.sort"(%x) : (!v) -> !v', "must have a region"),
        (sort.format("!s"), "does not yield one i1"),
        (sort.format("!v"), "does not take single elements"),
        (gather.format(5, "offset_dims = [0], start_index_map = [0]"), "do not suit data"),
        (gather.format(4, "offset_dims = [0], start_index_map = [1]"), "do not suit data"),
        (gather.format(4, "offset_dims = [9], start_index_map = [0]"), "do not suit data"),
        ('%y = "stablehlo.dynamic_update_slice"(%x, %x) : (!v, !v) -> !v', "a start and a size"),
        ('%y = "stablehlo.composite"(%x) {decomposition = @gone} : (!v) -> !v', "has no body"),
        ('%y = "stablehlo.custom_call"(%x) {call_target_name = "mine"} : (!v) -> !v', "'mine'"),
    ]:
        write(body)
        refuses("m.mlir", message)


def test_joined_shapes_must_fit():
    kind = "tensor<?x?xf32>"
    np.save("a", np.ones((2, 3), np.float32))
    np.save("b", np.ones((2, 5), np.float32))
    for op in '"stablehlo.concatenate"(%a, %b) {dimension = 0}', "tensor.concat dim(0) %a, %b":
        Path("m.mlir").write_text(f"""func.func @main(%a: {kind}, %b: {kind}) -> {kind} {{
          %y = {op} : ({kind}, {kind}) -> {kind}
          return %y : {kind}
        }}""")
        refuses("m.mlir --input a.npy --input b.npy", "[2, 3] and [2, 5] cannot be joined")


def test_an_infinity_that_no_selection_takes_is_no_accident():
    for taken, is_accident in ("%x, %huge", False), ("%huge, %x", True):
        write(f"""%k = "stablehlo.constant"() {{value = dense<3.0e38> : !v}} : () -> !v
          %true = "stablehlo.constant"() {{value = dense<true> : !b}} : () -> !b
          %huge = "stablehlo.multiply"(%x, %k) : (!v, !v) -> !v
          %y = "stablehlo.select"(%true, {taken}) : (!b, !v, !v) -> !v""")
        result()
        command = ["precast-run", "m.mlir", *(f"--input={name}.npy" for name in "xis")]
        said = subprocess.run(command, capture_output=True, text=True).stderr
        assert ("non-finite" in said) == is_accident, said


def test_a_function_must_return():
    for last in ['"stablehlo.return"(%x) : (!v) -> ()', '"stablehlo.reshape"(%x) : (!v) -> !v']:
        Path("m.mlir").write_text(f"""{ALIASES}func.func @main(%x: !v) -> !v {{
          %y = "stablehlo.reshape"(%x) : (!v) -> !v\n{last} }}""")
        refuses("m.mlir", "cannot run")


def test_iree_is_found_at_run_time():
    write('%y = "stablehlo.negate"(%x) : (!v) -> !v')
    with mock.patch.dict(os.environ, PRECAST_IREE_OPT="./absent"):
        refuses("m.mlir", "pip install iree-base-compiler")
    with mock.patch.dict(os.environ, PRECAST_IREE_OPT="false"):
        refuses("m.mlir", "false fails")


def spying_on_iree():
    """Meanwhile, each call of iree-opt adds a line to the file "calls", and its input to "seen"."""
    for record in "calls", "seen":
        Path(record).write_text("")
    spy = Path("a spy")
    spy.write_text('#!/bin/sh\necho call >>calls\ntee -a seen | iree-opt "$@"\n')
    spy.chmod(0o755)
    return mock.patch.dict(os.environ, PRECAST_IREE_OPT="./a spy")


def test_iree_runs_once_and_sees_no_weight():
    write("""%w = "stablehlo.constant"() {value = dense<[7.0, 1.0, 2.0, 5.0]> : !v} : () -> !v
      %p = "stablehlo.multiply"(%x, %w) : (!v, !v) -> !v
      %y = "stablehlo.abs"(%p) : (!v) -> !v""")
    with spying_on_iree():
        np.testing.assert_array_equal(result(), abs(X * [7, 1, 2, 5]))
    seen = Path("seen").read_text()
    assert Path("calls").read_text() == "call\n" and "multiply" in seen and "dense" not in seen


def test_a_reference_shares_the_kernels():
    write('%y = "stablehlo.negate"(%x) : (!v) -> !v')
    with spying_on_iree():
        run("m.mlir --compare m.mlir")
    assert Path("calls").read_text() == "call\n"


run_tests(globals())
