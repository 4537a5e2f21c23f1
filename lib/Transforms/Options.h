// The options of all passes: their names, and what their text means.
#ifndef PRECAST_TRANSFORMS_OPTIONS_H
#define PRECAST_TRANSFORMS_OPTIONS_H

#include "Analysis/Evidence.h"
#include "IR/ConstantStore.h"
#include "Rewrite/Graph.h"

// The lists `from` and `to`.
typedef struct TypePairs {
  OptionValue from;            // as written, until `to` is read
  DType targetOf[DTYPE_COUNT]; // DTYPE_NONE for a type that stays
} TypePairs;

// What a conversion does about values that the new type may not hold.
typedef enum Overflow {
  OVERFLOW_SATURATE, // a constant is clamped
  OVERFLOW_ERROR,    // a constant is refused
  OVERFLOW_KEEP,     // an op that is not proved to fit keeps its type
} Overflow;

// A pass's own options are set, and the others zero.
typedef struct Options {
  Explaining explain;
  bool convertIo, strict;
  bool accumulateNarrow;
  Overflow overflow;
  StorageChoice storage;
  int64_t maxGrowth;
  DType target;      // of mixed precision or compression
  int64_t group;     // of compression
  Evidence evidence; // the least on which an op goes narrow
  TypePairs pairs;
  OptionValue keep;
  const char *planPath; // empty if there is none
  // No option sets these. They are null, but while a plan is applied.
  const struct Plan *plan;
  const struct Rounder *rounder;
} Options;

// Every OptionSpec of a pass is the start of one of these.
typedef struct Option {
  OptionSpec spec;
  // Reads the value into the field of Options that lies at `offset`.
  bool (*parse)(OptionValue value, void *field, Error *error);
  size_t offset;
  const char *pipelineName; // the pipeline's option that sets it, if that has another name
} Option;

static inline const Option *optionOf(const OptionSpec *spec) { return (const Option *)spec; }

extern const Option EXPLAIN_OPTION, STORAGE_OPTION, MAX_GROWTH_OPTION, CONVERT_IO_OPTION,
    ACCUMULATE_OPTION, OVERFLOW_OPTION, KEEP_OPTION, EVIDENCE_OPTION, STRICT_OPTION,
    FROM_TYPES_OPTION, TO_TYPES_OPTION, TO_HALF_OPTION, TO_STORED_OPTION, GROUP_OPTION, PLAN_OPTION,
    PRECISION_OPTION;

// Lists the allowed types in its error.
bool parseType(const char *word, DTypeSet allowed, DType *dtype, Error *error);
// Each reads one word into an int64_t.
bool parseBytes(OptionValue value, void *field, Error *error);
bool parseGroup(OptionValue value, void *field, Error *error);

// Puts the pass's name and the valid choices in the error.
bool parseOptions(const PassSpec *spec, const OptionValue *values, Options *options, Error *error);

#endif
