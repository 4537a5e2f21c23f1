// The tensor dialect, whose ops only move elements. Precast retypes them and folds none.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#define INDEXED(name_, role_, ports_)                                                              \
  .name = "tensor." name_, .role = ROLE_##role_, .ports = (ports_), .types = ANY_DTYPE
// Sizes and offsets are of index type, which never changes, so one letter serves for all operands.
#define OP(name_, role_) INDEXED(name_, role_, "T:T")

static const OpInfo OPS[] = {
    {OP("empty", EMPTY)},
    {OP("cast", SHAPE_CAST)},
    {OP("collapse_shape", MOVE)},
    {OP("expand_shape", MOVE)},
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
    {OP("dim", AXIS_SIZE)},
    {OP("rank", OTHER)},
    {INDEXED("reshape", MOVE, "TI:T")},
    {INDEXED("gather", GATHER, "TI:T")},
    {INDEXED("scatter", MOVE, "TTI:T")},
    {.name = "tensor.bitcast", .role = ROLE_BITCAST},
};

const Dialect TENSOR_DIALECT = {.name = "tensor", .ops = OPS, .opCount = COUNT_OF(OPS)};
