// Blocks and tensors are allocated one by one, so that pointers to them last as the graph grows.
#include "Formats/Tosa/TosaGraph.h"

TosaBlock *tosaAddBlock(TosaGraph *graph) {
  TosaBlock *block = calloc(1, sizeof *block);
  if (!block)
    return NULL;
  if (!VECTOR_PUSH(&graph->blocks, block)) {
    free(block);
    return NULL;
  }
  return block;
}

TosaTensor *tosaAddTensor(TosaBlock *block) {
  TosaTensor *tensor = calloc(1, sizeof *tensor);
  if (!tensor)
    return NULL;
  if (!VECTOR_PUSH(&block->tensors, tensor)) {
    free(tensor);
    return NULL;
  }
  return tensor;
}

TosaOperator *tosaAddOperator(TosaBlock *block) {
  if (!VECTOR_PUSH(&block->operators, (TosaOperator){0}))
    return NULL;
  return &block->operators.items[block->operators.count - 1];
}

bool tosaKeep(TosaGraph *graph, ByteSpan bytes, ByteSpan *kept) {
  if (!bytes.size) {
    *kept = (ByteSpan){0};
    return true;
  }
  void *copy = malloc(bytes.size);
  if (!copy)
    return false;
  if (!VECTOR_PUSH(&graph->kept, copy)) {
    free(copy);
    return false;
  }
  memcpy(copy, bytes.data, bytes.size);
  *kept = spanOfBytes(copy, bytes.size);
  return true;
}

void tosaOperatorFree(TosaOperator *op) {
  VECTOR_FREE(&op->inputs);
  VECTOR_FREE(&op->outputs);
}

static void freeBlock(TosaBlock *block) {
  FOR_EACH (TosaOperator, op, &block->operators)
    tosaOperatorFree(op);
  FOR_EACH (TosaTensor *, tensor, &block->tensors) {
    tensorRelease(&(*tensor)->value);
    free(*tensor);
  }
  VECTOR_FREE(&block->operators);
  VECTOR_FREE(&block->tensors);
  VECTOR_FREE(&block->inputs);
  VECTOR_FREE(&block->outputs);
  free(block);
}

void tosaGraphFree(TosaGraph *graph) {
  FOR_EACH (TosaBlock *, block, &graph->blocks)
    freeBlock(*block);
  FOR_EACH (void *, bytes, &graph->kept)
    free(*bytes);
  VECTOR_FREE(&graph->blocks);
  VECTOR_FREE(&graph->kept);
}
