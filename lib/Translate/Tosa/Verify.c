// Import builds ops as the file gives them, and leaves the rules of each (how many inputs, of which
// types and shapes) to the tosa dialect's verifiers.
#include "Translate/Tosa/Verify.h"

#include "Formats/Tosa/TosaSchema.h"
#include "Support/Checked.h"
#include "Translate/Tosa/Names.h"

#include <mlir-c/Diagnostics.h>

// Null unless the operator is a reshape to a constant shape.
static const Tensor *newShapeOf(const TosaOperator *op) {
  enum { RESHAPE_SHAPE = 1, RESHAPE_INPUTS = 2 };
  if (op->opcode != OPCODE_RESHAPE || op->inputs.count != RESHAPE_INPUTS)
    return NULL;
  const TosaTensor *shape = op->inputs.items[RESHAPE_SHAPE];
  return shape->isShape && shape->value.data ? &shape->value : NULL;
}

static bool hasPositiveProduct(const Tensor *dimensions) {
  int64_t product = 1;
  for (int64_t i = 0; i < tensorCount(dimensions); ++i) {
    int64_t size = tensorGetInteger(dimensions, i);
    if (size == TOSA_DYNAMIC)
      continue;
    if (size < 1)
      return false;
    if (!checkedMultiply(product, size, &product))
      return false;
  }
  return true;
}

bool checkVerifiable(const TosaOperator *op, Error *error) {
  // The verifier divides by the product of the new dimensions, even if it is zero or overflows.
  const Tensor *newShape = newShapeOf(op);
  if (newShape && !hasPositiveProduct(newShape))
    return FAIL(error, "a new dimension is below 1, or their product overflows");
  return true;
}

static MlirLogicalResult keepFirstError(MlirDiagnostic diagnostic, void *opaque) {
  Text *message = opaque;
  if (mlirDiagnosticGetSeverity(diagnostic) != MlirDiagnosticError || message->length)
    return mlirLogicalResultSuccess();
  Span name = locationName(mlirDiagnosticGetLocation(diagnostic));
  if (name.size)
    textFormat(message, "at %s: ", quoted(name).text);
  mlirDiagnosticPrint(diagnostic, appendToText, message);
  return mlirLogicalResultSuccess();
}

bool verifyImport(MlirModule module, Error *error) {
  MlirContext context = mlirModuleGetContext(module);
  Text message = {0};
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(context, keepFirstError, &message, NULL);
  bool valid = mlirOperationVerify(mlirModuleGetOperation(module));
  mlirContextDetachDiagnosticHandler(context, handler);
  if (!valid)
    errorSet(error, "%s", message.length ? textString(&message) : "the network is not valid TOSA");
  textFree(&message);
  return valid;
}
