// Users come after their operands, so one pass from the last value to the first follows every
// fault. A value keeps a fault only if a user kept one, or if it goes where the trace cannot
// follow, such as out of the function. With a reference in f32 and a model in f16:
//
//   %masked = add %x, %mask     -inf, but its user is right        no fault
//   %weights = exp %masked      right
//   %large = exp %weights       inf, and so is its user            the first non-finite
//   %result = log %large        inf, and returned                  non-finite
#include "Measure/Drift.h"

#include "Execute/Ops.h"

#include <assert.h>

// No activation is as low as this, but the values that hide places from a softmax are.
static const double MASK_LEVEL = -1e9;

// For each record that has been visited, whether it carries a fault on to a result.
typedef struct Carriers {
  bool *ofNonFinite;
  bool *ofAnyError; // it is non-finite, or far from the reference, or might be
} Carriers;

// Whether the value has a user that is among `carriers`, or one that cannot be followed.
static bool reachesCarrier(const Trace *model, const bool *carriers, MlirValue value) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    const Record *record = resultCount(user) == 1 ? traceFind(model, resultOf(user)) : NULL;
    if (!record || carriers[record - model->records.items] || actionOf(user) == ACTION_CALL)
      return true;
  }
  return false;
}

static bool hasNewNonFinite(const Match *match) {
  const Record *model = match->model;
  const Record *reference = match->reference;
  if (!reference)
    return !recordIsFinite(model);
  return model->nans > reference->nans ||
         model->nans + model->infinities > reference->nans + reference->infinities;
}

static bool isMasked(const Match *match) {
  return match->reference && match->reference->finiteExtent.low <= MASK_LEVEL;
}

// It serves as well as the reference's finite mask, unless it covers a whole row.
static bool isInfiniteMask(const Match *match) {
  return isMasked(match) && !match->model->nans && match->model->extent.high < INFINITY;
}

// So does the lowest value of the model's type, with or without scores added to it.
static bool isClampedMask(const Match *match) {
  double lowest = -dtypeMax(valueDType(match->model->value));
  return isMasked(match) && match->model->finiteExtent.low <= lowest / 2;
}

static void judgeMatch(const Trace *model, double tolerance, const Carriers *carriers, size_t index,
                       Match *match) {
  MlirValue value = match->model->value;
  bool far = match->reference && match->error > tolerance && !isClampedMask(match);
  // Beside a mask, every error looks small.
  bool unknown = !match->reference || isMasked(match);
  bool reachesError = reachesCarrier(model, carriers->ofAnyError, value);

  if (hasNewNonFinite(match)) {
    bool reachesNonFinite = reachesCarrier(model, carriers->ofNonFinite, value);
    match->nonFinite = reachesNonFinite || (reachesError && !isInfiniteMask(match));
  }
  match->drifted = far && reachesError && !match->nonFinite;
  carriers->ofNonFinite[index] = match->nonFinite;
  carriers->ofAnyError[index] = match->nonFinite || ((far || unknown) && reachesError);
}

bool followFaults(const Trace *model, double tolerance, MatchList *matches) {
  assert(matches->count == model->records.count);
  if (!matches->count)
    return true;
  Carriers carriers = {
      .ofNonFinite = calloc(matches->count, sizeof(bool)),
      .ofAnyError = calloc(matches->count, sizeof(bool)),
  };
  bool allocated = carriers.ofNonFinite && carriers.ofAnyError;
  for (size_t left = matches->count; allocated && left > 0; --left)
    judgeMatch(model, tolerance, &carriers, left - 1, &matches->items[left - 1]);
  free(carriers.ofNonFinite);
  free(carriers.ofAnyError);
  return allocated;
}

static bool feeds(const Match *source, const Match *target) {
  MlirOperation op = definingOp(target->model->value);
  FOR_EACH_USE (use, source->model->value)
    if (mlirOpOperandGetOwner(use).ptr == op.ptr)
      return true;
  return false;
}

// Masks are made early, so the first of them is blamed only if there is no other fault, or if one
// of them feeds the first of the other faults.
const Match *firstNonFinite(const MatchList *matches) {
  const Match *firstMask = NULL;
  const Match *firstOther = NULL;
  FOR_EACH (const Match, match, matches) {
    if (!match->nonFinite)
      continue;
    if (!isInfiniteMask(match)) {
      firstOther = match;
      break;
    }
    if (!firstMask)
      firstMask = match;
  }
  if (!firstOther)
    return firstMask;
  if (!firstMask)
    return firstOther;
  for (const Match *earlier = firstMask; earlier < firstOther; ++earlier)
    if (earlier->nonFinite && feeds(earlier, firstOther))
      return firstMask;
  return firstOther;
}

const Match *firstDrifted(const MatchList *matches) {
  FOR_EACH (const Match, match, matches)
    if (match->drifted)
      return match;
  return NULL;
}
