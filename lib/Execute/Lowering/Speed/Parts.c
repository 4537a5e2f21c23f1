// One loop that is not reduced is cut into ranges. Each element of an output is then computed by
// one thread, in the same steps as before:
//
//   func.func @part0(%begin: index, %end: index, %x: memref<128x768xf32>, %y: memref<128xf32>) {
//     for i from %begin to %end, j < 768: y[i] += x[i, j]
//   }
//
// The kernel gives the runtime the function's packed form (Runtime/Call.h) and its operands.
#include "Execute/Lowering/Speed/Parts.h"

#include "Execute/Lowering/Guards.h"
#include "Execute/Lowering/Runnable.h"
#include "Execute/Lowering/Speed/Request.h"
#include "Execute/Quiet.h"
#include "Execute/Runtime/Memref.h"
#include "Execute/Runtime/Requests.h"
#include "Execute/Runtime/Runtime.h"
#include "IR/Regions.h"
#include "Support/Checked.h"

#include <stdio.h>

// On a part: the number of the loop that is cut, and where its outputs' addresses are among the
// words of its arguments.
static const char LOOP_MARK[] = "precast_run.loop";
static const char OUTPUTS_MARK[] = "precast_run.outputs";

enum { BEGIN, END, FIRST_BUFFER };
// A shorter loop leaves threads idle. The innermost is cut between vectors.
enum { AMPLE_SIZE = 16, VECTOR_MULTIPLE = 64 };
// Of a function such as exp, in additions.
enum { FUNCTION_COST = 16 };

// Whether it is safe.

// The buffer of which this one is a view. Null unless that is an allocation or an argument.
static MlirValue findRoot(MlirValue buffer) {
  static const char *const VIEWS[] = {"memref.cast", "memref.collapse_shape", "memref.expand_shape",
                                      "memref.reinterpret_cast", "memref.subview"};
  MlirOperation op = definingOp(buffer);
  for (size_t i = 0; i < COUNT_OF(VIEWS); ++i)
    if (opIs(op, VIEWS[i]))
      return findRoot(operandOf(op, 0));
  return !op.ptr || opIs(op, "memref.alloc") ? buffer : NO_VALUE;
}

static bool writesApart(const Nest *nest) {
  for (int i = 0; i < operandCount(nest->op); ++i) {
    MlirValue operand = operandOf(nest->op, i);
    if (!isBuffer(operand))
      continue;
    MlirValue root = findRoot(operand);
    if (!root.ptr)
      return false;
    for (int output = (int)maxInt(i + 1, nest->firstOutput); output < operandCount(nest->op);
         ++output)
      if (findRoot(operandOf(nest->op, output)).ptr == root.ptr)
        return false;
  }
  return true;
}

// A failure leaves the kernel by a jump, which no other thread can do.
static bool onlyComputes(MlirOperation op) {
  if (opIs(op, "linalg.index") || opIs(op, "linalg.yield"))
    return true;
  return (inDialect(op, "arith") || inDialect(op, "math")) && !mayFail(op);
}

// Of one step, in additions. Zero if the body must stay on the kernel's thread.
static int64_t costOfBody(const Nest *nest) {
  int64_t cost = 1;
  FOR_EACH_OP_IN (op, entryBlock(nest->op, 0)) {
    if (!onlyComputes(op))
      return 0;
    if (inDialect(op, "math"))
      cost = FUNCTION_COST;
  }
  return cost;
}

// The values other than buffers that the nest uses.
static bool collectScalars(MlirOperation op, ValueList *scalars) {
  if (!collectCaptures(op, scalars))
    return false;
  for (int i = 0; i < operandCount(op); ++i)
    if (!isBuffer(operandOf(op, i)) && !VECTOR_PUSH(scalars, operandOf(op, i)))
      return false;
  return true;
}

static bool areConstants(const ValueList *values) {
  FOR_EACH (const MlirValue, value, values)
    if (!opIs(definingOp(*value), "arith.constant"))
      return false;
  return true;
}

// The outermost that is long enough, or else the longest. NO_AXIS if all are reduced.
static int chooseLoop(const Nest *nest) {
  int longest = NO_AXIS;
  double longestSize = 1;
  for (int loop = 0; loop < nest->sizes.rank; ++loop) {
    if (axisIn(loop, nest->reduced))
      continue;
    if (nest->sizes.dims[loop] >= AMPLE_SIZE && loop < nest->sizes.rank - 1)
      return loop;
    // A dynamic batch, which comes first, is often one.
    double size = estimateSteps(nest, onlyAxis(loop));
    if (size > 1 && size >= longestSize) {
      longest = loop;
      longestSize = size;
    }
  }
  return longest;
}

// The function.

typedef struct PartName {
  char own[32], packed[48];
} PartName;

static PartName partName(int number) {
  PartName name;
  snprintf(name.own, sizeof name.own, "part%d", number);
  snprintf(name.packed, sizeof name.packed, PACKED_PREFIX "%s", name.own);
  return name;
}

// A module with a part that does nothing yet, and a declaration of its packed form. Null on
// failure.
static MlirModule declarePart(const Nest *nest, const PartName *name, Error *error) {
  Text text = {0};
  textFormat(&text, "func.func @%s(%%begin: index, %%end: index", name->own);
  for (int i = 0; i < operandCount(nest->op); ++i) {
    if (!isBuffer(operandOf(nest->op, i)))
      continue;
    textFormat(&text, ", %%%d: ", i);
    mlirTypePrint(mlirValueGetType(operandOf(nest->op, i)), appendToText, &text);
  }
  textFormat(&text, ") { return }\nllvm.func @%s(!llvm.ptr)\n", name->packed);
  MlirModule module = parseQuietly(mlirOperationGetContext(nest->op), textString(&text), error);
  textFree(&text);
  return module;
}

static void fillPart(MlirOperation part, const Nest *nest, const ValueList *constants) {
  MlirBlock body = entryBlock(part, 0);
  MlirOperation copy = mlirOperationClone(nest->op);
  mlirBlockInsertOwnedOperation(body, 0, copy);
  for (int i = 0, argument = FIRST_BUFFER; i < operandCount(copy); ++i)
    if (isBuffer(operandOf(copy, i)))
      mlirOperationSetOperand(copy, i, mlirBlockGetArgument(body, argument++));
  FOR_EACH (const MlirValue, constant, constants) {
    MlirOperation own = mlirOperationClone(definingOp(*constant));
    mlirBlockInsertOwnedOperation(body, 0, own);
    mlirOperationReplaceUsesOfWith(copy, *constant, resultOf(own));
    FOR_EACH_OP_IN (user, entryBlock(copy, 0))
      mlirOperationReplaceUsesOfWith(user, *constant, resultOf(own));
  }
}

// The call.

static MlirValue emitCodeAddress(Request *request, const char *function) {
  Emitter *emitter = &request->emitter;
  MlirContext context = emitter->context;
  MlirValue pointer = emitOp(
      emitter, "llvm.mlir.addressof", mlirTypeParseGet(context, stringRef("!llvm.ptr")), NULL, 0,
      ATTRS({"global_name", mlirFlatSymbolRefAttrGet(context, stringRef(function))}));
  MlirValue number =
      emitOp(emitter, "llvm.ptrtoint", scalarType(context, DTYPE_I64), VALUES(pointer), NULL);
  return emitOp(emitter, "arith.index_cast", mlirIndexTypeGet(context), VALUES(number), NULL);
}

static MlirValue emitCostOfIndex(Request *request, int loop, int64_t costOfStep) {
  MlirValue cost = emitIndex(request, costOfStep);
  for (int other = 0; other < request->nest->sizes.rank; ++other)
    if (other != loop)
      cost = emitMultiplyAdd(request, emitIndex(request, 0), cost, emitLoopSize(request, other));
  return cost;
}

// Writes the operand's descriptor, from word `first` of the request's descriptors.
static void storeDescriptor(Request *request, int operand, size_t first) {
  int rank = shapeOfBuffer(operandOf(request->nest->op, operand)).rank;
  BufferLayout layout = emitLayout(request, operand);
  size_t start = offsetof(SplitNest, descriptors[first]);
  storeWord(request, start + offsetof(Memref, allocation), layout.data);
  storeWord(request, start + offsetof(Memref, data), layout.data);
  storeWord(request, start + offsetof(Memref, offset), layout.offset);
  for (int axis = 0; axis < rank; ++axis) {
    storeWord(request, start + offsetof(Memref, sizesThenStrides[axis]), layout.sizes[axis]);
    storeWord(request, start + offsetof(Memref, sizesThenStrides[rank + axis]),
              layout.strides[axis]);
  }
}

static void callPart(MlirOperation part, const PartName *name, const Nest *nest, int loop) {
  Request request = openRequest(nest, sizeof(SplitNest));
  Shape outputs = {0};
  size_t words = 0;
  for (int i = 0; i < operandCount(nest->op); ++i) {
    if (!isBuffer(operandOf(nest->op, i)))
      continue;
    storeDescriptor(&request, i, words);
    if (i >= nest->firstOutput)
      outputs.dims[outputs.rank++] =
          (int64_t)(FIRST_BUFFER + words + offsetof(Memref, data) / sizeof(int64_t));
    words += memrefWords(shapeOfBuffer(operandOf(nest->op, i)).rank);
  }
  setAttr(part, OUTPUTS_MARK, listAttr(request.emitter.context, &outputs));
  setAttr(part, LOOP_MARK, integerAttr(request.emitter.context, 64, loop));

  bool isInnermost = loop == nest->sizes.rank - 1;
  storeWord(&request, offsetof(SplitNest, part), emitCodeAddress(&request, name->packed));
  storeWord(&request, offsetof(SplitNest, size), emitLoopSize(&request, loop));
  storeWord(&request, offsetof(SplitNest, costOfIndex),
            emitCostOfIndex(&request, loop, costOfBody(nest)));
  storeNumber(&request, offsetof(SplitNest, multiple), isInnermost ? VECTOR_MULTIPLE : 1);
  storeNumber(&request, offsetof(SplitNest, wordCount), (int64_t)words);
  sendRequest(&request, RUNTIME_SPLIT);
}

static bool replaceByPart(const Nest *nest, int loop, int number, const ValueList *constants,
                          Error *error) {
  PartName name = partName(number);
  MlirModule declared = declarePart(nest, &name, error);
  if (!declared.ptr)
    return false;
  MlirBlock module = mlirOperationGetBlock(mlirOperationGetParentOperation(nest->op));
  MlirOperation part = mlirBlockGetFirstOperation(mlirModuleGetBody(declared));
  fillPart(part, nest, constants);
  callPart(part, &name, nest, loop);
  moveModuleInto(declared, module);
  return true;
}

bool splitNest(const Nest *nest, int number, Error *error) {
  int loop = chooseLoop(nest);
  int64_t costOfStep = costOfBody(nest);
  if (loop == NO_AXIS || !costOfStep || operandCount(nest->op) > MOST_SPLIT_OPERANDS ||
      !writesApart(nest))
    return true;
  double cost = (double)costOfStep * estimateSteps(nest, allAxes(nest->sizes.rank));
  if (!shapeDynamicCount(&nest->sizes) && cost < 2 * COST_OF_PART)
    return true;
  ValueList scalars = {0};
  bool ok = collectScalars(nest->op, &scalars) || outOfMemory(error);
  if (ok && areConstants(&scalars))
    ok = replaceByPart(nest, loop, number, &scalars, error);
  VECTOR_FREE(&scalars);
  return ok;
}

// After MLIR's lowerings.

// Null if the op's block has none.
static MlirOperation findLoopIn(MlirOperation parent) {
  FOR_EACH_OP_IN (op, entryBlock(parent, 0))
    if (opIs(op, "scf.for"))
      return op;
  return NO_OP;
}

bool boundPart(MlirOperation function, Error *error) {
  if (!hasAttr(function, LOOP_MARK))
    return true;
  MlirOperation loop = function;
  for (int64_t depth = 0; depth <= integerOr(function, LOOP_MARK, 0); ++depth) {
    loop = findLoopIn(loop);
    if (!loop.ptr)
      return FAIL(error, "MLIR's lowering left out one of its loops");
  }
  mlirOperationSetOperand(loop, BEGIN, mlirBlockGetArgument(entryBlock(function, 0), BEGIN));
  mlirOperationSetOperand(loop, END, mlirBlockGetArgument(entryBlock(function, 0), END));
  return true;
}

// Otherwise LLVM must store a sum after each term, in case the next one is read from there.
void separatePartOutputs(MlirOperation function) {
  if (!hasAttr(function, OUTPUTS_MARK))
    return;
  MlirContext context = mlirOperationGetContext(function);
  MlirAttribute attrs[FIRST_BUFFER + MOST_SPLIT_WORDS];
  intptr_t count = mlirBlockGetNumArguments(entryBlock(function, 0));
  for (intptr_t i = 0; i < count; ++i)
    attrs[i] = mlirDictionaryAttrGet(context, 0, NULL);
  Shape outputs = listOr(function, OUTPUTS_MARK, (Shape){0});
  for (int i = 0; i < outputs.rank; ++i)
    attrs[outputs.dims[i]] = mlirAttributeParseGet(context, stringRef("{llvm.noalias}"));
  setAttr(function, "arg_attrs", mlirArrayAttrGet(context, count, attrs));
}
