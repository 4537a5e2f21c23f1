// What the entry's arguments were seen to hold, and what the user promises of them.
#ifndef PRECAST_MEASURE_ARGUMENTS_H
#define PRECAST_MEASURE_ARGUMENTS_H

#include "Execute/Program.h"
#include "Numeric/Extent.h"

// One argument over all samples.
typedef struct SeenArgument {
  Extent extent;
  bool hasNaN; // looked for only under a promise, which it breaks
  bool breaksPromise;
  size_t breakingSample; // the first
} SeenArgument;

typedef VECTOR(SeenArgument) SeenArguments;

#define UNSEEN_ARGUMENT ((SeenArgument){.extent = EMPTY_EXTENT})

// From -inf to inf if the argument has no `precast.range`, or one that is no range. The passes
// report the latter.
Extent promiseOf(const Program *program, size_t argument);
// What an earlier recording saw. Empty if there was none.
Extent observedAt(MlirOperation function, size_t argument);
// Takes in one sample's tensor for the argument.
void seeArgument(SeenArgument *seen, Extent promise, size_t sample, ThreadPool pool,
                 const Tensor *tensor);

// The array that has a dictionary for each of a function's arguments goes by this name.
const char *argumentAttrsName(MlirOperation function);
// One of those dictionaries. It may be null.
MlirAttribute argumentAttrs(MlirOperation function, size_t argument);
// Empty if the attribute is null, is no range, or has a NaN.
Extent extentOfAttr(MlirAttribute range);

#endif
