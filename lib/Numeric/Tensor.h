// Dense row-major tensors. Whoever made a tensor may fill it; after that it is read-only.
#ifndef PRECAST_NUMERIC_TENSOR_H
#define PRECAST_NUMERIC_TENSOR_H

#include "Numeric/DType.h"
#include "Numeric/Shape.h"
#include "Support/Buffer.h"
#include "Support/Parallel.h"

typedef struct Tensor {
  DType dtype;
  Shape shape;
  bool splat;    // one stored element stands for all
  void *data;    // aligned to its element size
  Buffer *owner; // null if the data is borrowed
} Tensor;

// What an operation on tensors works with. One that fails leaves no result to release.
typedef struct Compute {
  ThreadPool pool;
  Error error;
} Compute;

// Elements in a unit of threaded work, and in a block that stays in the first-level cache.
enum { GRAIN = 1 << 20, BLOCK = 512 };

// The contents are undefined.
bool tensorAllocate(Tensor *tensor, DType dtype, const Shape *shape, bool splat, Error *error);
// `value` is rounded to a float type, and must fit an integer one.
bool tensorSplat(Tensor *tensor, DType dtype, const Shape *shape, double value, Error *error);
// Another reference to the same data.
Tensor tensorShare(const Tensor *tensor);
// The same with another shape of equal count; a splat takes any shape.
Tensor tensorReshape(const Tensor *tensor, const Shape *shape);
// Accepts a zeroed tensor, and leaves one.
void tensorRelease(Tensor *tensor);

static inline int64_t tensorCount(const Tensor *tensor) { return shapeCount(&tensor->shape); }
static inline int64_t tensorStoredCount(const Tensor *tensor) {
  return tensor->splat ? 1 : tensorCount(tensor);
}
static inline int64_t tensorBytes(const Tensor *tensor) {
  return tensorStoredCount(tensor) * dtypeSize(tensor->dtype);
}
static inline void *tensorAt(const Tensor *tensor, int64_t index) {
  return (char *)tensor->data + (tensor->splat ? 0 : index * dtypeSize(tensor->dtype));
}

// The element at a row-major index. Only an integer tensor has integers.
double tensorGetReal(const Tensor *tensor, int64_t index);
int64_t tensorGetInteger(const Tensor *tensor, int64_t index);
// False unless the tensor holds at most MAX_RANK integers.
bool tensorAsList(const Tensor *tensor, Shape *list);

// Whether there are elements, and all have the same bits.
bool tensorIsUniform(const Tensor *tensor);
bool tensorIsAll(const Tensor *tensor, double value);
// Whether each element is one, of either sign. A product with such a number's inverse is exact.
bool tensorHoldsPowersOfTwo(const Tensor *tensor);

#endif
