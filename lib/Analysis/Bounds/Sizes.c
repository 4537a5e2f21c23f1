// A limit for a dynamic size. Exporters assert which sizes are equal, and a run in which an
// assertion fails has no answer to keep. So a size is at most the bound of any that it must equal:
//
//   %n = dim(%ids)                 anything
//   %p = min(%n, 512)              the rows that are taken of a table of positions
//   assert(%n == %p)
//   %e = empty(%n)                 at most 512 long
#include "Analysis/Bounds/Interpreter.h"

#include "Rewrite/Bodies.h"
#include "Rewrite/Describe.h"

#include <math.h>

// These keep the cost of a question constant.
enum { MOST_STEPS = 16, MOST_EQUALS = 32, MOST_USES = 4096 };

// Whether the condition is asserted by every run that comes to the end of this block.
static bool isAssertedIn(Graph *graph, MlirValue condition, MlirBlock block) {
  FOR_EACH_USE (use, condition) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (roleOf(graph, user) == ROLE_ASSERT && mlirOperationGetBlock(user).ptr == block.ptr)
      return true;
  }
  return false;
}

typedef struct Equals {
  int count;
  MlirValue items[MOST_EQUALS];
} Equals;

static void addEqual(Equals *equals, MlirValue value) {
  for (int i = 0; i < equals->count; ++i)
    if (equals->items[i].ptr == value.ptr)
      return;
  if (equals->count < MOST_EQUALS)
    equals->items[equals->count++] = value;
}

static double limitOfSize(Interpreter *interpreter, MlirValue size, MlirBlock block) {
  Graph *graph = interpreter->graph;
  Equals equals = {.count = 1, .items = {size}};
  double limit = INFINITY;
  int usesLeft = MOST_USES;
  for (int next = 0; next < equals.count; ++next) {
    limit = fmin(limit, readValue(interpreter, equals.items[next]).extent.high);
    FOR_EACH_USE (use, equals.items[next]) {
      MlirOperation user = mlirOpOperandGetOwner(use);
      if (--usesLeft < 0)
        break;
      if (isOperator(graph, user, OPERATOR_EQUAL) && isAssertedIn(graph, resultOf(user), block))
        addEqual(&equals, operandOf(user, 1 - (int)mlirOpOperandGetOperandNumber(use)));
    }
  }
  return fmax(limit, 0);
}

// The number of dynamic axes before this one.
static int rankAmongDynamic(const Shape *shape, int axis) {
  Shape before = shapeOfAxes(shape, allAxes(axis));
  return shapeDynamicCount(&before);
}

// The shape's only dynamic axis, and the number of elements for each step along it. Else NO_AXIS.
static int onlyDynamicAxis(const Shape *shape, double *others) {
  for (int axis = 0; shapeDynamicCount(shape) == 1 && axis < shape->rank; ++axis) {
    Shape rest = shapeOfAxes(shape, ~onlyAxis(axis));
    *others = (double)shapeCount(&rest);
    if (shape->dims[axis] == DYNAMIC && *others > 0)
      return axis;
  }
  return NO_AXIS;
}

static double limitOfAxis(Interpreter *interpreter, MlirValue value, int axis, MlirBlock block) {
  Graph *graph = interpreter->graph;
  double factor = 1;
  Shape shape;
  for (int step = 0; step < MOST_STEPS && axis != NO_AXIS && valueShape(value, &shape); ++step) {
    MlirOperation op = definingOp(value);
    if (shape.dims[axis] != DYNAMIC)
      return factor * (double)shape.dims[axis];
    if (roleOf(graph, op) == ROLE_EMPTY)
      return factor *
             limitOfSize(interpreter, operandOf(op, rankAmongDynamic(&shape, axis)), block);
    if (isStructured(graph, op)) {
      value = operandOf(op, outputBehind(value));
      continue;
    }
    double after;
    double before = 1;
    if (!keepsElementOrder(infoOf(graph, op)) || onlyDynamicAxis(&shape, &after) == NO_AXIS)
      break;
    value = operandOf(op, 0);
    axis = valueShape(value, &shape) ? onlyDynamicAxis(&shape, &before) : NO_AXIS;
    factor *= before / after;
  }
  return INFINITY;
}

static double limitOfLoop(Interpreter *interpreter, MlirOperation op, int loop) {
  double limit = INFINITY;
  for (int operand = 0; operand < operandCount(op); ++operand) {
    Shape map;
    if (!describeOperandMap(interpreter->graph, op, operand, &map))
      continue;
    for (int axis = 0; axis < map.rank; ++axis)
      if (map.dims[axis] == loop)
        limit = fmin(limit, limitOfAxis(interpreter, operandOf(op, operand), axis,
                                        mlirOperationGetBlock(op)));
  }
  return ceil(limit);
}

double mostTermsOf(Interpreter *interpreter, MlirOperation op, const Loops *loops) {
  double terms = 1;
  for (int loop = 0; loop < loops->sizes.rank; ++loop) {
    int64_t size = loops->sizes.dims[loop];
    if (axisIn(loop, loops->reduced))
      terms *= fmax(size == DYNAMIC ? limitOfLoop(interpreter, op, loop) : (double)size, 1);
  }
  return terms;
}
