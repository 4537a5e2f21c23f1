// The codes of Relay's `newshape`.
#ifndef PRECAST_DIALECTS_RELAY_RELAYRESHAPE_H
#define PRECAST_DIALECTS_RELAY_RELAYRESHAPE_H

#include "Numeric/Shape.h"

// The shape that the codes give, with DYNAMIC for what they leave open. False if they do not fit
// the data.
bool applyNewShape(const Shape *data, const Shape *codes, bool allowsZero, Shape *result);

#endif
