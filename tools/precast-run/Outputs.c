// Each file is replaced in one step, or left as it was.
#include "Outputs.h"

#include "Formats/Npy/Npy.h"
#include "Measure/RecordedRanges.h"
#include "Support/Path.h"
#include "Translate/ModuleFile.h"

#include <assert.h>
#include <string.h>

static bool isReferenceOrInput(const RunOptions *options, const char *path) {
  FOR_EACH (const char *const, input, &options->inputs)
    if (isSameFile(path, *input))
      return true;
  return isSameFile(path, options->referencePath);
}

static bool isRead(const RunOptions *options, const char *path) {
  return isSameFile(path, options->modelPath) || isReferenceOrInput(options, path);
}

static bool refuseToOverwrite(const char *path, Error *error) {
  return FAIL(error, "%s is read by this run, so it will not be overwritten", path);
}

static bool checkDescriptors(const RunOptions *options, Error *error) {
  FOR_EACH (const char *const, output, &options->outputs)
    if (!checkDescriptor(*output, error))
      return false;
  return checkDescriptor(options->rangesPath, error) && checkDescriptor(options->reportPath, error);
}

bool checkDestinations(const RunOptions *options, Error *error) {
  if (!checkDescriptors(options, error))
    return false;
  FOR_EACH (const char *const, output, &options->outputs)
    if (isRead(options, *output))
      return refuseToOverwrite(*output, error);
  if (options->reportPath && isRead(options, options->reportPath))
    return refuseToOverwrite(options->reportPath, error);
  // The ranges may be written over the model, which they leave whole.
  if (options->rangesPath && isReferenceOrInput(options, options->rangesPath))
    return refuseToOverwrite(options->rangesPath, error);
  return true;
}

bool checkOutputCount(const RunOptions *options, size_t resultTotal, Error *error) {
  size_t given = options->outputs.count;
  if (given && given != resultTotal)
    return FAIL(error, "%zu --output given, but %zu needed: one for each result of each sample",
                given, resultTotal);
  return true;
}

static bool isStandardOutput(const char *path) { return path && strcmp(path, "-") == 0; }

bool writesFileToStandardOutput(const RunOptions *options) {
  FOR_EACH (const char *const, output, &options->outputs)
    if (isStandardOutput(*output))
      return true;
  return isStandardOutput(options->rangesPath) || isStandardOutput(options->reportPath);
}

bool writeResults(const PathList *paths, const TensorList *results, Error *error) {
  assert(paths->count <= results->count);
  for (size_t i = 0; i < paths->count; ++i)
    if (!npyWrite(paths->items[i], &results->items[i], error))
      return false;
  return true;
}

bool writeRanges(const char *path, const Program *model, const Measurement *measurement,
                 bool fromRandomInputs) {
  const Trace *ranges = &measurement->ranges;
  MlirLocation nowhere = mlirLocationUnknownGet(mlirModuleGetContext(model->module));
  if (fromRandomInputs)
    emitWarning(nowhere, "these ranges come from random inputs; give real samples with --input");
  const Record *withNaN = firstRecordWithNaN(ranges);
  if (withNaN)
    emitWarning(mlirValueGetLocation(withNaN->value),
                "this is the first value with a NaN, which no range describes");
  if (!annotateRanges(model->function, &measurement->arguments, ranges)) {
    emitError(nowhere, "out of memory");
    return false;
  }
  return writeModule(model->module, path, /*asBytecode=*/false);
}
