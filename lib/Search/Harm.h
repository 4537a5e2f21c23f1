// How much each weight harms the model's results at 4 bits.
#ifndef PRECAST_SEARCH_HARM_H
#define PRECAST_SEARCH_HARM_H

#include "Search/Variants.h"

// Sets the harm of each candidate that takes levels. False after a diagnostic.
bool measureHarms(Variants *variants);

#endif
