// No dialect has a packed 4-bit tensor that every compiler reads, so two levels share an i8, and
// stock ops take them apart. For a weight of [N, 64] in groups of 32:
//
//   %bytes  = const : [N, 2, 1, 16] of i8
//   %levels = shift_right(shift_left(%bytes, [[4], [0]]), 4) : [N, 2, 2, 16]
//   %scales = const : [N, 2, 1, 1] of f16
//   %w      = reshape(mul(cast(%levels), cast(%scales))) : [N, 64]
//
// Where the groups do not divide the axis, the short ones are widened apart, and joined on.
#include "Transforms/Compress/Levels.h"

#include "Numeric/Movement.h"
#include "Rewrite/Remarks.h"

#include <string.h>

// Of the axes in a part's tensors.
enum { OUTER, GROUPS, HALVES };

// Moves the first `count` of each run along the middle of three axes together, in place.
static void closeGaps(const Tensor *tensor, int64_t count) {
  const int64_t *dims = tensor->shape.dims;
  int64_t step = dims[2] * dtypeSize(tensor->dtype);
  char *data = tensor->data;
  for (int64_t row = 1; data && row < dims[0]; ++row)
    memmove(data + row * count * step, data + row * dims[1] * step, (size_t)(count * step));
}

// Takes [first, first + count) along the middle of three axes. From the start of a tensor that
// nobody shares, it moves the rows up in place, so take that part last.
static bool sliceMiddle(Compute *compute, const Tensor *whole, int64_t first, int64_t count,
                        Tensor *part) {
  if (count == whole->shape.dims[1]) {
    *part = tensorShare(whole);
    return true;
  }
  Shape size = SHAPE(whole->shape.dims[0], count, whole->shape.dims[2]);
  if (first == 0 && whole->owner && whole->owner->references == 1) {
    closeGaps(whole, count);
    *part = tensorShare(whole);
    part->shape = size;
    return true;
  }
  return tensorSlice(compute, whole, &SHAPE(0, first, 0), &size, &SHAPE(1, 1, 1), part);
}

static Shape shapeOfPart(const Grouping *grouping, int64_t groups, bool isPacked, int64_t bytes) {
  Shape shape =
      isPacked ? SHAPE(grouping->outer, groups, 1, bytes) : SHAPE(grouping->outer, groups, bytes);
  return grouping->inner == 1 ? shape : shapeInsert(&shape, shape.rank, grouping->inner);
}

static bool pack(Compute *compute, const Grouping *grouping, int64_t size, Tensor *levels) {
  Tensor loose = *levels;
  loose.shape = SHAPE(tensorCount(levels) / size / grouping->inner, size, grouping->inner);
  if (!packHalves(compute, &loose, levels))
    return false;
  tensorRelease(&loose);
  return true;
}

typedef struct Stretch {
  int64_t firstGroup, groups, size;
} Stretch;

// A group of an odd size keeps a byte for each level.
static bool arrangePart(Compute *compute, const Quantized *quantized, const Grouping *grouping,
                        int bits, Stretch stretch, LevelPart *part) {
  if (!sliceMiddle(compute, &quantized->levels, stretch.firstGroup * grouping->size,
                   stretch.groups * stretch.size, &part->levels) ||
      !sliceMiddle(compute, &quantized->scales, stretch.firstGroup, stretch.groups, &part->scales))
    return false;
  part->isPacked = bits == 4 && stretch.size % 2 == 0;
  if (part->isPacked && !pack(compute, grouping, stretch.size, &part->levels))
    return false;
  part->levels.shape = shapeOfPart(grouping, stretch.groups, part->isPacked,
                                   stretch.size / (part->isPacked ? 2 : 1));
  part->scales.shape = shapeOfPart(grouping, stretch.groups, part->isPacked, 1);
  return true;
}

bool arrangeLevels(Graph *graph, const Quantized *quantized, const Grouping *grouping, int bits,
                   Storage sources, StoredLevels *stored) {
  int64_t whole = grouping->length / grouping->size;
  const Stretch stretches[] = {
      {.firstGroup = 0, .groups = whole, .size = grouping->size},
      {.firstGroup = whole, .groups = 1, .size = grouping->length % grouping->size}};
  *stored = (StoredLevels){.grouping = *grouping};
  for (int i = stretches[1].size > 0; i >= 0; --i) {
    LevelPart *part = &stored->parts[i];
    if (!arrangePart(&graph->compute, quantized, grouping, bits, stretches[i], part) ||
        !storeKeep(&graph->constants, &part->levels, sources, graphError(graph)) ||
        !storeKeep(&graph->constants, &part->scales, sources, graphError(graph)))
      return false;
  }
  return true;
}

void storedLevelsRelease(StoredLevels *stored) {
  for (int i = 0; i < 2; ++i) {
    tensorRelease(&stored->parts[i].levels);
    tensorRelease(&stored->parts[i].scales);
  }
}

bool canDecode(const Dialect *dialect, MlirValue weight) {
  return dialect->emitDecoding ||
         (dialect->emitCast && canBuild(dialect, OPERATOR_MULTIPLY, weight) &&
          canBuildReshape(dialect) && findRole(dialect, ROLE_CONCAT, OPERATOR_NONE));
}

BuiltLevels buildLevels(Builder *b, const StoredLevels *stored, Storage sources) {
  BuiltLevels built = {.grouping = stored->grouping};
  for (int i = 0; i < 2 && stored->parts[i].levels.dtype; ++i) {
    const LevelPart *part = &stored->parts[i];
    built.parts[i].levels = buildConstant(b, &part->levels, sources);
    built.parts[i].scales = buildConstant(b, &part->scales, sources);
    built.parts[i].halves = part->isPacked ? HALVES : NO_AXIS;
  }
  return built;
}

// One number for the low halves, and one for the high.
static MlirValue buildPair(Builder *b, DType dtype, const Shape *shape, int64_t low, int64_t high) {
  int64_t values[] = {low, high};
  Tensor wide = {.dtype = DTYPE_I64, .shape = shapeAlong(shape->rank, HALVES, 2), .data = values};
  Tensor pair;
  if (!tensorConvert(&b->graph->compute, &wide, dtype, CONVERT_SATURATE, &pair, NULL)) {
    reportError(b->graph, b->graph->module);
    return buildSplat(b, dtype, shape, 0);
  }
  MlirValue constant = buildConstant(b, &pair, STORAGE_INLINE);
  tensorRelease(&pair);
  return buildBroadcastTo(b, constant, shape);
}

static MlirValue buildWithNumber(Builder *b, Operator op, MlirValue x, int number) {
  MlirValue constant = buildScalarLike(b, x, number);
  return buildElementwise(b, op, VALUES(x, constant));
}

// For a dialect without shifts. With u = byte + 128, the high level is u / 16 - 8, and the low one
// (u + 8) mod 16 - 8.
static MlirValue buildHalvesByDivision(Builder *b, MlirValue bytes, const Shape *shape) {
  MlirValue wide = buildCast(b, bytes, DTYPE_I32);
  MlirValue raised = buildAdd(b, wide, buildPair(b, DTYPE_I32, shape, 136, 128));
  MlirValue lowered = buildDivide(b, raised, buildPair(b, DTYPE_I32, shape, 1, 16));
  MlirValue sixteens = buildWithNumber(b, OPERATOR_DIVIDE, lowered, 16);
  MlirValue rest = buildSubtract(b, lowered, buildWithNumber(b, OPERATOR_MULTIPLY, sixteens, 16));
  return buildWithNumber(b, OPERATOR_SUBTRACT, rest, 8);
}

static MlirValue buildHalves(Builder *b, MlirValue bytes, const Shape *shape) {
  if (!canBuild(b->dialect, OPERATOR_SHIFT_RIGHT, bytes))
    return buildHalvesByDivision(b, bytes, shape);
  MlirValue both = buildBroadcastTo(b, bytes, shape);
  MlirValue shifts = buildPair(b, DTYPE_I8, shape, 4, 0);
  MlirValue raised = buildElementwise(b, OPERATOR_SHIFT_LEFT, VALUES(both, shifts));
  return buildWithNumber(b, OPERATOR_SHIFT_RIGHT, raised, 4);
}

static MlirValue buildDecodedPart(Builder *b, const Decoding *part, DType dtype) {
  Shape shape;
  valueShape(part->levels, &shape);
  if (part->halves != NO_AXIS)
    shape.dims[part->halves] = 2;
  if (b->dialect->emitDecoding)
    return b->dialect->emitDecoding(&b->emitter, part,
                                    tensorType(b->graph->context, dtype, &shape));
  MlirValue levels = part->halves == NO_AXIS ? part->levels : buildHalves(b, part->levels, &shape);
  MlirValue reals = buildCast(b, levels, dtype);
  return buildMultiply(b, reals, buildBroadcastTo(b, buildCast(b, part->scales, dtype), &shape));
}

// As [outer, its share of the length, inner].
static MlirValue buildPartToJoin(Builder *b, const BuiltLevels *levels, int part, DType dtype) {
  const Grouping *grouping = &levels->grouping;
  MlirValue decoded = buildDecodedPart(b, &levels->parts[part], dtype);
  int64_t length = valueCount(decoded) / grouping->outer / grouping->inner;
  return buildReshape(b, decoded, &SHAPE(grouping->outer, length, grouping->inner));
}

MlirValue buildDecoded(Builder *b, const BuiltLevels *levels, MlirType weight) {
  Shape shape;
  shapeOf(weight, &shape);
  if (!levels->parts[1].levels.ptr)
    return buildReshape(b, buildDecodedPart(b, &levels->parts[0], dtypeOf(weight)), &shape);
  MlirValue whole = buildPartToJoin(b, levels, 0, dtypeOf(weight));
  MlirValue rest = buildPartToJoin(b, levels, 1, dtypeOf(weight));
  return buildReshape(b, buildJoined(b, whole, rest, 1), &shape);
}

MlirValue buildGatherFrom(Builder *b, MlirOperation gather, MlirValue stored, const Shape *table) {
  Shape own;
  valueShape(stored, &own);
  if (b->dialect->reshapeGuard && !shapeEqual(&own, table))
    stored = emitOp(&b->emitter, b->dialect->reshapeGuard, mlirValueGetType(stored), VALUES(stored),
                    NULL);
  return b->dialect->emitGatherLike(&b->emitter, gather, buildReshape(b, stored, table));
}

// Takes the rows that the gather does from levels or scales, which keep their other axes.
static MlirValue buildGathered(Builder *b, MlirOperation gather, MlirValue stored) {
  Shape own;
  Shape table;
  valueShape(stored, &own);
  valueShape(operandOf(gather, 0), &table);
  int64_t width = shapeProduct(&own, GROUPS, own.rank);
  table.dims[table.rank - 1] = width;
  MlirValue rows = buildGatherFrom(b, gather, stored, &table);
  own.dims[OUTER] = valueCount(rows) / width;
  return buildReshape(b, rows, &own);
}

MlirValue buildDecodedRows(Builder *b, const BuiltLevels *levels, MlirOperation lookUp) {
  Decoding part = levels->parts[0];
  MlirValue result = resultOf(lookUp);
  if (b->dialect->emitDecodedElement)
    return b->dialect->emitDecodedElement(&b->emitter, &part, operandOf(lookUp, 1),
                                          operandOf(lookUp, 2), valueDType(result));
  part.levels = buildGathered(b, lookUp, part.levels);
  part.scales = buildGathered(b, lookUp, part.scales);
  Shape shape;
  valueShape(result, &shape);
  return buildReshape(b, buildDecodedPart(b, &part, valueDType(result)), &shape);
}
