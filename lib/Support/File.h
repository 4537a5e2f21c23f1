// Whole files in, and files out that appear complete or not at all. "-" is the standard stream.
#ifndef PRECAST_SUPPORT_FILE_H
#define PRECAST_SUPPORT_FILE_H

#include "Support/Buffer.h"
#include "Support/Path.h"

#include <stdio.h>

// Maps a regular file and reads anything else, an open descriptor from its offset on. Null on
// failure; the error names the path.
Buffer *fileRead(const char *path, Error *error);

typedef struct OutputFile {
  FILE *stream;
  const char *path;
  Destination target;
  char *temporary;   // the data's name beside the target; null if the target is written directly
  bool anonymous;    // the data does not have that name yet, or any more
  bool isCopiedOver; // a new file could not be given the target's owner or permissions
  bool blamesFolder; // for the failure to open it
} OutputFile;

// `path` must outlive the file. After a success, call exactly one of commit and discard.
bool outputOpen(OutputFile *file, const char *path, Error *error);
// Reports any failed write to `stream`, and otherwise replaces the file at the path in one step.
bool outputCommit(OutputFile *file, Error *error);
void outputDiscard(OutputFile *file);

#endif
