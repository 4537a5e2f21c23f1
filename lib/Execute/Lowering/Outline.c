// The op is cloned into a new function, and each of its inputs becomes an argument. Here the shift
// must be a constant, the run has met the shape [3], and TOSA's bf16 is computed in f32:
//
//   tosa.mul %a, %b, %shift : (tensor<?xbf16>, tensor<?xbf16>, tensor<1xi8>) -> tensor<?xbf16>
//
//   func.func @kernel(%a: tensor<3xf32>, %b: tensor<3xf32>, %unused: tensor<1xi8>) {
//     %shift = tosa.const dense<0>
//     %0 = tosa.mul %a, %b, %shift : (...) -> tensor<3xf32>
//     return %0
//   }
//
// StableHLO's types change too (StableHlo/HloKernel.h), and others stay. A scalar is extracted from
// its argument on the way in, and wrapped in a tensor on the way out.
#include "Execute/Lowering/Outline.h"

#include "Execute/Lowering/StableHlo/HloKernel.h"
#include "Execute/Lowering/StableHlo/HloRestate.h"
#include "Execute/Lowering/Tosa/TosaOps.h"
#include "Execute/Ops.h"
#include "Execute/Quiet.h"
#include "IR/Regions.h"
#include "Support/Checked.h"

#include <string.h>

// Twice the widest element, which leaves room for what an allocator adds.
enum { GENEROUS_ELEMENT_BYTES = 16 };

static const char ANNOTATION_PREFIX[] = "precast.";

// The inputs.

static bool collectBlockInputs(MlirBlock block, ValueList *inputs, Error *error) {
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(block); ++i)
    if (!VECTOR_PUSH(inputs, mlirBlockGetArgument(block, i)))
      return outOfMemory(error);
  if (!collectCaptures(mlirBlockGetParentOperation(block), inputs))
    return outOfMemory(error);
  return true;
}

bool collectKernelInputs(MlirOperation op, ValueList *inputs, Error *error) {
  if (isForeignTerminator(op))
    return collectBlockInputs(mlirOperationGetBlock(op), inputs, error);
  for (int i = 0; i < operandCount(op); ++i)
    if (!VECTOR_PUSH(inputs, operandOf(op, i)))
      return outOfMemory(error);
  if (!collectCaptures(op, inputs))
    return outOfMemory(error);
  return true;
}

// Whether the kernel holds the input's value as a constant.
static bool isBuiltIn(MlirOperation op, const ValueList *inputs, size_t index) {
  if (isShapeType(mlirValueGetType(inputs->items[index])))
    return true;
  bool isOperand = index < (size_t)operandCount(op);
  return isOperand && tosaNeedsConstant(op, (int)index);
}

static bool foreseeInput(MlirOperation op, const ValueList *inputs, size_t index, Tensor *tensor,
                         Error *error) {
  MlirValue value = inputs->items[index];
  if (isBuiltIn(op, inputs, index)) {
    if (!isConstantOp(definingOp(value)))
      return false;
    return readConstantOp(definingOp(value), tensor, error);
  }
  if (!isTosaOp(op))
    return true;
  if (!runtimeShape(mlirValueGetType(value), &tensor->shape))
    return false;
  return tensorCount(tensor) >= 0;
}

bool foreseeKernelInputs(MlirOperation op, const ValueList *inputs, TensorList *tensors,
                         Error *error) {
  if (hloNeedsShapes(op))
    return false;
  for (size_t i = 0; i < inputs->count; ++i) {
    Tensor tensor = {0};
    if (!foreseeInput(op, inputs, i, &tensor, error))
      return false;
    if (!tensorListPush(tensors, tensor, error))
      return false;
  }
  return true;
}

// The function.

typedef struct Outliner {
  Compute *compute;
  MlirOperation op;
  const ValueList *inputs;
  const Tensor *tensors;
  MlirContext context;
  MlirLocation location;
  // What is being built.
  MlirOperation function, copy;
  MlirBlock body;
  VECTOR(MlirType) argumentTypes, resultTypes;
} Outliner;

static Error *errorOf(const Outliner *o) { return &o->compute->error; }

static void createFunction(Outliner *o) {
  o->function = createOpWithRegions("func.func", o->location, &(ValueList){0}, NULL, 0, 1);
  o->body = mlirBlockCreate(0, NULL, NULL);
  mlirRegionAppendOwnedBlock(mlirOperationGetRegion(o->function, 0), o->body);
  setFunctionName(o->function, "kernel");
}

static void updateSignature(Outliner *o) {
  MlirType type =
      mlirFunctionTypeGet(o->context, (intptr_t)o->argumentTypes.count, o->argumentTypes.items,
                          (intptr_t)o->resultTypes.count, o->resultTypes.items);
  setAttr(o->function, "function_type", mlirTypeAttrGet(type));
}

static MlirValue appendUnary(Outliner *o, const char *name, MlirValue operand, MlirType type) {
  MlirOperation op = createOp(name, o->location, VALUES(operand), &type, 1, NULL);
  mlirBlockAppendOwnedOperation(o->body, op);
  return resultOf(op);
}

static MlirOperation appendReturn(Outliner *o, const MlirValue *values, size_t count) {
  MlirOperation op = createOp("func.return", o->location, values, (int)count, NULL, 0, NULL);
  mlirBlockAppendOwnedOperation(o->body, op);
  updateSignature(o);
  return op;
}

// Annotations would keep equal kernels apart.
static void dropAnnotations(MlirOperation op) {
  for (intptr_t i = mlirOperationGetNumDiscardableAttributes(op) - 1; i >= 0; --i) {
    const char *name = mlirIdentifierStr(mlirOperationGetDiscardableAttribute(op, i).name).data;
    if (strncmp(name, ANNOTATION_PREFIX, strlen(ANNOTATION_PREFIX)) == 0)
      setAttr(op, name, NO_ATTR);
  }
}

static MlirType asTensorType(MlirType type) {
  return mlirTypeIsATensor(type) ? type : typeWithShape(type, &(Shape){0});
}

static bool findArgumentType(Outliner *o, size_t index, MlirType *type) {
  MlirType declared = mlirValueGetType(o->inputs->items[index]);
  if (isTosaOp(o->op) || isShapeType(declared))
    return findTosaOperandType(o->op, declared, &o->tensors[index].shape, type, errorOf(o));
  *type = asTensorType(declared);
  if (o->copy.ptr && isHloOp(o->op) && index < (size_t)operandCount(o->copy))
    *type = asTensorType(hloKernelType(o->op, o->inputs->items[index]));
  if (hloNeedsShapes(o->op))
    *type = typeWithShape(*type, &o->tensors[index].shape);
  if (!mlirTypeIsARankedTensor(*type))
    return FAIL(errorOf(o), "an operand is unranked");
  return true;
}

// Adds an argument, and returns what stands for the input in the body. Null on failure.
static MlirValue addInput(Outliner *o, size_t index) {
  MlirType type;
  if (!findArgumentType(o, index, &type))
    return NO_VALUE;
  if (!VECTOR_PUSH(&o->argumentTypes, type)) {
    outOfMemory(errorOf(o));
    return NO_VALUE;
  }
  MlirValue argument = mlirBlockAddArgument(o->body, type, o->location);
  MlirType declared = mlirValueGetType(o->inputs->items[index]);

  if (isBuiltIn(o->op, o->inputs, index)) {
    MlirOperation constant =
        createTosaConstant(o->compute, o->op, o->tensors, (int)index, declared, type);
    if (!constant.ptr)
      return NO_VALUE;
    mlirBlockAppendOwnedOperation(o->body, constant);
    return resultOf(constant);
  }
  if (!mlirTypeIsATensor(declared))
    return appendUnary(o, "tensor.extract", argument, declared);
  return argument;
}

// Makes the copy, or the ops `nested` in it, use the kernel's own value for an input.
static bool connectInput(Outliner *o, size_t index, const OpList *nested) {
  MlirValue value = addInput(o, index);
  if (!value.ptr)
    return false;
  if (index < (size_t)operandCount(o->copy)) {
    mlirOperationSetOperand(o->copy, (intptr_t)index, value);
    return true;
  }
  FOR_EACH (const MlirOperation, user, nested)
    mlirOperationReplaceUsesOfWith(*user, o->inputs->items[index], value);
  return true;
}

static bool connectInputs(Outliner *o) {
  OpList nested = {0};
  bool ok = true;
  if (!collectOps(o->copy, &nested))
    ok = outOfMemory(errorOf(o));
  for (size_t i = 0; ok && i < o->inputs->count; ++i)
    ok = connectInput(o, i, &nested);
  VECTOR_FREE(&nested);
  return ok;
}

static bool hasStaticResults(MlirOperation op) {
  for (int i = 0; i < resultCount(op); ++i)
    if (valueCount(mlirOperationGetResult(op, i)) < 0)
      return false;
  return true;
}

// Gives a TOSA op's results the types that follow from its new operands.
static bool specializeTosaResults(Outliner *o) {
  if (!retypeTosaResults(o->copy, errorOf(o)))
    return false;
  if (hasStaticResults(o->copy))
    return true;
  // A pass needs a whole function, so for now it returns nothing.
  MlirOperation terminator = appendReturn(o, NULL, 0);
  bool ok = inferTosaShapes(o->function, errorOf(o));
  mlirOperationDestroy(terminator);
  return ok;
}

// The size in bytes that a kernel asks for must not wrap around.
static bool checkResultType(MlirType type, Error *error) {
  Shape shape;
  if (!shapeOf(type, &shape))
    return FAIL(error, "a result is unranked");
  int64_t bytes = GENEROUS_ELEMENT_BYTES;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape.dims[axis] == DYNAMIC)
      continue;
    bool fits = checkedMultiply(bytes, shape.dims[axis], &bytes);
    if (!fits || shape.dims[axis] < 0)
      return FAIL(error, "no result can have the shape %s", shapeText(&shape).text);
  }
  return true;
}

static bool addResult(Outliner *o, MlirValue value, ValueList *returned) {
  MlirType type = asTensorType(mlirValueGetType(value));
  if (!checkResultType(type, errorOf(o)))
    return false;
  if (!mlirTypeIsATensor(mlirValueGetType(value)))
    value = appendUnary(o, "tensor.from_elements", value, type);
  if (!VECTOR_PUSH(returned, value))
    return outOfMemory(errorOf(o));
  if (!VECTOR_PUSH(&o->resultTypes, type))
    return outOfMemory(errorOf(o));
  return true;
}

// Returns the op's results, or a terminator's operands.
static bool returnValuesOf(Outliner *o, MlirOperation op) {
  ValueList returned = {0};
  bool ok = true;
  int count = isForeignTerminator(o->op) ? operandCount(op) : resultCount(op);
  for (int i = 0; ok && i < count; ++i)
    ok = addResult(o, touchedValue(op, i), &returned);
  if (ok)
    appendReturn(o, returned.items, returned.count);
  VECTOR_FREE(&returned);
  return ok;
}

static void retypeHloResults(Outliner *o) {
  for (int i = 0; i < resultCount(o->copy); ++i) {
    MlirValue result = mlirOperationGetResult(o->copy, i);
    mlirValueSetType(result, hloKernelType(o->op, result));
  }
}

// `owner` is a copy of the op that has the block.
static bool takeOverBlock(Outliner *o, MlirOperation owner, const OpList *nested) {
  MlirBlock block = entryBlock(owner, 0);
  for (size_t i = 0; i < o->inputs->count; ++i) {
    MlirValue value = addInput(o, i);
    if (!value.ptr)
      return false;
    bool isArgument = i < (size_t)mlirBlockGetNumArguments(block);
    MlirValue input = isArgument ? mlirBlockGetArgument(block, (intptr_t)i) : o->inputs->items[i];
    FOR_EACH (const MlirOperation, user, nested)
      mlirOperationReplaceUsesOfWith(*user, input, value);
  }
  MlirOperation terminator = terminatorOf(block);
  for (MlirOperation op = mlirBlockGetFirstOperation(block); op.ptr != terminator.ptr;
       op = mlirBlockGetFirstOperation(block)) {
    mlirOperationRemoveFromParent(op);
    mlirBlockAppendOwnedOperation(o->body, op);
  }
  return returnValuesOf(o, terminator);
}

static bool fillFromBlock(Outliner *o) {
  if (resultCount(o->op))
    return FAIL(errorOf(o), "its region's return has a result");
  MlirOperation owner = mlirOperationClone(mlirOperationGetParentOperation(o->op));
  OpList nested = {0};
  bool ok = collectOps(owner, &nested) ? takeOverBlock(o, owner, &nested) : outOfMemory(errorOf(o));
  VECTOR_FREE(&nested);
  mlirOperationDestroy(owner);
  return ok && verifyQuietly(o->function, errorOf(o));
}

static bool fillFunction(Outliner *o) {
  o->copy =
      isHloOp(o->op) ? restateHloOp(o->op, o->tensors, errorOf(o)) : mlirOperationClone(o->op);
  if (!o->copy.ptr)
    return false;
  dropAnnotations(o->copy);
  bool connected = connectInputs(o);
  // Even after a failure, so that the function owns it.
  mlirBlockAppendOwnedOperation(o->body, o->copy);
  if (!connected)
    return false;
  if (isTosaOp(o->op) && !specializeTosaResults(o))
    return false;
  if (isHloOp(o->op))
    retypeHloResults(o);
  if (!returnValuesOf(o, o->copy))
    return false;
  return verifyQuietly(o->function, errorOf(o));
}

MlirOperation outlineOp(Compute *compute, MlirOperation op, const ValueList *inputs,
                        const Tensor *tensors) {
  Outliner o = {
      .compute = compute,
      .op = op,
      .inputs = inputs,
      .tensors = tensors,
      .context = mlirOperationGetContext(op),
      .location = mlirOperationGetLocation(op),
  };
  createFunction(&o);
  bool ok = isForeignTerminator(op) ? fillFromBlock(&o) : fillFunction(&o);
  VECTOR_FREE(&o.argumentTypes);
  VECTOR_FREE(&o.resultTypes);
  if (!ok) {
    mlirOperationDestroy(o.function);
    return NO_OP;
  }
  return o.function;
}
