// One line on the standard error stream that is written over and over. It shows only on a terminal.
#ifndef PRECAST_COMMON_STATUSLINE_H
#define PRECAST_COMMON_STATUSLINE_H

#include "Support/Error.h"
#include "Support/Progress.h"

// It starts zeroed.
typedef struct StatusLine {
  bool isVisible;
  double nextUpdate; // in seconds
} StatusLine;

bool canShowStatus(void);
// Whether the line has stood long enough to be read.
bool statusIsDue(const StatusLine *line);
PRINTF_LIKE(2) void statusShow(StatusLine *line, const char *format, ...);
// Call it before anything else is printed.
void statusErase(StatusLine *line);

// Zeroed if no line can be shown.
Progress statusLineAsProgress(StatusLine *line);

#endif
