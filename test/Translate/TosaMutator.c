// Most changes to a file's bytes break its structure. Half of the fuzzer's changes are therefore
// made to the graph, so that well-formed files with absurd types and attributes reach MLIR.
#include "Formats/Tosa/TosaFile.h"
#include "Formats/Tosa/TosaSchema.h"
#include "Support/Checked.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t maxSize);

typedef unsigned Random;

static size_t below(Random *random, size_t limit) { return (size_t)rand_r(random) % limit; }

#define ANY_OF(random, vector) ((vector).items[below(random, (vector).count)])

static int32_t anyNumber(Random *random) {
  static const int32_t NUMBERS[] = {0, 0, 1, 1,  -1,      -1,        2,
                                    3, 4, 7, -2, 1 << 16, INT32_MAX, INT32_MIN};
  return NUMBERS[below(random, COUNT_OF(NUMBERS))];
}

static void changeType(Random *random, TosaTensor *tensor) {
  Shape *shape = &tensor->value.shape;
  switch (below(random, 6)) {
  case 0: tensor->unranked ^= true; break;
  case 1: tensor->isShape ^= true; break;
  case 2: tensor->isVariable ^= true; break;
  case 3: tensor->value.dtype = dtypeOfTosaType(1 + below(random, TOSA_TYPE_COUNT - 1)); break;
  case 4: *shape = shapeFilled((int)below(random, 8), (int64_t)below(random, 3)); break;
  default: shape->dims[below(random, (size_t)maxInt(shape->rank, 1))] = anyNumber(random);
  }
}

// A constant gets new elements, which fit its new type.
static void changeTensor(Random *random, TosaTensor *tensor) {
  bool isConstant = tensor->value.data;
  Tensor type = {tensor->value.dtype, tensor->value.shape};
  tensorRelease(&tensor->value);
  tensor->value = type;
  if (!isConstant || below(random, 2))
    changeType(random, tensor);
  type = tensor->value;
  type.dtype = tensor->isShape ? DTYPE_I64 : type.dtype;
  int64_t count = tensorCount(&type);
  if (!isConstant || !type.dtype || count < 0 || count > 256 ||
      !tensorAllocate(&tensor->value, type.dtype, &type.shape, false, &(Error){0}))
    return;
  for (int64_t i = 0; i < count; ++i)
    memcpy(tensorAt(&tensor->value, i), &(int64_t){anyNumber(random)},
           (size_t)dtypeSize(type.dtype));
}

static void changeList(Random *random, const TosaBlock *block, TosaTensors *list) {
  size_t choice = below(random, 3);
  if (choice == 0 || !list->count)
    (void)VECTOR_PUSH(list, ANY_OF(random, block->tensors));
  else if (choice == 1)
    --list->count;
  else
    ANY_OF(random, *list) = ANY_OF(random, block->tensors);
}

static void changeField(Random *random, TosaGraph *graph, TosaOperator *op) {
  size_t slot = below(random, TOSA_MAX_FIELDS);
  TosaFieldKind kind = TOSA_OPERATORS[op->opcode].fields[slot].kind;
  Span *list = &op->fields[slot].bytes;
  if (kind == FIELD_INT || kind == FIELD_FLAG)
    op->fields[slot].number = anyNumber(random);
  if ((kind == FIELD_LIST || kind == FIELD_PERMUTATION) && list->size && tosaKeep(graph, list))
    ((int32_t *)list->data)[below(random, list->size / sizeof(int32_t))] = anyNumber(random);
}

static void changeGraph(Random *random, TosaGraph *graph) {
  TosaBlock *block = ANY_OF(random, graph->blocks);
  if (!block->tensors.count || !block->operators.count)
    return;
  TosaOperator *op = &ANY_OF(random, block->operators);
  TosaTensors *lists[] = {&op->inputs, &op->outputs, &block->inputs, &block->outputs};
  switch (below(random, 4)) {
  case 0: changeList(random, block, lists[below(random, COUNT_OF(lists))]); break;
  case 1: changeField(random, graph, op); break;
  default: changeTensor(random, ANY_OF(random, block->tensors));
  }
}

// Returns the new size, or zero if the bytes are not a graph or the result does not fit.
static size_t mutateGraph(Random *random, uint8_t *data, size_t size, size_t maxSize) {
  Buffer file = {data, size, .references = 1};
  TosaGraph graph = {0};
  Error error;
  char *bytes = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&bytes, &length);
  if (tosaRead(&file, &graph, &error)) {
    for (size_t changes = 1 + below(random, 3); changes; --changes)
      changeGraph(random, &graph);
    tosaWrite(stream, &graph, &error);
  }
  fclose(stream);
  tosaGraphFree(&graph);
  length = length <= maxSize ? length : 0;
  memcpy(data, bytes, length);
  free(bytes);
  return length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize, unsigned seed) {
  size_t length = below(&seed, 2) ? mutateGraph(&seed, data, size, maxSize) : 0;
  return length ? length : LLVMFuzzerMutate(data, size, maxSize);
}
