// A 16-bit float holds a weight as it is. An 8-bit one has too small a range for that, so each
// output channel is divided by the power of two that brings its largest value nearest to the top of
// the type. Powers of two cost no digits. In f8E4M3FN, whose top is 448:
//
//   [0.5, -3.0, 1.0]   =   [64, -384, 128] * 2^-7
#include "Transforms/Compress/WeightEncoding.h"

#include "Numeric/Arithmetic.h"
#include "Numeric/Convert.h"
#include "Numeric/Weights.h"
#include "Rewrite/Constants.h"
#include "Transforms/Compress/ChannelAxis.h"

static bool flushesTooMany(const Tensor *weight, int64_t flushed) {
  const double mostFlushed = 0.05;
  return (double)flushed > mostFlushed * (double)tensorCount(weight);
}

static bool encodeAsHalf(Graph *graph, MlirValue constant, const Tensor *weight, DType to,
                         EncodedWeight *result) {
  Compute *compute = &graph->compute;
  MlirAttribute attr = constantAttrOf(graph, definingOp(constant));
  Losses losses;
  if (!storeConvert(&graph->constants, attr, weight, to, compute, &result->narrow, &losses))
    return false;
  if (losses.overflowed)
    return FAIL(&compute->error, "some of its values are too large for %s", dtypeName(to));
  // Most values lie well below the largest, and a subnormal has lost digits.
  double magnitude = extentMagnitude(tensorExtent(compute->pool, weight));
  bool isNearSubnormals = magnitude > 0 && magnitude < 8 * dtypeMinNormal(to);
  if (flushesTooMany(weight, losses.flushed) || isNearSubnormals)
    return FAIL(&compute->error, "its values are too small for %s", dtypeName(to));
  return true;
}

// Turns each channel's largest magnitude into the factor that brings it to the top of the type.
static bool chooseFactors(Tensor *factors, DType wide, DType to, Error *error) {
  double *values = factors->data;
  for (int64_t i = 0; i < tensorCount(factors); ++i) {
    if (!isfinite(values[i]))
      return FAIL(error, "it holds an infinity, which no scale brings into range");
    double scale = values[i] > 0 ? exp2(ceil(log2(values[i] / dtypeMax(to)))) : 1;
    values[i] = 1 / fmax(scale, dtypeMinNormal(wide));
  }
  return true;
}

// `factors` comes in with each channel's largest magnitude, and is used up.
static bool encodeWithScales(Compute *compute, const Tensor *weight, DType to, Tensor *factors,
                             EncodedWeight *result) {
  int64_t flushed = 0;
  if (!chooseFactors(factors, weight->dtype, to, &compute->error))
    return false;
  if (!tensorScale(compute, weight, factors, to, &result->narrow, &flushed))
    return false;
  if (flushesTooMany(weight, flushed))
    return FAIL(&compute->error, "outliers would turn too many of its values to zero");
  if (!tensorUpdate(compute, factors, OPERATOR_RECIPROCAL, NULL))
    return false;
  if (!tensorConvert(compute, factors, weight->dtype, CONVERT_ROUND, &result->scales, NULL))
    return false;
  result->scales.shape = SHAPE(tensorCount(factors));
  return true;
}

static bool encodeAsFp8(Compute *compute, const Tensor *weight, DType to, EncodedWeight *result) {
  enum { FEWEST_VALUES_PER_SCALE = 4 };
  int64_t channels = weight->shape.dims[result->axis];
  if (channels * FEWEST_VALUES_PER_SCALE > tensorCount(weight))
    return FAIL(&compute->error, "its scales would take the space that fp8 saves");
  Shape perChannel = shapeAlong(weight->shape.rank, result->axis, channels);
  Tensor factors;
  if (!tensorReduceWeights(compute, REDUCE_MAX_MAGNITUDE, weight, NULL, &perChannel, &factors))
    return false;
  bool success = encodeWithScales(compute, weight, to, &factors, result);
  tensorRelease(&factors);
  return success;
}

static bool encodeAsLevels(Graph *graph, const Weight *weight, const Tensor *values,
                           Encoding encoding, const EncodingPolicy *policy, EncodedWeight *result) {
  Compute *compute = &graph->compute;
  int bits = dtypeBits(encoding.dtype);
  Grouping grouping;
  if (!findGrouping(graph, weight, encoding, &grouping))
    return false;
  Quantized quantized = {0};
  bool success = policy->rounder
                     ? policy->rounder->round(policy->rounder->argument, compute, weight, values,
                                              &grouping, bits, &quantized)
                     : quantize(compute, values, &grouping, bits, &quantized);
  if (success && !policy->rounder)
    result->lostInputs = countLostInputs(values, &quantized, &grouping);
  success = success &&
            arrangeLevels(graph, &quantized, &grouping, bits, result->storage, &result->levels);
  quantizedRelease(&quantized);
  return success;
}

bool encodeWeight(Graph *graph, const Weight *weight, Encoding encoding,
                  const EncodingPolicy *policy, EncodedWeight *result) {
  MlirValue constant = resultOf(weight->constants.items[0]);
  *result = (EncodedWeight){.axis = outputAxisOf(graph, constant), .storage = STORAGE_INLINE};
  Tensor values;
  if (!readConstant(graph, constant, &values, &result->storage))
    return false;
  bool success;
  if (dtypeIn(encoding.dtype, LEVEL_DTYPES))
    success = encodeAsLevels(graph, weight, &values, encoding, policy, result);
  else if (encodingHasScales(encoding.dtype))
    success = encodeAsFp8(&graph->compute, &values, encoding.dtype, result);
  else
    success = encodeAsHalf(graph, constant, &values, encoding.dtype, result);
  tensorRelease(&values);
  return success;
}

void encodedWeightRelease(EncodedWeight *encoded) {
  tensorRelease(&encoded->narrow);
  tensorRelease(&encoded->scales);
  storedLevelsRelease(&encoded->levels);
}
