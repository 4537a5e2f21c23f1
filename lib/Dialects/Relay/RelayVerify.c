// The relay dialect as MLIR registers it: each op's name, and its verifier. The rewrites rely on
// all that this checks.
//
// An op goes through these steps, each of which may assume the ones before:
//
//   1. the number of its operands and results, from its row in FOR_EACH_RELAY_OP;
//   2. their element types, from the row's ports: all with the letter T must have the same;
//   3. the names of its attributes (RelayVerifyNames.c);
//   4. the type that it accumulates in;
//   5. its shapes and the values of its attributes, by the rule that its row names
//      (RelayVerifyShapes.c).
#include "Dialects/Relay/RelayVerify.h"

#include "Dialects/Known.h"
#include "Dialects/Ports.h"
#include "Dialects/Relay/RelayOps.h"
#include "Support/Checked.h"

#include <assert.h>
#include <stddef.h>

typedef struct RelayOp {
  OpSpec spec;
  bool (*verifyShapes)(const Check *check);
  int operands; // -n for at least n
  int mostResults;
} RelayOp;

static_assert(offsetof(RelayOp, spec) == 0, "the verifier finds an op's row from its spec");

static bool verifyCounts(const RelayOp *row, MlirOperation op, Error *error) {
  int operands = operandCount(op);
  bool isVariadic = row->operands < 0;
  if (isVariadic && operands < -row->operands)
    return FAIL(error, "takes at least %d operand(s), but has %d", -row->operands, operands);
  if (!isVariadic && operands != row->operands)
    return FAIL(error, "takes %d operand(s), but has %d", row->operands, operands);
  if (resultCount(op) < 1 || resultCount(op) > row->mostResults)
    return FAIL(error, "cannot have %d result(s)", resultCount(op));
  return true;
}

// An operand or a result.
typedef struct Port {
  bool isResult;
  int index;
  PortLetter letter;
  MlirType type;
} Port;

// The element type of the first port with each letter; null until there has been one.
typedef struct SharedTypes {
  MlirType data, parameter;
} SharedTypes;

static const char *sideOf(const Port *port) { return port->isResult ? "result" : "operand"; }

// An op that takes any dtype only moves its elements, so it takes types that are no dtype too.
static bool takesType(const Check *check, const Port *port) {
  DType dtype = dtypeOf(port->type);
  if (check->info->op == OPERATOR_SELECT && port->letter == PORT_TRUTH && dtypeIsFloat(dtype))
    return true;
  DTypeSet allowed = typesOfLetter(check->info, port->letter);
  return allowed == ANY_DTYPE || dtypeIn(dtype, allowed);
}

static bool expectSharedType(const Check *check, const Port *port, MlirType *shared) {
  MlirType element = elementTypeOf(port->type);
  if (!shared->ptr)
    *shared = element;
  if (!mlirTypeEqual(*shared, element))
    return FAIL(check->error,
                "%s #%d has element type %s, but must have %s like the operands before it",
                sideOf(port), port->index, typeText(element).text, typeText(*shared).text);
  return true;
}

static bool verifyPort(const Check *check, const Port *port, SharedTypes *shared) {
  Shape shape;
  if (!shapeOf(port->type, &shape))
    return FAIL(check->error, "%s #%d must be a ranked tensor of at most %d axes", sideOf(port),
                port->index, MAX_RANK);
  if (!takesType(check, port))
    return FAIL(check->error, "%s #%d cannot have element type %s", sideOf(port), port->index,
                typeText(elementTypeOf(port->type)).text);
  // A layer casts its operands to its result's type, which is Relay's out_dtype.
  if (check->info->role == ROLE_CAST || roleContracts(check->info->role))
    return true;
  switch (port->letter) {
  case PORT_DATA: return expectSharedType(check, port, &shared->data);
  case PORT_PARAMETER: return expectSharedType(check, port, &shared->parameter);
  default: return true;
  }
}

static bool verifyPorts(const Check *check) {
  SharedTypes shared = {0};
  for (int i = 0; i < operandCount(check->op); ++i) {
    Port port = {.index = i,
                 .letter = operandLetter(check->info, i),
                 .type = mlirValueGetType(operandOf(check->op, i))};
    if (!verifyPort(check, &port, &shared))
      return false;
  }
  for (int i = 0; i < resultCount(check->op); ++i) {
    Port port = {.isResult = true,
                 .index = i,
                 .letter = resultLetter(check->info, i),
                 .type = mlirValueGetType(mlirOperationGetResult(check->op, i))};
    if (!verifyPort(check, &port, &shared))
      return false;
  }
  return true;
}

static bool verifyAccumulator(const Check *check, const OpInfo *refined) {
  const char *name = check->info->names.accumulator;
  if (!name || !hasAttr(check->op, name))
    return true;
  MlirAttribute attr = getAttr(check->op, name);
  DType data = refined->operandCast ? refined->operandCast(check->op, 0)
                                    : valueDType(operandOf(check->op, 0));
  DType accumulator = mlirAttributeIsAType(attr) ? dtypeOf(mlirTypeAttrGetValue(attr)) : DTYPE_NONE;
  if (accumulator == DTYPE_NONE || !widens(accumulator, data))
    return FAIL(check->error, "attribute '%s' must be a type that holds %s", name, dtypeName(data));
  return true;
}

static bool verifyOp(const OpSpec *spec, MlirOperation op, Error *error);

// In the same order as RELAY_DIALECT's rows, which come from the same list.
static const RelayOp OPS[] = {
#define X(opName, rule, operandTotal, resultTotal, ...)                                            \
  {.spec = {.name = "relay." #opName, .verify = verifyOp},                                         \
   .verifyShapes = verifyRelay##rule,                                                              \
   .operands = operandTotal,                                                                       \
   .mostResults = resultTotal},
    FOR_EACH_RELAY_OP(X)
#undef X
};

static bool verifyOp(const OpSpec *spec, MlirOperation op, Error *error) {
  const RelayOp *row = (const RelayOp *)spec;
  if (!verifyCounts(row, op, error))
    return false;
  Check check = {.op = op, .info = &RELAY_DIALECT.ops[row - OPS], .error = error};
  const OpInfo *refined = check.info->refine ? check.info->refine(op) : check.info;
  if (refined->ports)
    check.info = refined;
  if (!verifyPorts(&check))
    return false;
  if (operandCount(op) > 0)
    valueShape(operandOf(op, 0), &check.data);
  if (!verifyRelayAttributeNames(&check))
    return false;
  if (!verifyAccumulator(&check, refined))
    return false;
  return row->verifyShapes(&check);
}

static const OpSpec *relayOpAt(size_t index) {
  return index < COUNT_OF(OPS) ? &OPS[index].spec : NULL;
}

const DialectSpec RELAY_SPEC = {.name = "relay", .opAt = relayOpAt};
