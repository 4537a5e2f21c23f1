// Control flow. A branch gives the join of what its regions yield. A loop is tried until the bounds
// that it carries hold for the next iteration too:
//
//   %r = for ... iter_args(%h = [0, 0])      try 1: [0, 0]      gives [0, 0.77]
//     %a = add(%h, [0, 1])                   try 2: [0, 0.77]   gives [0, 0.95]
//     yield tanh(%a)                         try 3: anything    gives [-1, 1] or NaN
//
// What still grows after two tries is widened to anything. What the last try gave, joined with the
// start, then holds for every iteration, and the loop is visited with that on record.
#include "Analysis/Bounds/Interpreter.h"
#include "Support/Checked.h"

static void forgetBlock(Interpreter *interpreter, MlirBlock block) {
  FOR_EACH_OP_IN (op, block)
    for (int i = 0; i < resultCount(op); ++i)
      forgetValue(interpreter, mlirOperationGetResult(op, i));
}

static void allowAnyArguments(Interpreter *interpreter, MlirBlock block) {
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i) {
    MlirValue argument = mlirBlockGetArgument(block, i);
    Bound any = anyValueLike(argument);
    writeValue(interpreter, argument, &any);
  }
}

// A value may be used before its block is visited, and is then taken for anything.
void visitRegion(Interpreter *interpreter, MlirRegion region) {
  MlirBlock entry = mlirRegionGetFirstBlock(region);
  for (MlirBlock block = entry; block.ptr; block = mlirBlockGetNextInRegion(block)) {
    forgetBlock(interpreter, block);
    if (block.ptr != entry.ptr)
      allowAnyArguments(interpreter, block);
  }
  for (MlirBlock block = entry; block.ptr; block = mlirBlockGetNextInRegion(block))
    for (MlirOperation op = mlirBlockGetFirstOperation(block);
         op.ptr && !interpreter->graph->failed; op = mlirOperationGetNextInBlock(op))
      visitOp(interpreter, op);
}

void visitRegionsBlindly(Interpreter *interpreter, MlirOperation op) {
  for (int i = 0; i < mlirOperationGetNumRegions(op); ++i) {
    if (entryBlock(op, i).ptr)
      allowAnyArguments(interpreter, entryBlock(op, i));
    visitRegion(interpreter, mlirOperationGetRegion(op, i));
  }
}

// The op that holds the region takes the value: for a call, that is its function.
static Bound takeYielded(Interpreter *interpreter, MlirOperation terminator, int operand) {
  return takeValue(interpreter, mlirOperationGetParentOperation(terminator),
                   operandOf(terminator, operand));
}

void joinYields(Interpreter *interpreter, MlirRegion region, MlirOperation op, Bound *results) {
  MlirBlock entry = mlirRegionGetFirstBlock(region);
  bool isOnlyWay =
      roleOf(interpreter->graph, op) == ROLE_CALL && !mlirBlockGetNextInRegion(entry).ptr;
  for (MlirBlock block = entry; block.ptr; block = mlirBlockGetNextInRegion(block)) {
    MlirOperation yield = terminatorOf(block);
    if (roleOf(interpreter->graph, yield) == ROLE_BRANCH ||
        roleOf(interpreter->graph, yield) == ROLE_CONDITIONAL_BRANCH)
      continue;
    bool isKnown =
        roleOf(interpreter->graph, yield) == ROLE_YIELD && operandCount(yield) == resultCount(op);
    for (int i = 0; i < resultCount(op); ++i) {
      MlirValue result = mlirOperationGetResult(op, i);
      Bound yielded = isKnown ? takeYielded(interpreter, yield, i) : anyValueLike(result);
      results[i] = isOnlyWay ? yielded : joinBounds(&results[i], &yielded);
      if (isKnown)
        addFlow(interpreter, isOnlyWay ? STEP_PASS : STEP_MERGE, op, operandOf(yield, i), result);
    }
  }
}

void writeYields(Interpreter *interpreter, MlirOperation op, MlirOperation owner) {
  Bound *results = allocateBounds(interpreter, resultCount(op));
  if (!results)
    return;
  for (int i = 0; i < resultCount(op); ++i)
    results[i] = (Bound){.extent = EMPTY_EXTENT};
  for (int i = 0; i < mlirOperationGetNumRegions(owner); ++i)
    if (entryBlock(owner, i).ptr)
      joinYields(interpreter, mlirOperationGetRegion(owner, i), op, results);
  if (resultCount(op) > 0)
    readRecordedRange(interpreter, op, &results[0]);
  for (int i = 0; i < resultCount(op); ++i)
    writeValue(interpreter, mlirOperationGetResult(op, i), &results[i]);
  free(results);
}

void handOver(Interpreter *interpreter, MlirOperation op, MlirValue from, MlirValue to) {
  Bound bound = takeValue(interpreter, op, from);
  writeValue(interpreter, to, &bound);
  addFlow(interpreter, STEP_PASS, op, from, to);
}

// Cycles.

enum { TRIES_BEFORE_WIDENING = 2, MOST_TRIES = 5 };

static Bound anythingCarried(const Cycle *cycle, int index) {
  return anyValueLike(cycle->carriedValue(cycle, index));
}

// Tries the pass once, and makes room for what it gave. False if there was room already.
static bool grow(const Cycle *cycle, Bound *carried, Bound *next, bool widens) {
  bool grew = false;
  cycle->pass(cycle, carried, next);
  for (int i = 0; i < cycle->count; ++i) {
    bool fits = boundContains(&carried[i], &next[i]);
    carried[i] = fits || !widens ? joinBounds(&carried[i], &next[i]) : anythingCarried(cycle, i);
    grew |= !fits;
  }
  return grew;
}

static void findFixedPoint(const Cycle *cycle, Bound *carried, Bound *next) {
  Interpreter *interpreter = cycle->interpreter;
  for (int i = 0; i < cycle->count; ++i)
    carried[i] = withoutAxes(&cycle->start[i]);
  for (int tries = 1; tries <= MOST_TRIES && interpreter->budget > 0; ++tries) {
    if (grow(cycle, carried, next, tries >= TRIES_BEFORE_WIDENING))
      continue;
    for (int i = 0; i < cycle->count; ++i)
      carried[i] = joinBounds(&cycle->start[i], &next[i]);
    return;
  }
  for (int i = 0; i < cycle->count; ++i)
    carried[i] = anythingCarried(cycle, i);
}

void runCycle(const Cycle *cycle) {
  Interpreter *interpreter = cycle->interpreter;
  Bound *carried = allocateBounds(interpreter, 2 * cycle->count);
  if (!carried)
    return;
  Bound *next = carried + cycle->count;
  bool wasTrial = interpreter->isTrial;
  interpreter->isTrial = true;
  if (cycle->count > 0)
    findFixedPoint(cycle, carried, next);
  interpreter->isTrial = wasTrial;
  cycle->pass(cycle, carried, next);
  free(carried);
}

// Loops.

enum { FOR_LOWER, FOR_UPPER, FOR_STEP, FOR_CONTROLS };

static bool isFor(const Cycle *cycle) {
  return roleOf(cycle->interpreter->graph, cycle->op) == ROLE_FOR;
}

// The first region's argument for each carried value. A counted loop's counter comes before them.
static MlirValue carriedArgument(const Cycle *cycle, int index) {
  return mlirBlockGetArgument(entryBlock(cycle->op, 0), isFor(cycle) ? index + 1 : index);
}

static MlirOperation regionTerminator(MlirOperation op, int region) {
  return terminatorOf(entryBlock(op, region));
}

static void steer(Interpreter *interpreter, MlirOperation op, MlirValue selector) {
  readValue(interpreter, selector);
  addFlow(interpreter, STEP_STEER, op, selector, NO_VALUE);
}

// The first region of a while loop decides whether the second runs, and on which values.
static void passCondition(const Cycle *cycle) {
  Interpreter *interpreter = cycle->interpreter;
  MlirOperation op = cycle->op;
  MlirOperation condition = regionTerminator(op, 0);
  steer(interpreter, op, operandOf(condition, 0));
  bool handsOn = roleOf(interpreter->graph, op) == ROLE_TWO_PHASE_WHILE;
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue from = handsOn ? operandOf(condition, i + 1) : carriedArgument(cycle, i);
    handOver(interpreter, op, from, mlirBlockGetArgument(entryBlock(op, 1), i));
    handOver(interpreter, op, from, mlirOperationGetResult(op, i));
  }
}

static void passLoop(const Cycle *cycle, const Bound *carried, Bound *next) {
  Interpreter *interpreter = cycle->interpreter;
  MlirOperation op = cycle->op;
  for (int i = 0; i < cycle->count; ++i)
    writeValue(interpreter, carriedArgument(cycle, i), &carried[i]);
  visitRegion(interpreter, mlirOperationGetRegion(op, 0));
  if (!isFor(cycle)) {
    passCondition(cycle);
    visitRegion(interpreter, mlirOperationGetRegion(op, 1));
  }
  MlirOperation yield = regionTerminator(op, isFor(cycle) ? 0 : 1);
  for (int i = 0; i < cycle->count; ++i) {
    next[i] = takeYielded(interpreter, yield, i);
    addFlow(interpreter, STEP_MERGE, op, operandOf(yield, i), carriedArgument(cycle, i));
    if (isFor(cycle))
      handOver(interpreter, op, carriedArgument(cycle, i), mlirOperationGetResult(op, i));
  }
}

static void writeCounter(Interpreter *interpreter, MlirOperation loop) {
  MlirValue counter = mlirBlockGetArgument(entryBlock(loop, 0), 0);
  Bound lower = readValue(interpreter, operandOf(loop, FOR_LOWER));
  Bound upper = readValue(interpreter, operandOf(loop, FOR_UPPER));
  bool isUnsigned = hasAttr(loop, infoOf(interpreter->graph, loop)->names.unsignedBounds);
  Bound between = isUnsigned ? anyValueLike(counter) : joinBounds(&lower, &upper);
  writeValue(interpreter, counter, &between);
  for (int i = 0; i < FOR_CONTROLS; ++i)
    steer(interpreter, loop, operandOf(loop, i));
}

static void visitLoop(Interpreter *interpreter, MlirOperation op) {
  Cycle cycle = {
      .carriedValue = carriedArgument, .pass = passLoop, .interpreter = interpreter, .op = op};
  int controls = isFor(&cycle) ? FOR_CONTROLS : 0;
  cycle.count = operandCount(op) - controls;
  Bound *start = allocateBounds(interpreter, cycle.count);
  if (!start)
    return;
  if (isFor(&cycle))
    writeCounter(interpreter, op);
  for (int i = 0; i < cycle.count; ++i) {
    start[i] = takeValue(interpreter, op, operandOf(op, controls + i));
    addFlow(interpreter, STEP_MERGE, op, operandOf(op, controls + i), carriedArgument(&cycle, i));
  }
  cycle.start = start;
  interpreter->bounds->trace.flowsBack = true;
  runCycle(&cycle);
  free(start);
}

// Branches.

// The operands after the selector, if there are any, become each region's arguments.
static void visitBranches(Interpreter *interpreter, MlirOperation op) {
  if (operandCount(op) > 0)
    steer(interpreter, op, operandOf(op, 0));
  for (int region = 0; region < mlirOperationGetNumRegions(op); ++region) {
    MlirBlock entry = entryBlock(op, region);
    if (!entry.ptr)
      continue;
    for (int i = 0; i < minInt(mlirBlockGetNumArguments(entry), operandCount(op) - 1); ++i)
      handOver(interpreter, op, operandOf(op, i + 1), mlirBlockGetArgument(entry, i));
    visitRegion(interpreter, mlirOperationGetRegion(op, region));
  }
  writeYields(interpreter, op, op);
}

// MLIR's verifier lets a loop of TOSA's end in an op of any other dialect.
static bool hasKnownTerminators(Graph *graph, MlirOperation loop) {
  for (int i = 0; i < mlirOperationGetNumRegions(loop); ++i) {
    Role role = entryBlock(loop, i).ptr ? roleOf(graph, regionTerminator(loop, i)) : ROLE_UNKNOWN;
    if (role != ROLE_YIELD && role != ROLE_CONDITION)
      return false;
  }
  return true;
}

void visitControlFlow(Interpreter *interpreter, MlirOperation op) {
  Role role = roleOf(interpreter->graph, op);
  addFinding(interpreter, op, (Finding){0});
  if (role != ROLE_FOR && role != ROLE_WHILE && role != ROLE_TWO_PHASE_WHILE)
    visitBranches(interpreter, op);
  else if (hasKnownTerminators(interpreter->graph, op))
    visitLoop(interpreter, op);
  else
    visitUnknownOp(interpreter, op);
}
