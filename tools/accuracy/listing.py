"""Counts ops in the generic syntax of a TOSA function, without Precast's help."""

import re

# %3 = "tosa.add"(%1, %2) ... -> tensor<...> gives the result, the name, the operands and the type.
_OP = re.compile(r'^\s*(%\w+) = "tosa\.(\w+)"\(([^)]*)\).* -> (\S+)$', re.M)
_ARITHMETIC = ("add", "sub", "mul", "pow", "rsqrt", "reciprocal")
_FLOAT = r"tensor<[\dx]*b?f\d+>"


def count_transposes(listing: str) -> int:
    return listing.count('"tosa.transpose"')


def count_casts(listing: str) -> int:
    """Between float types."""
    return len(re.findall(rf'"tosa\.cast".*: \({_FLOAT}\) -> {_FLOAT}', listing))


def count_batch_norm_ops(listing: str) -> int:
    """Arithmetic on constants alone, or on a feature map and a constant that is not a scalar."""
    constants: dict[str, list[int]] = {}  # The shape of each value that depends on no input.
    count = 0
    for result, name, operand_text, result_type in _OP.findall(listing):
        operands = re.findall(r"%\w+", operand_text)
        shape = [int(size) for size in re.findall(r"(\d+)x", result_type)]
        if all(operand in constants for operand in operands):
            constants[result] = shape
        per_channel = any(size > 1 for operand in operands for size in constants.get(operand, ()))
        scales_feature_map = per_channel and len(shape) == 4
        if name in _ARITHMETIC and (result in constants or scales_feature_map):
            count += 1
    return count
