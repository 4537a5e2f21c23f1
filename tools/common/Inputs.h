// The samples of a run: the .npy files of --input, or else one random sample.
#ifndef PRECAST_COMMON_INPUTS_H
#define PRECAST_COMMON_INPUTS_H

#include "Measure/Measure.h"

typedef VECTOR(const char *) PathList;

typedef struct Inputs {
  const PathList *paths;
  uint64_t seed;
  ProgramPair programs;
  size_t sampleCount;
  Buffer **held; // for each file that cannot be read twice, its bytes once they are read
} Inputs;

// Fails unless the files make whole samples. It reads none of them.
bool inputsOpen(Inputs *inputs, const PathList *paths, uint64_t seed, ProgramPair programs,
                Error *error);
// Accepts zeroed inputs.
void inputsClose(Inputs *inputs);

// Reads every file, since a bad last sample should not cost the time of all those before it. Prints
// a note for each that must be converted. False after a diagnostic.
bool checkInputFiles(const Inputs *inputs);

// False for a function without arguments.
bool inputsAreRandom(const Inputs *inputs);
SampleSource inputsAsSource(Inputs *inputs);

#endif
