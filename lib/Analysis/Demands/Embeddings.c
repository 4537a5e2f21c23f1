// A norm or a softmax after a table looks only at the differences within a row. In a trained table
// those are as large as the values, and f16 costs them a fourth digit. Not so in these rows:
//
//   [2000.3, 1999.1, 2000.8]      f16 has a step of 1 there
//   [1e-8, -3e-8, 2e-8]           and flushes these
//
// The search of a row ends as soon as its spread is ordinary, which is usually at its second value.
#include "Analysis/Demands/Embeddings.h"

#include "Analysis/Demands/Guesses.h"
#include "Numeric/Extent.h"
#include "Rewrite/Constants.h"

static bool readsOneElementInBody(Graph *graph, MlirOperation op) {
  if (roleOf(graph, op) != ROLE_MOVE || resultCount(op) != 1 ||
      mlirTypeIsAShaped(mlirValueGetType(resultOf(op))))
    return false;
  // Any other body changes its type as a whole.
  const OpInfo *parent = infoOf(graph, mlirOperationGetParentOperation(op));
  return parent->body.isStructured && parent->role == ROLE_OTHER;
}

bool isEmbedding(Graph *graph, MlirOperation op) {
  enum { SMALLEST_TABLE = 1024 };
  bool looksUp = roleOf(graph, op) == ROLE_GATHER || readsOneElementInBody(graph, op);
  return looksUp && operandCount(op) > 0 && isConstant(graph, operandOf(op, 0)) &&
         valueCount(operandOf(op, 0)) >= SMALLEST_TABLE;
}

static bool isOrdinaryRow(const Tensor *table, int64_t first, int64_t length) {
  double leastNormal = dtypeMinNormal(DTYPE_F16);
  Extent seen = EMPTY_EXTENT;
  for (int64_t i = first; i < first + length; ++i) {
    double value = tensorGetReal(table, i);
    extentTakeIn(&seen, value, value);
    if (seen.high - seen.low >= fmax(extentMagnitude(seen) * LEAST_SPREAD_OF_ROW, leastNormal))
      return true;
  }
  // Equal values, as in a row for padding, stay equal.
  return seen.low == seen.high && (seen.low == 0 || fabs(seen.low) >= leastNormal);
}

// The last dimension that is not one.
static int64_t rowLengthOf(const Shape *shape) {
  for (int axis = shape->rank - 1; axis >= 0; --axis)
    if (shape->dims[axis] != 1)
      return shape->dims[axis];
  return 1;
}

bool hasOrdinaryRows(Graph *graph, MlirOperation embedding) {
  Tensor table;
  // Weights that are elided are taken to be trained ones.
  if (!readConstant(graph, operandOf(embedding, 0), &table, NULL))
    return true;
  int64_t length = table.splat ? 1 : rowLengthOf(&table.shape);
  int64_t count = tensorStoredCount(&table);
  bool areOrdinary = true;
  for (int64_t first = 0; areOrdinary && first < count; first += length)
    areOrdinary = isOrdinaryRow(&table, first, length);
  tensorRelease(&table);
  return areOrdinary;
}
