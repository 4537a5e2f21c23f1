#include "Execute/Runtime/Memref.h"

#include <string.h>

bool memrefIsDense(const Memref *memref, int64_t rank) {
  int64_t stride = 1;
  for (int64_t axis = rank - 1; axis >= 0; --axis) {
    int64_t size = memref->sizesThenStrides[axis];
    if (size > 1 && memref->sizesThenStrides[rank + axis] != stride)
      return false;
    stride *= size;
  }
  return true;
}

// A copy between two strided views of one shape.
typedef struct StridedCopy {
  int64_t elementSize, rank;
  const int64_t *sizes, *fromStrides, *toStrides;
} StridedCopy;

// Copies the part that spans `axis` and the axes after it.
static void copyAxes(const StridedCopy *copy, int64_t axis, const char *from, char *to) {
  int64_t elementSize = copy->elementSize;
  if (axis == copy->rank) {
    memcpy(to, from, (size_t)elementSize);
    return;
  }
  int64_t size = copy->sizes[axis];
  int64_t fromStep = copy->fromStrides[axis] * elementSize;
  int64_t toStep = copy->toStrides[axis] * elementSize;
  if (axis == copy->rank - 1 && fromStep == elementSize && toStep == elementSize) {
    memmove(to, from, (size_t)(size * elementSize));
    return;
  }
  for (int64_t i = 0; i < size; ++i)
    copyAxes(copy, axis + 1, from + i * fromStep, to + i * toStep);
}

void memrefCopyElements(const Memref *from, const Memref *to, int64_t rank, int64_t elementSize) {
  StridedCopy copy = {
      .elementSize = elementSize,
      .rank = rank,
      .sizes = from->sizesThenStrides,
      .fromStrides = from->sizesThenStrides + rank,
      .toStrides = to->sizesThenStrides + rank,
  };
  copyAxes(&copy, 0, memrefFirstElement(from, elementSize), memrefFirstElement(to, elementSize));
}
