// Turns a host's table into a Dialect, with a row for each of the host's, and checks the table as
// it goes. HostHooks.c has what the rows call.
#include "Api/HostDialect.h"
#include "Api/Outcome.h"
#include "Support/Checked.h"

#include <stdlib.h>
#include <string.h>

static const Operator OPERATORS[] = {
    [PRECAST_FUNCTION_OTHER] = OPERATOR_NONE,
    [PRECAST_FUNCTION_ADD] = OPERATOR_ADD,
    [PRECAST_FUNCTION_SUBTRACT] = OPERATOR_SUBTRACT,
    [PRECAST_FUNCTION_MULTIPLY] = OPERATOR_MULTIPLY,
    [PRECAST_FUNCTION_DIVIDE] = OPERATOR_DIVIDE,
    [PRECAST_FUNCTION_POWER] = OPERATOR_POW,
    [PRECAST_FUNCTION_MAXIMUM] = OPERATOR_MAXIMUM,
    [PRECAST_FUNCTION_MINIMUM] = OPERATOR_MINIMUM,
    [PRECAST_FUNCTION_NEGATE] = OPERATOR_NEGATE,
    [PRECAST_FUNCTION_ABS] = OPERATOR_ABS,
    [PRECAST_FUNCTION_RELU] = OPERATOR_RELU,
    [PRECAST_FUNCTION_EXP] = OPERATOR_EXP,
    [PRECAST_FUNCTION_LOG] = OPERATOR_LOG,
    [PRECAST_FUNCTION_SQRT] = OPERATOR_SQRT,
    [PRECAST_FUNCTION_RSQRT] = OPERATOR_RSQRT,
    [PRECAST_FUNCTION_RECIPROCAL] = OPERATOR_RECIPROCAL,
    [PRECAST_FUNCTION_TANH] = OPERATOR_TANH,
    [PRECAST_FUNCTION_SIGMOID] = OPERATOR_SIGMOID,
    [PRECAST_FUNCTION_ERF] = OPERATOR_ERF,
    [PRECAST_FUNCTION_SIN] = OPERATOR_SIN,
    [PRECAST_FUNCTION_COS] = OPERATOR_COS,
};

// By the number of the type's bit.
static const DType TYPES[] = {DTYPE_F16, DTYPE_BF16, DTYPE_F32, DTYPE_F64,
                              DTYPE_I8,  DTYPE_I16,  DTYPE_I32, DTYPE_I64};

static bool canReduce(PrecastFunction function) {
  return function == PRECAST_FUNCTION_ADD || function == PRECAST_FUNCTION_MULTIPLY ||
         function == PRECAST_FUNCTION_MAXIMUM || function == PRECAST_FUNCTION_MINIMUM;
}

// The field that the row's role needs and the row lacks, or null.
static const char *missingField(const PrecastTypedOp *row) {
  switch (row->op.role) {
  case PRECAST_ROLE_CONSTANT:
  case PRECAST_ROLE_PACK: return row->op.attribute && *row->op.attribute ? NULL : "attribute";
  case PRECAST_ROLE_BATCH_NORM: return row->op.describeBatchNorm ? NULL : "describeBatchNorm";
  case PRECAST_ROLE_CONVOLUTION: return row->op.describeConvolution ? NULL : "describeConvolution";
  case PRECAST_ROLE_PRODUCT: return row->describeProduct ? NULL : "describeProduct";
  case PRECAST_ROLE_REDUCTION:
    if (!canReduce(row->function))
      return "function, which is add, multiply, maximum or minimum";
    return row->describeReduction ? NULL : "describeReduction";
  case PRECAST_ROLE_MOVE: return row->ports ? NULL : "ports";
  default: return NULL;
  }
}

// ROLE_UNKNOWN if there is no such role.
static OpInfo rowOfRole(const PrecastTypedOp *row) {
  const char *attribute = row->op.attribute;
  Operator op = OPERATORS[row->function];
  switch (row->op.role) {
  case PRECAST_ROLE_CONSTANT: return (OpInfo){.role = ROLE_CONSTANT, .attr = attribute};
  case PRECAST_ROLE_PACK:
    return (OpInfo){.role = ROLE_PACK, .attr = attribute, .axis = NO_DEFAULT_AXIS};
  case PRECAST_ROLE_BATCH_NORM:
    return (OpInfo){.role = ROLE_BATCH_NORM, .describeNorm = describeHostNorm};
  case PRECAST_ROLE_CONVOLUTION:
    return (OpInfo){.role = ROLE_CONVOLUTION, .describeContraction = describeHostConvolution};
  case PRECAST_ROLE_ADD: return (OpInfo){.role = ROLE_ELEMENTWISE, .op = OPERATOR_ADD};
  case PRECAST_ROLE_MULTIPLY: return (OpInfo){.role = ROLE_ELEMENTWISE, .op = OPERATOR_MULTIPLY};
  case PRECAST_ROLE_ELEMENTWISE:
    return (OpInfo){.role = op ? ROLE_ELEMENTWISE : ROLE_OTHER, .op = op, .verify = verifyHostOp};
  case PRECAST_ROLE_REDUCTION:
    return (OpInfo){.role = ROLE_REDUCE, .op = op, .verify = verifyHostOp};
  case PRECAST_ROLE_PRODUCT:
    return (OpInfo){
        .role = ROLE_MATMUL, .describeContraction = describeHostProduct, .verify = verifyHostOp};
  case PRECAST_ROLE_RESHAPE:
    return (OpInfo){.role = ROLE_MOVE, .reshapes = true, .verify = verifyHostOp};
  case PRECAST_ROLE_MOVE: return (OpInfo){.role = ROLE_MOVE, .verify = verifyHostOp};
  case PRECAST_ROLE_CAST: return (OpInfo){.role = ROLE_CAST, .verify = verifyHostOp};
  }
  return (OpInfo){.role = ROLE_UNKNOWN};
}

static bool areValidPorts(const char *ports) {
  const char *colon = ports + strspn(ports, "TI.");
  return *colon == ':' && colon[1 + strspn(colon + 1, "TAI.")] == '\0';
}

static bool translateTypes(const PrecastTypedOp *row, OpInfo *info, Error *error) {
  if (!row->ports)
    return true;
  if (!areValidPorts(row->ports))
    return FAIL(error, "the ports of '%s' are '%s', not of a form such as T:T, TI:T or T:A",
                info->name, row->ports);
  if (info->role != ROLE_CONSTANT && row->ports[0] != 'T')
    return FAIL(error, "the ports of '%s' must start with T, for its data", info->name);
  if (!row->types || row->types >> COUNT_OF(TYPES))
    return FAIL(error, "the types of '%s' are not a set of PrecastType", info->name);
  bool adds = roleContracts(info->role) || (info->role == ROLE_REDUCE && info->op == OPERATOR_ADD);
  if (!adds && (row->accumulator || strchr(row->ports, 'A')))
    return FAIL(error, "'%s' has an accumulator, but its role has no sum", info->name);
  info->ports = row->ports;
  info->names.accumulator = row->accumulator;
  for (size_t bit = 0; bit < COUNT_OF(TYPES); ++bit)
    if ((row->types >> bit) & 1)
      info->types |= DTYPE_BIT(TYPES[bit]);
  return true;
}

static bool translateRow(const PrecastTypedOp *row, OpInfo *info, Error *error) {
  const char *name = row->op.name;
  if ((size_t)row->function >= COUNT_OF(OPERATORS))
    return FAIL(error, "'%s' has the unknown function %d", name, (int)row->function);
  *info = rowOfRole(row);
  info->name = name;
  if (info->role == ROLE_UNKNOWN)
    return FAIL(error, "'%s' has the unknown role %d", name, (int)row->op.role);
  if (missingField(row))
    return FAIL(error, "the role of '%s' needs its %s", name, missingField(row));
  return translateTypes(row, info, error);
}

// The rows before this one have been checked.
static bool checkName(const PrecastTypedOp *rows, size_t index, Error *error) {
  const char *name = rows[index].op.name ? rows[index].op.name : "";
  size_t prefix = strcspn(name, ".");
  if (!prefix || prefix + 1 >= strlen(name))
    return FAIL(error, "the name in row %zu is '%s', not of the form dialect.op", index, name);
  if (strncmp(name, rows[0].op.name, prefix + 1) != 0)
    return FAIL(error, "'%s' and '%s' are of different dialects, which need a table each",
                rows[0].op.name, name);
  for (size_t i = 0; i < index; ++i)
    if (strcmp(name, rows[i].op.name) == 0)
      return FAIL(error, "'%s' is in the table twice", name);
  return true;
}

// What the host gave, in either form.
typedef struct Table {
  const PrecastOp *plain;
  const PrecastTypedOp *typed;
  size_t count;
  PrecastCreateCast createCast;
} Table;

static bool copyRow(const Table *table, size_t index, PrecastTypedOp *row, Error *error) {
  *row = table->typed ? table->typed[index] : (PrecastTypedOp){.op = table->plain[index]};
  bool isOnlyTyped = row->op.role > PRECAST_ROLE_MULTIPLY && row->op.role <= PRECAST_ROLE_CAST;
  if (table->plain && isOnlyTyped)
    return FAIL(error, "the role in row %zu needs precastDescribeTypedOps", index);
  return true;
}

static bool translateTable(const Table *table, HostDialect *host, Error *error) {
  host->rows = calloc(table->count, sizeof *host->rows);
  if (!host->rows)
    return outOfMemory(error);
  for (size_t i = 0; i < table->count; ++i) {
    if (!copyRow(table, i, &host->rows[i], error) || !checkName(host->rows, i, error))
      return false;
    if (!translateRow(&host->rows[i], &host->ops[i], error))
      return false;
  }
  host->table = table->typed ? (const void *)table->typed : table->plain;
  host->name = strndup(host->ops[0].name, strcspn(host->ops[0].name, "."));
  if (!host->name)
    return outOfMemory(error);
  host->dialect = (Dialect){.name = host->name,
                            .ops = host->ops,
                            .opCount = table->count,
                            .broadcasting = BROADCAST_NUMPY,
                            .castMode = CONVERT_TRUNCATE,
                            .isHost = true,
                            .describeReducedAxes = describeHostReducedAxes,
                            .createCast = table->createCast};
  return true;
}

// After addDialect has refused it: that is no error if it has the very same table.
static bool checkAddedAlready(const HostDialect *host, Error *error) {
  const Dialect *present = findOpKind(host->ops[0].name).dialect;
  if (!*present->name)
    return FAIL(error, "there is no room for the table of one more dialect, '%s'", host->name);
  bool isSame = present->isHost && ((const HostDialect *)present)->table == host->table &&
                present->opCount == host->dialect.opCount;
  if (!isSame)
    return FAIL(error, "the dialect '%s' already has another table", host->name);
  return true;
}

static bool describeOps(const Table *table, Error *error) {
  size_t count = table->count;
  if ((!table->plain && !table->typed) || !count)
    return FAIL(error, "the table of ops is empty");
  bool fits = count < (SIZE_MAX - sizeof(HostDialect)) / sizeof(OpInfo);
  HostDialect *host = fits ? calloc(1, sizeof *host + count * sizeof(OpInfo)) : NULL;
  if (!host)
    return outOfMemory(error);
  bool success = translateTable(table, host, error);
  if (success) {
    if (addDialect(&host->dialect))
      return true; // NOLINT(clang-analyzer-unix.Malloc): addDialect keeps it.
    success = checkAddedAlready(host, error);
  }
  free(host->rows);
  free(host->name);
  free(host);
  return success;
}

MlirLogicalResult precastDescribeOps(const PrecastOp *ops, size_t count, MlirStringCallback onError,
                                     void *userData) {
  Error error;
  bool success = describeOps(&(Table){.plain = ops, .count = count}, &error);
  return outcome(success, &error, onError, userData);
}

MlirLogicalResult precastDescribeTypedOps(const PrecastTypedOp *ops, size_t count,
                                          PrecastCreateCast createCast, MlirStringCallback onError,
                                          void *userData) {
  Error error;
  bool success =
      describeOps(&(Table){.typed = ops, .count = count, .createCast = createCast}, &error);
  return outcome(success, &error, onError, userData);
}
