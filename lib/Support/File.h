// Whole files in, and files out that appear complete or not at all. "-" is the standard stream.
#ifndef PRECAST_SUPPORT_FILE_H
#define PRECAST_SUPPORT_FILE_H

#include "Support/Buffer.h"

#include <stdio.h>

// Maps a regular file and reads anything else. Null on failure; the error names the path.
Buffer *fileRead(const char *path, Error *error);

typedef struct OutputFile {
  FILE *stream;
  const char *path;
  char *target;    // the file to replace; null for a device or a pipe, which are written directly
  char *temporary; // the name that the data has beside the target, before the rename
  bool anonymous;  // the data does not have that name yet
} OutputFile;

// `path` must outlive the file. After a success, call exactly one of commit and discard.
bool outputOpen(OutputFile *file, const char *path, Error *error);
// Reports any failed write to `stream`, and otherwise replaces the file at the path in one step.
bool outputCommit(OutputFile *file, Error *error);
void outputDiscard(OutputFile *file);

#endif
