#include "Translate/Import.h"

#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"
#include "IR/Constant.h"
#include "Support/Checked.h"
#include "Support/Map.h"
#include "Translate/Fields.h"
#include "Translate/Names.h"
#include "Translate/TensorTypes.h"

#include <ctype.h>
#include <mlir-c/Diagnostics.h>

// MLIR's verifiers and lowerings read zero points, tables and multipliers only if they are inline.
enum { LARGEST_INLINE_CONSTANT = 16 << 10 };
// A location nests one name for each result, and MLIR prints it by recursion.
enum { MOST_NAMED_RESULTS = 256 };

typedef struct Importer {
  MlirContext context;
  MlirBlock moduleBody;
  Map values; // from a TosaTensor to its place in `defined`
  ValueList defined;
  Map variables; // from a symbol's name to its place in `declared`
  VECTOR(const TosaTensor *) declared;
  Error *error;
} Importer;

typedef VECTOR(MlirType) TypeList;

static MlirLocation nameLocation(const Importer *im, const TosaTensor *tensor) {
  return locationWithName(tensor->name, mlirLocationUnknownGet(im->context));
}

static MlirAttribute symbolOf(const Importer *im, const TosaTensor *variable) {
  return mlirStringAttrGet(im->context, refOfSpan(variable->variableName));
}

static MlirAttribute indexListAttr(const Importer *im, const Tensor *list) {
  MlirType type = typeWithShape(mlirIndexTypeGet(im->context), &list->shape);
  return makeConstantAttr(type, list, STORAGE_INLINE, NULL, im->error);
}

static MlirAttribute importValues(const Importer *im, const TosaTensor *tensor) {
  if (tensor->isShape)
    return indexListAttr(im, &tensor->value);
  char key[64] = "tosa_";
  size_t prefix = strlen(key);
  for (size_t i = 0; i < tensor->name.size && prefix + i + 1 < sizeof key; ++i)
    key[prefix + i] =
        (char)(isalnum((unsigned char)tensor->name.data[i]) ? tensor->name.data[i] : '_');
  bool large = tensorBytes(&tensor->value) > LARGEST_INLINE_CONSTANT;
  return makeConstantAttr(importType(im->context, tensor), &tensor->value,
                          large ? STORAGE_RESOURCE : STORAGE_INLINE, key, im->error);
}

// Later blocks may repeat a variable, with or without its initial value.
static bool repeatsVariable(const Tensor *first, const Tensor *again) {
  return first->dtype == again->dtype && shapeEqual(&first->shape, &again->shape) &&
         (!again->data ||
          (first->data && memcmp(first->data, again->data, (size_t)tensorBytes(first)) == 0));
}

static bool declareVariable(Importer *im, const TosaTensor *variable) {
  MlirAttribute symbol = symbolOf(im, variable);
  int64_t earlier = mapGet(&im->variables, symbol.ptr, -1);
  if (earlier >= 0 && (size_t)earlier < im->declared.count)
    return repeatsVariable(&im->declared.items[earlier]->value, &variable->value) ||
           FAIL(im->error, "two different variables are named %s",
                quoted(variable->variableName).text);
  if (variable->unranked)
    return FAIL(im->error, "variable %s has no rank", quoted(variable->variableName).text);
  if (!mapSet(&im->variables, symbol.ptr, (int64_t)im->declared.count) ||
      !VECTOR_PUSH(&im->declared, variable))
    return outOfMemory(im->error);
  Shape shape = variable->value.shape;
  for (int i = 0; i < shape.rank; ++i)
    shape.dims[i] = shape.dims[i] == DYNAMIC ? TOSA_DYNAMIC : shape.dims[i];
  MlirAttribute dimensions =
      indexListAttr(im, &(Tensor){DTYPE_I64, SHAPE(shape.rank), .data = shape.dims});
  MlirAttribute initial = variable->value.data ? importValues(im, variable) : NO_ATTR;
  if (!dimensions.ptr || (variable->value.data && !initial.ptr))
    return false;
  MlirAttribute type = mlirTypeAttrGet(scalarType(im->context, variable->value.dtype));
  mlirBlockAppendOwnedOperation(
      im->moduleBody, createOp("tosa.variable", nameLocation(im, variable), NULL, 0, NULL, 0,
                               ATTRS({"sym_name", symbol}, {"var_shape", dimensions},
                                     {"type", type}, {"initial_value", initial})));
  return true;
}

static MlirValue readVariable(const Importer *im, MlirBlock block, MlirLocation location,
                              const TosaTensor *variable, const TosaTensor *result) {
  MlirType type = importType(im->context, result);
  MlirOperation read = createOp("tosa.variable_read", location, NULL, 0, &type, 1,
                                ATTRS({"name", symbolOf(im, variable)}));
  mlirBlockAppendOwnedOperation(block, read);
  return resultOf(read);
}

static MlirValue valueOf(const Importer *im, MlirBlock block, const TosaTensor *tensor) {
  if (tensor->isVariable)
    return readVariable(im, block, mlirLocationUnknownGet(im->context), tensor, tensor);
  return im->defined.items[mapGet(&im->values, tensor, 0)];
}

static bool assign(Importer *im, MlirBlock block, MlirLocation location, const TosaTensor *tensor,
                   MlirValue value) {
  if (!tensor->isVariable)
    return (mapSet(&im->values, tensor, (int64_t)im->defined.count) &&
            VECTOR_PUSH(&im->defined, value)) ||
           outOfMemory(im->error);
  mlirBlockAppendOwnedOperation(block, createOp("tosa.variable_write", location, VALUES(value),
                                                NULL, 0, ATTRS({"name", symbolOf(im, tensor)})));
  return true;
}

// Appends an op whose regions each have one empty block.
static MlirOperation appendOp(Importer *im, MlirBlock block, const char *name,
                              MlirLocation location, const TosaTensors *inputs,
                              const TosaTensors *outputs, int regions) {
  MlirOperationState state = mlirOperationStateGet(stringRef(name), location);
  FOR_EACH (TosaTensor *, input, inputs)
    mlirOperationStateAddOperands(&state, 1, (MlirValue[]){valueOf(im, block, *input)});
  FOR_EACH (TosaTensor *, output, outputs)
    mlirOperationStateAddResults(&state, 1, (MlirType[]){importType(im->context, *output)});
  for (int i = 0; i < regions; ++i) {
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
  for (size_t i = source->outputs.count; i--;)
    location = locationWithName(source->outputs.items[i]->name, location);
  return location;
}

static bool failAt(Importer *im, const TosaOperator *source, const char *cause) {
  return FAIL(im->error, "%s %s: %s", TOSA_OPERATORS[source->opcode].name,
              quoted(source->outputs.count ? source->outputs.items[0]->name : (Span){0}).text,
              cause);
}

static bool importAccess(Importer *im, MlirBlock block, const TosaOperator *source) {
  if (source->inputs.count != 1 || source->outputs.count != 1)
    return failAt(im, source, "it needs one input and one output");
  const TosaTensor *from = source->inputs.items[0];
  const TosaTensor *to = source->outputs.items[0];
  bool reads = source->opcode == OPCODE_VARIABLE_READ;
  if (!(reads ? from : to)->isVariable)
    return failAt(im, source, "it names no variable");
  MlirLocation location = operatorLocation(im, source);
  return assign(im, block, location, to,
                reads ? readVariable(im, block, location, from, to) : valueOf(im, block, from));
}

// The tensors have declared the variables already.
static bool checkDeclaration(Importer *im, const TosaOperator *source) {
  FOR_EACH (TosaTensor *, output, &source->outputs)
    if (!(*output)->isVariable)
      return failAt(im, source, "its output is not a variable");
  return true;
}

// MLIR's verifier divides by the product of the new dimensions, even if it is zero or overflows.
static bool checkNewShape(Importer *im, const TosaOperator *reshape) {
  const TosaTensor *shape = reshape->inputs.count == 2 ? reshape->inputs.items[1] : NULL;
  if (!shape || !shape->isShape || !shape->value.data)
    return true;
  int64_t product = 1;
  for (int64_t i = 0; i < tensorCount(&shape->value); ++i) {
    int64_t size = tensorGetInteger(&shape->value, i);
    if (size != TOSA_DYNAMIC && (size < 1 || !checkedMultiply(product, size, &product)))
      return failAt(im, reshape, "a new dimension is below 1, or their product overflows");
  }
  return true;
}

static bool setValues(Importer *im, const TosaOperator *source, MlirOperation op) {
  if (source->outputs.count != 1)
    return FAIL(im->error, "it needs one output");
  MlirAttribute values = importValues(im, source->outputs.items[0]);
  if (values.ptr)
    setAttr(op, "values", values);
  return values.ptr;
}

static bool importBlock(Importer *im, const TosaBlock *source, MlirBlock block,
                        const char *terminator, const TosaTensors *outputs);

// MLIR 22 cannot parse its own text for an empty yield, so such a branch passes on its condition.
static bool needsStandInResult(const TosaOperator *op) {
  return op->opcode == OPCODE_COND_IF && op->inputs.count && !op->outputs.count &&
         !op->fields[0].block->outputs.count && !op->fields[1].block->outputs.count;
}

static bool importOperator(Importer *im, MlirBlock block, const TosaOperator *source) {
  if (source->opcode == OPCODE_VARIABLE)
    return checkDeclaration(im, source);
  if (source->opcode == OPCODE_VARIABLE_READ || source->opcode == OPCODE_VARIABLE_WRITE)
    return importAccess(im, block, source);
  if (source->opcode == OPCODE_RESHAPE && !checkNewShape(im, source))
    return false;
  const TosaOperatorInfo *info = &TOSA_OPERATORS[source->opcode];
  int regions = tosaBlockCount(source->opcode);
  const TosaTensors *standIn =
      needsStandInResult(source) ? &(TosaTensors){source->inputs.items, 1} : NULL;
  MlirOperation op = appendOp(im, block, info->mlirName, operatorLocation(im, source),
                              &source->inputs, standIn ? standIn : &source->outputs, regions);
  if (!(tosaIsConstant(source->opcode) ? setValues(im, source, op)
                                       : importFields(source, op, im->error)))
    return failAt(im, source, im->error->message);
  for (int i = 0; i < regions; ++i) {
    const TosaBlock *inner = source->fields[i].block;
    if (!importBlock(im, inner, entryBlock(op, i), "tosa.yield",
                     standIn ? standIn : &inner->outputs))
      return false;
  }
  for (int i = 0; i < (int)source->outputs.count; ++i)
    if (!assign(im, block, mlirOperationGetLocation(op), source->outputs.items[i],
                mlirOperationGetResult(op, i)))
      return false;
  return true;
}

static bool importBlock(Importer *im, const TosaBlock *source, MlirBlock block,
                        const char *terminator, const TosaTensors *outputs) {
  FOR_EACH (TosaTensor *, tensor, &source->tensors)
    if ((*tensor)->isVariable && !declareVariable(im, *tensor))
      return false;
  FOR_EACH (TosaTensor *, input, &source->inputs) {
    MlirLocation location = nameLocation(im, *input);
    if (!assign(im, block, location, *input,
                mlirBlockAddArgument(block, importType(im->context, *input), location)))
      return false;
  }
  FOR_EACH (TosaOperator, op, &source->operators)
    if (!importOperator(im, block, op))
      return false;
  MlirLocation location = locationWithName(source->name, mlirLocationUnknownGet(im->context));
  appendOp(im, block, terminator, location, outputs, &(TosaTensors){0}, 0);
  return true;
}

// Sets the attributes that name the arguments or the results, and lists their types.
static bool describeInterface(Importer *im, MlirOperation function, const char *attribute,
                              const TosaTensors *tensors, TypeList *types) {
  VECTOR(MlirAttribute) names = {0};
  MlirIdentifier key = mlirIdentifierGet(im->context, stringRef(INTERFACE_NAME));
  bool ok = true;
  FOR_EACH (TosaTensor *, tensor, tensors) {
    MlirNamedAttribute name = {key, mlirStringAttrGet(im->context, refOfSpan((*tensor)->name))};
    ok = ok && VECTOR_PUSH(&names, mlirDictionaryAttrGet(im->context, 1, &name)) &&
         VECTOR_PUSH(types, importType(im->context, *tensor));
  }
  if (names.count)
    setAttr(function, attribute, mlirArrayAttrGet(im->context, (intptr_t)names.count, names.items));
  VECTOR_FREE(&names);
  return ok || outOfMemory(im->error);
}

static bool importFunction(Importer *im, const TosaBlock *entry) {
  MlirOperation function =
      appendOp(im, im->moduleBody, "func.func", mlirLocationUnknownGet(im->context),
               &(TosaTensors){0}, &(TosaTensors){0}, 1);
  setAttr(function, "sym_name", stringAttr(im->context, TOSA_ENTRY));
  TypeList inputs = {0};
  TypeList outputs = {0};
  bool ok = describeInterface(im, function, "arg_attrs", &entry->inputs, &inputs) &&
            describeInterface(im, function, "res_attrs", &entry->outputs, &outputs) &&
            importBlock(im, entry, entryBlock(function, 0), "func.return", &entry->outputs);
  setAttr(function, "function_type",
          mlirTypeAttrGet(mlirFunctionTypeGet(im->context, (intptr_t)inputs.count, inputs.items,
                                              (intptr_t)outputs.count, outputs.items)));
  VECTOR_FREE(&inputs);
  VECTOR_FREE(&outputs);
  // After the variables.
  mlirOperationRemoveFromParent(function);
  mlirBlockAppendOwnedOperation(im->moduleBody, function);
  return ok;
}

static MlirLogicalResult keepFirstError(MlirDiagnostic diagnostic, void *opaque) {
  Text *message = opaque;
  if (mlirDiagnosticGetSeverity(diagnostic) != MlirDiagnosticError || message->length)
    return mlirLogicalResultSuccess();
  Span name = takeLocationName((MlirLocation[]){mlirDiagnosticGetLocation(diagnostic)});
  if (name.size)
    textFormat(message, "at %s: ", quoted(name).text);
  mlirDiagnosticPrint(diagnostic, appendToText, message);
  return mlirLogicalResultSuccess();
}

static bool verify(MlirModule module, Error *error) {
  MlirContext context = mlirModuleGetContext(module);
  Text message = {0};
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, keepFirstError, &message, NULL);
  bool ok =
      mlirOperationVerify(mlirModuleGetOperation(module)) ||
      FAIL(error, "%s", message.length ? textString(&message) : "the network is not valid TOSA");
  mlirContextDetachDiagnosticHandler(context, handler);
  textFree(&message);
  return ok;
}

MlirModule importTosa(MlirContext context, Buffer *file, Error *error) {
  mlirContextGetOrLoadDialect(context, stringRef("func"));
  mlirContextGetOrLoadDialect(context, stringRef("tosa"));
  MlirModule module = mlirModuleCreateEmpty(mlirLocationUnknownGet(context));
  Importer importer = {context, mlirModuleGetBody(module), .error = error};
  TosaGraph graph = {0};
  bool ok = tosaRead(file, &graph, error) && importFunction(&importer, graph.blocks.items[0]) &&
            verify(module, error);
  tosaGraphFree(&graph);
  mapFree(&importer.values);
  mapFree(&importer.variables);
  VECTOR_FREE(&importer.defined);
  VECTOR_FREE(&importer.declared);
  if (ok)
    return module;
  mlirModuleDestroy(module);
  return (MlirModule){NULL};
}
