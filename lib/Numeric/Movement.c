#include "Numeric/Movement.h"

#include "Numeric/Copy.h"
#include "Support/Checked.h"

#include <string.h>

static bool splatOf(const Tensor *source, const Shape *shape, Tensor *result) {
  *result = tensorReshape(source, shape);
  result->splat = true;
  return true;
}

static void copyInto(Compute *compute, Tensor *result, const Shape *shape, int64_t resultOffset,
                     const void *source, const Shape *sourceStrides) {
  Walk walk = {*shape, {shapeStrides(&result->shape), *sourceStrides}};
  copyStrided(compute->pool, walk, tensorAt(result, resultOffset), source,
              dtypeSize(result->dtype));
}

// Makes the tensor whose elements lie in `source` at `offset` plus their index times `strides`.
static bool gather(Compute *compute, const Tensor *source, const Shape *shape, const Shape *strides,
                   int64_t offset, Tensor *result) {
  if (source->splat)
    return splatOf(source, shape, result);
  if (!tensorAllocate(result, source->dtype, shape, false, &compute->error))
    return false;
  if (tensorCount(result))
    copyInto(compute, result, shape, 0, tensorAt(source, offset), strides);
  return true;
}

// Checks that a box lies within `shape`, and finds the offset of its corner.
static bool locateBox(Compute *compute, const Shape *shape, const Shape *start, const Shape *size,
                      int64_t *offset) {
  bool inside = start->rank == shape->rank && size->rank == shape->rank;
  *offset = 0;
  for (int axis = 0; inside && axis < shape->rank; ++axis) {
    inside = start->dims[axis] >= 0 && size->dims[axis] >= 0 &&
             start->dims[axis] <= shape->dims[axis] - size->dims[axis];
    if (inside)
      *offset = *offset * shape->dims[axis] + (size->dims[axis] ? start->dims[axis] : 0);
  }
  return inside || FAIL(&compute->error, "%s at %s does not lie within %s", shapeText(size).text,
                        shapeText(start).text, shapeText(shape).text);
}

bool tensorTranspose(Compute *compute, const Tensor *source, const Shape *permutation,
                     Tensor *result) {
  if (permutation->rank != source->shape.rank || !isPermutation(permutation))
    return FAIL(&compute->error, "%s is not a permutation of %d axes", shapeText(permutation).text,
                source->shape.rank);
  Shape shape = shapePermute(&source->shape, permutation);
  if (permutationKeepsOrder(&source->shape, permutation)) {
    *result = tensorReshape(source, &shape);
    return true;
  }
  Shape strides = shapeStrides(&source->shape);
  strides = shapePermute(&strides, permutation);
  return gather(compute, source, &shape, &strides, 0, result);
}

bool tensorSlice(Compute *compute, const Tensor *source, const Shape *start, const Shape *size,
                 Tensor *result) {
  Shape strides = shapeStrides(&source->shape);
  int64_t offset;
  return locateBox(compute, &source->shape, start, size, &offset) &&
         gather(compute, source, size, &strides, offset, result);
}

bool tensorReverse(Compute *compute, const Tensor *source, int axis, Tensor *result) {
  if (axis < 0 || axis >= source->shape.rank)
    return FAIL(&compute->error, "its axis is out of range");
  Shape strides = shapeStrides(&source->shape);
  int64_t last = (source->shape.dims[axis] - 1) * strides.dims[axis];
  strides.dims[axis] = -strides.dims[axis];
  return gather(compute, source, &source->shape, &strides, last, result);
}

bool tensorTile(Compute *compute, const Tensor *source, const Shape *shape, Tensor *result) {
  if (shape->rank != source->shape.rank || shape->rank * 2 > MAX_RANK)
    return FAIL(&compute->error, "a tile of rank %d is not supported", shape->rank);
  // Each axis splits in two: the repetition, which reads the same data again, and the data.
  Shape split = {.rank = shape->rank * 2};
  Shape splitStrides = split;
  Shape strides = shapeStrides(&source->shape);
  for (int64_t axis = 0; axis < shape->rank; ++axis) {
    int64_t size = source->shape.dims[axis];
    split.dims[2 * axis] = size ? shape->dims[axis] / size : 1;
    split.dims[2 * axis + 1] = size;
    splitStrides.dims[2 * axis + 1] = strides.dims[axis];
    if (split.dims[2 * axis] * size != shape->dims[axis])
      return FAIL(&compute->error, "%s is not a multiple of %s", shapeText(shape).text,
                  shapeText(&source->shape).text);
  }
  if (tensorsAreOneSplat(source, 1))
    return splatOf(source, shape, result);
  if (!gather(compute, source, &split, &splitStrides, 0, result))
    return false;
  result->shape = *shape;
  return true;
}

static bool fillWith(Compute *compute, const Tensor *element, const Shape *shape, Tensor *result) {
  if (!tensorAllocate(result, element->dtype, shape, false, &compute->error))
    return false;
  copyInto(compute, result, shape, 0, element->data, &(Shape){.rank = shape->rank});
  return true;
}

bool tensorExpandSplat(Compute *compute, const Tensor *source, Tensor *result) {
  if (source->splat)
    return fillWith(compute, source, &source->shape, result);
  *result = tensorShare(source);
  return true;
}

bool tensorPad(Compute *compute, const Tensor *source, const Shape *before, const Shape *shape,
               const Tensor *fill, Tensor *result) {
  int64_t offset;
  if (fill->dtype != source->dtype || tensorCount(fill) != 1)
    return FAIL(&compute->error, "its padding value is not one element of the data's type");
  if (!locateBox(compute, shape, before, &source->shape, &offset))
    return false;
  if (tensorsAreOneSplat((Tensor[]){*source, *fill}, 2))
    return splatOf(fill, shape, result);
  if (!fillWith(compute, fill, shape, result))
    return false;
  Shape strides = broadcastStrides(source, shape->rank);
  copyInto(compute, result, &source->shape, offset, source->data, &strides);
  return true;
}

static const Tensor *firstWithElements(const Tensor *tensors, size_t count) {
  for (size_t i = 0; i < count; ++i)
    if (tensorCount(&tensors[i]) > 0)
      return &tensors[i];
  return NULL;
}

bool tensorsAreOneSplat(const Tensor *tensors, size_t count) {
  const Tensor *first = firstWithElements(tensors, count);
  for (size_t i = 0; first && i < count; ++i)
    if (tensorCount(&tensors[i]) > 0 &&
        (tensorStoredCount(&tensors[i]) != 1 ||
         memcmp(tensors[i].data, first->data, (size_t)dtypeSize(first->dtype)) != 0))
      return false;
  return first != NULL;
}

// The result as rows, each of which takes one piece from every source.
typedef struct Concat {
  const Tensor *sources;
  size_t count;
  Tensor *result;
  int64_t rows, rowLength;
} Concat;

// Pieces this short are copied a column at a time, since a call for each would cost more.
enum { SHORT_PIECE = 8, ROW_GROUP_ELEMENTS = 4096 };

static void concatRowGroup(const Concat *job, int64_t row, int64_t rows) {
  int64_t size = dtypeSize(job->result->dtype);
  char *next = tensorAt(job->result, row * job->rowLength);
  for (size_t i = 0; i < job->count; ++i) {
    const Tensor *source = &job->sources[i];
    int64_t piece = tensorCount(source) / job->rows;
    int64_t step = !source->splat;
    if (piece < SHORT_PIECE)
      for (int64_t c = 0; c < piece; ++c)
        copyRun(next + c * size, job->rowLength, tensorAt(source, row * piece + c), step * piece,
                rows, size);
    else
      for (int64_t r = 0; r < rows; ++r)
        copyRun(next + r * job->rowLength * size, 1, tensorAt(source, (row + r) * piece), step,
                piece, size);
    next += piece * size;
  }
}

static void concatRows(void *opaque, int64_t begin, int64_t end) {
  const Concat *job = opaque;
  int64_t group = divideUp(ROW_GROUP_ELEMENTS, job->rowLength);
  for (int64_t row = begin; row < end; row += group)
    concatRowGroup(job, row, minInt(group, end - row));
}

static bool concatShape(const Tensor *sources, size_t count, int axis, Shape *shape) {
  *shape = sources[0].shape;
  if (axis < 0 || axis >= shape->rank)
    return false;
  int64_t total = 0;
  for (size_t i = 0; i < count; ++i) {
    shape->dims[axis] = sources[i].shape.dims[axis];
    if (sources[i].dtype != sources[0].dtype || !shapeEqual(shape, &sources[i].shape) ||
        !checkedAdd(total, shape->dims[axis], &total))
      return false;
  }
  shape->dims[axis] = total;
  return true;
}

bool tensorConcat(Compute *compute, const Tensor *sources, size_t count, int axis, Tensor *result) {
  Shape shape;
  if (!count || !concatShape(sources, count, axis, &shape))
    return FAIL(&compute->error, "its operands do not fit together along its axis");
  if (tensorsAreOneSplat(sources, count))
    return splatOf(firstWithElements(sources, count), &shape, result);
  if (!tensorAllocate(result, sources[0].dtype, &shape, false, &compute->error))
    return false;
  Concat job = {sources, count, result, shapeProduct(&shape, 0, axis),
                shapeProduct(&shape, axis, shape.rank)};
  if (job.rowLength > 0 && job.rowLength <= GRAIN) {
    parallelFor(compute->pool, job.rows, GRAIN / job.rowLength, concatRows, &job);
    return true;
  }
  // Few long rows: the threads share each source instead.
  int64_t offset = 0;
  for (size_t i = 0; i < count && tensorCount(result); ++i) {
    Shape strides = broadcastStrides(&sources[i], shape.rank);
    copyInto(compute, result, &sources[i].shape, offset, sources[i].data, &strides);
    offset += shapeProduct(&sources[i].shape, axis, shape.rank);
  }
  return true;
}
