# RUN: rm -rf %t && %python %s %t
"""Samples, comparisons, recorded ranges, the report and progress, as a user meets them."""

import html.parser
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

Path(sys.argv[1]).mkdir()
os.chdir(sys.argv[1])


def run(command, status=0):
    words = command.split() if isinstance(command, str) else command
    result = subprocess.run(["precast-run", *words], capture_output=True, text=True)
    assert result.returncode == status, (command, result.stdout, result.stderr)
    return result.stdout + result.stderr


def refuses(command, message):
    output = run(command, 1)
    assert message in output and output.count("error:") == 1, output


def save(**arrays):
    for name, array in arrays.items():
        np.save(name, array)


def write_chain(path, steps, dtype="f32", shape=(4,), located=True):
    """Each step is (op, name) or (op, name, extra); see the cases below."""
    lines, value = [], "%x"

    def tensor():
        return f"tensor<{''.join(f'{size}x' for size in shape)}{dtype}>"

    argument = tensor()
    for i, (op, name, *extra) in enumerate(steps):
        before, operands, attributes = tensor(), [value], ""
        if op == "transpose":
            shape = [shape[axis] for axis in extra[0]]
            attributes = f"{{perms = array<i32: {str(extra[0])[1:-1]}>}}"
        elif op == "cast":
            dtype = extra[0]
        elif extra:
            lines.append(f"%c{i} = arith.constant dense<{extra[0]}> : {before}")
            operands.append(f"%c{i}")
        types = ", ".join([before] * len(operands))
        location = f"loc({name})" * located
        value = f"%{i}"
        lines.append(
            f"{value} = tosa.{op} {', '.join(operands)} {attributes} : ({types}) -> {tensor()} "
            + location
        )
    header = f'func.func @main(%x: {argument} loc("x")) -> {tensor()} {{'
    Path(path).write_text("\n".join([header, *lines, f"return {value} : {tensor()}", "}"]))


def test_options():
    assert "--record-ranges" in run("--help")
    assert re.fullmatch(r"precast-run \d+\.\d+\.\d+\n", run("--version"))
    write_chain("abs.mlir", [("abs", '"a"')])
    refuses("", "no model is given")
    refuses("abs.mlir --frobnicate", "unknown option '--frobnicate'")
    refuses("abs.mlir --input", "--input needs a value")
    refuses("abs.mlir --seed -1", "--seed takes a whole number")
    refuses("abs.mlir --compare abs.mlir --tolerance nan", "--tolerance takes a number")
    refuses("abs.mlir --record-ranges", "needs -o")
    refuses("abs.mlir -o y.npy", "written with --output")
    refuses("absent.mlir", "absent.mlir")
    refuses("abs.mlir --function f", "there is no function 'f'; the module has: main")
    refuses("abs.mlir --output ./abs.mlir", "will not be overwritten")


def test_samples():
    Path("sum é.mlir").write_text("""
      func.func private @other() { return }
      func.func @sum(%a: tensor<?x2xf32> loc("image"), %b: tensor<?x2xf32>) -> tensor<?x2xf32> {
        %0 = tosa.add %a, %b : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
        return %0 : tensor<?x2xf32>
      }""")
    one, three = np.float32([[1, 2]]), np.arange(6.0).reshape(3, 2)
    save(one=one, three=three, flat=np.float32([1, 2, 3]))
    inputs = ["sum é.mlir", *(f"--input={name}.npy" for name in ("one", "one", "three", "one"))]
    assert "three.npy: note:" in run([*inputs, "--output", "a.npy", "--output", "b.npy"])
    assert (np.load("a.npy") == 2 * one).all() and (np.load("b.npy") == three + one).all()
    assert "sample 2, result 0: tensor<3x2xf32>\n[[1, 3],\n [3, 5],\n [5, 7]]" in run(inputs)
    refuses([*inputs, "--output=a.npy"], "1 --output given, but 2 needed")
    refuses(inputs[:4], "no --input for argument 1 of @sum, which is tensor<?x2xf32>")
    refuses(
        [inputs[0], "--input=flat.npy", "--input=one.npy"],
        "flat.npy has the shape [3], but argument 0 ('image') of @sum has the shape [?, 2]",
    )


def test_random_inputs():
    write_chain("same.mlir", [("identity", '"a"')], shape=(100, 100))
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        run(f"same.mlir --seed {seed} --output {name}.npy")
    a, b, c = (np.load(f"{name}.npy") for name in "abc")
    assert (a == b).all() and (a != c).any()
    assert abs(a.mean()) < 0.05 and abs(a.std() - 1) < 0.05
    assert run("same.mlir").count("...") == 7
    write_chain("indices.mlir", [("identity", '"a"')], "i64", (100,))
    run("indices.mlir --output a.npy")
    assert set(np.load("a.npy")) == {0, 1, 2, 3}


def test_measures():
    x = np.float32([0.1, -2.7, 3.3, 1.9])
    save(x=x)
    write_chain("wide.mlir", [("abs", '"a"')])
    write_chain("half.mlir", [("abs", '"a"')], "f16")
    output = run("half.mlir --input x.npy --compare wide.mlir")
    found = {k: float(v) for k, v in re.findall(r"  ([a-z ]+): ([-+.e\d]+)\n", output)}
    wide, half = np.abs(x).astype(float), np.abs(x).astype(np.float16).astype(float)
    error = np.abs(wide - half).max()
    assert np.isclose(found["absolute error"], error, 0.01, 0)
    assert np.isclose(found["relative error"], error / wide.max(), 0.01, 0)
    assert abs(found["cosine"] - wide @ half / np.linalg.norm(wide) / np.linalg.norm(half)) < 1e-8
    assert "past the tolerance of 1e-05" in run(
        "half.mlir --input x.npy --compare wide.mlir --tolerance=1e-5", 1
    )
    write_chain("log.mlir", [("log", '"a"')])
    assert "NaN: 1 (reference: 1)" in run("log.mlir --input x.npy --compare log.mlir")
    write_chain("long.mlir", [("abs", '"a"')], shape=(5,))
    refuses("long.mlir --compare wide.mlir", "tensor<5xf32> in the model, but tensor<4xf32>")
    # These two are the same f64.
    write_chain("even.mlir", [("add", '"a"', 1 << 60)], "i64")
    write_chain("odd.mlir", [("add", '"a"', (1 << 60) + 1)], "i64")
    assert "absolute error: 1\n" in run("odd.mlir --compare even.mlir", 1)


def test_first_non_finite():
    """The infinite mask does no harm, since the exponential takes it to zero."""
    steps = [("add", '"mask"', "[0.0, 0.0, 0.0, -6.0e4]"), ("sub", '"more"', "[0., 0., 0., 6.0e4]")]
    steps += [("exp", '"weights"'), ("exp", '"blow"'), ("log", '"shrink"')]
    write_chain("wide.mlir", steps)
    write_chain("half.mlir", steps, "f16")
    save(calm=np.float32([1, 1, 1, 1]), wild=np.float32([1, 3, 1, 1]))
    output = run("half.mlir --compare wide.mlir --input calm.npy --input wild.npy", 1)
    assert "inf: 1 (reference: 0)" in output and "the worst sample is number 2" in output
    assert "non-finite is 'tosa.exp' at blow, with 0 NaN and 1 inf" in output, output


def test_masks():
    """A mask of -inf is to blame when it hides a whole row, and not for a fault beside it."""
    source = """
      func.func @main(%x: tensor<2xT>, %m: tensor<2xf32>) -> tensor<2xT> {
        %mask = tosa.cast %m : (tensor<2xf32>) -> tensor<2xT> loc("mask")
        %scores = tosa.exp %x : (tensor<2xT>) -> tensor<2xT> loc("scores")
        %0 = tosa.add %scores, %mask : (tensor<2xT>, tensor<2xT>) -> tensor<2xT> loc("softmax")
        %1 = tosa.reduce_max %0 {axis = 0 : i32} : (tensor<2xT>) -> tensor<1xT> loc("softmax")
        %2 = tosa.sub %0, %1 : (tensor<2xT>, tensor<1xT>) -> tensor<2xT> loc("softmax")
        %3 = tosa.exp %2 : (tensor<2xT>) -> tensor<2xT> loc("softmax")
        return %3 : tensor<2xT>
      }"""
    for dtype in ("f16", "f32"):
        Path(f"{dtype}.mlir").write_text(source.replace("T", dtype))
    for x, mask, culprit in [([12, 0], [0, -3e38], "scores"), ([1, 0], [-3e38, -3e38], "mask")]:
        save(x=np.float32(x), mask=np.float32(mask))
        output = run("f16.mlir --compare f32.mlir --input x.npy --input mask.npy", 1)
        assert f"at {culprit}, with 0 NaN" in output, output


def test_first_drift():
    """The model has its channels last, and takes one harmless step that the reference does not."""
    shape = (1, 8, 12, 10)
    steps = [("tanh", '"first"'), ("add", '"second"', 0.5), ("sin", '"third"'), ("abs", '"last"')]
    write_chain("reference.mlir", steps, shape=shape)
    steps = [
        ("transpose", '"first"', (0, 2, 3, 1)),
        ("tanh", '"first"'),
        ("add", '"second"', 5.5),
        ("sub", 'fused["first", "second"]', 5.0),
        ("cos", 'fused["second", "third"]'),
        ("abs", '"last"'),
        ("transpose", '"last"', (0, 3, 1, 2)),
    ]
    for located, place in [(True, "third"), (False, "model.mlir:8:6")]:
        write_chain("model.mlir", steps, shape=shape, located=located)
        output = run("model.mlir --compare reference.mlir", 1)
        assert f"the first value to drift is 'tosa.cos' at {place}," in output, output


def test_ranges():
    write_chain("model.mlir", [("add", '"shift"', 1.0), ("log", '"log"'), ("cast", '"c"', "i32")])
    samples = np.float32([[0, 1, 2, 3], [-1, 0, 7, 0]])
    save(a=samples[0], b=samples[1])
    run("model.mlir --input a.npy --input b.npy --record-ranges -o ranges.mlir")
    text = subprocess.check_output(
        ["mlir-opt", "ranges.mlir", "--mlir-print-debuginfo", "--mlir-print-local-scope"], text=True
    )
    assert text.count("precast.range") == 2
    ranges = re.findall(r'precast.range = array<f64: (\S+), (\S+)>.* loc\("(\w+)"\)', text)
    assert [*map(float, ranges[0][:2]), ranges[0][2]] == [0, 8, "shift"]
    assert ranges[1][0] == "0xFFF0000000000000" and np.isclose(float(ranges[1][1]), np.log(8))
    write_chain("log.mlir", [("log", '"log"')])
    output = run("log.mlir --record-ranges -o ranges.mlirbc")
    assert "random inputs" in output and "first value with a NaN" in output
    assert Path("ranges.mlirbc").read_bytes().startswith(b"ML\xefR")


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert all(key != "src" and (key != "href" or value[0] == "#") for key, value in attributes)

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_report():
    name = "<script>alert('&')</script>"
    steps = [("add", f'"{name}"', "[1.0, 2.0, 3.0, 4.0]"), ("exp", '"exp"')]
    write_chain("wide.mlir", steps)
    write_chain("<b>.mlir", steps, "f16")
    save(x=np.float32([0, 0, 0, 8]))
    run("<b>.mlir --input x.npy --compare wide.mlir --report page.html", 1)
    page = Page("page.html")
    assert "script" not in page.tags and page.tags.count("svg") == 2
    assert {name, "<b>.mlir", "Failed:", f"{np.exp(12):.4g}"} <= {*page.texts}
    assert "The model's constants take 50.0% of the reference's bytes." in page.texts
    run("wide.mlir --report page.html")
    assert Page("page.html").tags.count("circle") == 3


def test_progress():
    write_chain("abs.mlir", [("abs", '"a"')])
    assert run("abs.mlir --output y.npy") == ""
    screen, terminal = pty.openpty()
    command = ["precast-run", "abs.mlir", "--output", "y.npy"]
    subprocess.run(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}, check=True)
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 4096)
    assert b"running the model, sample 1 of 1: op 0 of 1" in shown and shown.endswith(b"\r\033[K$")


for name, test in list(globals().items()):
    if name.startswith("test_"):
        test()
