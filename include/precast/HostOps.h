// Describes the ops of a host's own dialect, so that Precast folds and retypes them.
#ifndef PRECAST_HOSTOPS_H
#define PRECAST_HOSTOPS_H

#include "precast/Precast.h"

#ifdef __cplusplus
extern "C" {
#endif

// Each op works on builtin tensors, has no side effects, and takes the operands shown.
typedef enum PrecastRole {
  // (). New constants are the first such op with only `attribute` set, or else arith.constant.
  PRECAST_ROLE_CONSTANT = 1,
  // (values...), stacked along a new axis.
  PRECAST_ROLE_PACK,
  // (data, gamma, beta, mean, variance): (data - mean) / sqrt(variance + epsilon) * gamma + beta.
  PRECAST_ROLE_BATCH_NORM,
  // (input, weight) or (input, weight, bias), with no activation. A dense layer is one too.
  PRECAST_ROLE_CONVOLUTION,
  // (x, y), broadcast as in NumPy, whatever their attributes. What cannot be folded into weights is
  // built from these two, with no attributes.
  PRECAST_ROLE_ADD,
  PRECAST_ROLE_MULTIPLY,
  // The rest need a PrecastTypedOp.
  // (x) or (x, y), broadcast as in NumPy. Precast may build one itself, with no attributes.
  PRECAST_ROLE_ELEMENTWISE,
  // (x), combined along some axes. The result may keep those, with size one.
  PRECAST_ROLE_REDUCTION,
  // (x, y) or (x, y, bias): a sum of products. The bias lies along the result's last axis from y.
  PRECAST_ROLE_PRODUCT,
  // (x, ...): the result has the elements of x, in their order.
  PRECAST_ROLE_RESHAPE,
  // (x, ...): the result has only elements of the operands marked T, as a gather's or a max pool's.
  PRECAST_ROLE_MOVE,
  // (x) in another element type. Floats round to nearest, and the rest is as in C.
  PRECAST_ROLE_CAST,
} PrecastRole;

// In both structs, a negative axis counts from the back.
typedef struct PrecastBatchNorm {
  int axis; // of the channels
  double epsilon;
} PrecastBatchNorm;

typedef struct PrecastConvolution {
  int inputAxis, outputAxis;             // the channel axes of the input and of the result
  int weightInputAxis, weightOutputAxis; // these hold one group's inputs, and all outputs
  int64_t groups;                        // starts as 1
  // Whether every output reads the input at every tap of the kernel. Only then can a shift before
  // the op move into its bias. Starts as false.
  bool unpadded;
} PrecastConvolution;

typedef struct PrecastOp {
  const char *name; // with its dialect, as in "npu.conv"
  PrecastRole role;
  // Holds a constant's elements, or a pack's axis. A pack that lacks it is left alone.
  const char *attribute;
  // The function for the op's role sets every field that has no starting value, or returns false
  // to have this op left alone, as for one in training mode. It may run on several threads at once.
  bool (*describeBatchNorm)(MlirOperation op, PrecastBatchNorm *norm);
  bool (*describeConvolution)(MlirOperation op, PrecastConvolution *convolution);
} PrecastOp;

// Gives Precast the one table of a dialect, for every context in the process. The table must last
// as long as the program; giving the same one again does nothing. There is room for 64 dialects.
PRECAST_EXPORT MlirLogicalResult precastDescribeOps(const PrecastOp *ops, size_t count,
                                                    MlirStringCallback onError, void *userData);

// A set of element types has a bit for each.
typedef enum PrecastType {
  PRECAST_TYPE_F16 = 1 << 0,
  PRECAST_TYPE_BF16 = 1 << 1,
  PRECAST_TYPE_F32 = 1 << 2,
  PRECAST_TYPE_F64 = 1 << 3,
  PRECAST_TYPE_I8 = 1 << 4,
  PRECAST_TYPE_I16 = 1 << 5,
  PRECAST_TYPE_I32 = 1 << 6,
  PRECAST_TYPE_I64 = 1 << 7,
} PrecastType;

// A maximum and a minimum hand on a NaN, and a quotient of integers rounds toward zero.
typedef enum PrecastFunction {
  PRECAST_FUNCTION_OTHER, // it is never folded, and mixed precision keeps it wide
  PRECAST_FUNCTION_ADD,
  PRECAST_FUNCTION_SUBTRACT,
  PRECAST_FUNCTION_MULTIPLY,
  PRECAST_FUNCTION_DIVIDE,
  PRECAST_FUNCTION_POWER,
  PRECAST_FUNCTION_MAXIMUM,
  PRECAST_FUNCTION_MINIMUM,
  PRECAST_FUNCTION_NEGATE,
  PRECAST_FUNCTION_ABS,
  PRECAST_FUNCTION_RELU,
  PRECAST_FUNCTION_EXP,
  PRECAST_FUNCTION_LOG,
  PRECAST_FUNCTION_SQRT,
  PRECAST_FUNCTION_RSQRT,
  PRECAST_FUNCTION_RECIPROCAL,
  PRECAST_FUNCTION_TANH,
  PRECAST_FUNCTION_SIGMOID,
  PRECAST_FUNCTION_ERF,
  PRECAST_FUNCTION_SIN,
  PRECAST_FUNCTION_COS,
} PrecastFunction;

typedef struct PrecastTypedOp {
  PrecastOp op;
  // Which values change their element type together, as "operands:results" with a letter for each.
  // The last letter of a side repeats. Null if the op keeps its types.
  //
  //   T  the data, in one of `types`      I  an index, in i32 or i64
  //   A  a sum of the data, as a result   .  a value that keeps its type
  //
  // So "T:T" suits most ops, "TI:T" a gather, and "T:A" a product of f16 with an f32 result.
  const char *ports;
  uint32_t types; // a set of PrecastType
  // Of an elementwise op, or what a reduction combines with: add, multiply, maximum or minimum.
  PrecastFunction function;
  // A type attribute that says in which type the op adds. Without it or an A, a convolution or a
  // product must add in f32 or more, and a reduction is taken to add in its data's type.
  const char *accumulator;
  // As in PrecastOp, these may return false or null to have the op left alone. The first sets a bit
  // for each reduced axis. The second gives a formula such as "bmk,bkn->bmn", which must stay
  // valid.
  bool (*describeReduction)(MlirOperation op, uint32_t *axes);
  const char *(*describeProduct)(MlirOperation op);
} PrecastTypedOp;

// Creates an op, in no block, whose one result is the value with that type. It may return a null
// op, and Precast then casts with the arith dialect. It may run on several threads at once.
typedef MlirOperation (*PrecastCreateCast)(MlirLocation location, MlirValue value, MlirType type);

// As precastDescribeOps, for a dialect that the precision passes retype too. With a null
// `createCast`, all casts are arith's.
PRECAST_EXPORT MlirLogicalResult precastDescribeTypedOps(const PrecastTypedOp *ops, size_t count,
                                                         PrecastCreateCast createCast,
                                                         MlirStringCallback onError,
                                                         void *userData);

#ifdef __cplusplus
}
#endif

#endif
