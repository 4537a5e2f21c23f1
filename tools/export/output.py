"""Writes torch-mlir's in-memory IR in a form that MLIR 22 reads.

torch-mlir is built on a later MLIR, whose TOSA has another custom syntax and other native
properties. Generic syntax, and bytecode from before native properties, depend on neither.
"""

import os
import re
from pathlib import Path

import numpy as np
from torch_mlir import ir

from . import ExportError

_BYTECODE_WITHOUT_PROPERTIES = 4


def resource(name: str, array: np.ndarray, tensor_type: ir.Type) -> ir.Attribute:
    """A dense_resource over the array, which it keeps alive."""
    # A key is an identifier: "0/weight" becomes "_0_weight".
    key = re.sub(r"^(?![A-Za-z_])|[^A-Za-z0-9_.]", "_", name)
    return ir.DenseResourceElementsAttr.get_from_buffer(
        np.ascontiguousarray(array), key, tensor_type
    )


def _write(module: ir.Module, path: Path, bytecode: bool) -> None:
    # Python's own file object, so that a full disk is an OSError.
    with path.open("xb") as file:
        errors: list[OSError] = []

        class Sink:
            @staticmethod
            def write(data: bytes) -> None:
                # An exception must not unwind through MLIR's printer.
                try:
                    if not errors:
                        file.write(data)
                except OSError as error:
                    errors.append(error)

        if bytecode:
            module.operation.write_bytecode(Sink, desired_version=_BYTECODE_WITHOUT_PROPERTIES)
        else:
            module.operation.print(
                file=Sink, binary=True, print_generic_op_form=True, enable_debug_info=True
            )
        if errors:
            raise errors[0]


def write_module(module: ir.Module, path: Path) -> None:
    """Writes bytecode if the name ends in .mlirbc, else text. A failure leaves the old file."""
    target = path.resolve()
    partial = target.with_name(f".precast-export-{os.getpid()}.partial")
    try:
        _write(module, partial, bytecode=path.suffix.lower() == ".mlirbc")
        partial.replace(target)
    except OSError as error:
        raise ExportError(f"cannot write {path}: {error.strerror}") from error
    finally:
        partial.unlink(missing_ok=True)
