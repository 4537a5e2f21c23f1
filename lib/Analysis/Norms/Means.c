// torch-mlir takes a layer norm's variance round a mean in f64, and centres the data by one in f32:
//
//   %w = cast(%x) to f64
//   %v = mean((%w - mean(%w)) ^ 2)
//   %y = (%x - mean(%x)) * rsqrt(cast(%v) + eps)
//
// If the elements of %x are equal, %v is zero, and %y is the rounding error of the second mean over
// sqrt(eps). That error grows with %x, so %y has a limit only where %x has one.
#include "Analysis/Norms/Means.h"

#include <math.h>

// With terms of magnitude m at most, the value is `gain` times their exact average, and an error of
// at most (reach - gain) * m + underflow.
typedef struct Mean {
  Element term;
  int firstVariable; // of its sums
  double count;
  double gain, reach, underflow;
  double mostMagnitude;
} Mean;

// Leaves half of the type's range to the underflow and to a difference from a term.
static void requireFit(Mean *mean, DType dtype, double reach) {
  mean->mostMagnitude = fmin(mean->mostMagnitude, dtypeMax(dtype) / (2 * (1 + reach)));
}

static bool takeStep(const StatisticStep *step, Mean *mean) {
  if (step->kind != STEP_ROUND && step->kind != STEP_SCALE && step->kind != STEP_SUM)
    return false;
  double length = step->kind == STEP_SUM ? step->length : 1;
  double amount = step->kind == STEP_ROUND ? 1 : step->amount;
  double growth = pow(1 + unitInLastPlace(step->dtype), length + 1) * (1 + step->error);
  requireFit(mean, step->dtype, mean->reach * length * growth * fmax(1, amount));
  mean->gain *= length * amount;
  mean->reach *= length * amount * growth;
  // Each term, product and partial sum may be flushed to zero.
  double flushed = 3 * dtypeMinNormal(step->dtype) * fmax(1, amount);
  mean->underflow = (mean->underflow * amount + flushed) * length * growth;
  return true;
}

static bool readSubtractedMean(Tracer *tracer, const Element *difference, Mean *mean) {
  *mean = (Mean){
      .firstVariable = tracer->nextVariable, .gain = 1, .reach = 1, .mostMagnitude = INFINITY};
  Element value;
  Statistic statistic;
  if (!operandElement(tracer->graph, difference, 1, &value) ||
      !readStatistic(tracer, value, &statistic))
    return false;
  for (int i = statistic.count - 1; i >= 0; --i)
    if (!takeStep(&statistic.steps[i], mean))
      return false;
  DType dtype = valueDType(difference->value);
  requireFit(mean, dtype, mean->reach);
  mean->term = statistic.term;
  mean->count = countTerms(&statistic);
  return mean->underflow < 1;
}

// Whether the element is among the mean's terms. Takes it back to where the two meet.
static bool isTermOf(Tracer *tracer, Element *element, const Mean *mean) {
  Element term = mean->term;
  Overlap overlap;
  return findCommonSource(tracer, element, &term) &&
         indexIsAmong(&element->index, &term.index, mean->firstVariable, &overlap);
}

// The first has distinct terms, all of them among the second's, and has as many.
static bool haveSameTerms(Tracer *tracer, const Mean *first, const Mean *second, Element *term) {
  *term = first->term;
  return first->count == second->count && isTermOf(tracer, term, second) &&
         indexCountValues(&term->index, first->firstVariable) == first->count;
}

bool readGapBetweenMeans(Tracer *tracer, const Element *one, const Element *other, Gap *gap) {
  Mean first;
  Mean second;
  Element centred;
  if (!readSubtractedMean(tracer, one, &first) || !readSubtractedMean(tracer, other, &second))
    return false;
  if (!operandElement(tracer->graph, one, 0, &centred) || !isTermOf(tracer, &centred, &first) ||
      !haveSameTerms(tracer, &first, &second, &gap->term))
    return false;
  double errors = (first.reach - first.gain) + (second.reach - second.gain);
  gap->exactShare = fabs(first.gain - second.gain);
  gap->share = gap->exactShare + errors + OWN_ERROR * (first.reach + second.reach);
  gap->underflow = first.underflow + second.underflow;
  gap->mostMagnitude = fmin(first.mostMagnitude, second.mostMagnitude);
  return true;
}
