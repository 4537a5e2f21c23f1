// A tied weight is one blob that two ops name, each in its own shape. It is encoded once.
#include "IR/Marks.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Layers.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"
#include "Transforms/Compress/Encodings.h"

enum { NO_WEIGHT = -1 };

static bool isLargeConstant(Graph *graph, MlirOperation op) {
  MlirAttribute attr = constantAttrOf(graph, op);
  if (!attr.ptr || !isUsed(resultOf(op)))
    return false;
  MlirValue weight = resultOf(op);
  DType dtype = valueDType(weight);
  bool isCompressed = hasAttr(op, COMPRESSED_ATTR) || hasAttr(firstUser(weight), COMPRESSED_ATTR);
  return dtypeIn(dtype, REAL_DTYPES) && !isCompressed && valueCount(weight) > 0 &&
         constantBytes(attr) >= FEWEST_IN_WEIGHT * dtypeSize(dtype);
}

static bool holdsSameValues(const Weight *weight, MlirOperation op) {
  MlirValue first = resultOf(weight->constants.items[0]);
  return valueDType(first) == valueDType(resultOf(op)) &&
         valueCount(first) == valueCount(resultOf(op));
}

// Null if memory ran out.
static Weight *weightFor(Graph *graph, MlirOperation op, Weights *weights, Map *indexOfData) {
  const void *blob = blobOfConstant(graph, op);
  const void *data = blob ? blob : op.ptr;
  int64_t index = mapGet(indexOfData, data, NO_WEIGHT);
  if (index != NO_WEIGHT && weights->items && holdsSameValues(&weights->items[index], op))
    return &weights->items[index];
  Weight empty = {0};
  if (!VECTOR_PUSH(weights, empty) || !mapSet(indexOfData, data, (int64_t)weights->count - 1))
    return NULL;
  return &weights->items[weights->count - 1];
}

void findWeights(Graph *graph, Weights *weights) {
  Map indexOfData = {0};
  FOR_EACH (MlirOperation, op, &graph->ops) {
    if (!isLive(graph, *op) || !isLargeConstant(graph, *op))
      continue;
    Weight *weight = weightFor(graph, *op, weights, &indexOfData);
    if (checkMemory(graph, weight && VECTOR_PUSH(&weight->constants, *op)))
      findWeightReaders(graph, resultOf(*op), &weight->readers);
  }
  mapFree(&indexOfData);
}

void weightsRelease(Weights *weights) {
  FOR_EACH (Weight, weight, weights) {
    VECTOR_FREE(&weight->constants);
    VECTOR_FREE(&weight->readers);
  }
  VECTOR_FREE(weights);
}

static const WeightReader *findLookUp(Graph *graph, const Weight *weight) {
  FOR_EACH (const WeightReader, reader, &weight->readers)
    if (isLookUp(graph, reader->layer))
      return reader;
  return NULL;
}

bool isTable(Graph *graph, const Weight *weight) { return findLookUp(graph, weight) != NULL; }

// A look-up takes whole groups, so those of a table divide its rows: the largest that are no larger
// than was asked, or else the row.
static int64_t sizeThatDivides(int64_t length, int64_t size) {
  for (int64_t smaller = size; smaller > 1 && 2 * smaller >= size; smaller -= 2)
    if (length % smaller == 0)
      return smaller;
  return length;
}

bool findGrouping(Graph *graph, const Weight *weight, Encoding encoding, Grouping *grouping) {
  enum { FEWEST_VALUES_PER_SCALE = 4 };
  if (weight->readers.count == 0)
    return GRAPH_FAIL(graph, "no layer is seen to read it as its weight");
  const WeightReader *lookUp = findLookUp(graph, weight);
  Run run = (lookUp ? lookUp : weight->readers.items)->summed;
  if (run.length < FEWEST_VALUES_PER_SCALE)
    return GRAPH_FAIL(graph, "its layer sums too few values for a scale of their own");
  int64_t size = encoding.group == WHOLE_CHANNEL ? run.length : minInt(encoding.group, run.length);
  if (lookUp)
    size = sizeThatDivides(run.length, size);
  else if (encoding.dtype == DTYPE_I4)
    size -= size % 2;
  int64_t count = valueCount(resultOf(weight->constants.items[0]));
  *grouping = (Grouping){.outer = count / run.length / run.inner,
                         .length = run.length,
                         .inner = run.inner,
                         .size = size};
  return true;
}
