// Import builds ops as the file gives them, and leaves the rules of each (how many inputs, of which
// types and shapes) to the tosa dialect's verifiers.
#include "Translate/Tosa/Verify.h"

#include "Formats/Tosa/TosaSchema.h"
#include "IR/Diagnostics.h"
#include "Support/Checked.h"
#include "Translate/Tosa/Names.h"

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

static void explainInvalid(const DiagnosticTrap *trap, Error *error) {
  ByteSpan name = locationName(trap->location);
  if (!trap->firstError.length)
    errorSet(error, "the network is not valid TOSA");
  else if (name.size)
    errorSet(error, "at %s: %s", quoted(name).text, trap->firstError.data);
  else
    errorSet(error, "%s", trap->firstError.data);
}

bool verifyImport(MlirModule module, Error *error) {
  DiagnosticTrap trap;
  setTrap(&trap, mlirModuleGetContext(module));
  bool valid = mlirOperationVerify(mlirModuleGetOperation(module));
  if (!valid)
    explainInvalid(&trap, error);
  removeTrap(&trap);
  return valid;
}
