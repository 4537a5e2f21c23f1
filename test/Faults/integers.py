# RUN: rm -rf %t && %python %s %t
"""Integer ops whose results change with the width of their type.

Each graph also has an innocent op, which must change its type.
"""

from faults.cases import EXACT, fault, main
from faults.checks import ADD, RESHAPE, computes_in

# linalg's bytes are signless.
WIDEN_BYTES = "precast-convert-precision{from=ui8,i8 to=i32,i32}"
WIDEN_BOOLS = "precast-convert-precision{from=i1 to=i8}"
NARROW_IF_SAFE = "precast-convert-precision{from=i64 to=i32 overflow=keep}"


ADDS_IN_I32 = computes_in("i32", ADD)


def innocent_sum(g, element):
    return g.add(g.argument([0, 3, 11, 17], element, (0, 17)), 20)


@fault(WIDEN_BYTES, ADDS_IN_I32, within=EXACT)
def bitwise_not_u8(g):
    """The inverse of 9 is 246 in a byte, and -10 in an i32."""
    x = g.argument([0, 9, 127, 128, 200, 255], "ui8")
    return [g.cast(g.invert(x), "f32"), innocent_sum(g, "i8")]


@fault(WIDEN_BOOLS, computes_in("i8", RESHAPE), within=EXACT)
def bitwise_not_bool(g):
    """The inverse of 1 is -2 in a byte, which is true as well."""
    x = g.argument([[True, False, False], [True, True, False]], "i1")
    return [g.invert(x), g.reshape(x, [6])]


@fault(NARROW_IF_SAFE, ADDS_IN_I32, promise=None, within=EXACT)
@fault(NARROW_IF_SAFE, ADDS_IN_I32, promise=(0, 32_000), within=EXACT)
def hash_i64(g, promise):
    """The tokens, the constants and the buckets all fit i32. The product between them does not."""
    tokens = g.argument([0, 5, 2730, 2731, 17_017, 32_000], "i64", promise)
    return [g.remainder(g.mul(tokens, 786_433), 8191), innocent_sum(g, "i64")]


main()
