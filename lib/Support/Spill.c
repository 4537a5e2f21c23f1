// Each buffer gets a file of its own, which has no name and is closed once it is mapped. So the
// file goes with its buffer, or with the process, however that ends.
//
// The file is filled by write, and only then mapped, read-only. So a full disk is an error here,
// and never a SIGBUS later.
#include "Support/Spill.h"

#include "Support/Buffer.h"
#include "Support/Descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

// A process usually may have 65,530 mappings.
enum { BUDGET_BYTES = 128 << 20, MOST_FILES = 50000 };

const char *spillFolder(void) {
  const char *folder = getenv("TMPDIR");
  return folder && *folder ? folder : "/var/tmp";
}

// -1 on failure, with the cause in errno.
static int openNameless(Spill *spill, size_t size) {
  // A write past this limit would kill a host that does not expect it.
  struct rlimit limit;
  bool isTooLarge = getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
  if (isTooLarge || spill->files++ >= MOST_FILES) {
    errno = isTooLarge ? EFBIG : EMFILE;
    return -1;
  }
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/precast-XXXXXX", spillFolder());
  int descriptor = mkostemp(path, O_CLOEXEC);
  if (descriptor >= 0)
    unlink(path);
  return descriptor;
}

// The heap's memory cannot be mapped over, so its buffer is replaced.
static bool mapInstead(Buffer **buffer, int descriptor, Error *error) {
  if ((*buffer)->home == HOME_PAGES)
    return bufferMoveToFile(*buffer, descriptor, error);
  Buffer *mapped = bufferMap(descriptor, (*buffer)->size, error);
  if (!mapped)
    return false;
  bufferRelease(*buffer);
  *buffer = mapped;
  return true;
}

static bool moveToFile(Spill *spill, Buffer **buffer, Error *error) {
  int descriptor = openNameless(spill, (*buffer)->size);
  if (descriptor < 0 && errno != ENOSPC && errno != EDQUOT) {
    spill->refusal = errno;
    return true;
  }
  bool isMoved = descriptor < 0 ? FAIL(error, "%s", strerror(errno))
                                : writeAll(descriptor, (*buffer)->data, (*buffer)->size, error) &&
                                      mapInstead(buffer, descriptor, error);
  if (descriptor >= 0)
    close(descriptor);
  return isMoved || FAIL_FATALLY(error,
                                 "cannot write a temporary file in %s: %s; set TMPDIR to a folder "
                                 "with room for the model",
                                 spillFolder(), error->message);
}

void spillForgetDead(Spill *spill) {
  size_t kept = 0;
  FOR_EACH (Buffer *, buffer, &spill->held) {
    if ((*buffer)->references > 1 && (*buffer)->home != HOME_FILE) {
      spill->held.items[kept++] = *buffer;
    } else {
      spill->bytes -= (*buffer)->size;
      bufferRelease(*buffer);
    }
  }
  spill->held.count = kept;
}

static bool holdsAddress(const Buffer *buffer, const void *address) {
  return (uintptr_t)address - (uintptr_t)buffer->data < buffer->size;
}

bool spillMakeRoom(Spill *spill, const void *spared, Error *error) {
  spillForgetDead(spill);
  size_t bytes = spill->bytes;
  FOR_EACH (Buffer *, buffer, &spill->held) {
    if (bytes <= BUDGET_BYTES || spill->refusal)
      break;
    if ((*buffer)->home != HOME_PAGES || holdsAddress(*buffer, spared))
      continue;
    if (!moveToFile(spill, buffer, error))
      return false;
    bytes -= (*buffer)->size;
  }
  spillForgetDead(spill);
  return true;
}

static bool isHeld(const Spill *spill, const Buffer *buffer) {
  FOR_EACH (Buffer *, held, &spill->held)
    if (*held == buffer)
      return true;
  return false;
}

bool spillHold(Spill *spill, Buffer **buffer, Error *error) {
  BufferHome home = (*buffer)->home;
  bool isInMemory = home == HOME_HEAP || home == HOME_PAGES;
  if (!isInMemory || (*buffer)->size < SMALLEST_SPILL || spill->refusal || isHeld(spill, *buffer))
    return true;
  spillForgetDead(spill);
  // It could not be moved later, when others know its address.
  if (home == HOME_HEAP && spill->bytes + (*buffer)->size > BUDGET_BYTES)
    return moveToFile(spill, buffer, error);
  if (!VECTOR_PUSH(&spill->held, *buffer))
    return outOfMemory(error);
  spill->bytes += bufferRetain(*buffer)->size;
  return spillMakeRoom(spill, (*buffer)->data, error);
}

void spillClose(Spill *spill) {
  FOR_EACH (Buffer *, buffer, &spill->held)
    bufferRelease(*buffer);
  VECTOR_FREE(&spill->held);
  spill->bytes = 0;
}
