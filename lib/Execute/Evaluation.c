// A region's kernel is that of its terminator (Lowering/Outline.h). Kernels trust their arguments,
// and nobody has verified the region, so each call is checked against it.
#include "Execute/Evaluation.h"

#include <string.h>

bool giveResult(const Evaluation *e, Tensor result) {
  return tensorListPush(e->results, result, evaluationError(e));
}

bool giveCopy(const Evaluation *e, const Tensor *source) {
  Tensor copy;
  if (!tensorAllocate(&copy, source->dtype, &source->shape, false, evaluationError(e)))
    return false;
  size_t size = (size_t)dtypeSize(copy.dtype);
  if (source->splat)
    for (int64_t i = 0, count = tensorCount(&copy); i < count; ++i)
      memcpy(tensorAt(&copy, i), source->data, size);
  else if (tensorCount(&copy))
    memcpy(copy.data, source->data, (size_t)tensorBytes(&copy));
  return giveResult(e, copy);
}

bool readSizes(const Evaluation *e, int operand, Shape *list) {
  if (!tensorAsList(&e->operands[operand], list))
    return FAIL(evaluationError(e), "operand %d is not a list of at most %d integers", operand,
                MAX_RANK);
  return true;
}

Tensor elementOf(const Tensor *tensor, int64_t index) {
  return (Tensor){.dtype = tensor->dtype, .data = tensorAt(tensor, index)};
}

static bool takesElements(MlirBlock body, const TensorList *elements) {
  if ((size_t)mlirBlockGetNumArguments(body) != elements->count)
    return false;
  for (size_t i = 0; i < elements->count; ++i) {
    MlirType type = mlirValueGetType(mlirBlockGetArgument(body, (intptr_t)i));
    if (runtimeDType(type) != elements->items[i].dtype || !shapeFitsType(&(Shape){0}, type))
      return false;
  }
  return true;
}

bool callRegion(const Evaluation *e, const TensorList *elements, TensorList *yielded) {
  MlirBlock body = entryBlock(e->op, 0);
  Error *error = evaluationError(e);
  if (!takesElements(body, elements))
    return FAIL(error, "its region does not take single elements of its operands");
  TensorList inputs = {0};
  bool ok = tensorListShare(&inputs, elements->items, elements->count, error);
  if (ok)
    ok = tensorListShare(&inputs, e->captures.items, e->captures.count, error);
  if (ok)
    ok = jitRun(e->jit, terminatorOf(body), inputs.items, yielded);
  tensorListFree(&inputs);
  return ok;
}

static bool storeElements(const Evaluation *e, const TensorList *yielded, size_t results,
                          int64_t place) {
  if (yielded->count != results)
    return FAIL(evaluationError(e), "its region yields the wrong number of values");
  for (size_t i = 0; i < results; ++i) {
    const Tensor *element = &yielded->items[i];
    const Tensor *result = &e->results->items[i];
    if (element->dtype != result->dtype || element->shape.rank != 0)
      return FAIL(evaluationError(e), "its region does not yield an element of each result");
    memcpy(tensorAt(result, place), element->data, (size_t)dtypeSize(result->dtype));
  }
  return true;
}

bool combineInto(const Evaluation *e, const TensorList *elements, size_t results, int64_t place) {
  TensorList yielded = {0};
  bool ok = callRegion(e, elements, &yielded);
  if (ok)
    ok = storeElements(e, &yielded, results, place);
  tensorListFree(&yielded);
  return ok;
}
