# RUN: %python %s %t
"""Every TOSA op with a float operand converts to f16 and bf16, validates, and keeps its values."""

import re

import numpy as np
from retyping import PRELUDE, run, transform, validate

TYPES = {
    "%x": "tensor<1x4x4x2xf32>",
    "%m": "tensor<1x4x4xf32>",
    "%v": "tensor<1x2x4x4x2xf32>",
    "%w": "tensor<2x1x1x2xf32>",
    "%dw": "tensor<1x1x2x1xf32>",
    "%w3": "tensor<2x1x1x1x2xf32>",
    "%zero": "tensor<1xf32>",
    "%shift": "tensor<1xi8>",
    "%mask": "tensor<1x4x4x2xi1>",
    "%index": "tensor<1x4xi32>",
}
ARGUMENTS = ["%x", "%m", "%v", "%w", "%dw", "%w3", "%mask", "%index"]
X, M = TYPES["%x"], TYPES["%m"]
ONES, PAD = "array<i64: 1, 1>", "array<i64: 0, 0, 0, 0>"
CONV = f"acc_type = f32, stride = {ONES}, dilation = {ONES}, pad = {PAD}"
CONV3D = CONV.replace("1, 1", "1, 1, 1").replace("0, 0, 0, 0", "0, 0, 0, 0, 0, 0")
POOL = f"kernel = {ONES}, stride = {ONES}, pad = {PAD}"
AXIS = "axis = 3 : i32"
UNARY = "abs ceil floor exp log rsqrt reciprocal sin cos tanh sigmoid erf identity"
FFT = "tensor<1x4x3xf32>"

# (op, operands, attributes, results). A tuple of numbers is a shape operand.
OPS = [
    *((name, ["%x"], "", [X]) for name in UNARY.split()),
    *((name, ["%x", "%x"], "", [X]) for name in ("add", "sub", "pow", "maximum", "minimum")),
    *((name, ["%x", "%x"], "", [TYPES["%mask"]]) for name in ("equal", "greater", "greater_equal")),
    *(
        (f"reduce_{name}", ["%x"], AXIS, ["tensor<1x4x4x1xf32>"])
        for name in ("sum", "product", "max", "min")
    ),
    ("mul", ["%x", "%x", "%shift"], "", [X]),
    ("negate", ["%x", "%zero", "%zero"], "", [X]),
    ("clamp", ["%x"], "min_val = 1.0 : f32, max_val = 1.5 : f32", [X]),
    ("select", ["%mask", "%x", "%x"], "", [X]),
    ("argmax", ["%x"], AXIS, ["tensor<1x4x4xi32>"]),
    ("cast", ["%x"], "", ["tensor<1x4x4x2xi32>"]),
    ("conv2d", ["%x", "%w", "%zero", "%zero", "%zero"], CONV, [X]),
    ("depthwise_conv2d", ["%x", "%dw", "%zero", "%zero", "%zero"], CONV, [X]),
    ("conv3d", ["%v", "%w3", "%zero", "%zero", "%zero"], CONV3D, [TYPES["%v"]]),
    (
        "transpose_conv2d",
        ["%x", "%w", "%zero", "%zero", "%zero"],
        f"acc_type = f32, stride = {ONES}, out_pad = {PAD}",
        [X],
    ),
    ("matmul", ["%m", "%m", "%zero", "%zero"], "", [M]),
    ("avg_pool2d", ["%x", "%zero", "%zero"], f"acc_type = f32, {POOL}", [X]),
    ("max_pool2d", ["%x"], POOL, [X]),
    ("concat", ["%x", "%x"], AXIS, ["tensor<1x4x4x4xf32>"]),
    ("pad", ["%m", (0, 0, 0, 0, 1, 0), "%zero"], "", ["tensor<1x4x5xf32>"]),
    ("reshape", ["%m", (16,)], "", ["tensor<16xf32>"]),
    ("reverse", ["%x"], AXIS, [X]),
    ("slice", ["%m", (0, 1, 1), (1, 2, 2)], "", ["tensor<1x2x2xf32>"]),
    ("tile", ["%m", (2, 1, 1)], "", ["tensor<2x4x4xf32>"]),
    ("transpose", ["%m"], "perms = array<i32: 0, 2, 1>", [M]),
    ("gather", ["%m", "%index"], "", [M]),
    ("scatter", ["%m", "%index", "%m"], "", [M]),
    (
        "resize",
        ["%x", (2, 1, 2, 1), (0, 0), (0, 0)],
        "mode = #tosa.resize_mode<BILINEAR>",
        ["tensor<1x7x7x2xf32>"],
    ),
    ("fft2d", ["%m", "%m"], "inverse = false", [M, M]),
    ("rfft2d", ["%m"], "", [FFT, FFT]),
]

lines, results = [], []
for name, operands, attributes, types in OPS:
    names = []
    for operand in operands:
        if isinstance(operand, tuple):
            values = f"dense<{list(operand)}> : tensor<{len(operand)}xindex>"
            operand, kind = f"%s{len(lines)}", f"!tosa.shape<{len(operand)}>"
            TYPES[operand] = kind
            lines.append(f"{operand} = tosa.const_shape {{values = {values}}} : () -> {kind}")
        names.append(operand)
    signature = f"({', '.join(TYPES[each] for each in names)}) -> ({', '.join(types)})"
    call = f'"tosa.{name}"({", ".join(names)}) {{{attributes}}} : {signature}'
    lines.append(f"%{name}:{len(types)} = {call}")
    results += [(f"%{name}#{index}", kind) for index, kind in enumerate(types)]

returned = ", ".join(kind for _, kind in results)
lines.append(f"return {', '.join(name for name, _ in results)} : {returned}")
arguments = ", ".join(f"{name}: {TYPES[name]}" for name in ARGUMENTS)
model = f"func.func @main({arguments}) -> ({returned}) {{{PRELUDE}" + "\n".join(lines) + "}"

random = np.random.default_rng(0)
shapes = [[int(size) for size in re.findall(r"(\d+)x", TYPES[name])] for name in ARGUMENTS]
inputs = [np.float32(random.integers(4, 16, shape) / 8) for shape in shapes[:-2]]
inputs += [random.random(shapes[-2]) > 0.5, np.int32([[2, 0, 3, 1]])]
expected = run(model, inputs, len(results))

for narrow, tolerance in (("f16", 2e-3), ("bf16", 2e-2)):
    converted = transform(model, f"--precast-convert-precision=from=f32 to={narrow}")
    validate(converted)
    for name, *_ in OPS:
        line = next(line for line in converted.splitlines() if f"= tosa.{name} " in line)
        assert (f"x{narrow}>" in line) == ("fft" not in name), line
    actual = run(converted, inputs, len(results))
    for (name, _), after, before in zip(results, actual, expected, strict=True):
        np.testing.assert_allclose(after * 1.0, before * 1.0, tolerance, tolerance, err_msg=name)
