// Every dialect's products and convolutions come down to one linalg.generic, with their padding and
// bias as other ops. Its indices are linear, so one step of a loop moves a fixed distance in each
// operand. That is all that the runtime is told. For a window with a stride of 2, on 9 x 4 values:
//
//   y[i, o] += x[2 * i + t, c] * w[o, t, c]        size     x     w     y
//                                              i      4     8     0     5
//                                              o      5     0    12     1
//                                              t      3     4     4     0
//                                              c      4     1     1     0
#include "Execute/Lowering/Speed/Delegate.h"

#include "Dialects/Upstream/Linalg.h"
#include "Execute/Lowering/Speed/Request.h"
#include "Execute/Runtime/Requests.h"
#include "Execute/Runtime/Runtime.h"

#include <math.h>

static const char PRODUCT_MARK[] = "precast_run.product";

// Below these, arranging the matrices costs more than the library saves.
enum { LEAST_MULTIPLICATIONS = 2048, LEAST_SIDE = 4 };

// Those that LLVM and the runtime store alike.
#define COPIED_DTYPES (REAL_DTYPES | FP8_DTYPES | ONLY(I8) | ONLY(I16) | INDEX_DTYPES)

// The library adds only in f32. A narrower sum must round at each step, and so keeps its loops.
void markProduct(MlirOperation generic) {
  if (addsProductOfInputs(generic) && valueDType(resultOf(generic)) == DTYPE_F32)
    setAttr(generic, PRODUCT_MARK, mlirUnitAttrGet(mlirOperationGetContext(generic)));
}

static AxisSet loopsOfOperand(const Nest *nest, int operand) {
  Error ignored;
  AxisSet loops = loopsInComputedIndices(&(Query){.op = nest->op, .error = &ignored}, operand);
  Shape map = mapOfOperand(nest, operand);
  for (int axis = 0; axis < map.rank; ++axis)
    if (map.dims[axis] >= 0)
      loops |= onlyAxis((int)map.dims[axis]);
  return loops;
}

static bool isLargeProduct(const Nest *nest) {
  if (!hasAttr(nest->op, PRODUCT_MARK))
    return false;
  for (int operand = 0; operand < PRODUCT_OPERANDS; ++operand)
    if (!dtypeIsFloat(dtypeOfBuffer(operandOf(nest->op, operand))))
      return false;
  AxisSet left = loopsOfOperand(nest, PRODUCT_LEFT);
  AxisSet right = loopsOfOperand(nest, PRODUCT_RIGHT);
  double rows = estimateSteps(nest, left & ~right & ~nest->reduced);
  double columns = estimateSteps(nest, right & ~left & ~nest->reduced);
  double depth = estimateSteps(nest, nest->reduced);
  // A depthwise convolution would copy each window only to use it once.
  if (slidesOverInput(nest->op) && fmin(rows, columns) < LEAST_SIDE)
    return false;
  return depth >= LEAST_SIDE && rows * columns * depth >= LEAST_MULTIPLICATIONS;
}

// The loop along the operand's last axis that is longer than one. Negative if there is none.
static int64_t fastestLoop(const Nest *nest, int operand) {
  Shape map = mapOfOperand(nest, operand);
  Shape shape = shapeOfBuffer(operandOf(nest->op, operand));
  for (int axis = map.rank - 1; axis >= 0; --axis)
    if (shape.dims[axis] != 1)
      return map.dims[axis];
  return NO_AXIS;
}

// A copy that keeps its fastest axis is quick enough as loops.
static bool isTransposition(const Nest *nest) {
  MlirOperation op = nest->op;
  if (operandCount(op) != TRANSPOSITION_OPERANDS || nest->firstOutput != TRANSPOSITION_RESULT ||
      nest->reduced || !dtypeIn(dtypeOfBuffer(operandOf(op, TRANSPOSITION_SOURCE)), COPIED_DTYPES))
    return false;
  MlirBlock body = entryBlock(op, 0);
  MlirOperation first = mlirBlockGetFirstOperation(body);
  if (!opIs(first, "linalg.yield") ||
      operandOf(first, 0).ptr != mlirBlockGetArgument(body, TRANSPOSITION_SOURCE).ptr)
    return false;
  int64_t read = fastestLoop(nest, TRANSPOSITION_SOURCE);
  int64_t written = fastestLoop(nest, TRANSPOSITION_RESULT);
  return read >= 0 && written >= 0 && read != written &&
         axisIn((int)written, loopsOfOperand(nest, TRANSPOSITION_SOURCE));
}

static void describeOperand(Request *request, int operand) {
  const Nest *nest = request->nest;
  MlirValue buffer = operandOf(nest->op, operand);
  BufferLayout layout = emitLayout(request, operand);
  MlirValue offset = layout.offset;
  MlirValue strides[MAX_RANK];
  for (int loop = 0; loop < nest->sizes.rank; ++loop)
    strides[loop] = emitIndex(request, 0);
  for (int axis = 0, rank = shapeOfBuffer(buffer).rank; axis < rank; ++axis) {
    LinearIndex index;
    readLinearIndex(nest, (OperandAxis){.operand = operand, .axis = axis}, &index);
    MlirValue stride = layout.strides[axis];
    offset = emitMultiplyAdd(request, offset, stride, emitIndex(request, index.start));
    for (int loop = 0; loop < nest->sizes.rank; ++loop) {
      int64_t factor = index.factors.dims[loop];
      if (factor)
        strides[loop] = emitMultiplyAdd(request, strides[loop], stride, emitIndex(request, factor));
    }
  }

  size_t start = offsetof(StridedNest, operands) + (size_t)operand * sizeof(StridedOperand);
  storeWord(request, start + offsetof(StridedOperand, data), layout.data);
  storeWord(request, start + offsetof(StridedOperand, offset), offset);
  storeNumber(request, start + offsetof(StridedOperand, dtype), dtypeOfBuffer(buffer));
  for (int loop = 0; loop < nest->sizes.rank; ++loop)
    storeWord(request, start + offsetof(StridedOperand, strides[loop]), strides[loop]);
}

bool delegateNest(const Nest *nest) {
  bool isProduct = isLargeProduct(nest);
  if (!(isProduct || isTransposition(nest)) || !isLinear(nest))
    return false;
  Request request = openRequest(nest, sizeof(StridedNest));
  storeNumber(&request, offsetof(StridedNest, loopCount), nest->sizes.rank);
  for (int loop = 0; loop < nest->sizes.rank; ++loop)
    storeWord(&request, offsetof(StridedNest, sizes[loop]), emitLoopSize(&request, loop));
  for (int operand = 0; operand < operandCount(nest->op); ++operand)
    describeOperand(&request, operand);
  sendRequest(&request, isProduct ? RUNTIME_MULTIPLY : RUNTIME_TRANSPOSE);
  return true;
}
