// The line has no newline, so each update erases it and writes it again:
//
//   running the model, sample 2 of 8: op 140 of 312
#include "ProgressLine.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char ERASE_LINE[] = "\r\033[K";
static const double SECONDS_BETWEEN_UPDATES = 0.1;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool canEraseLines(void) {
  const char *terminal = getenv("TERM");
  bool isDumb = terminal && strcmp(terminal, "dumb") == 0;
  return isatty(STDERR_FILENO) && !isDumb;
}

static void show(const MeasureProgress *progress) {
  const char *program = progress->ofReference ? "reference" : "model";
  if (progress->stage == STAGE_COMPILING) {
    fprintf(stderr, "%scompiling the %s", ERASE_LINE, program);
    return;
  }
  fprintf(stderr, "%srunning the %s, sample %zu of %zu", ERASE_LINE, program, progress->sample + 1,
          progress->sampleCount);
  if (progress->steps > progress->expectedSteps)
    fprintf(stderr, ": op %" PRId64, progress->steps);
  else if (progress->expectedSteps)
    fprintf(stderr, ": op %" PRId64 " of %" PRId64, progress->steps, progress->expectedSteps);
}

static void update(void *opaque, const MeasureProgress *progress) {
  ProgressLine *line = opaque;
  bool beginsStage = progress->steps == 0;
  if (!beginsStage && now() < line->nextUpdate)
    return;
  show(progress);
  line->visible = true;
  line->nextUpdate = now() + SECONDS_BETWEEN_UPDATES;
}

static void erase(ProgressLine *line) {
  if (line->visible)
    fputs(ERASE_LINE, stderr);
  line->visible = false;
}

// Its failure passes the diagnostic on, to the handler that prints it.
static MlirLogicalResult makeWayForDiagnostic(MlirDiagnostic diagnostic, void *line) {
  (void)diagnostic;
  erase(line);
  return mlirLogicalResultFailure();
}

void progressLineOpen(ProgressLine *line, MlirContext context) {
  *line = (ProgressLine){.context = context};
  line->handler = mlirContextAttachDiagnosticHandler(context, makeWayForDiagnostic, line, NULL);
}

ProgressListener progressLineAsListener(ProgressLine *line) {
  return (ProgressListener){.update = canEraseLines() ? update : NULL, .argument = line};
}

void progressLineClose(ProgressLine *line) {
  erase(line);
  mlirContextDetachDiagnosticHandler(line->context, line->handler);
}
