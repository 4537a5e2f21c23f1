// op(constant, ...)  =>  constant
#include "IR/Location.h"
#include "Support/Checked.h"
#include "Transforms/Evaluate.h"
#include "Transforms/Passes.h"

static void foldOp(Graph *graph, const Options *options, MlirOperation op) {
  int count = dataOperandCount(graph, op);
  int constants = 0;
  for (int i = 0; i < count; ++i)
    constants += isConstant(graph, operandOf(op, i));
  Role role = roleOf(graph, op);
  if (constants && constants < count && (role == ROLE_PACK || role == ROLE_CONCAT))
    explain(graph, op, "left %s: not all of its operands are constants", opName(op));
  if (!count || constants < count)
    return;

  Evaluator evaluator = {graph, options->maxGrowth};
  Tensor value;
  if (!evaluate(&evaluator, resultOf(op), &value)) {
    (evaluator.missesWeights ? declineForMissingWeights : decline)(graph, op);
    return;
  }
  explain(graph, op, "folded %s into a constant", opName(op));
  Builder b = builderBefore(graph, op);
  for (int i = (int)minInt(count, MAX_FUSED_LOCATIONS) - 1; i >= 0; --i)
    b.location = fuseLocations(mlirValueGetLocation(operandOf(op, i)), b.location);
  MlirType type = mlirValueGetType(resultOf(op));
  MlirType exact = valueCount(resultOf(op)) < 0 ? typeWithShape(type, &value.shape) : type;
  MlirValue constant = buildConstantOfType(&b, exact, &value, evaluator.storage);
  mlirValueSetType(constant, type);
  replaceOp(graph, op, constant);
  tensorRelease(&value);
}

void foldConstants(Graph *graph, const Options *options) {
  // A dead user would make a weight look shared.
  FOR_EACH (MlirOperation, op, &graph->ops)
    eraseIfDead(graph, *op);
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (!isErased(*op) && !graph->failed)
      foldOp(graph, options, *op);
}
