// Callbacks with which the test hosts print what they are given.
#ifndef PRECAST_TEST_API_PRINTING_H
#define PRECAST_TEST_API_PRINTING_H

#include <mlir-c/Diagnostics.h>
#include <stdio.h>

static inline void print(MlirStringRef text, void *stream) {
  fwrite(text.data, 1, text.length, stream);
}

static inline void report(MlirStringRef cause, void *unused) {
  (void)unused;
  printf("error: %.*s\n", (int)cause.length, cause.data);
}

static inline MlirLogicalResult printDiagnostic(MlirDiagnostic diagnostic, void *stream) {
  mlirDiagnosticPrint(diagnostic, print, stream);
  fputc('\n', stream);
  return mlirLogicalResultSuccess();
}

#endif
