// A value is matched to the closest of the reference's values that have its location and element
// count. Exporters give many ops one location, and a text file may have lost its locations, so the
// values themselves decide the rest.
#include "Runner/Drift.h"

#include "Numeric/Weights.h"
#include "Runner/Compare.h"

// No activation is as low as this, but the values that hide places from a softmax are.
static const double MASK_LEVEL = -1e9;

// The last part of a fused location is that of the value which the op replaces.
static MlirLocation lastPart(MlirLocation location) {
  while (mlirLocationIsAFused(location)) {
    unsigned count = mlirLocationFusedGetNumLocations(location);
    MlirLocation *parts = count ? malloc(count * sizeof *parts) : NULL;
    if (!parts)
      break;
    mlirLocationFusedGetLocations(location, parts);
    location = parts[count - 1];
    free(parts);
  }
  return location;
}

static MlirLocation placeOf(const Record *record) {
  return lastPart(mlirValueGetLocation(record->value));
}

static bool isFinite(const Record *record) { return !record->nans && !record->infinities; }

// The largest gap between the sketches, or one above `limit`.
static double sketchGap(const double *model, const double *reference, double limit) {
  double gap = 0;
  for (int i = 0; i < SKETCH_SIZE && gap <= limit; ++i) {
    double next = fabs(model[i] - reference[i]);
    if (isfinite(next) && next > gap)
      gap = next;
  }
  return gap;
}

// The extents catch what the sketch misses of an error in the extreme values.
static double estimateError(const Record *model, const Record *reference, double limit) {
  double scale = extentMagnitude(reference->finiteExtent);
  double gap = INFINITY;
  for (Layout layout = 0; layout < LAYOUTS; ++layout)
    gap = fmin(gap, sketchGap(model->sketch[LAYOUT_SAME], reference->sketch[layout],
                              fmin(gap, limit * scale)));
  if (isFinite(model) && isFinite(reference))
    gap = fmax(gap, fmax(fabs(model->extent.low - reference->extent.low),
                         fabs(model->extent.high - reference->extent.high)));
  return relativeTo(gap, scale);
}

typedef struct Candidates {
  const Trace *trace;
  MlirLocation *places; // of its records
} Candidates;

// A null place stands for any.
static Match closest(const Record *model, const Candidates *candidates, MlirLocation place) {
  Match best = {model, .error = INFINITY};
  for (size_t i = 0; i < candidates->trace->records.count; ++i) {
    const Record *reference = &candidates->trace->records.items[i];
    if (reference->count != model->count || reference->fromConstants ||
        (place.ptr && place.ptr != candidates->places[i].ptr))
      continue;
    double error = estimateError(model, reference, best.error);
    if (!best.reference || error < best.error)
      best = (Match){model, reference, error};
  }
  return best;
}

static Match findMatch(const Record *model, const Candidates *candidates, double tolerance) {
  if (model->fromConstants || !model->count)
    return (Match){model};
  Match local = closest(model, candidates, placeOf(model));
  if (local.reference && (local.error <= tolerance || !isFinite(model)))
    return local;
  // A cast or a transpose may have been given the location of its neighbour.
  Match anywhere = closest(model, candidates, (MlirLocation){NULL});
  return !local.reference || anywhere.error <= tolerance ? anywhere : local;
}

// Whether a fault in the value reaches a user that has it too, or one that cannot be followed.
static bool spreads(const Trace *model, const bool *faulty, MlirValue value) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    const Record *record = resultCount(user) == 1 ? traceFind(model, resultOf(user)) : NULL;
    if (!record || opIs(user, "func.call") || faulty[record - model->records.items])
      return true;
  }
  return false;
}

static bool hasNewNonFinite(const Match *match) {
  const Record *model = match->model;
  const Record *reference = match->reference;
  return reference ? model->nans > reference->nans ||
                         model->nans + model->infinities > reference->nans + reference->infinities
                   : !isFinite(model);
}

static bool isMasked(const Match *match) {
  return match->reference && match->reference->finiteExtent.low <= MASK_LEVEL;
}

// It serves as well as the reference's finite mask, unless it covers a whole row.
static bool isInfiniteMask(const Match *match) {
  return isMasked(match) && !match->model->nans && match->model->extent.high < INFINITY;
}

// Users come after their operands, so one pass from the end follows every fault.
static bool followFaults(const Trace *model, double tolerance, MatchList *matches) {
  bool *nonFinite = calloc(2 * matches->count + 1, sizeof *nonFinite);
  if (!nonFinite)
    return false;
  bool *inexact = nonFinite + matches->count;
  for (size_t i = matches->count; i-- > 0;) {
    Match *match = &matches->items[i];
    MlirValue value = match->model->value;
    bool far = match->reference && match->error > tolerance;
    // Beside a mask, every error looks small.
    bool unknown = !match->reference || isMasked(match);
    bool reachesError = spreads(model, inexact, value);
    nonFinite[i] = hasNewNonFinite(match) &&
                   (spreads(model, nonFinite, value) || (reachesError && !isInfiniteMask(match)));
    inexact[i] = nonFinite[i] || ((far || unknown) && reachesError);
    match->nonFinite = nonFinite[i];
    match->drifted = far && inexact[i] && !nonFinite[i];
  }
  free(nonFinite);
  return true;
}

bool matchTraces(const Trace *model, const Trace *reference, double tolerance, MatchList *matches) {
  Candidates candidates = {reference, calloc(reference->records.count + 1, sizeof(MlirLocation))};
  bool ok = candidates.places != NULL;
  for (size_t i = 0; ok && i < reference->records.count; ++i)
    candidates.places[i] = placeOf(&reference->records.items[i]);
  FOR_EACH (const Record, record, &model->records)
    ok = ok && VECTOR_PUSH(matches, findMatch(record, &candidates, tolerance));
  free(candidates.places);
  return ok && followFaults(model, tolerance, matches);
}

static bool isUsedBy(MlirValue value, MlirOperation op) {
  FOR_EACH_USE (use, value)
    if (mlirOpOperandGetOwner(use).ptr == op.ptr)
      return true;
  return false;
}

// Masks are made early, so one is blamed only if it feeds the first of the other faults.
const Match *firstNonFinite(const MatchList *matches) {
  const Match *mask = NULL;
  FOR_EACH (const Match, match, matches) {
    if (match->nonFinite && !isInfiniteMask(match)) {
      for (const Match *earlier = mask; earlier && earlier < match; ++earlier)
        if (earlier->nonFinite && isUsedBy(earlier->model->value, definingOp(match->model->value)))
          return mask;
      return match;
    }
    if (match->nonFinite && !mask)
      mask = match;
  }
  return mask;
}

const Match *firstDrifted(const MatchList *matches) {
  FOR_EACH (const Match, match, matches)
    if (match->drifted)
      return match;
  return NULL;
}

void describeLocation(MlirLocation location, Text *text) {
  location = lastPart(location);
  while (mlirLocationIsACallSite(location))
    location = lastPart(mlirLocationCallSiteGetCallee(location));
  if (mlirLocationIsAName(location))
    textFormat(text, "%s", mlirIdentifierStr(mlirLocationNameGetName(location)).data);
  else if (mlirLocationIsAFileLineColRange(location))
    textFormat(text, "%s:%d:%d",
               mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(location)).data,
               mlirLocationFileLineColRangeGetStartLine(location),
               mlirLocationFileLineColRangeGetStartColumn(location));
  else
    textFormat(text, "an unknown location");
}

void describeValue(MlirValue value, Text *text) {
  if (definingOp(value).ptr)
    textFormat(text, "'%s' at ", opName(definingOp(value)));
  else
    textFormat(text, "argument %d at ", (int)mlirBlockArgumentGetArgNumber(value));
  describeLocation(mlirValueGetLocation(value), text);
}
