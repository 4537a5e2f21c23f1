# RUN: rm -rf %t && %python %s %t
"""Long sums of data that is converted to bf16. Added in bf16, they stop growing at 256 terms."""

from faults.cases import fault, main
from faults.checks import SUBTRACT, computes_in

TO_BF16 = "precast-convert-precision{from=f32 to=bf16}"
# The sums must not stay right by keeping their data wide.
NARROW_DATA = computes_in("bf16", SUBTRACT)


def long_row(g):
    return g.sub(2, g.argument(g.uniform(0.5, 1.5, 1, 3000)))


@fault(TO_BF16, NARROW_DATA)
def two_sums(g):
    """In linalg they share one body. TOSA and relay have no bodies, so there they are two ops."""
    return g.moments(long_row(g))


@fault(TO_BF16, NARROW_DATA)
def fma_sum(g):
    """In linalg the body adds with math.fma. In TOSA and relay, a row is multiplied by itself."""
    return g.sum_of_squares(long_row(g))


main()
