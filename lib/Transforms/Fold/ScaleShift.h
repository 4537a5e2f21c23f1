// x * scale + shift along one axis: what every batch norm, and each op of an exporter's chain for
// one, comes down to. The pair is kept in f64, and rounded once when it is used.
#ifndef PRECAST_TRANSFORMS_FOLD_SCALESHIFT_H
#define PRECAST_TRANSFORMS_FOLD_SCALESHIFT_H

#include "Dialects/Builder.h"
#include "Transforms/Evaluate.h"

typedef struct ScaleShift {
  Tensor scale, shift; // f64 vectors, of one element or one for each channel
  int axis;            // may be negative if both have one element
} ScaleShift;

// x * 1 + 0
bool scaleShiftInit(Graph *graph, ScaleShift *pair);
void scaleShiftRelease(ScaleShift *pair);
int64_t scaleShiftChannels(const ScaleShift *pair);
// Makes `pair` the result of applying it and then `next`. The caller settles the axis.
bool scaleShiftAppend(Graph *graph, ScaleShift *pair, const ScaleShift *next);

// Whether the op may scale or shift this operand by channel, going by its role and shapes alone.
bool looksLikeScaleShift(Graph *graph, MlirOperation op, int dataOperand);
// Reads the pair of such an op. Release it even if this fails.
bool readScaleShift(Evaluator *evaluator, MlirOperation op, int dataOperand, ScaleShift *pair);

bool isAllPositive(const Tensor *vector);
// Rounds a vector to `dtype`. Fails if it is not finite there, or, for a scale, all but vanishes.
bool roundVector(Graph *graph, const Tensor *vector, DType dtype, bool isScale, Tensor *rounded);
// Rounds both of a pair. Release `rounded` even if this fails.
bool roundScaleShift(Graph *graph, const ScaleShift *pair, DType dtype, ScaleShift *rounded);

// For a rounded pair. A scale of one and a shift of zero are left out.
MlirValue buildScaleShift(Builder *b, MlirValue data, const ScaleShift *rounded, Storage sources);

// Replaces the op's result with `value`, and a batch norm's other results with its statistics.
void replaceNorm(Graph *graph, MlirOperation op, MlirValue value);

#endif
