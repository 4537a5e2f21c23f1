// MLIR's syntax for a pass's options: `to=f16 explain keep={"a.*","b"}`.
#ifndef PRECAST_TRANSFORMS_OPTIONTEXT_H
#define PRECAST_TRANSFORMS_OPTIONTEXT_H

#include "Bridge/Registration.h"

// Fails at a name that the pass lacks, with the list of those it has. MLIR's own error has no list.
bool checkOptionNames(const PassSpec *spec, MlirStringRef text, Error *error);
// Appends " name=value", or nothing for an empty list.
void appendOption(Text *text, const OptionSpec *option, OptionValue value);

#endif
