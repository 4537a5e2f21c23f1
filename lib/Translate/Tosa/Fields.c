// A field and its attribute have the same name. The field's kind gives the attribute's form:
//
//   FIELD_INT           1 : i32                FIELD_LIST          array<i64: 1, 1>
//   FIELD_FLAG          true                   FIELD_PERMUTATION   array<i32: 1, 0>
//   FIELD_ENUM          #tosa.nan_mode<...>    FIELD_ELEMENT       6.0 : f32
//   FIELD_TYPE          f32                    FIELD_BYTES, FIELD_STRING   "text"
//
// The C API cannot make or read a dialect's enums, so those go through their text.
#include "Translate/Tosa/Fields.h"

#include "Formats/FlatBuffers/FlatReader.h"
#include "Formats/Tosa/TosaData.h"
#include "Formats/Tosa/TosaSchema.h"
#include "IR/Constant.h"
#include "Translate/Tosa/Names.h"

#include <assert.h>
#include <inttypes.h>

static MlirAttribute enumAttr(MlirContext context, const TosaEnum *values, int32_t number) {
  assert(tosaIsCase(values, number) && values->count <= TOSA_MAX_CASES);
  return mlirAttributeParseGet(context, stringRef(values->cases[number - TOSA_FIRST_CASE]));
}

static MlirAttribute importList(MlirContext context, TosaFieldKind kind, ByteSpan bytes,
                                Error *error) {
  size_t count = bytes.size / sizeof(int32_t);
  if (count > MAX_RANK) {
    errorSet(error, "it has more than %d entries", MAX_RANK);
    return NO_ATTR;
  }
  Shape list = {.rank = (int)count};
  for (size_t i = 0; i < count; ++i)
    list.dims[i] = flatInt32At(bytes, i);
  return kind == FIELD_LIST ? listAttr(context, &list) : listAttr32(context, &list);
}

static MlirAttribute importElement(MlirOperation op, ByteSpan bytes, Error *error) {
  DType dtype = operandCount(op) ? valueDType(operandOf(op, 0)) : DTYPE_NONE;
  if (dtype == DTYPE_NONE) {
    errorSet(error, "there is no input tensor to give it a type");
    return NO_ATTR;
  }
  Tensor element = {.dtype = dtype};
  if (!tosaUnpack(NULL, bytes, &element, error))
    return NO_ATTR;
  MlirType type = scalarType(mlirOperationGetContext(op), dtype);
  MlirAttribute attr = makeConstantAttr(type, &element, STORAGE_INLINE, NULL, error);
  tensorRelease(&element);
  return attr;
}

// Null on failure.
static MlirAttribute importField(MlirOperation op, const TosaFieldInfo *info, TosaField field,
                                 Error *error) {
  MlirContext context = mlirOperationGetContext(op);
  switch (info->kind) {
  case FIELD_INT: return integerAttr(context, 32, field.number);
  case FIELD_FLAG: return mlirBoolAttrGet(context, field.number);
  case FIELD_ENUM: return enumAttr(context, info->values, field.number);
  case FIELD_TYPE: return mlirTypeAttrGet(scalarType(context, (DType)field.number));
  case FIELD_LIST:
  case FIELD_PERMUTATION: return importList(context, info->kind, field.bytes, error);
  case FIELD_ELEMENT: return importElement(op, field.bytes, error);
  default:
    assert(info->kind == FIELD_BYTES || info->kind == FIELD_STRING);
    return mlirStringAttrGet(context, refOfSpan(field.bytes));
  }
}

bool importFields(const TosaOperator *source, MlirOperation op, Error *error) {
  int count = tosaFieldCount(source->opcode);
  for (int slot = 0; slot < count; ++slot) {
    const TosaFieldInfo *info = tosaFieldInfo(source->opcode, slot);
    TosaField field = source->fields[slot];
    bool isUnsetFlag = info->kind == FIELD_FLAG && info->optional && !field.number;
    if (info->kind == FIELD_BLOCK || isUnsetFlag)
      continue;
    MlirAttribute attr = importField(op, info, field, error);
    if (!attr.ptr)
      return FAIL(error, "%s: %s", info->name, error->message);
    setAttr(op, info->name, attr);
  }
  return true;
}

static bool keepBytes(TosaGraph *graph, ByteSpan bytes, TosaField *field, Error *error) {
  if (!tosaKeep(graph, bytes, &field->bytes))
    return outOfMemory(error);
  return true;
}

static bool exportList(MlirOperation op, const char *name, TosaGraph *graph, TosaField *field,
                       Error *error) {
  Shape list = {0};
  if (!readList(op, name, &list))
    return FAIL(error, "it has more than %d entries", MAX_RANK);
  int32_t items[MAX_RANK];
  for (int i = 0; i < list.rank; ++i) {
    if (list.dims[i] < INT32_MIN || list.dims[i] > INT32_MAX)
      return FAIL(error, "%" PRId64 " does not fit 32 bits", list.dims[i]);
    items[i] = (int32_t)list.dims[i];
  }
  return keepBytes(graph, spanOfBytes(items, (size_t)list.rank * sizeof *items), field, error);
}

static bool exportElement(MlirAttribute attr, TosaGraph *graph, TosaField *field, Error *error) {
  Tensor element;
  if (!readConstantAttr(attr, &element, error))
    return false;
  char padded[TOSA_DATA_ALIGNMENT] = {0};
  memcpy(padded, element.data, (size_t)dtypeSize(element.dtype));
  tensorRelease(&element);
  return keepBytes(graph, spanOfBytes(padded, sizeof padded), field, error);
}

static bool exportEnum(MlirAttribute attr, const TosaEnum *values, TosaField *field, Error *error) {
  if (!attr.ptr) {
    field->number = TOSA_FIRST_CASE;
    return true;
  }
  for (int32_t number = TOSA_FIRST_CASE; tosaIsCase(values, number); ++number) {
    if (mlirAttributeEqual(attr, enumAttr(mlirAttributeGetContext(attr), values, number))) {
      field->number = number;
      return true;
    }
  }
  return FAIL(error, "TOSA 1.0 has no such mode");
}

static bool exportElementType(MlirType type, TosaField *field, Error *error) {
  DType dtype = dtypeOf(type);
  if (tosaTypeOf(dtype) == TOSA_TYPE_UNKNOWN)
    return FAIL(error, "TOSA 1.0 has no type %s", typeText(type).text);
  field->number = (int32_t)dtype;
  return true;
}

static bool exportField(MlirOperation op, const TosaFieldInfo *info, TosaGraph *graph,
                        TosaField *field, Error *error) {
  MlirAttribute attr = getAttr(op, info->name);
  switch (info->kind) {
  case FIELD_INT:
  case FIELD_FLAG: field->number = (int32_t)integerOr(op, info->name, 0); break;
  case FIELD_ENUM: return exportEnum(attr, info->values, field, error);
  case FIELD_TYPE: return exportElementType(mlirTypeAttrGetValue(attr), field, error);
  case FIELD_LIST:
  case FIELD_PERMUTATION: return exportList(op, info->name, graph, field, error);
  case FIELD_ELEMENT: return exportElement(attr, graph, field, error);
  case FIELD_BYTES:
  case FIELD_STRING: field->bytes = spanOfRef(mlirStringAttrGetValue(attr)); break;
  case FIELD_BLOCK: break;
  }
  return true;
}

bool exportFields(MlirOperation op, TosaGraph *graph, TosaOperator *result, Error *error) {
  int count = tosaFieldCount(result->opcode);
  for (int slot = 0; slot < count; ++slot) {
    const TosaFieldInfo *info = tosaFieldInfo(result->opcode, slot);
    if (!exportField(op, info, graph, &result->fields[slot], error))
      return FAIL(error, "%s: %s", info->name, error->message);
  }
  return true;
}
