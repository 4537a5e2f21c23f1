// The arguments of a run, from .npy files or at random.
#ifndef PRECAST_RUNNER_SAMPLES_H
#define PRECAST_RUNNER_SAMPLES_H

#include "Runner/Program.h"

// The programs that must take the same sample. `reference` is null if there is only one.
typedef struct Programs {
  const Program *model, *reference;
} Programs;

// Both programs have as many arguments, and each argument has a shape that fits both.
bool checkArgumentsAgree(Programs programs, Error *error);

// The number of samples that so many files make. Zero on failure.
size_t countSamples(const Program *program, size_t fileCount, Error *error);

// Each appends a tensor for every argument, in a type from which both programs can convert it.
// Lines about conversions are added to `notes`.
bool readSample(Compute *compute, Programs programs, const char *const *paths, TensorList *sample,
                Text *notes);
bool drawSample(Compute *compute, Programs programs, uint64_t seed, TensorList *sample);

#endif
