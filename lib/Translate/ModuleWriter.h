// Takes a module's bytes from MLIR's writer to a stream, in memory that does not grow with them.
#ifndef PRECAST_TRANSLATE_MODULEWRITER_H
#define PRECAST_TRANSLATE_MODULEWRITER_H

#include "Bridge/Driver.h"
#include "Numeric/Deferred.h"
#include "Support/Eviction.h"

typedef struct ModuleWriter {
  FILE *stream;
  const Deferrals *deferrals;
  Progress progress;
  ThreadPool pool;
  ReadWindow window;
  Buffer *ready, *next; // the first waits to be written, while the second is filled
  size_t readyBytes;
  size_t written, total; // the total is zero if it is not known
  int failure;           // errno of the first write that failed
} ModuleWriter;

// Close the writer even if this fails.
bool writerOpen(ModuleWriter *writer, FILE *stream, const Deferrals *deferrals, Progress progress,
                Error *error);
// The writer must not move while the sink is in use.
Sink writerAsSink(ModuleWriter *writer);
// The stream remembers a failed write, and this leaves its cause in errno.
void writerClose(ModuleWriter *writer);

#endif
