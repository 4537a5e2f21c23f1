// These readers know an attribute only by the name that the op's row gives it, but for `epsilon`,
// which every dialect spells alike.
#include "Dialects/Query.h"

#include "Dialects/Dialect.h"
#include "Support/Checked.h"

#include <assert.h>
#include <string.h>

bool queryConstant(const Query *query, int operand, Tensor *tensor) {
  assert(query->readConstant && operand < operandCount(query->op));
  return query->readConstant(query->reader, operandOf(query->op, operand), tensor);
}

bool queryList(const Query *query, int operand, Shape *list) {
  Tensor tensor;
  if (!queryConstant(query, operand, &tensor))
    return false;
  bool isList = tensorAsList(&tensor, list);
  tensorRelease(&tensor);
  if (!isList)
    return FAIL(query->error, "an operand is not a list of at most %d integers", MAX_RANK);
  return true;
}

bool queryIsAll(const Query *query, int operand, double expected) {
  Tensor tensor;
  if (!queryConstant(query, operand, &tensor))
    return false;
  bool matches = tensorIsAll(&tensor, expected);
  tensorRelease(&tensor);
  return matches;
}

bool readRowAxis(const Query *query, int rank, int *axis) {
  const OpInfo *info = query->info;
  const char *name = info->attr ? info->attr : "axis";
  int64_t written = info->axis;
  if (info->attr && !readInteger(query->op, info->attr, &written))
    return FAIL(query->error, "attribute '%s' must be an integer", name);
  if (written == NO_DEFAULT_AXIS)
    return FAIL(query->error, "attribute '%s' is missing", name);
  if (rank < 0 && written < 0)
    return FAIL(query->error, "a negative axis needs an operand of known rank");
  *axis = normalizeAxis(written, rank < 0 ? MAX_RANK : rank);
  if (*axis < 0)
    return FAIL(query->error, "attribute '%s' is %lld, outside [%d, %d]", name, (long long)written,
                -rank, rank - 1);
  return true;
}

bool readRowPermutation(const Query *query, Shape *permutation) {
  const char *name = query->info->attr;
  int rank = valueRank(operandOf(query->op, 0));
  if (rank < 0)
    return FAIL(query->error, "its operand has no known rank");
  permutation->rank = rank;
  for (int axis = 0; axis < rank; ++axis)
    permutation->dims[axis] = rank - 1 - axis;
  bool isList = readList(query->op, name, permutation);
  for (int axis = 0; axis < permutation->rank; ++axis)
    permutation->dims[axis] = normalizeAxis(permutation->dims[axis], rank);
  if (!isList || permutation->rank != rank || !isPermutation(permutation))
    return FAIL(query->error, "attribute '%s' must be a permutation of %d axes", name, rank);
  return true;
}

bool describePlainNorm(const Query *query, Norm *norm) {
  MlirOperation op = query->op;
  bool hasStatistics = query->info->role == ROLE_BATCH_NORM;
  int operands = hasStatistics ? NORM_OPERANDS : NORM_BETA + 1;
  if (operandCount(op) != operands || resultCount(op) < 1)
    return FAIL(query->error, "it has the wrong number of operands or results");
  *norm = (Norm){.data = operandOf(op, NORM_DATA),
                 .gamma = operandOf(op, NORM_GAMMA),
                 .beta = operandOf(op, NORM_BETA),
                 .epsilon = 1e-5};
  if (hasStatistics) {
    norm->mean = operandOf(op, NORM_MEAN);
    norm->variance = operandOf(op, NORM_VARIANCE);
  }
  if (!readReal(op, "epsilon", &norm->epsilon))
    return FAIL(query->error, "attribute 'epsilon' must be a number");
  return readRowAxis(query, valueRank(norm->data), &norm->axis);
}

int64_t greatestSizeOf(MlirValue value) {
  Shape shape;
  if (!valueShape(value, &shape))
    return DYNAMIC;
  int64_t greatest = 0;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape.dims[axis] == DYNAMIC)
      return DYNAMIC;
    greatest = maxInt(greatest, shape.dims[axis]);
  }
  return greatest;
}

int64_t greatestOperandSize(const Query *query) { return greatestSizeOf(operandOf(query->op, 0)); }

int64_t lastIndexOfSize(int64_t size) { return size == DYNAMIC ? DYNAMIC : maxInt(size - 1, 0); }

int64_t lastIndexOfRowAxis(const Query *query) {
  Shape shape;
  int axis;
  if (!valueShape(operandOf(query->op, 0), &shape) || !readRowAxis(query, shape.rank, &axis))
    return DYNAMIC;
  return lastIndexOfSize(shape.dims[axis]);
}

MlirType signatureOf(const OpInfo *info, MlirOperation function) {
  assert(info->role == ROLE_FUNCTION);
  return mlirTypeAttrGetValue(getAttr(function, info->names.signature));
}

bool isPublic(const OpInfo *info, MlirOperation symbol) {
  assert(info->names.visibility);
  return strcmp(stringOr(symbol, info->names.visibility, "public"), "public") == 0;
}

MlirType typeOfRows(MlirOperation gather, MlirValue table) {
  Shape rows;
  Shape whole;
  valueShape(resultOf(gather), &rows);
  valueShape(table, &whole);
  rows.dims[rows.rank - 1] = whole.dims[whole.rank - 1];
  return typeWithShape(mlirValueGetType(table), &rows);
}
