// The work that a kernel hands to the runtime. Compiled code fills these structs, so each field is
// a word of 64 bits.
#ifndef PRECAST_EXECUTE_RUNTIME_REQUESTS_H
#define PRECAST_EXECUTE_RUNTIME_REQUESTS_H

#include "Execute/Runtime/Memref.h"
#include "Numeric/Walk.h"

// result += left * right, where the result is f32 and the others are floats that it holds.
enum { PRODUCT_LEFT, PRODUCT_RIGHT, PRODUCT_RESULT, PRODUCT_OPERANDS };
// result = source
enum { TRANSPOSITION_SOURCE, TRANSPOSITION_RESULT, TRANSPOSITION_OPERANDS };

// The offset and the strides count elements.
typedef struct StridedOperand {
  char *data;
  int64_t offset;
  int64_t dtype;
  int64_t strides[MAX_RANK]; // for each loop; zero if it does not move in this operand
} StridedOperand;

// A product or a transposition, as loops that each move a fixed distance in each operand.
typedef struct StridedNest {
  int64_t loopCount;
  int64_t sizes[MAX_RANK];
  StridedOperand operands[PRODUCT_OPERANDS];
} StridedNest;

static inline char *firstElementOf(const StridedOperand *operand) {
  return operand->data + operand->offset * dtypeSize((DType)operand->dtype);
}

// The loops in the bit set, in the order in which they go through the operand `leader`, and joined
// where they can be. The walk's tensors are the first so many operands.
Walk walkOfLoops(const StridedNest *nest, int operands, uint32_t loops, int leader);

// The execution engine gives each function a packed form under this prefix. That takes a pointer to
// each word of the arguments.
#define PACKED_PREFIX "_mlir_"
typedef void KernelCode(void **arguments);

enum {
  MOST_SPLIT_OPERANDS = 8,
  MOST_SPLIT_WORDS = MOST_SPLIT_OPERANDS * (MEMREF_HEAD_WORDS + MEMREF_WORDS_PER_AXIS * MAX_RANK),
  // In additions. Waking a thread takes about as long.
  COST_OF_PART = 1 << 17,
};

// A nest with one loop that threads may share.
typedef struct SplitNest {
  KernelCode *part; // (begin, end, descriptors...)
  int64_t size;     // of the loop
  int64_t costOfIndex;
  int64_t multiple; // of which each part's length must be one, but for the last
  int64_t wordCount;
  int64_t descriptors[MOST_SPLIT_WORDS];
} SplitNest;

void runTransposition(ThreadPool pool, const StridedNest *nest);
void runSplitNest(ThreadPool pool, SplitNest *nest);

#endif
