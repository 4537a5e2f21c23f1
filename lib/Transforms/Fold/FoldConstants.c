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
//
// A broadcast of a constant counts as one, and is never stored repeated:
//
//   %e = add(broadcast(const [1, 2]), broadcast(const 1))   =>   %e = broadcast(const [2, 3])
#include "IR/Location.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Builder.h"
#include "Rewrite/ComputeOp.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Evaluate.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Views.h"
#include "Support/Checked.h"
#include "Transforms/Passes.h"

static bool isConstantOrView(Graph *graph, MlirValue value) {
  MlirOperation op = definingOp(value);
  return isConstant(graph, value) ||
         (repeatsOperand(graph, op) && isConstant(graph, operandOf(op, 0)));
}

static int countConstants(Graph *graph, MlirOperation op, int operands) {
  int constants = 0;
  for (int i = 0; i < operands; ++i)
    if (isConstantOrView(graph, operandOf(op, i)))
      ++constants;
  return constants;
}

// Whether a broadcast of a constant is already as small and as simple as it can be.
static bool isFinishedView(Graph *graph, MlirOperation op) {
  if (!repeatsOperand(graph, op) || !isConstant(graph, operandOf(op, 0)))
    return false;
  MlirValue source = operandOf(op, 0);
  bool becomesSplat =
      valueRank(source) >= 0 && varyingAxesOf(graph, source) == 0 && valueCount(resultOf(op)) >= 0;
  return !becomesSplat;
}

// A size or an offset is no data, and stock --canonicalize folds it.
static bool hasFoldableResults(MlirOperation op) {
  return resultCount(op) > 0 && !mlirTypeIsAIndex(mlirValueGetType(resultOf(op)));
}

static bool bodyReadsOnlyConstants(Graph *graph, MlirOperation op) {
  if (resultCount(op) == 0)
    return false;
  for (int i = 0; i < inputCountOf(op); ++i)
    if (!isConstantOrView(graph, operandOf(op, i)))
      return false;
  for (int i = 0; i < resultCount(op); ++i)
    if (!isConstantExpression(graph, mlirOperationGetResult(op, i)))
      return false;
  return true;
}

static bool takesOnlyConstants(Graph *graph, MlirOperation op) {
  int operands = dataOperandCount(graph, op);
  if (operands == 0)
    return isStructured(graph, op) && bodyReadsOnlyConstants(graph, op);
  int constants = countConstants(graph, op, operands);
  // Nobody expects arithmetic on data to fold, but a pack may look as if it should.
  if (constants > 0 && constants < operands && roleJoins(roleOf(graph, op)) &&
      !graph->hidesDeclines)
    explainLeft(graph, op, DTYPE_NONE, "left %s: not all of its operands are constants",
                opName(op));
  return constants == operands;
}

// The operands' locations in order, and then the op's own.
static MlirLocation fuseWithOperands(MlirOperation op, int operands) {
  MlirLocation fused = mlirOperationGetLocation(op);
  for (int i = (int)minInt(operands, MAX_FUSED_LOCATIONS) - 1; i >= 0; --i)
    fused = fuseLocations(mlirValueGetLocation(operandOf(op, i)), fused);
  return fused;
}

// Whether the tensor has less than the value's shape, and needs a broadcast to stand for it.
static bool needsBroadcast(MlirValue result, const Tensor *value) {
  int64_t count = valueCount(result);
  return count >= 0 && tensorCount(value) != count && tensorStoredCount(value) != 1;
}

// Where broadcasts are explicit, a product reads a transposed weight at no cost. So there no shared
// weight is copied for that, however small. In any dialect, Growth.h spares a look-up's table.
static bool transposesSharedWeight(Graph *graph, MlirOperation op) {
  Shape targets;
  if (!keepsViews(graph, op) || !describeRearrangement(graph, op, &targets))
    return false;
  MlirValue weight = operandOf(op, 0);
  return listOfAxes(varyingAxesOf(graph, weight)).rank > 1 && !onlyUse(weight).ptr;
}

// IREE reads a mask only inline, and neither it nor JAX reads a long one as MLIR 22 prints it.
static bool makesLongMask(const Evaluator *evaluator, MlirOperation op, const Tensor *value) {
  bool wasLong =
      evaluator->dtypeOfMost == DTYPE_I1 && evaluator->mostElementsRead > LONGEST_PORTABLE_MASK;
  return value->dtype == DTYPE_I1 && tensorStoredCount(value) > LONGEST_PORTABLE_MASK && !wasLong &&
         repeatsExplicitly(evaluator->graph, op);
}

// Leaves a compact tensor only where the dialect can repeat it.
static bool evaluateResult(Evaluator *evaluator, MlirValue result, Tensor *value) {
  Graph *graph = evaluator->graph;
  MlirOperation op = definingOp(result);
  Shape shape;
  if (transposesSharedWeight(graph, op))
    return GRAPH_FAIL(graph, "its constant has other users, and would be stored twice");
  if (!evaluateCompact(evaluator, result, value) || !checkNotWidened(evaluator, op, value))
    return false;
  if (makesLongMask(evaluator, op, value))
    return GRAPH_FAIL(graph, "later versions of MLIR could not read so long a mask as text");
  if (!keepsViews(graph, op) || !valueShape(result, &shape))
    return true;
  if (shapeCount(&shape) < 0)
    return GRAPH_FAIL(graph, "its result has no static shape");
  if (shapeCount(&shape) == 0 || !needsBroadcast(result, value))
    return expandCompact(evaluator, &shape, value);
  if (!dialectOf(graph, op)->emitBroadcast)
    return GRAPH_FAIL(graph, "its result would be larger than what it is made from");
  return true;
}

static MlirValue buildFolded(Builder *b, MlirValue result, const Tensor *value, Storage sources) {
  if (needsBroadcast(result, value))
    return buildConstantView(b, value, sources, result);
  // The attribute needs the exact shape, even where a front end's result type leaves it open.
  MlirType declared = mlirValueGetType(result);
  bool isOpen = mlirTypeIsATensor(declared) && valueCount(result) < 0;
  MlirType exact = isOpen ? typeWithShape(declared, &value->shape) : declared;
  MlirValue constant = buildConstantOfType(b, exact, value, sources);
  mlirValueSetType(constant, declared);
  return constant;
}

static void replaceResults(const Evaluator *evaluator, MlirOperation op, const Tensor *values) {
  Graph *graph = evaluator->graph;
  Builder b = builderBefore(graph, op);
  b.keepsConstants = evaluator->hasReadKept;
  int operands = isStructured(graph, op) ? inputCountOf(op) : dataOperandCount(graph, op);
  b.emitter.location = fuseWithOperands(op, operands);
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    if (isUsed(result))
      mlirValueReplaceAllUsesOfWith(result,
                                    buildFolded(&b, result, &values[i], evaluator->storage));
  }
  eraseIfDead(graph, op);
}

static bool foldOp(Graph *graph, const Options *options, MlirOperation op) {
  enum { MOST_RESULTS = 8 };
  if (!hasFoldableResults(op) || resultCount(op) > MOST_RESULTS || !takesOnlyConstants(graph, op) ||
      isFinishedView(graph, op))
    return false;
  Evaluator evaluator = {.graph = graph, .maxGrowth = options->maxGrowth};
  Tensor values[MOST_RESULTS] = {0};
  int count = resultCount(op);
  bool success = true;
  for (int i = 0; success && i < count; ++i)
    success = evaluateResult(&evaluator, mlirOperationGetResult(op, i), &values[i]);
  if (success) {
    explain(graph, op, "folded %s into a constant", opName(op));
    replaceResults(&evaluator, op, values);
  } else if (evaluator.missing) {
    declineForMissingWeights(graph, op);
  } else {
    decline(graph, op);
  }
  for (int i = 0; i < count; ++i)
    tensorRelease(&values[i]);
  return success;
}

static bool removeHeldAssertion(Graph *graph, MlirOperation op) {
  Query query = queryAbout(graph, op);
  if (!queryIsAll(&query, 0, 1))
    return false;
  explain(graph, op, "removed %s, which holds", opName(op));
  noteAssertionHolds(graph, op);
  eraseIfDead(graph, op);
  return true;
}

static bool foldOnce(Graph *graph, const Options *options) {
  bool changed = false;
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLive(graph, *op))
      changed |= roleOf(graph, *op) == ROLE_ASSERT ? removeHeldAssertion(graph, *op)
                                                   : foldOp(graph, options, *op);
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
    finishPendingConstants(graph);
  }
  graph->hidesDeclines = false;
}
