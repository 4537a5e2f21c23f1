// Turns a host's table into a Dialect, with a row for each of the host's. The rows' hooks call the
// host's functions, and check what those say against the op: nothing is taken on trust.
#include "precast/HostOps.h"

#include "Api/Outcome.h"
#include "Dialects/Dialect.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// What an axis holds until the host sets it.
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

// Makes `*axis`, as the host wrote it in `field`, count from the front of the value's shape.
static bool resolveAxis(const char *field, MlirValue value, int *axis, Error *error) {
  int written = *axis;
  int rank = valueRank(value);
  if (written == UNSET_AXIS)
    return FAIL(error, "the host did not set its %s", field);
  if (rank < 0 && written < 0)
    return FAIL(error, "a negative %s needs a tensor of known rank", field);
  *axis = normalizeAxis(written, rank < 0 ? MAX_RANK : rank);
  if (*axis < 0)
    return FAIL(error, "the host gave %d as its %s, which is no axis", written, field);
  return true;
}

static bool describeHostNorm(const Query *query, Norm *norm) {
  MlirOperation op = query->op;
  if (operandCount(op) != NORM_OPERANDS || resultCount(op) < 1)
    return FAIL(query->error, "it has the wrong number of operands or results");
  for (int i = 1; i < resultCount(op); ++i)
    if (isUsed(mlirOperationGetResult(op, i)))
      return FAIL(query->error, "a result after its first is used");
  PrecastBatchNorm given = {.axis = UNSET_AXIS, .epsilon = NAN};
  if (!rowOf(query->info)->describeBatchNorm(op, &given))
    return FAIL(query->error, "the host asked for it to be left alone");
  *norm = (Norm){.data = operandOf(op, NORM_DATA),
                 .gamma = operandOf(op, NORM_GAMMA),
                 .beta = operandOf(op, NORM_BETA),
                 .mean = operandOf(op, NORM_MEAN),
                 .variance = operandOf(op, NORM_VARIANCE),
                 .axis = given.axis,
                 .epsilon = given.epsilon};
  return resolveAxis("axis", norm->data, &norm->axis, query->error);
}

enum { INPUT, WEIGHT, BIAS, MOST_LAYER_OPERANDS };

static bool resolveChannelAxes(MlirOperation op, ChannelAxes *axes, Error *error) {
  if (!resolveAxis("inputAxis", operandOf(op, INPUT), &axes->input, error))
    return false;
  if (!resolveAxis("outputAxis", resultOf(op), &axes->output, error))
    return false;
  if (!resolveAxis("weightInputAxis", operandOf(op, WEIGHT), &axes->weightInput, error))
    return false;
  if (!resolveAxis("weightOutputAxis", operandOf(op, WEIGHT), &axes->weightOutput, error))
    return false;
  if (axes->weightInput == axes->weightOutput)
    return FAIL(error, "the host gave its weight one axis for both inputs and outputs");
  return true;
}

static bool describeHostConvolution(const Query *query, Contraction *convolution) {
  MlirOperation op = query->op;
  if (operandCount(op) > MOST_LAYER_OPERANDS)
    return FAIL(query->error, "it has more operands than an input, a weight and a bias");
  PrecastConvolution given = {.inputAxis = UNSET_AXIS,
                              .outputAxis = UNSET_AXIS,
                              .weightInputAxis = UNSET_AXIS,
                              .weightOutputAxis = UNSET_AXIS,
                              .groups = 1};
  if (!rowOf(query->info)->describeConvolution(op, &given))
    return FAIL(query->error, "the host asked for it to be left alone");
  if (given.groups < 1)
    return FAIL(query->error, "the host gave it fewer than one group");
  ChannelAxes axes = {.input = given.inputAxis,
                      .output = given.outputAxis,
                      .weightInput = given.weightInputAxis,
                      .weightOutput = given.weightOutputAxis};
  if (!resolveChannelAxes(op, &axes, query->error))
    return false;
  *convolution = plainConvolution(axes, valueRank(operandOf(op, WEIGHT)));
  convolution->bias = operandCount(op) > BIAS ? BIAS : NO_OPERAND;
  convolution->groups = given.groups;
  convolution->seesAllTaps = given.unpadded;
  return true;
}

// The field that the row's role needs and the row lacks, or null.
static const char *missingField(const PrecastOp *row) {
  switch (row->role) {
  case PRECAST_ROLE_CONSTANT:
  case PRECAST_ROLE_PACK: return row->attribute && *row->attribute ? NULL : "attribute";
  case PRECAST_ROLE_BATCH_NORM: return row->describeBatchNorm ? NULL : "describeBatchNorm";
  case PRECAST_ROLE_CONVOLUTION: return row->describeConvolution ? NULL : "describeConvolution";
  default: return NULL;
  }
}

static bool translateRow(const PrecastOp *row, OpInfo *info, Error *error) {
  switch (row->role) {
  case PRECAST_ROLE_CONSTANT:
    *info = (OpInfo){.role = ROLE_CONSTANT, .attr = row->attribute};
    break;
  case PRECAST_ROLE_PACK:
    *info = (OpInfo){.role = ROLE_PACK, .attr = row->attribute, .axis = NO_DEFAULT_AXIS};
    break;
  case PRECAST_ROLE_BATCH_NORM:
    *info = (OpInfo){.role = ROLE_BATCH_NORM, .describeNorm = describeHostNorm};
    break;
  case PRECAST_ROLE_CONVOLUTION:
    *info = (OpInfo){.role = ROLE_CONVOLUTION, .describeContraction = describeHostConvolution};
    break;
  case PRECAST_ROLE_ADD: *info = (OpInfo){.role = ROLE_ELEMENTWISE, .op = OPERATOR_ADD}; break;
  case PRECAST_ROLE_MULTIPLY:
    *info = (OpInfo){.role = ROLE_ELEMENTWISE, .op = OPERATOR_MULTIPLY};
    break;
  default: return FAIL(error, "'%s' has the unknown role %d", row->name, (int)row->role);
  }
  info->name = row->name;
  if (missingField(row))
    return FAIL(error, "the role of '%s' needs its %s", row->name, missingField(row));
  return true;
}

// The rows before this one have been checked.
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
  for (size_t i = 0; i < count; ++i) {
    if (!checkName(rows, i, error))
      return false;
    if (!translateRow(&rows[i], &host->ops[i], error))
      return false;
  }
  host->rows = rows;
  host->name = strndup(rows[0].name, strcspn(rows[0].name, "."));
  if (!host->name)
    return outOfMemory(error);
  host->dialect = (Dialect){.name = host->name,
                            .ops = host->ops,
                            .opCount = count,
                            .broadcasting = BROADCAST_NUMPY,
                            .isHost = true};
  return true;
}

// After addDialect has refused it: that is no error if it has the very same table.
static bool checkAddedAlready(const HostDialect *host, Error *error) {
  const Dialect *present = findOpKind(host->ops[0].name).dialect;
  if (!*present->name)
    return FAIL(error, "there is no room for the table of one more dialect, '%s'", host->name);
  bool isSame = present->isHost && ((const HostDialect *)present)->rows == host->rows &&
                present->opCount == host->dialect.opCount;
  if (!isSame)
    return FAIL(error, "the dialect '%s' already has another table", host->name);
  return true;
}

static bool describeOps(const PrecastOp *rows, size_t count, Error *error) {
  if (!rows || !count)
    return FAIL(error, "the table of ops is empty");
  bool fits = count < (SIZE_MAX - sizeof(HostDialect)) / sizeof(OpInfo);
  HostDialect *host = fits ? calloc(1, sizeof *host + count * sizeof(OpInfo)) : NULL;
  if (!host)
    return outOfMemory(error);
  bool success = translateTable(rows, count, host, error);
  if (success) {
    if (addDialect(&host->dialect))
      return true; // NOLINT(clang-analyzer-unix.Malloc): addDialect keeps it.
    success = checkAddedAlready(host, error);
  }
  free(host->name);
  free(host);
  return success;
}

MlirLogicalResult precastDescribeOps(const PrecastOp *ops, size_t count, MlirStringCallback onError,
                                     void *userData) {
  Error error;
  bool success = describeOps(ops, count, &error);
  return outcome(success, &error, onError, userData);
}
