// Exports one block. Names must be unique in it, and the first tensor to ask for a name gets it, so
// the tensors are made in the order of who most needs theirs:
//
//  1. The variables. As Arm's tools do, each block declares them all, under the same names.
//  2. The inputs.
//  3. The outputs, before the operators that fill them exist.
//  4. Everything else, as its op is exported.
//
// If a returned value already has a tensor under another name, as when a function returns its
// argument, the output is a second tensor, and an IDENTITY at the end fills it.
#include "Translate/Tosa/Constants.h"
#include "Translate/Tosa/Exporter.h"

#include <stdio.h>

static bool variableType(MlirOperation variable, MlirType *type, Error *error) {
  Shape shape = {0};
  if (!readList(variable, "var_shape", &shape))
    return FAIL(error, "it has more than %d dimensions", MAX_RANK);
  for (int i = 0; i < shape.rank; ++i)
    if (shape.dims[i] < 0)
      shape.dims[i] = DYNAMIC;
  *type = typeWithShape(mlirTypeAttrGetValue(getAttr(variable, "type")), &shape);
  return true;
}

// The variable's key in the scope is its symbol's name, which reads and writes also hold.
static bool declareVariable(Exporter *ex, ExportScope *scope, MlirOperation op) {
  ex->current = op;
  MlirType type;
  if (!variableType(op, &type, &ex->error))
    return false;
  MlirAttribute symbol = getAttr(op, "sym_name");
  ByteSpan symbolName = spanOfRef(mlirStringAttrGetValue(symbol));
  ByteSpan name = nameOr(locationName(mlirOperationGetLocation(op)), symbolName);
  TosaTensor *tensor = scopeAddTensorFor(scope, symbol.ptr, type, name, &ex->error);
  if (!tensor)
    return false;
  tensor->isVariable = true;
  tensor->variableName = symbolName;
  MlirAttribute initial = getAttr(op, "initial_value");
  if (!initial.ptr)
    return true;
  return exportValues(initial, tensor, &ex->error);
}

static bool declareInput(Exporter *ex, ExportScope *scope, MlirValue value, ByteSpan name) {
  TosaTensor *tensor = scopeAddValue(scope, value, name, &ex->error);
  if (!tensor)
    return false;
  return appendTensor(ex, &scope->block->inputs, tensor);
}

static bool declareInputs(Exporter *ex, ExportScope *scope, MlirBlock block,
                          const ValueList *captures) {
  MlirOperation owner = mlirBlockGetParentOperation(block);
  ex->current = owner;
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i) {
    MlirValue argument = mlirBlockGetArgument(block, i);
    char numbered[32];
    snprintf(numbered, sizeof numbered, "input_%td", i);
    ByteSpan fallback = nameOr(valueName(argument), spanOf(numbered));
    ByteSpan name = nameOr(interfaceName(owner, ARGUMENT_ATTRS, i), fallback);
    if (!declareInput(ex, scope, argument, name))
      return false;
  }
  FOR_EACH (MlirValue, value, captures)
    if (!declareInput(ex, scope, *value, nameOr(valueName(*value), spanOf("outer"))))
      return false;
  return true;
}

// The tensor for the terminator's operand `index`. Null on failure.
static TosaTensor *makeOutput(Exporter *ex, ExportScope *scope, MlirOperation terminator,
                              int index) {
  MlirOperation owner = mlirOperationGetParentOperation(terminator);
  MlirValue value = operandOf(terminator, index);
  ex->current = definingOp(value).ptr ? definingOp(value) : owner;
  ByteSpan wanted = interfaceName(owner, RESULT_ATTRS, index);
  TosaTensor *existing = scopeFind(scope, value.ptr);
  if (!existing) {
    char numbered[32];
    snprintf(numbered, sizeof numbered, "output_%d", index);
    ByteSpan fallback = nameOr(valueName(value), spanOf(numbered));
    return scopeAddValue(scope, value, nameOr(wanted, fallback), &ex->error);
  }
  // IDENTITY cannot copy a shape.
  if (!wanted.size || spanEqual(wanted, existing->name) || existing->isShape)
    return existing;
  return scopeAddTensor(scope, mlirValueGetType(value), wanted, &ex->error);
}

static bool declareOutputs(Exporter *ex, ExportScope *scope, MlirOperation terminator) {
  for (int i = 0; i < operandCount(terminator); ++i) {
    TosaTensor *tensor = makeOutput(ex, scope, terminator, i);
    if (!tensor)
      return false;
    if (!appendTensor(ex, &scope->block->outputs, tensor))
      return false;
  }
  return true;
}

static bool fillOutputs(Exporter *ex, ExportScope *scope, MlirOperation terminator) {
  for (int i = 0; i < operandCount(terminator); ++i) {
    TosaTensor *source = exportUse(ex, scope, operandOf(terminator, i));
    if (!source)
      return false;
    TosaTensor *output = scope->block->outputs.items[i];
    if (source == output)
      continue;
    if (!exportCopy(ex, scope, source, output))
      return false;
  }
  return true;
}

static bool fillBlock(Exporter *ex, ExportScope *scope, MlirBlock block,
                      const ValueList *captures) {
  FOR_EACH (MlirOperation, variable, &ex->variables)
    if (!declareVariable(ex, scope, *variable))
      return false;
  if (!declareInputs(ex, scope, block, captures))
    return false;

  MlirOperation terminator = mlirBlockGetTerminator(block);
  if (!opIs(terminator, "func.return") && !opIs(terminator, "tosa.yield"))
    return FAIL(&ex->error, "its block must end with func.return or tosa.yield");
  if (!declareOutputs(ex, scope, terminator))
    return false;

  for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr != terminator.ptr;
       op = mlirOperationGetNextInBlock(op)) {
    if (tosaIsConstant(opcodeOf(op)))
      continue; // exportUse takes those that are used
    if (!exportOp(ex, scope, op))
      return false;
  }
  return fillOutputs(ex, scope, terminator);
}

TosaBlock *exportBlock(Exporter *ex, MlirBlock block, ByteSpan name, const ValueList *captures) {
  ExportScope scope = {.block = tosaAddBlock(&ex->graph)};
  if (!scope.block) {
    outOfMemory(&ex->error);
    return NULL;
  }
  scope.block->name = name;
  bool filled = fillBlock(ex, &scope, block, captures);
  scopeFree(&scope);
  return filled ? scope.block : NULL;
}
