// `runOp` fetches an op's operands from the frame, evaluates the op as its action (Ops.h) says, and
// defines its results.
#include "Execute/Steps/RunOp.h"

#include "Dialects/Dialect.h"
#include "Execute/Direct.h"
#include "Execute/Evaluation.h"
#include "Execute/Steps/ControlFlow.h"
#include "Execute/Steps/Variables.h"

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
    if (!fetchValue(in, needed->items[i], user, tensors))
      return false;
  return true;
}

// MLIR's lowering takes the first operand's other sizes for those of all.
static bool checkConcatenation(Interpreter *in, MlirOperation op, const TensorList *inputs) {
  const OpInfo *info = rowByName(op);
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

// `inputs` holds the operands, and gains the captures.
static bool runKernel(Interpreter *in, MlirOperation op, TensorList *inputs, TensorList *results) {
  return checkConcatenation(in, op, inputs) && fetchCaptures(in, op, inputs->count, op, inputs) &&
         jitRun(in->jit, op, inputs->items, results);
}

MlirOperation findRegionSite(MlirOperation op) {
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
  const OpEvaluator *evaluator = findEvaluator(op);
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
  case ACTION_RUN_REGION: return runScope(in, op, operands, results);
  case ACTION_WHILE:
  case ACTION_TWO_PHASE_WHILE: return runWhile(in, op, action, operands, results);
  case ACTION_FOR: return runFor(in, op, operands, results);
  case ACTION_ASSERT: return runAssert(in, op, operands);
  case ACTION_DECLARE_VARIABLE: return initializeVariable(in, op);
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
    if (!defineValue(in, mlirOperationGetResult(op, (intptr_t)i), &results->items[i]))
      return false;
  return true;
}

bool runOp(Interpreter *in, MlirOperation op) {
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
