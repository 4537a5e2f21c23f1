"""Runs JAX functions in precast-run, and holds their results against XLA's."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax.interpreters import mlir
from jaxlib.mlir.dialects import stablehlo
from run_tool import run

jax.config.update("jax_enable_x64", True)


def generic(module):
    return module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)


def lowered(function, *arguments):
    return generic(jax.jit(function, keep_unused=True).lower(*arguments).compiler_ir())


def exported(function, *specifications):
    """The same through jax.export, which takes symbolic sizes."""
    data = jax.export.export(jax.jit(function, keep_unused=True))(*specifications)
    context = mlir.make_ir_context()
    return generic(stablehlo.deserialize_portable_artifact(context, data.mlir_module_serialized))


def input_flags(arguments, prefix="in"):
    flags = []
    for i, argument in enumerate(arguments):
        np.save(f"{prefix}{i}", argument)
        flags += ["--input", f"{prefix}{i}.npy"]
    return flags


def results_of(path, arguments, count):
    outputs = [f"out{i}.npy" for i in range(count)]
    run([path, *input_flags(arguments), *(f"--output={output}" for output in outputs)])
    return [np.load(output) for output in outputs]


def find_difference(ours, theirs, steps):
    """Floats may lie `steps` roundings apart, but their NaNs, infinities and zeros must match."""
    if ours.shape != theirs.shape:
        return f"shape {ours.shape} for {theirs.shape}"
    if jnp.issubdtype(theirs.dtype, jnp.floating):
        tolerance = steps * float(jnp.finfo(theirs.dtype).eps)
        if ours.dtype.kind != "f":
            ours = ours.view(theirs.dtype)
        ours, theirs = ours.astype(np.float64), theirs.astype(np.float64)
        same = np.isclose(ours, theirs, rtol=tolerance, atol=tolerance / 4, equal_nan=True)
        if not steps:
            same &= np.isnan(theirs) | (np.signbit(ours) == np.signbit(theirs))
    else:
        same = ours == theirs
    if same.all():
        return None
    return f"at {np.argwhere(~same)[:4].tolist()}: {ours[~same][:4]} for {theirs[~same][:4]}"


def check(cases, *samples, specifications=None):
    """Runs all the cases as one model, on each sample of arguments.

    `cases` maps a name to a function of the arguments, and the roundings by which it may differ.
    """

    def model(*arguments):
        return {name: function(*arguments) for name, (function, _) in cases.items()}

    text = exported(model, *specifications) if specifications else lowered(model, *samples[0])
    Path("model.mlir").write_text(text)
    faults = []
    for arguments in samples:
        expected = jax.tree.leaves_with_path(jax.jit(model)(*arguments))
        results = results_of("model.mlir", arguments, len(expected))
        for ours, (path, theirs) in zip(results, expected, strict=True):
            name = path[0].key
            if difference := find_difference(ours, np.asarray(theirs), cases[name][1]):
                faults.append(f"{name}: {difference}")
    assert not faults, "\n".join(faults)
