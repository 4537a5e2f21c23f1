// Each operation is a view that is then copied. A view is a shape, strides and an offset into the
// source, so for a source of [2, 3], whose own strides are [3, 1]:
//
//                                    shape    strides   offset
//   its transpose                    [3, 2]   [1, 3]    0
//   its last two columns             [2, 2]   [3, 1]    1
//   its reversal along axis 1        [2, 3]   [3, -1]   2
//
// A stride of zero repeats data, for a tile or a fill. A pad or a concatenation copies each source
// into its own box of the result.
#include "Numeric/Movement.h"

#include "Numeric/Copy.h"
#include "Support/Checked.h"

#include <string.h>

// In elements.
typedef struct View {
  Shape shape, strides;
  int64_t offset;
} View;

static View wholeView(const Tensor *source) {
  return (View){.shape = source->shape, .strides = shapeStrides(&source->shape)};
}

// The source's first element, standing for all of `shape`.
static Tensor splatOf(const Tensor *source, const Shape *shape) {
  Tensor splat = tensorReshape(source, shape);
  splat.splat = true;
  return splat;
}

// Copies the view to a box of the result, whose corner is at `resultOffset`.
static void copyView(Compute *compute, const Tensor *source, const View *view, Tensor *result,
                     int64_t resultOffset) {
  Walk walk = {.shape = view->shape};
  walk.strides[COPY_RESULT] = shapeStrides(&result->shape);
  walk.strides[COPY_SOURCE] = view->strides;
  copyStrided(compute->pool, walk, tensorAt(result, resultOffset), tensorAt(source, view->offset),
              dtypeSize(result->dtype));
}

// The same for all of the source, which may be a splat.
static void copyWhole(Compute *compute, const Tensor *source, Tensor *result,
                      int64_t resultOffset) {
  View view = {.shape = source->shape, .strides = broadcastStrides(source, source->shape.rank)};
  copyView(compute, source, &view, result, resultOffset);
}

static bool tensorOfView(Compute *compute, const Tensor *source, const View *view, Tensor *result) {
  if (source->splat) {
    *result = splatOf(source, &view->shape);
    return true;
  }
  if (!tensorAllocate(result, source->dtype, &view->shape, /*splat=*/false, &compute->error))
    return false;
  if (tensorCount(result) > 0)
    copyView(compute, source, view, result, 0);
  return true;
}

static bool boxLiesWithin(const Shape *shape, const Shape *start, const Shape *size) {
  if (start->rank != shape->rank || size->rank != shape->rank)
    return false;
  for (int axis = 0; axis < shape->rank; ++axis) {
    if (start->dims[axis] < 0 || size->dims[axis] < 0)
      return false;
    if (start->dims[axis] > shape->dims[axis] - size->dims[axis])
      return false;
  }
  return true;
}

// Checks that a box lies within `shape`, and finds the offset of its corner.
static bool locateBox(Compute *compute, const Shape *shape, const Shape *start, const Shape *size,
                      int64_t *offset) {
  if (!boxLiesWithin(shape, start, size))
    return FAIL(&compute->error, "%s at %s does not lie within %s", shapeText(size).text,
                shapeText(start).text, shapeText(shape).text);
  *offset = 0;
  for (int axis = 0; axis < shape->rank; ++axis) {
    // An empty box may start at the very end of an axis, which must not lead outside the data.
    int64_t index = size->dims[axis] > 0 ? start->dims[axis] : 0;
    *offset = *offset * shape->dims[axis] + index;
  }
  return true;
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
  View view = {.shape = shape, .strides = shapePermute(&strides, permutation)};
  return tensorOfView(compute, source, &view, result);
}

// The size of the box that holds `size` elements, `steps` apart.
static bool spanOfSteps(const Shape *size, const Shape *steps, Shape *span) {
  *span = *size;
  for (int axis = 0; axis < size->rank; ++axis) {
    int64_t *length = &span->dims[axis];
    if (steps->rank != size->rank || steps->dims[axis] < 1)
      return false;
    if (*length > 0 && (!checkedMultiply(*length - 1, steps->dims[axis], length) ||
                        !checkedAdd(*length, 1, length)))
      return false;
  }
  return true;
}

// A step past the only element is never taken, and may be of any size.
static void multiplyStrides(Shape *strides, const Shape *size, const Shape *steps) {
  for (int axis = 0; axis < size->rank; ++axis)
    if (size->dims[axis] > 1)
      strides->dims[axis] *= steps->dims[axis];
}

bool tensorSlice(Compute *compute, const Tensor *source, const Shape *start, const Shape *size,
                 const Shape *steps, Tensor *result) {
  View view = wholeView(source);
  Shape span;
  if (!spanOfSteps(size, steps, &span))
    return FAIL(&compute->error, "%s are not the steps of a slice", shapeText(steps).text);
  if (!locateBox(compute, &source->shape, start, &span, &view.offset))
    return false;
  view.shape = *size;
  multiplyStrides(&view.strides, size, steps);
  return tensorOfView(compute, source, &view, result);
}

bool tensorSpread(Compute *compute, const Tensor *source, const Shape *targets, int rank,
                  Tensor *result) {
  Shape strides = shapeStrides(&source->shape);
  View view = {.shape = shapeFilled(rank, 1), .strides = shapeFilled(rank, 0)};
  bool keepsOrder = true;
  int64_t previous = -1;
  for (int axis = 0; axis < source->shape.rank; ++axis) {
    if (source->shape.dims[axis] == 1)
      continue;
    int64_t target = axis < targets->rank ? targets->dims[axis] : -1;
    if (target < 0 || target >= rank || view.shape.dims[target] != 1)
      return FAIL(&compute->error, "it does not give each axis of an operand a place of its own");
    view.shape.dims[target] = source->shape.dims[axis];
    view.strides.dims[target] = strides.dims[axis];
    keepsOrder &= target > previous;
    previous = target;
  }
  if (!keepsOrder)
    return tensorOfView(compute, source, &view, result);
  *result = tensorReshape(source, &view.shape);
  return true;
}

bool tensorBroadcast(Compute *compute, const Tensor *source, const Shape *shape, Tensor *result) {
  Shape both;
  if (shapeCount(shape) < 0 || !shapeBroadcast(&source->shape, shape, &both) ||
      !shapeEqual(&both, shape))
    return FAIL(&compute->error, "%s does not broadcast to %s", shapeText(&source->shape).text,
                shapeText(shape).text);
  if (tensorCount(source) == shapeCount(shape)) {
    *result = tensorReshape(source, shape);
    return true;
  }
  if (tensorStoredCount(source) == 1 && shapeCount(shape) > 0) {
    *result = splatOf(source, shape);
    return true;
  }
  View view = {.shape = *shape, .strides = broadcastStrides(source, shape->rank)};
  return tensorOfView(compute, source, &view, result);
}

// Where an operand that broadcasts to `shape` has the element for this row-major position.
static int64_t offsetFor(const Shape *strides, const Shape *shape, int64_t position) {
  int64_t offset = 0;
  for (int axis = shape->rank - 1; axis >= 0; --axis) {
    offset += position % shape->dims[axis] * strides->dims[axis];
    position /= shape->dims[axis];
  }
  return offset;
}

static bool lookUpAll(const Tensor *source, const Tensor *indices, Tensor *result) {
  Shape strides[MAX_RANK];
  for (int axis = 0; axis < source->shape.rank; ++axis)
    strides[axis] = broadcastStrides(&indices[axis], result->shape.rank);
  for (int64_t position = 0, count = tensorCount(result); position < count; ++position) {
    int64_t offset = 0;
    for (int axis = 0; axis < source->shape.rank; ++axis) {
      int64_t index =
          tensorGetInteger(&indices[axis], offsetFor(&strides[axis], &result->shape, position));
      if (index < 0 || index >= source->shape.dims[axis])
        return false;
      offset = offset * source->shape.dims[axis] + index;
    }
    memcpy(tensorAt(result, position), tensorAt(source, offset), (size_t)dtypeSize(source->dtype));
  }
  return true;
}

bool tensorLookUp(Compute *compute, const Tensor *source, const Tensor *indices, Tensor *result) {
  Shape shape = {0};
  for (int axis = 0; axis < source->shape.rank; ++axis)
    if (!shapeBroadcast(&shape, &indices[axis].shape, &shape))
      return FAIL(&compute->error, "its indices' shapes do not broadcast");
  if (!tensorAllocate(result, source->dtype, &shape, /*splat=*/false, &compute->error))
    return false;
  if (lookUpAll(source, indices, result))
    return true;
  tensorRelease(result);
  return FAIL(&compute->error, "an index lies outside %s", shapeText(&source->shape).text);
}

bool tensorReverse(Compute *compute, const Tensor *source, uint32_t axes, Tensor *result) {
  if (axes >> source->shape.rank)
    return FAIL(&compute->error, "its axis is out of range");
  View view = wholeView(source);
  for (int axis = 0; axis < view.shape.rank; ++axis) {
    if (!((axes >> axis) & 1))
      continue;
    view.offset += (view.shape.dims[axis] - 1) * view.strides.dims[axis];
    view.strides.dims[axis] = -view.strides.dims[axis];
  }
  return tensorOfView(compute, source, &view, result);
}

static void appendAxis(View *view, int64_t size, int64_t stride) {
  view->shape.dims[view->shape.rank] = size;
  view->strides.dims[view->strides.rank] = stride;
  ++view->shape.rank;
  ++view->strides.rank;
}

bool tensorTile(Compute *compute, const Tensor *source, const Shape *shape, Tensor *result) {
  if (shape->rank != source->shape.rank || shape->rank * 2 > MAX_RANK)
    return FAIL(&compute->error, "a tile of rank %d is not supported", shape->rank);
  // Each axis splits in two: the repetition, which reads the same data again, and the data.
  View view = {0};
  Shape strides = shapeStrides(&source->shape);
  for (int axis = 0; axis < shape->rank; ++axis) {
    int64_t size = source->shape.dims[axis];
    int64_t repeats = size ? shape->dims[axis] / size : 1;
    if (repeats * size != shape->dims[axis])
      return FAIL(&compute->error, "%s is not a multiple of %s", shapeText(shape).text,
                  shapeText(&source->shape).text);
    appendAxis(&view, repeats, 0);
    appendAxis(&view, size, strides.dims[axis]);
  }
  if (tensorsAreOneSplat(source, 1)) {
    *result = splatOf(source, shape);
    return true;
  }
  if (!tensorOfView(compute, source, &view, result))
    return false;
  result->shape = *shape;
  return true;
}

// Makes a tensor that stores `element` at every index.
static bool fillWith(Compute *compute, const Tensor *element, const Shape *shape, Tensor *result) {
  if (!tensorAllocate(result, element->dtype, shape, /*splat=*/false, &compute->error))
    return false;
  View view = {.shape = *shape, .strides = shapeFilled(shape->rank, 0)};
  copyView(compute, element, &view, result, 0);
  return true;
}

bool tensorExpandSplat(Compute *compute, const Tensor *source, Tensor *result) {
  if (source->splat)
    return fillWith(compute, source, &source->shape, result);
  *result = tensorShare(source);
  return true;
}

static bool checkFill(Compute *compute, const Tensor *source, const Tensor *fill) {
  if (fill->dtype != source->dtype || tensorCount(fill) != 1)
    return FAIL(&compute->error, "its padding value is not one element of the data's type");
  return true;
}

bool tensorPad(Compute *compute, const Tensor *source, const Shape *before, const Shape *shape,
               const Tensor *fill, Tensor *result) {
  if (!checkFill(compute, source, fill))
    return false;
  int64_t offset;
  if (!locateBox(compute, shape, before, &source->shape, &offset))
    return false;
  Tensor both[] = {*source, *fill};
  if (tensorsAreOneSplat(both, COUNT_OF(both))) {
    *result = splatOf(fill, shape);
    return true;
  }
  if (!fillWith(compute, fill, shape, result))
    return false;
  copyWhole(compute, source, result, offset);
  return true;
}

bool tensorDilate(Compute *compute, const Tensor *source, const Shape *gaps, const Tensor *fill,
                  Tensor *result) {
  Shape steps = *gaps;
  for (int axis = 0; axis < steps.rank; ++axis)
    steps.dims[axis] = minInt(steps.dims[axis], INT64_MAX - 1) + 1;
  Shape shape;
  if (!checkFill(compute, source, fill))
    return false;
  if (!spanOfSteps(&source->shape, &steps, &shape) || shapeCount(&shape) < 0)
    return FAIL(&compute->error, "%s are not the gaps of a padding", shapeText(gaps).text);
  if (shapeCount(&shape) == tensorCount(source)) {
    *result = tensorShare(source);
    return true;
  }
  Tensor both[] = {*source, *fill};
  if (tensorsAreOneSplat(both, COUNT_OF(both))) {
    *result = splatOf(fill, &shape);
    return true;
  }
  if (!fillWith(compute, fill, &shape, result))
    return false;
  Walk walk = {.shape = source->shape};
  walk.strides[COPY_RESULT] = shapeStrides(&shape);
  multiplyStrides(&walk.strides[COPY_RESULT], &source->shape, &steps);
  walk.strides[COPY_SOURCE] = broadcastStrides(source, shape.rank);
  copyStrided(compute->pool, walk, result->data, source->data, dtypeSize(result->dtype));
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
  if (!first)
    return false;
  for (size_t i = 0; i < count; ++i) {
    if (tensorCount(&tensors[i]) <= 0)
      continue;
    if (tensorStoredCount(&tensors[i]) != 1)
      return false;
    if (memcmp(tensors[i].data, first->data, (size_t)dtypeSize(first->dtype)) != 0)
      return false;
  }
  return true;
}

// A concatenation's result is seen as rows: the axes before its axis number them, and each takes
// one piece from every source.
typedef struct Concat {
  const Tensor *sources;
  size_t count;
  int axis;
  Tensor *result;
  int64_t rows, rowLength;
} Concat;

enum {
  // Shorter pieces are copied a column at a time, since a call for each piece would cost more.
  SHORT_PIECE = 8,
  // The rows that are filled together stay in cache from one source to the next.
  ROW_GROUP_ELEMENTS = 4096,
};

static void concatRowGroup(const Concat *job, int64_t firstRow, int64_t rows) {
  int64_t size = dtypeSize(job->result->dtype);
  char *next = tensorAt(job->result, firstRow * job->rowLength);
  for (size_t i = 0; i < job->count; ++i) {
    const Tensor *source = &job->sources[i];
    int64_t piece = tensorCount(source) / job->rows;
    int64_t step = source->splat ? 0 : 1;
    if (piece < SHORT_PIECE) {
      for (int64_t column = 0; column < piece; ++column)
        copyRun(next + column * size, job->rowLength, tensorAt(source, firstRow * piece + column),
                step * piece, rows, size);
    } else {
      for (int64_t row = 0; row < rows; ++row)
        copyRun(next + row * job->rowLength * size, 1, tensorAt(source, (firstRow + row) * piece),
                step, piece, size);
    }
    next += piece * size;
  }
}

static void concatRows(void *opaque, int64_t begin, int64_t end) {
  const Concat *job = opaque;
  int64_t group = divideUp(ROW_GROUP_ELEMENTS, job->rowLength);
  for (int64_t row = begin; row < end; row += group)
    concatRowGroup(job, row, minInt(group, end - row));
}

// For rows too long to be units of work. The threads share each source instead.
static void concatSourceBySource(Compute *compute, const Concat *job) {
  int64_t offset = 0;
  for (size_t i = 0; i < job->count; ++i) {
    const Tensor *source = &job->sources[i];
    copyWhole(compute, source, job->result, offset);
    offset += shapeProduct(&source->shape, job->axis, source->shape.rank);
  }
}

// False unless the sources have one type, and one shape but for `axis`.
static bool concatShape(const Tensor *sources, size_t count, int axis, Shape *shape) {
  if (count == 0 || axis < 0 || axis >= sources[0].shape.rank)
    return false;
  *shape = sources[0].shape;
  int64_t total = 0;
  for (size_t i = 0; i < count; ++i) {
    shape->dims[axis] = sources[i].shape.dims[axis];
    if (sources[i].dtype != sources[0].dtype || !shapeEqual(shape, &sources[i].shape))
      return false;
    if (!checkedAdd(total, shape->dims[axis], &total))
      return false;
  }
  shape->dims[axis] = total;
  return true;
}

bool tensorConcat(Compute *compute, const Tensor *sources, size_t count, int axis, Tensor *result) {
  Shape shape;
  if (!concatShape(sources, count, axis, &shape))
    return FAIL(&compute->error, "its operands do not fit together along its axis");
  if (tensorsAreOneSplat(sources, count)) {
    *result = splatOf(firstWithElements(sources, count), &shape);
    return true;
  }
  if (!tensorAllocate(result, sources[0].dtype, &shape, /*splat=*/false, &compute->error))
    return false;
  if (tensorCount(result) == 0)
    return true;
  Concat job = {.sources = sources,
                .count = count,
                .axis = axis,
                .result = result,
                .rows = shapeProduct(&shape, 0, axis),
                .rowLength = shapeProduct(&shape, axis, shape.rank)};
  if (job.rowLength <= GRAIN)
    parallelFor(compute->pool, job.rows, GRAIN / job.rowLength, concatRows, &job);
  else
    concatSourceBySource(compute, &job);
  return true;
}
