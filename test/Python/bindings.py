# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# UNSUPPORTED: sanitizers
"""Modules of JAX and IREE, in each of their forms, come back in one that both of them run."""

import dataclasses
import pickle
from pathlib import Path

import iree.compiler
import iree.runtime
import jax
import jax.numpy as jnp
import numpy as np
import precast
from iree.compiler import ir as iree_ir
from jax.interpreters import mlir
from manual import check_narrow_answer

random = np.random.default_rng(0)
weight = random.standard_normal((32, 32), np.float32) / 6
x = random.standard_normal((12, 32), np.float32)
# MLIR 22 and its successors spell a mask of this size differently.
mask = random.random(x.shape) < 0.5
function = jax.jit(lambda x: jnp.where(mask, jnp.tanh(x @ weight), 0))
expected = np.asarray(function(x))
exported = jax.export.export(function)(x)
lowered = function.lower(x)


def in_jax(content):
    return dataclasses.replace(exported, mlir_module_serialized=content).call(x)


def in_iree(content):
    flags = ["--iree-llvmcpu-target-cpu=generic"]
    compiled = iree.compiler.compile_str(content, target_backends=["llvm-cpu"], extra_args=flags)
    return iree.runtime.load_vm_flatbuffer(compiled, driver="local-sync").main(x).to_host()


Path("vhlo.mlirbc").write_bytes(exported.mlir_module_serialized)
small = precast.optimize(exported, precision=jnp.float16)
for form in (
    lowered,
    lowered.compiler_ir(),
    "\ufeff" + lowered.as_text(),
    "vhlo.mlirbc",
    iree_ir.Module.parse(lowered.as_text(), iree_ir.Context()),
):
    check_narrow_answer(in_jax(bytes(precast.optimize(form, precision="f16"))), expected)

check_narrow_answer(small.to_jax().call(x), expected)
check_narrow_answer(jax.export.deserialize(small.to_jax().serialize()).call(x), expected)
check_narrow_answer(in_jax(str(small).encode()), expected)
check_narrow_answer(in_iree(str(small)), expected)
with mlir.make_ir_context():
    assert mlir.ir.Module.parse(str(small)).operation.verify()
assert precast.compare(str(small), exported, jnp.asarray(x))


# The module of this export takes the platform's number, and then only one of the three arrays.
def shifted(by):
    with_unused = jax.jit(lambda unused, named: named["x"] + by * named["x"].max())
    return jax.export.export(with_unused, platforms=["tpu", "cpu"])(x, {"w": x[0], "x": x})


sample = (x * 1e6, {"w": x[0], "x": x})
(difference,) = precast.compare(shifted(2), shifted(1), [sample]).differences
assert np.isclose(difference.absolute_error, x.max())
assert not pickle.loads(pickle.dumps(small)).to_jax().has_vjp()


def error_of(function, *arguments):
    try:
        function(*arguments)
    except (precast.Error, TypeError) as error:
        return error


# Places are those of the caller's own text, whichever parser read it.
lines = lowered.as_text().splitlines()
line = next(number for number, code in enumerate(lines, 1) if "stablehlo.tanh" in code)
decisions = precast.optimize(lowered.as_text(), precision="f16").decisions
assert any(d.op == "stablehlo.tanh" and d.place.startswith(f"<model>:{line}:") for d in decisions)
error = error_of(precast.optimize, lowered.as_text().replace("stablehlo.tanh", "stablehlo.tanhh"))
assert error.place.startswith(f"<model>:{line}:") and "tanhh" in error.cause, error

assert "convert_io" in str(
    error_of(precast.optimize(exported, precision="f16", convert_io=True).to_jax)
)
assert "jax.export.export" in str(error_of(precast.optimize, function))
