#include "Support/File.h"

#include "Support/Text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static Buffer *readStream(int descriptor, Error *error) {
  Text text = {0};
  char block[1 << 16];
  ssize_t length;
  while ((length = read(descriptor, block, sizeof block)) > 0 && !text.failed)
    textAppend(&text, block, (size_t)length);
  Buffer *buffer = NULL;
  if (length < 0 || text.failed)
    errorSet(error, "%s", strerror(length < 0 ? errno : ENOMEM));
  else
    buffer = bufferAllocate(text.length, error);
  if (buffer)
    memcpy(buffer->data, textString(&text), text.length);
  textFree(&text);
  return buffer;
}

Buffer *fileRead(const char *path, Error *error) {
  int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  Buffer *buffer = NULL;
  if (descriptor < 0 || fstat(descriptor, &status) != 0)
    errorSet(error, "%s", strerror(errno));
  else if (S_ISREG(status.st_mode))
    buffer = bufferMap(descriptor, (size_t)status.st_size, error);
  else
    buffer = readStream(descriptor, error);
  if (descriptor >= 0)
    close(descriptor);
  if (!buffer)
    errorSet(error, "cannot read %s: %s", path, error->message);
  return buffer;
}

static int openAnonymous(const char *directory) {
#ifdef O_TMPFILE
  // Without /proc such a file could not be given a name later.
  if (access("/proc/self/fd", X_OK) == 0)
    return open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
#endif
  (void)directory;
  return -1;
}

// The data is written in the target's directory, because a rename cannot cross file systems.
static int openBesideTarget(OutputFile *file) {
  const char *slash = strrchr(file->target, '/');
  Text name = {0};
  if (slash)
    textAppend(&name, file->target, (size_t)(slash - file->target) + 1);
  int descriptor = openAnonymous(slash ? textString(&name) : ".");
  file->anonymous = descriptor >= 0;
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  textFormat(&name, ".precast-%ld-%ld", (long)getpid(), now.tv_nsec);
  file->temporary = name.data;
  if (name.failed || !name.data) {
    if (descriptor >= 0)
      close(descriptor);
    errno = ENOMEM;
    return -1;
  }
  return file->anonymous ? descriptor
                         : open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static int openDescriptor(OutputFile *file) {
  // A redirected standard stream is a regular file too, but its owner holds it open.
  if (strcmp(file->path, "-") == 0 || strcmp(file->path, "/dev/stdout") == 0)
    return dup(STDOUT_FILENO);
  if (strcmp(file->path, "/dev/stderr") == 0)
    return dup(STDERR_FILENO);
  struct stat status;
  bool exists = stat(file->path, &status) == 0;
  if (exists && !S_ISREG(status.st_mode))
    return open(file->path, O_WRONLY | O_CLOEXEC);
  if (exists && access(file->path, W_OK) != 0)
    return -1;
  file->target = exists ? realpath(file->path, NULL) : strdup(file->path);
  int descriptor = file->target ? openBesideTarget(file) : -1;
  if (descriptor >= 0 && exists)
    fchmod(descriptor, status.st_mode & 0777);
  return descriptor;
}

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
  if (file->stream)
    return true;
  int cause = errno;
  close(descriptor);
  return failToWrite(file, cause, error);
}

static bool giveName(OutputFile *file) {
  char handle[64];
  snprintf(handle, sizeof handle, "/proc/self/fd/%d", fileno(file->stream));
  file->anonymous = false;
  return linkat(AT_FDCWD, handle, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

bool outputCommit(OutputFile *file, Error *error) {
  int earlierCause = errno;
  if (fflush(file->stream) != 0)
    return failToWrite(file, errno, error);
  if (ferror(file->stream))
    return failToWrite(file, earlierCause, error);
  if (file->anonymous && !giveName(file))
    return failToWrite(file, errno, error);
  bool closed = fclose(file->stream) == 0;
  file->stream = NULL;
  if (!closed || (file->target && rename(file->temporary, file->target) != 0))
    return failToWrite(file, errno, error);
  free(file->temporary);
  free(file->target);
  *file = (OutputFile){0};
  return true;
}

void outputDiscard(OutputFile *file) {
  if (file->stream)
    fclose(file->stream);
  if (file->temporary && !file->anonymous)
    unlink(file->temporary);
  free(file->temporary);
  free(file->target);
  *file = (OutputFile){0};
}
