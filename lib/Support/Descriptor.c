#include "Support/Descriptor.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10 };

bool readToEnd(int descriptor, Text *text, Error *error) {
  while (!text->failed) {
    char block[READ_SIZE];
    ssize_t length = read(descriptor, block, sizeof block);
    if (length < 0)
      return FAIL(error, "%s", strerror(errno));
    if (length == 0)
      return true;
    textAppend(text, block, (size_t)length);
  }
  return FAIL(error, "%s", strerror(ENOMEM));
}

bool writeAll(int descriptor, const void *data, size_t size, Error *error) {
  for (size_t done = 0; done < size;) {
    ssize_t written = write(descriptor, (const char *)data + done, size - done);
    if (written < 0 && errno != EINTR)
      return FAIL(error, "%s", strerror(errno));
    done += written > 0 ? (size_t)written : 0;
  }
  return true;
}
