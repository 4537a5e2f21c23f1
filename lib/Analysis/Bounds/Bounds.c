// Bounds every value by abstract interpretation: the module is run once, on bounds instead of
// numbers. It starts from the constants and from the promises on the arguments. Each op has a rule
// (Analysis/Rules), which counts its rounding and says where it may make an infinity or a NaN.
//
//                                             bound                  hazard
//   %x {precast.range = [0, 1]}               [0, 1]
//   %a = matmul(%x, const [[3], [-5]])        [-5, 3]
//   %b = relu(%a)                             [0, 3]
//   %c = log(%b)                              [-104, 1.1], -inf      domain
//
// A call is followed into its function, with that call's own bounds. A loop is repeated until its
// bounds stop growing, and a body is run on the bounds of one element. Interpreter.h has the parts.
//
// Every bound holds both for the module as it is and for any narrowing of it that the options
// allow. So an op without a hazard gives a finite result in one of those exactly when it does in
// another, given that the same is true of its operands. That is the step on which a proof rests.
#include "Analysis/Bounds/Bounds.h"

#include "Analysis/Bounds/Interpreter.h"

// The budget is far above what networks need. It only keeps deep nests of loops and calls linear.
enum { VISITS_PER_OP = 32, SPARE_VISITS = 4096 };

bool analyzeBounds(Bounds *bounds, Graph *graph, BoundsOptions options) {
  *bounds = (Bounds){.graph = graph, .options = options};
  Interpreter interpreter = {.bounds = bounds,
                             .graph = graph,
                             .budget = (int64_t)graph->ops.count * VISITS_PER_OP + SPARE_VISITS};
  checkStatedRanges(bounds);
  if (!graph->failed)
    findPatterns(&interpreter);
  if (!graph->failed)
    visitModule(&interpreter);
  VECTOR_FREE(&interpreter.patterns);
  VECTOR_FREE(&interpreter.symbols);
  mapFree(&interpreter.patternOfOp);
  mapFree(&interpreter.symbolOfName);
  return !graph->failed;
}

bool sketchBounds(Bounds *bounds, Graph *graph) {
  return analyzeBounds(bounds, graph,
                       (BoundsOptions){.effort = READ_SMALL_WEIGHTS, .trustsRecords = true});
}

void boundsRelease(Bounds *bounds) {
  channelStoreRelease(&bounds->channels);
  VECTOR_FREE(&bounds->places);
  VECTOR_FREE(&bounds->findings);
  VECTOR_FREE(&bounds->trace.steps);
  VECTOR_FREE(&bounds->trace.lastStepInto);
  mapFree(&bounds->indexOfPlace);
  mapFree(&bounds->indexOfOp);
}

Bound boundOf(const Bounds *bounds, MlirValue value) {
  int place = placeOf(bounds, value);
  bool isKnown = place != NO_PLACE && bounds->places.items[place].isReached;
  return isKnown ? *boundAt(bounds, place) : anyValueLike(value);
}

Finding findingAt(const Bounds *bounds, MlirOperation op) {
  int64_t index = mapGet(&bounds->indexOfOp, op.ptr, -1);
  if (index >= 0)
    return bounds->findings.items[index];
  return (Finding){.peak = INFINITY, .peakLooseness = UNANCHORED, .hazard = HAZARD_UNKNOWN};
}
