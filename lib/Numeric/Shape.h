// Tensor shapes, by value.
#ifndef PRECAST_NUMERIC_SHAPE_H
#define PRECAST_NUMERIC_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_RANK = 16 };

// The value that MLIR gives a dimension that is known only at run time.
#define DYNAMIC INT64_MIN

// Also holds the other short lists that have an entry or two for each axis.
typedef struct Shape {
  int rank;
  int64_t dims[MAX_RANK];
} Shape;

// SHAPE(2, 3) has rank 2.
#define SHAPE(...)                                                                                 \
  ((Shape){.rank = (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)),                      \
           .dims = {__VA_ARGS__}})

// The product of the dimensions in [begin, end). Negative if one is dynamic or if it overflows.
int64_t shapeProduct(const Shape *shape, int begin, int end);
static inline int64_t shapeCount(const Shape *shape) { return shapeProduct(shape, 0, shape->rank); }

int shapeDynamicCount(const Shape *shape);
bool shapeEqual(const Shape *a, const Shape *b);
// Whether the two can be equal at run time.
bool shapeCompatible(const Shape *a, const Shape *b);
static inline bool dimsCompatible(int64_t a, int64_t b) {
  return a == b || a == DYNAMIC || b == DYNAMIC;
}

Shape shapeFilled(int rank, int64_t value);
// All ones, but for `size` at `axis`.
Shape shapeAlong(int rank, int axis, int64_t size);
// Adds an axis, which is number `axis` of the result. The rank must be below MAX_RANK.
Shape shapeInsert(const Shape *shape, int axis, int64_t size);
// Adds leading ones, as NumPy's broadcasting does.
Shape shapeWithRank(const Shape *shape, int rank);
// False if the two do not broadcast. `result` may be one of them.
bool shapeBroadcast(const Shape *a, const Shape *b, Shape *result);
// Writes each dynamic dimension as -1, as reshape ops want it.
Shape shapeWithInferredDims(const Shape *shape);
// Row-major strides, in elements.
Shape shapeStrides(const Shape *shape);

// Maps an axis in [-rank, rank) to [0, rank), and any other to -1.
int normalizeAxis(int64_t axis, int rank);

// In a permutation, entry i is the source axis of result axis i.
bool isPermutation(const Shape *permutation);
bool isIdentityPermutation(const Shape *permutation);
// Whether transposing `shape` moves only axes of size one, which makes it a reshape.
bool permutationKeepsOrder(const Shape *shape, const Shape *permutation);
Shape invertPermutation(const Shape *permutation);
// Entry i of the result is entry permutation[i] of `shape`.
Shape shapePermute(const Shape *shape, const Shape *permutation);

typedef struct ShapeText {
  char text[MAX_RANK * (sizeof ", -9223372036854775807" - 1) + sizeof "[]"];
} ShapeText;

// "[2, ?, 3]"
ShapeText shapeText(const Shape *shape);

#endif
