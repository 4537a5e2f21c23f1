// The line has no newline, so each update erases it and writes it again.
#include "common/StatusLine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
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

bool canShowStatus(void) {
  const char *terminal = getenv("TERM");
  bool isDumb = terminal && strcmp(terminal, "dumb") == 0;
  return isatty(STDERR_FILENO) && !isDumb;
}

bool statusIsDue(const StatusLine *line) { return now() >= line->nextUpdate; }

void statusShow(StatusLine *line, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs(ERASE_LINE, stderr);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  line->isVisible = true;
  line->nextUpdate = now() + SECONDS_BETWEEN_UPDATES;
}

void statusErase(StatusLine *line) {
  if (line->isVisible)
    fputs(ERASE_LINE, stderr);
  line->isVisible = false;
}

static void showStage(StatusLine *line, const char *stage, size_t bytes, size_t total) {
  enum { MEGABYTE = 1000000 };
  if (total)
    statusShow(line, "%s: %zu of %zu MB", stage, bytes / MEGABYTE, total / MEGABYTE);
  else if (bytes)
    statusShow(line, "%s: %zu MB read", stage, bytes / MEGABYTE);
  else
    statusShow(line, "%s", stage);
}

// Nested modules run on several threads.
static void showProgress(void *line, const char *stage, size_t bytes, size_t total) {
  flockfile(stderr);
  if (!stage)
    statusErase(line);
  else if (statusIsDue(line))
    showStage(line, stage, bytes, total);
  funlockfile(stderr);
}

Progress statusLineAsProgress(StatusLine *line) {
  return (Progress){.show = canShowStatus() ? showProgress : NULL, .argument = line};
}
