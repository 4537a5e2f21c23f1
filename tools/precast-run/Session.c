// A session has four steps:
//
//   1. Open the models, and check all that can be checked without running them.
//   2. Measure, with a progress line.
//   3. Print the results, or the differences, and the warnings.
//   4. Write the files, also if the comparison failed; and then say why it did.
#include "Session.h"

#include "Outputs.h"
#include "Print.h"
#include "ProgressLine.h"
#include "Report.h"
#include "Verdict.h"
#include "common/Inputs.h"
#include "common/Journal.h"
#include "common/Model.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef struct Session {
  MlirContext context;
  const RunOptions *options;
  KernelCache *kernels;
  Model model, reference;
  Inputs inputs;
  Measurement measurement;
  Error error;
} Session;

// False, like FAIL.
static bool reportError(const Session *s) {
  emitError(mlirLocationUnknownGet(s->context), "%s", s->error.message);
  return false;
}

// They are printed if nothing else was asked for.
static bool printsResults(const RunOptions *options) {
  return !options->outputs.count && !options->referencePath && !options->rangesPath &&
         !options->reportPath;
}

static ProgramPair programsOf(Session *s) {
  return (ProgramPair){
      .model = &s->model.program,
      .reference = s->options->referencePath ? &s->reference.program : NULL,
  };
}

static bool checkCounts(Session *s) {
  ProgramPair programs = programsOf(s);
  if (!inputsOpen(&s->inputs, &s->options->inputs, s->options->seed, programs, &s->error))
    return false;
  size_t resultTotal = programResultCount(programs.model) * s->inputs.sampleCount;
  if (!checkOutputCount(s->options, resultTotal, &s->error))
    return false;
  if (!programs.reference)
    return true;
  return checkProgramsAgree(programs, &s->error);
}

static bool prepare(Session *s) {
  const RunOptions *options = s->options;
  if (!checkDestinations(options, &s->error))
    return reportError(s);
  s->kernels = kernelCacheCreate(s->context);
  if (!s->kernels) {
    outOfMemory(&s->error);
    return reportError(s);
  }
  if (!modelOpen(&s->model, s->context, s->kernels, options->modelPath, options->function))
    return false;
  if (options->referencePath &&
      !modelOpen(&s->reference, s->context, s->kernels, options->referencePath, options->function))
    return false;
  if (!checkCounts(s))
    return reportError(s);
  return checkInputFiles(&s->inputs);
}

static bool runSamples(Session *s) {
  const RunOptions *options = s->options;
  ProgressLine line;
  progressLineOpen(&line, s->context);
  MeasureRequest request = {
      .programs = programsOf(s),
      .samples = inputsAsSource(&s->inputs),
      .tolerance = options->tolerance,
      .channelAxis = options->channelAxis,
      .channelLimit = options->tolerance.channels,
      .keepsAllResults = options->outputs.count || printsResults(options),
      .alwaysMatches = options->reportPath != NULL,
      .listener = progressLineAsListener(&line),
  };
  bool ok = measure(&request, &s->measurement);
  progressLineClose(&line);
  return ok;
}

// Only a run shows the ranks of all results. An option that applies to none of them is a mistake.
static bool checkOptionsApplied(Session *s) {
  const RunOptions *options = s->options;
  bool hasAxis = false;
  bool hasChannels = false;
  bool hasLogits = false;
  for (size_t i = 0; i < s->measurement.comparisons.count; ++i) {
    const Comparison *comparison = &s->measurement.comparisons.items[i];
    int axis = findNamedAxis(options->channelAxis, &lastResult(&s->measurement, i)->shape);
    hasAxis |= axis != NO_RESULT_AXIS && !comparison->whole.integers;
    hasChannels |= comparison->worstChannel.exists;
    hasLogits |= comparison->logits.rows > 0;
  }
  if (options->channelAxis.isGiven && !hasAxis)
    return FAIL(&s->error, "--axis is %" PRId64 ", but no float result has such an axis",
                options->channelAxis.axis);
  if (isfinite(options->tolerance.channels) && !hasChannels)
    return FAIL(&s->error, "--max-channel-error is given, but no float result has channels; name "
                           "their axis with --axis");
  if (isfinite(options->tolerance.divergence) && !hasLogits)
    return FAIL(&s->error, "--max-kl is given, but no result counts as logits; name the classes' "
                           "axis with --axis");
  return true;
}

// Leaves the message empty.
static void warnIfAny(const Session *s, Text *message) {
  if (message->length)
    emitWarning(mlirLocationUnknownGet(s->context), "%s", message->data);
  textFree(message);
}

static void giveWarnings(const Session *s) {
  Text message = {0};
  for (size_t i = 0; i < s->measurement.arguments.count; ++i) {
    explainBrokenPromise(&s->measurement, &s->model.program, i, &message);
    warnIfAny(s, &message);
  }
  explainAccident(&s->measurement, &message);
  warnIfAny(s, &message);
  for (size_t i = 0; i < s->measurement.comparisons.count; ++i) {
    explainDoubt(&s->measurement, s->options->tolerance, i, &message);
    warnIfAny(s, &message);
  }
}

static bool printFindings(Session *s) {
  if (printsResults(s->options))
    printResults(stdout, &s->measurement);
  if (keepsJournal())
    journalDifferences(&s->measurement);
  else
    printDifferences(writesFileToStandardOutput(s->options) ? stderr : stdout, &s->measurement);
  if (fflush(stdout) != 0 || ferror(stdout)) {
    errorSet(&s->error, "cannot write to the standard output: %s", strerror(errno));
    return reportError(s);
  }
  return true;
}

static bool writePage(Session *s, const char *failure) {
  Report report = {
      .modelName = s->options->modelPath,
      .model = s->model.module,
      .measurement = &s->measurement,
      .randomInputs = inputsAreRandom(&s->inputs),
      .referenceName = s->options->referencePath,
      .reference = s->reference.module,
      .tolerance = s->options->tolerance.floats,
      .failure = failure,
  };
  return writeReport(&report, s->options->reportPath, &s->error);
}

static bool writeFiles(Session *s, const char *failure) {
  const RunOptions *options = s->options;
  if (!writeResults(&options->outputs, &s->measurement.results, &s->error))
    return reportError(s);
  if (options->rangesPath && !writeRanges(options->rangesPath, &s->model.program, &s->measurement,
                                          inputsAreRandom(&s->inputs)))
    return false;
  if (options->reportPath && !writePage(s, failure))
    return reportError(s);
  return true;
}

static bool conclude(Session *s) {
  Text failure = {0};
  explainFailure(&s->measurement, s->options->tolerance, &failure);
  bool written = writeFiles(s, textString(&failure));
  // To the package, a comparison that fails is an answer and no error.
  if (failure.length)
    tell(NULL, keepsJournal() ? "failure" : "error", failure.data);
  textFree(&failure);
  return written && !firstFailure(&s->measurement, s->options->tolerance);
}

static bool runSteps(Session *s) {
  if (!prepare(s))
    return false;
  if (!runSamples(s))
    return false;
  if (!checkOptionsApplied(s))
    return reportError(s);
  if (!printFindings(s))
    return false;
  giveWarnings(s);
  return conclude(s);
}

bool runSession(MlirContext context, const RunOptions *options) {
  Session s = {.context = context, .options = options};
  bool ok = runSteps(&s);
  measurementFree(&s.measurement);
  inputsClose(&s.inputs);
  modelClose(&s.model);
  modelClose(&s.reference);
  kernelCacheDestroy(s.kernels);
  return ok;
}
