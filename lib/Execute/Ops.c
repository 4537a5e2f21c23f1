// An op's action follows from the role that its dialect's table gives it. Those tables also cover
// dialects that cannot run, so a role counts only in one that can.
#include "Execute/Ops.h"

#include "Dialects/Dialect.h"

#include <assert.h>

static Role runnableRoleOf(MlirOperation op) {
  if (!op.ptr || !inRunnableDialect(op))
    return ROLE_UNKNOWN;
  return rowByName(op)->role;
}

Action actionOf(MlirOperation op) {
  if (opIs(op, PROBE_OP))
    return ACTION_PROBE;
  if (op.ptr && findEvaluator(op))
    return ACTION_EVALUATE;
  if (isComposite(op))
    return ACTION_CALL;
  switch (runnableRoleOf(op)) {
  case ROLE_SWITCH: return picksRegionByPosition(op) ? ACTION_SWITCH : ACTION_COMPILE;
  case ROLE_CALL: return ACTION_CALL;
  case ROLE_IF: return ACTION_IF;
  case ROLE_SCOPE: return ACTION_RUN_REGION;
  case ROLE_BRANCH: return ACTION_BRANCH;
  case ROLE_CONDITIONAL_BRANCH: return ACTION_CONDITIONAL_BRANCH;
  case ROLE_ASSERT: return ACTION_ASSERT;
  case ROLE_WHILE: return ACTION_WHILE;
  case ROLE_TWO_PHASE_WHILE: return ACTION_TWO_PHASE_WHILE;
  case ROLE_FOR: return ACTION_FOR;
  case ROLE_VARIABLE: return ACTION_DECLARE_VARIABLE;
  case ROLE_VARIABLE_ACCESS: return resultCount(op) ? ACTION_READ_VARIABLE : ACTION_WRITE_VARIABLE;
  case ROLE_CONSTANT: return ACTION_CONSTANT;
  case ROLE_EMPTY: return ACTION_EMPTY;
  case ROLE_SHAPE_CAST: return ACTION_IDENTITY;
  case ROLE_AXIS_SIZE: return ACTION_AXIS_SIZE;
  case ROLE_BITCAST: return ACTION_BITCAST;
  case ROLE_RELABEL: return ACTION_RELABEL_INTEGER;
  case ROLE_CAST: return castsAndReshapesDirectly(op) ? ACTION_CAST : ACTION_COMPILE;
  case ROLE_RESHAPE:
    if (!castsAndReshapesDirectly(op))
      return ACTION_COMPILE;
    return operandCount(op) == 1 ? ACTION_IDENTITY : ACTION_RESHAPE;
  default: return ACTION_COMPILE;
  }
}

bool isConstantOp(MlirOperation op) { return runnableRoleOf(op) == ROLE_CONSTANT; }

bool isFunctionOp(MlirOperation op) { return runnableRoleOf(op) == ROLE_FUNCTION; }

bool verifyByTable(MlirOperation op, Error *error) {
  Query query = {.op = op, .info = rowByName(op), .error = error};
  return !query.info->verify || query.info->verify(&query);
}

static MlirAttribute principalAttr(MlirOperation op) {
  assert(rowByName(op)->attr && "the op's row names no attribute");
  return getAttr(op, rowByName(op)->attr);
}

MlirAttribute constantValueAttr(MlirOperation constant) { return principalAttr(constant); }

MlirAttribute targetNameAttr(MlirOperation op) {
  return isComposite(op) ? decompositionOf(op) : principalAttr(op);
}

const char *functionName(MlirOperation function) {
  return stringOr(function, rowByName(function)->attr, "");
}

void setFunctionName(MlirOperation function, const char *name) {
  setAttr(function, rowByName(function)->attr, stringAttr(mlirOperationGetContext(function), name));
}

bool functionIsPublic(MlirOperation function) { return isPublic(rowByName(function), function); }

MlirType functionTypeOf(MlirOperation function) {
  return signatureOf(rowByName(function), function);
}

bool loopHasUnsignedBounds(MlirOperation loop) {
  return hasAttr(loop, rowByName(loop)->names.unsignedBounds);
}

const char *assertionMessage(MlirOperation assertion) {
  return stringOr(assertion, rowByName(assertion)->attr, "");
}

MlirAttribute variableInitialValue(MlirOperation declaration) {
  return getAttr(declaration, rowByName(declaration)->names.initialValue);
}

MlirType variableElementType(MlirOperation declaration) {
  return mlirTypeAttrGetValue(getAttr(declaration, rowByName(declaration)->names.elementType));
}
