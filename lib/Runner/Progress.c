#include "Runner/Progress.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const double UPDATE_INTERVAL = 0.1;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

Progress progressCreate(void) {
  const char *terminal = getenv("TERM");
  return (Progress){.enabled = isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"))};
}

static void show(Progress *progress) {
  fprintf(stderr, ERASE_LINE "%s", progress->stage);
  // Loops run more ops than the program has.
  if (progress->done > progress->total)
    fprintf(stderr, ": op %" PRId64, progress->done);
  else if (progress->total)
    fprintf(stderr, ": op %" PRId64 " of %" PRId64, progress->done, progress->total);
  progress->visible = true;
  progress->nextUpdate = now() + UPDATE_INTERVAL;
}

void progressBegin(Progress *progress, int64_t total, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(progress->stage, sizeof progress->stage, format, arguments);
  va_end(arguments);
  progress->done = 0;
  progress->total = total;
  if (progress->enabled)
    show(progress);
}

void progressStep(Progress *progress) {
  ++progress->done;
  if (progress->enabled && now() >= progress->nextUpdate)
    show(progress);
}

void progressClear(Progress *progress) {
  if (progress->visible)
    fputs(ERASE_LINE, stderr);
  progress->visible = false;
}
