// The command line of precast-tune. docs/tuning.md describes the options.
#ifndef PRECAST_TUNE_COMMANDLINE_H
#define PRECAST_TUNE_COMMANDLINE_H

#include "Search/Tune.h"
#include "common/Inputs.h"

// The strings belong to argv, and are null if they were not given.
typedef struct TuneCommand {
  const char *answer; // to print instead of running, such as the help
  const char *modelPath, *function;
  const char *outputPath, *planPath, *reportPath;
  const char *budgetOption; // its name
  PathList inputs;
  TuneRequest request; // without its model, its samples and its listener
} TuneCommand;

// Free its inputs whether this succeeds or not.
bool parseTuneCommand(int argc, char **argv, TuneCommand *command, Error *error);

#endif
