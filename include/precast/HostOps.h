// Describes the ops of a host's own dialect, so that Precast's folds apply to them.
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

#ifdef __cplusplus
}
#endif

#endif
