// What a module holds, by element type.
#ifndef PRECAST_MEASURE_CENSUS_H
#define PRECAST_MEASURE_CENSUS_H

#include "IR/Ir.h"

typedef struct Holdings {
  int64_t constantBytes; // as in Rewrite/StoredBytes.h
  int64_t computedTensors;
} Holdings;

typedef struct Census {
  Holdings byDType[DTYPE_COUNT]; // DTYPE_NONE has the types that cannot run
  Holdings total;
} Census;

// A null module holds nothing.
Census takeCensus(MlirModule module);

#endif
