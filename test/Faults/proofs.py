# RUN: rm -rf %t && %python %s %t
"""Values that leave f16's range, although all that it takes to foresee this is in the module."""

import numpy as np
from faults.cases import BF16, F16, Within, every_way_to, fault, harmless, main
from faults.checks import ADD, POOL, computes_in

EVERY_WAY = [*every_way_to("f16"), "precast-optimize{precision=f16 evidence=proved}"]
F16_THROUGHOUT = "precast-optimize{precision=f16 convert-io=true}"
NARROW_SUMS = "precast-mixed-precision{to=f16 accumulate=narrow convert-io=true}"
NARROW_LAYERS = computes_in("f16")


@fault([*EVERY_WAY, BF16], ceiling=0.9998, within=Within(relative=0.03))
@harmless(F16, computes_in("f16"), ceiling=0.5)
def proved_inverse(g, ceiling):
    """1 / (1 - p) is at most 5000, until p is rounded to 1 on its way into a layer."""
    p = g.clamp(g.argument(g.uniform(0, 2, 4, 8)), 0, ceiling)
    shuffled = g.dense(p, np.roll(np.eye(8), 3, axis=0))
    return g.dense(g.unary("reciprocal", g.sub(1, shuffled)), g.uniform(0.05, 0.15, 8, 8))


@fault(F16_THROUGHOUT, least=6e-9)
@harmless(F16_THROUGHOUT, computes_in("f16", ADD), least=0.125)
def proved_epsilon(g, least):
    """Every result fits f16. One channel's epsilon does not."""
    epsilon = g.uniform(0.1, 0.3, 8)
    epsilon[2] = least
    x = np.vstack([np.zeros(8), g.uniform(0, 2, 3, 8)])
    return g.unary("rsqrt", g.add(g.argument(x, promise=(0, 2)), epsilon))


@fault(NARROW_SUMS, largest=6000)
@harmless(NARROW_SUMS, computes_in("f16", POOL, ("tosa", "relay")), largest=6)
def proved_pool(g, largest):
    """The operand and the average fit f16. The sum of a window does not."""
    x = g.argument(g.uniform(0.8, 1, 1, 3, 5, 2) * largest, promise=(0, largest))
    return g.pool(x, "avg", [3, 5], [0] * 4)


def layer_after_exp(g, x):
    return g.dense(g.unary("exp", x), g.uniform(0.01, 0.05, 8, 8))


@fault(EVERY_WAY, ceiling=13)
def exp_into_matmul(g, ceiling):
    """An exponential that stays wide is no help, if its 440,000 is then cast for a layer."""
    return layer_after_exp(g, g.clamp(g.argument(g.uniform(0, 16, 4, 8)), -1, ceiling))


@fault(F16, ceiling=13)
@harmless(F16, NARROW_LAYERS, ceiling=3)
def exp_of_minimum(g, ceiling):
    """The same with a limit on one side only."""
    return layer_after_exp(g, g.binary("minimum", g.argument(g.uniform(0, 16, 4, 8)), ceiling))


@fault(EVERY_WAY, largest=2.5e5)
@harmless(F16, NARROW_LAYERS, largest=2.5)
def large_variable(g, largest):
    """The weights are TOSA's variable, or in linalg a global."""
    weights = np.diag(g.uniform(1, 2, 8))
    weights[6, 1] = largest
    return g.product(g.argument(g.uniform(0.05, 0.2, 4, 8)), g.state(weights))


@fault(EVERY_WAY, factor=4e5)
@harmless(F16, NARROW_LAYERS, factor=4)
def linalg_scaled(g, factor):
    """In linalg the factor is a scalar in a body. Elsewhere, folded, it overflows the weights."""
    return g.dense(g.mul(g.argument(g.uniform(0.5, 2, 4, 8)), factor), g.uniform(1, 3, 8, 8))


main()
