#include "Runner/Interpreter.h"

#include "Bridge/Bridge.h"
#include "Numeric/Elements.h"
#include "Runner/Direct.h"
#include "Runner/Jit.h"
#include "Support/Checked.h"
#include "Support/Map.h"

enum { MAX_DEPTH = 1000, NONE = -1 };

typedef struct Slot {
  Tensor tensor;
  int64_t usesLeft;
} Slot;

// Tensors by key: the values of one call, or the module's variables.
typedef struct Store {
  Map indices;
  VECTOR(Slot) slots;
} Store;

struct Interpreter {
  MlirOperation function;
  MlirSymbolTable symbols;
  Compute compute;
  Jit *jit;
  int64_t opCount;
  Store variables;
  // Of the run in progress.
  Observer observer;
  Store *frame;
  int depth;
  MlirOperation failedOp;
};

// Fills `results`, which starts empty.
typedef bool ControlOp(Interpreter *in, MlirOperation op, const TensorList *operands,
                       TensorList *results);

static bool runOp(Interpreter *in, MlirOperation op);

static Error *errorOf(Interpreter *in) { return &in->compute.error; }

static Slot *findSlot(const Store *store, const void *key) {
  int64_t index = mapGet(&store->indices, key, NONE);
  return index == NONE ? NULL : &store->slots.items[index];
}

static bool storeShare(Store *store, const void *key, const Tensor *tensor, int64_t uses,
                       Error *error) {
  if (!findSlot(store, key) && !(VECTOR_PUSH(&store->slots, (Slot){.tensor = {0}}) &&
                                 mapSet(&store->indices, key, (int64_t)store->slots.count - 1)))
    return outOfMemory(error);
  Slot *slot = findSlot(store, key);
  tensorRelease(&slot->tensor);
  *slot = (Slot){uses ? tensorShare(tensor) : (Tensor){0}, uses};
  return true;
}

static void storeFree(Store *store) {
  FOR_EACH (Slot, slot, &store->slots)
    tensorRelease(&slot->tensor);
  VECTOR_FREE(&store->slots);
  mapFree(&store->indices);
}

// Kernels trust their operands' types, so this is where a wrong shape must stop.
static bool define(Interpreter *in, MlirValue value, const Tensor *tensor) {
  MlirType type = mlirValueGetType(value);
  if (tensor->dtype != runtimeDType(type) || !shapeFitsType(&tensor->shape, type))
    return FAIL(errorOf(in), "a value of %s and shape %s does not fit %s", dtypeName(tensor->dtype),
                shapeText(&tensor->shape).text, typeText(type).text);
  int64_t uses = 0;
  FOR_EACH_USE (use, value)
    ++uses;
  return storeShare(in->frame, value.ptr, tensor, uses, errorOf(in));
}

static MlirBlock blockOf(MlirValue value) {
  return mlirValueIsAOpResult(value) ? mlirOperationGetBlock(mlirOpResultGetOwner(value))
                                     : mlirBlockArgumentGetOwner(value);
}

// A use in another block may come again, so only those in the value's own block count down.
static bool fetch(Interpreter *in, MlirValue value, MlirOperation user, TensorList *tensors) {
  Slot *slot = findSlot(in->frame, value.ptr);
  if (!slot || !slot->tensor.dtype)
    return FAIL(errorOf(in), "an operand has no value yet");
  if (!tensorListShare(tensors, &slot->tensor, 1, errorOf(in)))
    return false;
  if (blockOf(value).ptr == mlirOperationGetBlock(user).ptr && --slot->usesLeft == 0)
    tensorRelease(&slot->tensor);
  return true;
}

static bool fetchOperands(Interpreter *in, MlirOperation op, TensorList *operands) {
  for (int i = 0; i < operandCount(op); ++i)
    if (!fetch(in, operandOf(op, i), op, operands))
      return false;
  return true;
}

// The tensors from `first` on, borrowed.
static TensorList tail(const TensorList *list, size_t first) {
  return first < list->count ? (TensorList){list->items + first, list->count - first}
                             : (TensorList){0};
}

static bool isTrue(const Tensor *condition) {
  return tensorCount(condition) > 0 && tensorGetInteger(condition, 0) != 0;
}

static bool enterBlock(Interpreter *in, MlirBlock block, TensorList arguments) {
  for (size_t i = 0; i < (size_t)mlirBlockGetNumArguments(block); ++i) {
    if (i >= arguments.count)
      return FAIL(errorOf(in), "a block has more arguments than it is given");
    if (!define(in, mlirBlockGetArgument(block, (intptr_t)i), &arguments.items[i]))
      return false;
  }
  return true;
}

static bool branch(Interpreter *in, MlirOperation op, const TensorList *operands, MlirBlock *next) {
  *next = mlirOperationGetSuccessor(op, 0);
  size_t first = 0;
  if (opIs(op, "cf.cond_br")) {
    first = 1;
    if (operands->count && !isTrue(operands->items)) {
      first += (size_t)mlirBlockGetNumArguments(*next);
      *next = mlirOperationGetSuccessor(op, 1);
    }
  } else if (!opIs(op, "cf.br")) {
    in->failedOp = op;
    return FAIL(errorOf(in), "the runner does not know this branch");
  }
  return enterBlock(in, *next, tail(operands, first));
}

static bool runBlocks(Interpreter *in, MlirBlock block, TensorList *yielded) {
  for (;;) {
    MlirOperation terminator = mlirBlockGetTerminator(block);
    for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr != terminator.ptr;
         op = mlirOperationGetNextInBlock(op))
      if (!runOp(in, op))
        return false;
    if (!terminator.ptr)
      return true;
    if (!fetchOperands(in, terminator, yielded))
      return false;
    if (!mlirOperationGetNumSuccessors(terminator))
      return true;
    if (!branch(in, terminator, yielded, &block))
      return false;
    tensorListFree(yielded);
  }
}

// Replaces `yielded`, which may own the arguments.
static bool runRegion(Interpreter *in, MlirOperation op, int region, TensorList arguments,
                      TensorList *yielded) {
  MlirBlock block = entryBlock(op, region);
  if (in->depth == MAX_DEPTH)
    return FAIL(errorOf(in), "calls and regions nest more than %d deep", MAX_DEPTH);
  bool ok = !block.ptr || enterBlock(in, block, arguments);
  tensorListFree(yielded);
  ++in->depth;
  ok = ok && (!block.ptr || runBlocks(in, block, yielded));
  --in->depth;
  return ok;
}

static bool runFunction(Interpreter *in, MlirOperation function, const TensorList *arguments,
                        TensorList *results) {
  Store frame = {0};
  Store *caller = in->frame;
  in->frame = &frame;
  bool ok = runRegion(in, function, 0, *arguments, results);
  in->frame = caller;
  storeFree(&frame);
  return ok;
}

static MlirOperation calleeOf(Interpreter *in, MlirOperation call) {
  return mlirSymbolTableLookup(in->symbols, mlirFlatSymbolRefAttrGetValue(getAttr(call, "callee")));
}

static bool runCall(Interpreter *in, MlirOperation op, const TensorList *operands,
                    TensorList *results) {
  MlirOperation callee = calleeOf(in, op);
  if (!callee.ptr || !entryBlock(callee, 0).ptr)
    return FAIL(errorOf(in), "the function that it calls has no body");
  return runFunction(in, callee, operands, results);
}

static bool runIf(Interpreter *in, MlirOperation op, const TensorList *operands,
                  TensorList *results) {
  return runRegion(in, op, !isTrue(operands->items), tail(operands, 1), results);
}

static bool runBody(Interpreter *in, MlirOperation op, const TensorList *operands,
                    TensorList *results) {
  return runRegion(in, op, 0, *operands, results);
}

// The first region yields a condition. In scf.while it also yields the values that go on.
static bool runWhile(Interpreter *in, MlirOperation op, const TensorList *operands,
                     TensorList *results) {
  TensorList verdict = {0};
  bool ok = tensorListShare(results, operands->items, operands->count, errorOf(in));
  while (ok && (ok = runRegion(in, op, 0, *results, &verdict))) {
    if (opIs(op, "scf.while")) {
      TensorList forwarded = tail(&verdict, 1);
      tensorListFree(results);
      ok = tensorListShare(results, forwarded.items, forwarded.count, errorOf(in));
    }
    if (!verdict.count || !isTrue(verdict.items))
      break;
    ok = ok && runRegion(in, op, 1, *results, results);
  }
  tensorListFree(&verdict);
  return ok;
}

static bool runIteration(Interpreter *in, MlirOperation op, DType dtype, int64_t index,
                         TensorList *carried) {
  TensorList arguments = {0};
  Tensor counter;
  if (!tensorAllocate(&counter, dtype, &(Shape){0}, false, errorOf(in)))
    return false;
  storeIntegers(dtype, counter.data, &index, 1);
  bool ok = tensorListPush(&arguments, counter, errorOf(in)) &&
            tensorListShare(&arguments, carried->items, carried->count, errorOf(in)) &&
            runRegion(in, op, 0, arguments, carried);
  tensorListFree(&arguments);
  return ok;
}

static bool runFor(Interpreter *in, MlirOperation op, const TensorList *operands,
                   TensorList *results) {
  int64_t index = tensorGetInteger(&operands->items[0], 0);
  int64_t end = tensorGetInteger(&operands->items[1], 0);
  int64_t step = tensorGetInteger(&operands->items[2], 0);
  if (step <= 0)
    return FAIL(errorOf(in), "its step is not positive");
  if (hasAttr(op, "unsignedCmp") && (index < 0 || end < 0))
    return FAIL(errorOf(in), "its unsigned bounds are too large");
  TensorList initial = tail(operands, 3);
  bool ok = tensorListShare(results, initial.items, initial.count, errorOf(in));
  while (ok && index < end) {
    ok = runIteration(in, op, operands->items->dtype, index, results);
    if (!checkedAdd(index, step, &index))
      break;
  }
  return ok;
}

static bool runAssert(Interpreter *in, MlirOperation op, const TensorList *operands,
                      TensorList *results) {
  (void)results;
  return isTrue(operands->items) || FAIL(errorOf(in), "%s", stringOr(op, "msg", ""));
}

static bool runNothing(Interpreter *in, MlirOperation op, const TensorList *operands,
                       TensorList *results) {
  (void)in, (void)op, (void)operands, (void)results;
  return true;
}

// A declaration in a function takes effect only the first time.
static bool declareVariable(Interpreter *in, MlirOperation op, const TensorList *operands,
                            TensorList *results) {
  (void)operands, (void)results;
  const void *name = getAttr(op, "sym_name").ptr;
  MlirAttribute initial = getAttr(op, "initial_value");
  if (!initial.ptr || findSlot(&in->variables, name))
    return true;
  Tensor tensor;
  if (!readConstantAs(initial, mlirTypeAttrGetValue(getAttr(op, "type")), &tensor, errorOf(in)))
    return false;
  bool ok = storeShare(&in->variables, name, &tensor, 1, errorOf(in));
  tensorRelease(&tensor);
  return ok;
}

static bool readVariable(Interpreter *in, MlirOperation op, const TensorList *operands,
                         TensorList *results) {
  (void)operands;
  const Slot *slot = findSlot(&in->variables, getAttr(op, "name").ptr);
  if (!slot)
    return FAIL(errorOf(in), "variable '%s' has no initial value, and has not been written",
                stringOr(op, "name", ""));
  return tensorListShare(results, &slot->tensor, 1, errorOf(in));
}

static bool writeVariable(Interpreter *in, MlirOperation op, const TensorList *operands,
                          TensorList *results) {
  (void)results;
  return storeShare(&in->variables, getAttr(op, "name").ptr, operands->items, 1, errorOf(in));
}

static ControlOp *findControlOp(MlirOperation op) {
  static const struct {
    const char *name;
    ControlOp *run;
  } OPS[] = {{"func.call", runCall},
             {"tosa.cond_if", runIf},
             {"tosa.while_loop", runWhile},
             {"tosa.variable", declareVariable},
             {"tosa.variable_read", readVariable},
             {"tosa.variable_write", writeVariable},
             {"scf.if", runIf},
             {"scf.while", runWhile},
             {"scf.for", runFor},
             {"scf.execute_region", runBody},
             {"cf.assert", runAssert},
             {PROBE_OP, runNothing}};
  for (size_t i = 0; i < COUNT_OF(OPS); ++i)
    if (opIs(op, OPS[i].name))
      return OPS[i].run;
  return NULL;
}

static bool runDirectly(Interpreter *in, DirectOp *run, MlirOperation op, const Tensor *operands,
                        TensorList *results) {
  Tensor result;
  return run(&in->compute, op, operands, &result) && tensorListPush(results, result, errorOf(in));
}

static bool runKernel(Interpreter *in, MlirOperation op, TensorList *tensors, TensorList *results) {
  const ValueList *inputs = jitInputs(in->jit, op);
  if (!inputs)
    return false;
  for (size_t i = tensors->count; i < inputs->count; ++i)
    if (!fetch(in, inputs->items[i], op, tensors))
      return false;
  return jitRun(in->jit, op, tensors->items, results);
}

static bool evaluate(Interpreter *in, MlirOperation op, TensorList *operands, TensorList *results) {
  ControlOp *control = findControlOp(op);
  if (control)
    return control(in, op, operands, results);
  DirectOp *direct = findDirectOp(op);
  return direct ? runDirectly(in, direct, op, operands->items, results)
                : runKernel(in, op, operands, results);
}

static bool runOp(Interpreter *in, MlirOperation op) {
  TensorList operands = {0};
  TensorList results = {0};
  bool ok = fetchOperands(in, op, &operands) && evaluate(in, op, &operands, &results) &&
            (results.count == (size_t)resultCount(op) ||
             FAIL(errorOf(in), "its region yields the wrong number of values"));
  for (size_t i = 0; ok && i < results.count; ++i)
    ok = define(in, mlirOperationGetResult(op, (intptr_t)i), &results.items[i]);
  if (ok && in->observer.sawOp)
    in->observer.sawOp(in->observer.argument, op, operands.items, results.items);
  if (!ok && !in->failedOp.ptr)
    in->failedOp = op;
  tensorListFree(&operands);
  tensorListFree(&results);
  return ok;
}

// Walks the entry function and those that it calls.
typedef struct Survey {
  Interpreter *in;
  OpList functions;
  Map seen;
} Survey;

// Whatever is missed for lack of memory is compiled when it runs.
static void surveyLater(Survey *survey, MlirOperation function) {
  if (function.ptr && !mapGet(&survey->seen, function.ptr, 0) &&
      mapSet(&survey->seen, function.ptr, 1))
    (void)VECTOR_PUSH(&survey->functions, function);
}

static MlirWalkResult surveyOp(MlirOperation op, void *opaque) {
  Survey *survey = opaque;
  if (opIs(op, "func.func") || mlirBlockGetTerminator(mlirOperationGetBlock(op)).ptr == op.ptr)
    return MlirWalkResultAdvance;
  ++survey->in->opCount;
  if (opIs(op, "func.call"))
    surveyLater(survey, calleeOf(survey->in, op));
  if (findControlOp(op) || findDirectOp(op))
    return MlirWalkResultAdvance;
  jitAnnounce(survey->in->jit, op);
  return MlirWalkResultSkip;
}

static void compileAhead(Interpreter *in) {
  Survey survey = {in};
  surveyLater(&survey, in->function);
  for (size_t i = 0; i < survey.functions.count; ++i)
    mlirOperationWalk(survey.functions.items[i], surveyOp, &survey, MlirWalkPreOrder);
  jitCompileAnnounced(in->jit);
  VECTOR_FREE(&survey.functions);
  mapFree(&survey.seen);
}

static bool reportFailure(Interpreter *in, MlirOperation op) {
  emitError(mlirOperationGetLocation(op), "cannot run '%s': %s", opName(op), errorOf(in)->message);
  return false;
}

static bool declareGlobals(Interpreter *in) {
  for (MlirOperation op = mlirBlockGetFirstOperation(mlirOperationGetBlock(in->function)); op.ptr;
       op = mlirOperationGetNextInBlock(op))
    if (opIs(op, "tosa.variable") && !declareVariable(in, op, NULL, NULL))
      return reportFailure(in, op);
  return true;
}

Interpreter *interpreterCreate(MlirOperation function) {
  MlirContext context = mlirOperationGetContext(function);
  Interpreter *in = malloc(sizeof *in);
  if (in) {
    *in = (Interpreter){function, mlirSymbolTableCreate(mlirOperationGetParentOperation(function)),
                        .compute.pool = bridgeThreadPool(context)};
    in->jit = jitCreate(context, &in->compute);
  }
  if (!in || !in->jit) {
    emitError(mlirOperationGetLocation(function), "out of memory");
  } else if (declareGlobals(in)) {
    compileAhead(in);
    return in;
  }
  interpreterDestroy(in);
  return NULL;
}

void interpreterDestroy(Interpreter *interpreter) {
  if (!interpreter)
    return;
  jitDestroy(interpreter->jit);
  storeFree(&interpreter->variables);
  mlirSymbolTableDestroy(interpreter->symbols);
  free(interpreter);
}

int64_t interpreterOpCount(const Interpreter *interpreter) { return interpreter->opCount; }

bool interpreterRun(Interpreter *interpreter, const TensorList *arguments, Observer observer,
                    TensorList *results) {
  interpreter->observer = observer;
  interpreter->failedOp = NO_OP;
  return runFunction(interpreter, interpreter->function, arguments, results) ||
         reportFailure(interpreter,
                       interpreter->failedOp.ptr ? interpreter->failedOp : interpreter->function);
}
