# RUN: %python %s %t
"""Integer and bool conversions, run after the pass."""

import numpy as np
from retyping import run, transform, validate


def convert(text, options):
    return transform(text, f"--precast-convert-precision={options}")


NARROW = "from=int64 to=I32 convert-io=true"

clamp = convert(
    """func.func @main(%x: tensor<2xi64>) -> tensor<2xi64> {
  %0 = tosa.clamp %x {min_val = 1 : i64, max_val = 9223372036854775807 : i64}
    : (tensor<2xi64>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}""",
    NARROW,
)
assert "i64" not in clamp
assert run(clamp, [np.int32([0, 7])])[0].tolist() == [1, 7]

for cast, stored in (('"relay.cast"(%x)', "u8"), ("tosa.cast %x", "i8")):
    bools = convert(
        f"""func.func @main(%x: tensor<5xf32>) -> tensor<5xi1> {{
  %0 = {cast} : (tensor<5xf32>) -> tensor<5xi1>
  return %0 : tensor<5xi1>
}}""",
        f"from=bool to={stored} convert-io=true",
    )
    (truths,) = run(bools, [np.float32([0.01, -0.5, 256, np.nan, -0.0])])
    assert truths.dtype.itemsize == 1 and truths.dtype != np.bool_
    assert truths.tolist() == [1, 1, 1, 1, 0]

extended = convert(
    """func.func @main(%x: tensor<1xi32>) -> tensor<1xi64> {
  %one = arith.constant dense<1> : tensor<1xi64>
  %0 = arith.extsi %x : tensor<1xi32> to tensor<1xi64>
  %1 = arith.addi %0, %one : tensor<1xi64>
  return %1 : tensor<1xi64>
}""",
    NARROW,
)
assert "extsi" not in extended
assert run(extended, [np.int32([-5])])[0].tolist() == [-4]

blob = "0x08000000" + np.int64([1, 2, 3]).tobytes().hex()
resource = convert(
    f"""func.func @main() -> tensor<3xi64> {{
  %0 = "tosa.const"() {{values = dense_resource<blob> : tensor<3xi64>}} : () -> tensor<3xi64>
  return %0 : tensor<3xi64>
}}
{{-# dialect_resources: {{builtin: {{blob: "{blob}"}}}} #-}}""",
    NARROW,
)
(values,) = run(resource, [])
assert "dense_resource" in resource and values.dtype == np.int32 and values.tolist() == [1, 2, 3]

control_flow = convert(
    """!t = tensor<2xi64>
func.func @main(%c: tensor<i1>, %x: !t) -> !t {
  %0 = "tosa.cond_if"(%c, %x) ({
  ^bb0(%a: !t):
    %1 = func.call @double(%a) : (!t) -> !t
    tosa.yield %1 : !t
  }, {
  ^bb0(%a: !t):
    tosa.yield %a : !t
  }) : (tensor<i1>, !t) -> !t
  return %0 : !t
}
func.func private @double(%x: !t) -> !t {
  %0 = tosa.add %x, %x : (!t, !t) -> !t
  return %0 : !t
}""",
    "from=i64 to=i32",
)
validate(control_flow)
assert "@double(%arg0: tensor<2xi32>)" in control_flow and control_flow.count("tosa.cast") == 2
assert run(control_flow, [np.True_, np.int64([-3, 4])])[0].tolist() == [-6, 8]

# Every pair of integer types saturates a constant as NumPy's clip does.
NAMES = [f"{sign}i{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
LIMITS = {name: np.iinfo(name.replace("i", "int")) for name in NAMES}
for shift in range(1, len(NAMES)):
    targets = NAMES[shift:] + NAMES[:shift]
    lines, types = [], []
    for index, name in enumerate(NAMES):
        kind = f"tensor<3x{name}>"
        data = f"dense<[{LIMITS[name].min}, 5, {LIMITS[name].max}]> : {kind}"
        lines.append(f'%{index} = "relay.const"() {{value = {data}}} : () -> {kind}')
        types.append(kind)
    results = ", ".join(f"%{index}" for index in range(len(NAMES)))
    body = "\n".join([*lines, f"return {results} : {', '.join(types)}"])
    text = f"func.func @main() -> ({', '.join(types)}) {{\n{body}\n}}"
    text = convert(text, f"from={','.join(NAMES)} to={','.join(targets)} convert-io=true")
    for source, target, actual in zip(NAMES, targets, run(text, [], len(NAMES)), strict=True):
        old, new = LIMITS[source], LIMITS[target]
        assert actual.dtype == new.dtype
        assert actual.tolist() == [max(old.min, new.min), 5, min(old.max, new.max)], (
            source,
            target,
        )
