// A body is computed an op at a time, for all steps of its loops at once. Each scalar is a tensor
// with an axis for each loop, of size one where it does not depend on that loop:
//
//   generic ins(%v : [8] by (d1)) outs([4, 8] by (d0, d1))
//   ^body(%in):                    [1, 8]
//     %e = const 1e-5              []
//     %s = add(%in, %e)            [1, 8]
//     yield %s                     the result, compact, is [1, 8]
#include "Rewrite/EvaluateBody.h"

#include "IR/Regions.h"
#include "Numeric/Arithmetic.h"
#include "Numeric/Movement.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Growth.h"
#include "Rewrite/Remarks.h"

static bool hasOnlyAssertionsForEffects(Graph *graph, MlirBlock body) {
  FOR_EACH_OP_IN (op, body) {
    Role role = roleOf(graph, op);
    if (mlirOperationGetNumRegions(op) > 0 ||
        (!roleIsPure(role) && role != ROLE_ASSERT && role != ROLE_YIELD))
      return false;
  }
  return true;
}

// Such a reduction gives the same in any order, but for rounding.
static bool isCombiner(const OpInfo *info) {
  switch (info->op) {
  case OPERATOR_ADD:
  case OPERATOR_MULTIPLY:
  case OPERATOR_MAXIMUM:
  case OPERATOR_MINIMUM:
  case OPERATOR_BITWISE_AND:
  case OPERATOR_BITWISE_OR: return info->role == ROLE_ELEMENTWISE && info->reading == READ_BY_TYPE;
  default: return false;
  }
}

bool findRecipe(Graph *graph, MlirValue result, Recipe *recipe) {
  MlirOperation op = definingOp(result);
  Loops loops;
  if (roleContracts(roleOf(graph, op)) || !describeLoops(graph, op, &loops) ||
      !hasOnlyAssertionsForEffects(graph, entryBlock(op, 0)))
    return false;
  *recipe = (Recipe){.term = yieldedFor(result)};
  int output = outputBehind(result);
  if (output >= mlirBlockGetNumArguments(entryBlock(op, 0)))
    return !loops.reduced;
  MlirOpOperand running = onlyUse(mlirBlockGetArgument(entryBlock(op, 0), output));
  MlirOperation combiner = definingOp(recipe->term);
  if (!running.ptr || mlirOpOperandGetOwner(running).ptr != combiner.ptr ||
      !isCombiner(infoOf(graph, combiner)))
    return !loops.reduced;
  *recipe = (Recipe){.term = operandOf(combiner, 1 - (int)mlirOpOperandGetOperandNumber(running)),
                     .combiner = combiner,
                     .start = operandOf(op, output)};
  return true;
}

bool evaluateArgument(Evaluator *evaluator, MlirValue argument, Tensor *tensor) {
  Graph *graph = evaluator->graph;
  MlirOperation op = structuredOpDefining(graph, argument);
  int input = inputBehind(graph, argument);
  Loops loops;
  Shape map;
  Tensor whole;
  if (!describeLoops(graph, op, &loops) || !describeLoopsOfAxes(graph, op, input, &map))
    return false;
  if (!evaluateKnown(evaluator, operandOf(op, input), &whole))
    return false;
  compactSplat(&whole);
  bool success = tensorSpread(&graph->compute, &whole, &map, loops.sizes.rank, tensor);
  tensorRelease(&whole);
  return success;
}

bool evaluateLoopCounter(Evaluator *evaluator, MlirOperation counter, Tensor *tensor) {
  Graph *graph = evaluator->graph;
  Loops loops;
  if (!describeLoops(graph, mlirOperationGetParentOperation(counter), &loops))
    return false;
  int loop = (int)integerOr(counter, infoOf(graph, counter)->attr, 0);
  int64_t count = loops.sizes.dims[loop];
  if (count == DYNAMIC)
    return GRAPH_FAIL(graph, "its result has no static shape");
  if (count > evaluator->maxGrowth / dtypeSize(DTYPE_I64))
    return GRAPH_FAIL(graph, "the steps of its loop alone would pass max-growth");
  Shape shape = shapeAlong(loops.sizes.rank, loop, count);
  if (!tensorAllocate(tensor, DTYPE_I64, &shape, /*splat=*/false, graphError(graph)))
    return false;
  int64_t *steps = tensor->data;
  for (int64_t step = 0; step < count; ++step)
    steps[step] = step;
  return true;
}

bool checkAssertions(Evaluator *evaluator, MlirOperation structured) {
  Graph *graph = evaluator->graph;
  FOR_EACH_OP_IN (op, entryBlock(structured, 0)) {
    if (roleOf(graph, op) != ROLE_ASSERT)
      continue;
    Tensor condition;
    if (!evaluateCompact(evaluator, operandOf(op, 0), &condition))
      return false;
    bool holds = tensorIsAll(&condition, 1);
    tensorRelease(&condition);
    if (!holds)
      return GRAPH_FAIL(graph, "its assertion fails: %s",
                        stringOr(op, infoOf(graph, op)->attr, ""));
    noteAssertionHolds(graph, op);
  }
  return true;
}

// A term that is the same in every step of a loop still counts once for each.
static bool reduceTerms(Evaluator *evaluator, MlirOperation op, Formula formula, Tensor *terms) {
  Compute *compute = &evaluator->graph->compute;
  Loops loops;
  if (!describeLoops(evaluator->graph, op, &loops))
    return false;
  Shape shape = shapeWithRank(&terms->shape, loops.sizes.rank);
  for (int loop = 0; loop < shape.rank; ++loop)
    if (axisIn(loop, loops.reduced))
      shape.dims[loop] = loops.sizes.dims[loop];
  if (!expandCompact(evaluator, &shape, terms))
    return false;
  Tensor reduced;
  if (!tensorReduce(compute, formula, terms, loops.reduced, /*mean=*/false, &reduced))
    return false;
  tensorRelease(terms);
  *terms = reduced;
  return true;
}

// Replaces a tensor along the loops with one along the result's axes.
static bool leaveLoops(Graph *graph, MlirValue result, Tensor *tensor) {
  Shape axes;
  Tensor spread;
  if (!describeAxesOfLoops(graph, result, &axes) ||
      !tensorSpread(&graph->compute, tensor, &axes, valueRank(result), &spread))
    return false;
  tensorRelease(tensor);
  *tensor = spread;
  return true;
}

static bool takeInStart(Evaluator *evaluator, const Recipe *recipe, Formula formula,
                        Tensor *totals) {
  Tensor both[] = {*totals, {0}};
  if (!evaluateKnown(evaluator, recipe->start, &both[1]))
    return false;
  compactSplat(&both[1]);
  Tensor combined;
  bool success =
      tensorElementwise(&evaluator->graph->compute, formula, both, totals->dtype, &combined);
  tensorRelease(&both[1]);
  if (success) {
    tensorRelease(totals);
    *totals = combined;
  }
  return success;
}

static bool finishReduction(Evaluator *evaluator, MlirValue result, const Recipe *recipe,
                            Tensor *tensor) {
  Graph *graph = evaluator->graph;
  Formula formula;
  if (!describeFormulaOf(graph, recipe->combiner, tensor->dtype, &formula) ||
      !reduceTerms(evaluator, definingOp(result), formula, tensor))
    return false;
  return leaveLoops(graph, result, tensor) && takeInStart(evaluator, recipe, formula, tensor);
}

// The result must be no larger than the largest constant that it was made from.
static bool checkGrowthOfBody(Evaluator *evaluator, MlirOperation op, const Tensor *result) {
  Graph *graph = evaluator->graph;
  if (tensorStoredCount(result) <= 1)
    return true;
  if (tensorStoredCount(result) > evaluator->mostElementsRead)
    return GRAPH_FAIL(graph, "its result would be larger than what it is made from");
  ValueList sources = {0};
  int64_t freed = 0;
  for (int i = 0; i < inputCountOf(op); ++i)
    if (i == 0 || operandOf(op, i).ptr != operandOf(op, i - 1).ptr)
      checkMemory(graph, VECTOR_PUSH(&sources, operandOf(op, i)));
  checkMemory(graph, collectCaptures(op, &sources));
  MlirValue largest = resultOf(op);
  FOR_EACH (MlirValue, source, &sources) {
    freed += bytesOwnedBy(graph, op, *source);
    if (source == sources.items || valueCount(*source) > valueCount(largest))
      largest = *source;
  }
  VECTOR_FREE(&sources);
  return checkGrowth(evaluator, tensorBytes(result), freed) &&
         checkDescendants(graph, largest, tensorBytes(result) - freed, evaluator->maxGrowth);
}

bool evaluateStructured(Evaluator *evaluator, MlirValue result, Tensor *tensor) {
  MlirOperation op = definingOp(result);
  Recipe recipe;
  if (!findRecipe(evaluator->graph, result, &recipe) || !checkAssertions(evaluator, op) ||
      !evaluateKnown(evaluator, recipe.term, tensor))
    return false;
  bool success = recipe.combiner.ptr ? finishReduction(evaluator, result, &recipe, tensor)
                                     : leaveLoops(evaluator->graph, result, tensor);
  if (success)
    success = checkGrowthOfBody(evaluator, op, tensor);
  if (!success)
    tensorRelease(tensor);
  return success;
}
