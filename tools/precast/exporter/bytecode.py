"""Writes bytecode that MLIR 22 reads, from torch-mlir's later MLIR.

Version 4 of the format has no native properties, which differ between the two. That leaves affine
maps: MLIR 22 stores them as text, and does not know the later binary form. Any version reads an
attribute that is stored as text, but no option asks for that. So each map is written inside an
opaque attribute, which has no binary form, and the wrapping is blanked on its way out:

    #precast_map.affine_map<(d0) -> (d0)>    ->    affine_map             <(d0) -> (d0)>

Spaces take its place, so every offset in the file stays right.
"""

import functools
from collections.abc import Callable
from types import SimpleNamespace

from torch_mlir import ir

_WITHOUT_PROPERTIES = 4
_WRAPPER = "precast_map"
_WRAPPED = f"#{_WRAPPER}.affine_map<".encode()
_UNWRAPPED = b"affine_map".ljust(len(_WRAPPED) - 1) + b"<"


def _wrap_maps(root: ir.Operation) -> None:
    @functools.cache
    def wrap(text: str) -> ir.Attribute:
        return ir.OpaqueAttr.get(_WRAPPER, text.encode(), ir.NoneType.get())

    def visit(op: ir.Operation) -> ir.WalkResult:
        for name in ("indexing_maps", "linalg.memoized_indexing_maps"):
            if name in op.attributes:
                maps = [wrap(str(each)) for each in op.attributes[name]]
                op.attributes[name] = ir.ArrayAttr.get(maps)
        return ir.WalkResult.ADVANCE

    root.walk(visit)


def write_bytecode(module: ir.Module, write: Callable[[bytes], None]) -> None:
    def unwrap(section: bytes) -> None:
        write(section.replace(_WRAPPED, _UNWRAPPED))

    with module.context:
        copy = module.operation.clone(ip=False).operation  # It shares the weights.
        _wrap_maps(copy)
        copy.write_bytecode(SimpleNamespace(write=unwrap), desired_version=_WITHOUT_PROPERTIES)
