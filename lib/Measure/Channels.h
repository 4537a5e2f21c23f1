// The error of each channel of a result against that channel's own size. A result's relative error
// hides a small channel beside a large one, such as a box's width beside its position.
#ifndef PRECAST_MEASURE_CHANNELS_H
#define PRECAST_MEASURE_CHANNELS_H

#include "Measure/Axis.h"
#include "Numeric/Tensor.h"
#include "Support/Vector.h"

typedef struct ChannelError {
  double largestError, largestReference;
  int64_t nonZeros; // of the reference
} ChannelError;

typedef VECTOR(ChannelError) ChannelList;

// One result's channels over all samples. It starts zeroed.
typedef struct ChannelTally {
  ChannelList byAxis[MAX_RANK];
} ChannelTally;

typedef struct WorstChannel {
  bool exists;
  bool hasFewValues; // too few to show its size, so a large error may be chance
  int axis;
  size_t index;
  double error; // its largest, over its largest finite magnitude in the reference
} WorstChannel;

// The tensors have one shape, and are not splats. False if memory ran out.
bool tallyChannels(ChannelTally *tally, const Tensor *model, const Tensor *reference,
                   NamedAxis named);
// Of those that are not zero throughout: the worst that is past `limit`, or else the worst with
// enough values, or else the worst.
WorstChannel findWorstChannel(const ChannelTally *tally, double limit);
void channelTallyFree(ChannelTally *tally);

#endif
