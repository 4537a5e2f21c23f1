// Regions run by recursion:
//
//   runFunction -> runRegion -> runBlocks -> runOp -> runCall, runIf, ... -> runRegion
#include "Execute/Steps/ControlFlow.h"

#include "Execute/Steps/RunOp.h"
#include "Numeric/Elements.h"
#include "Support/Checked.h"

// It keeps a recursive program from overflowing the stack.
enum { MAX_DEPTH = 1000 };

// Borrowed tensors.
typedef struct TensorSpan {
  const Tensor *items;
  size_t count;
} TensorSpan;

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

// Blocks and regions.

static bool enterBlock(Interpreter *in, MlirBlock block, TensorSpan arguments) {
  for (size_t i = 0; i < (size_t)mlirBlockGetNumArguments(block); ++i) {
    if (i >= arguments.count)
      return FAIL(errorOf(in), "a block has more arguments than it is given");
    if (!defineValue(in, mlirBlockGetArgument(block, (intptr_t)i), &arguments.items[i]))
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

bool runFunction(Interpreter *in, MlirOperation function, const TensorList *arguments,
                 TensorList *results) {
  TensorStore frame = {0};
  TensorStore *callerFrame = in->frame;
  in->frame = &frame;
  bool ok = runRegion(in, function, 0, spanOf(arguments), results);
  in->frame = callerFrame;
  tensorStoreFree(&frame);
  return ok;
}

// The ops.

MlirOperation calleeOf(Interpreter *in, MlirOperation call) {
  MlirAttribute name = targetNameAttr(call);
  if (!name.ptr || !mlirAttributeIsAFlatSymbolRef(name))
    return NO_OP;
  MlirOperation callee = mlirSymbolTableLookup(in->symbols, mlirFlatSymbolRefAttrGetValue(name));
  return isFunctionOp(callee) ? callee : NO_OP;
}

bool runCall(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results) {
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

bool runSwitch(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results) {
  int64_t last = mlirOperationGetNumRegions(op) - 1;
  int64_t chosen = tensorGetInteger(operands->items, 0);
  int64_t region = chosen < 0 || chosen > last ? last : chosen;
  return runRegion(in, op, (int)region, (TensorSpan){0}, results);
}

bool runScope(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results) {
  return runRegion(in, op, 0, spanOf(operands), results);
}

bool runIf(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results) {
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

bool runWhile(Interpreter *in, MlirOperation op, Action action, const TensorList *operands,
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

bool runFor(Interpreter *in, MlirOperation op, const TensorList *operands, TensorList *results) {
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

bool runAssert(Interpreter *in, MlirOperation op, const TensorList *operands) {
  if (!startsWithTrue(operands))
    return FAIL(errorOf(in), "%s", assertionMessage(op));
  return true;
}
