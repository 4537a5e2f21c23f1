// The command line of precast-run. docs/running.md describes the options.
#ifndef PRECAST_RUN_COMMANDLINE_H
#define PRECAST_RUN_COMMANDLINE_H

#include "Measure/Comparison.h"
#include "Support/Vector.h"
#include "common/Inputs.h"

// The strings belong to argv. Each but the model's path is null if it was not given.
typedef struct RunOptions {
  const char *modelPath, *referencePath;
  const char *function;
  const char *rangesPath, *reportPath;
  PathList inputs, outputs;
  uint64_t seed;
  Tolerance tolerance;
  NamedAxis channelAxis;
} RunOptions;

typedef struct Command {
  RunOptions options;
  const char *answer; // to print instead of running, such as the help
} Command;

// Free the command whether this succeeds or not.
bool parseCommand(int argc, char **argv, Command *command, Error *error);
void commandFree(Command *command);

#endif
