#include "Runner/Outline.h"

#include "IR/Constant.h"
#include "Runner/Passes.h"
#include "Runner/TosaOps.h"
#include "Support/Checked.h"
#include "Support/Map.h"

#include <string.h>

typedef VECTOR(MlirType) TypeList;

typedef struct Outliner {
  Compute *compute;
  MlirOperation op;
  const ValueList *inputs;
  const Tensor *tensors;
  bool isTosa;
  MlirContext context;
  MlirLocation location;
  MlirOperation function;
  MlirBlock body;
  TypeList arguments, results;
} Outliner;

static bool isDefinedInside(MlirValue value, MlirOperation op) {
  MlirOperation owner = mlirValueIsAOpResult(value)
                            ? mlirOperationGetParentOperation(mlirOpResultGetOwner(value))
                            : mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value));
  while (owner.ptr && owner.ptr != op.ptr)
    owner = mlirOperationGetParentOperation(owner);
  return owner.ptr != NULL;
}

bool collectInputs(MlirOperation op, ValueList *inputs, Error *error) {
  OpList nested = {0};
  Map captured = {0};
  bool ok = collectOps(op, &nested);
  for (int i = 0; ok && i < operandCount(op); ++i)
    ok = VECTOR_PUSH(inputs, operandOf(op, i));
  FOR_EACH (MlirOperation, user, &nested) {
    for (int i = 0; ok && i < operandCount(*user); ++i) {
      MlirValue value = operandOf(*user, i);
      if (!isDefinedInside(value, op) && !mapGet(&captured, value.ptr, 0))
        ok = mapSet(&captured, value.ptr, 1) && VECTOR_PUSH(inputs, value);
    }
  }
  mapFree(&captured);
  VECTOR_FREE(&nested);
  return ok || outOfMemory(error);
}

bool isBuiltIn(MlirOperation op, const ValueList *inputs, size_t index) {
  return (int)index < operandCount(op) ? needsConstantOperand(op, (int)index)
                                       : isShapeType(mlirValueGetType(inputs->items[index]));
}

MlirType functionTypeOf(MlirOperation function) {
  return mlirTypeAttrGetValue(getAttr(function, "function_type"));
}

static MlirValue append(Outliner *o, const char *name, const MlirValue *operands, int count,
                        MlirType type, const NamedAttr *attributes) {
  MlirOperation op = createOp(name, o->location, operands, count, &type, 1, attributes);
  mlirBlockAppendOwnedOperation(o->body, op);
  return resultOf(op);
}

static bool findComputeDType(Outliner *o, MlirType type, DType *dtype) {
  *dtype = computeDType(o->op, runtimeDType(type));
  return *dtype ||
         FAIL(&o->compute->error, "it is not defined on %s", typeText(elementTypeOf(type)).text);
}

static MlirType asTensorType(MlirType type) {
  return mlirTypeIsATensor(type) ? type : typeWithShape(type, &(Shape){0});
}

static bool findArgumentType(Outliner *o, MlirType declared, const Tensor *tensor, MlirType *type) {
  DType dtype = DTYPE_I64;
  if (!o->isTosa && !isShapeType(declared)) {
    *type = asTensorType(declared);
    return mlirTypeIsARankedTensor(*type) || FAIL(&o->compute->error, "an operand is unranked");
  }
  if (!findComputeDType(o, declared, &dtype))
    return false;
  // TOSA's verifier refuses a size of zero unless it is dynamic.
  Shape shape = tensor->shape;
  for (int axis = 0; axis < shape.rank && !isShapeType(declared); ++axis)
    if (shape.dims[axis] == 0)
      shape.dims[axis] = DYNAMIC;
  *type = tensorType(o->context, dtype, &shape);
  return true;
}

static MlirValue appendConstant(Outliner *o, MlirType declared, MlirType type, size_t index) {
  const Tensor *tensor = &o->tensors[index];
  bool isShape = isShapeType(declared);
  Tensor converted;
  if (!prepareConstant(o->compute, o->op, o->tensors, (int)index, dtypeOf(type), &converted))
    return NO_VALUE;
  MlirType stored = isShape ? typeWithShape(mlirIndexTypeGet(o->context), &tensor->shape) : type;
  MlirAttribute values =
      makeConstantAttr(stored, &converted, STORAGE_INLINE, NULL, &o->compute->error);
  tensorRelease(&converted);
  if (!values.ptr)
    return NO_VALUE;
  return append(o, isShape ? "tosa.const_shape" : "tosa.const", NULL, 0, isShape ? declared : type,
                ATTRS({"values", values}));
}

// Adds an argument, and returns what stands for the input in the body.
static MlirValue addInput(Outliner *o, size_t index) {
  MlirType declared = mlirValueGetType(o->inputs->items[index]);
  MlirType type;
  if (!findArgumentType(o, declared, &o->tensors[index], &type) ||
      !(VECTOR_PUSH(&o->arguments, type) || outOfMemory(&o->compute->error)))
    return NO_VALUE;
  MlirValue argument = mlirBlockAddArgument(o->body, type, o->location);
  if (isBuiltIn(o->op, o->inputs, index))
    return appendConstant(o, declared, type, index);
  return mlirTypeIsATensor(declared)
             ? argument
             : append(o, "tensor.extract", VALUES(argument), declared, NULL);
}

static bool connectInputs(Outliner *o, MlirOperation copy) {
  const ValueList *inputs = o->inputs;
  OpList nested = {0};
  bool ok = collectOps(copy, &nested) || outOfMemory(&o->compute->error);
  for (size_t i = 0; ok && i < inputs->count; ++i) {
    MlirValue value = addInput(o, i);
    ok = value.ptr != NULL;
    if (ok && (int)i < operandCount(copy))
      mlirOperationSetOperand(copy, (intptr_t)i, value);
    else if (ok)
      FOR_EACH (MlirOperation, user, &nested)
        mlirOperationReplaceUsesOfWith(*user, inputs->items[i], value);
  }
  VECTOR_FREE(&nested);
  return ok;
}

// Annotations would keep equal kernels apart.
static void dropAnnotations(MlirOperation op) {
  for (intptr_t i = mlirOperationGetNumDiscardableAttributes(op); i-- > 0;) {
    const char *name = mlirIdentifierStr(mlirOperationGetDiscardableAttribute(op, i).name).data;
    if (strncmp(name, "precast.", strlen("precast.")) == 0)
      setAttr(op, name, NO_ATTR);
  }
}

static void retypeBound(MlirOperation clamp, const char *name) {
  MlirAttribute bound = getAttr(clamp, name);
  MlirType type = elementTypeOf(mlirValueGetType(resultOf(clamp)));
  if (mlirAttributeIsAFloat(bound))
    setAttr(clamp, name,
            mlirFloatAttrDoubleGet(mlirOperationGetContext(clamp), type,
                                   mlirFloatAttrGetValueDouble(bound)));
}

static bool retypeTosaOp(Outliner *o, MlirOperation copy) {
  for (int i = 0; i < resultCount(copy); ++i) {
    MlirValue result = mlirOperationGetResult(copy, i);
    DType dtype;
    if (!findComputeDType(o, mlirValueGetType(result), &dtype))
      return false;
    mlirValueSetType(result, typeWithDType(mlirValueGetType(result), dtype));
  }
  if (opIs(copy, "tosa.clamp")) {
    retypeBound(copy, "min_val");
    retypeBound(copy, "max_val");
  }
  return true;
}

static void updateSignature(Outliner *o) {
  setAttr(o->function, "function_type",
          mlirTypeAttrGet(mlirFunctionTypeGet(o->context, (intptr_t)o->arguments.count,
                                              o->arguments.items, (intptr_t)o->results.count,
                                              o->results.items)));
}

static bool inferResultShapes(Outliner *o, MlirOperation copy) {
  bool known = true;
  for (int i = 0; i < resultCount(copy); ++i)
    known = known && valueCount(mlirOperationGetResult(copy, i)) >= 0;
  if (known)
    return true;
  MlirOperation terminator = createOp("func.return", o->location, NULL, 0, NULL, 0, NULL);
  mlirBlockAppendOwnedOperation(o->body, terminator);
  updateSignature(o);
  bool ok = verifyQuietly(o->function, &o->compute->error) &&
            runPasses(o->function, "tosa-infer-shapes", &o->compute->error);
  mlirOperationDestroy(terminator);
  return ok;
}

// The size in bytes that a kernel asks for must not wrap around.
static bool checkResultType(MlirType type, Error *error) {
  Shape shape;
  if (!shapeOf(type, &shape))
    return FAIL(error, "a result is unranked");
  int64_t bytes = 2 * sizeof(double);
  for (int axis = 0; axis < shape.rank; ++axis)
    if (shape.dims[axis] != DYNAMIC &&
        (shape.dims[axis] < 0 || !checkedMultiply(bytes, shape.dims[axis], &bytes)))
      return FAIL(error, "no result can have the shape %s", shapeText(&shape).text);
  return true;
}

static bool returnResults(Outliner *o, MlirOperation copy) {
  Error *error = &o->compute->error;
  ValueList values = {0};
  bool ok = true;
  for (int i = 0; ok && i < resultCount(copy); ++i) {
    MlirValue value = mlirOperationGetResult(copy, i);
    MlirType type = asTensorType(mlirValueGetType(value));
    if (!mlirTypeIsATensor(mlirValueGetType(value)))
      value = append(o, "tensor.from_elements", VALUES(value), type, NULL);
    ok = checkResultType(type, error) &&
         ((VECTOR_PUSH(&values, value) && VECTOR_PUSH(&o->results, type)) || outOfMemory(error));
  }
  mlirBlockAppendOwnedOperation(o->body, createOp("func.return", o->location, values.items,
                                                  (int)values.count, NULL, 0, NULL));
  updateSignature(o);
  VECTOR_FREE(&values);
  return ok;
}

static void createFunction(Outliner *o) {
  MlirOperationState state = mlirOperationStateGet(stringRef("func.func"), o->location);
  MlirRegion region = mlirRegionCreate();
  o->body = mlirBlockCreate(0, NULL, NULL);
  mlirRegionAppendOwnedBlock(region, o->body);
  mlirOperationStateAddOwnedRegions(&state, 1, &region);
  o->function = mlirOperationCreate(&state);
  setAttr(o->function, "sym_name", stringAttr(o->context, "kernel"));
}

MlirOperation outlineOp(Compute *compute, MlirOperation op, const ValueList *inputs,
                        const Tensor *tensors) {
  Outliner o = {.compute = compute,
                .op = op,
                .inputs = inputs,
                .tensors = tensors,
                .isTosa = inDialect(op, "tosa"),
                .context = mlirOperationGetContext(op),
                .location = mlirOperationGetLocation(op)};
  createFunction(&o);
  MlirOperation copy = mlirOperationClone(op);
  dropAnnotations(copy);
  bool ok = connectInputs(&o, copy);
  mlirBlockAppendOwnedOperation(o.body, copy);
  if (ok && o.isTosa)
    ok = retypeTosaOp(&o, copy) && inferResultShapes(&o, copy);
  ok = ok && returnResults(&o, copy) && verifyQuietly(o.function, &compute->error);
  VECTOR_FREE(&o.arguments);
  VECTOR_FREE(&o.results);
  if (ok)
    return o.function;
  mlirOperationDestroy(o.function);
  return NO_OP;
}
