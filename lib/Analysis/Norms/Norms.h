// Recognises norms and softmaxes by their structure, after an exporter has broken them into plain
// arithmetic. Each function takes an op on tensors, or a scalar one in the body of a structured op.
//
// What is found holds only while the ops that it lists compute in the types that they have now. The
// lists are appended to, and are meaningless after a failure.
#ifndef PRECAST_ANALYSIS_BOUNDS_NORMS_H
#define PRECAST_ANALYSIS_BOUNDS_NORMS_H

#include "Rewrite/Graph.h"

typedef enum NormalizationKind {
  // data / sqrt(k * sum(data * data) + epsilon), with positive constants k and epsilon. It is a
  // layer, group or instance norm if the data is centred, which the limit does not need.
  BY_LENGTH,
  // exp(x - max(x)) over its own sum.
  BY_SUM,
} NormalizationKind;

enum { MOST_NORM_FACTORS = 2 };

// The op's result is u * factors[0] * factors[1], and u is never infinite. Along `axes`, u's
// Euclidean length, or its sum, is at most `limit`, the rounding of all the listed ops included.
typedef struct Normalization {
  NormalizationKind kind;
  Shape shape; // of the op's result, or of the loops round it
  AxisSet axes;
  double limit;
  // Where gamma is multiplied into the data or the inverse first. Each is null, or broadcasts to
  // the result as an operand of the op itself would.
  MlirValue factors[MOST_NORM_FACTORS];
  // Of BY_LENGTH: the tensor that is squared, and the add or maximum that applies epsilon. The
  // guard is null if it follows the root, or if epsilon is no operand.
  MlirValue data;
  MlirOperation guard;
  int epsilonOperand;
  double epsilon;
  // Null unless findDriftingNormalization sets it. The other two are for limitGiven.
  MlirValue uncentred;
  double drift, mostUncentred;
} Normalization;

// The op is the product or quotient that applies the statistic. `ops` gets every op between the
// data and it, itself included, and the structured ops that hold any of them.
bool findNormalization(Graph *graph, MlirOperation op, Normalization *found, OpList *ops);
// Finds the same, and also a norm that centres its data by one mean and its variance by another, as
// torch-mlir's in linalg does. The two differ by a rounding error that grows with `uncentred`. What
// is said of u then holds only with the limit that limitGiven returns, and only if that is finite.
bool findDriftingNormalization(Graph *graph, MlirOperation op, Normalization *found, OpList *ops);
// The limit where no finite element of `uncentred` has a greater magnitude than this.
double limitGiven(const Normalization *found, double magnitude);

// Whether the op is x - max(x), where each element meets a maximum that includes it.
bool subtractsOwnMaximum(Graph *graph, MlirOperation op, OpList *ops);
// Whether the op's result is the whole of sum(exp(x - max(x))), over the axes of that maximum, so
// that one term is exp(0) wherever the maximum is finite. The op is a reduction, or a structured op
// that is one.
bool sumsShiftedExponentials(Graph *graph, MlirOperation op, OpList *ops);
#endif
