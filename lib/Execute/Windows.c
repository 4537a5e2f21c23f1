// A layout is checked against the shapes, and becomes two strides for each axis of the windows'
// tensor: how far a step along it goes in the data, and in the indices. An element's place in the
// data is then a sum of strides, plus the start that its vector gives.
#include "Execute/Windows.h"

#include "Dialects/Descriptions.h"
#include "Support/Checked.h"

#include <assert.h>
#include <string.h>

enum { OUTSIDE = -1 };

typedef struct Windows {
  const WindowLayout *layout;
  const Tensor *data, *indices;
  Shape shape;                     // of the windows' tensor
  Shape dataStrides, indexStrides; // for each of its axes
  Shape lastStarts, startStrides;  // for each axis of the data
  int64_t vectorStride;
  Shape spannedAxes, vectorsAxes; // of the data and of the indices, in the windows' order
  AxisSet windowAxes;
  AxisSet lackedAxes; // of the data, which no window spans
} Windows;

// False unless they are new to the set, and axes of that rank.
static bool addAxes(AxisSet *axes, const Shape *list, int rank) {
  AxisSet listed;
  if (!axesOfList(list, rank, &listed) || (listed & *axes))
    return false;
  *axes |= listed;
  return true;
}

static bool batchesAgree(const Windows *w) {
  const WindowLayout *layout = w->layout;
  AxisSet ofIndices = onlyAxis((int)layout->vectorAxis);
  if (layout->dataBatches.rank != layout->indexBatches.rank ||
      !addAxes(&ofIndices, &layout->indexBatches, w->indices->shape.rank))
    return false;
  for (int i = 0; i < layout->dataBatches.rank; ++i)
    if (w->data->shape.dims[layout->dataBatches.dims[i]] !=
        w->indices->shape.dims[layout->indexBatches.dims[i]])
      return false;
  return true;
}

// Finds the windows' rank, and what each of their axes runs along.
static bool pairAxes(Windows *w) {
  const WindowLayout *layout = w->layout;
  const Shape *indices = &w->indices->shape;
  int rank = w->data->shape.rank;
  if (dtypeIsFloat(w->indices->dtype) || layout->vectorAxis < 0 ||
      layout->vectorAxis > indices->rank)
    return false;
  assert(rank >= 0);
  AxisSet lacked = 0;
  if (!addAxes(&lacked, &layout->dataBatches, rank) || !batchesAgree(w))
    return false;
  AxisSet indexed = lacked;
  if (!addAxes(&lacked, &layout->collapsedAxes, rank) ||
      !addAxes(&indexed, &layout->indexedAxes, rank))
    return false;
  bool hasVectorAxis = layout->vectorAxis < indices->rank;
  w->vectorStride = hasVectorAxis ? shapeStrides(indices).dims[layout->vectorAxis] : 0;
  w->lackedAxes = lacked;
  w->spannedAxes = listOfAxes(allAxes(rank) & ~lacked);
  w->vectorsAxes = listOfAxes(allAxes(indices->rank) & ~onlyAxis((int)layout->vectorAxis));
  w->shape.rank = w->spannedAxes.rank + w->vectorsAxes.rank;
  return layout->indexedAxes.rank == (hasVectorAxis ? indices->dims[layout->vectorAxis] : 1) &&
         layout->windowAxes.rank == w->spannedAxes.rank && w->shape.rank <= MAX_RANK &&
         addAxes(&w->windowAxes, &layout->windowAxes, w->shape.rank);
}

static int64_t batchStride(const Windows *w, int64_t indexAxis) {
  for (int i = 0; i < w->layout->indexBatches.rank; ++i)
    if (w->layout->indexBatches.dims[i] == indexAxis)
      return w->startStrides.dims[w->layout->dataBatches.dims[i]];
  return 0;
}

// `spans` has a window's size along each axis that it has.
static bool measureWindows(Windows *w, const Shape *spans) {
  const Shape *data = &w->data->shape;
  Shape indexStrides = shapeStrides(&w->indices->shape);
  w->startStrides = shapeStrides(data);
  for (int axis = 0; axis < data->rank; ++axis)
    w->lastStarts.dims[axis] = data->dims[axis] - 1;
  int spanned = 0;
  for (int axis = 0; axis < w->shape.rank; ++axis) {
    if (!axisIn(axis, w->windowAxes)) {
      int64_t along = w->vectorsAxes.dims[axis - spanned];
      w->shape.dims[axis] = w->indices->shape.dims[along];
      w->indexStrides.dims[axis] = indexStrides.dims[along];
      w->dataStrides.dims[axis] = batchStride(w, along);
      continue;
    }
    int64_t along = w->spannedAxes.dims[spanned];
    int64_t span = spans->dims[spanned];
    if (span < 0 || span > data->dims[along])
      return false;
    w->shape.dims[axis] = span;
    w->dataStrides.dims[axis] = w->startStrides.dims[along];
    w->lastStarts.dims[along] = data->dims[along] - span;
    ++spanned;
  }
  return shapeCount(&w->shape) == 0 || shapeCount(data) > 0;
}

int64_t readIndex(const Tensor *indices, int64_t place) {
  int64_t index = tensorGetInteger(indices, place);
  return index < 0 && dtypeIsUnsigned(indices->dtype) ? INT64_MAX : index;
}

// The place in the data for an element of the windows' tensor, or OUTSIDE.
static int64_t locate(const Windows *w, int64_t element, bool movesInside) {
  int64_t place = 0;
  int64_t vector = 0;
  assert(w->shape.rank >= 0 && w->shape.rank <= MAX_RANK);
  for (int axis = w->shape.rank - 1; axis >= 0; --axis) {
    int64_t step = element % w->shape.dims[axis];
    element /= w->shape.dims[axis];
    place += step * w->dataStrides.dims[axis];
    vector += step * w->indexStrides.dims[axis];
  }
  for (int i = 0; i < w->layout->indexedAxes.rank; ++i) {
    int64_t axis = w->layout->indexedAxes.dims[i];
    int64_t start = readIndex(w->indices, vector + i * w->vectorStride);
    int64_t inside = minInt(maxInt(start, 0), w->lastStarts.dims[axis]);
    if (inside != start && !movesInside)
      return OUTSIDE;
    place += inside * w->startStrides.dims[axis];
  }
  return place;
}

static bool refuseLayout(const Evaluation *e, const Windows *w) {
  return FAIL(evaluationError(e), "its windows do not suit data of shape %s and indices of %s",
              shapeText(&w->data->shape).text, shapeText(&w->indices->shape).text);
}

bool gatherWindows(const Evaluation *e, const WindowLayout *layout, const Tensor *data,
                   const Tensor *indices, const Shape *sizes) {
  Windows w = {.layout = layout, .data = data, .indices = indices};
  if (!pairAxes(&w) || sizes->rank != data->shape.rank)
    return refuseLayout(e, &w);
  Shape spans = shapePermute(sizes, &w.spannedAxes);
  for (int axis = 0; axis < sizes->rank; ++axis)
    if (sizes->dims[axis] > 1 && axisIn(axis, w.lackedAxes))
      return refuseLayout(e, &w);
  if (!measureWindows(&w, &spans))
    return refuseLayout(e, &w);
  Tensor result;
  if (!tensorAllocate(&result, data->dtype, &w.shape, false, evaluationError(e)))
    return false;
  for (int64_t i = 0, count = tensorCount(&result); i < count; ++i)
    memcpy(tensorAt(&result, i), tensorAt(data, locate(&w, i, true)),
           (size_t)dtypeSize(data->dtype));
  return giveResult(e, result);
}

static bool fitScatter(Windows *w, const Scatter *scatter) {
  const Shape *updates = &scatter->updates->shape;
  if (!pairAxes(w) || updates->rank != w->shape.rank)
    return false;
  Shape spans = shapeOfAxes(updates, w->windowAxes);
  if (!measureWindows(w, &spans))
    return false;
  for (size_t i = 0; i < scatter->count; ++i)
    if (!shapeEqual(&scatter->updates[i].shape, &w->shape) ||
        !shapeEqual(&scatter->data[i].shape, &w->data->shape))
      return false;
  return true;
}

static bool applyUpdates(const Evaluation *e, const Scatter *scatter, const Windows *w,
                         TensorList *elements) {
  size_t count = scatter->count;
  if (!VECTOR_RESERVE(elements, 2 * count))
    return outOfMemory(evaluationError(e));
  elements->count = 2 * count;
  Tensor *old = elements->items + (scatter->updatesComeFirst ? count : 0);
  Tensor *updates = elements->items + (scatter->updatesComeFirst ? 0 : count);
  for (int64_t update = 0, total = shapeCount(&w->shape); update < total; ++update) {
    int64_t place = locate(w, update, false);
    if (place == OUTSIDE && scatter->dropsOutside)
      continue;
    if (place == OUTSIDE)
      return FAIL(evaluationError(e), "an index is out of range");
    for (size_t i = 0; i < count; ++i) {
      old[i] = elementOf(&e->results->items[i], place);
      updates[i] = elementOf(&scatter->updates[i], update);
    }
    if (!combineInto(e, elements, count, place))
      return false;
  }
  return true;
}

bool scatterWindows(const Evaluation *e, const Scatter *scatter) {
  Windows w = {.layout = &scatter->layout, .data = scatter->data, .indices = scatter->indices};
  if (!fitScatter(&w, scatter))
    return refuseLayout(e, &w);
  for (size_t i = 0; i < scatter->count; ++i)
    if (!giveCopy(e, &scatter->data[i]))
      return false;
  TensorList elements = {0};
  bool ok = applyUpdates(e, scatter, &w, &elements);
  VECTOR_FREE(&elements);
  return ok;
}
