// A value's candidates are the reference's values with as many elements. The closest one that has
// its origin (Origin.h) wins, unless that is past the tolerance and one from elsewhere is within
// it. Exporters give many ops one location, and a text file may have lost its locations, so the
// values themselves must decide much.
//
// Closeness is the largest gap between two sketches, in whichever layout of the reference's makes
// that least. A search gives up on a candidate as soon as it is worse than the best so far.
#include "Measure/Match.h"

#include "Measure/Difference.h"
#include "Measure/Origin.h"

#include <assert.h>

#define ANY_ORIGIN ((MlirLocation){NULL})

typedef struct Candidates {
  const Trace *trace;
  MlirLocation *origins; // of its records
} Candidates;

// The largest finite gap between the sketches, or one above `limit`.
static double sketchGap(const double *model, const double *reference, double limit) {
  double gap = 0;
  for (int i = 0; i < SKETCH_SIZE && gap <= limit; ++i) {
    double next = fabs(model[i] - reference[i]);
    if (isfinite(next) && next > gap)
      gap = next;
  }
  return gap;
}

// The relative error, or one above `limit`.
static double estimateError(const Record *model, const Record *reference, double limit) {
  double scale = extentMagnitude(reference->finiteExtent);
  double gap = INFINITY;
  for (SketchLayout layout = 0; layout < SKETCH_LAYOUT_COUNT; ++layout) {
    double gapLimit = fmin(gap, limit * scale);
    gap =
        fmin(gap, sketchGap(model->sketches[SKETCH_AS_IS], reference->sketches[layout], gapLimit));
  }
  // The extents catch what the sketch misses of an error in the extreme values.
  if (recordIsFinite(model) && recordIsFinite(reference)) {
    gap = fmax(gap, fabs(model->extent.low - reference->extent.low));
    gap = fmax(gap, fabs(model->extent.high - reference->extent.high));
  }
  return relativeTo(gap, scale);
}

static Match findClosest(const Record *model, const Candidates *candidates, MlirLocation origin) {
  Match best = {.model = model, .error = INFINITY};
  for (size_t i = 0; i < candidates->trace->records.count; ++i) {
    const Record *reference = &candidates->trace->records.items[i];
    if (reference->elementCount != model->elementCount || reference->fromConstants)
      continue;
    if (origin.ptr && origin.ptr != candidates->origins[i].ptr)
      continue;
    double error = estimateError(model, reference, best.error);
    if (!best.reference || error < best.error) {
      best.reference = reference;
      best.error = error;
    }
  }
  return best;
}

static Match findMatch(const Record *model, const Candidates *candidates, double tolerance) {
  if (model->fromConstants || !model->elementCount)
    return (Match){.model = model};
  Match local = findClosest(model, candidates, originOf(model->value));
  if (local.reference && (local.error <= tolerance || !recordIsFinite(model)))
    return local;
  // A cast or a transpose may have been given the location of its neighbour.
  Match anywhere = findClosest(model, candidates, ANY_ORIGIN);
  if (!local.reference || anywhere.error <= tolerance)
    return anywhere;
  return local;
}

bool matchTraces(const Trace *model, const Trace *reference, double tolerance, MatchList *matches) {
  assert(!matches->count);
  // One more, since an empty allocation may be null.
  MlirLocation *origins = calloc(reference->records.count + 1, sizeof *origins);
  if (!origins)
    return false;
  for (size_t i = 0; i < reference->records.count; ++i)
    origins[i] = originOf(reference->records.items[i].value);

  Candidates candidates = {.trace = reference, .origins = origins};
  bool ok = true;
  for (size_t i = 0; ok && i < model->records.count; ++i) {
    Match match = findMatch(&model->records.items[i], &candidates, tolerance);
    ok = VECTOR_PUSH(matches, match);
  }
  free(origins);
  return ok;
}
