// Functions and variables. Each public function is visited with what its arguments promise, and
// each call visits its function again, so a helper that many layers share mixes none of their
// bounds. A function that cannot be followed, such as a recursive one, is visited with any
// arguments.
//
// A variable outlives a call. It holds its initial value and all that is ever written to it, so the
// module is visited again until no variable grows:
//
//   variable @peak = 0                      round 1: [0, 0], and [0, 6] is written
//   write(@peak, max(read(@peak), relu6))   round 2: [0, 6] holds
#include "Analysis/Bounds/Interpreter.h"
#include "Bridge/Bridge.h"
#include "Rewrite/Remarks.h"

// The visit is recursive.
enum { DEEPEST_CALL = 32 };
// What grows in a later round than the first may be anything. After the third, all may.
enum { ROUNDS_BEFORE_WIDENING = 1, MOST_ROUNDS = 3 };

static Symbol *symbolNamed(const Interpreter *interpreter, MlirAttribute name) {
  const void *key = symbolKey(name);
  int64_t index = key ? mapGet(&interpreter->symbolOfName, key, -1) : -1;
  return index < 0 ? NULL : &interpreter->symbols.items[index];
}

// The function or variable that the op names, or null if that is not known.
static Symbol *symbolUsedBy(const Interpreter *interpreter, MlirOperation op, Role role) {
  Symbol *symbol = symbolNamed(interpreter, getAttr(op, infoOf(interpreter->graph, op)->attr));
  return symbol && !symbol->isAmbiguous && roleOf(interpreter->graph, symbol->op) == role ? symbol
                                                                                          : NULL;
}

static void declareSymbol(Interpreter *interpreter, MlirOperation op) {
  Graph *graph = interpreter->graph;
  MlirAttribute name = getAttr(op, infoOf(graph, op)->attr);
  Symbol *earlier = symbolNamed(interpreter, name);
  Symbol symbol = {.op = op, .isExposed = earlier != NULL};
  if (earlier) {
    earlier->isAmbiguous = true;
    earlier->isExposed = true;
  }
  int64_t index = (int64_t)interpreter->symbols.count;
  if (checkMemory(graph, VECTOR_PUSH(&interpreter->symbols, symbol)) && !earlier && symbolKey(name))
    checkMemory(graph, mapSet(&interpreter->symbolOfName, symbolKey(name), index));
}

static void exposeIfSymbol(MlirAttribute attr, void *interpreter) {
  Symbol *symbol = mlirAttributeIsASymbolRef(attr) ? symbolNamed(interpreter, attr) : NULL;
  if (symbol)
    symbol->isExposed = true;
}

static void findSymbols(Interpreter *interpreter) {
  Graph *graph = interpreter->graph;
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLive(graph, *op) &&
        (roleOf(graph, *op) == ROLE_FUNCTION || roleOf(graph, *op) == ROLE_VARIABLE))
      declareSymbol(interpreter, *op);
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLive(graph, *op) && roleIsOpaque(roleOf(graph, *op)))
      bridgeVisitAttributes(*op, exposeIfSymbol, interpreter);
}

// Variables. Each has a place, whose key is its op.

static Bound anyValueOfVariable(Graph *graph, MlirOperation variable) {
  MlirAttribute type = getAttr(variable, infoOf(graph, variable)->names.elementType);
  return boundOfType(dtypeOf(mlirTypeAttrGetValue(type)));
}

static void widenVariable(Interpreter *interpreter, const Symbol *variable) {
  Bound any = anyValueOfVariable(interpreter->graph, variable->op);
  writePlace(interpreter, placeFor(interpreter, variable->op.ptr), &any);
}

// One without an initial value must be written before it is read.
static void initializeVariable(Interpreter *interpreter, const Symbol *variable) {
  MlirOperation op = variable->op;
  MlirAttribute initial = getAttr(op, infoOf(interpreter->graph, op)->names.initialValue);
  Bound bound = exactBound(0);
  int place = placeFor(interpreter, op.ptr);
  if (initial.ptr) {
    Bound read = attributeBound(interpreter->bounds, initial);
    bound = withoutAxes(&read);
    int source = placeFor(interpreter, initial.ptr);
    writePlace(interpreter, source, &bound);
    addStep(interpreter, (Step){.kind = STEP_MERGE, .op = op, .from = source, .to = place});
  }
  writePlace(interpreter, place, &bound);
  addFinding(interpreter, op,
             (Finding){.peak = boundMagnitude(&bound), .peakLooseness = bound.looseness});
  if (variable->isExposed)
    widenVariable(interpreter, variable);
}

static void writeVariable(Interpreter *interpreter, const Symbol *variable, MlirOperation access,
                          int place) {
  Bound written = takeValue(interpreter, variable->op, operandOf(access, 0));
  addStep(interpreter, (Step){.kind = STEP_MERGE,
                              .op = access,
                              .from = placeFor(interpreter, operandOf(access, 0).ptr),
                              .to = place});
  interpreter->bounds->trace.flowsBack = true;
  const Bound *held = boundAt(interpreter->bounds, place);
  bool mayWiden = interpreter->round > ROUNDS_BEFORE_WIDENING;
  // No proof rests on a looseness, so it is no reason to widen.
  bool isHeld = boundContains(held, &written) && (mayWiden || held->looseness >= written.looseness);
  if (interpreter->isTrial || isHeld)
    return;
  interpreter->variablesGrew = true;
  if (mayWiden)
    widenVariable(interpreter, variable);
  else
    writePlace(interpreter, place, &written);
}

static void readVariable(Interpreter *interpreter, const Symbol *variable, MlirOperation access,
                         int place) {
  MlirValue result = resultOf(access);
  Bound held = withoutAxes(boundAt(interpreter->bounds, place));
  held = mayBeRounded(interpreter->bounds, &held, result, narrowTypeFor(interpreter, variable->op));
  readRecordedRange(interpreter, access, &held);
  writeValue(interpreter, result, &held);
  addStep(interpreter, (Step){.kind = STEP_PASS,
                              .op = access,
                              .from = place,
                              .to = placeFor(interpreter, result.ptr)});
}

void visitVariableAccess(Interpreter *interpreter, MlirOperation access) {
  const Symbol *variable = symbolUsedBy(interpreter, access, ROLE_VARIABLE);
  int place = variable ? placeFor(interpreter, variable->op.ptr) : NO_PLACE;
  if (place == NO_PLACE || (variable->isExposed && operandCount(access) > 0)) {
    visitUnknownOp(interpreter, access);
    return;
  }
  addFinding(interpreter, access, (Finding){0});
  if (operandCount(access) > 0)
    writeVariable(interpreter, variable, access, place);
  else
    readVariable(interpreter, variable, access, place);
}

// Functions.

static void visitFunctionBody(Interpreter *interpreter, Symbol *function) {
  function->isCalled |= !interpreter->isTrial;
  function->isRunning = true;
  ++interpreter->callDepth;
  visitRegion(interpreter, mlirOperationGetRegion(function->op, 0));
  --interpreter->callDepth;
  function->isRunning = false;
}

void visitCall(Interpreter *interpreter, MlirOperation call) {
  Symbol *function = symbolUsedBy(interpreter, call, ROLE_FUNCTION);
  MlirBlock entry = function ? entryBlock(function->op, 0) : (MlirBlock){0};
  bool canFollow = entry.ptr && !function->isRunning && interpreter->budget > 0 &&
                   interpreter->callDepth < DEEPEST_CALL &&
                   mlirBlockGetNumArguments(entry) == operandCount(call);
  if (!canFollow) {
    if (function && !interpreter->isTrial)
      function->isExposed = true;
    visitUnknownOp(interpreter, call);
    return;
  }
  addFinding(interpreter, call, (Finding){0});
  for (int i = 0; i < operandCount(call); ++i)
    handOver(interpreter, function->op, operandOf(call, i), mlirBlockGetArgument(entry, i));
  visitFunctionBody(interpreter, function);
  writeYields(interpreter, call, function->op);
}

// A promise binds the module's users. It says nothing of calls that the analysis did not follow.
static void enterFunction(Interpreter *interpreter, Symbol *function) {
  MlirOperation op = function->op;
  MlirBlock entry = entryBlock(op, 0);
  function->entry = function->isExposed ? ENTERED_BLINDLY : ENTERED_AS_PROMISED;
  if (!entry.ptr)
    return;
  for (int i = 0; i < mlirBlockGetNumArguments(entry); ++i) {
    MlirValue argument = mlirBlockGetArgument(entry, i);
    Bound bound = function->isExposed ? anyValueLike(argument) : argumentBound(interpreter, op, i);
    bound = mayBeRounded(interpreter->bounds, &bound, argument, narrowTypeFor(interpreter, op));
    writeValue(interpreter, argument, &bound);
    takeValue(interpreter, op, argument);
  }
  visitFunctionBody(interpreter, function);
  for (MlirBlock block = entry; block.ptr; block = mlirBlockGetNextInRegion(block)) {
    MlirOperation last = mlirBlockGetTerminator(block);
    if (roleOf(interpreter->graph, last) != ROLE_YIELD)
      continue;
    for (int i = 0; i < operandCount(last); ++i) {
      takeValue(interpreter, op, operandOf(last, i));
      // Its results go back to a caller that the analysis did not follow.
      if (function->isExposed)
        addFlow(interpreter, STEP_ESCAPE, op, operandOf(last, i), NO_VALUE);
    }
  }
}

static bool isFunction(const Interpreter *interpreter, const Symbol *symbol) {
  return roleOf(interpreter->graph, symbol->op) == ROLE_FUNCTION;
}

static void visitFunctions(Interpreter *interpreter) {
  Graph *graph = interpreter->graph;
  FOR_EACH (Symbol, symbol, &interpreter->symbols)
    if (isFunction(interpreter, symbol) && isPublic(infoOf(graph, symbol->op), symbol->op))
      enterFunction(interpreter, symbol);
  // A visit may expose a function that comes earlier.
  for (bool hasEntered = true; hasEntered && !graph->failed;) {
    hasEntered = false;
    FOR_EACH (Symbol, symbol, &interpreter->symbols) {
      bool isOwed = symbol->isExposed ? symbol->entry != ENTERED_BLINDLY
                                      : !symbol->isCalled && symbol->entry == NOT_ENTERED;
      if (isFunction(interpreter, symbol) && isOwed) {
        enterFunction(interpreter, symbol);
        hasEntered = true;
      }
    }
  }
}

static void startRound(Interpreter *interpreter) {
  ++interpreter->round;
  interpreter->variablesGrew = false;
  FOR_EACH (Symbol, symbol, &interpreter->symbols) {
    symbol->entry = NOT_ENTERED;
    symbol->isCalled = false;
    if (isFunction(interpreter, symbol))
      continue;
    if (interpreter->round == 1)
      initializeVariable(interpreter, symbol);
    else if (interpreter->round > MOST_ROUNDS)
      widenVariable(interpreter, symbol);
  }
}

void visitModule(Interpreter *interpreter) {
  findSymbols(interpreter);
  do {
    startRound(interpreter);
    visitRegionsBlindly(interpreter, interpreter->graph->module);
    visitFunctions(interpreter);
  } while (interpreter->variablesGrew && interpreter->round <= MOST_ROUNDS &&
           !interpreter->graph->failed);
}
