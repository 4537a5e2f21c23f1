// One line on the standard error stream that tells how far a long run has come. It shows only on a
// terminal, and makes way for the context's diagnostics.
#ifndef PRECAST_RUN_PROGRESSLINE_H
#define PRECAST_RUN_PROGRESSLINE_H

#include "Measure/Measure.h"
#include "common/StatusLine.h"

#include <mlir-c/Diagnostics.h>

// It must not move while it is open.
typedef struct ProgressLine {
  MlirContext context;
  MlirDiagnosticHandlerID handler;
  StatusLine status;
} ProgressLine;

void progressLineOpen(ProgressLine *line, MlirContext context);
ProgressListener progressLineAsListener(ProgressLine *line);
// Erases the line. Call it before anything else is printed.
void progressLineClose(ProgressLine *line);

#endif
