#include "Analysis/Bounds/Bound.h"

#include "Analysis/Bounds/IntegerInterval.h"
#include "Support/Checked.h"

// A stated end of this size, as in a mask or a ReLU's clamp, stands for "no limit".
static const double NO_LIMIT = 1e30;

Bound boundOfType(DType dtype) {
  if (dtype && !dtypeIsFloat(dtype))
    return boundWithin(integersOfType(dtype), UNANCHORED);
  return (Bound){.extent = dtype ? intervalAround(dtypeMax(dtype)) : UNBOUNDED,
                 .specials = MAY_BE_ANY_SPECIAL,
                 .looseness = UNANCHORED};
}

Bound anyValueLike(MlirValue value) {
  bool isIndex = mlirTypeIsAIndex(elementTypeOf(mlirValueGetType(value)));
  return boundOfType(isIndex ? DTYPE_I64 : valueDType(value));
}

Bound boundWithin(Extent extent, int looseness) {
  return (Bound){.extent = extent, .looseness = (int)minInt(looseness, UNANCHORED)};
}

Bound statedBound(Extent extent, DType dtype) {
  Extent finite = intersectIntervals(extent, boundOfType(dtype).extent);
  Bound bound = boundWithin(finite, extentMagnitude(finite) < NO_LIMIT ? 0 : UNANCHORED);
  if (dtypeIsFloat(dtype) && extent.low == -INFINITY)
    bound.specials |= MAY_BE_MINUS_INFINITY;
  if (dtypeIsFloat(dtype) && extent.high == INFINITY)
    bound.specials |= MAY_BE_PLUS_INFINITY;
  return bound;
}

Bound withoutAxes(const Bound *bound) { return joinBounds(bound, bound); }

Bound joinBounds(const Bound *a, const Bound *b) {
  return (Bound){.extent = joinExtents(a->extent, b->extent),
                 .specials = a->specials | b->specials,
                 .isRounded = a->isRounded && b->isRounded,
                 .looseness = (int)maxInt(a->looseness, b->looseness)};
}

bool boundContains(const Bound *outer, const Bound *inner) {
  return outer->extent.low <= inner->extent.low && outer->extent.high >= inner->extent.high &&
         (inner->specials & ~outer->specials) == 0;
}
