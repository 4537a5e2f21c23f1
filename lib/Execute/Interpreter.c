// Each call has a frame, which maps the function's values to tensors. `runOp` fetches an op's
// operands from the frame, evaluates the op as its action (Ops.h) says, and defines its results.
// Calls, ifs and loops run their regions by recursion:
//
//   runFunction -> runRegion -> runBlocks -> runOp -> evaluate -> runCall, runIf, ... -> runRegion
//
// A frame counts down each value's uses, and lets go of its tensor at the last one. A failing step
// leaves its reason in the interpreter's error; the diagnostic comes once, at the innermost op.
//
// Before the first run, a survey of the functions hands the JIT every op that it will have to run.
#include "Execute/Interpreter.h"

#include "Bridge/Bridge.h"
#include "Dialects/Dialect.h"
#include "Execute/Direct.h"
#include "Execute/Evaluation.h"
#include "Execute/TensorStore.h"
#include "IR/Regions.h"
#include "Numeric/Elements.h"
#include "Support/Checked.h"

// It keeps a recursive program from overflowing the stack.
enum { MAX_DEPTH = 1000 };

struct Interpreter {
  MlirOperation function;
  MlirSymbolTable symbols;
  Compute compute;
  Jit *jit;
  Map actionOfName; // by the address of an op's interned name
  Map verifiedOps;
  int64_t opCount;
  TensorStore variables; // by their symbolKey
  // Of the run in progress.
  Observer observer;
  TensorStore *frame;
  int depth;
  MlirOperation failedOp;
};

// Borrowed tensors.
typedef struct TensorSpan {
  const Tensor *items;
  size_t count;
} TensorSpan;

static bool runOp(Interpreter *in, MlirOperation op);

static Error *errorOf(Interpreter *in) { return &in->compute.error; }

static TensorSpan spanFrom(const TensorList *list, size_t first) {
  if (first >= list->count)
    return (TensorSpan){0};
  return (TensorSpan){.items = list->items + first, .count = list->count - first};
}

static TensorSpan spanOf(const TensorList *list) { return spanFrom(list, 0); }

static bool appendSpan(Interpreter *in, TensorList *list, TensorSpan span) {
  return tensorListShare(list, span.items, span.count, errorOf(in));
}

// Whether the first of the tensors is a condition that holds.
static bool startsWithTrue(const TensorList *list) {
  return list->count && tensorCount(&list->items[0]) > 0 &&
         tensorGetInteger(&list->items[0], 0) != 0;
}

static Action chooseAction(Interpreter *in, MlirOperation op) {
  enum { NOT_CACHED = -1 };
  const char *name = opName(op);
  int64_t cached = mapGet(&in->actionOfName, name, NOT_CACHED);
  if (cached == NOT_CACHED) {
    cached = actionOf(op);
    // Without memory, it is looked up again next time.
    (void)mapSet(&in->actionOfName, name, cached);
  }
  Action action = (Action)cached;
  // The JIT will say what is wrong with such an op.
  if (findDirectOp(action) && !hasDirectResult(op))
    return ACTION_COMPILE;
  return action;
}

// Values.

// Kernels trust their operands' types, so this is where a wrong shape must stop.
static bool define(Interpreter *in, MlirValue value, const Tensor *tensor) {
  MlirType type = mlirValueGetType(value);
  if (tensor->dtype != runtimeDType(type) || !shapeFitsType(&tensor->shape, type))
    return FAIL(errorOf(in), "a value of %s and shape %s does not fit %s", dtypeName(tensor->dtype),
                shapeText(&tensor->shape).text, typeText(type).text);
  int64_t uses = 0;
  FOR_EACH_USE (use, value)
    ++uses;
  return tensorStorePut(in->frame, value.ptr, tensor, uses, errorOf(in));
}

// Appends the value's tensor. A use in another block may come again, so only those in the value's
// own block count down.
static bool fetch(Interpreter *in, MlirValue value, MlirOperation user, TensorList *tensors) {
  StoredTensor *stored = tensorStoreFind(in->frame, value.ptr);
  if (!stored || !stored->tensor.dtype)
    return FAIL(errorOf(in), "an operand has no value yet");
  if (!tensorListShare(tensors, &stored->tensor, 1, errorOf(in)))
    return false;
  if (definingBlock(value).ptr == mlirOperationGetBlock(user).ptr)
    storedTensorCountUse(stored);
  return true;
}

static bool fetchOperands(Interpreter *in, MlirOperation op, TensorList *operands) {
  for (int i = 0; i < operandCount(op); ++i)
    if (!fetch(in, operandOf(op, i), op, operands))
      return false;
  return true;
}

// Blocks and regions.

static bool enterBlock(Interpreter *in, MlirBlock block, TensorSpan arguments) {
  for (size_t i = 0; i < (size_t)mlirBlockGetNumArguments(block); ++i) {
    if (i >= arguments.count)
      return FAIL(errorOf(in), "a block has more arguments than it is given");
    if (!define(in, mlirBlockGetArgument(block, (intptr_t)i), &arguments.items[i]))
      return false;
  }
  return true;
}

// Picks the `next` block, and defines its arguments.
static bool takeBranch(Interpreter *in, MlirOperation op, const TensorList *operands,
                       MlirBlock *next) {
  MlirBlock first = mlirOperationGetSuccessor(op, 0);
  switch (chooseAction(in, op)) {
  case ACTION_BRANCH: *next = first; return enterBlock(in, *next, spanOf(operands));
  case ACTION_CONDITIONAL_BRANCH: {
    // The operands are the condition, the first block's arguments, and the second's.
    size_t skipped = 1;
    *next = first;
    if (!startsWithTrue(operands)) {
      skipped += (size_t)mlirBlockGetNumArguments(first);
      *next = mlirOperationGetSuccessor(op, 1);
    }
    return enterBlock(in, *next, spanFrom(operands, skipped));
  }
  default: in->failedOp = op; return FAIL(errorOf(in), "the runner does not know this branch");
  }
}

// Null if the block has none.
static MlirOperation findTerminator(MlirBlock block) {
  MlirOperation known = mlirBlockGetTerminator(block);
  if (known.ptr)
    return known;
  MlirOperation last = terminatorOf(block);
  return isForeignTerminator(last) ? last : NO_OP;
}

// Runs from `block` to a terminator that leaves the region, whose operands fill `yielded`.
static bool runBlocks(Interpreter *in, MlirBlock block, TensorList *yielded) {
  for (;;) {
    MlirOperation terminator = findTerminator(block);
    for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr != terminator.ptr;
         op = mlirOperationGetNextInBlock(op))
      if (!runOp(in, op))
        return false;
    if (!terminator.ptr)
      return FAIL(errorOf(in), "a block does not end with a return");
    if (!fetchOperands(in, terminator, yielded))
      return false;
    if (!mlirOperationGetNumSuccessors(terminator))
      return true;
    if (!takeBranch(in, terminator, yielded, &block))
      return false;
    tensorListFree(yielded);
  }
}

// Replaces `yielded`, which may own the arguments. A region without a block yields nothing.
static bool runRegion(Interpreter *in, MlirOperation op, int region, TensorSpan arguments,
                      TensorList *yielded) {
  if (in->depth == MAX_DEPTH)
    return FAIL(errorOf(in), "calls and regions nest more than %d deep", MAX_DEPTH);
  MlirBlock block = entryBlock(op, region);
  if (block.ptr && !enterBlock(in, block, arguments))
    return false;
  tensorListFree(yielded);
  if (!block.ptr)
    return true;
  ++in->depth;
  bool ok = runBlocks(in, block, yielded);
  --in->depth;
  return ok;
}

static bool runFunction(Interpreter *in, MlirOperation function, const TensorList *arguments,
                        TensorList *results) {
  TensorStore frame = {0};
  TensorStore *callerFrame = in->frame;
  in->frame = &frame;
  bool ok = runRegion(in, function, 0, spanOf(arguments), results);
  in->frame = callerFrame;
  tensorStoreFree(&frame);
  return ok;
}

// Control flow. Each of these fills `results`, which starts empty.

// Null if there is no such function.
static MlirOperation calleeOf(Interpreter *in, MlirOperation call) {
  MlirAttribute name = targetNameAttr(call);
  if (!name.ptr || !mlirAttributeIsAFlatSymbolRef(name))
    return NO_OP;
  MlirOperation callee = mlirSymbolTableLookup(in->symbols, mlirFlatSymbolRefAttrGetValue(name));
  return isFunctionOp(callee) ? callee : NO_OP;
}

static bool runCall(Interpreter *in, MlirOperation op, const TensorList *operands,
                    TensorList *results) {
  MlirOperation callee = calleeOf(in, op);
  if (!callee.ptr || !entryBlock(callee, 0).ptr)
    return FAIL(errorOf(in), "the function that it calls has no body");
  MlirBlock body = entryBlock(callee, 0);
  if (mlirBlockGetNumArguments(body) != operandCount(op))
    return FAIL(errorOf(in), "the function that it calls takes another number of values");
  for (int i = 0; in->observer.sawPassing && i < operandCount(op); ++i)
    in->observer.sawPassing(in->observer.argument, operandOf(op, i), mlirBlockGetArgument(body, i));
  return runFunction(in, callee, operands, results);
}

static bool runSwitch(Interpreter *in, MlirOperation op, const TensorList *operands,
                      TensorList *results) {
  int64_t last = mlirOperationGetNumRegions(op) - 1;
  int64_t chosen = tensorGetInteger(operands->items, 0);
  int64_t region = chosen < 0 || chosen > last ? last : chosen;
  return runRegion(in, op, (int)region, (TensorSpan){0}, results);
}

static bool runIf(Interpreter *in, MlirOperation op, const TensorList *operands,
                  TensorList *results) {
  enum { THEN_REGION, ELSE_REGION };
  int region = startsWithTrue(operands) ? THEN_REGION : ELSE_REGION;
  return runRegion(in, op, region, spanFrom(operands, 1), results);
}

// Runs a while loop's first region, which yields a condition. In a two-phase loop, what it yields
// after that replaces the carried values.
static bool testWhile(Interpreter *in, MlirOperation op, Action action, TensorList *carried,
                      bool *goesOn) {
  TensorList yielded = {0};
  bool ok = runRegion(in, op, 0, spanOf(carried), &yielded);
  if (ok && action == ACTION_TWO_PHASE_WHILE) {
    tensorListFree(carried);
    ok = appendSpan(in, carried, spanFrom(&yielded, 1));
  }
  *goesOn = startsWithTrue(&yielded);
  tensorListFree(&yielded);
  return ok;
}

static bool runWhile(Interpreter *in, MlirOperation op, Action action, const TensorList *operands,
                     TensorList *results) {
  enum { BODY_REGION = 1 };
  if (!appendSpan(in, results, spanOf(operands)))
    return false;
  for (;;) {
    bool goesOn;
    if (!testWhile(in, op, action, results, &goesOn))
      return false;
    if (!goesOn)
      return true;
    if (!runRegion(in, op, BODY_REGION, spanOf(results), results))
      return false;
  }
}

static bool pushInteger(Interpreter *in, TensorList *list, DType dtype, int64_t value) {
  Tensor scalar;
  if (!tensorAllocate(&scalar, dtype, &(Shape){0}, false, errorOf(in)))
    return false;
  storeIntegers(dtype, scalar.data, &value, 1);
  return tensorListPush(list, scalar, errorOf(in));
}

// The body takes the counter and then the carried values, which it replaces.
static bool runIteration(Interpreter *in, MlirOperation op, DType counterDType, int64_t counter,
                         TensorList *carried) {
  TensorList arguments = {0};
  bool ok = pushInteger(in, &arguments, counterDType, counter);
  if (ok)
    ok = appendSpan(in, &arguments, spanOf(carried));
  if (ok)
    ok = runRegion(in, op, 0, spanOf(&arguments), carried);
  tensorListFree(&arguments);
  return ok;
}

static bool runFor(Interpreter *in, MlirOperation op, const TensorList *operands,
                   TensorList *results) {
  enum { LOWER_BOUND, UPPER_BOUND, STEP, FIRST_CARRIED };
  int64_t counter = tensorGetInteger(&operands->items[LOWER_BOUND], 0);
  int64_t end = tensorGetInteger(&operands->items[UPPER_BOUND], 0);
  int64_t step = tensorGetInteger(&operands->items[STEP], 0);
  if (step <= 0)
    return FAIL(errorOf(in), "its step is not positive");
  if (loopHasUnsignedBounds(op) && (counter < 0 || end < 0))
    return FAIL(errorOf(in), "its unsigned bounds are too large");
  if (!appendSpan(in, results, spanFrom(operands, FIRST_CARRIED)))
    return false;
  while (counter < end) {
    if (!runIteration(in, op, operands->items[LOWER_BOUND].dtype, counter, results))
      return false;
    if (!checkedAdd(counter, step, &counter))
      break;
  }
  return true;
}

static bool runAssert(Interpreter *in, MlirOperation op, const TensorList *operands) {
  if (!startsWithTrue(operands))
    return FAIL(errorOf(in), "%s", assertionMessage(op));
  return true;
}

// Variables.

static const void *variableKey(MlirOperation op) { return symbolKey(targetNameAttr(op)); }

static bool writeVariable(Interpreter *in, MlirOperation op, const Tensor *tensor) {
  // Reads are not counted, so one use keeps it for good.
  return tensorStorePut(&in->variables, variableKey(op), tensor, 1, errorOf(in));
}

// A declaration in a function takes effect only the first time.
static bool declareVariable(Interpreter *in, MlirOperation op) {
  MlirAttribute initial = variableInitialValue(op);
  if (!initial.ptr || tensorStoreFind(&in->variables, variableKey(op)))
    return true;
  Tensor tensor;
  if (!readConstantAs(initial, variableElementType(op), &tensor, errorOf(in)))
    return false;
  bool ok = writeVariable(in, op, &tensor);
  tensorRelease(&tensor);
  return ok;
}

static bool readVariable(Interpreter *in, MlirOperation op, TensorList *results) {
  const char *name = variableKey(op);
  const StoredTensor *stored = tensorStoreFind(&in->variables, name);
  if (!stored)
    return FAIL(errorOf(in), "variable '%s' has no initial value, and has not been written",
                name ? name : "");
  return tensorListShare(results, &stored->tensor, 1, errorOf(in));
}

// Single ops.

static bool runDirectly(Interpreter *in, DirectOp *run, MlirOperation op,
                        const TensorList *operands, TensorList *results) {
  Tensor result;
  if (!run(&in->compute, op, operands->items, &result))
    return false;
  return tensorListPush(results, result, errorOf(in));
}

// Appends the inputs of `site`'s kernel from `first` on, which `user`'s regions take from outside.
static bool fetchCaptures(Interpreter *in, MlirOperation site, size_t first, MlirOperation user,
                          TensorList *tensors) {
  const ValueList *needed = jitInputs(in->jit, site);
  if (!needed)
    return false;
  for (size_t i = first; i < needed->count; ++i)
    if (!fetch(in, needed->items[i], user, tensors))
      return false;
  return true;
}

// `inputs` holds the operands, and gains the captures.
// MLIR's lowering takes the first operand's other sizes for those of all.
static bool checkConcatenation(Interpreter *in, MlirOperation op, const TensorList *inputs) {
  const OpInfo *info = findOpKind(opName(op)).info;
  if (info->role != ROLE_CONCAT)
    return true;
  const Shape *first = &inputs->items[0].shape;
  int axis = normalizeAxis(integerOr(op, info->attr, 0), first->rank);
  FOR_EACH (const Tensor, input, inputs) {
    Shape shape = input->shape;
    if (axis >= 0)
      shape.dims[axis] = first->dims[axis];
    if (!shapeEqual(&shape, first))
      return FAIL(errorOf(in), "shapes %s and %s cannot be joined along axis %d",
                  shapeText(first).text, shapeText(&input->shape).text, axis);
  }
  return true;
}

static bool runKernel(Interpreter *in, MlirOperation op, TensorList *inputs, TensorList *results) {
  return checkConcatenation(in, op, inputs) && fetchCaptures(in, op, inputs->count, op, inputs) &&
         jitRun(in->jit, op, inputs->items, results);
}

// The terminator that stands for the kernel of an evaluated op's region. Null if there is none.
static MlirOperation findRegionSite(MlirOperation op) {
  MlirBlock body = entryBlock(op, 0);
  if (!findEvaluator(op)->callsRegion || !body.ptr || mlirBlockGetNextInRegion(body).ptr)
    return NO_OP;
  MlirOperation last = terminatorOf(body);
  return isForeignTerminator(last) ? last : NO_OP;
}

static bool prepareRegion(Interpreter *in, MlirOperation op, TensorList *captures) {
  MlirOperation site = findRegionSite(op);
  if (!site.ptr)
    return FAIL(errorOf(in), "it must have a region of one block that ends with a return");
  size_t arguments = (size_t)mlirBlockGetNumArguments(entryBlock(op, 0));
  return fetchCaptures(in, site, arguments, op, captures);
}

static bool runEvaluator(Interpreter *in, MlirOperation op, const TensorList *operands,
                         TensorList *results) {
  const Evaluator *evaluator = findEvaluator(op);
  if (evaluator->operands != ANY_NUMBER && evaluator->operands != operandCount(op))
    return FAIL(errorOf(in), "it must have %d operands", evaluator->operands);
  if (!checkResultTypes(op, errorOf(in)))
    return false;
  Evaluation evaluation = {.compute = &in->compute,
                           .jit = in->jit,
                           .op = op,
                           .operands = operands->items,
                           .results = results};
  bool ok = !evaluator->callsRegion || prepareRegion(in, op, &evaluation.captures);
  if (ok)
    ok = evaluator->evaluate(&evaluation);
  tensorListFree(&evaluation.captures);
  return ok;
}

static bool verifyOnce(Interpreter *in, MlirOperation op) {
  if (mapGet(&in->verifiedOps, op.ptr, false))
    return true;
  if (!verifyByTable(op, errorOf(in)))
    return false;
  // Without memory, it is verified again next time.
  (void)mapSet(&in->verifiedOps, op.ptr, true);
  return true;
}

static bool evaluate(Interpreter *in, MlirOperation op, TensorList *operands, TensorList *results) {
  Action action = chooseAction(in, op);
  // Whoever lowers a kernel verifies it.
  if (action != ACTION_COMPILE && !verifyOnce(in, op))
    return false;
  DirectOp *direct = findDirectOp(action);
  if (direct)
    return runDirectly(in, direct, op, operands, results);
  switch (action) {
  case ACTION_CALL: return runCall(in, op, operands, results);
  case ACTION_IF: return runIf(in, op, operands, results);
  case ACTION_SWITCH: return runSwitch(in, op, operands, results);
  case ACTION_EVALUATE: return runEvaluator(in, op, operands, results);
  case ACTION_RUN_REGION: return runRegion(in, op, 0, spanOf(operands), results);
  case ACTION_WHILE:
  case ACTION_TWO_PHASE_WHILE: return runWhile(in, op, action, operands, results);
  case ACTION_FOR: return runFor(in, op, operands, results);
  case ACTION_ASSERT: return runAssert(in, op, operands);
  case ACTION_DECLARE_VARIABLE: return declareVariable(in, op);
  case ACTION_READ_VARIABLE: return readVariable(in, op, results);
  case ACTION_WRITE_VARIABLE: return writeVariable(in, op, operands->items);
  case ACTION_PROBE: return true;
  default: return runKernel(in, op, operands, results);
  }
}

static bool defineResults(Interpreter *in, MlirOperation op, const TensorList *results) {
  if (results->count != (size_t)resultCount(op))
    return FAIL(errorOf(in), "its region yields the wrong number of values");
  for (size_t i = 0; i < results->count; ++i)
    if (!define(in, mlirOperationGetResult(op, (intptr_t)i), &results->items[i]))
      return false;
  return true;
}

static bool runOp(Interpreter *in, MlirOperation op) {
  TensorList operands = {0};
  TensorList results = {0};
  bool ok = fetchOperands(in, op, &operands);
  if (ok)
    ok = evaluate(in, op, &operands, &results);
  if (ok)
    ok = defineResults(in, op, &results);
  if (ok && in->observer.sawOp)
    in->observer.sawOp(in->observer.argument, op, operands.items, results.items);
  if (!ok && !in->failedOp.ptr)
    in->failedOp = op;
  tensorListFree(&operands);
  tensorListFree(&results);
  return ok;
}

// The survey of the entry function and of those that it calls.

typedef struct Survey {
  Interpreter *in;
  OpList functions;
  Map seen;
} Survey;

// Whatever is missed for lack of memory is compiled when it runs.
static void surveyLater(Survey *survey, MlirOperation function) {
  if (!function.ptr || mapGet(&survey->seen, function.ptr, false))
    return;
  if (mapSet(&survey->seen, function.ptr, true))
    (void)VECTOR_PUSH(&survey->functions, function);
}

static bool isTerminator(MlirOperation op) {
  return mlirBlockGetTerminator(mlirOperationGetBlock(op)).ptr == op.ptr || isForeignTerminator(op);
}

static MlirWalkResult surveyOp(MlirOperation op, void *opaque) {
  Survey *survey = opaque;
  if (isFunctionOp(op) || isTerminator(op))
    return MlirWalkResultAdvance;
  ++survey->in->opCount;
  Action action = chooseAction(survey->in, op);
  if (action == ACTION_CALL)
    surveyLater(survey, calleeOf(survey->in, op));
  if (action != ACTION_COMPILE && action != ACTION_EVALUATE)
    return MlirWalkResultAdvance;
  MlirOperation site = action == ACTION_COMPILE ? op : findRegionSite(op);
  if (site.ptr)
    jitAnnounce(survey->in->jit, site);
  // A kernel includes its op's regions.
  return MlirWalkResultSkip;
}

static void compileAhead(Interpreter *in) {
  Survey survey = {.in = in};
  surveyLater(&survey, in->function);
  for (size_t i = 0; i < survey.functions.count; ++i)
    mlirOperationWalk(survey.functions.items[i], surveyOp, &survey, MlirWalkPreOrder);
  jitCompileAnnounced(in->jit);
  VECTOR_FREE(&survey.functions);
  mapFree(&survey.seen);
}

// The interface.

// False, like FAIL.
static bool reportFailure(Interpreter *in, MlirOperation op) {
  emitError(mlirOperationGetLocation(op), "cannot run '%s': %s", opName(op), errorOf(in)->message);
  return false;
}

static bool declareGlobalVariables(Interpreter *in) {
  MlirBlock module = mlirOperationGetBlock(in->function);
  for (MlirOperation op = mlirBlockGetFirstOperation(module); op.ptr;
       op = mlirOperationGetNextInBlock(op)) {
    if (chooseAction(in, op) != ACTION_DECLARE_VARIABLE)
      continue;
    if (!declareVariable(in, op))
      return reportFailure(in, op);
  }
  return true;
}

// Null if memory ran out.
static Interpreter *allocateInterpreter(KernelCache *kernels, MlirOperation function) {
  MlirContext context = mlirOperationGetContext(function);
  Interpreter *in = malloc(sizeof *in);
  if (!in)
    return NULL;
  *in = (Interpreter){
      .function = function,
      .symbols = mlirSymbolTableCreate(mlirOperationGetParentOperation(function)),
      .compute = {.pool = bridgeThreadPool(context)},
  };
  in->jit = jitCreate(kernels, &in->compute);
  if (!in->jit) {
    interpreterDestroy(in);
    return NULL;
  }
  return in;
}

Interpreter *interpreterCreate(KernelCache *kernels, MlirOperation function) {
  Interpreter *in = allocateInterpreter(kernels, function);
  if (!in) {
    emitError(mlirOperationGetLocation(function), "out of memory");
    return NULL;
  }
  if (!declareGlobalVariables(in)) {
    interpreterDestroy(in);
    return NULL;
  }
  compileAhead(in);
  return in;
}

void interpreterDestroy(Interpreter *interpreter) {
  if (!interpreter)
    return;
  jitDestroy(interpreter->jit);
  tensorStoreFree(&interpreter->variables);
  mapFree(&interpreter->actionOfName);
  mapFree(&interpreter->verifiedOps);
  mlirSymbolTableDestroy(interpreter->symbols);
  free(interpreter);
}

int64_t interpreterOpCount(const Interpreter *interpreter) { return interpreter->opCount; }

bool interpreterRun(Interpreter *interpreter, const TensorList *arguments, Observer observer,
                    TensorList *results) {
  interpreter->observer = observer;
  interpreter->failedOp = NO_OP;
  if (runFunction(interpreter, interpreter->function, arguments, results))
    return true;
  MlirOperation culprit = interpreter->failedOp.ptr ? interpreter->failedOp : interpreter->function;
  return reportFailure(interpreter, culprit);
}
