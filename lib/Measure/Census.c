#include "Measure/Census.h"

#include "Execute/Ops.h"
#include "Execute/Values.h"
#include "Rewrite/StoredBytes.h"

static MlirWalkResult countComputed(MlirOperation op, void *opaque) {
  Census *census = opaque;
  for (int i = 0; !isConstantOp(op) && i < resultCount(op); ++i) {
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, i));
    if (mlirTypeIsATensor(type)) {
      ++census->byDType[runtimeDType(type)].computedTensors;
      ++census->total.computedTensors;
    }
  }
  return MlirWalkResultAdvance;
}

Census takeCensus(MlirModule module) {
  Census census = {0};
  if (!module.ptr)
    return census;
  MlirOperation root = mlirModuleGetOperation(module);
  mlirOperationWalk(root, countComputed, &census, MlirWalkPreOrder);
  StoredBytes stored = countStoredBytes(root);
  for (int dtype = 0; dtype < DTYPE_COUNT; ++dtype) {
    census.byDType[dtype].constantBytes = stored.byDType[dtype];
    census.total.constantBytes += stored.byDType[dtype];
  }
  return census;
}
