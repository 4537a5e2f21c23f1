// An output file appears complete or not at all, because it is renamed into place:
//
//   1. The data goes to a new file in the target's directory, since a rename cannot cross file
//      systems. Where O_TMPFILE works that file has no name, so an interrupt leaves nothing behind.
//   2. The commit flushes it, gives it a temporary name if it has none, and renames it to the
//      target. The new file has the old one's permissions, and a symbolic link is followed.
//
// A device, a pipe or a standard stream cannot be replaced, and is written directly.
//
// The functions that give a descriptor give -1 on failure, with the cause in errno.
#include "Support/File.h"

#include "Support/Text.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
  NEW_FILE_MODE = 0666, // less the umask
  PERMISSION_BITS = 0777,
};

static int openAnonymous(const char *directory) {
#ifdef O_TMPFILE
  // Without /proc such a file could not be given a name later.
  if (access("/proc/self/fd", X_OK) == 0)
    return open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, NEW_FILE_MODE);
#endif
  (void)directory;
  return -1;
}

static void appendTemporaryName(Text *path) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  textFormat(path, ".precast-%ld-%ld", (long)getpid(), now.tv_nsec);
}

static int openBesideTarget(OutputFile *file) {
  const char *lastSlash = strrchr(file->target, '/');
  Text path = {0};
  if (lastSlash)
    textAppend(&path, file->target, (size_t)(lastSlash - file->target) + 1);
  const char *directory = lastSlash ? textString(&path) : ".";
  int descriptor = openAnonymous(directory);
  file->anonymous = descriptor >= 0;

  appendTemporaryName(&path);
  file->temporary = path.data;
  if (path.failed || !path.data) {
    if (file->anonymous)
      close(descriptor);
    errno = ENOMEM;
    return -1;
  }
  if (file->anonymous)
    return descriptor;
  return open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
}

static int openNew(OutputFile *file) {
  file->target = strdup(file->path);
  if (!file->target)
    return -1;
  return openBesideTarget(file);
}

static int openReplacement(OutputFile *file, mode_t oldMode) {
  // A rename would replace even a file that is read-only.
  if (access(file->path, W_OK) != 0)
    return -1;
  file->target = realpath(file->path, NULL);
  if (!file->target)
    return -1;
  int descriptor = openBesideTarget(file);
  if (descriptor >= 0)
    fchmod(descriptor, oldMode & PERMISSION_BITS);
  return descriptor;
}

static int openDescriptor(OutputFile *file) {
  // A redirected standard stream is a regular file too, but its owner holds it open.
  if (strcmp(file->path, "-") == 0 || strcmp(file->path, "/dev/stdout") == 0)
    return dup(STDOUT_FILENO);
  if (strcmp(file->path, "/dev/stderr") == 0)
    return dup(STDERR_FILENO);
  struct stat status;
  if (stat(file->path, &status) != 0)
    return openNew(file);
  if (S_ISREG(status.st_mode))
    return openReplacement(file, status.st_mode);
  return open(file->path, O_WRONLY | O_CLOEXEC);
}

// Discards the file. `cause` is a value of errno.
static bool failToWrite(OutputFile *file, int cause, Error *error) {
  errorSet(error, "cannot write %s: %s", file->path, strerror(cause ? cause : EIO));
  outputDiscard(file);
  return false;
}

bool outputOpen(OutputFile *file, const char *path, Error *error) {
  *file = (OutputFile){.path = path};
  int descriptor = openDescriptor(file);
  if (descriptor < 0)
    return failToWrite(file, errno, error);
  file->stream = fdopen(descriptor, "wb");
  if (!file->stream) {
    int cause = errno;
    close(descriptor);
    return failToWrite(file, cause, error);
  }
  return true;
}

static bool giveTemporaryName(OutputFile *file) {
  if (!file->anonymous)
    return true;
  char handle[64];
  snprintf(handle, sizeof handle, "/proc/self/fd/%d", fileno(file->stream));
  file->anonymous = false;
  return linkat(AT_FDCWD, handle, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

static bool closeStream(OutputFile *file) {
  int status = fclose(file->stream);
  file->stream = NULL;
  return status == 0;
}

static bool replaceTarget(const OutputFile *file) {
  if (!file->target)
    return true;
  return rename(file->temporary, file->target) == 0;
}

static void freeNames(OutputFile *file) {
  free(file->temporary);
  free(file->target);
  *file = (OutputFile){0};
}

bool outputCommit(OutputFile *file, Error *error) {
  assert(file->stream);
  // A stream remembers that a write failed, but not why.
  int earlierCause = errno;
  if (fflush(file->stream) != 0)
    return failToWrite(file, errno, error);
  if (ferror(file->stream))
    return failToWrite(file, earlierCause, error);
  if (!giveTemporaryName(file))
    return failToWrite(file, errno, error);
  if (!closeStream(file))
    return failToWrite(file, errno, error);
  if (!replaceTarget(file))
    return failToWrite(file, errno, error);
  freeNames(file);
  return true;
}

void outputDiscard(OutputFile *file) {
  if (file->stream)
    fclose(file->stream);
  if (file->temporary && !file->anonymous)
    unlink(file->temporary);
  freeNames(file);
}
