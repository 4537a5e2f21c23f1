// Each block of the file may have a tensor of its own for a variable. Those with the same
// `variableName` become one symbol of that name:
//
//   tosa.variable @state = dense<[1, 2]> : tensor<2xi8> loc("the first tensor's name")
#include "Translate/Tosa/ImportVariables.h"

#include "Formats/Tosa/TosaSchema.h"
#include "Translate/Tosa/Constants.h"
#include "Translate/Tosa/Names.h"
#include "Translate/Tosa/TensorTypes.h"

#include <assert.h>

static MlirAttribute symbolOf(MlirContext context, const TosaTensor *variable) {
  assert(variable->isVariable);
  return mlirStringAttrGet(context, refOfSpan(variable->variableName));
}

// Later blocks may repeat a variable, with or without its initial value.
static bool repeatsVariable(const Tensor *first, const Tensor *again) {
  if (first->dtype != again->dtype || !shapeEqual(&first->shape, &again->shape))
    return false;
  if (!again->data)
    return true;
  return first->data && memcmp(first->data, again->data, (size_t)tensorBytes(first)) == 0;
}

static MlirAttribute dimensionsAttr(MlirContext context, const Shape *shape, Error *error) {
  int64_t dimensions[MAX_RANK];
  for (int i = 0; i < shape->rank; ++i)
    dimensions[i] = shape->dims[i] == DYNAMIC ? TOSA_DYNAMIC : shape->dims[i];
  Tensor list = {.dtype = DTYPE_I64, .shape = SHAPE(shape->rank), .data = dimensions};
  return importIndexList(context, &list, error);
}

// Null on failure.
static MlirOperation createVariable(MlirContext context, const TosaTensor *variable, Error *error) {
  MlirAttribute dimensions = dimensionsAttr(context, &variable->value.shape, error);
  if (!dimensions.ptr)
    return NO_OP;
  MlirAttribute initial = NO_ATTR;
  if (variable->value.data) {
    initial = importValues(context, variable, error);
    if (!initial.ptr)
      return NO_OP;
  }
  MlirAttribute type = mlirTypeAttrGet(scalarType(context, variable->value.dtype));
  return createOp("tosa.variable", locationOfName(context, variable->name), NULL, 0, NULL, 0,
                  ATTRS({"sym_name", symbolOf(context, variable)}, {"var_shape", dimensions},
                        {"type", type}, {"initial_value", initial}));
}

bool declareVariable(Variables *variables, MlirOperation function, const TosaTensor *variable,
                     Error *error) {
  MlirContext context = mlirOperationGetContext(function);
  MlirAttribute symbol = symbolOf(context, variable);
  int64_t earlier = mapGet(&variables->places, symbol.ptr, -1);
  if (earlier >= 0) {
    assert((size_t)earlier < variables->declared.count);
    if (!repeatsVariable(&variables->declared.items[earlier]->value, &variable->value))
      return FAIL(error, "two different variables are named %s",
                  quoted(variable->variableName).text);
    return true;
  }
  if (variable->unranked)
    return FAIL(error, "variable %s has no rank", quoted(variable->variableName).text);

  int64_t place = (int64_t)variables->declared.count;
  if (!VECTOR_PUSH(&variables->declared, variable))
    return outOfMemory(error);
  if (!mapSet(&variables->places, symbol.ptr, place))
    return outOfMemory(error);
  MlirOperation op = createVariable(context, variable, error);
  if (!op.ptr)
    return false;
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(function), function, op);
  return true;
}

void variablesFree(Variables *variables) {
  VECTOR_FREE(&variables->declared);
  mapFree(&variables->places);
}

MlirValue appendVariableRead(MlirBlock block, MlirLocation location, const TosaTensor *variable,
                             const TosaTensor *result) {
  MlirContext context = mlirLocationGetContext(location);
  MlirType type = importType(context, result);
  MlirOperation read = createOp("tosa.variable_read", location, NULL, 0, &type, 1,
                                ATTRS({"name", symbolOf(context, variable)}));
  mlirBlockAppendOwnedOperation(block, read);
  return resultOf(read);
}

void appendVariableWrite(MlirBlock block, MlirLocation location, const TosaTensor *variable,
                         MlirValue value) {
  MlirContext context = mlirLocationGetContext(location);
  MlirOperation write = createOp("tosa.variable_write", location, VALUES(value), NULL, 0,
                                 ATTRS({"name", symbolOf(context, variable)}));
  mlirBlockAppendOwnedOperation(block, write);
}
