// Each row's places are merged in runs that double, and then its elements are copied in that order.
// qsort will not do: it is not stable, cannot fail, and needs an order that is consistent.
#include "Execute/Sort.h"

#include "Support/Checked.h"

#include <string.h>

typedef struct Sort {
  const Evaluation *e;
  const Tensor *tensors;
  size_t count;
  Order order;
  int64_t length, stride; // of a row
  int64_t *places, *merged;
  TensorList elements; // the region's arguments
} Sort;

// A number that grows with the element. A float's bits are a sign and a magnitude.
static uint64_t totalOrderKey(const Tensor *tensor, int64_t place) {
  int bits = dtypeBits(tensor->dtype);
  uint64_t sign = (uint64_t)1 << (bits - 1);
  uint64_t all = sign | (sign - 1);
  uint64_t key = 0;
  memcpy(&key, tensorAt(tensor, place), (size_t)dtypeSize(tensor->dtype));
  key &= all;
  if (dtypeIsFloat(tensor->dtype))
    return key & sign ? key ^ all : key | sign;
  return dtypeIsSigned(tensor->dtype) ? key ^ sign : key;
}

static bool askRegion(Sort *sort, int64_t first, int64_t second, bool *answer) {
  for (size_t i = 0; i < sort->count; ++i) {
    sort->elements.items[2 * i] = elementOf(&sort->tensors[i], first);
    sort->elements.items[2 * i + 1] = elementOf(&sort->tensors[i], second);
  }
  TensorList yielded = {0};
  bool ok = callRegion(sort->e, &sort->elements, &yielded);
  if (ok && (yielded.count != 1 || yielded.items->dtype != DTYPE_I1 || yielded.items->shape.rank))
    ok = FAIL(evaluationError(sort->e), "its region does not yield one i1");
  if (ok)
    *answer = tensorGetInteger(yielded.items, 0) != 0;
  tensorListFree(&yielded);
  return ok;
}

static bool mustSwap(Sort *sort, int64_t earlier, int64_t later, bool *swaps) {
  if (sort->order == ORDER_GREATEST_FIRST) {
    *swaps = totalOrderKey(sort->tensors, later) > totalOrderKey(sort->tensors, earlier);
    return true;
  }
  if (sort->order == ORDER_REGION_PRECEDES)
    return askRegion(sort, later, earlier, swaps);
  bool stays = true;
  bool ok = askRegion(sort, earlier, later, &stays);
  *swaps = !stays;
  return ok;
}

static bool mergeRuns(Sort *sort, int64_t begin, int64_t run) {
  int64_t middle = minInt(begin + run, sort->length);
  int64_t end = minInt(middle + run, sort->length);
  int64_t left = begin;
  int64_t right = middle;
  for (int64_t i = begin; i < end; ++i) {
    bool takesRight = left == middle;
    if (left < middle && right < end &&
        !mustSwap(sort, sort->places[left], sort->places[right], &takesRight))
      return false;
    int64_t *taken = takesRight ? &right : &left;
    sort->merged[i] = sort->places[*taken];
    ++*taken;
  }
  return true;
}

static bool sortRow(Sort *sort, int64_t start) {
  for (int64_t i = 0; i < sort->length; ++i)
    sort->places[i] = start + i * sort->stride;
  for (int64_t run = 1; run < sort->length; run *= 2) {
    for (int64_t begin = 0; begin < sort->length; begin += 2 * run)
      if (!mergeRuns(sort, begin, run))
        return false;
    memcpy(sort->places, sort->merged, (size_t)sort->length * sizeof *sort->places);
  }
  for (size_t t = 0; t < sort->count; ++t) {
    const Tensor *result = &sort->e->results->items[t];
    for (int64_t i = 0; i < sort->length; ++i)
      memcpy(tensorAt(result, start + i * sort->stride),
             tensorAt(&sort->tensors[t], sort->places[i]), (size_t)dtypeSize(result->dtype));
  }
  return true;
}

static bool sortRows(Sort *sort) {
  if (!sort->places || !sort->merged || !VECTOR_RESERVE(&sort->elements, 2 * sort->count))
    return outOfMemory(evaluationError(sort->e));
  sort->elements.count = 2 * sort->count;
  int64_t total = tensorCount(sort->tensors);
  for (int64_t outer = 0; outer < total; outer += sort->length * sort->stride)
    for (int64_t inner = 0; inner < sort->stride; ++inner)
      if (!sortRow(sort, outer + inner))
        return false;
  return true;
}

bool sortTensors(const Evaluation *e, const Tensor *tensors, size_t count, int64_t axis,
                 Order order) {
  int along = count ? normalizeAxis(axis, tensors->shape.rank) : -1;
  if (along < 0)
    return FAIL(evaluationError(e), "it does not sort along an axis of its operands");
  const Shape *shape = &tensors->shape;
  for (size_t i = 0; i < count; ++i) {
    if (!shapeEqual(&tensors[i].shape, shape))
      return FAIL(evaluationError(e), "its operands differ in shape");
    if (!giveCopy(e, &tensors[i]))
      return false;
  }
  if (!shapeCount(shape))
    return true;
  Sort sort = {
      .e = e,
      .tensors = tensors,
      .count = count,
      .order = order,
      .length = shape->dims[along],
      .stride = shapeProduct(shape, along + 1, shape->rank),
      .places = calloc((size_t)shape->dims[along], sizeof(int64_t)),
      .merged = calloc((size_t)shape->dims[along], sizeof(int64_t)),
  };
  bool ok = sortRows(&sort);
  free(sort.places);
  free(sort.merged);
  VECTOR_FREE(&sort.elements);
  return ok;
}
