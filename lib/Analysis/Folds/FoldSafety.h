// Whether a fold, which is exact on paper, also keeps the answer in floats. Every fold asks here.
//
// A fold in f32 cannot know whether f16 follows, so it acts as if it will. Each check is false if
// the fold must be declined, and the graph's error then says why. Vectors are f64, with one element
// or one for each channel.
#ifndef PRECAST_ANALYSIS_FOLDS_FOLDSAFETY_H
#define PRECAST_ANALYSIS_FOLDS_FOLDSAFETY_H

#include "Analysis/Demands/Guesses.h"
#include "Numeric/Extent.h"
#include "Rewrite/Describe.h"

// Lasts for one pass. It starts zeroed, but for its graph.
typedef struct FoldSafety {
  Graph *graph;
  struct Bounds *bounds; // null until a check needs them
  Map outdated;          // the values that a fold has changed since then
} FoldSafety;

void foldSafetyRelease(FoldSafety *safety);
// Says that a fold has changed what the value holds.
void forgetBound(FoldSafety *safety, MlirValue value);

// Mixed precision moves no other type.
static inline bool mayMoveToF16(DType dtype) { return dtype == DTYPE_F32; }
// Gives the guess as the reason, with the number that set it off, and is false.
bool failByGuess(Graph *graph, Guess guess, const char *quantity, double value);
// The least and the greatest magnitude in a vector.
Extent magnitudesOf(const Tensor *vector);

// What a chain does to a value. A ReLU or a change of layout may lie on its way.
typedef struct Scaling {
  MlirValue unscaled, scaled;
  const Tensor *scale;
  double shift; // the largest that the fold takes past the layer's rounding, as a magnitude
} Scaling;

// May a layer that reads the scaled value read the unscaled one?
bool checkLayerMayRead(FoldSafety *safety, const Scaling *scaling);
// May it read that value with so large a shift added?
bool checkInputMayShift(FoldSafety *safety, MlirValue unscaled, double shift);
// May a layer's sum lack so large a shift until its end? `shifted` is the value that has it.
bool checkSumMayLackShift(FoldSafety *safety, MlirValue shifted, double shift);
// May the layer that reads `scaled` take these shifts from its sums instead? `squares` has the sum
// of each output's squared weights.
bool checkShiftDoesNotCancel(FoldSafety *safety, MlirValue scaled, const Tensor *shifts,
                             const Tensor *squares);
// May the layer that gives the unscaled value apply the scale itself?
bool checkLayerMayGive(FoldSafety *safety, const Scaling *scaling);

// Whether x * scale + shift may cancel or overflow, where the shift was once applied earlier.
// `centring` is the size that this early shift has reached, in units of the data's spread.
bool needsCentredForm(double centring, double shift);
// Whether one channel with this shift gains by that form.
bool isLargeShift(double shift);

// ScaledWeights.c

typedef struct ScaledWeights {
  const Contraction *contraction;
  const Channels *channels;
  const Tensor *before, *after;
  const Tensor *scale;
  bool scalesOutputs; // or else the inputs
  MlirValue result;   // where the layer's outputs are first seen with the scale applied
} ScaledWeights;

// Do the new weights keep each channel that matters, in their own type and in f16?
bool checkScaledWeights(Graph *graph, const ScaledWeights *weights);

// Readers.c

// Whether the value reaches a division, or another op that tells -0 from 0.
bool signOfZeroMatters(Graph *graph, MlirValue value);
// Whether it reaches a rounding or a cast to an integer, where its last digit can make it one less.
bool wholeNumbersMatter(Graph *graph, MlirValue value);
// Whether it reaches a comparison, where its last digit decides between equal sides.
bool tiesMatter(Graph *graph, MlirValue value);
// Whether a channel that is far smaller than the value's others may still show in a result.
bool faintChannelMatters(Graph *graph, MlirValue value);

#endif
