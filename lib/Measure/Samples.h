// What a sample must be like for a model and its reference both to take it. A sample has a tensor
// for each argument.
#ifndef PRECAST_MEASURE_SAMPLES_H
#define PRECAST_MEASURE_SAMPLES_H

#include "Execute/Program.h"

typedef struct ProgramPair {
  Program *model;
  Program *reference; // null if there is no comparison
} ProgramPair;

// The model and the reference have as many results and arguments, and each argument has a shape
// that fits both. The functions below take only a pair that agrees, or a model alone.
bool checkProgramsAgree(ProgramPair programs, Error *error);

// The type in which to give an argument. For floats it is the wider of the two, so that rounding an
// input counts as the model's error. For integers it is the narrower, which both can hold.
DType sampleDType(ProgramPair programs, size_t argument);

// A shape that both programs take, in which a size that neither fixes is one. False if neither
// gives the argument a rank.
bool smallestSampleShape(ProgramPair programs, size_t argument, Shape *shape);

// Whether both programs take this shape. The error calls the tensor by `name`.
bool checkSampleShape(ProgramPair programs, size_t argument, const Shape *shape, const char *name,
                      Error *error);

#endif
