// One pass for each axis that may hold the channels. Here the result's relative error is 4 / 1280,
// but that of its second channel is 4 / 40:
//
//   reference   [[1280, 40], [640, 20]]
//   model       [[1280, 44], [644, 20]]
#include "Measure/Channels.h"

#include "Measure/Difference.h"
#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <math.h>

// Fewer values may all lie near zero by chance, or be the few that just got through a ReLU. Plain
// rounding would then look like a large error.
enum { ENOUGH_VALUES = 8 };

static void addPair(ChannelError *channel, double model, double reference) {
  channel->largestError = fmax(channel->largestError, errorBetween(model, reference));
  if (!isfinite(reference) || reference == 0)
    return;
  channel->largestReference = fmax(channel->largestReference, fabs(reference));
  ++channel->nonZeros;
}

static void addAlong(ChannelError *channels, const Tensor *model, const Tensor *reference,
                     int axis) {
  const Shape *shape = &reference->shape;
  int64_t stride = shapeProduct(shape, axis + 1, shape->rank);
  for (int64_t start = 0, count = tensorCount(reference); start < count; start += BLOCK) {
    int64_t length = minInt(BLOCK, count - start);
    double ours[BLOCK];
    double theirs[BLOCK];
    loadReals(model->dtype, tensorAt(model, start), ours, length);
    loadReals(reference->dtype, tensorAt(reference, start), theirs, length);
    for (int64_t i = 0; i < length; ++i)
      addPair(&channels[(start + i) / stride % shape->dims[axis]], ours[i], theirs[i]);
  }
}

bool tallyChannels(ChannelTally *tally, const Tensor *model, const Tensor *reference,
                   NamedAxis named) {
  const Shape *shape = &reference->shape;
  if (!tensorCount(reference))
    return true;
  for (int axis = 0; axis < shape->rank; ++axis) {
    if (!mayHoldChannels(named, shape, axis))
      continue;
    // A dynamic axis may be longer than in the samples before.
    ChannelList *channels = &tally->byAxis[axis];
    while (channels->count < (size_t)shape->dims[axis])
      if (!VECTOR_PUSH(channels, (ChannelError){0}))
        return false;
    addAlong(channels->items, model, reference, axis);
  }
  return true;
}

static bool isWorse(const WorstChannel *candidate, const WorstChannel *worst, double limit) {
  if (!worst->exists)
    return true;
  bool bothPass = candidate->error <= limit && worst->error <= limit;
  if (bothPass && candidate->hasFewValues != worst->hasFewValues)
    return worst->hasFewValues;
  return candidate->error > worst->error;
}

WorstChannel findWorstChannel(const ChannelTally *tally, double limit) {
  WorstChannel worst = {0};
  for (int axis = 0; axis < MAX_RANK; ++axis) {
    for (size_t i = 0; i < tally->byAxis[axis].count; ++i) {
      const ChannelError *channel = &tally->byAxis[axis].items[i];
      bool isBroken = isinf(channel->largestError);
      if (!channel->nonZeros && !isBroken)
        continue;
      WorstChannel candidate = {
          .exists = true,
          .hasFewValues = channel->nonZeros < ENOUGH_VALUES && !isBroken,
          .axis = axis,
          .index = i,
          .error = channel->largestError / channel->largestReference,
      };
      if (isWorse(&candidate, &worst, limit))
        worst = candidate;
    }
  }
  return worst;
}

void channelTallyFree(ChannelTally *tally) {
  for (int axis = 0; axis < MAX_RANK; ++axis)
    VECTOR_FREE(&tally->byAxis[axis]);
}
