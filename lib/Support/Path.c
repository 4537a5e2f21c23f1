// Links are followed one at a time. realpath would fail at a dangling one, and would go through a
// descriptor's link to the file behind it, which loses the descriptor's offset and append mode.
#include "Support/Path.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; // as in Linux

static bool joinPath(const char *folder, const char *name, char joined[PATH_MAX]) {
  const char *separator = strcmp(folder, "/") == 0 ? "" : "/";
  int length = *name == '/' ? snprintf(joined, PATH_MAX, "%s", name)
                            : snprintf(joined, PATH_MAX, "%s%s%s", folder, separator, name);
  if (length >= PATH_MAX)
    errno = ENAMETOOLONG;
  return length < PATH_MAX;
}

// Takes the links out of all but the last part of the path.
static bool resolveFolder(char path[PATH_MAX], char folder[PATH_MAX]) {
  char forFolder[PATH_MAX];
  char forName[PATH_MAX];
  memcpy(forFolder, path, strlen(path) + 1);
  memcpy(forName, path, strlen(path) + 1);
  return realpath(dirname(forFolder), folder) && joinPath(folder, basename(forName), path);
}

static bool isFolder(const char *resolved, const char *other) {
  char otherResolved[PATH_MAX];
  return realpath(other, otherResolved) && strcmp(resolved, otherResolved) == 0;
}

static int descriptorAt(const char *folder, const char *path) {
  if (!isFolder(folder, "/proc/self/fd") && !isFolder(folder, "/proc/thread-self/fd"))
    return NO_DESCRIPTOR;
  char *end;
  long number = strtol(path + strlen(folder) + 1, &end, 10);
  return *end == '\0' && number >= 0 && number <= INT_MAX ? (int)number : NO_DESCRIPTOR;
}

static bool settleAt(const char *folder, const char *path, Destination *destination) {
  destination->folder = strdup(folder);
  destination->path = strdup(path);
  if (destination->folder && destination->path)
    return true;
  freeDestination(destination);
  return false;
}

bool findDestination(const char *path, int standard, Destination *destination) {
  *destination = (Destination){.descriptor = strcmp(path, "-") == 0 ? standard : NO_DESCRIPTOR};
  if (destination->descriptor != NO_DESCRIPTOR)
    return true;
  // basename would drop a last slash, and so make a file of what was meant as a folder.
  if (!*path || path[strlen(path) - 1] == '/') {
    errno = *path ? EISDIR : ENOENT;
    return false;
  }
  char current[PATH_MAX];
  char folder[PATH_MAX];
  bool isValid = joinPath(".", path, current);
  for (int links = 0; isValid && resolveFolder(current, folder); ++links) {
    destination->descriptor = descriptorAt(folder, current);
    if (destination->descriptor != NO_DESCRIPTOR)
      return true;
    char target[PATH_MAX] = {0};
    if (readlink(current, target, sizeof target - 1) < 0)
      return settleAt(folder, current, destination);
    errno = ELOOP;
    isValid = links < MOST_LINKS && joinPath(folder, target, current);
  }
  return false;
}

void freeDestination(Destination *destination) {
  free(destination->folder);
  free(destination->path);
  *destination = (Destination){.descriptor = NO_DESCRIPTOR};
}

// A file that does not exist yet goes by its folder and its name.
typedef struct Identity {
  struct stat status;
  char name[NAME_MAX + 1];
  bool isKnown, isDescriptor;
} Identity;

// A path that leads nowhere has none, and fails when it is opened.
static Identity identify(const char *path, int standard) {
  Identity identity = {0};
  Destination found;
  if (!findDestination(path, standard, &found))
    return identity;
  identity.isDescriptor = !found.path;
  identity.isKnown = (found.path ? stat(found.path, &identity.status)
                                 : fstat(found.descriptor, &identity.status)) == 0;
  if (!identity.isKnown && found.path) {
    snprintf(identity.name, sizeof identity.name, "%s", basename(found.path));
    identity.isKnown = stat(found.folder, &identity.status) == 0;
  }
  freeDestination(&found);
  return identity;
}

// A terminal or /dev/null takes any number of outputs.
static bool isSameOutput(const Identity *a, const Identity *b) {
  return a->isKnown && b->isKnown && !S_ISCHR(a->status.st_mode) &&
         a->status.st_dev == b->status.st_dev && a->status.st_ino == b->status.st_ino &&
         strcmp(a->name, b->name) == 0;
}

const char *findRepeatedOutput(const char *const *paths, size_t count) {
  Identity *identities = calloc(count + 1, sizeof *identities);
  const char *repeated = NULL;
  for (size_t i = 0; identities && !repeated && i < count; ++i) {
    identities[i] = identify(paths[i], STDOUT_FILENO);
    for (size_t earlier = 0; earlier < i; ++earlier)
      if (isSameOutput(&identities[earlier], &identities[i]))
        repeated = paths[i];
  }
  free(identities);
  return repeated;
}

bool canBeReadAgain(const char *path) {
  Identity identity = identify(path, STDIN_FILENO);
  return identity.isKnown && !identity.isDescriptor && S_ISREG(identity.status.st_mode);
}

bool isSameFile(const char *first, const char *second) {
  struct stat a;
  struct stat b;
  if (!first || stat(first, &a) != 0)
    return false;
  if (!second || stat(second, &b) != 0)
    return false;
  return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool checkDescriptor(const char *path, Error *error) {
  Destination destination;
  if (!path || !findDestination(path, STDOUT_FILENO, &destination))
    return true;
  int descriptor = destination.descriptor;
  freeDestination(&destination);
  if (descriptor != NO_DESCRIPTOR && fcntl(descriptor, F_GETFD) < 0)
    return FAIL(error, "cannot write %s: descriptor %d is not open", path, descriptor);
  return true;
}
