// IREE slides a window only over static shapes. So a dynamic convolution or reduce_window is made
// again for the shapes at hand, with attributes for the operands that describe its window. It also
// lowers no product that names an algorithm, which goes if it only repeats the op's types.
//
// The C API cannot list or remove the properties of an op that MLIR does not know, so a new op gets
// them by name. IREE verifies the result.
#include "Execute/Lowering/StableHlo/HloRestate.h"

#include "Support/Checked.h"

#include <stdio.h>
#include <string.h>

// The lists that describe a window, in the order of a dynamic reduce_window's last operands.
enum { SIZES, STRIDES, BASE_DILATIONS, DILATIONS, PADDING, WINDOW_LISTS };

typedef struct Window {
  Shape lists[WINDOW_LISTS]; // the padding has two entries for each axis
} Window;

static const char *const REDUCE_WINDOW_ATTRS[WINDOW_LISTS] = {
    "window_dimensions", "window_strides", "base_dilations", "window_dilations", "padding"};
static const char *const CONVOLUTION_ATTRS[WINDOW_LISTS] = {NULL, "window_strides", "lhs_dilation",
                                                            "rhs_dilation", "padding"};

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

// The lists from `first` on are operands, and those before it are attributes.
static bool readWindow(MlirOperation op, const char *const *names, const Tensor *listOperands,
                       int first, int rank, Window *window) {
  for (int list = names[SIZES] ? SIZES : STRIDES; list < WINDOW_LISTS; ++list) {
    Shape *entries = &window->lists[list];
    int length = list == PADDING ? 2 * rank : rank;
    if (length > MAX_RANK)
      return false;
    *entries = shapeFilled(length, list == PADDING ? 0 : 1);
    bool isRead = list >= first ? readIntegers(&listOperands[list - first], entries)
                                : readList(op, names[list], entries);
    if (!isRead || entries->rank != length)
      return false;
  }
  return true;
}

// How many windows fit along an axis of the window. Negative if its numbers make no sense.
static int64_t countWindows(const Window *window, int axis, int64_t size) {
  const Shape *lists = window->lists;
  for (int list = SIZES; list < PADDING; ++list)
    if (lists[list].dims[axis] < 1 || lists[list].dims[axis] > INT32_MAX)
      return -1;
  int64_t before = lists[PADDING].dims[2 * (ptrdiff_t)axis];
  int64_t after = lists[PADDING].dims[2 * (ptrdiff_t)axis + 1];
  if (size > INT32_MAX || minInt(before, after) < INT32_MIN || maxInt(before, after) > INT32_MAX)
    return -1;
  int64_t padded = (size ? (size - 1) * lists[BASE_DILATIONS].dims[axis] + 1 : 0) + before + after;
  int64_t span = (lists[SIZES].dims[axis] - 1) * lists[DILATIONS].dims[axis] + 1;
  return span > padded ? 0 : (padded - span) / lists[STRIDES].dims[axis] + 1;
}

static void writeWindow(MlirOperation op, const char *const *names, const Window *window,
                        const Shape *resultShape) {
  MlirContext context = mlirOperationGetContext(op);
  for (int list = names[SIZES] ? SIZES : STRIDES; list < PADDING; ++list)
    setAttr(op, names[list], listAttr(context, &window->lists[list]));
  const Shape *padding = &window->lists[PADDING];
  MlirType pairs = tensorType(context, DTYPE_I64, &SHAPE(padding->rank / 2, 2));
  setAttr(op, names[PADDING], mlirDenseElementsAttrInt64Get(pairs, padding->rank, padding->dims));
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

enum { INPUT, WEIGHT, OUTPUT, LAYOUTS };

// Each has a letter or a digit for each axis, from "[b, 0, f]x[0, i, o]->[b, 0, f]".
typedef struct Layouts {
  char of[LAYOUTS][MAX_RANK + 1];
} Layouts;

static Layouts readLayouts(MlirOperation op) {
  Layouts layouts = {0};
  Text text = {0};
  if (hasAttr(op, "dimension_numbers"))
    mlirAttributePrint(getAttr(op, "dimension_numbers"), appendToText, &text);
  const char *at = textString(&text);
  for (int layout = 0; layout < LAYOUTS; ++layout) {
    while (*at && *at != '[')
      ++at;
    for (int axis = 0; *at && *at != ']'; ++at)
      if (!strchr("[, ", *at) && axis < MAX_RANK)
        layouts.of[layout][axis++] = *at;
  }
  textFree(&text);
  return layouts;
}

// Negative if the operand has no such axis.
static int64_t sizeAt(const Layouts *layouts, const Tensor *operands, int operand, char letter) {
  const Shape *shape = &operands[operand].shape;
  for (int axis = 0; axis < shape->rank; ++axis)
    if (layouts->of[operand][axis] == letter)
      return shape->dims[axis];
  return -1;
}

static Shape inferConvolution(MlirOperation op, const Tensor *operands, Window *window) {
  Layouts layouts = readLayouts(op);
  Shape shape = shapeFilled((int)strlen(layouts.of[OUTPUT]), -1);
  int64_t batchGroups = 1;
  (void)readInteger(op, "batch_group_count", &batchGroups);
  for (int axis = 0; axis < shape.rank; ++axis) {
    char letter = layouts.of[OUTPUT][axis];
    int64_t size = sizeAt(&layouts, operands, INPUT, letter);
    int spatial = letter - '0';
    if (letter == 'f') {
      shape.dims[axis] = sizeAt(&layouts, operands, WEIGHT, 'o');
    } else if (letter == 'b' && size >= 0 && batchGroups > 0) {
      shape.dims[axis] = size / batchGroups;
    } else if (size >= 0 && spatial >= 0 &&
               spatial < minInt(window->lists[STRIDES].rank, MAX_RANK)) {
      window->lists[SIZES].dims[spatial] = sizeAt(&layouts, operands, WEIGHT, letter);
      shape.dims[axis] = countWindows(window, spatial, size);
    }
  }
  return shape;
}

static MlirOperation restateConvolution(MlirOperation op, const Tensor *operands, Error *error) {
  enum { FACTORS = 2, OTHER_AXES = 2 };
  static const char *const KEPT[] = {"dimension_numbers", "feature_group_count",
                                     "batch_group_count", "window_reversal", NULL};
  bool takesPadding = opIs(op, "stablehlo.dynamic_conv");
  if (operandCount(op) != FACTORS + takesPadding || resultCount(op) != 1 ||
      operands->shape.rank < OTHER_AXES)
    return refuse(error, "it has the wrong number of operands, results or axes");
  Window window = {0};
  if (!readWindow(op, CONVOLUTION_ATTRS, operands + FACTORS, takesPadding ? PADDING : WINDOW_LISTS,
                  operands->shape.rank - OTHER_AXES, &window))
    return refuse(error, "its window is malformed");
  Shape shape = inferConvolution(op, operands, &window);
  if (shapeCount(&shape) < 0)
    return refuse(error, "its window or its dimension_numbers do not suit its operands");
  MlirOperation copy = createLike(op, "stablehlo.convolution", FACTORS, 0, KEPT);
  if (!copy.ptr)
    return refuse(error, "out of memory");
  writeWindow(copy, CONVOLUTION_ATTRS, &window, &shape);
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

static MlirOperation restateReduction(MlirOperation op, const Tensor *operands, Error *error) {
  int values = 2 * resultCount(op);
  bool takesLists = isDynamicReduceWindow(op);
  MlirOperation reducer = findReducer(op);
  if (!values || operandCount(op) != values + (takesLists ? WINDOW_LISTS : 0) || !reducer.ptr ||
      !entryBlock(reducer, 0).ptr)
    return refuse(error, "it has the wrong number of operands, results or regions");
  Shape shape = operands->shape;
  Window window = {0};
  if (!readWindow(op, REDUCE_WINDOW_ATTRS, operands + values, takesLists ? SIZES : WINDOW_LISTS,
                  shape.rank, &window))
    return refuse(error, "its window is malformed");
  for (int axis = 0; axis < shape.rank; ++axis)
    shape.dims[axis] = countWindows(&window, axis, shape.dims[axis]);
  if (shapeCount(&shape) < 0)
    return refuse(error, "its window does not suit its operands");
  MlirOperation copy = createLike(op, "stablehlo.reduce_window", values, 1, (const char *[]){NULL});
  if (!copy.ptr)
    return refuse(error, "out of memory");
  writeWindow(copy, REDUCE_WINDOW_ATTRS, &window, &shape);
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
