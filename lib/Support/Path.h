// Where a path leads.
#ifndef PRECAST_SUPPORT_PATH_H
#define PRECAST_SUPPORT_PATH_H

#include "Support/Error.h"

#include <stdbool.h>
#include <stddef.h>

enum { NO_DESCRIPTOR = -1 };

// Either a descriptor of this process, as /dev/stdout and /dev/fd/3 are, or a name in a folder.
typedef struct Destination {
  int descriptor;
  char *folder; // absolute, and free of links
  char *path;   // in that folder. It is no link, and need not exist
} Destination;

// Follows links, dangling ones too. "-" is the `standard` descriptor. False with the cause in
// errno.
bool findDestination(const char *path, int standard, Destination *destination);
void freeDestination(Destination *destination);

// The first path whose output would replace, or be mixed with, that of an earlier one. Else null.
const char *findRepeatedOutput(const char *const *paths, size_t count);
// Whether reading the path again would give its contents again.
bool canBeReadAgain(const char *path);
// Whether they lead to one inode. Either may be null. Devices and pipes do not count, since writing
// replaces nothing there.
bool isSameFile(const char *first, const char *second);
// Fails for an output that names a closed descriptor, which could later be that of a file that the
// program opens for itself. The path may be null.
bool checkDescriptor(const char *path, Error *error);

#endif
