//   running the model, sample 2 of 8: op 140 of 312
#include "ProgressLine.h"

#include <inttypes.h>

#define RUNNING "running the %s, sample %zu of %zu"

static void update(void *opaque, const MeasureProgress *progress) {
  StatusLine *line = opaque;
  bool beginsStage = progress->steps == 0;
  if (!beginsStage && !statusIsDue(line))
    return;
  const char *program = progress->ofReference ? "reference" : "model";
  size_t sample = progress->sample + 1;
  if (progress->stage == STAGE_COMPILING)
    statusShow(line, "compiling the %s", program);
  else if (progress->steps > progress->expectedSteps)
    statusShow(line, RUNNING ": op %" PRId64, program, sample, progress->sampleCount,
               progress->steps);
  else if (progress->expectedSteps)
    statusShow(line, RUNNING ": op %" PRId64 " of %" PRId64, program, sample, progress->sampleCount,
               progress->steps, progress->expectedSteps);
  else
    statusShow(line, RUNNING, program, sample, progress->sampleCount);
}

// Its failure passes the diagnostic on, to the handler that prints it.
static MlirLogicalResult makeWayForDiagnostic(MlirDiagnostic diagnostic, void *line) {
  (void)diagnostic;
  statusErase(line);
  return mlirLogicalResultFailure();
}

void progressLineOpen(ProgressLine *line, MlirContext context) {
  *line = (ProgressLine){.context = context};
  line->handler =
      mlirContextAttachDiagnosticHandler(context, makeWayForDiagnostic, &line->status, NULL);
}

ProgressListener progressLineAsListener(ProgressLine *line) {
  return (ProgressListener){.update = canShowStatus() ? update : NULL, .argument = &line->status};
}

void progressLineClose(ProgressLine *line) {
  statusErase(&line->status);
  mlirContextDetachDiagnosticHandler(line->context, line->handler);
}
