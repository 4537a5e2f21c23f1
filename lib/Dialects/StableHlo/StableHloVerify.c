// Checks what a pass would take on trust: the numbers, shapes and element types of an op's values.
// The constraints are those of the StableHLO specification.
#include "Dialects/StableHlo/StableHlo.h"

bool checkCounts(const Query *query, int operands, int results, int regions) {
  MlirOperation op = query->op;
  bool hasOperands = operands == ONE_OR_MORE ? operandCount(op) > 0 : operandCount(op) == operands;
  if (!hasOperands || resultCount(op) != results || mlirOperationGetNumRegions(op) != regions)
    return FAIL(query->error, "it has the wrong number of operands, results or regions");
  for (int i = 0; i < touchedValueCount(op); ++i)
    if (valueRank(touchedValue(op, i)) < 0)
      return FAIL(query->error, "an operand or a result is not a tensor of at most %d axes",
                  MAX_RANK);
  return true;
}

bool checkSameElements(const Query *query, MlirValue a, MlirValue b) {
  if (!mlirTypeEqual(elementTypeOf(mlirValueGetType(a)), elementTypeOf(mlirValueGetType(b))))
    return FAIL(query->error, "its operands and its result differ in element type");
  return true;
}

bool checkResultShape(const Query *query, const Shape *shape) {
  Shape declared;
  valueShape(resultOf(query->op), &declared);
  if (!shapeCompatible(shape, &declared))
    return FAIL(query->error, "its operands give shape %s, not that of its result",
                shapeText(shape).text);
  return true;
}

bool requireList(const Query *query, const char *name, int length, Shape *list) {
  if (!hasAttr(query->op, name) || !readList(query->op, name, list))
    return FAIL(query->error, "attribute '%s' must be a list of integers", name);
  if (length >= 0 && list->rank != length)
    return FAIL(query->error, "attribute '%s' must have %d entries", name, length);
  return true;
}

bool checkAxis(const Query *query, const char *name, int rank) {
  int64_t axis = -1;
  if (!readInteger(query->op, name, &axis) || axis < 0 || axis >= rank)
    return FAIL(query->error, "attribute '%s' must be one of %d axes", name, rank);
  return true;
}

Shape shapeOfOperand(MlirOperation op, int operand) {
  Shape shape = {0};
  valueShape(operandOf(op, operand), &shape);
  return shape;
}

bool verifyHloConstant(const Query *query) {
  if (!checkCounts(query, 0, 1, 0))
    return false;
  MlirAttribute value = getAttr(query->op, query->info->attr);
  // A pass sets the value of a constant that it makes only at its end.
  if (value.ptr &&
      (!mlirAttributeIsAElements(value) ||
       !mlirTypeEqual(mlirAttributeGetType(value), mlirValueGetType(resultOf(query->op)))))
    return FAIL(query->error, "its value does not have the type of its result");
  return true;
}

// Elementwise ops.

static int arityOf(const Query *query) {
  return opIs(query->op, "stablehlo.atan2") ? 2 : operatorArity(query->info->op);
}

// A selection's condition and a clamp's bounds may be single values.
static bool mayBeScalar(Operator op, int operand) {
  return (op == OPERATOR_SELECT && operand == 0) || (op == OPERATOR_BETWEEN && operand != 1);
}

static bool checkShapesOfOperands(const Query *query) {
  for (int i = 0; i < operandCount(query->op); ++i) {
    Shape shape = shapeOfOperand(query->op, i);
    bool isScalar = shape.rank == 0 && mayBeScalar(query->info->op, i);
    if (!isScalar && !checkResultShape(query, &shape))
      return false;
  }
  return true;
}

static bool takesTruthValues(Operator op) {
  switch (op) {
  case OPERATOR_ADD:
  case OPERATOR_MULTIPLY:
  case OPERATOR_MAXIMUM:
  case OPERATOR_MINIMUM:
  case OPERATOR_BETWEEN:
  case OPERATOR_SELECT:
  case OPERATOR_BITWISE_NOT:
  case OPERATOR_BITWISE_AND:
  case OPERATOR_BITWISE_OR:
  case OPERATOR_BITWISE_XOR: return true;
  default: return false;
  }
}

static bool takesType(const OpInfo *info, DType dtype) {
  if (dtype == DTYPE_I1)
    return takesTruthValues(info->op);
  if (dtypeIsFloat(dtype))
    return dtypeIn(DTYPE_F32, info->types);
  return !info->types || dtypeIn(dtype, info->types) || info->op == OPERATOR_SQUARE;
}

bool verifyHloElementwise(const Query *query) {
  MlirOperation op = query->op;
  if (!checkCounts(query, arityOf(query), 1, 0) || !checkShapesOfOperands(query))
    return false;
  bool selects = query->info->op == OPERATOR_SELECT;
  if (selects && valueDType(operandOf(op, 0)) != DTYPE_I1)
    return FAIL(query->error, "its condition is not of type i1");
  for (int i = selects ? 1 : 0; i < operandCount(op); ++i)
    if (!checkSameElements(query, operandOf(op, i), resultOf(op)))
      return false;
  if (!takesType(query->info, valueDType(resultOf(op))))
    return FAIL(query->error, "it is not defined on %s",
                typeText(elementTypeOf(mlirValueGetType(resultOf(op)))).text);
  return true;
}

static bool hasFittingCompareType(MlirOperation op, DType dtype) {
  static const char NAME[] = "compare_type";
  if (!hasAttr(op, NAME) || attrMentions(op, NAME, " NOTYPE>"))
    return true;
  if (dtypeIsFloat(dtype))
    return attrMentions(op, NAME, " FLOAT>") || attrMentions(op, NAME, " TOTALORDER>");
  return attrMentions(op, NAME, dtypeIsSigned(dtype) ? " SIGNED>" : " UNSIGNED>");
}

bool verifyHloComparison(const Query *query) {
  MlirOperation op = query->op;
  if (!checkCounts(query, 2, 1, 0) || !checkShapesOfOperands(query) ||
      !checkSameElements(query, operandOf(op, 0), operandOf(op, 1)))
    return false;
  if (valueDType(resultOf(op)) != DTYPE_I1)
    return FAIL(query->error, "its result is not of type i1");
  if (!hasFittingCompareType(op, valueDType(operandOf(op, 0))))
    return FAIL(query->error, "its compare_type does not suit its operands");
  return true;
}

bool verifyHloConversion(const Query *query) {
  return checkCounts(query, 1, 1, 0) && checkShapesOfOperands(query);
}

// Positions and sizes.

bool verifyHloIota(const Query *query) {
  int operands = opIs(query->op, "stablehlo.iota") ? 0 : 1;
  return checkCounts(query, operands, 1, 0) &&
         checkAxis(query, query->info->attr, valueRank(resultOf(query->op)));
}

bool verifyHloSize(const Query *query) {
  if (!checkCounts(query, 1, 1, 0) || !checkResultShape(query, &(Shape){0}))
    return false;
  return checkAxis(query, "dimension", valueRank(operandOf(query->op, 0)));
}

bool verifyHloTopK(const Query *query) {
  return checkCounts(query, 1, 2, 0) &&
         checkSameElements(query, operandOf(query->op, 0), resultOf(query->op));
}

// Control flow.

static bool mayStandFor(MlirValue a, MlirValue b) {
  Shape first;
  Shape second;
  if (!valueShape(a, &first) || !valueShape(b, &second))
    return mlirTypeEqual(mlirValueGetType(a), mlirValueGetType(b));
  return shapeCompatible(&first, &second) &&
         mlirTypeEqual(elementTypeOf(mlirValueGetType(a)), elementTypeOf(mlirValueGetType(b)));
}

static bool operandsMatchResults(MlirOperation giver, MlirOperation taker) {
  if (operandCount(giver) != resultCount(taker))
    return false;
  for (int i = 0; i < operandCount(giver); ++i)
    if (!mayStandFor(operandOf(giver, i), mlirOperationGetResult(taker, i)))
      return false;
  return true;
}

// The return that ends the region's one block, whose arguments are the op's first `arguments`
// results. Null if the region is not of that form.
static MlirOperation findReturn(MlirOperation op, int region, int arguments) {
  MlirBlock block = entryBlock(op, region);
  if (!block.ptr || mlirBlockGetNextInRegion(block).ptr ||
      mlirBlockGetNumArguments(block) != arguments)
    return NO_OP;
  for (int i = 0; i < arguments; ++i)
    if (!mayStandFor(mlirBlockGetArgument(block, i), mlirOperationGetResult(op, i)))
      return NO_OP;
  MlirOperation last = terminatorOf(block);
  return opIs(last, "stablehlo.return") ? last : NO_OP;
}

static bool isScalarOf(MlirValue value, DType dtype) {
  return valueRank(value) == 0 && valueDType(value) == dtype;
}

bool verifyHloWhile(const Query *query) {
  enum { CONDITION, BODY, REGIONS };
  MlirOperation op = query->op;
  if (mlirOperationGetNumRegions(op) != REGIONS || !operandsMatchResults(op, op))
    return FAIL(query->error, "it must have two regions, and a result like each operand");
  MlirOperation test = findReturn(op, CONDITION, resultCount(op));
  if (!test.ptr || operandCount(test) != 1 || !isScalarOf(operandOf(test, 0), DTYPE_I1))
    return FAIL(query->error, "its first region must take its values and return one i1");
  MlirOperation next = findReturn(op, BODY, resultCount(op));
  if (!next.ptr || !operandsMatchResults(next, op))
    return FAIL(query->error, "its second region must take and return its values");
  return true;
}

bool verifyHloBranches(const Query *query) {
  MlirOperation op = query->op;
  bool isIf = query->info->role == ROLE_IF;
  intptr_t regions = mlirOperationGetNumRegions(op);
  if (operandCount(op) != 1 || !isScalarOf(operandOf(op, 0), isIf ? DTYPE_I1 : DTYPE_I32) ||
      (isIf ? regions != 2 : regions < 1))
    return FAIL(query->error, "it must have one selector, and a region for each of its cases");
  for (int region = 0; region < regions; ++region) {
    MlirOperation last = findReturn(op, region, 0);
    if (!last.ptr || !operandsMatchResults(last, op))
      return FAIL(query->error, "a region does not return its results");
  }
  return true;
}
