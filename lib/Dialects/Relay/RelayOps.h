// The ops of the relay dialect, as one list from which Relay.c makes its table and the verifier its
// own. docs/relay.md describes them.
#ifndef PRECAST_DIALECTS_RELAY_RELAYOPS_H
#define PRECAST_DIALECTS_RELAY_RELAYOPS_H

#include "Bridge/Registration.h"
#include "Dialects/Dialect.h"

// X(name, verifier, operands (-n: at least n), most results, role, operator, ports,
//   types, the rest of its OpInfo)
// clang-format off
#define FOR_EACH_RELAY_OP(X) \
  X(const, Const, 0, 1, CONSTANT, NONE, ":T", ANY_DTYPE, .attr = "value") \
  X(cast, Cast, 1, 1, CAST, NONE, "T:T", ANY_DTYPE, ) \
  X(batch_norm, Norm, 5, 3, BATCH_NORM, NONE, "TP:TP", REAL_DTYPES, NORM(1)) \
  X(layer_norm, Norm, 3, 1, LAYER_NORM, NONE, "TP:T", REAL_DTYPES, NORM(-1)) \
  X(instance_norm, Norm, 3, 1, INSTANCE_NORM, NONE, "TP:T", REAL_DTYPES, NORM(1)) \
  X(group_norm, Norm, 3, 1, GROUP_NORM, NONE, "TP:T", REAL_DTYPES, NORM(1)) \
  X(l2_normalize, L2Normalize, 1, 1, L2_NORMALIZE, NONE, "T:T", REAL_DTYPES, .names.epsilon = "eps") \
  X(dropout, Dropout, 1, 2, DROPOUT, NONE, "T:T", ANY_DTYPE, ) \
  X(softmax, Softmax, 1, 1, SOFTMAX, NONE, "T:T", REAL_DTYPES, AXIS(-1)) \
  X(pack, Join, -1, 1, PACK, NONE, "T:T", ANY_DTYPE, AXIS(0)) \
  X(concatenate, Join, -1, 1, CONCAT, NONE, "T:T", ANY_DTYPE, AXIS(0)) \
  X(reshape, Reshape, 1, 1, RESHAPE, NONE, "T:T", ANY_DTYPE, .attr = "newshape") \
  X(expand_dims, ExpandDims, 1, 1, RESHAPE, NONE, "T:T", ANY_DTYPE, AXIS(NO_DEFAULT_AXIS)) \
  X(transpose, Transpose, 1, 1, TRANSPOSE, NONE, "T:T", ANY_DTYPE, .attr = "axes") \
  X(conv2d, Window, 2, 1, CONVOLUTION, NONE, "T:T", NUMBERS, LAYER(describeConvolution)) \
  X(conv2d_transpose, Window, 2, 1, CONVOLUTION, NONE, "T:T", NUMBERS, LAYER(describeConvolution)) \
  X(dense, Dense, 2, 1, MATMUL, NONE, "T:T", NUMBERS, LAYER(describeDense)) \
  X(bias_add, BiasAdd, 2, 1, BIAS_ADD, NONE, "T:T", NUMBERS, AXIS(1), .describeNorm = describeBiasAdd) \
  X(max_pool2d, Window, 1, 1, MAX_POOL, NONE, "T:T", NUMBERS, ) \
  X(avg_pool2d, Window, 1, 1, AVERAGE, NONE, "T:T", NUMBERS, ACCUMULATES, .names.window = "pool_size") \
  X(add, Elementwise, 2, 1, ELEMENTWISE, ADD, "T:T", NUMBERS, ) \
  X(subtract, Elementwise, 2, 1, ELEMENTWISE, SUBTRACT, "T:T", NUMBERS, ) \
  X(multiply, Elementwise, 2, 1, ELEMENTWISE, MULTIPLY, "T:T", NUMBERS | ONLY(I1), ) \
  X(divide, Elementwise, 2, 1, ELEMENTWISE, DIVIDE, "T:T", NUMBERS, ) \
  X(maximum, Elementwise, 2, 1, ELEMENTWISE, MAXIMUM, "T:T", NUMBERS | ONLY(I1), ) \
  X(negative, Elementwise, 1, 1, ELEMENTWISE, NEGATE, "T:T", NUMBERS, ) \
  X(sqrt, Elementwise, 1, 1, ELEMENTWISE, SQRT, "T:T", REAL_DTYPES, ) \
  X(relu, Elementwise, 1, 1, ELEMENTWISE, RELU, "T:T", NUMBERS, ) \
  X(equal, Elementwise, 2, 1, ELEMENTWISE, EQUAL, "T:B", ANY_DTYPE, ) \
  X(not_equal, Elementwise, 2, 1, ELEMENTWISE, NOT_EQUAL, "T:B", ANY_DTYPE, ) \
  X(greater, Elementwise, 2, 1, ELEMENTWISE, GREATER, "T:B", ANY_DTYPE, ) \
  X(greater_equal, Elementwise, 2, 1, ELEMENTWISE, GREATER_EQUAL, "T:B", ANY_DTYPE, ) \
  X(less, Elementwise, 2, 1, ELEMENTWISE, LESS, "T:B", ANY_DTYPE, ) \
  X(less_equal, Elementwise, 2, 1, ELEMENTWISE, LESS_EQUAL, "T:B", ANY_DTYPE, ) \
  X(logical_and, Elementwise, 2, 1, ELEMENTWISE, LOGICAL_AND, "B:B", TRUTH_DTYPES, ) \
  X(logical_or, Elementwise, 2, 1, ELEMENTWISE, LOGICAL_OR, "B:B", TRUTH_DTYPES, ) \
  X(logical_xor, Elementwise, 2, 1, ELEMENTWISE, LOGICAL_XOR, "B:B", TRUTH_DTYPES, ) \
  X(logical_not, Elementwise, 1, 1, ELEMENTWISE, LOGICAL_NOT, "B:B", TRUTH_DTYPES, ) \
  X(where, Elementwise, 3, 1, ELEMENTWISE, SELECT, "BT:T", ANY_DTYPE, .refine = refineWhere) \
  X(sum, Reduce, 1, 1, REDUCE, ADD, "T:T", NUMBERS, ACCUMULATES) \
  X(mean, Reduce, 1, 1, MEAN, ADD, "T:T", NUMBERS, ACCUMULATES) \
  X(all, Reduce, 1, 1, REDUCE, LOGICAL_AND, "B:B", TRUTH_DTYPES, ) \
  X(any, Reduce, 1, 1, REDUCE, LOGICAL_OR, "B:B", TRUTH_DTYPES, ) \
  X(shape_of, ShapeOf, 1, 1, OTHER, NONE, "T:I", ANY_DTYPE, INDICES(greatestOperandSize)) \
  X(topk, TopK, 1, 2, OTHER, NONE, "T:TI", NUMBERS, AXIS(-1), INDICES(lastIndexOfRowAxis), .refine = refineTopK) \
  X(nonzero, NonZero, 1, 1, OTHER, NONE, "T:I", ANY_DTYPE, INDICES(greatestOperandSize), .countsData = true) \
  X(bucketize, Bucketize, 2, 1, OTHER, NONE, "T:I", NUMBERS, INDICES(lengthOfSecondOperand)) \
  X(non_max_suppression, Suppression, 2, 1, OTHER, NONE, "T:I", REAL_DTYPES, INDICES(lengthOfSecondOperand), .countsData = true)
// clang-format on

#define NUMBERS (REAL_DTYPES | SIGNED_DTYPES | UNSIGNED_DTYPES)

// Whether `wide` is a type in which values of `narrow` may be summed.
static inline bool widens(DType wide, DType narrow) {
  return dtypeIsFloat(wide) == dtypeIsFloat(narrow) && dtypeHolds(wide, narrow);
}

// The axes in an op's `axis` attribute: one, a list, or all if it is absent or empty. With
// `exclude`, the others.
bool describeRelayReducedAxes(const Query *query, AxisSet *axes);

// For the plugin's dialect registration.
extern const DialectSpec RELAY_SPEC;

#endif
