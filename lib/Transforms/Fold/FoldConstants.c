// op(constant, ...)  =>  constant
#include "IR/Location.h"
#include "Support/Checked.h"
#include "Transforms/Evaluate.h"
#include "Transforms/Passes.h"

static bool foldOp(Graph *graph, const Options *options, MlirOperation op) {
  int count = dataOperandCount(graph, op);
  int constants = 0;
  for (int i = 0; i < count; ++i)
    constants += isConstant(graph, operandOf(op, i));
  Role role = roleOf(graph, op);
  bool joins = role == ROLE_PACK || role == ROLE_CONCAT;
  if (constants && constants < count && joins && !graph->hidesDeclines)
    explain(graph, op, "left %s: not all of its operands are constants", opName(op));
  if (!count || constants < count)
    return false;

  Evaluator evaluator = {graph, options->maxGrowth};
  Tensor value;
  if (!evaluate(&evaluator, resultOf(op), &value))
    return (evaluator.missesWeights ? declineForMissingWeights : decline)(graph, op);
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
  return true;
}

static bool foldOnce(Graph *graph, const Options *options) {
  bool changed = false;
  FOR_EACH (MlirOperation, op, &graph->ops)
    changed |= !isErased(*op) && !graph->failed && foldOp(graph, options, *op);
  return changed;
}

void foldConstants(Graph *graph, const Options *options) {
  // A dead user would make a weight look shared.
  FOR_EACH (MlirOperation, op, &graph->ops)
    eraseIfDead(graph, *op);
  // A fold can leave a shared constant with one user, whose own fold then adds no bytes.
  enum { MOST_ROUNDS = 8 };
  for (int round = 0; round < MOST_ROUNDS && foldOnce(graph, options); ++round) {
    graph->hidesDeclines = true;
    // Only a finished resource can be shared with a reshape of it.
    if (!storeFlush(&graph->constants, &graph->compute.error))
      reportError(graph, graph->module);
  }
  graph->hidesDeclines = false;
}
