// One walk, with a rule for each role and operator. The terms of a layer's sum are taken to be
// independent, so that it grows as the root of their number:
//
//   %x = argument, promised within 4000     1000
//   %a = matmul(%x, 256 weights of 0.01)    1000 * 0.01 * sqrt(256) = 160
//   %b = mul(%a, %a)                        25600
//   %c = sigmoid(%b)                        0.5
//
// These are all guesses. They choose among factors that are each exact, and no proof rests on them.
#include "Transforms/Rescale/Sizes.h"

#include "IR/Marks.h"
#include "Numeric/Elements.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"
#include "Transforms/Rescale/Forms.h"

#include <float.h>

// As a depth: the value is a root, and what it multiplies or divides is taken to be normalised.
enum { MOST_CREDIBLE_DEPTH = 3, ROOT_DEPTH = -1 };

static Size knownSize(double typical) { return (Size){.typical = typical, .isCredible = true}; }

Size sizeOf(const Sizes *sizes, MlirValue value) {
  int64_t index = mapGet(&sizes->indexOfValue, value.ptr, -1);
  return (size_t)index < sizes->all.count ? sizes->all.items[index] : knownSize(1);
}

static double typicalOf(const Sizes *sizes, MlirValue value) {
  return sizeOf(sizes, value).typical;
}

static void setSize(Sizes *sizes, MlirValue value, Size size) {
  if (!isfinite(size.typical))
    size.typical = 1;
  if (checkMemory(sizes->graph, VECTOR_PUSH(&sizes->all, size)))
    checkMemory(sizes->graph,
                mapSet(&sizes->indexOfValue, value.ptr, (int64_t)sizes->all.count - 1));
}

// False unless the attribute is a finite range. The bounds analysis reports a malformed one.
static bool readMagnitude(MlirAttribute range, double *magnitude) {
  if (!isRange(range))
    return false;
  *magnitude = extentMagnitude(extentOfRange(range));
  return isfinite(*magnitude);
}

// Runs of neighbours, spread over the tensor, so that few pages are touched.
static double sampleSize(const Tensor *tensor) {
  enum { RUNS = 61, RUN_LENGTH = 64 };
  int64_t count = tensorStoredCount(tensor);
  int64_t stride = maxInt(count / RUNS, RUN_LENGTH);
  double squares = 0;
  double taken = 0;
  for (int64_t start = 0; start < count; start += stride) {
    double run[RUN_LENGTH];
    int64_t length = minInt(RUN_LENGTH, count - start);
    loadReals(tensor->dtype, tensorAt(tensor, start), run, length);
    for (int64_t i = 0; i < length; ++i) {
      if (!isfinite(run[i]))
        continue;
      squares += run[i] * run[i];
      ++taken;
    }
  }
  return taken > 0 ? sqrt(squares / taken) : 0;
}

static double sizeOfConstant(Graph *graph, MlirValue value) {
  Tensor tensor;
  if (!readConstant(graph, value, &tensor, NULL))
    return 1;
  double size = sampleSize(&tensor);
  // The sample may have missed all that a sparse weight holds.
  if (size == 0)
    size = extentMagnitude(tensorExtent(graph->compute.pool, &tensor));
  tensorRelease(&tensor);
  return size;
}

static bool isFloat(MlirValue value) { return dtypeIsFloat(valueDType(value)); }

static double largestOperand(const Sizes *sizes, MlirOperation op) {
  double largest = -1;
  for (int i = 0; i < operandCount(op); ++i)
    if (isFloat(operandOf(op, i)))
      largest = fmax(largest, typicalOf(sizes, operandOf(op, i)));
  return largest < 0 ? 1 : largest;
}

static double termCount(Graph *graph, MlirOperation op) {
  double length = summedLength(graph, op);
  return isfinite(length) ? length : 1;
}

static double sizeOfLayer(const Sizes *sizes, MlirOperation op) {
  Form form = formOf(sizes->graph, op);
  if (form.kind != FORM_PRODUCT)
    form = (Form){.first = 0, .second = 1, .addend = NO_OPERAND};
  if (operandCount(op) < 2)
    return 1;
  double term =
      typicalOf(sizes, operandOf(op, form.first)) * typicalOf(sizes, operandOf(op, form.second));
  double bias = form.addend == NO_OPERAND ? 0 : typicalOf(sizes, operandOf(op, form.addend));
  return hypot(term * sqrt(termCount(sizes->graph, op)), bias);
}

// A ReLU keeps half of the squares.
static double sizeOfRectified(double size) { return size * sqrt(0.5); }

static double sizeOfClamp(const Sizes *sizes, MlirOperation op) {
  double size = typicalOf(sizes, operandOf(op, 0));
  if (!infoOf(sizes->graph, op)->names.low)
    return size;
  Extent bounds = clampBoundsOf(sizes->graph, op);
  return fmin(bounds.low == 0 ? sizeOfRectified(size) : fmax(size, bounds.low),
              extentMagnitude(bounds));
}

static double sizeOfFormula(const Sizes *sizes, MlirOperation op, Operator which) {
  double a = typicalOf(sizes, operandOf(op, 0));
  double b =
      operatorArity(which) > 1 && operandCount(op) > 1 ? typicalOf(sizes, operandOf(op, 1)) : 0;
  double power;
  if (readPower(sizes->graph, op, &power))
    return pow(a, power);
  switch (operatorFamily(which)) {
  case OPERATOR_ADD:
  case OPERATOR_SUBTRACT: return hypot(a, b);
  case OPERATOR_MULTIPLY: return a * b;
  case OPERATOR_MULTIPLY_ADD: return hypot(a * b, typicalOf(sizes, operandOf(op, 2)));
  case OPERATOR_DIVIDE: return a / b;
  case OPERATOR_RELU: return sizeOfRectified(a);
  case OPERATOR_CLAMP: return sizeOfClamp(sizes, op);
  case OPERATOR_TANH:
  case OPERATOR_ERF:
  case OPERATOR_SIN: return fmin(a, 1);
  case OPERATOR_SIGMOID: return 0.5;
  case OPERATOR_EXP:
  case OPERATOR_LOG:
  case OPERATOR_COS:
  case OPERATOR_POW: return 1;
  default: return largestOperand(sizes, op);
  }
}

static double sizeOfNorm(const Sizes *sizes, MlirOperation op) {
  Norm norm;
  if (!infoOf(sizes->graph, op)->describeNorm || !describeNorm(sizes->graph, op, &norm))
    return 1;
  return hypot(norm.gamma.ptr ? typicalOf(sizes, norm.gamma) : 1,
               norm.beta.ptr ? typicalOf(sizes, norm.beta) : 0);
}

// Sums outside layers are mostly of squares or of exponentials, whose terms do not cancel.
static double sizeOfResult(const Sizes *sizes, MlirOperation op) {
  Graph *graph = sizes->graph;
  const OpInfo *info = infoOf(graph, op);
  Operator which = plainOperatorOf(graph, op);
  if (which != OPERATOR_NONE)
    return sizeOfFormula(sizes, op, which);
  if (roleContracts(info->role))
    return sizeOfLayer(sizes, op);
  if (roleNormalizes(info->role))
    return sizeOfNorm(sizes, op);
  switch (info->role) {
  case ROLE_CONSTANT: return sizeOfConstant(graph, resultOf(op));
  case ROLE_EMPTY: return 0;
  case ROLE_REDUCE:
    return largestOperand(sizes, op) * (info->op == OPERATOR_ADD ? termCount(graph, op) : 1);
  default: return roleIsPure(info->role) ? largestOperand(sizes, op) : 1;
  }
}

static bool setsOwnScale(Graph *graph, MlirOperation op) {
  switch (operatorFamily(plainOperatorOf(graph, op))) {
  case OPERATOR_TANH:
  case OPERATOR_ERF:
  case OPERATOR_SIN:
  case OPERATOR_COS:
  case OPERATOR_SIGMOID:
  case OPERATOR_EXP: return true;
  case OPERATOR_CLAMP:
    return infoOf(graph, op)->names.low && extentMagnitude(clampBoundsOf(graph, op)) < FLT_MAX;
  default: return roleTakesStatistics(roleOf(graph, op));
  }
}

static int depthOfResult(const Sizes *sizes, MlirOperation op) {
  Graph *graph = sizes->graph;
  double power = 1;
  if (readPower(graph, op, &power) && fabs(power) == 0.5)
    return ROOT_DEPTH;
  if (setsOwnScale(graph, op))
    return 0;
  int64_t deepest = 0;
  for (int i = 0; i < operandCount(op); ++i) {
    int depth = sizeOf(sizes, operandOf(op, i)).depth;
    if (depth == ROOT_DEPTH)
      return power == -1 || roleMovesData(roleOf(graph, op)) ? ROOT_DEPTH : 0;
    deepest = maxInt(deepest, depth);
  }
  return (int)deepest + roleContracts(roleOf(graph, op));
}

static bool hasOddOperand(const Sizes *sizes, MlirOperation op) {
  for (int i = 0; i < operandCount(op); ++i) {
    Size size = sizeOf(sizes, operandOf(op, i));
    bool isSmall = size.typical > 0 && size.typical < dtypeMinNormal(DTYPE_F16);
    if (size.isCredible && (isSmall || size.typical * CREST > dtypeMax(DTYPE_F16)))
      return true;
  }
  return false;
}

static Size guessAtResult(const Sizes *sizes, MlirOperation op) {
  int depth = depthOfResult(sizes, op);
  return (Size){.typical = sizeOfResult(sizes, op),
                .depth = depth,
                .isCredible = depth <= MOST_CREDIBLE_DEPTH || hasOddOperand(sizes, op)};
}

static void setResultSize(Sizes *sizes, MlirOperation op, Size guess) {
  double recorded;
  if (readMagnitude(getAttr(op, RANGE_ATTR), &recorded)) {
    sizes->hasRecords = true;
    guess = knownSize(fmin(fmax(guess.typical, recorded / GREATEST_CREST), recorded / LEAST_CREST));
  }
  setSize(sizes, resultOf(op), guess);
}

static void enterFunction(Sizes *sizes, MlirOperation function) {
  MlirAttribute arguments = getAttr(function, infoOf(sizes->graph, function)->names.arguments);
  MlirBlock body = entryBlock(function, 0);
  if (!arguments.ptr || !body.ptr)
    return;
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(arguments); ++i) {
    MlirAttribute seen = markOfArgument(arguments, i, OBSERVED_ATTR);
    MlirAttribute promise = markOfArgument(arguments, i, RANGE_ATTR);
    double magnitude;
    if (readMagnitude(seen, &magnitude) ||
        (readMagnitude(promise, &magnitude) && magnitude <= WIDEST_TELLING_PROMISE))
      setSize(sizes, mlirBlockGetArgument(body, i), knownSize(magnitude / LEAST_CREST));
  }
}

static void enterBody(Sizes *sizes, MlirOperation op) {
  MlirBlock body = entryBlock(op, 0);
  if (!body.ptr || mlirBlockGetNumArguments(body) != operandCount(op))
    return;
  for (int i = 0; i < operandCount(op); ++i)
    setSize(sizes, mlirBlockGetArgument(body, i), sizeOf(sizes, operandOf(op, i)));
}

// A layer has its size already.
static void leaveBody(Sizes *sizes, MlirOperation yield) {
  Graph *graph = sizes->graph;
  MlirOperation op = mlirOperationGetParentOperation(yield);
  const OpInfo *info = infoOf(graph, op);
  if (!info->body.isStructured || roleContracts(info->role) || resultCount(op) == 0 ||
      operandCount(yield) == 0)
    return;
  MlirValue yielded = operandOf(yield, 0);
  MlirOperation last = definingOp(yielded);
  bool sums = last.ptr && plainOperatorOf(graph, last) == OPERATOR_ADD;
  Size size = sizeOf(sizes, yielded);
  size.typical *= sums ? termCount(graph, op) : 1;
  setResultSize(sizes, op, size);
}

bool guessSizes(Sizes *sizes, Graph *graph) {
  *sizes = (Sizes){.graph = graph};
  for (size_t i = 0; i < graph->ops.count && !graph->failed; ++i) {
    MlirOperation op = graph->ops.items[i];
    const OpInfo *info = infoOf(graph, op);
    if (info->role == ROLE_FUNCTION)
      enterFunction(sizes, op);
    if (info->role == ROLE_YIELD)
      leaveBody(sizes, op);
    if (info->body.isStructured)
      enterBody(sizes, op);
    if (resultCount(op) > 0 && isFloat(resultOf(op)))
      setResultSize(sizes, op, guessAtResult(sizes, op));
  }
  return !graph->failed;
}

void sizesRelease(Sizes *sizes) {
  VECTOR_FREE(&sizes->all);
  mapFree(&sizes->indexOfValue);
}
