// Rounding costs the slope a few units in the last place. Underflow adds to the loss: a subnormal
// result may be flushed to zero. Epsilon pays that loss back, and gives the floor. In f32, with
// u = 2^-23 and m = 2^-126:
//
//                  slope               loss     floor   power
//   x * x          1 - u               m        0       1
//   sum of 8       (1 - u)^10          16 m     0       1
//   + 1e-5         (1 - u)^11          -1e-5    1e-5    1
//   rsqrt          (1 - u)^17          -1e-5    1e-5    -0.5
//
// Overflow does no harm before the inverse is taken, since an infinite base gives zero.
#include "Analysis/Norms/Estimate.h"

#include "Analysis/Rules/Rounding.h"

#include <math.h>

Estimate estimateExactTerm(double most) {
  return (Estimate){.slope = 1, .power = 1, .most = most, .mostSum = INFINITY};
}

// The base that gives this value.
static double baseOf(const Estimate *estimate, double value) {
  return pow(value, 1 / estimate->power);
}

static void multiplyValue(Estimate *estimate, double factor) {
  double scale = baseOf(estimate, factor);
  estimate->slope *= scale;
  estimate->loss *= scale;
  estimate->floor *= scale;
  estimate->most *= factor;
  estimate->least *= factor;
}

// Moves the value by a relative error, in the direction that lowers the base.
static void allowError(Estimate *estimate, double error) {
  error += OWN_ERROR;
  double most = estimate->most;
  double least = estimate->least;
  multiplyValue(estimate, estimate->power > 0 ? fmax(0, 1 - error) : 1 + error);
  estimate->most = most * (1 + error);
  estimate->least = least * fmax(0, 1 - error);
}

static void allowFlush(Estimate *estimate, DType dtype) {
  double flushed = baseOf(estimate, dtypeMinNormal(dtype));
  if (estimate->floor >= flushed)
    return;
  estimate->loss += flushed;
  estimate->floor = 0;
}

// A subnormal has fewer digits, so an inverse that small may be rounded up by more. The nearest
// number is never more than twice as large.
static double errorOfInverse(DType dtype, double least, double ulps) {
  double error = fmax(unitInLastPlace(dtype), dtypeMinSubnormal(dtype) / least);
  return ulps == 1 ? fmin(error, 1) : ulps * error;
}

static bool roundValue(Estimate *estimate, DType dtype, double ulps) {
  if (estimate->power > 0) {
    allowError(estimate, ulps * unitInLastPlace(dtype));
    allowFlush(estimate, dtype);
    estimate->most = fmin(estimate->most + dtypeMinNormal(dtype), dtypeMax(dtype));
    double overflowing = baseOf(estimate, dtypeMax(dtype)) + fmax(0, estimate->loss);
    estimate->mostSum = fmin(estimate->mostSum, overflowing / estimate->slope);
    return estimate->slope > 0;
  }
  allowError(estimate, errorOfInverse(dtype, estimate->least, ulps));
  estimate->least = fmax(estimate->least, dtypeMinSubnormal(dtype));
  return greatestValue(estimate) <= dtypeMax(dtype);
}

Estimate estimateRoundedTerm(double most, DType dtype, double ulps) {
  Estimate estimate = estimateExactTerm(most);
  roundValue(&estimate, dtype, ulps);
  return estimate;
}

// In whatever order they are added, a term is rounded at most once for each of the others. The
// terms of a dynamic sum may all be lost but one, which is then all of T.
static bool estimateSum(const StatisticStep *step, Estimate *estimate) {
  double length = isinf(step->length) ? 1 : step->length;
  double kept = exp((length + 1) * log1p(-unitInLastPlace(step->dtype) - OWN_ERROR));
  double most = (estimate->most * step->amount + dtypeMinNormal(step->dtype)) * step->length / kept;
  estimate->loss *= length;
  multiplyValue(estimate, step->amount * kept);
  estimate->most = most;
  allowError(estimate, step->error);
  estimate->loss += length * dtypeMinNormal(step->dtype) * fmax(1, step->amount);
  return estimate->power == 1 && estimate->slope > 0;
}

// After a root, (x + e) ^ 2 is at least x ^ 2 + e ^ 2.
static bool estimateGuard(const StatisticStep *step, Estimate *estimate) {
  if (estimate->power < 0)
    return false;
  double epsilon = baseOf(estimate, step->amount * fmax(0, 1 - step->error));
  estimate->most += step->amount * (1 + step->error);
  if (step->kind == STEP_AT_LEAST) {
    estimate->floor = fmax(estimate->floor, epsilon);
    return true;
  }
  estimate->floor += epsilon;
  estimate->loss -= epsilon;
  return roundValue(estimate, step->dtype, 1);
}

static bool estimatePower(const StatisticStep *step, Estimate *estimate) {
  if (estimate->power > 0) {
    allowFlush(estimate, step->dtype);
    estimate->most = pow(fmin(estimate->most, dtypeMax(step->dtype)), step->amount);
    estimate->least = estimate->most;
  } else {
    estimate->least = pow(estimate->least, step->amount);
  }
  bool invertsAgain = estimate->power < 0 && step->amount < 0;
  estimate->power *= step->amount;
  return !invertsAgain && roundValue(estimate, step->dtype, step->ulps);
}

// The value stays the one without the factor, and takes the error of the product.
static bool estimateFactor(const StatisticStep *step, Estimate *estimate) {
  if (estimate->power > 0)
    return false;
  allowError(estimate, errorOfInverse(step->dtype, estimate->least * step->magnitudes.low, 1));
  return greatestValue(estimate) * step->magnitudes.high <= dtypeMax(step->dtype);
}

bool estimateStep(const StatisticStep *step, Estimate *estimate) {
  switch (step->kind) {
  case STEP_ROUND: return roundValue(estimate, step->dtype, 1);
  case STEP_SCALE:
    if (estimate->power > 0)
      allowFlush(estimate, step->dtype);
    multiplyValue(estimate, step->amount);
    allowError(estimate, step->error);
    return roundValue(estimate, step->dtype, 1);
  case STEP_FACTOR: return estimateFactor(step, estimate);
  case STEP_POWER: return estimatePower(step, estimate);
  case STEP_ADD:
  case STEP_AT_LEAST: return estimateGuard(step, estimate);
  case STEP_SUM: return estimateSum(step, estimate);
  }
  return false;
}

bool estimateStatistic(const Statistic *statistic, double leastSum, Estimate *estimate) {
  int sumsLeft = countSteps(statistic, STEP_SUM);
  for (int i = statistic->count - 1; i >= 0; --i) {
    const StatisticStep *step = &statistic->steps[i];
    if (!estimateStep(step, estimate))
      return false;
    if (step->kind != STEP_SUM)
      continue;
    --sumsLeft;
    if (sumsLeft == 0)
      estimate->floor = fmax(0, estimate->slope * leastSum - estimate->loss);
  }
  return true;
}

double greatestValue(const Estimate *estimate) { return pow(estimate->floor, estimate->power); }

// slope * T <= base + loss <= base * (1 + loss / floor)
double greatestRatio(const Estimate *estimate) {
  double unpaid = estimate->loss > 0 ? estimate->loss / estimate->floor : 0;
  return pow(estimate->slope / (1 + unpaid), estimate->power) * (1 + OWN_ERROR);
}
