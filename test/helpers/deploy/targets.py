"""Narrows an export in stock mlir-opt, runs it, and lists the targets that it misses."""

import os
import re
from dataclasses import dataclass, field

from .toolchain import compile_in_iree, least_cosine, load_in_iree, load_in_xla, optimize

LEAST_COSINE = {"f16": 0.9999, "bf16": 0.999}
LEAST_NARROW_PERCENT = 99
MOST_BYTES_IN_F16 = 0.52

# Apart from their batch norms, the convolutional networks subtract, multiply and take roots of no
# floats, and divide once at most, for a mean. A named linalg op's own body is not printed.
_NORM_OP = re.compile(
    r"\b(?:arith\.(?:subf|mulf)|math\.r?sqrt|cf\.assert .*variance|stablehlo\.batch_norm)"
    r'|"stablehlo\.(?:subtract|multiply|r?sqrt)".*f\d+>$',
    re.M,
)
_DIVISION = re.compile(r'\barith\.divf|"stablehlo\.divide".*f\d+>$', re.M)


def count_norm_ops(path):
    text = path.read_text()
    return len(_NORM_OP.findall(text)) + len(_DIVISION.findall(text)[1:])


@dataclass
class Outcome:
    precision: str
    bytes_left: float  # As a share of the export's constants.
    narrow_percent: float
    norm_ops: tuple[int, int] | None = None  # Before and after.
    cosines: dict[str, float] = field(default_factory=dict)  # By engine.

    def misses(self):
        targets = {
            f"the cosine in {engine} is {cosine:.7f}": cosine >= LEAST_COSINE[self.precision]
            for engine, cosine in self.cosines.items()
        }
        is_narrow = self.narrow_percent >= LEAST_NARROW_PERCENT
        targets[f"only {self.narrow_percent}% of the multiply-adds are narrow"] = is_narrow
        if self.precision == "f16":
            is_small = self.bytes_left <= MOST_BYTES_IN_F16
            targets[f"{self.bytes_left:.1%} of the bytes remain"] = is_small
        if self.norm_ops:
            before, after = self.norm_ops
            targets["no batch norm was found in the export"] = before > 0
            targets[f"{after} ops of batch norms remain"] = after == 0
        return [miss for miss, is_met in targets.items() if not is_met]


def deploy(stock_opt, export, precision, folder, in_iree=True):
    evidence = " evidence=proved" if export.is_transformer else ""
    passes = [f"precast-optimize{{precision={precision}{evidence}}}"]
    result = folder / f"{export.path.stem}-{precision}.mlir"
    before = optimize(stock_opt, export.path, [], os.devnull)
    after = optimize(stock_opt, export.path, passes, result)
    outcome = Outcome(precision, after.constant_bytes / before.constant_bytes, after.narrow_percent)
    if export.has_batch_norms:
        outcome.norm_ops = count_norm_ops(export.path), count_norm_ops(result)
    if in_iree:
        function = load_in_iree(compile_in_iree(result))
        outcome.cosines["IREE"] = least_cosine(function, export.samples)
    if export.from_jax:
        outcome.cosines["XLA"] = least_cosine(load_in_xla(export.from_jax, result), export.samples)
    return outcome


def check(stock_opt, export, folder, precisions_in_iree):
    """For a lit test: prints each precision's outcome, and gives all that were missed."""
    # The sanitizers watch Precast alone, and IREE has had the same module in the plain run.
    if "ASAN_OPTIONS" in os.environ:
        precisions_in_iree = []
    misses = []
    for precision in LEAST_COSINE:
        outcome = deploy(stock_opt, export, precision, folder, precision in precisions_in_iree)
        print(export.path.stem, outcome)
        misses += [f"{export.path.stem} in {precision}: {miss}" for miss in outcome.misses()]
    return misses
