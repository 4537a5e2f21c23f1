#include "Formats/Tosa/TosaDecode.h"

#include "Formats/Tosa/TosaSchema.h"

#include <inttypes.h>
#include <stdio.h>

static bool decodeDimensions(FlatReader *reader, Span dimensions, TosaTensor *tensor) {
  Shape *shape = &tensor->value.shape;
  if (dimensions.size / sizeof(int32_t) > MAX_RANK)
    return flatFail(reader, "tensor %s has more than %d dimensions", quoted(tensor->name).text,
                    MAX_RANK);
  int64_t count = 1;
  for (size_t at = 0; at < dimensions.size; at += sizeof(int32_t)) {
    int32_t size;
    memcpy(&size, dimensions.data + at, sizeof size);
    if (size < TOSA_DYNAMIC)
      return flatFail(reader, "tensor %s has a dimension of %d", quoted(tensor->name).text, size);
    if (size > 0 && __builtin_mul_overflow(count, size, &count))
      return flatFail(reader, "the size of tensor %s overflows", quoted(tensor->name).text);
    shape->dims[shape->rank++] = size == TOSA_DYNAMIC ? DYNAMIC : size;
  }
  return true;
}

static bool makeShape(FlatReader *reader, int64_t length, TosaTensor *tensor) {
  tensor->isShape = true;
  tensor->value = (Tensor){DTYPE_I64, SHAPE(length)};
  if (length < 0 || length > INT32_MAX || tensor->unranked || tensor->isVariable)
    return flatFail(reader, "shape %s is not a list of fixed length", quoted(tensor->name).text);
  return !reader->failed;
}

bool tosaDecodeTensor(FlatReader *reader, FlatTable table, TosaTensor *tensor, Span *data) {
  tensor->name = flatString(reader, table, TENSOR_NAME);
  tensor->unranked = flatScalar(reader, table, TENSOR_UNRANKED, 1, false);
  tensor->isVariable = flatScalar(reader, table, TENSOR_VARIABLE, 1, false);
  tensor->variableName = flatString(reader, table, TENSOR_VARIABLE_NAME);
  if (!tensor->variableName.size)
    tensor->variableName = tensor->name;

  // As in TensorFlow Lite, an offset of 1 is a writer's placeholder.
  uint64_t offset = flatScalar(reader, table, TENSOR_OFFSET, 8, 0);
  *data = offset > 1 ? flatRange(reader, offset, flatScalar(reader, table, TENSOR_SIZE, 8, 0))
                     : flatArray(reader, table, TENSOR_DATA, 1);
  Span dimensions = flatArray(reader, table, TENSOR_SHAPE, sizeof(int32_t));
  if (!tensor->unranked && !decodeDimensions(reader, dimensions, tensor))
    return false;

  uint64_t type = flatScalar(reader, table, TENSOR_TYPE, 4, 0);
  if (type == TOSA_TYPE_SHAPE)
    return makeShape(reader, dimensions.size || data->size ? tensorCount(&tensor->value) : 0,
                     tensor);
  tensor->value.dtype = dtypeOfTosaType(type);
  if (!tensor->value.dtype)
    return flatFail(reader, "tensor %s has the type number %" PRIu64 ", which is not in TOSA 1.0",
                    quoted(tensor->name).text, type);
  if (flatScalar(reader, table, TENSOR_SCALE_TYPE, 4, 0))
    return flatFail(reader, "tensor %s is block-scaled, which is not in TOSA 1.0",
                    quoted(tensor->name).text);
  return !reader->failed;
}

bool tosaDecodeShape(FlatReader *reader, FlatTable table, TosaTensor *tensor, Span *data) {
  tensor->name = flatString(reader, table, SHAPE_NAME);
  *data = flatArray(reader, table, SHAPE_DATA, 1);
  return makeShape(reader, (int64_t)flatScalar(reader, table, SHAPE_RANK, 4, 0), tensor);
}

TosaLabel tosaLabel(FlatReader *reader, FlatTable table) {
  uint64_t opcode = flatScalar(reader, table, OP_CODE, 4, 0);
  Span output = flatStringAt(reader, flatVector(reader, table, OP_OUTPUTS), 0);
  TosaLabel label;
  snprintf(label.text, sizeof label.text, "%s %s",
           opcode && opcode < OPCODE_COUNT ? TOSA_OPERATORS[opcode].name : "operator",
           quoted(output).text);
  return label;
}

// False if the field holds a number that has no meaning.
static bool decodeField(FlatReader *reader, FlatTable table, int slot, const TosaFieldInfo *info,
                        TosaField *field) {
  switch (info->kind) {
  case FIELD_INT: field->number = (int32_t)flatScalar(reader, table, slot, 4, 0); break;
  case FIELD_FLAG: field->number = flatScalar(reader, table, slot, 1, false) != 0; break;
  case FIELD_ENUM:
    field->number = (int32_t)flatScalar(reader, table, slot, 4, 0);
    if (!field->number && info->optional)
      field->number = 1;
    return field->number >= 1 && field->number <= info->values->count;
  case FIELD_TYPE:
    field->number = (int32_t)dtypeOfTosaType(flatScalar(reader, table, slot, 4, 0));
    return field->number != DTYPE_NONE;
  case FIELD_LIST:
  case FIELD_PERMUTATION: field->bytes = flatArray(reader, table, slot, sizeof(int32_t)); break;
  case FIELD_ELEMENT:
  case FIELD_BYTES: field->bytes = flatArray(reader, table, slot, 1); break;
  case FIELD_STRING:
  case FIELD_BLOCK: field->bytes = flatString(reader, table, slot); break;
  }
  return true;
}

static bool decodeAttribute(FlatReader *reader, FlatTable table, TosaOperator *op) {
  FlatTable attribute = flatTable(reader, table, OP_ATTRIBUTE);
  int slot = 0;
  for (const TosaFieldInfo *info = TOSA_OPERATORS[op->opcode].fields; info->name; ++info, ++slot) {
    if (!attribute.position && !info->optional)
      return flatFail(reader, "%s has no attribute", tosaLabel(reader, table).text);
    if (!decodeField(reader, attribute, slot, info, &op->fields[slot]))
      return flatFail(reader, "the %s of %s is missing, or not in TOSA 1.0", info->name,
                      tosaLabel(reader, table).text);
  }
  if (op->opcode == OPCODE_CAST && !flatScalar(reader, attribute, CAST_INPUT_UNSIGNED, 1, false))
    ++slot;
  for (; slot < attribute.slots; ++slot)
    if (flatHas(reader, attribute, slot))
      return flatFail(reader, "%s has an attribute field that is not in TOSA 1.0",
                      tosaLabel(reader, table).text);
  return !reader->failed;
}

bool tosaDecodeOperator(FlatReader *reader, FlatTable table, TosaOperator *op) {
  uint64_t opcode = flatScalar(reader, table, OP_CODE, 4, 0);
  uint64_t tag = flatScalar(reader, table, OP_ATTRIBUTE_TAG, 1, 0);
  if (opcode == OPCODE_UNKNOWN || opcode >= OPCODE_COUNT)
    return flatFail(reader, "%s has the number %" PRIu64 ", which is not in TOSA 1.0",
                    tosaLabel(reader, table).text, opcode);
  // Arm's tools write variable accesses as IDENTITY, with the attribute of the real operator.
  if (opcode == OPCODE_IDENTITY && (tag == OPCODE_VARIABLE_READ || tag == OPCODE_VARIABLE_WRITE))
    opcode = tag;
  if (tag != opcode && (tag || flatHas(reader, table, OP_ATTRIBUTE)))
    return flatFail(reader, "%s has the attribute of another operator",
                    tosaLabel(reader, table).text);
  op->opcode = (TosaOpcode)opcode;
  op->location = flatString(reader, flatTable(reader, table, OP_LOCATION), LOCATION_TEXT);
  return decodeAttribute(reader, table, op);
}
