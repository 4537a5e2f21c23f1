// What a layer does, in terms that hold for every dialect. Nobody verifies a front end's ops, so
// these check all that they hand on; where they fail, the graph's error says why.
#ifndef PRECAST_DIALECTS_DESCRIBE_H
#define PRECAST_DIALECTS_DESCRIBE_H

#include "Dialects/Graph.h"

bool describeLinear(Graph *graph, MlirOperation op, Linear *linear);
// The same product with its first operand as the weight.
Linear swapLinear(const Linear *symmetric);

typedef struct Channels {
  int64_t inputs, outputs, groups;
} Channels;

// Checks a weight's shape against the op, and counts its channels.
bool countChannels(Graph *graph, MlirOperation op, const Linear *linear, const Shape *weight,
                   Channels *channels);

bool describeNorm(Graph *graph, MlirOperation op, Norm *norm);
bool describeFormula(Graph *graph, MlirOperation op, Formula *formula);

// The row's axis attribute, for a tensor of `rank` axes; the rank is negative if it is not known.
bool describeAxis(const OpInfo *info, MlirOperation op, int rank, int *axis, Error *error);
// The axes that a reduction removes, as a bit set.
bool describeReducedAxes(MlirOperation op, uint32_t *axes, Error *error);
// Without the attribute, the axes are reversed.
bool readPermutation(MlirOperation op, const char *name, Shape *permutation, Error *error);
bool describePermutation(Graph *graph, MlirOperation op, Shape *permutation);

// For the tables: (data, gamma, beta, mean, variance), with the row's axis and an `epsilon`.
bool describePlainNorm(const OpInfo *info, MlirOperation op, Norm *norm, Error *error);

#endif
