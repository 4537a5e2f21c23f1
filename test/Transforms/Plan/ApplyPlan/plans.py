# RUN: %python %s %t
"""A plan gives NumPy's answer, and one that does not fit is one error."""

import json
import subprocess

import numpy as np
from level_models import assert_has_levels, product
from retyping import FOLDER, Tosa, run, transform

PLAN = FOLDER / "plan.json"
FLAG = f"--precast-optimize=plan={PLAN}"
weight = np.random.default_rng(0).standard_normal((64, 32), np.float32)
text, inputs = product("relay", weight)
FIRST = "4:8"  # the layer has no name, so a plan calls it by its line and column


def plan_of(*layers, version=1):
    return json.dumps({"version": version, "layers": layers})


def attempt(text, *flags):
    return subprocess.run(["precast-opt", *flags], input=text, capture_output=True, text=True)


def applied(layer):
    PLAN.write_bytes(b"\xef\xbb\xbf" + plan_of({"name": FIRST, **layer}).encode() + b"\r\n")
    return run(transform(text, FLAG), inputs)[0]


np.testing.assert_array_equal(applied({}), weight)
np.testing.assert_array_equal(applied({"type": "f16"}), np.float16(weight))
np.testing.assert_array_equal(applied({"weight": "f16"}), np.float16(weight))
found = applied({"weight": "i4", "group": 16})
assert_has_levels(found, 4, 16)
assert np.linalg.norm(found - weight) < 0.08 * np.linalg.norm(weight)

for layer in {"type": "f16", "weight": "f32"}, {"type": "f64"}:
    PLAN.write_text(plan_of({"name": FIRST, **layer}))
    done = attempt(text, FLAG)
    assert "which the plan asks for" in done.stderr and done.returncode == 0, done.stderr

for plan, message in [
    (plan_of(version=2), "has version 2, and this Precast reads version 1"),
    ("[]", 'a plan is an object with "version": 1'),
    ('{"version": 1, "layers": [', "plan.json: "),
    ("[" * 100000, "nest deeper"),
    (plan_of({"name": "4:9"}), f"'4:9', which the model lacks; it has '{FIRST}'"),
    (plan_of({"name": FIRST}, {"name": FIRST}), "twice"),
    (plan_of({"name": FIRST, "wieght": "i4"}), "the key 'wieght' is not one of"),
    (plan_of({"name": FIRST, "type": "i8"}), f"layers[0], {FIRST}: 'type'"),
    (plan_of({"name": FIRST, "group": 3}), "neither channel nor an even number"),
    (plan_of({"type": "f16"}), "it needs a 'name'"),
]:
    PLAN.write_text(plan)
    done = attempt(
        text, FLAG, "--mlir-print-ir-after-failure", "--mlir-print-op-on-diagnostic=false"
    )
    assert (done.returncode, done.stdout, done.stderr.count("error:")) == (1, "", 1), done.stderr
    assert message in done.stderr, done.stderr
    assert transform(text).split("{-#")[0].strip() in done.stderr, done.stderr

# A scale of the inputs folds into the weight, but not under a plan; compressing then warns.
g = Tosa()
scale = np.ones((1, 1, 64))
scale[..., 5] = 0.02
scaled = g.apply("mul", g.argument(np.eye(64)[None]), g.constant(scale))
text = g.text(g.matmul(g.matmul(scaled, g.constant(weight[None])), g.argument(np.eye(32)[None])))
PLAN.write_text(plan_of())
assert "tosa.mul" in transform(text, FLAG)
assert "tosa.mul" not in transform(text, "--precast-optimize")
PASSES = ["--precast-optimize", "--precast-compress-weights=to=i4"]
for passes, warns in (PASSES, True), (PASSES[::-1], False):
    done = attempt(text, *passes)
    assert ("round to zero" in done.stderr) == warns and done.returncode == 0, done.stderr
