// A regular file is mapped, so that a model's weights take memory only while they are read. A pipe
// or a device cannot be, and is copied to its end.
#include "Support/File.h"

#include "Support/Descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Buffer *readStream(int descriptor, Error *error) {
  Text text = {0};
  Buffer *buffer = NULL;
  if (readToEnd(descriptor, &text, error))
    buffer = bufferAllocate(text.length, error);
  if (buffer)
    memcpy(buffer->data, textString(&text), text.length);
  textFree(&text);
  return buffer;
}

static Buffer *readDescriptor(int descriptor, Error *error) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) {
    errorSet(error, "%s", strerror(errno));
    return NULL;
  }
  // A file in /proc has contents but no size, and some file systems map nothing.
  bool isWhole =
      S_ISREG(status.st_mode) && status.st_size > 0 && lseek(descriptor, 0, SEEK_CUR) == 0;
  Buffer *mapped = isWhole ? bufferMap(descriptor, (size_t)status.st_size, error) : NULL;
  if (!mapped)
    return readStream(descriptor, error);
  lseek(descriptor, 0, SEEK_END);
  return mapped;
}

static int openToRead(const char *path) {
  Destination source;
  if (!findDestination(path, STDIN_FILENO, &source))
    return -1;
  int descriptor = source.path ? open(path, O_RDONLY | O_CLOEXEC) : dup(source.descriptor);
  freeDestination(&source);
  return descriptor;
}

Buffer *fileRead(const char *path, Error *error) {
  Buffer *buffer = NULL;
  int descriptor = openToRead(path);
  if (descriptor < 0) {
    errorSet(error, "%s", strerror(errno));
  } else {
    buffer = readDescriptor(descriptor, error);
    close(descriptor);
  }
  if (!buffer)
    errorSet(error, "cannot read %s: %s", path, error->message);
  return buffer;
}
