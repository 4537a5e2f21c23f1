// A structured op's body is visited once for all elements, each argument with its operand's bound.
// Channels go in and out by the operands' maps, so within a body their axis is a loop.
//
//   generic ins(%x) outs(%zeros), reducing 64       %x in [-1, 2]
//   ^body(%in, %sum):
//     %square = mul(%in, %in)                       [0, 4]
//     yield add(%sum, %square)                      [0, 256]: this add stands for the whole sum
//
// Any other output that the loops come back to, such as a maximum, is a cycle like a loop's. A
// product or a convolution has a better rule than that of its body (Rules/Layers.c).
#include "Rewrite/Bodies.h"
#include "Analysis/Bounds/IntegerInterval.h"
#include "Analysis/Bounds/Interpreter.h"
#include "Rewrite/Describe.h"
#include "Support/Checked.h"

typedef struct Nest {
  Cycle cycle; // carries the outputs; it is first, so that a pass finds the nest
  MlirBlock body;
  MlirOperation yield;
  Loops loops;
  double terms; // how often the loops come to one element of an output; infinite if not known
  int firstOutput;
  DType narrow; // that the body may move to
  Bound *operands, *results;
} Nest;

static MlirValue outputArgument(const Cycle *cycle, int index) {
  const Nest *nest = (const Nest *)cycle;
  return mlirBlockGetArgument(nest->body, nest->firstOutput + index);
}

// Axes and loops.

// The only axis that this loop runs along, or NO_AXIS.
static int axisOfLoop(const Shape *map, int64_t loop) {
  int found = NO_AXIS;
  for (int axis = 0; axis < map->rank; ++axis) {
    if (map->dims[axis] == INDEX_COMPUTED || (map->dims[axis] == loop && found != NO_AXIS))
      return NO_AXIS;
    if (map->dims[axis] == loop)
      found = axis;
  }
  return found;
}

static bool readMap(const Nest *nest, int operand, const Bound *bound, Shape *map) {
  Interpreter *interpreter = nest->cycle.interpreter;
  return (bound->channels || bound->sumLimit > 0) && interpreter->body.depth == 1 &&
         describeOperandMap(interpreter->graph, nest->cycle.op, operand, map);
}

// The one loop that runs along this axis and along no other, or NO_AXIS.
static int loopOfAxis(const Shape *map, int64_t axis) {
  int64_t loop = axis < map->rank ? map->dims[axis] : NO_AXIS;
  return loop >= 0 && axisOfLoop(map, loop) == axis ? (int)loop : NO_AXIS;
}

// Moves what is known along an axis, or forgets it where the axis has no counterpart.
static Bound followAxes(const Bound *bound, const Shape *map,
                        int (*counterpart)(const Shape *map, int64_t axis)) {
  int axis = bound->channels ? counterpart(map, bound->axis) : NO_AXIS;
  int sumAxis = bound->sumLimit > 0 ? counterpart(map, bound->sumAxis) : NO_AXIS;
  Bound moved = axis == NO_AXIS ? withoutAxes(bound) : *bound;
  moved.axis = (int)maxInt(axis, 0);
  moved.sumAxis = (int)maxInt(sumAxis, 0);
  moved.sumLimit = sumAxis == NO_AXIS ? 0 : bound->sumLimit;
  return moved;
}

static Bound intoLoops(const Nest *nest, int operand) {
  const Bound *bound = &nest->operands[operand];
  Shape map;
  return readMap(nest, operand, bound, &map) ? followAxes(bound, &map, loopOfAxis)
                                             : withoutAxes(bound);
}

static Bound outOfLoops(const Nest *nest, int output, const Bound *bound) {
  Shape map;
  if (nest->loops.reduced || !readMap(nest, nest->firstOutput + output, bound, &map))
    return withoutAxes(bound);
  return followAxes(bound, &map, axisOfLoop);
}

// Whether the loops come to every element of an output. The others keep their start, as beside a
// diagonal, or where a loop that reduces has no steps.
static bool coversOutput(const Nest *nest, int output) {
  MlirOperation op = nest->cycle.op;
  Shape map;
  Shape shape;
  if (nest->terms == 0 || isinf(nest->terms) ||
      !describeOperandMap(nest->cycle.interpreter->graph, op, nest->firstOutput + output, &map) ||
      !valueShape(mlirOperationGetResult(op, output), &shape))
    return false;
  for (int axis = 0; axis < map.rank; ++axis) {
    bool isLooped = map.dims[axis] >= 0 && axisOfLoop(&map, map.dims[axis]) == axis;
    if (!isLooped && shape.dims[axis] != 1)
      return false;
  }
  return true;
}

// Sums.

// Which operand of the op is the running sum, if the op adds to it and the body yields that for the
// same output, and nothing else uses either. NO_OPERAND if not.
static int runningSumOf(const Nest *nest, MlirOperation op, int *output) {
  enum { ADDEND = 2 };
  const OpInfo *info = infoOf(nest->cycle.interpreter->graph, op);
  bool adds = info->op == OPERATOR_ADD || info->op == OPERATOR_MULTIPLY_ADD;
  if (!nest->loops.reduced || !adds || info->role == ROLE_REDUCE || resultCount(op) != 1 ||
      !valueDType(resultOf(op)))
    return NO_OPERAND;
  MlirOpOperand use = onlyUse(resultOf(op));
  if (!use.ptr || mlirOpOperandGetOwner(use).ptr != nest->yield.ptr)
    return NO_OPERAND;
  *output = (int)mlirOpOperandGetOperandNumber(use);
  MlirOpOperand running = onlyUse(outputArgument(&nest->cycle, *output));
  if (!running.ptr || mlirOpOperandGetOwner(running).ptr != op.ptr)
    return NO_OPERAND;
  int operand = (int)mlirOpOperandGetOperandNumber(running);
  return info->op == OPERATOR_ADD || operand == ADDEND ? operand : NO_OPERAND;
}

// The terms are added to the start one by one, so each partial sum is a sum of fewer of them.
static Bound sumOfFloats(const Nest *nest, const Rule *rule, const Bound *start, const Bound *term,
                         Bound *partial) {
  Bound zero = exactBound(0);
  Bound whole = withoutAxes(start);
  Bound sum = sumOf(rule, &rule->precision, term, nest->terms);
  // Each step also rounds the start. Terms of its own sign still take nothing from it.
  double lost = fmin(nest->terms, MOST_TERMS) * rule->precision.unit * boundMagnitude(start);
  Extent widened = intervalAdd(sum.extent, intervalAround(lost));
  sum.extent = interval(term->extent.low < 0 ? widened.low : fmax(widened.low, 0),
                        term->extent.high > 0 ? widened.high : fmin(widened.high, 0));
  Bound fewer = joinBounds(&sum, &zero);
  *partial = applyOperator(rule, OPERATOR_ADD, &fewer, &whole);
  Bound result = applyOperator(rule, OPERATOR_ADD, &sum, &whole);
  result.specials = partial->specials;
  return result;
}

static Bound sumOfIntegers(const Nest *nest, MlirValue result, const Bound *start,
                           const Bound *term) {
  Extent counts = integersRound(interval(0, nest->terms));
  Extent sum = integersAdd(start->extent, integersMultiply(term->extent, counts));
  Bound any = anyValueLike(result);
  Bound exact = boundWithin(sum, joinBounds(start, term).looseness + 1);
  return integersFit(sum, valueDType(result)) ? exact : any;
}

static void visitSum(const Nest *nest, MlirOperation op, int running, int output) {
  Interpreter *interpreter = nest->cycle.interpreter;
  MlirValue result = resultOf(op);
  Finding finding = {0};
  Rule rule = ruleFor(interpreter, op, result, &finding);
  Bound term = takeValue(interpreter, op, operandOf(op, running == 0 ? 1 : 0));
  if (rule.info->op == OPERATOR_MULTIPLY_ADD) {
    Bound factor = takeValue(interpreter, op, operandOf(op, 1));
    term = applyOperator(&rule, OPERATOR_MULTIPLY, &term, &factor);
  }
  term = withoutAxes(&term);
  const Bound *start = &nest->cycle.start[output];
  Bound partial;
  if (dtypeIsFloat(valueDType(result))) {
    nest->results[output] = sumOfFloats(nest, &rule, start, &term, &partial);
  } else {
    partial = sumOfIntegers(nest, result, start, &term);
    nest->results[output] = partial;
  }
  // A fused product may pass the type's range, and the running sum bring it back.
  if (rule.info->op == OPERATOR_MULTIPLY_ADD && mayBeInfinite(&term)) {
    partial = anyValueLike(result);
    nest->results[output] = partial;
  }
  writeValue(interpreter, operandOf(op, running), &partial);
  writeValue(interpreter, result, &partial);
  addStep(interpreter, (Step){.kind = STEP_COMPUTE,
                              .op = op,
                              .from = NO_PLACE,
                              .to = placeFor(interpreter, result.ptr),
                              .terms = nest->terms});
  finishOp(interpreter, op, finding);
}

// The body.

static bool isSum(const Nest *nest, int output) {
  MlirOperation op = definingOp(operandOf(nest->yield, output));
  int own;
  return op.ptr && mlirOperationGetBlock(op).ptr == nest->body.ptr &&
         runningSumOf(nest, op, &own) != NO_OPERAND;
}

static void visitBodyOps(const Nest *nest) {
  Interpreter *interpreter = nest->cycle.interpreter;
  for (MlirOperation op = mlirBlockGetFirstOperation(nest->body);
       op.ptr && !interpreter->graph->failed; op = mlirOperationGetNextInBlock(op)) {
    int output;
    int running = runningSumOf(nest, op, &output);
    if (running == NO_OPERAND)
      visitOp(interpreter, op);
    else
      visitSum(nest, op, running, output);
  }
}

// A sum is bounded at once, and so carries nothing.
static void passBody(const Cycle *cycle, const Bound *carried, Bound *next) {
  const Nest *nest = (const Nest *)cycle;
  Interpreter *interpreter = cycle->interpreter;
  for (int i = 0; i < cycle->count; ++i)
    if (!isSum(nest, i))
      writeValue(interpreter, outputArgument(cycle, i), &carried[i]);
  visitBodyOps(nest);
  for (int i = 0; i < cycle->count; ++i) {
    next[i] = carried[i];
    if (isSum(nest, i))
      continue;
    MlirValue yielded = operandOf(nest->yield, i);
    Bound bound = readValue(interpreter, yielded);
    next[i] = mayBeRounded(interpreter->bounds, &bound, yielded, nest->narrow);
    nest->results[i] = next[i];
  }
}

static bool carriesNothing(const Nest *nest) {
  for (int i = 0; i < nest->cycle.count; ++i)
    if (nest->loops.reduced && !isSum(nest, i))
      return false;
  return true;
}

static void visitBody(Nest *nest) {
  Interpreter *interpreter = nest->cycle.interpreter;
  MlirOperation op = nest->cycle.op;
  for (int i = 0; i < mlirBlockGetNumArguments(nest->body); ++i) {
    MlirValue argument = mlirBlockGetArgument(nest->body, i);
    nest->operands[i] = intoLoops(nest, i);
    if (i < nest->firstOutput)
      writeValue(interpreter, argument, &nest->operands[i]);
    addFlow(interpreter, STEP_PASS, op, operandOf(op, i), argument);
  }
  nest->cycle.start = nest->operands + nest->firstOutput;
  if (carriesNothing(nest))
    passBody(&nest->cycle, nest->cycle.start, nest->results + nest->cycle.count);
  else
    runCycle(&nest->cycle);
  for (int i = 0; i < nest->cycle.count; ++i) {
    MlirValue yielded = operandOf(nest->yield, i);
    MlirValue result = mlirOperationGetResult(op, i);
    nest->results[i] = outOfLoops(nest, i, &nest->results[i]);
    addFlow(interpreter, STEP_PASS, op, yielded, result);
    if (!coversOutput(nest, i)) {
      nest->results[i] = joinBounds(&nest->results[i], &nest->cycle.start[i]);
      addFlow(interpreter, STEP_MERGE, op, operandOf(op, nest->firstOutput + i), result);
    }
    if (nest->loops.reduced && !isSum(nest, i))
      addFlow(interpreter, STEP_MERGE, op, yielded, outputArgument(&nest->cycle, i));
  }
}

// The whole op.

// Its body then computes in the sum's type, whatever becomes of its inputs.
static bool keepsWideSum(const Nest *nest, DType narrow) {
  const Interpreter *interpreter = nest->cycle.interpreter;
  return roleContracts(roleOf(interpreter->graph, nest->cycle.op)) && nest->cycle.count == 1 &&
         isSum(nest, 0) && dtypeBits(valueDType(resultOf(nest->cycle.op))) >= 32 &&
         !interpreter->bounds->options.narrowing.accumulatesNarrow &&
         (!narrow || dtypeIn(narrow, HALF_DTYPES));
}

static void takeBodyFindings(const Nest *nest, bool countsPeaks, Finding *whole) {
  FOR_EACH_OP_IN (op, nest->body) {
    Finding own = findingAt(nest->cycle.interpreter->bounds, op);
    noteHazard(whole, own.hazard);
    if (countsPeaks)
      notePeak(whole, own.peak, own.peakLooseness);
  }
}

// Such as a product of integers, whose weights were not summed.
static void loosenUnsummedLayer(const Nest *nest) {
  if (!roleContracts(roleOf(nest->cycle.interpreter->graph, nest->cycle.op)))
    return;
  for (int i = 0; i < nest->cycle.count; ++i)
    if (nest->results[i].looseness < UNANCHORED)
      ++nest->results[i].looseness;
}

static void writeResults(const Nest *nest, bool givesWideSum, Finding *finding) {
  Interpreter *interpreter = nest->cycle.interpreter;
  MlirOperation op = nest->cycle.op;
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    Rule rule = ruleFor(interpreter, op, result, finding);
    Bound bound = mayBeRounded(interpreter->bounds, &nest->results[i], result,
                               givesWideSum ? DTYPE_NONE : rule.narrow);
    if (i == 0) {
      applyPattern(interpreter, &rule, &bound);
      readRecordedRange(interpreter, op, &bound);
    }
    if (!givesWideSum && dtypeIsFloat(valueDType(result)))
      notePeak(finding, boundMagnitude(&bound), bound.looseness);
    writeValue(interpreter, result, &bound);
    if (rule.info->role != ROLE_OTHER)
      addFlow(interpreter, STEP_COMPUTE, op, NO_VALUE, result);
  }
}

// Otherwise the output is only a shape.
static bool readsOutput(const Nest *nest, int output) {
  return nest->loops.reduced || isUsed(outputArgument(&nest->cycle, output)) ||
         !coversOutput(nest, output);
}

static void readOperands(Nest *nest, bool isWideSum) {
  Interpreter *interpreter = nest->cycle.interpreter;
  MlirOperation op = nest->cycle.op;
  for (int i = 0; i < operandCount(op); ++i) {
    // A wide sum's start stays wide.
    bool isRead = i < nest->firstOutput || (!isWideSum && readsOutput(nest, i - nest->firstOutput));
    nest->operands[i] = isRead ? takeValue(interpreter, op, operandOf(op, i))
                               : readValue(interpreter, operandOf(op, i));
  }
}

// Replaces what the body gave. False, with nothing changed, for an op that is no plain layer.
static bool applyLayerRule(Nest *nest, bool isWideSum, Finding *finding) {
  Interpreter *interpreter = nest->cycle.interpreter;
  MlirOperation op = nest->cycle.op;
  Contraction contraction;
  if (!infoOf(interpreter->graph, op)->describeContraction || interpreter->body.depth > 0 ||
      !describeContraction(interpreter->graph, op, &contraction))
    return false;
  readOperands(nest, isWideSum);
  Rule rule = ruleFor(interpreter, op, resultOf(op), finding);
  rule.operands = nest->operands;
  double mostTerms = mostTermsOf(interpreter, op, &nest->loops);
  rule.mostTerms = isfinite(mostTerms) ? mostTerms : 0;
  nest->results[0] = layerRule(&rule);
  return true;
}

static void visitNest(Nest *nest) {
  Interpreter *interpreter = nest->cycle.interpreter;
  MlirOperation op = nest->cycle.op;
  DType narrow = narrowTypeFor(interpreter, op);
  bool isWideSum = keepsWideSum(nest, narrow);
  nest->narrow = isWideSum ? DTYPE_NONE : narrow;
  readOperands(nest, isWideSum);
  Body outer = interpreter->body;
  interpreter->body =
      (Body){.depth = outer.depth + 1,
             .isWhole = outer.isWhole || roleOf(interpreter->graph, op) != ROLE_OTHER,
             .mayMove = nest->narrow != DTYPE_NONE};
  visitBody(nest);
  interpreter->body = outer;
  Finding finding = {0};
  if (!applyLayerRule(nest, isWideSum, &finding)) {
    takeBodyFindings(nest, !isWideSum, &finding);
    loosenUnsummedLayer(nest);
  }
  writeResults(nest, isWideSum, &finding);
  addFinding(interpreter, op, finding);
}

// Each argument of the body stands for one operand, and the body yields each result.
static bool describeNest(Interpreter *interpreter, MlirOperation op, Nest *nest) {
  Graph *graph = interpreter->graph;
  *nest = (Nest){.cycle = {.count = resultCount(op),
                           .carriedValue = outputArgument,
                           .pass = passBody,
                           .interpreter = interpreter,
                           .op = op},
                 .body = entryBlock(op, 0),
                 .firstOutput = inputCountOf(op)};
  if (!nest->body.ptr || !describeLoops(graph, op, &nest->loops))
    return false;
  nest->yield = mlirBlockGetTerminator(nest->body);
  nest->terms = summedLength(graph, op);
  return roleOf(graph, nest->yield) == ROLE_YIELD && operandCount(nest->yield) == resultCount(op) &&
         mlirBlockGetNumArguments(nest->body) == operandCount(op);
}

// An op whose body the analysis cannot follow hides where the yielded values go.
static void visitHiddenBody(Interpreter *interpreter, MlirOperation op) {
  visitUnknownOp(interpreter, op);
  MlirBlock body = entryBlock(op, 0);
  MlirOperation yield = body.ptr ? mlirBlockGetTerminator(body) : NO_OP;
  for (int i = 0; yield.ptr && i < operandCount(yield); ++i)
    addFlow(interpreter, STEP_ESCAPE, op, operandOf(yield, i), NO_VALUE);
}

void visitStructuredOp(Interpreter *interpreter, MlirOperation op) {
  Nest nest;
  if (!describeNest(interpreter, op, &nest)) {
    visitHiddenBody(interpreter, op);
    return;
  }
  // The results come twice: a pass needs room for what it would carry on.
  nest.operands = allocateBounds(interpreter, operandCount(op) + 2 * resultCount(op));
  if (!nest.operands)
    return;
  nest.results = nest.operands + operandCount(op);
  visitNest(&nest);
  free(nest.operands);
}
