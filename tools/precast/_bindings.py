"""The MLIR bindings of JAX, torch-mlir and IREE, which print their dialects in generic form."""

import os
import re
from collections.abc import Callable
from typing import Any

from ._errors import Error

BYTECODE_MAGIC = b"ML\xefR"


def is_jax_export(value: Any) -> bool:
    return hasattr(value, "mlir_module_serialized")


def _generic_form(module: Any) -> bytes:
    return module.operation.get_asm(binary=True, print_generic_op_form=True, enable_debug_info=True)


def _parse_with_jax(content: bytes) -> Any:
    from jax.interpreters import mlir
    from jaxlib.mlir.dialects import stablehlo

    with mlir.make_ir_context() as context:
        # Bytecode may be VHLO, which this turns into StableHLO.
        if content.startswith(BYTECODE_MAGIC):
            return stablehlo.deserialize_portable_artifact(context, content)
        return mlir.ir.Module.parse(content)


def _parse_with_torch_mlir(content: bytes) -> Any:
    from torch_mlir import ir
    from torch_mlir.dialects import torch

    with ir.Context() as context:
        torch.register_dialect(context)
        return ir.Module.parse(content)


def _parse_with_iree(content: bytes) -> Any:
    from iree.compiler import ir

    return ir.Module.parse(content, ir.Context())


_PARSERS: tuple[Callable[[bytes], Any], ...] = (
    _parse_with_jax,
    _parse_with_torch_mlir,
    _parse_with_iree,
)


def print_generic(module: Any) -> bytes:
    """Takes a module or an op of any binding, a jax.export result, or what jit's `lower` gives."""
    if is_jax_export(module):
        return _generic_form(_parse_with_jax(bytes(module.mlir_module_serialized)))
    if hasattr(module, "compiler_ir"):
        return _generic_form(module.compiler_ir("stablehlo"))
    if hasattr(module, "operation"):
        return _generic_form(module)
    advice = "give MLIR text, a path, an MLIR module or a jax.export result"
    if hasattr(module, "state_dict"):
        advice = "export it first, with precast.export(model, *inputs)"
    elif callable(module):
        advice = "export a JAX function first, with jax.export.export(jax.jit(function))(*inputs)"
    raise TypeError(f"cannot read a model from this {type(module).__name__}; {advice}")


def _line_of(error: Error) -> int:
    found = re.search(r":(\d+):\d+$", error.place or "")
    return int(found[1]) if found else 0


def _errors_in(failure: Exception, file: str) -> list[Error]:
    """Of a binding's parser, which calls its text "-"."""
    return [
        Error(each.message, file + place[1])
        for each in getattr(failure, "error_diagnostics", ())
        if (place := re.fullmatch(r'loc\("-"(:\d+:\d+)\)', str(each.location)))
    ]


def reprint_generic(content: bytes, file: str, first_error: Error) -> bytes:
    """For a file that MLIR 22 cannot read.

    If no binding can either, raises the error of the parser that got furthest into it.
    """
    errors = [first_error]
    for parse in _PARSERS:
        try:
            generic = _generic_form(parse(content))
        except Exception as failure:  # Each has an error class of its own, and may be missing.
            errors += _errors_in(failure, file)[:1]
        else:
            escaped = "".join(f"\\{byte:02X}" for byte in os.fsencode(file))
            return generic.replace(b'loc("-":', f'loc("{escaped}":'.encode())
    raise max(errors, key=_line_of) from None
