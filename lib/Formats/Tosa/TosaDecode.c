// Each function reads the slots of one table, and refuses what TOSA 1.0 does not have: a later
// type, operator or attribute field. That is how a 1.1 file is accepted only as far as it is 1.0.
// An attribute's fields are read as the operator's row in TosaOperators.h lists them.
#include "Formats/Tosa/TosaDecode.h"

#include "Formats/Tosa/TosaSchema.h"
#include "Support/Checked.h"

#include <inttypes.h>
#include <stdio.h>

static bool decodeDimensions(FlatReader *reader, ByteSpan dimensions, TosaTensor *tensor) {
  size_t rank = dimensions.size / sizeof(int32_t);
  if (rank > MAX_RANK)
    return flatFail(reader, "tensor %s has more than %d dimensions", quoted(tensor->name).text,
                    MAX_RANK);
  Shape shape = {.rank = (int)rank};
  int64_t product = 1;
  for (size_t i = 0; i < rank; ++i) {
    int32_t size = flatInt32At(dimensions, i);
    if (size < 0 && size != TOSA_DYNAMIC)
      return flatFail(reader, "tensor %s has a dimension of %d", quoted(tensor->name).text, size);
    if (!checkedMultiply(product, maxInt(size, 1), &product))
      return flatFail(reader, "the size of tensor %s overflows", quoted(tensor->name).text);
    shape.dims[i] = size == TOSA_DYNAMIC ? DYNAMIC : size;
  }
  tensor->value.shape = shape;
  return true;
}

// Makes the tensor a shape of `length` entries.
static bool makeShape(FlatReader *reader, int64_t length, TosaTensor *tensor) {
  tosaMakeShape(tensor, length);
  if (length < 0 || length > INT32_MAX || tensor->unranked || tensor->isVariable)
    return flatFail(reader, "shape %s is not a list of fixed length", quoted(tensor->name).text);
  return !reader->failed;
}

static ByteSpan findTensorData(FlatReader *reader, FlatTable table) {
  uint64_t offset = flatUint64(reader, table, TENSOR_OFFSET);
  if (offset <= TOSA_PLACEHOLDER_OFFSET)
    return flatArray(reader, table, TENSOR_DATA, sizeof(uint8_t));
  uint64_t size = flatUint64(reader, table, TENSOR_SIZE);
  return flatRange(reader, offset, size);
}

bool tosaDecodeTensor(FlatReader *reader, FlatTable table, TosaTensor *tensor, ByteSpan *data) {
  tensor->name = flatString(reader, table, TENSOR_NAME);
  tensor->unranked = flatBool(reader, table, TENSOR_UNRANKED);
  tensor->isVariable = flatBool(reader, table, TENSOR_VARIABLE);
  tensor->variableName = flatString(reader, table, TENSOR_VARIABLE_NAME);
  if (!tensor->variableName.size)
    tensor->variableName = tensor->name;
  *data = findTensorData(reader, table);

  ByteSpan dimensions = flatArray(reader, table, TENSOR_SHAPE, sizeof(int32_t));
  if (!tensor->unranked) {
    if (!decodeDimensions(reader, dimensions, tensor))
      return false;
  }

  uint32_t type = flatUint32(reader, table, TENSOR_TYPE);
  // Early drafts list a shape among the tensors.
  if (type == TOSA_TYPE_SHAPE) {
    bool isEmpty = !dimensions.size && !data->size;
    return makeShape(reader, isEmpty ? 0 : tensorCount(&tensor->value), tensor);
  }
  tensor->value.dtype = dtypeOfTosaType(type);
  if (tensor->value.dtype == DTYPE_NONE)
    return flatFail(reader, "tensor %s has the type number %" PRIu32 ", which is not in TOSA 1.0",
                    quoted(tensor->name).text, type);
  if (flatUint32(reader, table, TENSOR_SCALE_TYPE) != TOSA_TYPE_UNKNOWN)
    return flatFail(reader, "tensor %s is block-scaled, which is not in TOSA 1.0",
                    quoted(tensor->name).text);
  return !reader->failed;
}

bool tosaDecodeShape(FlatReader *reader, FlatTable table, TosaTensor *tensor, ByteSpan *data) {
  tensor->name = flatString(reader, table, SHAPE_NAME);
  *data = flatArray(reader, table, SHAPE_DATA, sizeof(uint8_t));
  uint32_t rank = flatUint32(reader, table, SHAPE_RANK);
  return makeShape(reader, rank, tensor);
}

static bool isKnownOpcode(uint32_t number) {
  return number != OPCODE_UNKNOWN && number < OPCODE_COUNT;
}

TosaLabel tosaLabel(FlatReader *reader, FlatTable table) {
  uint32_t opcode = flatUint32(reader, table, OP_CODE);
  FlatVector outputs = flatVector(reader, table, OP_OUTPUTS);
  ByteSpan firstOutput = flatStringAt(reader, outputs, 0);
  const char *kind = isKnownOpcode(opcode) ? TOSA_OPERATORS[opcode].name : "operator";
  TosaLabel label;
  snprintf(label.text, sizeof label.text, "%s %s", kind, quoted(firstOutput).text);
  return label;
}

// False if the field holds a number that has no meaning.
static bool decodeField(FlatReader *reader, FlatTable table, int slot, const TosaFieldInfo *info,
                        TosaField *field) {
  switch (info->kind) {
  case FIELD_INT: field->number = flatInt32Or(reader, table, slot, 0); break;
  case FIELD_FLAG: field->number = flatBool(reader, table, slot) ? 1 : 0; break;
  case FIELD_ENUM:
    field->number = flatInt32Or(reader, table, slot, TOSA_UNKNOWN_CASE);
    if (field->number == TOSA_UNKNOWN_CASE && info->optional)
      field->number = TOSA_FIRST_CASE;
    return tosaIsCase(info->values, field->number);
  case FIELD_TYPE:
    field->number = (int32_t)dtypeOfTosaType(flatUint32(reader, table, slot));
    return field->number != DTYPE_NONE;
  case FIELD_LIST:
  case FIELD_PERMUTATION: field->bytes = flatArray(reader, table, slot, sizeof(int32_t)); break;
  case FIELD_ELEMENT:
  case FIELD_BYTES: field->bytes = flatArray(reader, table, slot, sizeof(uint8_t)); break;
  case FIELD_STRING:
  case FIELD_BLOCK: field->bytes = flatString(reader, table, slot); break;
  }
  return true;
}

// Whether the attribute uses a slot that a later version added.
static bool hasLaterField(FlatReader *reader, FlatTable attribute, TosaOpcode opcode) {
  int firstLaterSlot = tosaFieldCount(opcode);
  if (opcode == OPCODE_CAST) {
    // This one may be present, since false means what 1.0 does.
    if (flatBool(reader, attribute, CAST_INPUT_UNSIGNED))
      return true;
    firstLaterSlot = CAST_INPUT_UNSIGNED + 1;
  }
  for (int slot = firstLaterSlot; slot < attribute.slots; ++slot)
    if (flatHas(reader, attribute, slot))
      return true;
  return false;
}

static bool decodeAttribute(FlatReader *reader, FlatTable table, TosaOperator *op) {
  FlatTable attribute = flatTable(reader, table, OP_ATTRIBUTE);
  int count = tosaFieldCount(op->opcode);
  for (int slot = 0; slot < count; ++slot) {
    const TosaFieldInfo *info = tosaFieldInfo(op->opcode, slot);
    if (!flatIsPresent(attribute) && !info->optional)
      return flatFail(reader, "%s has no attribute", tosaLabel(reader, table).text);
    if (!decodeField(reader, attribute, slot, info, &op->fields[slot]))
      return flatFail(reader, "the %s of %s is missing, or not in TOSA 1.0", info->name,
                      tosaLabel(reader, table).text);
  }
  if (hasLaterField(reader, attribute, op->opcode))
    return flatFail(reader, "%s has an attribute field that is not in TOSA 1.0",
                    tosaLabel(reader, table).text);
  return !reader->failed;
}

// An operator may also have neither a tag nor an attribute.
static bool tagSuits(FlatReader *reader, FlatTable table, uint8_t tag, TosaOpcode opcode) {
  if (tag == OPCODE_UNKNOWN)
    return !flatHas(reader, table, OP_ATTRIBUTE);
  return tag == opcode;
}

bool tosaDecodeOperator(FlatReader *reader, FlatTable table, TosaOperator *op) {
  uint32_t number = flatUint32(reader, table, OP_CODE);
  uint8_t tag = flatUint8(reader, table, OP_ATTRIBUTE_TAG);
  if (!isKnownOpcode(number))
    return flatFail(reader, "%s has the number %" PRIu32 ", which is not in TOSA 1.0",
                    tosaLabel(reader, table).text, number);
  op->opcode = (TosaOpcode)number;
  // Arm's tools write variable accesses as IDENTITY, with the attribute of the real operator.
  if (op->opcode == OPCODE_IDENTITY && tosaIsVariableAccess((TosaOpcode)tag))
    op->opcode = (TosaOpcode)tag;
  if (!tagSuits(reader, table, tag, op->opcode))
    return flatFail(reader, "%s has the attribute of another operator",
                    tosaLabel(reader, table).text);
  FlatTable location = flatTable(reader, table, OP_LOCATION);
  op->location = flatString(reader, location, LOCATION_TEXT);
  return decodeAttribute(reader, table, op);
}
