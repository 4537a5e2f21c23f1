#include "IR/Emitter.h"

#include "IR/Constant.h"
#include "IR/Marks.h"
#include "Numeric/Elements.h"

Emitter emitterBefore(MlirOperation op) {
  return (Emitter){.context = mlirOperationGetContext(op),
                   .block = mlirOperationGetBlock(op),
                   .before = op,
                   .location = mlirOperationGetLocation(op)};
}

void insertEmitted(Emitter *emitter, MlirOperation op) {
  if (emitter->keep && operandCount(op) > 0)
    addMark(op, KEEP_ATTR);
  if (emitter->decodes && operandCount(op) > 0)
    addMark(op, COMPRESSED_ATTR);
  mlirBlockInsertOwnedOperationBefore(emitter->block, emitter->before, op);
}

MlirValue emitOp(Emitter *emitter, const char *name, MlirType type, const MlirValue *operands,
                 int count, const NamedAttr *attributes) {
  MlirOperation op = createOp(name, emitter->location, operands, count, &type, 1, attributes);
  insertEmitted(emitter, op);
  return resultOf(op);
}

MlirValue emitConversion(Emitter *emitter, const char *name, MlirValue value, DType to) {
  return emitOp(emitter, name, typeWithDType(mlirValueGetType(value), to), VALUES(value), NULL);
}

MlirValue emitSmallConstant(Emitter *emitter, const char *name, MlirType type, NamedAttr value) {
  MlirValue constant = emitOp(emitter, name, type, NULL, 0, ATTRS(value));
  bool isListed = VECTOR_PUSH(&emitter->smallConstants->ops, definingOp(constant));
  if (!isListed || !value.value.ptr)
    emitter->smallConstants->failed = true;
  return constant;
}

MlirAttribute splatElements(MlirType type, double value) {
  int64_t element = 0; // room for one of any type
  Tensor splat = {.dtype = dtypeOf(type), .splat = true, .data = &element};
  if (mlirTypeIsATensor(type))
    shapeOf(type, &splat.shape);
  if (dtypeIsFloat(splat.dtype))
    storeReals(splat.dtype, &element, &value, 1);
  else
    storeIntegers(splat.dtype, &element, &(int64_t){(int64_t)value}, 1);
  Error ignored;
  return makeConstantAttr(type, &splat, STORAGE_INLINE, "", &ignored);
}

MlirAttribute listElements(MlirType element, const Shape *list) {
  MlirType type = typeWithShape(element, &SHAPE(list->rank));
  return mlirDenseElementsAttrRawBufferGet(type, (size_t)list->rank * sizeof(int64_t), list->dims);
}
