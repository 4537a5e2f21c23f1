// MLIR's bytecode writer hands over each blob by its address, unread. If that is the address of a
// deferred conversion, its bytes are made here, a part at a time. A file takes writes from only one
// thread at once, so one writes a part while the others convert the next:
//
//   one thread     write 0      write 1      write 2
//   the others     convert 1    convert 2    convert 3
#include "Translate/ModuleWriter.h"

#include "Support/Checked.h"

#include <errno.h>
#include <string.h>

// Two parts stay in the cache.
enum { PART_BYTES = 512 << 10, SLICES_IN_PART = 4 };

bool writerOpen(ModuleWriter *writer, FILE *stream, const Deferrals *deferrals, Progress progress,
                Error *error) {
  *writer = (ModuleWriter){.stream = stream, .deferrals = deferrals, .progress = progress};
  // The parts are its buffers.
  setvbuf(stream, NULL, _IONBF, 0);
  writer->ready = bufferAllocate(2 * (size_t)PART_BYTES, error);
  writer->next = bufferAllocate(2 * (size_t)PART_BYTES, error);
  return writer->ready && writer->next;
}

static void writeBytes(ModuleWriter *writer, const void *data, size_t size) {
  if (!writer->failure && fwrite(data, 1, size, writer->stream) != size)
    writer->failure = errno;
  writer->written += size;
  if (writer->total)
    progressShow(writer->progress, "writing", writer->written, writer->total);
}

static void writeReady(ModuleWriter *writer) {
  writeBytes(writer, writer->ready->data, writer->readyBytes);
  writer->readyBytes = 0;
}

typedef struct Part {
  ModuleWriter *writer;
  const Deferred *deferred;
  int64_t first, count; // the elements to convert
} Part;

// Task 0 writes, and each of the others converts a slice.
static void runTasks(void *opaque, int64_t task, int64_t end) {
  (void)end;
  const Part *part = opaque;
  if (task == 0) {
    writeReady(part->writer);
    return;
  }
  int64_t begin = part->count * (task - 1) / SLICES_IN_PART;
  int64_t count = part->count * task / SLICES_IN_PART - begin;
  char *converted = part->writer->next->data;
  convertPart(part->deferred, part->first + begin, count,
              converted + begin * dtypeSize(part->deferred->result.dtype));
}

static void writeDeferred(ModuleWriter *writer, const Deferred *deferred) {
  int64_t elementSize = dtypeSize(deferred->result.dtype);
  int64_t total = tensorCount(&deferred->result);
  int64_t partCount = divideUp(total, divideUp(total * elementSize, PART_BYTES));
  for (int64_t first = 0; first < total && !writer->failure; first += partCount) {
    Part part = {.writer = writer,
                 .deferred = deferred,
                 .first = first,
                 .count = minInt(partCount, total - first)};
    windowNoteRead(&writer->window, tensorAt(&deferred->source, first),
                   (size_t)(part.count * dtypeSize(deferred->source.dtype)));
    parallelFor(writer->pool, 1 + SLICES_IN_PART, 1, runTasks, &part);
    Buffer *filled = writer->next;
    writer->next = writer->ready;
    writer->ready = filled;
    writer->readyBytes = (size_t)(part.count * elementSize);
  }
}

static void writeInPlace(ModuleWriter *writer, MlirStringRef bytes) {
  enum { MOST_AT_ONCE = 8 << 20 };
  writeReady(writer);
  for (size_t done = 0; done < bytes.length && !writer->failure; done += MOST_AT_ONCE) {
    size_t size = (size_t)minInt(MOST_AT_ONCE, (int64_t)(bytes.length - done));
    windowNoteRead(&writer->window, bytes.data + done, size);
    writeBytes(writer, bytes.data + done, size);
  }
}

static void append(ModuleWriter *writer, MlirStringRef bytes) {
  if (writer->readyBytes + bytes.length > writer->ready->size)
    writeReady(writer);
  if (bytes.data != writer->next->data)
    windowNoteRead(&writer->window, bytes.data, bytes.length);
  memcpy((char *)writer->ready->data + writer->readyBytes, bytes.data, bytes.length);
  writer->readyBytes += bytes.length;
}

// Too little to share among threads.
static void appendDeferred(ModuleWriter *writer, const Deferred *deferred) {
  windowNoteRead(&writer->window, deferred->source.data, (size_t)tensorBytes(&deferred->source));
  convertPart(deferred, 0, tensorCount(&deferred->source), writer->next->data);
  append(writer, mlirStringRefCreate(writer->next->data, (size_t)tensorBytes(&deferred->result)));
}

static void take(MlirStringRef bytes, void *opaque) {
  ModuleWriter *writer = opaque;
  const Deferred *deferred = findDeferred(writer->deferrals, bytes.data);
  if (deferred && bytes.length <= PART_BYTES / SLICES_IN_PART)
    appendDeferred(writer, deferred);
  else if (deferred)
    writeDeferred(writer, deferred);
  else if (bytes.length > PART_BYTES)
    writeInPlace(writer, bytes);
  else if (bytes.length > 0)
    append(writer, bytes);
}

static void begin(void *opaque, ThreadPool pool, size_t total) {
  ModuleWriter *writer = opaque;
  writer->pool = pool;
  writer->total = total;
}

Sink writerAsSink(ModuleWriter *writer) {
  return (Sink){.begin = begin, .take = take, .argument = writer};
}

void writerClose(ModuleWriter *writer) {
  if (writer->readyBytes)
    writeReady(writer);
  progressHide(writer->progress);
  windowClose(&writer->window);
  bufferRelease(writer->ready);
  bufferRelease(writer->next);
  errno = writer->failure;
}
