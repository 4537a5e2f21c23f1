"""Random linalg on tensors, with arith, math and tensor, in the spellings of torch-mlir.

`LinalgGraph` weighs the steps by name. They are in `bodies`, `moves`, `reductions` and `layers`.
"""

from random_graph import WithScf
from random_spelt_out import SpeltOutGraph

from .layers import Layers
from .reductions import Reductions


class LinalgGraph(WithScf, Layers, Reductions):
    CONSTANT = "arith.constant", "value"
    # An unsigned scalar reaches arith only through a builtin cast.
    DIALECTS = {"builtin", "linalg", "arith", "math", "tensor", "cf", "scf", "func"}
    ELEMENTS = ("i1", "i8", "i32", "i64", "i64", "f16", "bf16", "f64")
    BODY_STEPS = SpeltOutGraph.BODY_STEPS | {"on_tensors": 2, "long_body": 2}
    STEPS = SpeltOutGraph.STEPS | {
        "on_tensors": 2,
        "long_body": 2,
        "embed": 1,
        "fused_sum": 1,
        "odd_maps": 6,
    }
    OUTER_CONSTANT_CHANCE = 0.6

    def any_condition(self):
        return self.scalar_op("tensor.extract", self.parameter([], "i1"))
