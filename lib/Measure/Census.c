// One walk over the tensor results of all ops. Attributes are uniqued, so constants that share
// their data have the same one.
#include "Measure/Census.h"

#include "Execute/Ops.h"
#include "Execute/Values.h"
#include "IR/Constant.h"
#include "Support/Map.h"

typedef struct Counter {
  Census census;
  Map countedAttrs;
} Counter;

static void countConstant(Counter *counter, MlirAttribute attr, DType dtype) {
  if (!attr.ptr || isElided(attr) || mapGet(&counter->countedAttrs, attr.ptr, false))
    return;
  if (!mapSet(&counter->countedAttrs, attr.ptr, true))
    return;
  int64_t bytes = constantBytes(attr);
  counter->census.byDType[dtype].constantBytes += bytes;
  counter->census.total.constantBytes += bytes;
}

static MlirWalkResult countOp(MlirOperation op, void *opaque) {
  Counter *counter = opaque;
  for (int i = 0; i < resultCount(op); ++i) {
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, i));
    if (!mlirTypeIsATensor(type))
      continue;
    DType dtype = runtimeDType(type);
    if (isConstantOp(op)) {
      countConstant(counter, constantValueAttr(op), dtype);
    } else {
      ++counter->census.byDType[dtype].computedTensors;
      ++counter->census.total.computedTensors;
    }
  }
  return MlirWalkResultAdvance;
}

Census takeCensus(MlirModule module) {
  Counter counter = {0};
  if (module.ptr)
    mlirOperationWalk(mlirModuleGetOperation(module), countOp, &counter, MlirWalkPreOrder);
  mapFree(&counter.countedAttrs);
  return counter.census;
}
