// x * scale + shift along one axis: what every batch norm, and each op of an exporter's chain for
// one, comes down to. The pair is kept in f64, and rounded once when it is used.
#ifndef PRECAST_TRANSFORMS_FOLD_SCALESHIFT_H
#define PRECAST_TRANSFORMS_FOLD_SCALESHIFT_H

#include "Rewrite/Builder.h"
#include "Rewrite/Evaluate.h"

typedef struct ScaleShift {
  Tensor scale, shift; // f64 vectors, of one element or one for each channel
  int axis;            // may be NO_AXIS if both have one element
  // The largest that a shift has become before some later step, for needsCentredForm.
  double centring;
  Tensor mean;        // of the batch norm that the pair starts with; zeroed if there is none
  bool endsWithScale; // as (x - m) * k does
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

// Fails if a value is too large for `dtype`.
bool roundShift(Graph *graph, const Tensor *shift, DType dtype, Tensor *rounded);

// Affine.c
// A pair as it is built, in the data's type: (x + offset) * scale + shift.
typedef struct Affine {
  Tensor offset, scale, shift; // each is zeroed if it would do nothing
  int axis;
} Affine;

// Fails if `dtype` cannot hold the pair. Release the result even then.
bool roundScaleShift(Graph *graph, const ScaleShift *pair, DType dtype, Affine *affine);
void affineRelease(Affine *affine);
static inline bool isCentred(const Affine *affine) { return affine->offset.dtype != DTYPE_NONE; }
size_t affineOpCount(const Affine *affine);
MlirValue buildAffine(Builder *b, MlirValue data, const Affine *affine, Storage sources);

// ReadScaleShift.c
// An op, and the operand by which the data enters it.
typedef struct ChainStep {
  MlirOperation op;
  int dataOperand;
} ChainStep;

// The only op that reads the value's elements, or a null one.
ChainStep onlyUser(Graph *graph, MlirValue value);

// Whether the op may scale or shift this operand by channel, going by its role and shapes alone.
bool looksLikeScaleShift(Graph *graph, MlirOperation op, int dataOperand);
// What such an op does, going by the same.
typedef struct StepLook {
  bool isWholeNorm; // a batch norm, or a body that spells one out
  bool scalesByChannel, shifts;
  bool takesParameters; // constants or arguments, and nothing that is computed from data
  bool divides;
} StepLook;
StepLook lookAtStep(Graph *graph, ChainStep step);
// Reads the pair of such an op. Release it even if this fails.
bool readScaleShift(Evaluator *evaluator, MlirOperation op, int dataOperand, ScaleShift *pair);

#endif
