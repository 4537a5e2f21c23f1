// The files come sample by sample: for a function of two arguments, a0 b0 a1 b1 are two samples.
// Each is read twice, to check it and to run it, so that only one sample is ever in memory.
// Only what comes from a pipe is held in between.
#include "common/Inputs.h"

#include "Bridge/Bridge.h"
#include "Formats/Npy/Npy.h"
#include "Measure/RandomSample.h"
#include "Support/File.h"
#include "common/Journal.h"

#include <stdlib.h>

// The Python package knows how many files its caller meant for one sample, and says so.
static bool checkSampleWidth(const Program *model, Error *error) {
  const char *width = getenv("PRECAST_SAMPLE_WIDTH");
  size_t arguments = programArgumentCount(model);
  if (width && strtoull(width, NULL, 10) != arguments)
    return FAIL(error, "a sample has %s array(s), but @%s takes %zu", width, programName(model),
                arguments);
  return true;
}

bool inputsOpen(Inputs *inputs, const PathList *paths, uint64_t seed, ProgramPair programs,
                Error *error) {
  *inputs = (Inputs){.paths = paths, .seed = seed, .programs = programs, .sampleCount = 1};
  size_t files = paths->count;
  const Program *model = programs.model;
  if (!checkSampleWidth(model, error))
    return false;
  if (!files)
    return true;
  size_t arguments = programArgumentCount(model);
  if (!arguments)
    return FAIL(error, "@%s has no arguments, so it takes no --input", programName(model));
  size_t firstMissing = files % arguments;
  if (firstMissing)
    return FAIL(error, "no --input for %s, which is %s: a sample has %zu inputs, and %zu %s given",
                programArgumentText(model, firstMissing).text,
                typeText(programArgumentType(model, firstMissing)).text, arguments, files,
                files == 1 ? "was" : "were");
  inputs->sampleCount = files / arguments;
  inputs->held = (Buffer **)calloc(files, sizeof(Buffer *));
  return inputs->held || outOfMemory(error);
}

void inputsClose(Inputs *inputs) {
  for (size_t i = 0; inputs->held && i < inputs->paths->count; ++i)
    bufferRelease(inputs->held[i]);
  free((void *)inputs->held);
}

static bool readInput(const Inputs *inputs, size_t file, Compute *compute, DType dtype,
                      Tensor *tensor, NpyNote *note) {
  const char *path = inputs->paths->items[file];
  Buffer **held = &inputs->held[file];
  if (!*held && canBeReadAgain(path))
    return npyRead(compute, path, dtype, tensor, note);
  if (!*held)
    *held = fileRead(path, &compute->error);
  return *held && (npyParse(compute, *held, dtype, tensor, note) ||
                   FAIL(&compute->error, "%s: %s", path, compute->error.message));
}

static bool readSample(const Inputs *inputs, size_t index, Compute *compute, TensorList *sample,
                       bool tellsOfConversions) {
  ProgramPair programs = inputs->programs;
  size_t arguments = programArgumentCount(programs.model);
  for (size_t i = 0; i < arguments; ++i) {
    const char *path = inputs->paths->items[index * arguments + i];
    Tensor tensor;
    NpyNote note = {0};
    if (!readInput(inputs, index * arguments + i, compute, sampleDType(programs, i), &tensor,
                   &note))
      return false;
    if (!tensorListPush(sample, tensor, &compute->error))
      return false;
    if (!checkSampleShape(programs, i, &tensor.shape, path, &compute->error))
      return false;
    if (tellsOfConversions && note.text[0])
      tellOfFile(path, note.hasOverflowed ? "warning" : "note", note.text);
  }
  return true;
}

static bool checkSampleFiles(const Inputs *inputs, size_t index) {
  MlirContext context = mlirModuleGetContext(inputs->programs.model->module);
  Compute compute = {.pool = bridgeThreadPool(context)};
  TensorList sample = {0};
  bool ok = readSample(inputs, index, &compute, &sample, /*tellsOfConversions=*/true);
  if (!ok)
    emitError(mlirLocationUnknownGet(context), "%s", compute.error.message);
  tensorListFree(&sample);
  return ok;
}

bool checkInputFiles(const Inputs *inputs) {
  if (!inputs->paths->count)
    return true;
  for (size_t i = 0; i < inputs->sampleCount; ++i)
    if (!checkSampleFiles(inputs, i))
      return false;
  return true;
}

bool inputsAreRandom(const Inputs *inputs) {
  return !inputs->paths->count && programArgumentCount(inputs->programs.model);
}

static bool drawRandomSample(const Inputs *inputs, Compute *compute, TensorList *sample) {
  if (drawSample(compute, inputs->programs, inputs->seed, sample))
    return true;
  // If the cause is one that an option can mend, name the option.
  size_t failed = sample->count;
  Shape shape;
  if (!smallestSampleShape(inputs->programs, failed, &shape))
    errorSet(&compute->error, "%s has no rank, so it needs an --input",
             programArgumentText(inputs->programs.model, failed).text);
  return false;
}

static bool loadSample(void *opaque, size_t index, Compute *compute, TensorList *sample) {
  const Inputs *inputs = opaque;
  if (inputs->paths->count)
    return readSample(inputs, index, compute, sample, /*tellsOfConversions=*/false);
  return drawRandomSample(inputs, compute, sample);
}

SampleSource inputsAsSource(Inputs *inputs) {
  return (SampleSource){.count = inputs->sampleCount, .load = loadSample, .argument = inputs};
}
