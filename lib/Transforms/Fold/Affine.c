// Rounds a pair to the data's type, and picks the form in which to build it. x * s + t is the
// shortest, but where t was a centring it cancels, and x * s may overflow:
//
//   (x - 600) * 100    at 660 in f16    6000
//   x * 100 - 60000                     inf
//
// Such a pair keeps a centre m, which is rounded first. The shift takes what that rounding left:
//
//   x * s + t  =  (x - m) * s + (t + m * s)
//
// The centre is a batch norm's mean, or else the x at which the pair gives zero.
#include "Analysis/Demands/Guesses.h"
#include "Analysis/Folds/FoldSafety.h"
#include "Analysis/Rules/Rounding.h"
#include "Transforms/Fold/ScaleShift.h"

#include <float.h>

static double valueAt(const Tensor *vector, int64_t channel) {
  return tensorGetReal(vector, tensorCount(vector) == 1 ? 0 : channel);
}

// A channel's scale may be subnormal only where that loses little, or where the shift hides it.
static bool isLostIn(DType dtype, const Tensor *rounded, const ScaleShift *pair, int64_t channel) {
  double scale = valueAt(&pair->scale, channel);
  double error = fabs(valueAt(rounded, channel) - scale);
  double tolerance =
      fmax(unitInLastPlace(dtype), dtypeMinSubnormal(DTYPE_F16) / FAINTEST_WEIGHT / 2);
  return error > fabs(scale) * tolerance &&
         error * dtypeMax(DTYPE_F16) > fabs(valueAt(&pair->shift, channel)) * tolerance;
}

static bool roundScale(Graph *graph, const ScaleShift *pair, DType dtype, Tensor *rounded) {
  double greatest = magnitudesOf(&pair->scale).high;
  if (!isAllFinite(&pair->scale) || greatest > dtypeMax(dtype) ||
      (greatest > 0 && greatest < dtypeMinNormal(dtype)))
    return GRAPH_FAIL(graph, "a scale of %g does not fit %s", greatest, dtypeName(dtype));
  if (!tensorConvert(&graph->compute, &pair->scale, dtype, CONVERT_ROUND, rounded, NULL))
    return false;
  for (int64_t i = 0; i < scaleShiftChannels(pair); ++i)
    if (isLostIn(dtype, rounded, pair, i))
      return GRAPH_FAIL(graph, "a scale of %g does not fit %s", valueAt(&pair->scale, i),
                        dtypeName(dtype));
  return true;
}

// Zero for a channel that needs none. No x comes near a centre that its type cannot hold.
static double centreAt(const ScaleShift *pair, int64_t channel, DType dtype, bool centresAll) {
  double shift = valueAt(&pair->shift, channel);
  double centre = 0;
  if (pair->mean.dtype)
    centre = valueAt(&pair->mean, channel);
  else if (centresAll || isLargeShift(shift))
    centre = -shift / valueAt(&pair->scale, channel);
  return fabs(centre) <= dtypeMax(dtype) ? centre : 0;
}

static bool allocateVector(Graph *graph, const ScaleShift *pair, Tensor *vector) {
  return tensorAllocate(vector, DTYPE_F64, &SHAPE(scaleShiftChannels(pair)), /*splat=*/false,
                        graphError(graph));
}

static bool roundOffset(Graph *graph, const ScaleShift *pair, DType dtype, bool centresAll,
                        Tensor *rounded) {
  Tensor offset;
  if (!allocateVector(graph, pair, &offset))
    return false;
  double *values = offset.data;
  for (int64_t i = 0; i < tensorCount(&offset); ++i)
    values[i] = -centreAt(pair, i, dtype, centresAll);
  bool success = roundShift(graph, &offset, dtype, rounded);
  tensorRelease(&offset);
  return success;
}

static bool roundRest(Graph *graph, const ScaleShift *pair, const Tensor *offset, Tensor *rounded) {
  // What is left below this comes from the pair's own rounding in f64.
  const double noise = 16 * DBL_EPSILON;
  Tensor rest;
  if (!allocateVector(graph, pair, &rest))
    return false;
  double *values = rest.data;
  for (int64_t i = 0; i < tensorCount(&rest); ++i) {
    double shift = valueAt(&pair->shift, i);
    double left = shift - valueAt(offset, i) * valueAt(&pair->scale, i);
    values[i] = fabs(left) < fabs(shift) * noise ? 0 : left;
  }
  bool success = roundShift(graph, &rest, offset->dtype, rounded);
  tensorRelease(&rest);
  return success;
}

// Sets the offset and the shift, in the place of any earlier ones.
static bool roundCentred(Graph *graph, const ScaleShift *pair, DType dtype, bool centresAll,
                         Affine *affine) {
  tensorRelease(&affine->offset);
  tensorRelease(&affine->shift);
  if (!roundOffset(graph, pair, dtype, centresAll, &affine->offset))
    return false;
  return roundRest(graph, pair, &affine->offset, &affine->shift);
}

static bool roundShifts(Graph *graph, const ScaleShift *pair, DType dtype, Affine *affine) {
  // (x - m) * k is no longer than the plain form, so it needs no guess.
  if (pair->endsWithScale && pair->centring > 0) {
    if (!roundCentred(graph, pair, dtype, /*centresAll=*/true, affine))
      return false;
    if (isNoShift(&affine->shift))
      return true;
  }
  if (needsCentredForm(pair->centring, magnitudesOf(&pair->shift).high))
    return roundCentred(graph, pair, dtype, /*centresAll=*/false, affine);
  tensorRelease(&affine->offset);
  tensorRelease(&affine->shift);
  return roundShift(graph, &pair->shift, dtype, &affine->shift);
}

static void dropIfAll(Tensor *vector, double neutral) {
  if (vector->dtype && tensorIsAll(vector, neutral))
    tensorRelease(vector);
}

bool roundScaleShift(Graph *graph, const ScaleShift *pair, DType dtype, Affine *affine) {
  *affine = (Affine){.axis = pair->axis};
  if (!roundScale(graph, pair, dtype, &affine->scale) || !roundShifts(graph, pair, dtype, affine))
    return false;
  dropIfAll(&affine->offset, 0);
  dropIfAll(&affine->scale, 1);
  dropIfAll(&affine->shift, 0);
  return true;
}

void affineRelease(Affine *affine) {
  tensorRelease(&affine->offset);
  tensorRelease(&affine->scale);
  tensorRelease(&affine->shift);
}

size_t affineOpCount(const Affine *affine) {
  return (size_t)isCentred(affine) + (affine->scale.dtype != DTYPE_NONE) +
         (affine->shift.dtype != DTYPE_NONE);
}

MlirValue buildAffine(Builder *b, MlirValue data, const Affine *affine, Storage sources) {
  int axis = affine->axis;
  if (affine->offset.dtype)
    data = buildAdd(b, data, buildConstantAlong(b, &affine->offset, sources, data, axis));
  if (affine->scale.dtype)
    data = buildMultiply(b, data, buildConstantAlong(b, &affine->scale, sources, data, axis));
  if (affine->shift.dtype)
    data = buildAdd(b, data, buildConstantAlong(b, &affine->shift, sources, data, axis));
  return data;
}
