// The tables are built in memory. The constants follow them, straight from their tensors: as
// vectors while the whole fits a FlatBuffer's 2 GB, and otherwise by offset.
#include "Formats/Tosa/FlatBuilder.h"
#include "Formats/Tosa/TosaData.h"
#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Support/Checked.h"

typedef struct Payload {
  const Tensor *tensor;
  size_t field; // the reference to its vector, or its offset
} Payload;

typedef struct Writer {
  FlatBuilder flat;
  bool byOffset;
  VECTOR(Payload) payloads;
} Writer;

static FlatField word(int32_t value) { return (FlatField){FLAT_WORD, (uint32_t)value}; }
static FlatField byte(uint8_t value) { return (FlatField){1, value}; }
static FlatField when(bool present, FlatField field) { return present ? field : (FlatField){0}; }

static int64_t paddingAfter(int64_t size) { return -size & (TOSA_DATA_ALIGNMENT - 1); }

static void addNames(Writer *w, size_t referrer, const TosaTensors *tensors) {
  size_t first = flatAddVector(&w->flat, referrer, tensors->count);
  for (size_t i = 0; i < tensors->count; ++i)
    flatAddString(&w->flat, first + i * FLAT_WORD, tensors->items[i]->name);
}

static FlatField encodeField(TosaFieldKind kind, TosaField field) {
  switch (kind) {
  case FIELD_INT:
  case FIELD_ENUM: return word(field.number);
  case FIELD_FLAG: return byte(field.number != 0);
  case FIELD_TYPE: return word((int32_t)tosaTypeOf((DType)field.number));
  default: return FLAT_REFERENCE;
  }
}

static void addFieldTarget(Writer *w, size_t referrer, TosaFieldKind kind, TosaField field) {
  switch (kind) {
  case FIELD_LIST:
  case FIELD_PERMUTATION: flatAddArray(&w->flat, referrer, field.bytes, sizeof(int32_t)); break;
  case FIELD_ELEMENT:
  case FIELD_BYTES: flatAddArray(&w->flat, referrer, field.bytes, 1); break;
  case FIELD_STRING: flatAddString(&w->flat, referrer, field.bytes); break;
  case FIELD_BLOCK: flatAddString(&w->flat, referrer, field.block->name); break;
  default: break;
  }
}

static void addAttribute(Writer *w, size_t referrer, const TosaOperator *op) {
  const TosaFieldInfo *info = TOSA_OPERATORS[op->opcode].fields;
  FlatField fields[TOSA_MAX_FIELDS] = {0};
  size_t count = 0;
  for (; info[count].name; ++count)
    fields[count] = encodeField(info[count].kind, op->fields[count]);
  flatAddTable(&w->flat, referrer, fields, count);
  for (size_t i = 0; i < count; ++i)
    addFieldTarget(w, fields[i].position, info[i].kind, op->fields[i]);
}

static void addOperator(Writer *w, size_t referrer, const TosaOperator *op) {
  // Arm's reference model runs variable accesses only in this spelling.
  bool isAccess = op->opcode == OPCODE_VARIABLE_READ || op->opcode == OPCODE_VARIABLE_WRITE;
  FlatField fields[OP_SLOTS] = {[OP_CODE] = word(isAccess ? OPCODE_IDENTITY : (int32_t)op->opcode),
                                [OP_ATTRIBUTE_TAG] = byte((uint8_t)op->opcode),
                                [OP_ATTRIBUTE] = FLAT_REFERENCE,
                                [OP_INPUTS] = FLAT_REFERENCE,
                                [OP_OUTPUTS] = FLAT_REFERENCE,
                                [OP_LOCATION] = when(op->location.size, FLAT_REFERENCE)};
  flatAddTable(&w->flat, referrer, fields, OP_SLOTS);
  addAttribute(w, fields[OP_ATTRIBUTE].position, op);
  addNames(w, fields[OP_INPUTS].position, &op->inputs);
  addNames(w, fields[OP_OUTPUTS].position, &op->outputs);
  if (!op->location.size)
    return;
  FlatField text = FLAT_REFERENCE;
  flatAddTable(&w->flat, fields[OP_LOCATION].position, &text, LOCATION_SLOTS);
  flatAddString(&w->flat, text.position, op->location);
}

static void addData(Writer *w, size_t field, const Tensor *tensor) {
  if (!tensor->data)
    flatAddArray(&w->flat, field, (Span){0}, 1);
  else if (!VECTOR_PUSH(&w->payloads, (Payload){tensor, field}))
    w->flat.failed = true;
}

static void addDimensions(Writer *w, size_t referrer, const Shape *shape) {
  int32_t dimensions[MAX_RANK];
  for (int i = 0; i < shape->rank; ++i)
    dimensions[i] = shape->dims[i] == DYNAMIC ? TOSA_DYNAMIC : (int32_t)shape->dims[i];
  Span bytes = {(const char *)dimensions, (size_t)shape->rank * sizeof(int32_t)};
  flatAddArray(&w->flat, referrer, bytes, sizeof(int32_t));
}

static void addTensor(Writer *w, size_t referrer, const TosaTensor *tensor) {
  const Tensor *value = &tensor->value;
  bool byOffset = w->byOffset && value->data;
  FlatField fields[TENSOR_SLOTS] = {
      [TENSOR_NAME] = FLAT_REFERENCE,
      [TENSOR_SHAPE] = FLAT_REFERENCE,
      [TENSOR_TYPE] = word((int32_t)tosaTypeOf(value->dtype)),
      [TENSOR_DATA] = when(!byOffset, FLAT_REFERENCE),
      [TENSOR_VARIABLE] = when(tensor->isVariable, byte(true)),
      [TENSOR_UNRANKED] = when(tensor->unranked, byte(true)),
      [TENSOR_VARIABLE_NAME] = FLAT_REFERENCE,
      [TENSOR_OFFSET] = when(byOffset, (FlatField){8}),
      [TENSOR_SIZE] = when(byOffset, (FlatField){8, (uint64_t)tosaPackedSize(value)})};
  flatAddTable(&w->flat, referrer, fields, TENSOR_SLOTS);
  flatAddString(&w->flat, fields[TENSOR_NAME].position, tensor->name);
  addDimensions(w, fields[TENSOR_SHAPE].position, &value->shape);
  flatAddString(&w->flat, fields[TENSOR_VARIABLE_NAME].position,
                tensor->isVariable ? tensor->variableName : (Span){0});
  addData(w, fields[byOffset ? TENSOR_OFFSET : TENSOR_DATA].position, value);
}

static void addShape(Writer *w, size_t referrer, const TosaTensor *shape) {
  const Tensor *value = &shape->value;
  int64_t rank = tensorCount(value);
  FlatField fields[SHAPE_SLOTS] = {[SHAPE_NAME] = FLAT_REFERENCE,
                                   [SHAPE_RANK] = word((int32_t)rank),
                                   [SHAPE_DATA] = FLAT_REFERENCE};
  flatAddTable(&w->flat, referrer, fields, SHAPE_SLOTS);
  flatAddString(&w->flat, fields[SHAPE_NAME].position, shape->name);
  Text data = {0};
  for (int64_t i = 0; i < rank && value->data && !data.failed; ++i)
    textAppend(&data, tensorAt(value, i), sizeof(int64_t));
  flatAddArray(&w->flat, fields[SHAPE_DATA].position, (Span){data.data, data.length}, 1);
  w->flat.failed |= data.failed;
  textFree(&data);
}

static void addTensors(Writer *w, size_t referrer, const TosaBlock *block, bool shapes) {
  size_t count = 0;
  FOR_EACH (TosaTensor *, tensor, &block->tensors)
    count += (*tensor)->isShape == shapes;
  size_t next = flatAddVector(&w->flat, referrer, count);
  FOR_EACH (TosaTensor *, tensor, &block->tensors) {
    if ((*tensor)->isShape != shapes)
      continue;
    (shapes ? addShape : addTensor)(w, next, *tensor);
    next += FLAT_WORD;
  }
}

static void addBlock(Writer *w, size_t referrer, const TosaBlock *block) {
  FlatField fields[BLOCK_SLOTS];
  for (int i = 0; i < BLOCK_SLOTS; ++i)
    fields[i] = FLAT_REFERENCE;
  flatAddTable(&w->flat, referrer, fields, BLOCK_SLOTS);
  flatAddString(&w->flat, fields[BLOCK_NAME].position, block->name);
  size_t first = flatAddVector(&w->flat, fields[BLOCK_OPERATORS].position, block->operators.count);
  for (size_t i = 0; i < block->operators.count; ++i)
    addOperator(w, first + i * FLAT_WORD, &block->operators.items[i]);
  addTensors(w, fields[BLOCK_TENSORS].position, block, false);
  addNames(w, fields[BLOCK_INPUTS].position, &block->inputs);
  addNames(w, fields[BLOCK_OUTPUTS].position, &block->outputs);
  addTensors(w, fields[BLOCK_SHAPES].position, block, true);
}

static void addRegion(Writer *w, size_t referrer, const TosaBlock *block) {
  FlatField fields[REGION_SLOTS] = {FLAT_REFERENCE, FLAT_REFERENCE};
  flatAddTable(&w->flat, referrer, fields, REGION_SLOTS);
  flatAddString(&w->flat, fields[REGION_NAME].position, block->name);
  addBlock(w, flatAddVector(&w->flat, fields[REGION_BLOCKS].position, 1), block);
}

static void addGraph(Writer *w, const TosaGraph *graph) {
  FlatField fields[GRAPH_SLOTS] = {FLAT_REFERENCE, FLAT_REFERENCE};
  FlatField version[VERSION_SLOTS] = {[VERSION_MAJOR] = word(1),
                                      [VERSION_MINOR] = word(0),
                                      [VERSION_PATCH] = word(0),
                                      [VERSION_DRAFT] = byte(false)};
  flatAddTable(&w->flat, FLAT_ROOT, fields, GRAPH_SLOTS);
  flatAddTable(&w->flat, fields[GRAPH_VERSION].position, version, VERSION_SLOTS);
  size_t first = flatAddVector(&w->flat, fields[GRAPH_REGIONS].position, graph->blocks.count);
  for (size_t i = 0; i < graph->blocks.count; ++i)
    addRegion(w, first + i * FLAT_WORD, graph->blocks.items[i]);
  flatAlign(&w->flat, TOSA_DATA_ALIGNMENT);
}

// Points each tensor to its data, and returns the size of the file; negative if that overflows. A
// vector's length ends an aligned word of its own.
static int64_t placePayloads(Writer *w) {
  int64_t position = (int64_t)w->flat.length;
  FOR_EACH (Payload, payload, &w->payloads) {
    int64_t size = tosaPackedSize(payload->tensor);
    if (w->byOffset)
      flatSet(&w->flat, payload->field, (uint64_t)position, sizeof(uint64_t));
    else
      flatPoint(&w->flat, payload->field, (size_t)position + TOSA_DATA_ALIGNMENT - FLAT_WORD);
    if (size < 0 || !checkedAdd(position, size, &position) ||
        !checkedAdd(position, paddingAfter(size) + (w->byOffset ? 0 : TOSA_DATA_ALIGNMENT),
                    &position))
      return -1;
  }
  return position;
}

static void writePayloads(FILE *stream, const Writer *w) {
  FOR_EACH (Payload, payload, &w->payloads) {
    int64_t size = tosaPackedSize(payload->tensor);
    if (!w->byOffset)
      fwrite((uint32_t[]){0, (uint32_t)(size + paddingAfter(size))}, FLAT_WORD, 2, stream);
    tosaPack(stream, payload->tensor);
    fwrite(&(uint64_t){0}, 1, (size_t)paddingAfter(size), stream);
  }
}

static void clear(Writer *w) {
  textFree(&w->flat);
  VECTOR_FREE(&w->payloads);
}

static int64_t layOut(Writer *w, const TosaGraph *graph, bool byOffset) {
  clear(w);
  w->flat = flatBuilder(TOSA_IDENTIFIER);
  w->byOffset = byOffset;
  addGraph(w, graph);
  return placePayloads(w);
}

bool tosaWrite(FILE *stream, const TosaGraph *graph, Error *error) {
  Writer writer = {0};
  int64_t size = layOut(&writer, graph, false);
  if (size >= FLAT_MAX_SIZE)
    size = layOut(&writer, graph, true);
  bool ok = !writer.flat.failed || outOfMemory(error);
  if (ok && (size < 0 || writer.flat.length >= FLAT_MAX_SIZE))
    ok = FAIL(error, "the network is too large for a .tosa file");
  if (ok) {
    fwrite(writer.flat.data, 1, writer.flat.length, stream);
    writePayloads(stream, &writer);
  }
  clear(&writer);
  return ok;
}
