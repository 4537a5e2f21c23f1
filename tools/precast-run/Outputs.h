// The files that a run writes: whether it may, and the results and ranges themselves.
#ifndef PRECAST_RUN_OUTPUTS_H
#define PRECAST_RUN_OUTPUTS_H

#include "CommandLine.h"

#include "Execute/Values.h"
#include "Measure/Measure.h"

// Fails if the run would overwrite a file that it reads, or write to a descriptor that is not open.
// Call it before any file is opened.
bool checkDestinations(const RunOptions *options, Error *error);
// `resultTotal` is over all samples.
bool checkOutputCount(const RunOptions *options, size_t resultTotal, Error *error);
// Whether some file's path is "-".
bool writesFileToStandardOutput(const RunOptions *options);

// Writes a result to each path, as .npy.
bool writeResults(const PathList *paths, const TensorList *results, Error *error);
// Annotates the module with its ranges, and writes it. False after a diagnostic.
bool writeRanges(const char *path, const Program *model, const Measurement *measurement,
                 bool fromRandomInputs);

#endif
