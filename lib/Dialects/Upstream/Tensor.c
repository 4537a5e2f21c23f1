// The tensor dialect, whose ops only move elements.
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
    {OP("concat", CONCAT), .attr = "dim"},
    {OP("extract", MOVE), .looksUp = true},
    {OP("extract_slice", SLICE)},
    {OP("insert", MOVE)},
    {OP("insert_slice", MOVE)},
    {OP("from_elements", MOVE)},
    {OP("splat", MOVE)},
    {OP("pad", PAD)},
    {OP("generate", MOVE)},
    {OP("yield", YIELD)},
    {OP("dim", AXIS_SIZE), .greatestIndex = greatestDim},
    {OP("rank", OTHER), .greatestIndex = greatestRank},
    {INDEXED("reshape", MOVE, "TI:T"), .reshapes = true},
    {INDEXED("gather", GATHER, "TI:T")},
    {INDEXED("scatter", MOVE, "TTI:T")},
    {.name = "tensor.bitcast", .role = ROLE_BITCAST},
};

// An operand after the first stands for an entry of one of the op's lists.
static bool readStaticList(const Query *query, const char *name, Shape *list) {
  if (operandCount(query->op) > 1 || !readList(query->op, name, list))
    return FAIL(query->error, "its offsets or sizes are not static");
  return true;
}

static bool describeTensorSlice(const Query *query, Slice *slice) {
  *slice = (Slice){.hasConstantSize = true};
  if (!readStaticList(query, "static_offsets", &slice->start) ||
      !readStaticList(query, "static_sizes", &slice->size))
    return false;
  return listIsAll(query->op, "static_strides", 1) ||
         readStaticList(query, "static_strides", &slice->steps);
}

static bool describeTensorPadding(const Query *query, Padding *padding) {
  MlirBlock body = entryBlock(query->op, 0);
  *padding = (Padding){.fill = operandOf(terminatorOf(body), 0)};
  if (hasAttr(query->op, "nofold"))
    return FAIL(query->error, "it is marked nofold");
  return readStaticList(query, "static_low", &padding->before) &&
         readStaticList(query, "static_high", &padding->after);
}

// Only a cast that nothing lowers could take a scalar to or from an unsigned type.
static const char *limitTypes(const Query *query, DType from, DTypeSet *types) {
  for (int i = 0; i < touchedValueCount(query->op); ++i) {
    MlirValue value = touchedValue(query->op, i);
    if (valueDType(value) == from && !mlirTypeIsATensor(mlirValueGetType(value)))
      *types &= ~UNSIGNED_DTYPES;
  }
  return NULL;
}

const Dialect TENSOR_DIALECT = {.name = "tensor",
                                .ops = OPS,
                                .opCount = COUNT_OF(OPS),
                                .limitTypes = limitTypes,
                                .describeSlice = describeTensorSlice,
                                .describePadding = describeTensorPadding};
