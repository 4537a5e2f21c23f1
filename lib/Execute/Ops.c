// An op's action follows from the role that its dialect's table gives it. Those tables also cover
// dialects that cannot run, such as ONNX, so a role counts only in one of RUNNABLE_DIALECTS.
// NAMED_OPS has the few ops whose role is missing, or says too little.
#include "Execute/Ops.h"

#include "Dialects/Dialect.h"
#include "Support/Checked.h"

#include <assert.h>
#include <string.h>

typedef struct RunnableDialect {
  const char *name;
  bool compiles;
  bool castsAndReshapesDirectly; // they mean just what ACTION_CAST and ACTION_RESHAPE do
  bool regionsUseOnlyOperands;
} RunnableDialect;

static const RunnableDialect RUNNABLE_DIALECTS[] = {
    {.name = "tosa", .compiles = true, .castsAndReshapesDirectly = true},
    {.name = "arith", .compiles = true},
    {.name = "linalg", .compiles = true, .regionsUseOnlyOperands = true},
    {.name = "math", .compiles = true},
    {.name = "tensor", .compiles = true},
    {.name = "scf", .compiles = true},
    {.name = "affine", .compiles = true},
    {.name = "index", .compiles = true},
    {.name = "ub", .compiles = true},
    {.name = "bufferization", .compiles = true},
    {.name = "func"},
    {.name = "relay"}, // but for its constants, it is translated first
};

typedef struct NamedOp {
  const char *name;
  Action action;
} NamedOp;

static const NamedOp NAMED_OPS[] = {
    // These two have the role of an if.
    {.name = "scf.execute_region", .action = ACTION_RUN_REGION},
    {.name = "scf.index_switch", .action = ACTION_COMPILE},
    {.name = "tensor.cast", .action = ACTION_IDENTITY},
    {.name = "tensor.bitcast", .action = ACTION_BITCAST},
    {.name = "tensor.dim", .action = ACTION_AXIS_SIZE},
    {.name = "builtin.unrealized_conversion_cast", .action = ACTION_RELABEL_INTEGER},
    {.name = "cf.br", .action = ACTION_BRANCH},
    {.name = "cf.cond_br", .action = ACTION_CONDITIONAL_BRANCH},
    {.name = "cf.assert", .action = ACTION_ASSERT},
    {.name = PROBE_OP, .action = ACTION_PROBE},
};

// Only its author knows what it computes.
static const char OPAQUE_OP[] = "tosa.custom";

static bool hasDialectPrefix(const char *name, const char *dialect) {
  size_t length = strlen(dialect);
  return strncmp(name, dialect, length) == 0 && name[length] == '.';
}

bool inDialect(MlirOperation op, const char *dialect) {
  return hasDialectPrefix(opName(op), dialect);
}

// Null if the op's dialect does not run.
static const RunnableDialect *findRunnableDialect(MlirOperation op) {
  const char *name = opName(op);
  for (size_t i = 0; i < COUNT_OF(RUNNABLE_DIALECTS); ++i)
    if (hasDialectPrefix(name, RUNNABLE_DIALECTS[i].name))
      return &RUNNABLE_DIALECTS[i];
  return NULL;
}

static Role runnableRoleOf(MlirOperation op) {
  if (!op.ptr || !findRunnableDialect(op))
    return ROLE_UNKNOWN;
  return findOpKind(opName(op)).info->role;
}

static bool castsAndReshapesDirectly(MlirOperation op) {
  const RunnableDialect *dialect = findRunnableDialect(op);
  return dialect && dialect->castsAndReshapesDirectly;
}

static Action actionOfRole(MlirOperation op) {
  switch (runnableRoleOf(op)) {
  case ROLE_CALL: return ACTION_CALL;
  case ROLE_IF: return ACTION_IF;
  case ROLE_WHILE: return ACTION_WHILE;
  case ROLE_TWO_PHASE_WHILE: return ACTION_TWO_PHASE_WHILE;
  case ROLE_FOR: return ACTION_FOR;
  case ROLE_VARIABLE: return ACTION_DECLARE_VARIABLE;
  case ROLE_VARIABLE_ACCESS: return resultCount(op) ? ACTION_READ_VARIABLE : ACTION_WRITE_VARIABLE;
  case ROLE_CONSTANT: return ACTION_CONSTANT;
  case ROLE_EMPTY: return ACTION_EMPTY;
  case ROLE_CAST: return castsAndReshapesDirectly(op) ? ACTION_CAST : ACTION_COMPILE;
  case ROLE_RESHAPE:
    if (!castsAndReshapesDirectly(op))
      return ACTION_COMPILE;
    return operandCount(op) == 1 ? ACTION_IDENTITY : ACTION_RESHAPE;
  default: return ACTION_COMPILE;
  }
}

Action actionOf(MlirOperation op) {
  if (!op.ptr)
    return ACTION_COMPILE;
  const char *name = opName(op);
  for (size_t i = 0; i < COUNT_OF(NAMED_OPS); ++i)
    if (strcmp(name, NAMED_OPS[i].name) == 0)
      return NAMED_OPS[i].action;
  return actionOfRole(op);
}

bool isConstantOp(MlirOperation op) { return runnableRoleOf(op) == ROLE_CONSTANT; }

bool isFunctionOp(MlirOperation op) { return runnableRoleOf(op) == ROLE_FUNCTION; }

static MlirAttribute attrNamedByTable(MlirOperation op) {
  const char *name = findOpKind(opName(op)).info->attr;
  assert(name && "the op's row names no attribute");
  return getAttr(op, name);
}

MlirAttribute constantValueAttr(MlirOperation constant) { return attrNamedByTable(constant); }

MlirAttribute targetNameAttr(MlirOperation op) { return attrNamedByTable(op); }

bool isCompilable(MlirOperation op) {
  const RunnableDialect *dialect = findRunnableDialect(op);
  return dialect && dialect->compiles && !opIs(op, OPAQUE_OP);
}

bool mayCaptureValues(MlirOperation op) {
  if (!mlirOperationGetNumRegions(op))
    return false;
  const RunnableDialect *dialect = findRunnableDialect(op);
  return !dialect || !dialect->regionsUseOnlyOperands;
}

// The C API has no test for this type. Its dialect is tested first, since printing is slow.
bool isShapeType(MlirType type) {
  MlirStringRef dialect = mlirDialectGetNamespace(mlirTypeGetDialect(type));
  return mlirStringRefEqual(dialect, stringRef("tosa")) &&
         strstr(typeText(type).text, "!tosa.shape<");
}

// Attributes that the dialects' tables do not name.

const char *functionName(MlirOperation function) { return stringOr(function, "sym_name", ""); }

void setFunctionName(MlirOperation function, const char *name) {
  setAttr(function, "sym_name", stringAttr(mlirOperationGetContext(function), name));
}

bool functionIsPublic(MlirOperation function) {
  return strcmp(stringOr(function, "sym_visibility", "public"), "public") == 0;
}

MlirType functionTypeOf(MlirOperation function) {
  return mlirTypeAttrGetValue(getAttr(function, "function_type"));
}

bool loopHasUnsignedBounds(MlirOperation loop) { return hasAttr(loop, "unsignedCmp"); }

const char *assertionMessage(MlirOperation assertion) { return stringOr(assertion, "msg", ""); }

MlirAttribute variableInitialValue(MlirOperation declaration) {
  return getAttr(declaration, "initial_value");
}

MlirType variableElementType(MlirOperation declaration) {
  return mlirTypeAttrGetValue(getAttr(declaration, "type"));
}
