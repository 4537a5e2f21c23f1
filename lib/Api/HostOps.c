// Turns a host's table into a Dialect. Nothing that the host says of an op is taken on trust.
#include "precast/HostOps.h"

#include "Api/Outcome.h"
#include "Dialects/Describe.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { UNSET_AXIS = INT_MIN };

typedef struct HostDialect {
  Dialect dialect;
  const PrecastOp *rows;
  char *name;
  OpInfo ops[]; // one for each row
} HostDialect;

static const PrecastOp *rowOf(const OpInfo *info) {
  const HostDialect *host = (const HostDialect *)findOpKind(info->name).dialect;
  return &host->rows[info - host->ops];
}

static bool checkAxis(const char *field, int written, MlirValue value, int *axis, Error *error) {
  int rank = valueRank(value);
  if (written == UNSET_AXIS)
    return FAIL(error, "the host did not set its %s", field);
  if (rank < 0 && written < 0)
    return FAIL(error, "a negative %s needs a tensor of known rank", field);
  *axis = normalizeAxis(written, rank < 0 ? MAX_RANK : rank);
  return *axis >= 0 || FAIL(error, "the host gave %d as its %s, which is no axis", written, field);
}

static bool describeHostNorm(const OpInfo *info, MlirOperation op, Norm *norm, Error *error) {
  if (operandCount(op) != 5 || resultCount(op) < 1)
    return FAIL(error, "it has the wrong number of operands or results");
  for (int i = 1; i < resultCount(op); ++i)
    if (isUsed(mlirOperationGetResult(op, i)))
      return FAIL(error, "a result after its first is used");
  PrecastBatchNorm given = {UNSET_AXIS, NAN};
  if (!rowOf(info)->describeBatchNorm(op, &given))
    return FAIL(error, "the host asked for it to be left alone");
  *norm = (Norm){operandOf(op, 0), operandOf(op, 1), operandOf(op, 2),
                 operandOf(op, 3), operandOf(op, 4), .epsilon = given.epsilon};
  return checkAxis("axis", given.axis, norm->data, &norm->axis, error);
}

static bool describeHostLinear(const OpInfo *info, MlirOperation op, Linear *linear, Error *error) {
  if (operandCount(op) > 3)
    return FAIL(error, "it has more operands than an input, a weight and a bias");
  PrecastConvolution given = {UNSET_AXIS, UNSET_AXIS, UNSET_AXIS, UNSET_AXIS, .groups = 1};
  if (!rowOf(info)->describeConvolution(op, &given))
    return FAIL(error, "the host asked for it to be left alone");
  if (given.groups < 1)
    return FAIL(error, "the host gave it fewer than one group");
  *linear = (Linear){0, 1, operandCount(op) > 2 ? 2 : -1, .groups = given.groups,
                     .seesAllTaps = given.unpadded};
  MlirValue weight = operandOf(op, 1);
  return checkAxis("inputAxis", given.inputAxis, operandOf(op, 0), &linear->inputAxis, error) &&
         checkAxis("outputAxis", given.outputAxis, resultOf(op), &linear->outputAxis, error) &&
         checkAxis("weightInputAxis", given.weightInputAxis, weight, &linear->weightInputAxis,
                   error) &&
         checkAxis("weightOutputAxis", given.weightOutputAxis, weight, &linear->weightOutputAxis,
                   error) &&
         (linear->weightInputAxis != linear->weightOutputAxis ||
          FAIL(error, "the host gave its weight one axis for both inputs and outputs"));
}

static bool translateRow(const PrecastOp *row, OpInfo *info, Error *error) {
  const char *missing = NULL;
  switch (row->role) {
  case PRECAST_ROLE_CONSTANT:
  case PRECAST_ROLE_PACK:
    *info = (OpInfo){row->name, row->role == PRECAST_ROLE_PACK ? ROLE_PACK : ROLE_CONSTANT,
                     .attr = row->attribute, .axis = NO_DEFAULT_AXIS};
    missing = row->attribute && *row->attribute ? NULL : "attribute";
    break;
  case PRECAST_ROLE_BATCH_NORM:
    *info = (OpInfo){row->name, ROLE_BATCH_NORM, .describeNorm = describeHostNorm};
    missing = row->describeBatchNorm ? NULL : "describeBatchNorm";
    break;
  case PRECAST_ROLE_CONVOLUTION:
    *info = (OpInfo){row->name, ROLE_CONVOLUTION, .describeLinear = describeHostLinear};
    missing = row->describeConvolution ? NULL : "describeConvolution";
    break;
  case PRECAST_ROLE_ADD: *info = (OpInfo){row->name, ROLE_ELEMENTWISE, OPERATOR_ADD}; break;
  case PRECAST_ROLE_MULTIPLY:
    *info = (OpInfo){row->name, ROLE_ELEMENTWISE, OPERATOR_MULTIPLY};
    break;
  default: return FAIL(error, "'%s' has the unknown role %d", row->name, (int)row->role);
  }
  return !missing || FAIL(error, "the role of '%s' needs its %s", row->name, missing);
}

static bool checkName(const PrecastOp *rows, size_t index, Error *error) {
  const char *name = rows[index].name ? rows[index].name : "";
  size_t prefix = strcspn(name, ".");
  if (!prefix || prefix + 1 >= strlen(name))
    return FAIL(error, "the name in row %zu is '%s', not of the form dialect.op", index, name);
  if (strncmp(name, rows[0].name, prefix + 1) != 0)
    return FAIL(error, "'%s' and '%s' are of different dialects, which need a table each",
                rows[0].name, name);
  for (size_t i = 0; i < index; ++i)
    if (strcmp(name, rows[i].name) == 0)
      return FAIL(error, "'%s' is in the table twice", name);
  return true;
}

static bool translateTable(const PrecastOp *rows, size_t count, HostDialect *host, Error *error) {
  for (size_t i = 0; i < count; ++i)
    if (!checkName(rows, i, error) || !translateRow(&rows[i], &host->ops[i], error))
      return false;
  host->rows = rows;
  host->name = strndup(rows[0].name, strcspn(rows[0].name, "."));
  host->dialect = (Dialect){host->name, host->ops, count, BROADCAST_NUMPY, .isHost = true};
  return host->name || outOfMemory(error);
}

// After addDialect has refused it.
static bool isAddedAlready(const HostDialect *host, Error *error) {
  const Dialect *present = findOpKind(host->ops[0].name).dialect;
  if (!*present->name)
    return FAIL(error, "there is no room for the table of one more dialect, '%s'", host->name);
  return (present->isHost && ((const HostDialect *)present)->rows == host->rows &&
          present->opCount == host->dialect.opCount) ||
         FAIL(error, "the dialect '%s' already has another table", host->name);
}

static bool describeOps(const PrecastOp *rows, size_t count, Error *error) {
  if (!rows || !count)
    return FAIL(error, "the table of ops is empty");
  bool fits = count < (SIZE_MAX - sizeof(HostDialect)) / sizeof(OpInfo);
  HostDialect *host = fits ? calloc(1, sizeof *host + count * sizeof(OpInfo)) : NULL;
  if (!host)
    return outOfMemory(error);
  bool success = translateTable(rows, count, host, error);
  if (success && addDialect(&host->dialect))
    return true; // NOLINT(clang-analyzer-unix.Malloc): addDialect keeps it.
  success = success && isAddedAlready(host, error);
  free(host->name);
  free(host);
  return success;
}

MlirLogicalResult precastDescribeOps(const PrecastOp *ops, size_t count, MlirStringCallback onError,
                                     void *userData) {
  Error error;
  return outcome(describeOps(ops, count, &error), &error, onError, userData);
}
