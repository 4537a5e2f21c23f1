// x * scale + shift along one axis: what every batch norm, and each op of an exporter's chain for
// one, comes down to. The pair is kept in f64, and rounded once when it is used.
#ifndef PRECAST_TRANSFORMS_FOLD_SCALESHIFT_H
#define PRECAST_TRANSFORMS_FOLD_SCALESHIFT_H

#include "Rewrite/Builder.h"
#include "Rewrite/Evaluate.h"

typedef struct ScaleShift {
  Tensor scale, shift; // f64 vectors, of one element or one for each channel
  int axis;            // may be NO_AXIS if both have one element
} ScaleShift;

// x * 1 + 0. Release the pair even if this fails.
bool scaleShiftInit(Graph *graph, ScaleShift *pair);
void scaleShiftRelease(ScaleShift *pair);
int64_t scaleShiftChannels(const ScaleShift *pair);
// Makes `pair` the result of applying it and then `next`. The caller settles the axis.
bool scaleShiftAppend(Graph *graph, ScaleShift *pair, const ScaleShift *next);

bool isAllPositive(const Tensor *vector);
bool isAllFinite(const Tensor *vector);
static inline bool isNoScale(const Tensor *scale) { return tensorIsAll(scale, 1); }
static inline bool isNoShift(const Tensor *shift) { return tensorIsAll(shift, 0); }

// Both fail if a value is too large for `dtype`. The second also fails if the scale all but
// vanishes; release `rounded` even then.
bool roundShift(Graph *graph, const Tensor *shift, DType dtype, Tensor *rounded);
bool roundScaleShift(Graph *graph, const ScaleShift *pair, DType dtype, ScaleShift *rounded);

// For a rounded pair. A scale of one and a shift of zero are left out.
MlirValue buildScaleShift(Builder *b, MlirValue data, const ScaleShift *rounded, Storage sources);

// ReadScaleShift.c
// Whether the op may scale or shift this operand by channel, going by its role and shapes alone.
bool looksLikeScaleShift(Graph *graph, MlirOperation op, int dataOperand);
// Reads the pair of such an op. Release it even if this fails.
bool readScaleShift(Evaluator *evaluator, MlirOperation op, int dataOperand, ScaleShift *pair);

#endif
