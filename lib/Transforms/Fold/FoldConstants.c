// Replaces each op whose operands are all constants with one constant, so that the work is done
// once, here, and not on every run.
//
//   %a = const [1, 2]
//   %b = const [3, 4]               =>   %d = const [2, 4, 6, 8]
//   %c = concat(%a, %b)
//   %d = add(%c, %c)
//
// It walks the ops in program order, so a new constant is seen by its users in the same walk, and
// each fold computes a single op (Rewrite/Evaluate.h). Constants that are left dead go at once.
#include "IR/Location.h"
#include "Rewrite/Builder.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Evaluate.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"
#include "Transforms/Passes.h"

static int countConstants(Graph *graph, MlirOperation op, int operands) {
  int constants = 0;
  for (int i = 0; i < operands; ++i)
    if (isConstant(graph, operandOf(op, i)))
      ++constants;
  return constants;
}

// The operands' locations in order, and then the op's own.
static MlirLocation fuseWithOperands(MlirOperation op, int operands) {
  MlirLocation fused = mlirOperationGetLocation(op);
  for (int i = (int)minInt(operands, MAX_FUSED_LOCATIONS) - 1; i >= 0; --i)
    fused = fuseLocations(mlirValueGetLocation(operandOf(op, i)), fused);
  return fused;
}

static void replaceWithConstant(Graph *graph, MlirOperation op, const Tensor *value,
                                Storage sources) {
  Builder b = builderBefore(graph, op);
  b.emitter.location = fuseWithOperands(op, dataOperandCount(graph, op));
  // The attribute needs the exact shape, even where a front end's result type leaves it open.
  MlirType declared = mlirValueGetType(resultOf(op));
  MlirType exact = valueCount(resultOf(op)) < 0 ? typeWithShape(declared, &value->shape) : declared;
  MlirValue constant = buildConstantOfType(&b, exact, value, sources);
  mlirValueSetType(constant, declared);
  replaceOp(graph, op, constant);
}

static bool foldOp(Graph *graph, const Options *options, MlirOperation op) {
  int operands = dataOperandCount(graph, op);
  int constants = countConstants(graph, op, operands);
  if (constants == 0)
    return false;
  if (constants < operands) {
    // Nobody expects arithmetic on data to fold, but a pack may look as if it should.
    if (roleJoins(roleOf(graph, op)) && !graph->hidesDeclines)
      explain(graph, op, "left %s: not all of its operands are constants", opName(op));
    return false;
  }
  Evaluator evaluator = {.graph = graph, .maxGrowth = options->maxGrowth};
  Tensor value;
  if (!evaluate(&evaluator, resultOf(op), &value)) {
    if (evaluator.missesWeights)
      declineForMissingWeights(graph, op);
    else
      decline(graph, op);
    return false;
  }
  explain(graph, op, "folded %s into a constant", opName(op));
  replaceWithConstant(graph, op, &value, evaluator.storage);
  tensorRelease(&value);
  return true;
}

static bool foldOnce(Graph *graph, const Options *options) {
  bool changed = false;
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLive(graph, *op))
      changed |= foldOp(graph, options, *op);
  return changed;
}

void foldConstants(Graph *graph, const Options *options) {
  // A dead user would make a weight look shared.
  FOR_EACH (MlirOperation, op, &graph->ops)
    eraseIfDead(graph, *op);
  // A fold can leave a shared constant with one user, whose own fold then adds no bytes.
  enum { MOST_ROUNDS = 8 };
  for (int round = 0; round < MOST_ROUNDS; ++round) {
    if (!foldOnce(graph, options))
      break;
    graph->hidesDeclines = true;
    // Only a finished resource can be shared with a reshape of it.
    if (!storeFlush(&graph->constants, graphError(graph)))
      reportError(graph, graph->module);
  }
  graph->hidesDeclines = false;
}
