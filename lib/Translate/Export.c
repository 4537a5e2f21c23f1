// In TOSA a region sees only its inputs and the variables, while in MLIR it sees all that is around
// it. So a constant is written into each block that uses it, and any other outer value is passed
// in.
#include "Translate/Export.h"

#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"
#include "IR/Constant.h"
#include "Support/File.h"
#include "Translate/ExportScope.h"
#include "Translate/Fields.h"
#include "Translate/Names.h"

typedef struct Exporter {
  TosaGraph graph;
  OpList variables;
  MlirOperation current; // where to report a failure
  int depth;
  Error error;
} Exporter;

static TosaOpcode opcodeOf(MlirOperation op) {
  return op.ptr ? tosaOpcodeOf(spanOf(opName(op))) : OPCODE_UNKNOWN;
}

static bool push(Exporter *ex, TosaTensors *list, TosaTensor *tensor) {
  return tensor && (VECTOR_PUSH(list, tensor) || outOfMemory(&ex->error));
}

static Span nameOr(Span name, Span fallback) { return name.size ? name : fallback; }

static Span locationNameOf(MlirValue value) {
  MlirLocation location = mlirValueGetLocation(value);
  for (intptr_t i = mlirValueIsAOpResult(value) ? mlirOpResultGetResultNumber(value) : 0; i; --i)
    takeLocationName(&location);
  return takeLocationName(&location);
}

// `list` is "arg_attrs" or "res_attrs".
static Span interfaceName(MlirOperation owner, const char *list, intptr_t index) {
  MlirAttribute all = opIs(owner, "func.func") ? getAttr(owner, list) : NO_ATTR;
  if (!all.ptr)
    return (Span){0};
  MlirAttribute name = mlirDictionaryAttrGetElementByName(mlirArrayAttrGetElement(all, index),
                                                          stringRef(INTERFACE_NAME));
  return name.ptr && mlirAttributeIsAString(name) ? spanOfRef(mlirStringAttrGetValue(name))
                                                  : (Span){0};
}

static TosaTensor *addValue(Exporter *ex, ExportScope *scope, MlirValue value, Span name) {
  TosaTensor *tensor = scopeAddTensor(scope, mlirValueGetType(value), name, &ex->error);
  return tensor && scopeBindNewest(scope, value.ptr, &ex->error) ? tensor : NULL;
}

static bool exportValues(Exporter *ex, MlirAttribute attr, TosaTensor *tensor) {
  Tensor values;
  if (!readConstantAttr(attr, &values, &ex->error))
    return false;
  Tensor declared = tensor->value;
  tensor->value = values;
  if (dtypeIsUnsigned(values.dtype))
    tensor->value.dtype = dtypeOfInteger(CLASS_SIGNED, dtypeBits(values.dtype));
  if (tensor->isShape && tensorCount(&declared) == 0)
    tensor->value.shape = declared.shape;
  return (tensor->value.dtype == declared.dtype &&
          (tensor->unranked || shapeCompatible(&tensor->value.shape, &declared.shape))) ||
         FAIL(&ex->error, "its values have another type, %s",
              typeText(mlirAttributeGetType(attr)).text);
}

static bool variableType(Exporter *ex, MlirOperation op, MlirType *type) {
  Shape shape = {0};
  if (!readList(op, "var_shape", &shape))
    return FAIL(&ex->error, "it has more than %d dimensions", MAX_RANK);
  for (int i = 0; i < shape.rank; ++i)
    shape.dims[i] = shape.dims[i] < 0 ? DYNAMIC : shape.dims[i];
  *type = typeWithShape(mlirTypeAttrGetValue(getAttr(op, "type")), &shape);
  return true;
}

// As Arm's tools do, each block declares all variables, and first so that the names are the same.
static bool declareVariables(Exporter *ex, ExportScope *scope) {
  FOR_EACH (MlirOperation, op, &ex->variables) {
    ex->current = *op;
    MlirAttribute symbol = getAttr(*op, "sym_name");
    MlirAttribute initial = getAttr(*op, "initial_value");
    Span symbolName = spanOfRef(mlirStringAttrGetValue(symbol));
    Span name = takeLocationName((MlirLocation[]){mlirOperationGetLocation(*op)});
    MlirType type;
    if (!variableType(ex, *op, &type))
      return false;
    TosaTensor *tensor = scopeAddTensor(scope, type, nameOr(name, symbolName), &ex->error);
    if (!tensor || !scopeBindNewest(scope, symbol.ptr, &ex->error) ||
        (initial.ptr && !exportValues(ex, initial, tensor)))
      return false;
    tensor->isVariable = true;
    tensor->variableName = symbolName;
  }
  return true;
}

static bool exportLocation(Exporter *ex, MlirOperation op, TosaOperator *result) {
  MlirLocation location = mlirOperationGetLocation(op);
  for (int i = 0; i < resultCount(op); ++i)
    takeLocationName(&location);
  Text text = {0};
  appendLocationText(&text, location);
  result->location = (Span){text.length ? text.data : NULL, text.length};
  bool ok = (!text.failed && tosaKeep(&ex->graph, &result->location)) || outOfMemory(&ex->error);
  textFree(&text);
  return ok;
}

// A block's outputs have their tensors already.
static bool exportResults(Exporter *ex, ExportScope *scope, MlirOperation op,
                          TosaOperator *result) {
  MlirLocation location = mlirOperationGetLocation(op);
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue value = mlirOperationGetResult(op, i);
    Span name = nameOr(takeLocationName(&location), spanOf(opName(op) + strlen("tosa.")));
    TosaTensor *tensor = scopeFind(scope, value.ptr);
    if (!push(ex, &result->outputs, tensor ? tensor : addValue(ex, scope, value, name)))
      return false;
  }
  return true;
}

// Only RESCALE can be told that its data and zero points are unsigned.
static bool checkSignedness(Exporter *ex, MlirOperation op, TosaOpcode opcode) {
  enum { RESCALE_OUTPUT_ZERO_POINT = 4 };
  int operands = operandCount(op);
  for (int i = 0; i < operands + resultCount(op) && opcode != OPCODE_CONST; ++i) {
    MlirValue value = i < operands ? operandOf(op, i) : mlirOperationGetResult(op, i - operands);
    const char *flag = i < RESCALE_OUTPUT_ZERO_POINT ? "input_unsigned" : "output_unsigned";
    if (dtypeIsUnsigned(valueDType(value)) &&
        !(opcode == OPCODE_RESCALE && flagOr(op, flag, false)))
      return FAIL(&ex->error,
                  "a .tosa file cannot hold the type %s: in TOSA 1.0 only a rescale that says so "
                  "takes or gives unsigned data",
                  typeText(mlirValueGetType(value)).text);
  }
  return true;
}

static bool exportOp(Exporter *ex, ExportScope *scope, MlirOperation op);

static TosaTensor *tensorFor(Exporter *ex, ExportScope *scope, MlirValue value) {
  TosaTensor *tensor = scopeFind(scope, value.ptr);
  if ((tensor && tensor->value.data) || !tosaIsConstant(opcodeOf(definingOp(value))))
    return tensor;
  MlirOperation user = ex->current;
  if (!exportOp(ex, scope, definingOp(value)))
    return NULL;
  ex->current = user;
  return scopeFind(scope, value.ptr);
}

static bool exportOperands(Exporter *ex, ExportScope *scope, MlirOperation op,
                           TosaOperator *result) {
  for (int i = 0; i < operandCount(op); ++i)
    if (!push(ex, &result->inputs, tensorFor(ex, scope, operandOf(op, i))))
      return false;
  return true;
}

static bool linkVariable(Exporter *ex, ExportScope *scope, MlirOperation op, TosaTensors *list) {
  TosaTensor *variable = scopeFind(scope, getAttr(op, "name").ptr);
  return variable ? push(ex, list, variable)
                  : FAIL(&ex->error, "its variable is not in the module");
}

// The values of `scope`, other than constants, that the op's regions use.
static bool findCaptures(Exporter *ex, const ExportScope *scope, MlirOperation op,
                         ValueList *captures) {
  OpList nested = {0};
  Map seen = {0};
  bool ok = collectOps(op, &nested);
  FOR_EACH (MlirOperation, user, &nested) {
    for (int i = 0; ok && i < operandCount(*user); ++i) {
      MlirValue value = operandOf(*user, i);
      if (scopeFind(scope, value.ptr) && !mapGet(&seen, value.ptr, false) &&
          !tosaIsConstant(opcodeOf(definingOp(value))))
        ok = mapSet(&seen, value.ptr, true) && VECTOR_PUSH(captures, value);
    }
  }
  VECTOR_FREE(&nested);
  mapFree(&seen);
  return ok || outOfMemory(&ex->error);
}

static TosaBlock *exportBlock(Exporter *ex, MlirBlock block, Span name, const ValueList *captures);

// A loop also carries what it captures: through its body, and out to results that nothing uses.
static bool passCaptures(Exporter *ex, ExportScope *scope, const ValueList *captures,
                         TosaOperator *result) {
  for (size_t i = 0; i < captures->count; ++i) {
    TosaTensor *tensor = scopeFind(scope, captures->items[i].ptr);
    if (!push(ex, &result->inputs, tensor))
      return false;
    if (result->opcode != OPCODE_WHILE_LOOP)
      continue;
    TosaBlock *body = result->fields[1].block;
    MlirType type = mlirValueGetType(captures->items[i]);
    if (!push(ex, &body->outputs, body->inputs.items[body->inputs.count - captures->count + i]) ||
        !push(ex, &result->outputs, scopeAddTensor(scope, type, tensor->name, &ex->error)))
      return false;
  }
  return true;
}

static bool exportRegion(Exporter *ex, MlirOperation op, int index, const ValueList *captures,
                         TosaOperator *result) {
  MlirBlock block = entryBlock(op, index);
  ex->current = op;
  if (!block.ptr || mlirBlockGetNextInRegion(block).ptr)
    return FAIL(&ex->error, "each region must have one block");
  char text[64];
  snprintf(text, sizeof text, "%s_%zu", TOSA_OPERATORS[result->opcode].fields[index].name,
           ex->graph.blocks.count);
  Span name =
      spanOfRef(mlirIdentifierStr(mlirIdentifierGet(mlirOperationGetContext(op), stringRef(text))));
  result->fields[index].block = exportBlock(ex, block, name, captures);
  return result->fields[index].block;
}

static bool exportRegions(Exporter *ex, ExportScope *scope, MlirOperation op,
                          TosaOperator *result) {
  if (++ex->depth > TOSA_MAX_NESTING)
    return FAIL(&ex->error, "control flow nests more than %d deep", TOSA_MAX_NESTING);
  ValueList captures = {0};
  bool ok = findCaptures(ex, scope, op, &captures);
  for (int i = 0; ok && i < tosaBlockCount(result->opcode); ++i)
    ok = exportRegion(ex, op, i, &captures, result);
  ok = ok && passCaptures(ex, scope, &captures, result);
  VECTOR_FREE(&captures);
  --ex->depth;
  return ok;
}

static bool exportContents(Exporter *ex, ExportScope *scope, MlirOperation op,
                           TosaOperator *result) {
  switch (result->opcode) {
  case OPCODE_CONST:
  case OPCODE_CONST_SHAPE:
    return exportValues(ex, getAttr(op, "values"), scopeFind(scope, resultOf(op).ptr));
  case OPCODE_VARIABLE_READ: return linkVariable(ex, scope, op, &result->inputs);
  case OPCODE_VARIABLE_WRITE: return linkVariable(ex, scope, op, &result->outputs);
  case OPCODE_COND_IF:
  case OPCODE_WHILE_LOOP: return exportRegions(ex, scope, op, result);
  default: return exportFields(op, &ex->graph, result, &ex->error);
  }
}

// The block takes over the operator's lists.
static bool append(Exporter *ex, TosaBlock *block, TosaOperator *op, bool complete) {
  if (complete && (VECTOR_PUSH(&block->operators, *op) || outOfMemory(&ex->error)))
    return true;
  VECTOR_FREE(&op->inputs);
  VECTOR_FREE(&op->outputs);
  return false;
}

static bool exportOp(Exporter *ex, ExportScope *scope, MlirOperation op) {
  ex->current = op;
  TosaOperator result = {opcodeOf(op)};
  if (result.opcode == OPCODE_UNKNOWN || result.opcode == OPCODE_VARIABLE)
    return FAIL(&ex->error, "a .tosa file cannot hold this op: TOSA 1.0 has no such operator");
  bool ok = checkSignedness(ex, op, result.opcode) && exportOperands(ex, scope, op, &result) &&
            exportResults(ex, scope, op, &result) && exportLocation(ex, op, &result) &&
            exportContents(ex, scope, op, &result);
  return append(ex, scope->block, &result, ok);
}

static bool declareInputs(Exporter *ex, ExportScope *scope, MlirBlock block,
                          const ValueList *captures) {
  ex->current = mlirBlockGetParentOperation(block);
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i) {
    MlirValue value = mlirBlockGetArgument(block, i);
    char fallback[32];
    snprintf(fallback, sizeof fallback, "input_%td", i);
    Span name = nameOr(interfaceName(ex->current, "arg_attrs", i), locationNameOf(value));
    if (!push(ex, &scope->block->inputs,
              addValue(ex, scope, value, nameOr(name, spanOf(fallback)))))
      return false;
  }
  FOR_EACH (MlirValue, value, captures) {
    Span name = nameOr(locationNameOf(*value), spanOf("outer"));
    if (!push(ex, &scope->block->inputs, addValue(ex, scope, *value, name)))
      return false;
  }
  return true;
}

// Outputs take their names before the other tensors do. A value that has a tensor under another
// name gets a second one.
static bool declareOutputs(Exporter *ex, ExportScope *scope, MlirOperation terminator) {
  MlirOperation owner = mlirOperationGetParentOperation(terminator);
  for (int i = 0; i < operandCount(terminator); ++i) {
    MlirValue value = operandOf(terminator, i);
    TosaTensor *tensor = scopeFind(scope, value.ptr);
    char fallback[32];
    snprintf(fallback, sizeof fallback, "output_%d", i);
    Span name = interfaceName(owner, "res_attrs", i);
    ex->current = definingOp(value).ptr ? definingOp(value) : owner;
    if (!tensor)
      tensor =
          addValue(ex, scope, value, nameOr(name, nameOr(locationNameOf(value), spanOf(fallback))));
    else if (name.size && spanCompare(name, tensor->name) != 0 && !tensor->isShape)
      tensor = scopeAddTensor(scope, mlirValueGetType(value), name, &ex->error);
    if (!push(ex, &scope->block->outputs, tensor))
      return false;
  }
  return true;
}

static bool fillOutputs(Exporter *ex, ExportScope *scope, MlirOperation terminator) {
  for (int i = 0; i < operandCount(terminator); ++i) {
    TosaTensor *source = tensorFor(ex, scope, operandOf(terminator, i));
    TosaTensor *output = scope->block->outputs.items[i];
    TosaOperator copy = {OPCODE_IDENTITY};
    if (source != output &&
        !append(ex, scope->block, &copy,
                push(ex, &copy.inputs, source) && push(ex, &copy.outputs, output)))
      return false;
  }
  return true;
}

static bool exportBody(Exporter *ex, ExportScope *scope, MlirBlock block) {
  MlirOperation terminator = mlirBlockGetTerminator(block);
  if (!opIs(terminator, "func.return") && !opIs(terminator, "tosa.yield"))
    return FAIL(&ex->error, "its block must end with func.return or tosa.yield");
  if (!declareOutputs(ex, scope, terminator))
    return false;
  for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr != terminator.ptr;
       op = mlirOperationGetNextInBlock(op))
    if (!tosaIsConstant(opcodeOf(op)) && !exportOp(ex, scope, op))
      return false;
  return fillOutputs(ex, scope, terminator);
}

static TosaBlock *exportBlock(Exporter *ex, MlirBlock block, Span name, const ValueList *captures) {
  ExportScope scope = {tosaAddBlock(&ex->graph)};
  if (!scope.block) {
    outOfMemory(&ex->error);
    return NULL;
  }
  scope.block->name = name;
  bool ok = declareVariables(ex, &scope) && declareInputs(ex, &scope, block, captures) &&
            exportBody(ex, &scope, block);
  scopeFree(&scope);
  return ok ? scope.block : NULL;
}

// Also collects the variables.
static bool findEntry(Exporter *ex, MlirModule module, MlirOperation *entry) {
  MlirOperation named = NO_OP;
  int publicCount = 0;
  for (MlirOperation op = mlirBlockGetFirstOperation(mlirModuleGetBody(module)); op.ptr;
       op = mlirOperationGetNextInBlock(op)) {
    ex->current = op;
    if (opcodeOf(op) == OPCODE_VARIABLE) {
      if (!VECTOR_PUSH(&ex->variables, op))
        return outOfMemory(&ex->error);
    } else if (!opIs(op, "func.func")) {
      return FAIL(&ex->error, "a .tosa file cannot hold this op outside a function");
    } else if (entryBlock(op, 0).ptr && strcmp(stringOr(op, "sym_name", ""), TOSA_ENTRY) == 0) {
      named = op;
    } else if (entryBlock(op, 0).ptr &&
               strcmp(stringOr(op, "sym_visibility", "public"), "public") == 0) {
      *entry = op;
      ++publicCount;
    }
  }
  ex->current = mlirModuleGetOperation(module);
  *entry = named.ptr ? named : *entry;
  return named.ptr || publicCount == 1 ||
         FAIL(&ex->error,
              "a .tosa file holds one function, but there are %d public ones and none is "
              "@" TOSA_ENTRY,
              publicCount);
}

static bool buildGraph(Exporter *ex, MlirModule module) {
  MlirOperation entry = NO_OP;
  return findEntry(ex, module, &entry) &&
         exportBlock(ex, entryBlock(entry, 0), spanOf(TOSA_ENTRY), &(ValueList){0});
}

static bool writeGraph(const TosaGraph *graph, const char *path, Error *error) {
  OutputFile file;
  if (!outputOpen(&file, path, error))
    return false;
  if (tosaWrite(file.stream, graph, error))
    return outputCommit(&file, error);
  outputDiscard(&file);
  return false;
}

bool exportTosa(MlirModule module, const char *path) {
  Exporter ex = {0};
  bool built = buildGraph(&ex, module);
  bool written = built && writeGraph(&ex.graph, path, &ex.error);
  if (!built)
    emitError(mlirOperationGetLocation(ex.current), "cannot export '%s': %s", opName(ex.current),
              ex.error.message);
  else if (!written)
    emitError(mlirLocationUnknownGet(mlirModuleGetContext(module)), "%s", ex.error.message);
  tosaGraphFree(&ex.graph);
  VECTOR_FREE(&ex.variables);
  return written;
}
