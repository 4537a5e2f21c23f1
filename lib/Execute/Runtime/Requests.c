// Products have a file of their own, Product.c.
#include "Execute/Runtime/Requests.h"

#include "Numeric/Copy.h"
#include "Support/Checked.h"

enum { NO_LOOP = -1 };

// NO_LOOP if the set is empty.
static int findWidestLoop(const StridedNest *nest, uint32_t loops, int operand) {
  const int64_t *strides = nest->operands[operand].strides;
  int widest = NO_LOOP;
  for (int loop = 0; loop < nest->loopCount; ++loop)
    if ((loops >> loop & 1) && (widest == NO_LOOP || strides[loop] > strides[widest]))
      widest = loop;
  return widest;
}

Walk walkOfLoops(const StridedNest *nest, int operands, uint32_t loops, int leader) {
  Walk walk = {0};
  for (int loop = findWidestLoop(nest, loops, leader); loop != NO_LOOP;
       loop = findWidestLoop(nest, loops, leader)) {
    loops &= ~((uint32_t)1 << loop);
    int axis = walk.shape.rank++;
    walk.shape.dims[axis] = nest->sizes[loop];
    for (int operand = 0; operand < operands; ++operand)
      walk.strides[operand].dims[axis] = nest->operands[operand].strides[loop];
  }
  walkSimplify(&walk);
  return walk;
}

// The copy wants the loops in the result's order.
void runTransposition(ThreadPool pool, const StridedNest *nest) {
  const StridedOperand *source = &nest->operands[TRANSPOSITION_SOURCE];
  const StridedOperand *result = &nest->operands[TRANSPOSITION_RESULT];
  Walk loops = walkOfLoops(nest, TRANSPOSITION_OPERANDS, UINT32_MAX, TRANSPOSITION_RESULT);
  Walk walk = {.shape = loops.shape};
  walk.strides[COPY_SOURCE] = loops.strides[TRANSPOSITION_SOURCE];
  walk.strides[COPY_RESULT] = loops.strides[TRANSPOSITION_RESULT];
  copyStrided(pool, walk, firstElementOf(result), firstElementOf(source),
              dtypeSize((DType)result->dtype));
}

static void runPart(void *opaque, int64_t begin, int64_t end) {
  enum { BOUNDS = 2 };
  SplitNest *nest = opaque;
  void *arguments[BOUNDS + MOST_SPLIT_WORDS] = {&begin, &end};
  for (int64_t i = 0; i < nest->wordCount; ++i)
    arguments[BOUNDS + i] = &nest->descriptors[i];
  nest->part(arguments);
}

void runSplitNest(ThreadPool pool, SplitNest *nest) {
  int64_t length = divideUp(COST_OF_PART, maxInt(nest->costOfIndex, 1));
  int64_t grain = divideUp(length, nest->multiple) * nest->multiple;
  if (nest->size < 2 * length)
    grain = nest->size;
  parallelFor(pool, nest->size, grain, runPart, nest);
}
