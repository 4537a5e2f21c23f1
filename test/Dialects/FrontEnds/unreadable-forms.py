"""A form that MLIR 22 cannot read gets the way to one that it can, and that way works.

RUN: %python %s %t %stock-opt
"""

import re
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)


def attempt(name, data):
    path = folder / name
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return subprocess.run(["precast-opt", path], capture_output=True, text=True, check=False)


def advice(name, data, before):
    """The code that the last line of the message gives after these words."""
    result = attempt(name, data)
    assert result.returncode == 1, result
    return re.search(rf"note: .*{before} (.*?)(?:; for a file.*)?$", result.stderr).group(1)


def check_readable(text):
    result = attempt("generic.mlir", text)
    assert result.returncode == 0 and "stablehlo.tanh" in result.stdout, result


f, x = jnp.tanh, jnp.ones(2)

code = advice("custom.mlir", jax.jit(f).lower(x).as_text(), "print it with")
generic = eval(code, {"jax": jax, "f": f, "x": x})
check_readable(generic)

data = jax.export.export(jax.jit(f))(x).mlir_module_serialized
*imports, code = advice("portable.mlirbc", data, "in Python:").split("; ")
scope = {"data": data}
exec("\n".join(imports), scope)
check_readable(eval(code, scope))

torch = """func.func @main(%x: !torch.vtensor<[2],f32>) -> !torch.vtensor<[2],f32> {
  %0 = torch.aten.tanh %x : !torch.vtensor<[2],f32> -> !torch.vtensor<[2],f32>
  return %0 : !torch.vtensor<[2],f32>
}"""
assert 'output_type="linalg-on-tensors"' in advice("torch.mlir", torch, "as you export it:")

# Bytecode in which StableHLO wrote its own attributes, which MLIR would read as other ones.
with (folder / "native.mlirbc").open("wb") as file:
    jax.jit(lambda x: (x * 2) @ x).lower(x).compiler_ir().operation.write_bytecode(file)
result = attempt("native.mlirbc", (folder / "native.mlirbc").read_bytes())
assert result.returncode == 1 and "only the stablehlo dialect itself can read" in result.stderr
command = [*sys.argv[2:], "--allow-unregistered-dialect", folder / "native.mlirbc"]
command.append("--pass-pipeline=builtin.module(precast-optimize)")
result = subprocess.run(command, capture_output=True, text=True, check=False)
assert result.returncode == 1 and "print the model as text" in result.stderr

# What Precast itself writes does open.
stored = subprocess.check_output(["precast-opt", "--emit-bytecode"], input=generic.encode())
check_readable(stored)

# JAX prints a byte for each value of a long mask, where MLIR 22 expects a bit.
mask = np.random.default_rng(0).random((11, 13)) < 0.5
masked = jax.jit(lambda x: x & mask).lower(mask).compiler_ir()
result = attempt("mask.mlir", masked.operation.get_asm(print_generic_op_form=True))
assert np.packbits(mask, bitorder="little").tobytes().hex().upper() in result.stdout, result
