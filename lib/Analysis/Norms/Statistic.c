// Reads one op at a time, from the statistic's last op back. Before its first sum, only casts,
// scales and more sums count as steps, so the walk ends at the square or the exponential.
#include "Analysis/Norms/Statistic.h"

#include "Rewrite/Describe.h"

#include <math.h>

// Implementations of these functions are not correctly rounded. The tolerances, in units in the
// last place, are at least TOSA's.
static const double RECIPROCAL_ULPS = 2;
static const double ROOT_ULPS = 3;

// A power may be computed as exp(y * log(x)), whose error grows with the logarithm of its result.
double ulpsOfPower(DType dtype) { return 4 + 2 * log(dtypeMax(dtype)); }

StatisticStep reciprocalStep(DType dtype) {
  return (StatisticStep){.kind = STEP_POWER, .dtype = dtype, .amount = -1, .ulps = RECIPROCAL_ULPS};
}

int countSteps(const Statistic *statistic, StatisticStepKind kind) {
  int count = 0;
  for (int i = 0; i < statistic->count; ++i)
    if (statistic->steps[i].kind == kind)
      ++count;
  return count;
}

double countTerms(const Statistic *statistic) {
  double count = 1;
  for (int i = 0; i < statistic->count; ++i)
    if (statistic->steps[i].kind == STEP_SUM)
      count *= statistic->steps[i].length;
  return count;
}

// One op as steps, last first. A quotient may take two.
typedef struct OpSteps {
  int count;
  StatisticStep steps[2];
  int data; // the operand that is not a constant
} OpSteps;

static bool readAs(OpSteps *reading, StatisticStep step) {
  reading->steps[reading->count++] = step;
  return true;
}

// A subnormal constant may be flushed to zero.
static bool readPositive(Tracer *tracer, MlirValue value, StatisticStep *step) {
  Uniform uniform;
  if (!readUniform(tracer, value, &uniform) || uniform.value < dtypeMinNormal(step->dtype) ||
      isinf(uniform.value))
    return false;
  step->amount = uniform.value;
  step->error = uniform.error;
  return true;
}

// Of an op whose operands commute.
static bool readEitherOperand(Tracer *tracer, StatisticStep step, OpSteps *reading) {
  for (step.constant = 0; step.constant < 2; ++step.constant) {
    reading->data = 1 - step.constant;
    MlirValue constant = operandOf(step.op, step.constant);
    if (step.kind == STEP_FACTOR ? readMagnitudes(tracer, constant, &step.magnitudes)
                                 : readPositive(tracer, constant, &step))
      return readAs(reading, step);
  }
  return false;
}

static StatisticStep withKind(StatisticStep step, StatisticStepKind kind) {
  step.kind = kind;
  return step;
}

static bool readQuotient(Tracer *tracer, StatisticStep step, OpSteps *reading) {
  enum { DIVIDEND, DIVISOR };
  step.kind = STEP_SCALE;
  if (readPositive(tracer, operandOf(step.op, DIVISOR), &step)) {
    // It may be computed as a product with the reciprocal.
    step.amount = 1 / step.amount;
    step.error = 2 * step.error + RECIPROCAL_ULPS * unitInLastPlace(step.dtype);
    return step.amount >= dtypeMinNormal(step.dtype) && readAs(reading, step);
  }
  if (!readPositive(tracer, operandOf(step.op, DIVIDEND), &step)) {
    step.kind = STEP_FACTOR;
    if (!readMagnitudes(tracer, operandOf(step.op, DIVIDEND), &step.magnitudes))
      return false;
  }
  reading->data = DIVISOR;
  readAs(reading, step);
  return readAs(reading, reciprocalStep(step.dtype));
}

static bool readRoot(StatisticStep step, double exponent, double ulps, OpSteps *reading) {
  step.kind = STEP_POWER;
  step.amount = exponent;
  step.ulps = ulps;
  return readAs(reading, step);
}

static bool readPower(Tracer *tracer, StatisticStep step, OpSteps *reading) {
  Uniform exponent;
  if (!readUniform(tracer, operandOf(step.op, 1), &exponent) || exponent.error != 0)
    return false;
  if (fabs(exponent.value) != 0.5 && exponent.value != -1)
    return false;
  return readRoot(step, exponent.value, ulpsOfPower(step.dtype), reading);
}

// One that took epsilon for a NaN would leave the other elements of that vector without a limit.
static bool handsOnNan(Graph *graph, MlirOperation op) {
  Formula formula;
  return describeFormula(graph, op, &formula) && !formula.ignoreNan;
}

static bool readClamp(Graph *graph, StatisticStep step, OpSteps *reading) {
  if (!infoOf(graph, step.op)->names.low || !handsOnNan(graph, step.op))
    return false;
  Extent bounds = clampBoundsOf(graph, step.op);
  step.kind = STEP_AT_LEAST;
  step.amount = bounds.low;
  step.constant = NO_OPERAND;
  // A finite ceiling would hide a sum that has overflowed.
  return bounds.high == INFINITY && isfinite(bounds.low) &&
         bounds.low >= dtypeMinNormal(step.dtype) && readAs(reading, step);
}

static bool readArithmetic(Tracer *tracer, MlirOperation op, OpSteps *reading) {
  Graph *graph = tracer->graph;
  StatisticStep step = {.dtype = valueDType(resultOf(op)), .op = op};
  if (isFloatCast(graph, op))
    return readAs(reading, withKind(step, STEP_ROUND));
  switch (elementwiseOperatorOf(graph, op)) {
  case OPERATOR_MULTIPLY:
    return readEitherOperand(tracer, withKind(step, STEP_SCALE), reading) ||
           readEitherOperand(tracer, withKind(step, STEP_FACTOR), reading);
  case OPERATOR_DIVIDE: return readQuotient(tracer, step, reading);
  case OPERATOR_ADD: return readEitherOperand(tracer, withKind(step, STEP_ADD), reading);
  case OPERATOR_MAXIMUM:
    return handsOnNan(graph, op) &&
           readEitherOperand(tracer, withKind(step, STEP_AT_LEAST), reading);
  case OPERATOR_CLAMP: return readClamp(graph, step, reading);
  case OPERATOR_RECIPROCAL: return readAs(reading, reciprocalStep(step.dtype));
  case OPERATOR_SQRT: return readRoot(step, 0.5, ROOT_ULPS, reading);
  case OPERATOR_RSQRT: return readRoot(step, -0.5, ROOT_ULPS, reading);
  case OPERATOR_POW: return readPower(tracer, step, reading);
  default: return false;
  }
}

static bool startsFromZero(Tracer *tracer, const Reduction *sum) {
  Uniform start;
  return !sum->start.ptr || (readUniform(tracer, sum->start, &start) && start.value == 0);
}

static bool readSum(Tracer *tracer, const Reduction *sum, DType result, OpSteps *reading) {
  StatisticStep step = {
      .kind = STEP_SUM, .dtype = sum->accumulator, .amount = 1, .length = sum->length};
  if (sum->op != OPERATOR_ADD || !startsFromZero(tracer, sum))
    return false;
  if (sum->weight.ptr && !readPositive(tracer, sum->weight, &step))
    return false;
  if (sum->averages) {
    step.amount = 1 / sum->length;
    step.error = RECIPROCAL_ULPS * unitInLastPlace(step.dtype);
  }
  if (!dtypeHolds(result, sum->accumulator))
    readAs(reading, (StatisticStep){.kind = STEP_ROUND, .dtype = result});
  return step.amount >= dtypeMinNormal(step.dtype) && readAs(reading, step);
}

static bool isLinear(const OpSteps *reading) {
  return reading->count == 1 &&
         (reading->steps[0].kind == STEP_ROUND || reading->steps[0].kind == STEP_SCALE);
}

// Moves the element to the op's data, unless the op is no step.
static bool readOp(Tracer *tracer, bool isBeforeSum, Element *element, OpSteps *reading) {
  MlirOperation op = definingOp(element->value);
  Reduction sum;
  if (stepThroughReduction(tracer, element, &sum)) {
    if (!readSum(tracer, &sum, valueDType(element->value), reading))
      return false;
    *element = sum.term;
    return true;
  }
  if (!op.ptr || !readArithmetic(tracer, op, reading) || (isBeforeSum && !isLinear(reading)))
    return false;
  listOp(tracer, op);
  return operandElement(tracer->graph, element, reading->data, element);
}

bool readStatistic(Tracer *tracer, Element element, Statistic *statistic) {
  statistic->count = 0;
  for (;;) {
    skipMoves(tracer, &element);
    bool hasSum = countSteps(statistic, STEP_SUM) > 0;
    OpSteps reading = {0};
    if (!readOp(tracer, hasSum, &element, &reading)) {
      statistic->term = element;
      return hasSum;
    }
    if (statistic->count + reading.count > MOST_STEPS)
      return false;
    for (int i = 0; i < reading.count; ++i)
      statistic->steps[statistic->count++] = reading.steps[i];
  }
}
