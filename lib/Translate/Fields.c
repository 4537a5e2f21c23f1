#include "Translate/Fields.h"

#include "Formats/Tosa/TosaData.h"
#include "Formats/Tosa/TosaSchema.h"
#include "IR/Constant.h"
#include "Translate/Names.h"

#include <inttypes.h>

static MlirAttribute enumAttr(MlirContext context, const TosaEnum *values, int number) {
  return mlirAttributeParseGet(context, stringRef(values->cases[number - 1]));
}

static MlirAttribute importList(MlirContext context, TosaFieldKind kind, Span bytes, Error *error) {
  if (bytes.size / sizeof(int32_t) > MAX_RANK) {
    errorSet(error, "it has more than %d entries", MAX_RANK);
    return NO_ATTR;
  }
  Shape list = {0};
  for (size_t at = 0; at < bytes.size; at += sizeof(int32_t)) {
    int32_t item;
    memcpy(&item, bytes.data + at, sizeof item);
    list.dims[list.rank++] = item;
  }
  return kind == FIELD_LIST ? listAttr(context, &list) : listAttr32(context, &list);
}

static MlirAttribute importElement(MlirOperation op, Span bytes, Error *error) {
  Tensor element = {operandCount(op) ? valueDType(operandOf(op, 0)) : DTYPE_NONE};
  if (!element.dtype) {
    errorSet(error, "there is no input tensor to give it a type");
    return NO_ATTR;
  }
  if (!tosaUnpack(NULL, bytes, &element, error))
    return NO_ATTR;
  MlirType type = scalarType(mlirOperationGetContext(op), element.dtype);
  MlirAttribute attr = makeConstantAttr(type, &element, STORAGE_INLINE, NULL, error);
  tensorRelease(&element);
  return attr;
}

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
  default: return mlirStringAttrGet(context, refOfSpan(field.bytes));
  }
}

bool importFields(const TosaOperator *source, MlirOperation op, Error *error) {
  const TosaField *field = source->fields;
  for (const TosaFieldInfo *info = TOSA_OPERATORS[source->opcode].fields; info->name;
       ++info, ++field) {
    if (info->kind == FIELD_BLOCK || (info->optional && !field->number))
      continue;
    MlirAttribute attr = importField(op, info, *field, error);
    if (!attr.ptr)
      return FAIL(error, "%s: %s", info->name, error->message);
    setAttr(op, info->name, attr);
  }
  return true;
}

static bool keep(TosaGraph *graph, const void *data, size_t size, TosaField *field, Error *error) {
  field->bytes = (Span){size ? data : NULL, size};
  return tosaKeep(graph, &field->bytes) || outOfMemory(error);
}

static bool exportList(MlirOperation op, const char *name, TosaGraph *graph, TosaField *field,
                       Error *error) {
  Shape list = {0};
  int32_t items[MAX_RANK];
  if (!readList(op, name, &list))
    return FAIL(error, "it has more than %d entries", MAX_RANK);
  for (int i = 0; i < list.rank; ++i) {
    items[i] = (int32_t)list.dims[i];
    if (items[i] != list.dims[i])
      return FAIL(error, "%" PRId64 " does not fit 32 bits", list.dims[i]);
  }
  return keep(graph, items, (size_t)list.rank * sizeof *items, field, error);
}

static bool exportElement(MlirAttribute attr, TosaGraph *graph, TosaField *field, Error *error) {
  Tensor element;
  if (!readConstantAttr(attr, &element, error))
    return false;
  char padded[TOSA_DATA_ALIGNMENT] = {0};
  memcpy(padded, element.data, (size_t)dtypeSize(element.dtype));
  tensorRelease(&element);
  return keep(graph, padded, sizeof padded, field, error);
}

static bool exportEnum(MlirAttribute attr, const TosaEnum *values, TosaField *field, Error *error) {
  for (field->number = 1; field->number <= values->count; ++field->number)
    if (!attr.ptr ||
        mlirAttributeEqual(attr, enumAttr(mlirAttributeGetContext(attr), values, field->number)))
      return true;
  return FAIL(error, "TOSA 1.0 has no such mode");
}

static bool exportField(MlirOperation op, const TosaFieldInfo *info, TosaGraph *graph,
                        TosaField *field, Error *error) {
  MlirAttribute attr = getAttr(op, info->name);
  switch (info->kind) {
  case FIELD_INT:
  case FIELD_FLAG: field->number = (int32_t)integerOr(op, info->name, 0); break;
  case FIELD_ENUM: return exportEnum(attr, info->values, field, error);
  case FIELD_TYPE:
    field->number = (int32_t)dtypeOf(mlirTypeAttrGetValue(attr));
    return tosaTypeOf((DType)field->number) ||
           FAIL(error, "TOSA 1.0 has no type %s", typeText(mlirTypeAttrGetValue(attr)).text);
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
  TosaField *field = result->fields;
  for (const TosaFieldInfo *info = TOSA_OPERATORS[result->opcode].fields; info->name;
       ++info, ++field)
    if (!exportField(op, info, graph, field, error))
      return FAIL(error, "%s: %s", info->name, error->message);
  return true;
}
