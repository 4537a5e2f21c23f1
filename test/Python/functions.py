# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The package's functions on TOSA, against NumPy and against the tools that they stand for."""

import copy
import html
import json
import pickle
import re
import subprocess
import tempfile
import unittest
import unittest.mock
import warnings
from pathlib import Path

import ml_dtypes
import numpy as np
import precast

RANDOM = np.random.default_rng(0)
WEIGHTS = RANDOM.standard_normal((2, 1, 64, 64), np.float32) / 8
X = RANDOM.standard_normal((1, 4, 64), np.float32)
EXPECTED = X @ WEIGHTS[0] @ WEIGHTS[1]
ODD_NAME = "<script>x, 'y' {z}\\é"


def two_layers(second_name="second"):
    first, second = (f'dense<"0x{each.tobytes().hex()}"> : !w' for each in WEIGHTS)
    quoted = json.dumps(second_name, ensure_ascii=False)
    signature = "(!x, !w, tensor<1xf32>, tensor<1xf32>) -> !x"
    return f"""
    !x = tensor<1x4x64xf32>
    !w = tensor<1x64x64xf32>
    func.func @main(%x: !x) -> !x {{
      %z = "tosa.const"() {{values = dense<0.0> : tensor<1xf32>}} : () -> tensor<1xf32>
      %a = "tosa.const"() {{values = {first}}} : () -> !w
      %b = "tosa.const"() {{values = {second}}} : () -> !w
      %0 = tosa.matmul %x, %a, %z, %z : {signature} loc("first")
      %1 = tosa.matmul %0, %b, %z, %z : {signature} loc({quoted})
      return %1 : !x
    }}"""


MODEL = two_layers()
SUM = """func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.add %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}"""


def answer_of(model):
    model.save("answering.mlirbc")
    np.save("x.npy", X)
    subprocess.check_call(["precast-run", "answering.mlirbc", "--input=x.npy", "--output=y.npy"])
    return np.load("y.npy")


def error_of(model):
    return np.abs(answer_of(model) - EXPECTED).max() / np.abs(EXPECTED).max()


def types_of_layers(result):
    return {each.place: each.dtype for each in result.decisions if each.op == "tosa.matmul"}


class Case(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("error", precast.PrecastWarning)

    def check_error(self, place, cause, function, *arguments, **keywords):
        with self.assertRaises(precast.Error) as caught:
            function(*arguments, **keywords)
        self.assertEqual(caught.exception.place, place)
        self.assertRegex(caught.exception.cause, cause)


class Optimize(Case):
    @classmethod
    def setUpClass(cls):
        cls.small = precast.optimize(MODEL, precision="f16")

    def test_result(self):
        self.assertTrue(1e-5 < error_of(self.small) < 2e-3)
        self.assertEqual(self.small.bytes_before, WEIGHTS.nbytes + 4)
        self.assertEqual(self.small.bytes_after, WEIGHTS.nbytes // 2 + 2)
        self.assertEqual(types_of_layers(self.small), {"first": "f16", "second": "f16"})

    def test_text_is_the_tool_s(self):
        flags = ["--precast-optimize=precision=f16", "--mlir-print-op-generic"]
        text = subprocess.check_output(["precast-opt", *flags], input=MODEL, text=True)
        self.assertEqual(str(self.small), text)
        self.small.save(Path("small.mlir"))
        self.assertEqual(Path("small.mlir").read_text(), text)

    def test_each_form_of_a_model(self):
        Path("-a {b}.mlir").write_bytes(b"\xef\xbb\xbf" + MODEL.replace("\n", "\r\n").encode())
        wide = precast.optimize(MODEL)
        wide.save("wide.mlirbc")
        wide.save("wide.tosa")
        for form in ("-a {b}.mlir", MODEL.encode(), wide, bytes(wide), Path("wide.mlirbc")):
            self.assertEqual(str(precast.optimize(form, precision=np.float16)), str(self.small))
        self.assertTrue(1e-5 < error_of(precast.optimize("wide.tosa", precision="fp16")) < 2e-3)

    def test_a_pipe(self):
        with subprocess.Popen(["echo", MODEL], stdout=subprocess.PIPE) as echo:
            piped = precast.optimize(f"/dev/fd/{echo.stdout.fileno()}", precision="f16")
        self.assertEqual(str(piped), str(self.small))

    def test_a_name_stays_text(self):
        pattern = ODD_NAME.replace("\\", "\\\\")
        with self.assertWarnsRegex(precast.PrecastWarning, "50% of the multiply-adds") as caught:
            result = precast.optimize(two_layers(ODD_NAME), precision="f16", keep=pattern)
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(types_of_layers(result), {"first": "f16", ODD_NAME: "f32"})
        self.assertIn(html.escape(ODD_NAME), result.report)
        framed = re.search(r'srcdoc="([^"]*)"', result._repr_html_())
        self.assertEqual(html.unescape(framed[1]), result.report)

    def test_samples_are_evidence(self):
        with self.assertWarnsRegex(precast.PrecastWarning, "stay wide.*samples="):
            precast.optimize(MODEL, precision="f16", evidence="observed")
        result = precast.optimize(MODEL, precision="f16", evidence="observed", samples=X)
        self.assertEqual(types_of_layers(result), {"first": "f16", "second": "f16"})

    def test_copies_outlive_the_first(self):
        with (
            tempfile.TemporaryDirectory() as folder,
            unittest.mock.patch("tempfile.tempdir", folder),
        ):
            first = precast.optimize(MODEL, precision="f16")
            copies = [pickle.loads(pickle.dumps(first)), copy.deepcopy(first), copy.copy(first)]
            del first
            self.assertEqual({bytes(each) for each in copies}, {bytes(self.small)})
            copies.clear()
            self.assertEqual(list(Path(folder).iterdir()), [])

    def test_errors(self):
        optimize = precast.optimize
        self.check_error(None, "'precision': 'f7' is not one of", optimize, MODEL, precision="f7")
        self.check_error(str(Path("no.mlir").absolute()), "No such file", optimize, "no.mlir")
        self.check_error("<model>:2:21", "undeclared", optimize, SUM.replace(", %b :", ", %c :"))
        self.check_error("<model>", "empty", optimize, b"")
        self.check_error(None, "brace without", optimize, MODEL, precision="f16", keep="a{")
        self.check_error("a/", "folder", self.small.save, "a/")
        with self.assertWarnsRegex(precast.PrecastWarning, "nothing was done"):
            optimize("// Only a comment.\n")
        self.check_error(None, "PyTorch checkpoint", optimize, b"PK\3\4")
        self.check_error(None, "<model>:513: brackets nest", optimize, "module {\n" * 100_000)
        self.check_error(None, "jax.export", self.small.to_jax)
        self.check_error(None, "cannot write no/a.mlir", self.small.save, "no/a.mlir")
        self.assertRaisesRegex(TypeError, "MLIR text", optimize, 3)

    def test_a_failed_save_leaves_the_file(self):
        Path("old.tosa").write_text("old")
        relay = MODEL.replace("return %1", '%2 = "relay.relu"(%1) : (!x) -> !x\n return %2')
        self.assertRaisesRegex(
            precast.Error, "relay.relu", precast.optimize(relay).save, "old.tosa"
        )
        self.assertEqual(Path("old.tosa").read_text(), "old")


class Compress(Case):
    def test_levels(self):
        result = precast.compress(MODEL, to="i8", group="channel")
        self.assertEqual([each.dtype for each in result.decisions], ["i8", "i8"])
        self.assertLess(result.bytes_after, 0.27 * result.bytes_before)
        self.assertTrue(1e-3 < error_of(result) < 2e-2)

    def test_a_group_without_levels(self):
        with self.assertWarnsRegex(precast.PrecastWarning, "group is for"):
            precast.compress(MODEL, group=16)

    def test_a_type_of_ml_dtypes(self):
        result = precast.compress(MODEL, to=ml_dtypes.float8_e4m3fn)
        self.assertEqual({each.dtype for each in result.decisions}, {"f8E4M3FN"})


class Compare(Case):
    def test_measures(self):
        small = precast.optimize(MODEL, precision="bf16")
        y = answer_of(small).astype(np.float64).ravel()
        comparison = precast.compare(small, MODEL, X, tolerance=0.02)
        self.assertTrue(comparison)
        (difference,) = comparison.differences
        wide = EXPECTED.ravel()
        self.assertAlmostEqual(difference.absolute_error, np.abs(y - wide).max(), delta=1e-5)
        cosine = y @ wide / np.linalg.norm(y) / np.linalg.norm(wide.astype(np.float64))
        self.assertAlmostEqual(difference.cosine, cosine, delta=1e-8)

        failed = precast.compare(small, MODEL, tolerance=1e-6)
        self.assertFalse(failed)
        self.assertRegex(
            failed.failure, "past the tolerance of 1e-06\nnote: the first value to drift"
        )
        self.assertIn("Failed:", failed._repr_html_())

    def test_each_form_of_samples(self):
        a, b = np.float32([1, 2]), np.float32([0.5, 4])
        odd = (a.astype(ml_dtypes.bfloat16), np.float64([4, 0, 0.5])[::-2])
        for samples in ((a, b), [a, b], [(a, a), (a, b)], iter([[a, b]]), odd):
            comparison = precast.compare(SUM.replace("add", "sub"), SUM, samples)
            self.assertEqual(comparison.differences[0].absolute_error, 2 * b.max())

    def test_a_sample_that_overflows(self):
        with self.assertWarnsRegex(
            precast.PrecastWarning, "array 2: .* 1 of its values overflowed"
        ):
            precast.compare(SUM, SUM, (np.float64([1, 2]), np.float64([1, 1e300])))

    def test_what_is_not_finite(self):
        ones = np.ones(2, np.float32)
        comparison = precast.compare(SUM.replace("add", "pow"), SUM, (-ones, ones / 2))
        self.assertEqual(comparison.differences[0].absolute_error, np.inf)
        self.assertTrue(np.isnan(comparison.differences[0].cosine))
        with self.assertWarnsRegex(precast.PrecastWarning, "both models give NaN"):
            precast.compare(SUM.replace("add", "sub"), SUM, (ones, ones * np.nan))

    def test_errors(self):
        compare = precast.compare
        self.check_error(
            None, r"^sample 2 has the shape \[4, 64\]", compare, MODEL, MODEL, [X, X[0]]
        )
        self.check_error(None, "^max_kl takes a number", compare, SUM, SUM, max_kl=-1)
        self.check_error(None, "has 2 array.*@main takes 1", compare, MODEL, MODEL, [(X, X)])
        self.check_error(None, "has 1 array.*@main takes 2", compare, SUM, SUM, [(X,), (X,)])
        self.check_error(None, "no samples", compare, SUM, SUM, [])
        self.check_error(None, "sample 2 has 1 arr", compare, SUM, SUM, [(X, X), X])
        self.check_error("sample 1", "objects", compare, MODEL, MODEL, np.array([None]))
        self.assertRaisesRegex(TypeError, "sample 1 is a dict", compare, MODEL, MODEL, {"x": X})


class Tune(Case):
    SAMPLES = list(RANDOM.standard_normal((16, *X.shape), np.float32))

    def test_within_a_budget(self):
        tuned = precast.tune(MODEL, self.SAMPLES, max_error=0.03)
        self.assertTrue(1e-3 < error_of(tuned) < 0.03 and 1e-3 < tuned.relative_error < 0.03)
        self.assertEqual(
            {d.place: d.dtype for d in tuned.decisions}, {"first": "i8", "second": "i8"}
        )
        self.assertEqual(tuned.bytes_before, WEIGHTS.nbytes + 4)
        self.assertEqual(precast.optimize(MODEL, plan=tuned.plan).bytes_after, tuned.bytes_after)
        self.assertIn("Size against error", tuned._repr_html_())

    def test_errors(self):
        self.check_error(None, "max_error, max_kl or max_bytes", precast.tune, MODEL, X)
        self.check_error(None, "^max_bytes cannot be met", precast.tune, MODEL, X, max_bytes=1e3)


unittest.main()
