// Links are followed one at a time. realpath would fail at a dangling one, and would go through a
// descriptor's link to the file behind it, which loses the descriptor's offset and append mode.
#include "Support/Path.h"

#include <errno.h>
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

static int descriptorAt(const char *folder, const char *path) {
  char own[PATH_MAX];
  if (!realpath("/proc/self/fd", own) || strcmp(folder, own) != 0)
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

static bool readStatus(const Destination *destination, struct stat *status) {
  return destination->path ? stat(destination->path, status) == 0
                           : fstat(destination->descriptor, status) == 0;
}

// A terminal or /dev/null takes any number of outputs.
static bool isSameDestination(const Destination *a, const Destination *b) {
  struct stat first;
  struct stat second;
  if (readStatus(a, &first) && readStatus(b, &second))
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino &&
           !S_ISCHR(first.st_mode);
  return a->path && b->path && strcmp(a->path, b->path) == 0;
}

bool isSameOutput(const char *path, const char *otherPath) {
  Destination a = {0};
  Destination b = {0};
  bool isSame = findDestination(path, STDOUT_FILENO, &a) &&
                findDestination(otherPath, STDOUT_FILENO, &b) && isSameDestination(&a, &b);
  freeDestination(&a);
  freeDestination(&b);
  return isSame;
}
