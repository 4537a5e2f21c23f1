// A promise is written in f64, but is about values of the argument's type. So its ends are rounded
// to that type before a sample is held to them: the f32 nearest to 0.1 keeps a promise of [0, 0.1].
#include "Measure/Arguments.h"

#include "Dialects/Dialect.h"
#include "IR/Marks.h"
#include "Measure/Difference.h"
#include "Numeric/Elements.h"

static const Extent NO_PROMISE = {.low = -INFINITY, .high = INFINITY};

const char *argumentAttrsName(MlirOperation function) {
  return rowByName(function)->names.arguments;
}

MlirAttribute argumentAttrs(MlirOperation function, size_t argument) {
  MlirAttribute all = getAttr(function, argumentAttrsName(function));
  return all.ptr ? mlirArrayAttrGetElement(all, (intptr_t)argument) : NO_ATTR;
}

Extent extentOfAttr(MlirAttribute range) {
  Extent extent = extentOfRange(range);
  return extent.low <= extent.high ? extent : EMPTY_EXTENT;
}

static Extent markedExtent(MlirOperation function, size_t argument, const char *name) {
  MlirAttribute all = getAttr(function, argumentAttrsName(function));
  return extentOfAttr(markOfArgument(all, (intptr_t)argument, name));
}

Extent promiseOf(const Program *program, size_t argument) {
  Extent promise = markedExtent(program->function, argument, RANGE_ATTR);
  return extentIsEmpty(promise) ? NO_PROMISE : promise;
}

Extent observedAt(MlirOperation function, size_t argument) {
  return markedExtent(function, argument, OBSERVED_ATTR);
}

static double roundedTo(DType dtype, double value) {
  if (!dtypeIsFloat(dtype) || fabs(value) > dtypeMax(dtype))
    return value;
  double stored; // has room for any float
  storeReals(dtype, &stored, &value, 1);
  loadReals(dtype, &stored, &value, 1);
  return value;
}

void seeArgument(SeenArgument *seen, Extent promise, size_t sample, ThreadPool pool,
                 const Tensor *tensor) {
  if (!tensorCount(tensor))
    return;
  Extent extent = tensorExtent(pool, tensor);
  seen->extent = joinExtents(seen->extent, extent);
  bool isPromised = promise.low > NO_PROMISE.low || promise.high < NO_PROMISE.high;
  if (isPromised && countNonFinite(tensor).nans)
    seen->hasNaN = true;
  bool breaks = seen->hasNaN || extent.low < roundedTo(tensor->dtype, promise.low) ||
                extent.high > roundedTo(tensor->dtype, promise.high);
  if (breaks && !seen->breaksPromise) {
    seen->breaksPromise = true;
    seen->breakingSample = sample;
  }
}
