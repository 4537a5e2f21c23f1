// What all rules share: their findings, their channels, and the rounding that ends each of them.
#include "Analysis/Rules/Rule.h"

#include "Rewrite/Remarks.h"

#include <string.h>

void noteHazard(Finding *finding, Hazard hazard) {
  if (finding->hazard == HAZARD_NONE || (finding->hazard == HAZARD_CHOICE && hazard != HAZARD_NONE))
    finding->hazard = hazard;
}

void notePeak(Finding *finding, double magnitude, int looseness) {
  if (magnitude > finding->peak) {
    finding->peak = magnitude;
    finding->peakLooseness = looseness;
  }
}

Bound unknownResult(const Rule *rule, MlirValue result) {
  Bound any = anyValueLike(result);
  noteHazard(rule->finding, HAZARD_UNKNOWN);
  notePeak(rule->finding, boundMagnitude(&any), UNANCHORED);
  return any;
}

Channel *newChannels(Bounds *bounds, int64_t count) {
  Channel *channels = channelStoreTake(&bounds->channels, count);
  checkMemory(bounds->graph, channels != NULL);
  return channels;
}

void setChannels(Bound *bound, const Channel *channels, int64_t count, int axis) {
  if (!channels)
    return;
  Extent hull = EMPTY_EXTENT;
  for (int64_t i = 0; i < count; ++i)
    extentTakeIn(&hull, channels[i].extent.low, channels[i].extent.high);
  bound->extent = intersectIntervals(bound->extent, hull);
  bound->channels = channels;
  bound->channelCount = count;
  bound->axis = axis;
}

Channel channelOf(const Bound *bound, int64_t index) {
  if (bound->channels && bound->hasReach)
    return bound->channels[index];
  Extent extent = bound->channels ? bound->channels[index].extent : bound->extent;
  if (extentIsEmpty(extent))
    return (Channel){.extent = extent};
  double centre = extent.low / 2 + extent.high / 2;
  return (Channel){.extent = extent, .centre = centre, .error = extent.high - centre};
}

void roundBound(const Bounds *bounds, const Precision *precision, Bound *bound, Channel *own) {
  bound->extent = roundExtent(precision, bound->extent);
  for (int64_t i = 0; own && i < bound->channelCount; ++i)
    roundChannel(precision, &own[i]);
  DType narrow = precision->narrow.dtype;
  bound->isRounded = narrow && narrow == bounds->options.narrowing.type;
}

// What overflows is no longer among the finite elements.
static unsigned clipToType(const Format *format, Bound *bound) {
  unsigned added = 0;
  if (bound->extent.low <= -format->overflow)
    added |= MAY_BE_MINUS_INFINITY;
  if (bound->extent.high >= format->overflow)
    added |= MAY_BE_PLUS_INFINITY;
  if (added && dtypeIn(format->dtype, FP8_DTYPES))
    added |= MAY_BE_NAN;
  // Some hardware saturates instead.
  Extent low = interval(-format->max, -format->max);
  Extent high = interval(format->max, format->max);
  bound->extent = intervalMin(intervalMax(bound->extent, low), high);
  // The narrow type may not hold the new ends: bf16 rounds f16's 65504 up.
  bound->isRounded = false;
  return added;
}

void roundResult(const Rule *rule, Bound *bound, Channel *own) {
  const Format *format = &rule->precision.own;
  if (extentIsEmpty(bound->extent))
    return;
  roundBound(rule->bounds, &rule->precision, bound, own);
  if (!rule->resultIsSum)
    notePeak(rule->finding, boundMagnitude(bound), bound->looseness);
  if (boundMagnitude(bound) <= format->max)
    return;
  unsigned overflows = clipToType(format, bound);
  *bound = withoutAxes(bound);
  bound->specials |= overflows;
  if (overflows)
    noteHazard(rule->finding, HAZARD_OVERFLOW);
}

// Rounding up adds a fraction to each term, or half the step between subnormals. It never doubles
// one.
static double roundSumLimit(const Precision *precision, const Bound *bound, MlirValue value) {
  Shape shape;
  bool isCounted = valueShape(value, &shape) && shape.dims[bound->sumAxis] != DYNAMIC;
  double terms = isCounted ? (double)shape.dims[bound->sumAxis] : MOST_TERMS;
  double subnormals = fmin(bound->sumLimit, terms * precision->narrow.minSubnormal);
  return bound->sumLimit * (1 + precision->unit) + subnormals;
}

Bound mayBeRounded(Bounds *bounds, const Bound *bound, MlirValue value, DType narrow) {
  DType dtype = valueDType(value);
  if (!narrow || bound->isRounded || !dtypeIsFloat(dtype))
    return *bound;
  Precision precision = precisionOf(dtype, narrow);
  if (!precision.narrow.dtype)
    return *bound;
  Bound rounded = *bound;
  Channel *own = bound->channels ? newChannels(bounds, bound->channelCount) : NULL;
  if (own)
    memcpy(own, bound->channels, (size_t)bound->channelCount * sizeof *own);
  rounded.channels = own;
  rounded.hasReach &= own != NULL;
  roundBound(bounds, &precision, &rounded, own);
  if (bound->sumLimit > 0)
    rounded.sumLimit = roundSumLimit(&precision, bound, value);
  return rounded;
}
