// Most ops have their form by role and operator. For several ops together, the body of a structured
// op or a norm that an exporter has spelled out, the inputs are given degrees, and each op hands
// them on:
//
//   %square = mul(%x, %x)           %x has degree 1, so this has 2
//   %mean = mean(%square)           2
//   %guarded = add(%mean, epsilon)  2, if epsilon is given degree 2 as well
//   %inverse = rsqrt(%guarded)      -1
//   %y = mul(%x, %inverse)          0: the scale of %x is gone
#include "Transforms/Rescale/Forms.h"

#include "IR/Marks.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"

#include <math.h>

// A zero has every degree, and the result of a sum of two different ones has none.
enum { MOST_DEGREE = 4, ANY_DEGREE = 100, NO_DEGREE };

static const Form FIXED = {.kind = FORM_FIXED};
static const Form LINEAR = {.kind = FORM_LINEAR};

Operator plainOperatorOf(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  bool isPlain = (info->role == ROLE_ELEMENTWISE || info->role == ROLE_OTHER) &&
                 mlirOperationGetNumRegions(op) == 0 && resultCount(op) == 1;
  return isPlain && operandCount(op) >= operandsOfOperator(info->op) ? info->op : OPERATOR_NONE;
}

// False unless the value is a constant whose elements are all one number.
static bool readOneNumber(Graph *graph, MlirValue value, double *number) {
  Tensor tensor;
  if (!valueDType(value) || !isConstant(graph, value) || !readConstant(graph, value, &tensor, NULL))
    return false;
  bool isUniform = tensorIsUniform(&tensor);
  if (isUniform)
    *number = tensorGetReal(&tensor, 0);
  tensorRelease(&tensor);
  return isUniform;
}

bool ignoresScale(Graph *graph, MlirValue value) {
  double number;
  return readOneNumber(graph, value, &number) && (number == 0 || isinf(number));
}

static Form formOfOperator(Operator op) {
  switch (op) {
  case OPERATOR_ABS:
  case OPERATOR_NEGATE:
  case OPERATOR_RELU:
  case OPERATOR_ADD:
  case OPERATOR_SUBTRACT:
  case OPERATOR_MAXIMUM:
  case OPERATOR_MINIMUM:
  case OPERATOR_CLAMP:
  case OPERATOR_BETWEEN:
  case OPERATOR_SELECT: return LINEAR;

  case OPERATOR_MULTIPLY:
  case OPERATOR_DIVIDE:
  case OPERATOR_MULTIPLY_ADD:
    return (Form){.kind = FORM_PRODUCT,
                  .first = 0,
                  .second = 1,
                  .addend = op == OPERATOR_MULTIPLY_ADD ? 2 : NO_OPERAND,
                  .divides = op == OPERATOR_DIVIDE};
  default: return operatorCompares(op) ? LINEAR : FIXED;
  }
}

static Form formOfLayer(Graph *graph, MlirOperation op) {
  Contraction contraction;
  if (!describeContraction(graph, op, &contraction))
    return FIXED;
  return (Form){.kind = FORM_PRODUCT,
                .first = contraction.input,
                .second = contraction.weight,
                .addend = contraction.bias};
}

// Another float type rounds or overflows at other magnitudes.
static bool hasNoOtherFloats(MlirOperation op) {
  for (int i = 0; i < touchedValueCount(op); ++i) {
    MlirValue value = touchedValue(op, i);
    if (!isF32(value) && mlirTypeIsAFloat(elementTypeOf(mlirValueGetType(value))))
      return false;
  }
  return true;
}

static bool usesOnlyFirstResult(MlirOperation op) {
  for (int i = 1; i < resultCount(op); ++i)
    if (isUsed(mlirOperationGetResult(op, i)))
      return false;
  return resultCount(op) > 0;
}

// Of an op without a body.
static Form formByRole(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  // A sort's region may compare with a constant.
  if (mlirOperationGetNumRegions(op) > 0 && !info->startsFromIdentity)
    return FIXED;
  if (roleMovesData(info->role))
    return LINEAR;
  if (roleContracts(info->role))
    return formOfLayer(graph, op);
  if (roleTakesStatistics(info->role))
    return info->names.epsilon ? (Form){.kind = FORM_NORM} : FIXED;
  switch (info->role) {
  case ROLE_MEAN:
  case ROLE_AVERAGE:
  case ROLE_BIAS_ADD:
  case ROLE_AXIS_SIZE: return LINEAR;
  case ROLE_CAST: return isF32(operandOf(op, 0)) && isF32(resultOf(op)) ? LINEAR : FIXED;
  case ROLE_OTHER: return info->compares ? LINEAR : formOfOperator(plainOperatorOf(graph, op));
  case ROLE_REDUCE: return formOfOperator(info->op).kind == FORM_LINEAR ? LINEAR : FIXED;
  default: return formOfOperator(plainOperatorOf(graph, op));
  }
}

// Degrees.

static int degreeOf(Graph *graph, const Map *degrees, MlirValue value) {
  if (!isF32(value))
    return 0;
  return (int)mapGet(degrees, value.ptr, ignoresScale(graph, value) ? ANY_DEGREE : 0);
}

static bool setDegree(Graph *graph, Map *degrees, MlirValue value, int degree) {
  return checkMemory(graph, mapSet(degrees, value.ptr, degree));
}

static int commonDegree(int a, int b) {
  if (a == ANY_DEGREE || b == ANY_DEGREE)
    return a == ANY_DEGREE ? b : a;
  return a == b ? a : NO_DEGREE;
}

static int degreeOfOperands(Graph *graph, const Map *degrees, MlirOperation op) {
  int degree = ANY_DEGREE;
  for (int i = 0; i < operandCount(op); ++i)
    if (isF32(operandOf(op, i)))
      degree = commonDegree(degree, degreeOf(graph, degrees, operandOf(op, i)));
  return degree;
}

// Where any degree would be right, 0 is.
static int degreeOfFactor(Graph *graph, const Map *degrees, MlirOperation op, int operand) {
  int degree = degreeOf(graph, degrees, operandOf(op, operand));
  return degree == ANY_DEGREE ? 0 : degree;
}

static int wholeDegree(double degree) {
  return degree == floor(degree) && fabs(degree) <= MOST_DEGREE ? (int)degree : NO_DEGREE;
}

static int degreeOfProduct(Graph *graph, const Map *degrees, MlirOperation op, const Form *form) {
  int first = degreeOfFactor(graph, degrees, op, form->first);
  int second = degreeOfFactor(graph, degrees, op, form->second);
  int degree = wholeDegree(form->divides ? first - second : first + second);
  if (form->addend == NO_OPERAND)
    return degree;
  return commonDegree(degree, degreeOf(graph, degrees, operandOf(op, form->addend)));
}

bool readPower(Graph *graph, MlirOperation op, double *power) {
  switch (plainOperatorOf(graph, op)) {
  case OPERATOR_SQUARE: *power = 2; return true;
  case OPERATOR_SQRT: *power = 0.5; return true;
  case OPERATOR_RSQRT: *power = -0.5; return true;
  case OPERATOR_RECIPROCAL: *power = -1; return true;
  case OPERATOR_POW: return readOneNumber(graph, operandOf(op, 1), power);
  default: return false;
  }
}

static int degreeOfResult(Graph *graph, const Map *degrees, MlirOperation op) {
  if (hasOpenRegions(graph, op))
    return NO_DEGREE;
  int shared = degreeOfOperands(graph, degrees, op);
  if (shared == 0 || shared == ANY_DEGREE)
    return operandCount(op) == 0 && resultCount(op) == 1 ? degreeOf(graph, degrees, resultOf(op))
                                                         : 0;
  // A clamp's bounds are not among its operands.
  if (!hasNoOtherFloats(op) || resultCount(op) != 1 || infoOf(graph, op)->names.low)
    return NO_DEGREE;
  Form form = formByRole(graph, op);
  if (form.kind == FORM_LINEAR)
    return shared;
  if (form.kind == FORM_PRODUCT)
    return degreeOfProduct(graph, degrees, op, &form);
  double power;
  if (!readPower(graph, op, &power))
    return NO_DEGREE;
  return wholeDegree(power * degreeOfFactor(graph, degrees, op, 0));
}

static bool passDegrees(Graph *graph, Map *degrees, MlirOperation op) {
  int degree = degreeOfResult(graph, degrees, op);
  if (degree == NO_DEGREE)
    return false;
  return resultCount(op) == 0 || setDegree(graph, degrees, resultOf(op), degree);
}

// Whether the body yields degree 1, if every operand but `unscaled` has it.
static bool bodyIsLinear(Graph *graph, MlirOperation op, int unscaled) {
  MlirBlock body = entryBlock(op, 0);
  MlirOperation yield = mlirBlockGetTerminator(body);
  Map degrees = {0};
  bool holds = true;
  for (int i = 0; holds && i < operandCount(op); ++i)
    holds = setDegree(graph, &degrees, mlirBlockGetArgument(body, i), i == unscaled ? 0 : 1);
  for (MlirOperation inner = mlirBlockGetFirstOperation(body); holds && inner.ptr != yield.ptr;
       inner = mlirOperationGetNextInBlock(inner))
    holds = passDegrees(graph, &degrees, inner);
  if (holds && isF32(resultOf(op)))
    holds = commonDegree(1, degreeOf(graph, &degrees, operandOf(yield, 0))) == 1;
  mapFree(&degrees);
  return holds;
}

static Form formOfBody(Graph *graph, MlirOperation op) {
  enum { FIRST, SECOND, OUTPUT, PRODUCT_OPERANDS };
  MlirBlock body = entryBlock(op, 0);
  if (!body.ptr || resultCount(op) != 1 || mlirBlockGetNumArguments(body) != operandCount(op))
    return FIXED;
  if (bodyIsLinear(graph, op, NO_OPERAND))
    return LINEAR;
  if (operandCount(op) != PRODUCT_OPERANDS || !bodyIsLinear(graph, op, FIRST) ||
      !bodyIsLinear(graph, op, SECOND))
    return FIXED;
  return (Form){.kind = FORM_PRODUCT, .first = FIRST, .second = SECOND, .addend = OUTPUT};
}

// Nobody has verified an op whose row has no ports.
Form formOf(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  if (!info->ports || !roleIsPure(info->role) || operandCount(op) == 0 ||
      !usesOnlyFirstResult(op) || !hasNoOtherFloats(op) || isMarkedKeep(op))
    return FIXED;
  Form form = info->body.isStructured ? formOfBody(graph, op) : formByRole(graph, op);
  if (form.kind == FORM_PRODUCT &&
      !(isF32(operandOf(op, form.first)) && isF32(operandOf(op, form.second))))
    return FIXED;
  return form.kind == FORM_LINEAR || isF32(resultOf(op)) ? form : FIXED;
}

// Norms.

static bool isListed(const OpList *ops, MlirOperation op) {
  FOR_EACH (const MlirOperation, listed, ops)
    if (listed->ptr == op.ptr)
      return true;
  return false;
}

static bool isDataOf(Graph *graph, const Normalization *norm, const OpList *ops, MlirValue value) {
  for (int i = 0; i < MOST_NORM_FACTORS; ++i)
    if (norm->factors[i].ptr == value.ptr)
      return false;
  return isF32(value) && !isListed(ops, definingOp(value)) && !isConstant(graph, value);
}

static bool isSeenOutside(const OpList *ops, MlirValue value) {
  FOR_EACH_USE (use, value)
    if (!isListed(ops, mlirOpOperandGetOwner(use)))
      return true;
  return false;
}

static bool isReady(const OpList *ops, const Map *degrees, MlirOperation op) {
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue operand = operandOf(op, i);
    if (isListed(ops, definingOp(operand)) && mapGet(degrees, operand.ptr, NO_DEGREE) == NO_DEGREE)
      return false;
  }
  return true;
}

static bool passDegreesInNorm(Graph *graph, const Normalization *norm, Map *degrees,
                              MlirOperation op) {
  if (op.ptr != norm->guard.ptr)
    return passDegrees(graph, degrees, op);
  return degreeOf(graph, degrees, operandOf(op, 1 - norm->epsilonOperand)) == 2 &&
         setDegree(graph, degrees, resultOf(op), 2);
}

bool findDegreesInNorm(Graph *graph, const Normalization *norm, const OpList *ops, Map *degrees) {
  if (norm->kind != BY_LENGTH || !isListed(ops, norm->guard) || operandCount(norm->guard) != 2 ||
      !isConstant(graph, operandOf(norm->guard, norm->epsilonOperand)))
    return false;
  FOR_EACH (const MlirOperation, op, ops) {
    if (resultCount(*op) != 1 || !hasNoOtherFloats(*op) || isMarkedKeep(*op))
      return false;
    for (int i = 0; i < operandCount(*op); ++i)
      if (isDataOf(graph, norm, ops, operandOf(*op, i)) &&
          !setDegree(graph, degrees, operandOf(*op, i), 1))
        return false;
  }
  // The list is short, and in no particular order.
  for (size_t round = 0; round < ops->count; ++round)
    FOR_EACH (const MlirOperation, op, ops) {
      bool isDone = mapGet(degrees, resultOf(*op).ptr, NO_DEGREE) != NO_DEGREE;
      if (!isDone && isReady(ops, degrees, *op) && !passDegreesInNorm(graph, norm, degrees, *op))
        return false;
    }
  FOR_EACH (const MlirOperation, op, ops) {
    int64_t degree = mapGet(degrees, resultOf(*op).ptr, NO_DEGREE);
    if (degree == NO_DEGREE || (degree != 0 && isSeenOutside(ops, resultOf(*op))))
      return false;
  }
  return true;
}
