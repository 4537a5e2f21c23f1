"""Writes torch-mlir's in-memory IR in a form that MLIR 22 reads.

torch-mlir is built on a later MLIR, whose TOSA has another custom syntax and other native
properties. Generic syntax, and bytecode from before native properties, depend on neither.
"""

import re
from pathlib import Path

import numpy as np
from torch_mlir import ir

from .._files import open_output

_BYTECODE_WITHOUT_PROPERTIES = 4


def resource(name: str, array: np.ndarray, tensor_type: ir.Type) -> ir.Attribute:
    """A dense_resource over the array, which it keeps alive."""
    # A key is an identifier: "0/weight" becomes "_0_weight".
    key = re.sub(r"^(?![A-Za-z_])|[^A-Za-z0-9_.]", "_", name)
    return ir.DenseResourceElementsAttr.get_from_buffer(
        np.ascontiguousarray(array), key, tensor_type
    )


def write_module(module: ir.Module, path: Path) -> None:
    """Writes bytecode if the name ends in .mlirbc, else text. A failure leaves the old file."""
    with open_output(path) as file:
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

        if path.suffix.lower() == ".mlirbc":
            module.operation.write_bytecode(Sink, desired_version=_BYTECODE_WITHOUT_PROPERTIES)
        else:
            module.operation.print(
                file=Sink, binary=True, print_generic_op_form=True, enable_debug_info=True
            )
        if errors:
            raise errors[0]
