"""Writes torch-mlir's in-memory IR in a form that MLIR 22 reads.

torch-mlir is built on a later MLIR, whose TOSA has another custom syntax and other native
properties. Generic syntax depends on neither, nor does what bytecode.py writes.
"""

import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch_mlir import ir

from .._files import open_output
from .bytecode import write_bytecode


def _bits_of(tensor: torch.Tensor) -> np.ndarray:
    """Its elements in order, as integers of their width, since NumPy lacks bf16 and fp8."""
    integers = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
    return tensor.contiguous().view(integers[tensor.element_size()]).numpy()


def tensor_of(shape: Sequence[int], element: ir.Type) -> ir.Type:
    """A negative size is dynamic."""
    sizes = [ir.ShapedType.get_dynamic_size() if size < 0 else size for size in shape]
    return ir.RankedTensorType.get(sizes, element)


def suits_resource(tensor_type: ir.Type) -> bool:
    """IREE fails on a bf16 resource of up to 256 bytes."""
    is_bf16 = isinstance(tensor_type.element_type, ir.BF16Type)
    return math.prod(tensor_type.shape) > (128 if is_bf16 else 1)


def float_constant(name: str, tensor: torch.Tensor, tensor_type: ir.Type) -> ir.Attribute:
    if suits_resource(tensor_type):
        return resource(name, _bits_of(tensor), tensor_type)
    return ir.DenseElementsAttr.get(_bits_of(tensor), type=tensor_type)


def resource(name: str, array: np.ndarray, tensor_type: ir.Type) -> ir.Attribute:
    """A dense_resource over the array, which it keeps alive."""
    # A key is an identifier: "0/weight" becomes "_0_weight".
    key = re.sub(r"^(?![A-Za-z_])|[^A-Za-z0-9_.]", "_", name)
    return ir.DenseResourceElementsAttr.get_from_buffer(
        np.ascontiguousarray(array), key, tensor_type
    )


def write_module(module: ir.Module, path: str | os.PathLike[str]) -> None:
    """Writes bytecode if the name ends in .mlirbc, else text. A failure leaves the old file."""
    path = Path(path)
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
            write_bytecode(module, Sink.write)
        else:
            module.operation.print(
                file=Sink, binary=True, print_generic_op_form=True, enable_debug_info=True
            )
        if errors:
            raise errors[0]
