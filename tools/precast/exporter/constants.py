"""Puts the constants that torch-mlir's folding leaves inline into a form that every MLIR reads."""

import numpy as np
from torch_mlir import ir

from .lowering import path_of
from .output import resource, suits_resource


def _bits(values: ir.DenseElementsAttr) -> np.ndarray:
    if not isinstance(values.type.element_type, ir.BF16Type):
        return np.asarray(values)
    # The bindings cannot read bf16, but print over 100 values as dense<"0x...">.
    return np.frombuffer(bytes.fromhex(str(values).split('"')[1][2:]), np.uint16)


def move_to_resource(const: ir.Operation, attribute: str) -> None:
    """torch-mlir inlines each weight that it transposes."""
    values = const.attributes[attribute]
    if not isinstance(values, ir.DenseFPElementsAttr) or not suits_resource(values.type):
        return
    if values.is_splat:
        return
    # The resource is named after the module that uses it: loc("fc") gives "fc.weight".
    user = next((use.owner for use in const.result.uses), const)
    path = path_of(user.location)
    name = f"{path}.weight" if path else "weight"
    const.attributes[attribute] = resource(name, _bits(values), values.type)


def booleans_as_bytes(values: ir.Attribute) -> ir.DenseElementsAttr | None:
    """MLIR 22 stores a boolean in a bit, and later versions in a byte. None for other constants."""
    if not isinstance(values, ir.DenseIntElementsAttr) or values.is_splat:
        return None
    if values.type.element_type.width != 1:
        return None
    return ir.DenseElementsAttr.get(np.array(list(values), np.int8).reshape(values.type.shape))
