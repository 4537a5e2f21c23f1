// Visits one op: reads its operands, applies the rule for its role, and writes its results.
#include "Analysis/Bounds/IntegerRules.h"
#include "Analysis/Bounds/Interpreter.h"
#include "Dialects/Ports.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"

// Narrowing.

DType narrowTypeFor(const Interpreter *interpreter, MlirOperation op) {
  const Narrowing *narrowing = &interpreter->bounds->options.narrowing;
  if (!narrowing->type || isPinned(interpreter, op))
    return DTYPE_NONE;
  const OpInfo *info = infoOf(interpreter->graph, op);
  if (info->role == ROLE_FUNCTION && isPublic(info, op))
    return narrowing->narrowsSignatures ? narrowing->type : DTYPE_NONE;
  bool mayMove = interpreter->body.isWhole
                     ? interpreter->body.mayMove
                     : interpreter->body.mayMove || narrowing->mayMove(narrowing->policy, op);
  return mayMove ? narrowing->type : DTYPE_NONE;
}

static Bound takeOperand(Interpreter *interpreter, MlirValue value, DType narrow,
                         Finding *finding) {
  Bound bound = readValue(interpreter, value);
  if (dtypeIsFloat(valueDType(value)))
    notePeak(finding, boundMagnitude(&bound), bound.looseness);
  return mayBeRounded(interpreter->bounds, &bound, value, narrow);
}

Bound takeValue(Interpreter *interpreter, MlirOperation op, MlirValue value) {
  Finding finding = {0};
  Bound bound = takeOperand(interpreter, value, narrowTypeFor(interpreter, op), &finding);
  addFinding(interpreter, op, finding);
  return bound;
}

// Rules.

// The result of such an op stays in its accumulator's type, unless the user asks otherwise.
static bool givesWideSum(const Interpreter *interpreter, const OpInfo *info, DType dtype) {
  bool hasAccumulator = info->body.isStructured
                            ? roleContracts(info->role)
                            : info->ports && resultLetter(info, 0) == PORT_ACCUMULATOR;
  return hasAccumulator && dtypeBits(dtype) >= 32 &&
         !interpreter->bounds->options.narrowing.accumulatesNarrow;
}

Rule ruleFor(Interpreter *interpreter, MlirOperation op, MlirValue result, Finding *finding) {
  Rule rule = {.bounds = interpreter->bounds,
               .graph = interpreter->graph,
               .op = op,
               .info = infoOf(interpreter->graph, op),
               .narrow = narrowTypeFor(interpreter, op),
               .finding = finding};
  DType dtype = valueDType(result);
  if (!dtypeIsFloat(dtype))
    return rule;
  rule.resultIsSum = givesWideSum(interpreter, rule.info, dtype);
  bool staysWide = rule.resultIsSum && dtypeIn(rule.narrow, HALF_DTYPES);
  rule.precision = precisionOf(dtype, staysWide ? DTYPE_F32 : rule.narrow);
  return rule;
}

// A result after the first repeats a statistic that the op was given, or is a sine's cosine.
static Bound laterResultRule(const Rule *rule, int result) {
  Norm norm;
  bool isBatchNorm = rule->info->role == ROLE_BATCH_NORM &&
                     operandCount(rule->op) == NORM_OPERANDS &&
                     describeNorm(rule->graph, rule->op, &norm);
  if (isBatchNorm && (result == NORM_RESULT_MEAN || result == NORM_RESULT_VARIANCE))
    return withoutAxes(&rule->operands[result == NORM_RESULT_MEAN ? NORM_MEAN : NORM_VARIANCE]);
  if (operatorTakesAngle(rule->info->op))
    return formulaRule(rule);
  return unknownResult(rule, mlirOperationGetResult(rule->op, result));
}

// As a top-k gives its values.
static Bound pickedRule(const Rule *rule) {
  if (rule->operands[0].specials && isUsed(resultOf(rule->op)))
    noteHazard(rule->finding, HAZARD_UNKNOWN);
  return withoutAxes(&rule->operands[0]);
}

// As an iota counts, in floats.
static Bound countRule(const Rule *rule) {
  Query query = queryAbout(rule->graph, rule->op);
  int64_t greatest = rule->info->greatestIndex(&query);
  Bound count = greatest == DYNAMIC ? boundWithin(interval(0, MOST_TERMS), UNANCHORED)
                                    : boundWithin(interval(0, (double)greatest), 0);
  roundResult(rule, &count, NULL);
  return count;
}

static Bound floatRule(const Rule *rule, int result) {
  const OpInfo *info = rule->info;
  if (info->greatestIndex && resultCount(rule->op) == 1)
    return countRule(rule);
  if (operandCount(rule->op) == 0)
    return unknownResult(rule, mlirOperationGetResult(rule->op, result));
  if (result > 0)
    return laterResultRule(rule, result);
  if (onlyChangesType(info))
    return castRule(rule);
  if (roleContracts(info->role))
    return layerRule(rule);
  if (roleNormalizes(info->role) || info->role == ROLE_BIAS_ADD)
    return normOpRule(rule);
  if (info->role == ROLE_REDUCE || info->role == ROLE_MEAN)
    return reductionRule(rule);
  if (info->role == ROLE_AVERAGE)
    return averageRule(rule);
  if (info->greatestIndex)
    return pickedRule(rule);
  return info->op == OPERATOR_NONE ? unknownResult(rule, resultOf(rule->op)) : formulaRule(rule);
}

static bool isInteger(MlirValue value) {
  MlirType element = elementTypeOf(mlirValueGetType(value));
  return mlirTypeIsAInteger(element) || mlirTypeIsAIndex(element);
}

static Bound applyRule(const Rule *rule, int result) {
  MlirValue value = mlirOperationGetResult(rule->op, result);
  // A program that reads undefined contents has no answer to keep.
  if (rule->info->role == ROLE_EMPTY)
    return exactBound(0);
  if (roleMovesData(rule->info->role))
    return moveRule(rule, result);
  if (rule->info->op == OPERATOR_SELECT)
    return selectRule(rule);
  if (dtypeIsFloat(valueDType(value)))
    return floatRule(rule, result);
  if (isInteger(value))
    return integerRule(rule->graph, rule->op, result, rule->operands);
  // Such as a shape. Only what the op hides from the analysis could be a hazard.
  return mlirTypeIsAFloat(elementTypeOf(mlirValueGetType(value))) ? unknownResult(rule, value)
                                                                  : anyValueLike(value);
}

// Such as a pad, whose region gives the elements that it adds.
static void joinRegionOfMove(Interpreter *interpreter, const Rule *rule, Bound *result) {
  visitRegionsBlindly(interpreter, rule->op);
  joinYields(interpreter, mlirOperationGetRegion(rule->op, 0), rule->op, result);
  if (result->specials)
    noteHazard(rule->finding, HAZARD_CHOICE);
}

// A record says nothing of partial sums, which count if they may be narrow.
static void countRecordInPeak(const Rule *rule, Finding ofOperands, const Bound *record) {
  bool maySumNarrow =
      rule->bounds->options.narrowing.accumulatesNarrow && rule->info->role == ROLE_AVERAGE;
  if (!maySumNarrow && rule->info->role != ROLE_MEAN) {
    rule->finding->peak = ofOperands.peak;
    rule->finding->peakLooseness = ofOperands.peakLooseness;
  }
  if (!rule->resultIsSum && rule->precision.own.dtype)
    notePeak(rule->finding, boundMagnitude(record), record->looseness);
}

static Extent liftTinyEnds(Extent extent, double least) {
  return interval(extent.low < 0 ? fmin(extent.low, -least) : extent.low,
                  extent.high > 0 ? fmax(extent.high, least) : extent.high);
}

// A constant bound that is too small for the narrow type becomes its least number, and not zero.
static void countLiftedBounds(const Rule *rule, Bound *result) {
  Operator op = rule->info->op;
  DType narrow = rule->bounds->options.narrowing.type;
  if (!narrow || (!operatorLimits(op) && op != OPERATOR_SELECT))
    return;
  double least = dtypeMinSubnormal(narrow);
  for (int64_t i = 0; result->channels && i < result->channelCount; ++i) {
    Extent own = result->channels[i].extent;
    Extent lifted = liftTinyEnds(own, least);
    if (lifted.low != own.low || lifted.high != own.high)
      *result = withoutAxes(result);
  }
  result->extent = liftTinyEnds(result->extent, least);
}

static void visitResult(Interpreter *interpreter, Rule *rule, int index) {
  MlirOperation op = rule->op;
  MlirValue value = mlirOperationGetResult(op, index);
  addFlow(interpreter, STEP_COMPUTE, op, NO_VALUE, value);
  Finding ofOperands = *rule->finding;
  Bound bound = applyRule(rule, index);
  countLiftedBounds(rule, &bound);
  if (hasOpenRegions(interpreter->graph, op))
    joinRegionOfMove(interpreter, rule, &bound);
  if (index == 0)
    applyPattern(interpreter, rule, &bound);
  if (index == 0 && readRecordedRange(interpreter, op, &bound))
    countRecordInPeak(rule, ofOperands, &bound);
  writeValue(interpreter, value, &bound);
}

static void visitPlainOp(Interpreter *interpreter, MlirOperation op) {
  Bound *operands = allocateBounds(interpreter, operandCount(op));
  if (!operands)
    return;
  Finding finding = {0};
  DType narrow = narrowTypeFor(interpreter, op);
  for (int i = 0; i < operandCount(op); ++i) {
    operands[i] = takeOperand(interpreter, operandOf(op, i), narrow, &finding);
    // An outer body's channels lie along other loops.
    if (interpreter->body.depth > 1)
      operands[i] = withoutAxes(&operands[i]);
  }
  for (int i = 0; i < resultCount(op); ++i) {
    Rule rule = ruleFor(interpreter, op, mlirOperationGetResult(op, i), &finding);
    rule.operands = operands;
    visitResult(interpreter, &rule, i);
  }
  finishOp(interpreter, op, finding);
  free(operands);
}

void visitUnknownOp(Interpreter *interpreter, MlirOperation op) {
  Bound *operands = allocateBounds(interpreter, operandCount(op));
  if (!operands)
    return;
  for (int i = 0; i < operandCount(op); ++i)
    operands[i] = takeValue(interpreter, op, operandOf(op, i));
  visitRegionsBlindly(interpreter, op);
  Role role = roleOf(interpreter->graph, op);
  Finding finding = {.hazard = operandCount(op) > 0 && role != ROLE_ASSERT ? HAZARD_UNKNOWN
                                                                           : HAZARD_NONE};
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    bool readsBits = (role == ROLE_BITCAST || role == ROLE_RELABEL) && isInteger(result);
    Bound bound =
        readsBits ? integerRule(interpreter->graph, op, i, operands) : anyValueLike(result);
    if (i == 0)
      readRecordedRange(interpreter, op, &bound);
    if (dtypeIsFloat(valueDType(result)))
      notePeak(&finding, boundMagnitude(&bound), bound.looseness);
    writeValue(interpreter, result, &bound);
    addFlow(interpreter, STEP_COMPUTE, op, NO_VALUE, result);
  }
  if (resultCount(op) == 0)
    addFlow(interpreter, STEP_COMPUTE, op, NO_VALUE, NO_VALUE);
  addFinding(interpreter, op, finding);
  free(operands);
}

// Whoever visits a region reads its terminators, if it knows what they mean.
static bool isReadByParent(Graph *graph, MlirOperation terminator) {
  const OpInfo *parent = infoOf(graph, mlirOperationGetParentOperation(terminator));
  return roleIsStructure(parent->role) || roleMovesData(parent->role) || parent->body.isStructured;
}

// A rule writes channels only while it runs, and it visits no other op.
static void sealChannels(Interpreter *interpreter) {
  Graph *graph = interpreter->graph;
  if (!graph->failed && !channelStoreSeal(&interpreter->bounds->channels,
                                          &graph->constants.run->spill, graphError(graph)))
    reportError(graph, graph->module);
}

void visitOp(Interpreter *interpreter, MlirOperation op) {
  sealChannels(interpreter);
  --interpreter->budget;
  const OpInfo *info = infoOf(interpreter->graph, op);
  Role role = info->role;
  bool terminates = role == ROLE_YIELD || role == ROLE_CONDITION;
  bool hasOddRegions =
      hasOpenRegions(interpreter->graph, op) && (!roleMovesData(role) || resultCount(op) != 1);
  if (role == ROLE_CONSTANT || role == ROLE_FUNCTION || role == ROLE_VARIABLE ||
      (terminates && isReadByParent(interpreter->graph, op)))
    addFinding(interpreter, op, (Finding){0});
  else if (role == ROLE_CALL)
    visitCall(interpreter, op);
  else if (role == ROLE_VARIABLE_ACCESS)
    visitVariableAccess(interpreter, op);
  else if (roleIsStructure(role) && !terminates)
    visitControlFlow(interpreter, op);
  else if (info->body.isStructured)
    visitStructuredOp(interpreter, op);
  else if (roleIsOpaque(role) || terminates || hasOddRegions)
    visitUnknownOp(interpreter, op);
  else
    visitPlainOp(interpreter, op);
}
