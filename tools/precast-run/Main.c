// precast-run: runs a model, compares it with another, or records its ranges.
//
// lib/Execute and lib/Measure do the work. This folder reads the command line and the files, and
// shows what they found; Session.c has the steps in order.
#include "CommandLine.h"
#include "Session.h"

#include "common/ToolContext.h"
#include "common/Words.h"
#include "precast/Precast.h"

#include <mlir-c/RegisterEverything.h>
#include <stdio.h>

static bool run(const RunOptions *options) {
  mlirRegisterAllPasses();
  precastRegisterPasses();
  MlirContext context = createToolContext();
  bool ok = runSession(context, options);
  mlirContextDestroy(context);
  return ok;
}

int main(int argc, char **argv) {
  Command command;
  Error error;
  bool ok = parseCommand(argc, argv, &command, &error);
  if (!ok)
    refuseCommand("precast-run", &error);
  else if (command.answer)
    fputs(command.answer, stdout);
  else
    ok = run(&command.options);
  commandFree(&command);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
