// The loops fall into four groups, by the operands in which they move:
//
//              left   right   result
//   rows        x               x       in a convolution, the places of the window
//   columns             x       x       the output channels
//   depth       x       x               the taps and the input channels
//   batch       x       x       x       the groups
//
// Each group counts as one axis, which makes every operand a batch of matrices. The result is cut
// into tiles, by its shape alone. One thread computes all of a tile, a block of the depth at a
// time. A block that is not yet a matrix of f32, such as the windows of an image or a weight in
// f16, is first gathered into one that stays in the cache. No operand is ever copied whole.
#include "Execute/Runtime/Product.h"

#include "Execute/Runtime/Block.h"
#include "Support/Checked.h"

#include <stdlib.h>

enum {
  LONGEST_DEPTH = LONGEST_BLOCK,
  LONGEST_SIDE = LONGEST_BLOCK / 3,
  // A tile is halved further, for the sake of more threads, but not below this side and this many
  // multiplications.
  WANTED_TILES = 8,
  SHORTEST_SIDE = 96,
  LEAST_WORK = 1 << 21,
  VECTOR_LENGTH = 16,
  // Few threads share a multiple of this many pieces evenly.
  PIECE_MULTIPLE = 4,
};

// A group of loops, cut into pieces of which only the last may be shorter.
typedef struct LoopGroup {
  Walk loops[PRODUCT_OPERANDS]; // they join differently in each operand
  int64_t size, pieceSize;
} LoopGroup;

typedef struct Product {
  const StridedNest *nest;
  Walk batch;
  LoopGroup rows, columns, depth;
  atomic_bool failed;
} Product;

static int64_t pieceCount(const LoopGroup *group) {
  return divideUp(group->size, group->pieceSize);
}

static int64_t roundUp(int64_t value, int64_t multiple) {
  return divideUp(value, multiple) * multiple;
}

// The library's vectors lie along the result's lines.
static void cutInto(LoopGroup *group, int64_t pieces) {
  bool holdsVectors = walkStep(&group->loops[PRODUCT_RESULT], 0) <= 1;
  int64_t even = divideUp(group->size, pieces);
  group->pieceSize = minInt(group->size, roundUp(even, holdsVectors ? VECTOR_LENGTH : 1));
}

static LoopGroup groupOf(const StridedNest *nest, uint32_t loops, int leader) {
  Walk all = walkOfLoops(nest, PRODUCT_OPERANDS, loops, leader);
  LoopGroup group = {.size = shapeCount(&all.shape)};
  for (int operand = 0; operand < PRODUCT_OPERANDS; ++operand) {
    group.loops[operand] = (Walk){.shape = all.shape, .strides[0] = all.strides[operand]};
    walkSimplify(&group.loops[operand]);
  }
  return group;
}

static void groupLoops(Product *product) {
  const StridedNest *nest = product->nest;
  uint32_t batch = 0;
  uint32_t rows = 0;
  uint32_t columns = 0;
  uint32_t depth = 0;
  for (int loop = 0; loop < nest->loopCount; ++loop) {
    bool inLeft = nest->operands[PRODUCT_LEFT].strides[loop] != 0;
    bool inRight = nest->operands[PRODUCT_RIGHT].strides[loop] != 0;
    uint32_t bit = (uint32_t)1 << loop;
    if (!nest->operands[PRODUCT_RESULT].strides[loop])
      depth |= bit;
    else if (inLeft == inRight)
      batch |= bit;
    else if (inLeft)
      rows |= bit;
    else
      columns |= bit;
  }
  product->batch = walkOfLoops(nest, PRODUCT_OPERANDS, batch, PRODUCT_RESULT);
  product->rows = groupOf(nest, rows, PRODUCT_RESULT);
  product->columns = groupOf(nest, columns, PRODUCT_RESULT);
  product->depth = groupOf(nest, depth, PRODUCT_RIGHT);
}

static int64_t tileCount(const Product *product) {
  return shapeCount(&product->batch.shape) * pieceCount(&product->rows) *
         pieceCount(&product->columns);
}

static int64_t workOfTile(const Product *product) {
  return product->rows.pieceSize * product->columns.pieceSize * product->depth.size;
}

static void cutForThreads(LoopGroup *group) {
  int64_t pieces = divideUp(group->size, LONGEST_SIDE);
  cutInto(group, pieces > 2 ? roundUp(pieces, PIECE_MULTIPLE) : pieces);
}

static void chooseTiles(Product *product) {
  cutInto(&product->depth, divideUp(product->depth.size, LONGEST_DEPTH));
  cutForThreads(&product->rows);
  cutForThreads(&product->columns);
  while (tileCount(product) < WANTED_TILES && workOfTile(product) / 2 >= LEAST_WORK) {
    bool isTall = product->rows.pieceSize > product->columns.pieceSize;
    LoopGroup *longer = isTall ? &product->rows : &product->columns;
    if (longer->pieceSize / 2 < SHORTEST_SIDE)
      return;
    cutInto(longer, 2 * pieceCount(longer));
  }
}

typedef struct Piece {
  const LoopGroup *group;
  int64_t number;
} Piece;

static Stretch stretchOf(Piece piece, int operand) {
  int64_t begin = piece.number * piece.group->pieceSize;
  return (Stretch){.loops = &piece.group->loops[operand],
                   .begin = begin,
                   .count = minInt(piece.group->pieceSize, piece.group->size - begin)};
}

static Block blockOf(const Product *product, int operand, int64_t item, Piece rows, Piece columns) {
  const StridedOperand *whole = &product->nest->operands[operand];
  int64_t offsets[WALK_TENSORS];
  walkOffsets(&product->batch, item, offsets);
  DType dtype = (DType)whole->dtype;
  return (Block){.dtype = dtype,
                 .data = firstElementOf(whole) + offsets[operand] * dtypeSize(dtype),
                 .rows = stretchOf(rows, operand),
                 .columns = stretchOf(columns, operand)};
}

// `room` has a block's worth for each operand.
static bool computeTile(const Product *product, int64_t tile, float *const *room) {
  Piece columns = {.group = &product->columns, .number = tile % pieceCount(&product->columns)};
  int64_t strip = tile / pieceCount(&product->columns);
  Piece rows = {.group = &product->rows, .number = strip % pieceCount(&product->rows)};
  int64_t item = strip / pieceCount(&product->rows);

  Block result = blockOf(product, PRODUCT_RESULT, item, rows, columns);
  Matrix sums = readBlock(&result, room[PRODUCT_RESULT]);
  for (int64_t piece = 0; piece < pieceCount(&product->depth); ++piece) {
    Piece depth = {.group = &product->depth, .number = piece};
    Block left = blockOf(product, PRODUCT_LEFT, item, rows, depth);
    Block right = blockOf(product, PRODUCT_RIGHT, item, depth, columns);
    if (!addMatrixProduct(sums, readBlock(&left, room[PRODUCT_LEFT]),
                          readBlock(&right, room[PRODUCT_RIGHT])))
      return false;
  }
  if (sums.data == room[PRODUCT_RESULT])
    writeBlock(&result, sums);
  return true;
}

static void computeTiles(void *opaque, int64_t begin, int64_t end) {
  Product *product = opaque;
  int64_t leftRoom = roomForBlock(product->rows.pieceSize, product->depth.pieceSize);
  int64_t rightRoom = roomForBlock(product->depth.pieceSize, product->columns.pieceSize);
  int64_t resultRoom = roomForBlock(product->rows.pieceSize, product->columns.pieceSize);
  float *memory =
      aligned_alloc(BUFFER_ALIGNMENT, (size_t)(leftRoom + rightRoom + resultRoom) * sizeof(float));
  if (!memory) {
    product->failed = true;
    return;
  }
  float *room[] = {[PRODUCT_LEFT] = memory,
                   [PRODUCT_RIGHT] = memory + leftRoom,
                   [PRODUCT_RESULT] = memory + leftRoom + rightRoom};
  for (int64_t tile = begin; tile < end; ++tile)
    if (!computeTile(product, tile, room))
      product->failed = true;
  free(memory);
}

bool runProduct(Compute *compute, const StridedNest *nest) {
  for (int loop = 0; loop < nest->loopCount; ++loop)
    if (!nest->sizes[loop])
      return true;
  Product product = {.nest = nest};
  groupLoops(&product);
  chooseTiles(&product);
  parallelFor(compute->pool, tileCount(&product), LEAST_WORK / workOfTile(&product), computeTiles,
              &product);
  return !product.failed || outOfMemory(&compute->error);
}
