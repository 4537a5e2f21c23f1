// IREE slides a window only over static shapes. So a dynamic convolution or reduce_window is made
// again for the shapes at hand, with attributes for the operands that describe its window. It also
// lowers no product that names an algorithm, which goes if it only repeats the op's types.
//
// The C API cannot list or remove the properties of an op that MLIR does not know, so a new op gets
// them by name. IREE verifies the result.
#include "Execute/Lowering/StableHlo/HloRestate.h"

#include "Dialects/StableHlo/StableHloAttributes.h"
#include "Support/Checked.h"

#include <stdio.h>

bool isDynamicReduceWindow(MlirOperation op) {
  return opIs(op, "stablehlo.custom_call") &&
         attrMentions(op, "call_target_name", "\"stablehlo.dynamic_reduce_window\"");
}

bool hloNeedsShapes(MlirOperation op) {
  if (opIs(op, "stablehlo.dynamic_conv") || isDynamicReduceWindow(op))
    return true;
  if (!opIs(op, "stablehlo.convolution") && !opIs(op, "stablehlo.reduce_window"))
    return false;
  for (int i = 0; i < touchedValueCount(op); ++i)
    if (valueCount(touchedValue(op, i)) < 0)
      return true;
  return false;
}

// It has the op's results and first operands, and the attributes in the list, which null ends.
static MlirOperation createLike(MlirOperation op, const char *name, int operands, int regions,
                                const char *const *attributes) {
  ValueList values = {.items = calloc((size_t)operands, sizeof(MlirValue)),
                      .count = (size_t)operands};
  MlirType *types = calloc((size_t)resultCount(op), sizeof *types);
  MlirOperation copy = NO_OP;
  if (values.items && types) {
    for (int i = 0; i < operands; ++i)
      values.items[i] = operandOf(op, i);
    for (int i = 0; i < resultCount(op); ++i)
      types[i] = mlirValueGetType(mlirOperationGetResult(op, i));
    copy = createOpWithRegions(name, mlirOperationGetLocation(op), &values, types, resultCount(op),
                               regions);
  }
  free(values.items);
  free(types);
  for (; copy.ptr && *attributes; ++attributes)
    setAttr(copy, *attributes, getAttr(op, *attributes));
  return copy;
}

// Windows.

// How many windows fit along an axis of the window. Negative if its numbers make no sense.
static int64_t countWindows(const HloWindow *window, int axis, int64_t size) {
  int64_t length = window->sizes.dims[axis];
  int64_t stride = window->strides.dims[axis];
  int64_t baseDilation = window->baseDilations.dims[axis];
  int64_t dilation = window->dilations.dims[axis];
  int64_t before = window->padding.dims[2 * (ptrdiff_t)axis];
  int64_t after = window->padding.dims[2 * (ptrdiff_t)axis + 1];
  if (length < 1 || minInt(before, after) < INT32_MIN)
    return -1;
  const int64_t numbers[] = {size, length, stride, baseDilation, dilation, before, after};
  for (size_t i = 0; i < COUNT_OF(numbers); ++i)
    if (numbers[i] > INT32_MAX)
      return -1;
  int64_t padded = (size ? (size - 1) * baseDilation + 1 : 0) + before + after;
  int64_t span = (length - 1) * dilation + 1;
  return span > padded ? 0 : (padded - span) / stride + 1;
}

static void writeWindow(MlirOperation op, const HloWindow *window, const Shape *resultShape) {
  writeHloWindow(op, window);
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    mlirValueSetType(result, typeWithShape(mlirValueGetType(result), resultShape));
  }
}

static MlirOperation refuse(Error *error, const char *cause) {
  errorSet(error, "%s", cause);
  return NO_OP;
}

// Convolutions.

enum { INPUT, WEIGHT, FACTORS };

// Negative if the operand has no such axis.
static int64_t sizeAt(const Tensor *operand, const Shape *layout, int64_t entry) {
  int axis = axisInLayout(layout, entry);
  return axis != NO_AXIS && axis < operand->shape.rank ? operand->shape.dims[axis] : -1;
}

// The result's shape. Gives the window the weight's sizes.
static bool inferConvolution(MlirOperation op, const Tensor *operands, HloWindow *window,
                             Shape *shape) {
  HloLayouts layouts;
  if (!readHloLayouts(op, &layouts))
    return false;
  *shape = shapeFilled(layouts.output.rank, -1);
  int64_t batchGroups = integerOr(op, "batch_group_count", 1);
  for (int axis = 0; axis < shape->rank; ++axis) {
    int64_t entry = layouts.output.dims[axis];
    int64_t size = sizeAt(&operands[INPUT], &layouts.input, entry);
    if (entry == HLO_LETTER('f')) {
      shape->dims[axis] = sizeAt(&operands[WEIGHT], &layouts.weight, HLO_LETTER('o'));
    } else if (entry == HLO_LETTER('b') && size >= 0 && batchGroups > 0) {
      shape->dims[axis] = size / batchGroups;
    } else if (size >= 0 && entry >= 0 && entry < minInt(window->sizes.rank, MAX_RANK)) {
      window->sizes.dims[entry] = sizeAt(&operands[WEIGHT], &layouts.weight, entry);
      shape->dims[axis] = countWindows(window, (int)entry, size);
    }
  }
  return shapeCount(shape) >= 0;
}

static MlirOperation restateConvolution(MlirOperation op, const Tensor *operands, Error *error) {
  enum { OTHER_AXES = 2 };
  static const char *const KEPT[] = {"dimension_numbers", "feature_group_count",
                                     "batch_group_count", "window_reversal", NULL};
  bool takesPadding = opIs(op, "stablehlo.dynamic_conv");
  if (operandCount(op) != FACTORS + takesPadding || resultCount(op) != 1 ||
      operands->shape.rank < OTHER_AXES)
    return refuse(error, "it has the wrong number of operands, results or axes");
  int rank = operands->shape.rank - OTHER_AXES;
  HloWindow window;
  bool isRead = readHloWindow(op, rank, &window);
  if (isRead && takesPadding)
    isRead = tensorAsList(&operands[FACTORS], &window.padding) && isHloWindowOfRank(&window, rank);
  if (!isRead)
    return refuse(error, "its window is malformed");
  Shape shape;
  if (!inferConvolution(op, operands, &window, &shape))
    return refuse(error, "its window or its dimension_numbers do not suit its operands");
  MlirOperation copy = createLike(op, "stablehlo.convolution", FACTORS, 0, KEPT);
  if (!copy.ptr)
    return refuse(error, "out of memory");
  writeWindow(copy, &window, &shape);
  return copy;
}

// Reductions.

// The op whose region combines the elements: the function that a custom call names. May be null.
static MlirOperation findReducer(MlirOperation op) {
  if (!isDynamicReduceWindow(op))
    return op;
  MlirAttribute names = getAttr(op, "called_computations");
  if (!names.ptr || !mlirAttributeIsAArray(names) || mlirArrayAttrGetNumElements(names) != 1)
    return NO_OP;
  const void *name = symbolKey(mlirArrayAttrGetElement(names, 0));
  MlirOperation caller = op;
  while (!opIs(caller, "func.func"))
    caller = mlirOperationGetParentOperation(caller);
  FOR_EACH_OP_IN (function, mlirOperationGetBlock(caller))
    if (opIs(function, "func.func") && symbolKey(getAttr(function, "sym_name")) == name)
      return function;
  return NO_OP;
}

static void copyReducer(MlirOperation reducer, MlirOperation target) {
  MlirOperation copy = mlirOperationClone(reducer);
  mlirRegionTakeBody(mlirOperationGetRegion(target, 0), mlirOperationGetRegion(copy, 0));
  mlirOperationDestroy(copy);
  MlirOperation last = terminatorOf(entryBlock(target, 0));
  if (!opIs(last, "func.return"))
    return;
  MlirOperation end =
      createOp("stablehlo.return", mlirOperationGetLocation(last), NULL, 0, NULL, 0, NULL);
  mlirBlockAppendOwnedOperation(entryBlock(target, 0), end);
  ValueList returned = {0};
  // If one is missing for lack of memory, IREE refuses the op.
  for (int i = 0; i < operandCount(last); ++i)
    (void)VECTOR_PUSH(&returned, operandOf(last, i));
  mlirOperationSetOperands(end, (intptr_t)returned.count, returned.items);
  VECTOR_FREE(&returned);
  mlirOperationDestroy(last);
}

// The last operands of a dynamic reduce_window.
enum { SIZES, STRIDES, BASE_DILATIONS, DILATIONS, PADDING, WINDOW_LISTS };

static bool readWindowOperands(const Tensor *lists, int rank, HloWindow *window) {
  return tensorAsList(&lists[SIZES], &window->sizes) &&
         tensorAsList(&lists[STRIDES], &window->strides) &&
         tensorAsList(&lists[BASE_DILATIONS], &window->baseDilations) &&
         tensorAsList(&lists[DILATIONS], &window->dilations) &&
         tensorAsList(&lists[PADDING], &window->padding) && isHloWindowOfRank(window, rank);
}

static MlirOperation restateReduction(MlirOperation op, const Tensor *operands, Error *error) {
  int values = 2 * resultCount(op);
  bool takesLists = isDynamicReduceWindow(op);
  MlirOperation reducer = findReducer(op);
  if (!values || operandCount(op) != values + (takesLists ? WINDOW_LISTS : 0) || !reducer.ptr ||
      !entryBlock(reducer, 0).ptr)
    return refuse(error, "it has the wrong number of operands, results or regions");
  Shape shape = operands->shape;
  HloWindow window;
  bool isRead = takesLists ? readWindowOperands(operands + values, shape.rank, &window)
                           : readHloWindow(op, shape.rank, &window);
  if (!isRead)
    return refuse(error, "its window is malformed");
  for (int axis = 0; axis < shape.rank; ++axis)
    shape.dims[axis] = countWindows(&window, axis, shape.dims[axis]);
  if (shapeCount(&shape) < 0)
    return refuse(error, "its window does not suit its operands");
  MlirOperation copy = createLike(op, "stablehlo.reduce_window", values, 1, (const char *[]){NULL});
  if (!copy.ptr)
    return refuse(error, "out of memory");
  writeWindow(copy, &window, &shape);
  copyReducer(reducer, copy);
  return copy;
}

// Products.

static bool algorithmKeeps(MlirOperation op, const char *side, int operand) {
  char field[64];
  snprintf(field, sizeof field, "%s_precision_type = %s,", side,
           dtypeName(valueDType(operandOf(op, operand))));
  return attrMentions(op, "algorithm", field);
}

static MlirOperation restateProduct(MlirOperation op, Error *error) {
  if (operandCount(op) != 2 || resultCount(op) != 1 || !algorithmKeeps(op, "lhs", 0) ||
      !algorithmKeeps(op, "rhs", 1))
    return refuse(error, "its algorithm rounds its operands to other types, which the runner does "
                         "not do; convert them first, or leave out the precision");
  MlirOperation copy =
      createLike(op, opName(op), 2, 0, (const char *[]){"dot_dimension_numbers", NULL});
  return copy.ptr ? copy : refuse(error, "out of memory");
}

MlirOperation restateHloOp(MlirOperation op, const Tensor *operands, Error *error) {
  if (opIs(op, "stablehlo.dot_general") && hasAttr(op, "algorithm"))
    return restateProduct(op, error);
  if (!hloNeedsShapes(op))
    return mlirOperationClone(op);
  if (opIs(op, "stablehlo.convolution") || opIs(op, "stablehlo.dynamic_conv"))
    return restateConvolution(op, operands, error);
  return restateReduction(op, operands, error);
}
