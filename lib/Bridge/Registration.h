// Passes with options, pipelines and dialects, made from C tables that live as long as the program.
#ifndef PRECAST_BRIDGE_REGISTRATION_H
#define PRECAST_BRIDGE_REGISTRATION_H

#include <mlir-c/IR.h>
#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "Support/Eviction.h"
#include "Support/Map.h"
#include "Support/Progress.h"
#include "Support/Spill.h"
#include "Support/Text.h"

// A mode is a text that may be given as a flag is, without a value. It is then "true".
typedef enum OptionKind { OPTION_FLAG, OPTION_TEXT, OPTION_MODE, OPTION_LIST } OptionKind;

typedef struct OptionSpec {
  const char *name;
  OptionKind kind;
  const char *initial; // for text; a flag starts as "true" or "false", and a list empty
  const char *help;
} OptionSpec;

// A flag or a text has one item.
typedef struct OptionValue {
  const char *const *items;
  size_t count;
} OptionValue;

// What a pass did with one op. `explain` gives the same as remarks.
typedef struct Decision {
  const char *pass;
  MlirOperation op;
  bool isChange;     // otherwise the op was left as it is
  const char *dtype; // null unless the decision is about a type
  const char *message;
} Decision;

// What a program that drives the whole job offers its passes. In any other host it is zeroed.
typedef struct Services {
  struct Deferrals *deferrals; // null if something other than Precast may read the constants
  Progress progress;
  void (*recordDecision)(const Decision *decision); // may be null; called from any thread
} Services;

// Offers them to every pass that runs in the context from now on. Call it at most once.
void bridgeOfferServices(MlirContext context, Services services);

// Lives for one run of a pass manager on one module, across its passes.
typedef struct RunState {
  Services services;
  Spill spill;
  Map madeBlobs; // from a blob's id to the address of its Buffer
  int64_t blobsNamed;
  bool warnedOfMissingWeights, warnedOfMalformedOps, warnedOfCycles, warnedOfEncodings;
  bool warnedOfSpill, warnedOfTies, warnedOfLevel, remarkedOnNorms;
} RunState;

typedef struct PassSpec PassSpec;
struct PassSpec {
  const char *name, *summary;
  const OptionSpec *const *options; // null-terminated; the values below are in the same order
  // Called with MLIR's text of the options before they are parsed, and with their values after.
  bool (*checkNames)(const PassSpec *spec, MlirStringRef options, Error *error);
  bool (*checkValues)(const PassSpec *spec, const OptionValue *values, Error *error);
  // A pass has these two.
  void (*addDialects)(MlirDialectRegistry registry);
  bool (*run)(const PassSpec *spec, const OptionValue *values, MlirOperation module,
              RunState *state);
  // A pipeline has this one, which writes its passes in MLIR's syntax, and perhaps a warning.
  void (*expand)(const PassSpec *spec, const OptionValue *values, Text *pipeline, Text *warning);
};

// Does nothing if the name is taken.
void bridgeRegisterPass(const PassSpec *spec);
// Null on failure.
MlirPass bridgeCreatePass(const PassSpec *spec, const char *options, Error *error);
// The pipeline's passes must be registered.
bool bridgeAddPipeline(const PassSpec *spec, MlirOpPassManager manager, const char *options,
                       Error *error);

// An op without side effects, regions or custom syntax.
typedef struct OpSpec OpSpec;
struct OpSpec {
  const char *name;
  // A message left for a valid op is a warning, which a context gives once for each location.
  bool (*verify)(const OpSpec *spec, MlirOperation op, Error *error);
};

typedef struct DialectSpec {
  const char *name;
  const OpSpec *(*opAt)(size_t index); // null past the last
} DialectSpec;

// Does nothing if the name is taken.
void bridgeRegisterDialect(MlirDialectRegistry registry, const DialectSpec *spec);

#ifdef __cplusplus
}
#endif

#endif
