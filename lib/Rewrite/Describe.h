// What an op does, in terms that hold for every dialect. Each function asks the op's row or its
// dialect, and checks the answer against the op's types, since nobody verifies a front end's ops.
// Where one fails, the graph's error says why.
#ifndef PRECAST_REWRITE_DESCRIBE_H
#define PRECAST_REWRITE_DESCRIBE_H

#include "Rewrite/Graph.h"

// For calling a hook directly.
Query queryAbout(Graph *graph, MlirOperation op);

// How many operands an op with this operator has. A clamp has its bounds as attributes.
static inline int operandsOfOperator(Operator op) {
  return op == OPERATOR_CLAMP ? 1 : operatorArity(op);
}

// How many of the op's leading operands are data, for the roles that Precast can compute; else
// zero.
int dataOperandCount(Graph *graph, MlirOperation op);

bool describeContraction(Graph *graph, MlirOperation op, Contraction *contraction);

typedef struct Channels {
  ChannelAxes axes;
  int64_t inputs, outputs, groups;
} Channels;

// Checks the view of a weight against the op, and counts its channels.
bool countChannels(Graph *graph, MlirOperation op, const Contraction *contraction,
                   const Shape *weight, Channels *channels);
// Both fail unless the op is a structured one on tensors.
bool describeLoops(Graph *graph, MlirOperation op, Loops *loops);
bool describeOperandMap(Graph *graph, MlirOperation op, int operand, Shape *map);
// How many values lie along these axes. Infinite if one is dynamic.
double countAlong(const Shape *shape, AxisSet axes);
// The number of terms in one result of a reduction, a contraction or a structured op; infinite if
// it is not known.
double summedLength(Graph *graph, MlirOperation op);

bool describeNorm(Graph *graph, MlirOperation op, Norm *norm);
bool describeFormula(Graph *graph, MlirOperation op, Formula *formula);
// The same for computing it on data of this type, which fails where Precast would read that
// otherwise.
bool describeFormulaOf(Graph *graph, MlirOperation op, DType data, Formula *formula);
// A clamp's bounds. One that it lacks is infinite.
Extent clampBoundsOf(Graph *graph, MlirOperation op);

// The op's one axis, for a tensor of `rank` axes; the rank is negative if it is not known.
bool describeAxis(Graph *graph, MlirOperation op, int rank, int *axis);
bool describeReducedAxes(Graph *graph, MlirOperation op, AxisSet *axes);
bool describePermutation(Graph *graph, MlirOperation op, Shape *permutation);
bool describeSlice(Graph *graph, MlirOperation op, Slice *slice);
bool describePadding(Graph *graph, MlirOperation op, Padding *padding);
// The axis that a max pool does not mix; negative if it cannot be told.
int poolChannelAxisOf(Graph *graph, MlirOperation op);

#endif
