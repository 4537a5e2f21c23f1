// The tensor dialect, whose ops only move elements. Precast retypes them and folds none.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#define INDEXED(name_, role_, ports_)                                                              \
  .name = "tensor." name_, .role = ROLE_##role_, .ports = (ports_), .types = ANY_DTYPE
// Sizes and offsets are of index type, which never changes, so one letter serves for all operands.
#define OP(name_, role_) INDEXED(name_, role_, "T:T")

static int64_t greatestDim(const Query *query) {
  Shape shape;
  Shape axis;
  MlirValue tensor = operandOf(query->op, 0);
  if (!valueShape(tensor, &shape) || !queryList(query, 1, &axis))
    return greatestSizeOf(tensor);
  return axis.dims[0] >= 0 && axis.dims[0] < shape.rank ? shape.dims[axis.dims[0]] : DYNAMIC;
}

static int64_t greatestRank(const Query *query) {
  int rank = valueRank(operandOf(query->op, 0));
  return rank < 0 ? DYNAMIC : rank;
}

static const OpInfo OPS[] = {
    {OP("empty", EMPTY)},
    {OP("cast", SHAPE_CAST)},
    {OP("collapse_shape", MOVE), .reshapes = true},
    {OP("expand_shape", MOVE), .reshapes = true},
    {OP("concat", MOVE)},
    {OP("extract", MOVE)},
    {OP("extract_slice", MOVE)},
    {OP("insert", MOVE)},
    {OP("insert_slice", MOVE)},
    {OP("from_elements", MOVE)},
    {OP("splat", MOVE)},
    {OP("pad", MOVE)},
    {OP("generate", MOVE)},
    {OP("yield", YIELD)},
    {OP("dim", AXIS_SIZE), .greatestIndex = greatestDim},
    {OP("rank", OTHER), .greatestIndex = greatestRank},
    {INDEXED("reshape", MOVE, "TI:T"), .reshapes = true},
    {INDEXED("gather", GATHER, "TI:T")},
    {INDEXED("scatter", MOVE, "TTI:T")},
    {.name = "tensor.bitcast", .role = ROLE_BITCAST},
};

const Dialect TENSOR_DIALECT = {.name = "tensor", .ops = OPS, .opCount = COUNT_OF(OPS)};
