// Which exponents each product can bear, and which a layer needs if it is to go narrow.
#ifndef PRECAST_TRANSFORMS_RESCALE_NEEDS_H
#define PRECAST_TRANSFORMS_RESCALE_NEEDS_H

#include "Transforms/Options.h"
#include "Transforms/Rescale/Network.h"
#include "Transforms/Rescale/Sizes.h"

// A layer with a side that does not suit f16 as it is.
typedef struct Need {
  int link;
  Leeway leeways[SIDE_COUNT]; // one may be empty
  char reason[128];
  bool isMet;
} Need;

typedef VECTOR(Need) NeedList;

// Whether findNeeds could find any. This is much quicker, since it needs no bounds.
bool mayHaveNeeds(const Sizes *sizes, const Options *options);
// Also narrows the leeway of each link's ends to what leaves it no worse than it is.
bool findNeeds(Network *network, const Sizes *sizes, const Options *options, NeedList *needs);

// "input", "weight" or "result".
const char *sideName(const Network *network, const Link *link, Side side);

#endif
