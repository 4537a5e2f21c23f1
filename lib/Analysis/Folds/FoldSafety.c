// A fold changes which values a layer reads and gives, and those are what goes narrow:
//
//   %s = sum of 4096 values        81920                      %s = sum of 4096 values
//   %m = mul(%s, 1 / 4096)         20                  =>
//   %y = conv(%m, W)               f16 holds its input        %y = conv(%s, W / 4096)     inf
//
// So each check asks whether the value that the fold would put at the layer fits f16. A bound or a
// record that fits with headroom settles that, and so does a tight one that does not fit. Otherwise
// the size of the scale decides, by a guess.
#include "Analysis/Folds/FoldSafety.h"

#include "Analysis/Bounds/Bounds.h"
#include "Dialects/Query.h"
#include "Rewrite/Remarks.h"

#include <float.h>
#include <stdlib.h>

void foldSafetyRelease(FoldSafety *safety) {
  if (safety->bounds)
    boundsRelease(safety->bounds);
  free(safety->bounds);
  mapFree(&safety->outdated);
}

void forgetBound(FoldSafety *safety, MlirValue value) {
  if (safety->bounds)
    checkMemory(safety->graph, mapSet(&safety->outdated, value.ptr, true));
}

// A failure is reported, and ends the pass.
static void analyze(FoldSafety *safety) {
  safety->bounds = malloc(sizeof *safety->bounds);
  if (checkMemory(safety->graph, safety->bounds != NULL))
    sketchBounds(safety->bounds, safety->graph);
}

static Bound currentBound(FoldSafety *safety, MlirValue value) {
  if (!safety->bounds)
    analyze(safety);
  if (!safety->bounds || safety->graph->failed || mapGet(&safety->outdated, value.ptr, false))
    return anyValueLike(value);
  return boundOf(safety->bounds, value);
}

Extent magnitudesOf(const Tensor *vector) {
  Extent magnitudes = EMPTY_EXTENT;
  for (int64_t i = 0, count = tensorStoredCount(vector); i < count; ++i) {
    double magnitude = fabs(tensorGetReal(vector, i));
    magnitudes = joinExtents(magnitudes, interval(magnitude, magnitude));
  }
  return magnitudes;
}

bool failByGuess(Graph *graph, Guess guess, const char *quantity, double value) {
  return GRAPH_FAIL(graph, "%s (%s %g) [a guess]", guessReason(guess), quantity, value);
}

static bool isOrMayBeF16(DType dtype) { return dtype == DTYPE_F16 || mayMoveToF16(dtype); }

static bool fitsF16(double magnitude) { return magnitude * HEADROOM <= dtypeMax(DTYPE_F16); }

static bool isKnownTooLarge(const Bound *bound) {
  return isTight(bound) && !fitsF16(boundMagnitude(bound));
}

static bool failAsTooLarge(Graph *graph, const char *what, const Bound *bound) {
  return GRAPH_FAIL(graph, "the layer's %s would reach %g, over half of f16's limit of %g", what,
                    boundMagnitude(bound), dtypeMax(DTYPE_F16));
}

// Forward.

// The value before any casts and changes of layout.
static MlirValue sourceOf(Graph *graph, MlirValue value) {
  enum { MOST_STEPS = 8 };
  for (int step = 0; step < MOST_STEPS; ++step) {
    MlirOperation op = definingOp(value);
    Role role = roleOf(graph, op);
    bool passesOn = role == ROLE_CAST || role == ROLE_RESHAPE || role == ROLE_TRANSPOSE;
    if (!passesOn || operandCount(op) == 0)
      break;
    value = operandOf(op, 0);
  }
  return value;
}

static bool isModelInput(Graph *graph, MlirValue value) {
  if (!mlirValueIsABlockArgument(value))
    return false;
  MlirOperation owner = mlirBlockGetParentOperation(mlirBlockArgumentGetOwner(value));
  return roleOf(graph, owner) == ROLE_FUNCTION && isPublic(infoOf(graph, owner), owner);
}

// Whether it is usual for the unscaled value to be this many times the scaled one.
static bool isOrdinaryGrowth(Graph *graph, const Scaling *scaling, double growth) {
  MlirValue source = sourceOf(graph, scaling->unscaled);
  bool isOneFactor = tensorIsUniform(scaling->scale);
  if (isModelInput(graph, source)) {
    bool standardizes = !isOneFactor || scaling->shift > 0;
    if (round(growth) == BRIGHTEST_PIXEL || (standardizes && growth < BRIGHTEST_PIXEL))
      return true;
  }
  bool isMean = roleOf(graph, definingOp(source)) == ROLE_REDUCE;
  return growth < (isOneFactor && !isMean ? DELIBERATE_FACTOR : ACTIVATION_GROWTH);
}

static bool checkInputNotTooLarge(FoldSafety *safety, const Scaling *scaling) {
  double least = magnitudesOf(scaling->scale).low;
  if (least >= 1)
    return true;
  Bound unscaled = currentBound(safety, scaling->unscaled);
  Bound scaled = currentBound(safety, scaling->scaled);
  if (fitsF16(boundMagnitude(&unscaled)))
    return true;
  if (isKnownTooLarge(&unscaled) && fitsF16(boundMagnitude(&scaled)))
    return failAsTooLarge(safety->graph, "input", &unscaled);
  if (isOrdinaryGrowth(safety->graph, scaling, 1 / least))
    return true;
  return failByGuess(safety->graph, GUESS_SHRINKS_INPUT, "scale", least);
}

static bool checkInputNotTooSmall(FoldSafety *safety, const Scaling *scaling) {
  double greatest = magnitudesOf(scaling->scale).high;
  if (greatest < DELIBERATE_FACTOR)
    return true;
  Bound unscaled = currentBound(safety, scaling->unscaled);
  double magnitude = boundMagnitude(&unscaled);
  if (magnitude > 0 && magnitude < dtypeMinNormal(DTYPE_F16))
    return GRAPH_FAIL(safety->graph, "the layer's input would be at most %g, too small for f16",
                      magnitude);
  // The bound of all channels says nothing of the smallest one.
  bool isOneFactor = tensorIsUniform(scaling->scale);
  bool isKnownLarge = isOneFactor && isTight(&unscaled) && magnitude >= 1;
  if (isKnownLarge || greatest < (isOneFactor ? HARMLESS_GAIN : LARGEST_NORM_SCALE))
    return true;
  return failByGuess(safety->graph, GUESS_LIFTS_INPUT, "scale", greatest);
}

// The layer would round the data before it takes the shift away, in any type.
static bool checkCentringNotNeeded(FoldSafety *safety, const Scaling *scaling) {
  double shift = scaling->shift;
  // f64 never goes narrow, and has digits to spare.
  int spareBits = valueDType(scaling->unscaled) == DTYPE_F64 ? DBL_MANT_DIG - FLT_MANT_DIG : 0;
  if (!isLargeShift(ldexp(shift, -spareBits)))
    return true;
  Bound unscaled = currentBound(safety, scaling->unscaled);
  Bound scaled = currentBound(safety, scaling->scaled);
  if (!isLargeShift(boundMagnitude(&unscaled) * magnitudesOf(scaling->scale).high))
    return true;
  // No scale states the data's spread, and its range shows that to be as large as the shift.
  if (tensorIsAll(scaling->scale, 1) && isTight(&scaled) && shift <= BRIGHTEST_PIXEL &&
      shift <= boundMagnitude(&scaled) * HEADROOM)
    return true;
  return failByGuess(safety->graph, GUESS_CENTRES_INPUT, "shift", shift);
}

bool checkLayerMayRead(FoldSafety *safety, const Scaling *scaling) {
  bool mayGoNarrow = mayMoveToF16(valueDType(scaling->unscaled));
  if (mayGoNarrow && !checkInputNotTooLarge(safety, scaling))
    return false;
  if (mayGoNarrow && !checkInputNotTooSmall(safety, scaling))
    return false;
  return checkCentringNotNeeded(safety, scaling) && !safety->graph->failed;
}

static bool hasRoomForShift(FoldSafety *safety, MlirValue value, double shift) {
  if (shift <= LARGEST_PENDING_SHIFT || !isOrMayBeF16(valueDType(value)))
    return true;
  Bound bound = currentBound(safety, value);
  return fitsF16(boundMagnitude(&bound) + shift);
}

bool checkInputMayShift(FoldSafety *safety, MlirValue unscaled, double shift) {
  return hasRoomForShift(safety, unscaled, shift) ||
         failByGuess(safety->graph, GUESS_SHIFTS_INPUT, "shift", shift);
}

bool checkSumMayLackShift(FoldSafety *safety, MlirValue shifted, double shift) {
  return hasRoomForShift(safety, shifted, shift) ||
         failByGuess(safety->graph, GUESS_PENDING_SHIFT, "shift", shift);
}

// An output is about the data's size times the length of its weights. Scaled data is about one,
// unless its range says that it is larger.
bool checkShiftDoesNotCancel(FoldSafety *safety, MlirValue scaled, const Tensor *shifts,
                             const Tensor *squares) {
  if (valueDType(scaled) == DTYPE_F64)
    return true;
  Bound bound = currentBound(safety, scaled);
  double size = isTight(&bound) ? fmax(1, boundMagnitude(&bound) / LEAST_CREST) : 1;
  for (int64_t i = 0; i < tensorCount(shifts); ++i) {
    double shift = fabs(tensorGetReal(shifts, i));
    if (shift > LARGEST_CANCELLING * size * sqrt(tensorGetReal(squares, i)))
      return failByGuess(safety->graph, GUESS_CANCELS_IN_SUM, "shift", shift);
  }
  return true;
}

// Backward.

static bool checkResultNotTooSmall(FoldSafety *safety, const Scaling *scaling) {
  // A scale of zero makes the zeros that the graph asks for.
  double least = tensorLeastMagnitude(scaling->scale);
  if (least * NOTABLE_SHRINKING > 1 || !mayMoveToF16(valueDType(scaling->unscaled)))
    return true;
  Bound unscaled = currentBound(safety, scaling->unscaled);
  double before = boundMagnitude(&unscaled);
  double leastNormal = dtypeMinNormal(DTYPE_F16);
  if (before < leastNormal || before * least >= leastNormal ||
      !faintChannelMatters(safety->graph, scaling->scaled))
    return true;
  return GRAPH_FAIL(safety->graph,
                    "a channel of the layer's result would be at most %g, too small for f16",
                    before * least);
}

static bool checkResultNotTooLarge(FoldSafety *safety, const Scaling *scaling) {
  DType dtype = valueDType(scaling->unscaled);
  double greatest = magnitudesOf(scaling->scale).high;
  if (greatest <= 1 || !isOrMayBeF16(dtype))
    return true;
  if (!checkSumMayLackShift(safety, scaling->scaled, scaling->shift))
    return false;
  // The scaled value is in f16 already.
  if (dtype == DTYPE_F16)
    return true;
  Bound unscaled = currentBound(safety, scaling->unscaled);
  Bound scaled = currentBound(safety, scaling->scaled);
  if (fitsF16(boundMagnitude(&scaled) + scaling->shift))
    return true;
  if (isKnownTooLarge(&scaled) && fitsF16(boundMagnitude(&unscaled)))
    return failAsTooLarge(safety->graph, "result", &scaled);
  if (greatest < (tensorIsUniform(scaling->scale) ? DELIBERATE_FACTOR : LARGEST_NORM_SCALE))
    return true;
  return failByGuess(safety->graph, GUESS_ENLARGES_RESULT, "scale", greatest);
}

bool checkLayerMayGive(FoldSafety *safety, const Scaling *scaling) {
  if (!checkResultNotTooSmall(safety, scaling))
    return false;
  return checkResultNotTooLarge(safety, scaling) && !safety->graph->failed;
}

// In place.

bool isLargeShift(double shift) { return fabs(shift) > LARGEST_CENTRING; }

bool needsCentredForm(double centring, double shift) {
  return isLargeShift(centring) || (centring > 0 && shift > LARGEST_PENDING_SHIFT);
}
