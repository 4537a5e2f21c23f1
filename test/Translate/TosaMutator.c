// libFuzzer's mutator for TosaFuzzer.c. Most changes to a file's bytes break its structure. Half of
// the changes are therefore made to the graph: it is read, changed in a type, a field or a list of
// tensors, and written again. So well-formed files with absurd contents reach MLIR.
#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Support/Checked.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

enum { MOST_CHANGES = 3, RANK_LIMIT = 8, DIMENSION_LIMIT = 3, MOST_ELEMENTS = 256 };

// The state of rand_r.
typedef unsigned Random;

static size_t below(Random *random, size_t limit) { return (size_t)rand_r(random) % limit; }

static bool tossCoin(Random *random) { return below(random, 2) == 0; }

static int32_t anyNumber(Random *random) {
  static const int32_t NUMBERS[] = {0, 0, 1, 1,  -1,      -1,        2,
                                    3, 4, 7, -2, 1 << 16, INT32_MAX, INT32_MIN};
  return NUMBERS[below(random, COUNT_OF(NUMBERS))];
}

static TosaTensor *anyTensor(Random *random, const TosaBlock *block) {
  return block->tensors.items[below(random, block->tensors.count)];
}

static void changeShape(Random *random, Shape *shape) {
  int rank = (int)below(random, RANK_LIMIT);
  int64_t dimension = (int64_t)below(random, DIMENSION_LIMIT);
  *shape = shapeFilled(rank, dimension);
}

static void changeDimension(Random *random, Shape *shape) {
  size_t axis = below(random, (size_t)maxInt(shape->rank, 1));
  shape->dims[axis] = anyNumber(random);
}

static void changeType(Random *random, TosaTensor *tensor) {
  enum { RANKEDNESS, SHAPENESS, VARIABLENESS, ELEMENT_TYPE, WHOLE_SHAPE, DIMENSION, CHOICES };
  switch (below(random, CHOICES)) {
  case RANKEDNESS: tensor->unranked = !tensor->unranked; break;
  case SHAPENESS: tensor->isShape = !tensor->isShape; break;
  case VARIABLENESS: tensor->isVariable = !tensor->isVariable; break;
  case ELEMENT_TYPE:
    tensor->value.dtype = dtypeOfTosaType(1 + (uint32_t)below(random, TOSA_TYPE_COUNT - 1));
    break;
  case WHOLE_SHAPE: changeShape(random, &tensor->value.shape); break;
  default: changeDimension(random, &tensor->value.shape);
  }
}

// Does nothing if the type is unknown, dynamic or large.
static void giveElements(Random *random, TosaTensor *tensor) {
  DType dtype = tensor->isShape ? DTYPE_I64 : tensor->value.dtype;
  Shape shape = tensor->value.shape;
  int64_t count = shapeCount(&shape);
  if (dtype == DTYPE_NONE || count < 0 || count > MOST_ELEMENTS)
    return;
  Error ignored;
  if (!tensorAllocate(&tensor->value, dtype, &shape, false, &ignored))
    return;
  for (int64_t i = 0; i < count; ++i) {
    int64_t number = anyNumber(random);
    memcpy(tensorAt(&tensor->value, i), &number, (size_t)dtypeSize(dtype));
  }
}

// A constant gets new elements, and perhaps a new type. Any other tensor gets a new type.
static void changeTensor(Random *random, TosaTensor *tensor) {
  bool isConstant = tensor->value.data != NULL;
  Tensor withoutElements = {.dtype = tensor->value.dtype, .shape = tensor->value.shape};
  tensorRelease(&tensor->value);
  tensor->value = withoutElements;
  if (!isConstant) {
    changeType(random, tensor);
    return;
  }
  if (tossCoin(random))
    changeType(random, tensor);
  giveElements(random, tensor);
}

static void changeList(Random *random, const TosaBlock *block, TosaTensors *list) {
  enum { APPEND, DROP_LAST, REPLACE, CHOICES };
  size_t choice = below(random, CHOICES);
  TosaTensor *tensor = anyTensor(random, block);
  if (choice == APPEND || !list->count)
    (void)VECTOR_PUSH(list, tensor);
  else if (choice == DROP_LAST)
    --list->count;
  else
    list->items[below(random, list->count)] = tensor;
}

// The list lies in the file, so a copy of it is changed.
static void changeEntry(Random *random, TosaGraph *graph, ByteSpan *list) {
  size_t count = list->size / sizeof(int32_t);
  if (count == 0)
    return;
  if (!tosaKeep(graph, *list, list))
    return;
  int32_t *entries = (int32_t *)list->data;
  size_t index = below(random, count);
  entries[index] = anyNumber(random);
}

static void changeField(Random *random, TosaGraph *graph, TosaOperator *op) {
  int slot = (int)below(random, TOSA_MAX_FIELDS);
  switch (tosaFieldInfo(op->opcode, slot)->kind) {
  case FIELD_INT:
  case FIELD_FLAG: op->fields[slot].number = anyNumber(random); break;
  case FIELD_LIST:
  case FIELD_PERMUTATION: changeEntry(random, graph, &op->fields[slot].bytes); break;
  default: break;
  }
}

static void changeGraph(Random *random, TosaGraph *graph) {
  TosaBlock *block = graph->blocks.items[below(random, graph->blocks.count)];
  if (!block->tensors.count || !block->operators.count)
    return;
  TosaOperator *op = &block->operators.items[below(random, block->operators.count)];
  if (tossCoin(random)) {
    changeTensor(random, anyTensor(random, block));
  } else if (tossCoin(random)) {
    changeField(random, graph, op);
  } else {
    TosaTensors *lists[] = {&op->inputs, &op->outputs, &block->inputs, &block->outputs};
    changeList(random, block, lists[below(random, COUNT_OF(lists))]);
  }
}

// Returns the new size, or zero if the bytes are not a graph or the result does not fit.
static size_t mutateGraph(Random *random, uint8_t *data, size_t size, size_t maxSize) {
  Buffer file = {.data = data, .size = size, .references = 1};
  TosaGraph graph = {0};
  Error error;
  char *bytes = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&bytes, &length);
  if (tosaRead(&file, &graph, &error)) {
    size_t changes = 1 + below(random, MOST_CHANGES);
    for (size_t i = 0; i < changes; ++i)
      changeGraph(random, &graph);
    tosaWrite(stream, &graph, &error);
  }
  fclose(stream);
  tosaGraphFree(&graph);
  if (length > maxSize)
    length = 0;
  memcpy(data, bytes, length);
  free(bytes);
  return length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize, unsigned seed) {
  Random random = seed;
  if (tossCoin(&random)) {
    size_t length = mutateGraph(&random, data, size, maxSize);
    if (length)
      return length;
  }
  return LLVMFuzzerMutate(data, size, maxSize);
}
