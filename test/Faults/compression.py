# RUN: rm -rf %t && %python %s %t
"""Constants that are large enough to be compressed, and whose users cannot bear it."""

import numpy as np
from faults.cases import Within, fault, harmless, main
from faults.checks import stores

TO_F16 = "precast-compress-weights{to=f16}"
TO_BF16 = "precast-compress-weights{to=bf16}"
SIZE = 1100


@fault([TO_BF16, TO_F16], within=Within(absolute=0.01))
def compress_angles(g):
    """bf16 moves an angle of 800 by up to two radians. In linalg, the sine is inside a body."""
    return g.unary("sin", g.add(g.argument(g.uniform(-1, 1, SIZE)), 0.73 * np.arange(SIZE)))


@harmless(TO_BF16, stores("bf16", SIZE))
def offsets_without_sine(g):
    return g.add(g.argument(g.uniform(-1, 1, SIZE)), g.normal(1, SIZE))


@fault(TO_F16, least=3e-9)
@harmless(TO_F16, stores("f16", SIZE), least=0.25)
def compress_epsilon(g, least):
    """One floor in a thousand would become zero, and it alone guards its root."""
    floors = g.uniform(0.5, 2, SIZE)
    floors[700] = least
    return g.unary("rsqrt", g.binary("maximum", g.argument(g.uniform(-1, 0, 1, SIZE)), floors))


main()
