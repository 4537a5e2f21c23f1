// Reads the file into a TosaGraph, whose operators are in order, and appends one op for each. The
// entry block becomes @main, the blocks of control flow become regions, and names become locations:
//
//   block "main", inputs x, outputs y        func.func @main(%x: ... loc("x")) -> ... {
//     t = ABS(x)                               %t = tosa.abs %x loc("t")
//     y = ADD(t, v)     v is a variable        %v = tosa.variable_read @v
//                                              %y = tosa.add %t, %v loc("y")
//                                              return %y
//                                            }
//
// The table in TosaOperators.h gives each op's name and attributes. MLIR's verifier has the last
// word on whether the ops are valid.
#include "Translate/Tosa/Import.h"

#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Translate/Tosa/Constants.h"
#include "Translate/Tosa/Fields.h"
#include "Translate/Tosa/ImportVariables.h"
#include "Translate/Tosa/Names.h"
#include "Translate/Tosa/TensorTypes.h"
#include "Translate/Tosa/Verify.h"

#include <assert.h>

// A location nests one name for each result, and MLIR prints it by recursion.
enum { MOST_NAMED_RESULTS = 256 };

typedef struct Importer {
  MlirContext context;
  MlirOperation function;
  ValueList values; // of the tensors so far, but for variables
  Map places;       // from a TosaTensor to its place in `values`
  Variables variables;
  Error *error;
} Importer;

typedef VECTOR(MlirType) TypeList;

// The op to make for an operator, a terminator or the function.
typedef struct OpOutline {
  const char *name;
  MlirLocation location;
  TosaTensors operands, results; // borrowed
  int regions;
} OpOutline;

static bool importBlock(Importer *im, const TosaBlock *source, MlirBlock block,
                        const char *terminator, TosaTensors yielded);

// For a variable, this appends a read.
static MlirValue useTensor(const Importer *im, MlirBlock block, const TosaTensor *tensor) {
  if (tensor->isVariable)
    return appendVariableRead(block, mlirLocationUnknownGet(im->context), tensor, tensor);
  int64_t place = mapGet(&im->places, tensor, -1);
  assert(place >= 0 && (size_t)place < im->values.count && "the reader has sorted the operators");
  return im->values.items[place];
}

// For a variable, this appends a write.
static bool setTensor(Importer *im, MlirBlock block, MlirLocation location,
                      const TosaTensor *tensor, MlirValue value) {
  if (tensor->isVariable) {
    appendVariableWrite(block, location, tensor, value);
    return true;
  }
  int64_t place = (int64_t)im->values.count;
  if (!VECTOR_PUSH(&im->values, value))
    return outOfMemory(im->error);
  if (!mapSet(&im->places, tensor, place))
    return outOfMemory(im->error);
  return true;
}

// Each of the op's regions gets one empty block.
static MlirOperation appendOp(const Importer *im, MlirBlock block, OpOutline outline) {
  MlirOperationState state = mlirOperationStateGet(stringRef(outline.name), outline.location);
  FOR_EACH (TosaTensor *, tensor, &outline.operands) {
    MlirValue operand = useTensor(im, block, *tensor);
    mlirOperationStateAddOperands(&state, 1, &operand);
  }
  FOR_EACH (TosaTensor *, tensor, &outline.results) {
    MlirType type = importType(im->context, *tensor);
    mlirOperationStateAddResults(&state, 1, &type);
  }
  for (int i = 0; i < outline.regions; ++i) {
    MlirRegion region = mlirRegionCreate();
    mlirRegionAppendOwnedBlock(region, mlirBlockCreate(0, NULL, NULL));
    mlirOperationStateAddOwnedRegions(&state, 1, &region);
  }
  MlirOperation op = mlirOperationCreate(&state);
  mlirBlockAppendOwnedOperation(block, op);
  return op;
}

static MlirLocation operatorLocation(const Importer *im, const TosaOperator *source) {
  MlirLocation location = locationOfText(im->context, source->location);
  if (source->opcode == OPCODE_VARIABLE_WRITE || source->outputs.count > MOST_NAMED_RESULTS)
    return location;
  // From the inside out, so that the first output's name is the outermost.
  for (size_t left = source->outputs.count; left > 0; --left)
    location = locationWithName(source->outputs.items[left - 1]->name, location);
  return location;
}

// Fails with "CONV2D 'layer_7': cause". The cause may be the error's own message.
static bool failAt(Importer *im, const TosaOperator *source, const char *cause) {
  ByteSpan firstOutput = source->outputs.count ? source->outputs.items[0]->name : (ByteSpan){0};
  return FAIL(im->error, "%s %s: %s", TOSA_OPERATORS[source->opcode].name, quoted(firstOutput).text,
              cause);
}

// A VARIABLE operator needs no op, since its block's tensors have declared the variables already.
static bool checkDeclaration(Importer *im, const TosaOperator *source) {
  FOR_EACH (TosaTensor *, output, &source->outputs)
    if (!(*output)->isVariable)
      return failAt(im, source, "its output is not a variable");
  return true;
}

static bool importAccess(Importer *im, MlirBlock block, const TosaOperator *source) {
  if (source->inputs.count != 1 || source->outputs.count != 1)
    return failAt(im, source, "it needs one input and one output");
  const TosaTensor *from = source->inputs.items[0];
  const TosaTensor *to = source->outputs.items[0];
  bool reads = source->opcode == OPCODE_VARIABLE_READ;
  const TosaTensor *variable = reads ? from : to;
  if (!variable->isVariable)
    return failAt(im, source, "it names no variable");
  MlirLocation location = operatorLocation(im, source);
  MlirValue value;
  if (reads)
    value = appendVariableRead(block, location, from, to);
  else
    value = useTensor(im, block, from);
  return setTensor(im, block, location, to, value);
}

static bool importAttributes(Importer *im, const TosaOperator *source, MlirOperation op) {
  if (!tosaIsConstant(source->opcode))
    return importFields(source, op, im->error);
  if (source->outputs.count != 1)
    return FAIL(im->error, "it needs one output");
  MlirAttribute values = importValues(im->context, source->outputs.items[0], im->error);
  if (!values.ptr)
    return false;
  setAttr(op, "values", values);
  return true;
}

// MLIR 22 cannot parse its own text for an empty yield. So a COND_IF that gives nothing gets one
// result, and both its branches yield the condition.
static bool needsStandInResult(const TosaOperator *op) {
  return op->opcode == OPCODE_COND_IF && op->inputs.count && !op->outputs.count &&
         !op->fields[COND_IF_THEN].block->outputs.count &&
         !op->fields[COND_IF_ELSE].block->outputs.count;
}

static TosaTensors conditionOf(const TosaOperator *branch) {
  return (TosaTensors){.items = branch->inputs.items, .count = 1};
}

// An operator that has an op of the same name, with the same inputs, outputs and blocks.
static bool importPlainOperator(Importer *im, MlirBlock block, const TosaOperator *source) {
  if (!checkVerifiable(source, im->error))
    return failAt(im, source, im->error->message);
  bool standIn = needsStandInResult(source);
  OpOutline outline = {.name = TOSA_OPERATORS[source->opcode].mlirName,
                       .location = operatorLocation(im, source),
                       .operands = source->inputs,
                       .results = standIn ? conditionOf(source) : source->outputs,
                       .regions = tosaBlockCount(source->opcode)};
  MlirOperation op = appendOp(im, block, outline);
  if (!importAttributes(im, source, op))
    return failAt(im, source, im->error->message);
  for (int i = 0; i < outline.regions; ++i) {
    const TosaBlock *inner = source->fields[i].block;
    TosaTensors yielded = standIn ? conditionOf(source) : inner->outputs;
    if (!importBlock(im, inner, entryBlock(op, i), "tosa.yield", yielded))
      return false;
  }
  for (size_t i = 0; i < source->outputs.count; ++i) {
    MlirValue result = mlirOperationGetResult(op, (intptr_t)i);
    if (!setTensor(im, block, outline.location, source->outputs.items[i], result))
      return false;
  }
  return true;
}

static bool importOperator(Importer *im, MlirBlock block, const TosaOperator *source) {
  switch (source->opcode) {
  case OPCODE_VARIABLE: return checkDeclaration(im, source);
  case OPCODE_VARIABLE_READ:
  case OPCODE_VARIABLE_WRITE: return importAccess(im, block, source);
  default: return importPlainOperator(im, block, source);
  }
}

// Fills the empty `block`, and ends it with the op `terminator`.
static bool importBlock(Importer *im, const TosaBlock *source, MlirBlock block,
                        const char *terminator, TosaTensors yielded) {
  FOR_EACH (TosaTensor *, tensor, &source->tensors) {
    if (!(*tensor)->isVariable)
      continue;
    if (!declareVariable(&im->variables, im->function, *tensor, im->error))
      return false;
  }
  FOR_EACH (TosaTensor *, input, &source->inputs) {
    MlirLocation location = locationOfName(im->context, (*input)->name);
    MlirValue argument = mlirBlockAddArgument(block, importType(im->context, *input), location);
    if (!setTensor(im, block, location, *input, argument))
      return false;
  }
  FOR_EACH (TosaOperator, op, &source->operators)
    if (!importOperator(im, block, op))
      return false;
  MlirLocation location = locationOfName(im->context, source->name);
  appendOp(im, block, (OpOutline){.name = terminator, .location = location, .operands = yielded});
  return true;
}

static bool appendTypes(Importer *im, const TosaTensors *tensors, TypeList *types) {
  FOR_EACH (TosaTensor *, tensor, tensors)
    if (!VECTOR_PUSH(types, importType(im->context, *tensor)))
      return outOfMemory(im->error);
  return true;
}

static bool setFunctionType(Importer *im, const TosaBlock *entry) {
  TypeList inputs = {0};
  TypeList outputs = {0};
  bool ok = false;
  if (!appendTypes(im, &entry->inputs, &inputs))
    goto done;
  if (!appendTypes(im, &entry->outputs, &outputs))
    goto done;
  MlirType type = mlirFunctionTypeGet(im->context, (intptr_t)inputs.count, inputs.items,
                                      (intptr_t)outputs.count, outputs.items);
  setAttr(im->function, "function_type", mlirTypeAttrGet(type));
  ok = true;
done:
  VECTOR_FREE(&inputs);
  VECTOR_FREE(&outputs);
  return ok;
}

static bool importFunction(Importer *im, MlirModule module, const TosaBlock *entry) {
  OpOutline outline = {
      .name = "func.func", .location = mlirLocationUnknownGet(im->context), .regions = 1};
  im->function = appendOp(im, mlirModuleGetBody(module), outline);
  setAttr(im->function, "sym_name", stringAttr(im->context, TOSA_ENTRY));
  if (!setFunctionType(im, entry))
    return false;
  if (!setInterfaceNames(im->function, ARGUMENT_ATTRS, &entry->inputs))
    return outOfMemory(im->error);
  if (!setInterfaceNames(im->function, RESULT_ATTRS, &entry->outputs))
    return outOfMemory(im->error);
  return importBlock(im, entry, entryBlock(im->function, 0), "func.return", entry->outputs);
}

static bool importGraph(MlirModule module, const TosaGraph *graph, Error *error) {
  Importer importer = {.context = mlirModuleGetContext(module), .error = error};
  bool imported = importFunction(&importer, module, graph->blocks.items[0]);
  VECTOR_FREE(&importer.values);
  mapFree(&importer.places);
  variablesFree(&importer.variables);
  if (!imported)
    return false;
  return verifyImport(module, error);
}

MlirModule importTosa(MlirContext context, Buffer *file, Error *error) {
  mlirContextGetOrLoadDialect(context, stringRef("func"));
  mlirContextGetOrLoadDialect(context, stringRef("tosa"));
  MlirModule module = {NULL};
  TosaGraph graph = {0};
  if (tosaRead(file, &graph, error)) {
    module = mlirModuleCreateEmpty(mlirLocationUnknownGet(context));
    if (!importGraph(module, &graph, error)) {
      mlirModuleDestroy(module);
      module.ptr = NULL;
    }
  }
  tosaGraphFree(&graph);
  return module;
}
