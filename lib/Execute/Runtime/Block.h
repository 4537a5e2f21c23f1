// A rectangle of one of a product's operands, to and from a matrix of f32.
#ifndef PRECAST_EXECUTE_RUNTIME_BLOCK_H
#define PRECAST_EXECUTE_RUNTIME_BLOCK_H

#include "Execute/Runtime/Matrix.h"
#include "Numeric/Walk.h"

// On either side.
enum { LONGEST_BLOCK = 768 };

// Consecutive steps of a group of loops, in a walk of one tensor.
typedef struct Stretch {
  const Walk *loops;
  int64_t begin, count;
} Stretch;

typedef struct Block {
  DType dtype;
  char *data; // where both groups take their first step
  Stretch rows, columns;
} Block;

// In floats, and a whole number of cache lines.
int64_t roomForBlock(int64_t rows, int64_t columns);
// The block itself if it is such a matrix, or else a copy in `room`.
Matrix readBlock(const Block *block, float *room);
// Puts the copy of a block of f32 back.
void writeBlock(const Block *block, Matrix copy);

#endif
