// An output file appears complete or not at all, because it is renamed into place:
//
//   1. The data goes to a new file in the target's folder, since a rename cannot cross file
//      systems. Where O_TMPFILE works that file has no name, so an interrupt leaves nothing behind.
//   2. The commit flushes it, gives it a temporary name if it has none, and renames it to the
//      target. The new file has the old one's owner and permissions.
//
// Only root can give a file away, so another user's file gets a copy of the finished data instead.
// A device, a pipe or an open descriptor cannot be replaced, and is written directly.
//
// The functions that give a descriptor give -1 on failure, with the cause in errno.
#include "Support/File.h"

#include "Support/Text.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

enum {
  NEW_FILE_MODE = 0666, // less the umask
  PRIVATE_MODE = 0600,
  MODE_BITS = 07777,
};

static int openAnonymous(const char *folder, mode_t mode) {
  // Without /proc such a file could not be given a name later.
  if (access("/proc/self/fd", X_OK) != 0)
    return -1;
  return open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
}

static int openBesideTarget(OutputFile *file, mode_t mode) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  Text name = {0};
  textFormat(&name, "%s/.precast-%ld-%ld", file->target.folder, (long)getpid(), now.tv_nsec);
  file->temporary = name.data;
  if (name.failed || !name.data) {
    errno = ENOMEM;
    return -1;
  }
  int descriptor = openAnonymous(file->target.folder, mode);
  file->anonymous = descriptor >= 0;
  if (!file->anonymous)
    descriptor = open(file->temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  file->blamesFolder = descriptor < 0;
  return descriptor;
}

// The mode alone would give the file's group all that its access list gives to anyone.
static bool copyAccessList(const char *path, int descriptor) {
  static const char NAME[] = "system.posix_acl_access";
  char list[XATTR_SIZE_MAX];
  ssize_t size = getxattr(path, NAME, list, sizeof list);
  // The new file may have taken one from its folder.
  if (size < 0)
    return fremovexattr(descriptor, NAME) == 0 || errno == ENODATA || errno == EOPNOTSUPP;
  return fsetxattr(descriptor, NAME, list, (size_t)size, 0) == 0;
}

static int openReplacement(OutputFile *file, const struct stat *old) {
  // A rename would replace even a file that is read-only.
  if (access(file->target.path, W_OK) != 0)
    return -1;
  int descriptor = openBesideTarget(file, PRIVATE_MODE);
  if (descriptor >= 0)
    file->isCopiedOver = fchown(descriptor, old->st_uid, old->st_gid) != 0 ||
                         !copyAccessList(file->target.path, descriptor) ||
                         fchmod(descriptor, old->st_mode & MODE_BITS) != 0;
  return descriptor;
}

// fdopen would call a descriptor that is open only for reading an invalid argument.
static int duplicateToWrite(int descriptor) {
  if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
    return dup(descriptor);
  errno = EBADF;
  return -1;
}

static int openDescriptor(OutputFile *file) {
  if (!findDestination(file->path, STDOUT_FILENO, &file->target))
    return -1;
  if (!file->target.path)
    return duplicateToWrite(file->target.descriptor);
  struct stat status;
  if (stat(file->path, &status) != 0)
    return errno == ENOENT ? openBesideTarget(file, NEW_FILE_MODE) : -1;
  if (S_ISREG(status.st_mode))
    return openReplacement(file, &status);
  return open(file->path, O_WRONLY | O_CLOEXEC);
}

// Discards the file. `cause` is a value of errno.
static bool failToWrite(OutputFile *file, int cause, Error *error) {
  const char *reason = strerror(cause ? cause : EIO);
  if (file->blamesFolder)
    errorSet(error, "cannot write %s: no file can be made in its folder, %s: %s", file->path,
             file->target.folder, reason);
  else
    errorSet(error, "cannot write %s: %s", file->path, reason);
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

// The room is taken first, so that a full disk leaves the old contents whole.
static bool copyContents(int from, int to) {
  off_t size = lseek(from, 0, SEEK_END);
  if (size > 0 && fallocate(to, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP)
    return false;
  for (off_t done = 0; done < size;)
    if (sendfile(to, from, &done, (size_t)(size - done)) <= 0)
      return false;
  return ftruncate(to, size) == 0;
}

// An interrupt waits until the copy is whole.
static bool copyOverTarget(const OutputFile *file) {
  int target = open(file->target.path, O_WRONLY | O_CLOEXEC);
  if (target < 0)
    return false;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  bool isCopied = copyContents(fileno(file->stream), target);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return close(target) == 0 && isCopied;
}

static bool putInPlace(OutputFile *file) {
  if (file->isCopiedOver)
    return copyOverTarget(file);
  if (!file->temporary)
    return closeStream(file);
  if (!giveTemporaryName(file) || !closeStream(file))
    return false;
  file->anonymous = rename(file->temporary, file->target.path) == 0;
  return file->anonymous;
}

bool outputCommit(OutputFile *file, Error *error) {
  assert(file->stream);
  // A stream remembers that a write failed, but not why.
  int earlierCause = errno;
  if (fflush(file->stream) != 0)
    return failToWrite(file, errno, error);
  if (ferror(file->stream))
    return failToWrite(file, earlierCause, error);
  if (!putInPlace(file))
    return failToWrite(file, errno, error);
  outputDiscard(file);
  return true;
}

void outputDiscard(OutputFile *file) {
  if (file->stream)
    fclose(file->stream);
  if (file->temporary && !file->anonymous)
    unlink(file->temporary);
  free(file->temporary);
  freeDestination(&file->target);
  *file = (OutputFile){0};
}
