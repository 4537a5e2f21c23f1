// Sums, means, pools and the other reductions. In any order, a sum of n terms is off by at most
// n * unit * (the sum of their magnitudes), where the unit is the accumulator's: Jeannerod and
// Rump, "Improved error bounds for inner products in floating-point arithmetic" (2013).
//
//   mean of 16 values in [0, 10000]      the result is in [0, 10000], but the sum on the way
//                                        reaches 160000, which overflows an accumulator of f16
#include "Analysis/Rules/Rule.h"
#include "Rewrite/Describe.h"

// The type that the op's attribute names, or else that of its result.
static DType ownAccumulatorOf(const Rule *rule) {
  const char *name = rule->info->names.accumulator;
  MlirAttribute attr = name ? getAttr(rule->op, name) : NO_ATTR;
  DType named =
      attr.ptr && mlirAttributeIsAType(attr) ? dtypeOf(mlirTypeAttrGetValue(attr)) : DTYPE_NONE;
  return dtypeIsFloat(named) ? named : rule->precision.own.dtype;
}

// Whether the sum stays wide when the op's data goes narrow.
static bool hasWideAccumulator(const Rule *rule) {
  bool isApart = rule->info->names.accumulator || rule->resultIsSum;
  return isApart && !rule->bounds->options.narrowing.accumulatesNarrow;
}

Precision accumulatorOf(const Rule *rule) {
  DType own = ownAccumulatorOf(rule);
  if (!rule->narrow || !hasWideAccumulator(rule))
    return precisionOf(own, rule->narrow);
  return precisionOf(own, dtypeIn(rule->narrow, HALF_DTYPES) ? DTYPE_F32 : rule->narrow);
}

// A sum of terms with one sign is at least as large as each of them.
static Extent extentOfSum(const Precision *accumulator, Extent term, double fewest, double most) {
  double magnitude = extentMagnitude(term);
  double error = most * roundingError(accumulator, most * magnitude);
  Extent sum = intervalAdd(intervalMultiply(term, interval(fewest, most)), intervalAround(error));
  if (term.low >= 0)
    sum.low = fmax(sum.low, fewest > 0 ? term.low : 0);
  if (term.high <= 0)
    sum.high = fmin(sum.high, fewest > 0 ? term.high : 0);
  return intervalWithoutNan(sum);
}

Bound sumOf(const Rule *rule, const Precision *accumulator, const Bound *term, double count) {
  double most = fmin(count, MOST_TERMS);
  double fewest = isfinite(count) ? count : 0;
  // Terms of both signs mostly cancel, whereas those of one do add up.
  bool hasBothSigns = term->extent.low < 0 && term->extent.high > 0;
  Bound sum = boundWithin(interval(0, 0), hasBothSigns ? term->looseness + 1 : term->looseness);
  if (!extentIsEmpty(term->extent))
    sum.extent = extentOfSum(accumulator, roundExtent(accumulator, term->extent), fewest, most);
  sum.specials = term->specials;
  double magnitude = boundMagnitude(&sum);
  if (!hasWideAccumulator(rule))
    notePeak(rule->finding, magnitude, sum.looseness);
  // A part of the sum may overflow, though the whole would fit.
  if (magnitude >= accumulator->own.overflow) {
    noteHazard(rule->finding, HAZARD_OVERFLOW);
    sum.specials |= sum.extent.low < 0 ? MAY_BE_MINUS_INFINITY : 0;
    sum.specials |= sum.extent.high > 0 ? MAY_BE_PLUS_INFINITY : 0;
  }
  if ((sum.specials & MAY_BE_INFINITE) == MAY_BE_INFINITE)
    sum.specials |= MAY_BE_NAN;
  return sum;
}

// Whether the sum is divided, or each term, or the sum multiplied by an inverse.
static Bound meanOf(const Rule *rule, const Bound *term, double count) {
  Precision accumulator = accumulatorOf(rule);
  Bound sum = sumOf(rule, &accumulator, term, count);
  // The inverse of a large count may be subnormal, or flushed. So may each divided term.
  double most = fmin(count, MOST_TERMS);
  double scaling = most * accumulator.flush > 1 ? 1 : 4 * accumulator.unit;
  double error = (most * accumulator.unit + scaling) * (1 + scaling) * boundMagnitude(term) +
                 fmin(boundMagnitude(term), (most + 1) * accumulator.flush);
  Extent terms = extentIsEmpty(term->extent) ? interval(0, 0) : term->extent;
  Bound mean = boundWithin(intervalAdd(terms, intervalAround(error)), term->looseness);
  mean.extent.low = terms.low >= 0 ? fmax(mean.extent.low, 0) : mean.extent.low;
  mean.extent.high = terms.high <= 0 ? fmin(mean.extent.high, 0) : mean.extent.high;
  mean.specials = sum.specials;
  // The mean of nothing is NaN.
  if (!isfinite(count) || count == 0)
    mean.specials |= MAY_BE_NAN;
  roundResult(rule, &mean, NULL);
  return mean;
}

static Bound productOf(const Rule *rule, const Bound *factor, double count) {
  if (mayBeInfinite(factor))
    return unknownResult(rule, resultOf(rule->op));
  double magnitude = boundMagnitude(factor);
  double growth = magnitude <= 1 ? 1 : magnitude * (1 + rule->precision.unit);
  double largest = pow(growth, fmin(count, MOST_TERMS));
  Bound product =
      boundWithin(interval(factor->extent.low < 0 ? -largest : 0, largest), factor->looseness + 1);
  product.specials = factor->specials;
  roundResult(rule, &product, NULL);
  // A part that has overflowed may meet a zero.
  if (mayBeInfinite(&product))
    product.specials |= MAY_BE_NAN;
  return product;
}

// If NaNs are ignored, or there is no element, the result may be the infinity that it starts from.
static Bound extremeOf(const Rule *rule, const Bound *element, double count) {
  Bound extreme = withoutAxes(element);
  Formula formula;
  bool ignoresNan = describeFormula(rule->graph, rule->op, &formula) && formula.ignoreNan;
  bool mayBeEmpty = count == 0 || isinf(count);
  if (mayBeEmpty || (ignoresNan && (element->specials & MAY_BE_NAN)))
    extreme.specials |=
        rule->info->op == OPERATOR_MAXIMUM ? MAY_BE_MINUS_INFINITY : MAY_BE_PLUS_INFINITY;
  return extreme;
}

Bound reductionRule(const Rule *rule) {
  const Bound *element = &rule->operands[0];
  double count = summedLength(rule->graph, rule->op);
  if (rule->info->role == ROLE_MEAN)
    return meanOf(rule, element, count);
  switch (rule->info->op) {
  case OPERATOR_ADD: {
    Precision accumulator = accumulatorOf(rule);
    // A window may lie over padding.
    Bound zero = exactBound(0);
    Bound term = rule->info->windowSize ? joinBounds(element, &zero) : *element;
    Bound sum = sumOf(rule, &accumulator, &term, count);
    roundResult(rule, &sum, NULL);
    return sum;
  }
  case OPERATOR_MULTIPLY: return productOf(rule, element, count);
  case OPERATOR_MAXIMUM:
  case OPERATOR_MINIMUM: return extremeOf(rule, element, count);
  default: return unknownResult(rule, resultOf(rule->op));
  }
}

// A resize has no window, and mixes four neighbours.
static double windowSizeOf(const Rule *rule) {
  enum { NEIGHBOURS = 4 };
  const char *name = rule->info->names.window;
  if (!name)
    return NEIGHBOURS;
  Shape window = {0};
  if (!readList(rule->op, name, &window) || window.rank == 0)
    return INFINITY;
  return (double)window.dims[0] * (double)window.dims[window.rank - 1];
}

// Padding may count as zeros, and a resize may give an infinite neighbour no weight.
Bound averageRule(const Rule *rule) {
  Bound zero = exactBound(0);
  Bound term = joinBounds(&rule->operands[0], &zero);
  if (!rule->info->names.window && mayBeInfinite(&term))
    term.specials |= MAY_BE_NAN;
  return meanOf(rule, &term, windowSizeOf(rule));
}
