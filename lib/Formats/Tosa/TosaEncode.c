// One function for each table of TosaSchema.h. It adds the table, and then what the table's
// references point to. Each block of the graph becomes a region of the same name with that one
// block.
#include "Formats/Tosa/TosaEncode.h"

#include "Formats/Tosa/TosaData.h"
#include "Formats/Tosa/TosaSchema.h"

static void addNames(FlatBuilder *flat, size_t referrer, const TosaTensors *tensors) {
  size_t first = flatAddVector(flat, referrer, tensors->count);
  for (size_t i = 0; i < tensors->count; ++i)
    flatAddString(flat, first + i * FLAT_WORD, tensors->items[i]->name);
}

// What the attribute's table holds for a field: its value, or a reference for addFieldTarget.
static FlatField encodeField(TosaFieldKind kind, TosaField field) {
  switch (kind) {
  case FIELD_INT:
  case FIELD_ENUM: return flatInt32Field(field.number);
  case FIELD_FLAG: return flatBoolField(field.number != 0);
  case FIELD_TYPE: return flatUint32Field(tosaTypeOf((DType)field.number));
  default: return flatReference();
  }
}

static void addFieldTarget(FlatBuilder *flat, size_t referrer, TosaFieldKind kind,
                           TosaField field) {
  switch (kind) {
  case FIELD_LIST:
  case FIELD_PERMUTATION: flatAddArray(flat, referrer, field.bytes, sizeof(int32_t)); break;
  case FIELD_ELEMENT:
  case FIELD_BYTES: flatAddArray(flat, referrer, field.bytes, sizeof(uint8_t)); break;
  case FIELD_STRING: flatAddString(flat, referrer, field.bytes); break;
  case FIELD_BLOCK: flatAddString(flat, referrer, field.block->name); break;
  default: break;
  }
}

static void addAttribute(FlatBuilder *flat, size_t referrer, const TosaOperator *op) {
  int count = tosaFieldCount(op->opcode);
  FlatField fields[TOSA_MAX_FIELDS] = {0};
  for (int i = 0; i < count; ++i)
    fields[i] = encodeField(tosaFieldInfo(op->opcode, i)->kind, op->fields[i]);
  flatAddTable(flat, referrer, fields, (size_t)count);
  for (int i = 0; i < count; ++i)
    addFieldTarget(flat, fields[i].position, tosaFieldInfo(op->opcode, i)->kind, op->fields[i]);
}

static void addLocation(FlatBuilder *flat, size_t referrer, ByteSpan text) {
  FlatField fields[LOCATION_SLOTS] = {[LOCATION_TEXT] = flatReference()};
  flatAddTable(flat, referrer, fields, LOCATION_SLOTS);
  flatAddString(flat, fields[LOCATION_TEXT].position, text);
}

static void addOperator(FlatBuilder *flat, size_t referrer, const TosaOperator *op) {
  // Arm's reference model runs variable accesses only in this spelling.
  TosaOpcode spelling = tosaIsVariableAccess(op->opcode) ? OPCODE_IDENTITY : op->opcode;
  FlatField fields[OP_SLOTS] = {[OP_CODE] = flatUint32Field(spelling),
                                [OP_ATTRIBUTE_TAG] = flatUint8Field((uint8_t)op->opcode),
                                [OP_ATTRIBUTE] = flatReference(),
                                [OP_INPUTS] = flatReference(),
                                [OP_OUTPUTS] = flatReference()};
  if (op->location.size)
    fields[OP_LOCATION] = flatReference();
  flatAddTable(flat, referrer, fields, OP_SLOTS);
  addAttribute(flat, fields[OP_ATTRIBUTE].position, op);
  addNames(flat, fields[OP_INPUTS].position, &op->inputs);
  addNames(flat, fields[OP_OUTPUTS].position, &op->outputs);
  if (op->location.size)
    addLocation(flat, fields[OP_LOCATION].position, op->location);
}

static void addOperators(FlatBuilder *flat, size_t referrer, const TosaBlock *block) {
  size_t first = flatAddVector(flat, referrer, block->operators.count);
  for (size_t i = 0; i < block->operators.count; ++i)
    addOperator(flat, first + i * FLAT_WORD, &block->operators.items[i]);
}

static void addDimensions(FlatBuilder *flat, size_t referrer, const Shape *shape) {
  int32_t dimensions[MAX_RANK];
  for (int i = 0; i < shape->rank; ++i)
    dimensions[i] = shape->dims[i] == DYNAMIC ? TOSA_DYNAMIC : (int32_t)shape->dims[i];
  ByteSpan bytes = spanOfBytes(dimensions, (size_t)shape->rank * sizeof(int32_t));
  flatAddArray(flat, referrer, bytes, sizeof(int32_t));
}

static void deferElements(TosaTables *tables, size_t field, const Tensor *tensor) {
  TosaPayload payload = {.tensor = tensor, .field = field};
  if (!VECTOR_PUSH(&tables->payloads, payload))
    tables->flat.failed = true;
}

static void addTensor(TosaTables *tables, size_t referrer, const TosaTensor *tensor) {
  FlatBuilder *flat = &tables->flat;
  const Tensor *value = &tensor->value;
  bool byOffset = value->data && tables->form == DATA_BY_OFFSET;
  FlatField fields[TENSOR_SLOTS] = {[TENSOR_NAME] = flatReference(),
                                    [TENSOR_SHAPE] = flatReference(),
                                    [TENSOR_TYPE] = flatUint32Field(tosaTypeOf(value->dtype)),
                                    [TENSOR_VARIABLE_NAME] = flatReference()};
  if (tensor->isVariable)
    fields[TENSOR_VARIABLE] = flatBoolField(true);
  if (tensor->unranked)
    fields[TENSOR_UNRANKED] = flatBoolField(true);
  if (byOffset) {
    fields[TENSOR_OFFSET] = flatUint64Field(0);
    fields[TENSOR_SIZE] = flatUint64Field((uint64_t)tosaPackedSize(value));
  } else {
    fields[TENSOR_DATA] = flatReference();
  }
  flatAddTable(flat, referrer, fields, TENSOR_SLOTS);

  flatAddString(flat, fields[TENSOR_NAME].position, tensor->name);
  addDimensions(flat, fields[TENSOR_SHAPE].position, &value->shape);
  ByteSpan variableName = tensor->isVariable ? tensor->variableName : (ByteSpan){0};
  flatAddString(flat, fields[TENSOR_VARIABLE_NAME].position, variableName);
  if (byOffset)
    deferElements(tables, fields[TENSOR_OFFSET].position, value);
  else if (value->data)
    deferElements(tables, fields[TENSOR_DATA].position, value);
  else
    flatAddArray(flat, fields[TENSOR_DATA].position, (ByteSpan){0}, sizeof(uint8_t));
}

// A shape's table has no offset, so its entries are always among the tables.
static void addShape(FlatBuilder *flat, size_t referrer, const TosaTensor *shape) {
  const Tensor *value = &shape->value;
  int64_t rank = tensorCount(value);
  FlatField fields[SHAPE_SLOTS] = {[SHAPE_NAME] = flatReference(),
                                   [SHAPE_RANK] = flatUint32Field((uint32_t)rank),
                                   [SHAPE_DATA] = flatReference()};
  flatAddTable(flat, referrer, fields, SHAPE_SLOTS);
  flatAddString(flat, fields[SHAPE_NAME].position, shape->name);
  // One by one, since the value may be a splat.
  Text entries = {0};
  for (int64_t i = 0; value->data && i < rank && !entries.failed; ++i)
    textAppend(&entries, tensorAt(value, i), sizeof(int64_t));
  flatAddArray(flat, fields[SHAPE_DATA].position, spanOfBytes(entries.data, entries.length),
               sizeof(uint8_t));
  if (entries.failed)
    flat->failed = true;
  textFree(&entries);
}

// A block keeps its tensors and shapes in one list, and the file in two.
static size_t countShapes(const TosaBlock *block) {
  size_t count = 0;
  FOR_EACH (TosaTensor *, tensor, &block->tensors)
    if ((*tensor)->isShape)
      ++count;
  return count;
}

static void addTensors(TosaTables *tables, size_t referrer, const TosaBlock *block) {
  size_t next = flatAddVector(&tables->flat, referrer, block->tensors.count - countShapes(block));
  FOR_EACH (TosaTensor *, tensor, &block->tensors) {
    if (!(*tensor)->isShape) {
      addTensor(tables, next, *tensor);
      next += FLAT_WORD;
    }
  }
}

static void addShapes(FlatBuilder *flat, size_t referrer, const TosaBlock *block) {
  size_t next = flatAddVector(flat, referrer, countShapes(block));
  FOR_EACH (TosaTensor *, tensor, &block->tensors) {
    if ((*tensor)->isShape) {
      addShape(flat, next, *tensor);
      next += FLAT_WORD;
    }
  }
}

static void addBlock(TosaTables *tables, size_t referrer, const TosaBlock *block) {
  FlatBuilder *flat = &tables->flat;
  FlatField fields[BLOCK_SLOTS];
  for (int slot = 0; slot < BLOCK_SLOTS; ++slot)
    fields[slot] = flatReference();
  flatAddTable(flat, referrer, fields, BLOCK_SLOTS);
  flatAddString(flat, fields[BLOCK_NAME].position, block->name);
  addOperators(flat, fields[BLOCK_OPERATORS].position, block);
  addTensors(tables, fields[BLOCK_TENSORS].position, block);
  addNames(flat, fields[BLOCK_INPUTS].position, &block->inputs);
  addNames(flat, fields[BLOCK_OUTPUTS].position, &block->outputs);
  addShapes(flat, fields[BLOCK_SHAPES].position, block);
}

static void addRegion(TosaTables *tables, size_t referrer, const TosaBlock *block) {
  FlatBuilder *flat = &tables->flat;
  FlatField fields[REGION_SLOTS] = {[REGION_NAME] = flatReference(),
                                    [REGION_BLOCKS] = flatReference()};
  flatAddTable(flat, referrer, fields, REGION_SLOTS);
  flatAddString(flat, fields[REGION_NAME].position, block->name);
  size_t onlyBlock = flatAddVector(flat, fields[REGION_BLOCKS].position, 1);
  addBlock(tables, onlyBlock, block);
}

static void addVersion(FlatBuilder *flat, size_t referrer) {
  FlatField fields[VERSION_SLOTS] = {[VERSION_MAJOR] = flatInt32Field(1),
                                     [VERSION_MINOR] = flatInt32Field(0),
                                     [VERSION_PATCH] = flatInt32Field(0),
                                     [VERSION_DRAFT] = flatBoolField(false)};
  flatAddTable(flat, referrer, fields, VERSION_SLOTS);
}

TosaTables tosaEncode(const TosaGraph *graph, TosaDataForm form) {
  TosaTables tables = {.flat = flatBuilder(TOSA_IDENTIFIER), .form = form};
  FlatBuilder *flat = &tables.flat;
  FlatField fields[GRAPH_SLOTS] = {[GRAPH_VERSION] = flatReference(),
                                   [GRAPH_REGIONS] = flatReference()};
  flatAddTable(flat, FLAT_ROOT_AT, fields, GRAPH_SLOTS);
  addVersion(flat, fields[GRAPH_VERSION].position);
  size_t first = flatAddVector(flat, fields[GRAPH_REGIONS].position, graph->blocks.count);
  for (size_t i = 0; i < graph->blocks.count; ++i)
    addRegion(&tables, first + i * FLAT_WORD, graph->blocks.items[i]);
  flatAlign(flat, TOSA_DATA_ALIGNMENT);
  return tables;
}

void tosaTablesFree(TosaTables *tables) {
  textFree(&tables->flat);
  VECTOR_FREE(&tables->payloads);
}
