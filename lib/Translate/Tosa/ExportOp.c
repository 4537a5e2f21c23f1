// Exports one op as an operator: its operands, its results, its location, and then its attributes
// or regions.
//
// In TOSA a region sees only its inputs and the variables, while in MLIR it sees all that is around
// it. So a constant is written into each block that uses it, and any other outer value, a
// "capture", is passed in. A loop must also carry it through its body, and out:
//
//   %y = tosa.while_loop (%i = %x) {...}      y, a_1 = WHILE_LOOP(x, a)
//   do {                                      block body_graph, inputs i, a, outputs s, a
//     %s = tosa.add %i, %a                      s = ADD(i, a)
//     tosa.yield %s
//   }
#include "IR/Regions.h"
#include "Translate/Tosa/Constants.h"
#include "Translate/Tosa/Exporter.h"
#include "Translate/Tosa/Fields.h"

#include <assert.h>
#include <stdio.h>

static bool isConstant(MlirValue value) { return tosaIsConstant(opcodeOf(definingOp(value))); }

// `flag` is the attribute by which a rescale says that this value is unsigned.
static bool checkSignedValue(MlirOperation op, TosaOpcode opcode, MlirValue value, const char *flag,
                             Error *error) {
  if (!dtypeIsUnsigned(valueDType(value)))
    return true;
  if (opcode == OPCODE_RESCALE && flagOr(op, flag, false))
    return true;
  return FAIL(error,
              "a .tosa file cannot hold the type %s: in TOSA 1.0 only a rescale that says so "
              "takes or gives unsigned data",
              typeText(mlirValueGetType(value)).text);
}

// The file has only signed types. An unsigned constant is judged at the op that uses it.
static bool checkSignedness(MlirOperation op, TosaOpcode opcode, Error *error) {
  enum { RESCALE_OUTPUT_ZERO_POINT = 4 };
  if (opcode == OPCODE_CONST)
    return true;
  for (int i = 0; i < operandCount(op); ++i) {
    const char *flag = i == RESCALE_OUTPUT_ZERO_POINT ? "output_unsigned" : "input_unsigned";
    if (!checkSignedValue(op, opcode, operandOf(op, i), flag, error))
      return false;
  }
  for (int i = 0; i < resultCount(op); ++i)
    if (!checkSignedValue(op, opcode, mlirOperationGetResult(op, i), "output_unsigned", error))
      return false;
  return true;
}

TosaTensor *exportUse(Exporter *ex, ExportScope *scope, MlirValue value) {
  // A constant that is an output has a tensor before it has elements.
  TosaTensor *tensor = scopeFind(scope, value.ptr);
  bool hasElements = tensor && tensor->value.data;
  if (hasElements || !isConstant(value))
    return tensor;
  MlirOperation user = ex->current;
  if (!exportOp(ex, scope, definingOp(value)))
    return NULL;
  ex->current = user;
  return scopeFind(scope, value.ptr);
}

static bool exportOperands(Exporter *ex, ExportScope *scope, MlirOperation op,
                           TosaOperator *result) {
  for (int i = 0; i < operandCount(op); ++i) {
    TosaTensor *tensor = exportUse(ex, scope, operandOf(op, i));
    if (!tensor)
      return false;
    if (!appendTensor(ex, &result->inputs, tensor))
      return false;
  }
  return true;
}

static bool exportLocation(Exporter *ex, MlirLocation location, TosaOperator *result) {
  Text text = {0};
  appendLocationText(&text, location);
  bool kept = false;
  if (!text.failed)
    kept = tosaKeep(&ex->graph, spanOfBytes(text.data, text.length), &result->location);
  textFree(&text);
  if (!kept)
    return outOfMemory(&ex->error);
  return true;
}

// Each result takes one name from the op's location, and the operator gets what is left.
static bool exportResultsAndLocation(Exporter *ex, ExportScope *scope, MlirOperation op,
                                     TosaOperator *result) {
  ByteSpan fallback = spanOf(opName(op) + strlen("tosa."));
  MlirLocation location = mlirOperationGetLocation(op);
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue value = mlirOperationGetResult(op, i);
    TosaTensor *tensor = scopeFind(scope, value.ptr); // the block's outputs have theirs already
    if (!tensor)
      tensor = scopeAddValue(scope, value, nameOr(locationName(location), fallback), &ex->error);
    if (!tensor)
      return false;
    if (!appendTensor(ex, &result->outputs, tensor))
      return false;
    location = locationWithoutName(location);
  }
  return exportLocation(ex, location, result);
}

static bool linkVariable(Exporter *ex, ExportScope *scope, MlirOperation op, TosaTensors *list) {
  TosaTensor *variable = scopeFind(scope, getAttr(op, "name").ptr);
  if (!variable)
    return FAIL(&ex->error, "its variable is not in the module");
  return appendTensor(ex, list, variable);
}

// Constants are left out, since each block has its own.
static bool findCaptures(Exporter *ex, MlirOperation op, ValueList *captures) {
  if (!collectCaptures(op, captures))
    return outOfMemory(&ex->error);
  size_t kept = 0;
  FOR_EACH (const MlirValue, value, captures) {
    if (isConstant(*value))
      continue;
    captures->items[kept] = *value;
    ++kept;
  }
  captures->count = kept;
  return true;
}

static bool exportRegion(Exporter *ex, MlirOperation op, int index, const ValueList *captures,
                         TosaOperator *result) {
  ex->current = op;
  MlirBlock block = entryBlock(op, index);
  if (!block.ptr || mlirBlockGetNextInRegion(block).ptr)
    return FAIL(&ex->error, "each region must have one block");
  // Such as "then_graph_1". The number of blocks so far makes it unique.
  char text[64];
  snprintf(text, sizeof text, "%s_%zu", tosaFieldInfo(result->opcode, index)->name,
           ex->graph.blocks.count);
  ByteSpan name;
  if (!tosaKeep(&ex->graph, spanOf(text), &name))
    return outOfMemory(&ex->error);
  ++ex->depth;
  result->fields[index].block = exportBlock(ex, block, name, captures);
  --ex->depth;
  return result->fields[index].block != NULL;
}

// The body gives each capture back unchanged, and the loop gives it out to a tensor that nothing
// uses.
static bool carryThroughLoop(Exporter *ex, ExportScope *scope, const ValueList *captures,
                             TosaOperator *loop) {
  TosaBlock *body = loop->fields[WHILE_LOOP_BODY].block;
  assert(body && body->inputs.count >= captures->count);
  size_t firstCapture = body->inputs.count - captures->count;
  for (size_t i = 0; i < captures->count; ++i) {
    if (!appendTensor(ex, &body->outputs, body->inputs.items[firstCapture + i]))
      return false;
    MlirValue value = captures->items[i];
    ByteSpan name = scopeFind(scope, value.ptr)->name;
    TosaTensor *unused = scopeAddTensor(scope, mlirValueGetType(value), name, &ex->error);
    if (!unused)
      return false;
    if (!appendTensor(ex, &loop->outputs, unused))
      return false;
  }
  return true;
}

static bool exportRegionsWith(Exporter *ex, ExportScope *scope, MlirOperation op,
                              const ValueList *captures, TosaOperator *result) {
  for (int i = 0; i < tosaBlockCount(result->opcode); ++i)
    if (!exportRegion(ex, op, i, captures, result))
      return false;
  FOR_EACH (MlirValue, value, captures)
    if (!appendTensor(ex, &result->inputs, scopeFind(scope, value->ptr)))
      return false;
  if (result->opcode == OPCODE_WHILE_LOOP)
    return carryThroughLoop(ex, scope, captures, result);
  return true;
}

static bool exportRegions(Exporter *ex, ExportScope *scope, MlirOperation op,
                          TosaOperator *result) {
  if (ex->depth >= TOSA_MAX_NESTING)
    return FAIL(&ex->error, "control flow nests more than %d deep", TOSA_MAX_NESTING);
  ValueList captures = {0};
  bool ok = findCaptures(ex, op, &captures);
  if (ok)
    ok = exportRegionsWith(ex, scope, op, &captures, result);
  VECTOR_FREE(&captures);
  return ok;
}

static bool fillOperator(Exporter *ex, ExportScope *scope, MlirOperation op, TosaOperator *result) {
  if (!exportOperands(ex, scope, op, result))
    return false;
  if (!exportResultsAndLocation(ex, scope, op, result))
    return false;
  switch (result->opcode) {
  case OPCODE_CONST:
  case OPCODE_CONST_SHAPE:
    return exportValues(getAttr(op, "values"), scopeFind(scope, resultOf(op).ptr), &ex->error);
  case OPCODE_VARIABLE_READ: return linkVariable(ex, scope, op, &result->inputs);
  case OPCODE_VARIABLE_WRITE: return linkVariable(ex, scope, op, &result->outputs);
  case OPCODE_COND_IF:
  case OPCODE_WHILE_LOOP: return exportRegions(ex, scope, op, result);
  default: return exportFields(op, &ex->graph, result, &ex->error);
  }
}

bool exportOp(Exporter *ex, ExportScope *scope, MlirOperation op) {
  ex->current = op;
  TosaOpcode opcode = opcodeOf(op);
  if (opcode == OPCODE_UNKNOWN || opcode == OPCODE_VARIABLE)
    return FAIL(&ex->error, "a .tosa file cannot hold this op: TOSA 1.0 has no such operator");
  if (!checkSignedness(op, opcode, &ex->error))
    return false;
  // The operator joins the block last, since its constants must come before it.
  TosaOperator result = {.opcode = opcode};
  if (!fillOperator(ex, scope, op, &result)) {
    tosaOperatorFree(&result);
    return false;
  }
  if (!VECTOR_PUSH(&scope->block->operators, result)) {
    tosaOperatorFree(&result);
    return outOfMemory(&ex->error);
  }
  return true;
}

bool exportCopy(Exporter *ex, ExportScope *scope, TosaTensor *from, TosaTensor *to) {
  TosaOperator *copy = tosaAddOperator(scope->block);
  if (!copy)
    return outOfMemory(&ex->error);
  copy->opcode = OPCODE_IDENTITY;
  if (!appendTensor(ex, &copy->inputs, from))
    return false;
  return appendTensor(ex, &copy->outputs, to);
}
