"""A module or a checkpoint to MLIR, in one call."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .._errors import Error
from . import CHECKPOINT_PACKAGES, DIALECTS, MODULE_PACKAGES, require

if TYPE_CHECKING:
    import torch
    from torch_mlir import ir

    from .examples import Dynamic
    from .promises import Ranges


def convert(
    model: torch.nn.Module | str | os.PathLike[str],
    inputs: Sequence[Any] = (),
    *,
    to: str = "tosa",
    dynamic: Dynamic = (),
    ranges: Ranges = (),
    pool: bool = True,
) -> ir.Module:
    """One function, @main, which `output.write_module` writes as MLIR 22.

    It shares the model's weights, so write it before they change. `precast.export` describes
    the arguments.
    """
    if to not in DIALECTS:
        raise Error(f"to is {to!r}, but must be 'tosa', 'linalg' or 'relay'")
    if isinstance(model, str | os.PathLike):
        require(CHECKPOINT_PACKAGES)
        from .models import load_model

        try:
            loaded = load_model(os.fspath(model), pool=None if pool else False)
        except Error as error:
            raise Error(error.cause, os.fspath(model)) from error
        model = loaded.module
        inputs = inputs or loaded.example_inputs()
        if isinstance(ranges, tuple | list) and not ranges:
            ranges = loaded.input_ranges_or_warn()
    require(MODULE_PACKAGES)
    from .linalg import to_linalg
    from .relay import to_relay
    from .tosa import to_tosa

    writers = {"tosa": to_tosa, "linalg": to_linalg, "relay": to_relay}
    return writers[to](model, inputs, ranges, dynamic)
