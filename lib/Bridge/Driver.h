// MLIR's own parser and mlir-opt driver, on files that the caller reads and writes.
#ifndef PRECAST_BRIDGE_DRIVER_H
#define PRECAST_BRIDGE_DRIVER_H

#include "Bridge/Bridge.h"
#include "Bridge/Registration.h"

#include <mlir-c/IR.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

// Unlike the C API's parser, this names the file in locations. It copies what it keeps.
// Null on failure, which has gone to the context's diagnostic handlers.
MlirModule bridgeParseModule(MlirContext context, const char *path, MlirStringRef source);

// The last version of bytecode without native properties. Each MLIR encodes those in its own way,
// so this is the version that a compiler on another MLIR can read.
enum { PORTABLE_BYTECODE_VERSION = 4 };

// Prepares a module for that version, which would drop the properties of an unregistered op: they
// become its attributes. False after reporting an op whose properties have no names.
bool bridgeSpillProperties(MlirOperation module);

// Where a run's output goes.
typedef struct Sink {
  // Comes before the bytes, if their number is known. The pool lasts until the last of them.
  void (*begin)(void *argument, ThreadPool pool, size_t total);
  // In bytecode, gets each blob in one piece, which nobody has read.
  MlirStringCallback take;
  void *argument;
} Sink;

// What the parser may read in place of the source: the same bytes, but for those of its blobs.
typedef struct StandIn {
  const char *data; // null if there is none
  // Puts the source's own bytes at those addresses. It reports its failure.
  bool (*complete)(void *argument);
  void *argument;
} StandIn;

// Follows a run that has none of mlir-opt's testing flags. Both may be null.
typedef struct Onlooker {
  void (*seeContext)(MlirContext context); // before the parser
  void (*seeModule)(MlirOperation module); // before the passes, and after them
} Onlooker;

typedef struct OptDriver {
  MlirDialectRegistry registry;
  struct Arguments *arguments;
  char *inputPath, *outputPath;
  bool onlyLists;          // of dialects or passes, for which no input is read
  bool prefersBytecode;    // set by the caller: portable bytecode, unless a flag names a form
  bool allowsUnregistered; // set by the caller, to do so without the flag
  Services services;       // set by the caller; the passes get those that the flags leave room for
  StandIn standIn;         // set by the caller
  Onlooker onlooker;       // set by the caller
  bool hasParsed;          // the run came as far as the passes
} OptDriver;

// Registers all of MLIR, and parses mlir-opt's command line. May exit, as for --help.
void bridgeStartOpt(OptDriver *driver, int argc, char **argv, const char *title);
void bridgeEndOpt(OptDriver *driver);
// Runs the passes that the command line named. `source` must stay mapped until this returns.
bool bridgeRunOpt(OptDriver *driver, MlirStringRef source, Sink output);

#ifdef __cplusplus
}
#endif

#endif
