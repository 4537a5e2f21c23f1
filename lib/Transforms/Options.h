// The options of all passes: their names, and what their text means.
#ifndef PRECAST_TRANSFORMS_OPTIONS_H
#define PRECAST_TRANSFORMS_OPTIONS_H

#include "IR/ConstantStore.h"

typedef struct Options {
  bool explain, convertIo, strict;
  bool refuseOverflow, accumulateNarrow;
  StorageChoice storage;
  int64_t maxGrowth;
  DType target;                 // of mixed precision or compression
  DType converted[DTYPE_COUNT]; // what each type becomes; DTYPE_NONE if it stays
  OptionValue keep;
} Options;

extern const OptionSpec EXPLAIN_OPTION, STORAGE_OPTION, MAX_GROWTH_OPTION, CONVERT_IO_OPTION,
    ACCUMULATE_OPTION, OVERFLOW_OPTION, KEEP_OPTION, STRICT_OPTION, FROM_TYPES_OPTION,
    TO_TYPES_OPTION, TO_HALF_OPTION, TO_STORED_OPTION, PRECISION_OPTION;

// Both put the pass's name and the valid choices in the error.
bool checkOptionNames(const PassSpec *spec, MlirStringRef text, Error *error);
bool parseOptions(const PassSpec *spec, const OptionValue *values, Options *options, Error *error);

#endif
