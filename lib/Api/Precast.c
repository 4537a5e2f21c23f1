// The public functions that hand Precast's tables of passes and its dialect to a host, through
// lib/Bridge.
#include "precast/Precast.h"

#include "Api/Outcome.h"
#include "Dialects/Relay/RelayOps.h"
#include "Transforms/Passes.h"

#include <pthread.h>
#include <string.h>

static void registerPasses(void) {
  for (size_t i = 0; passAt(i); ++i)
    bridgeRegisterPass(passAt(i));
  bridgeRegisterPass(&OPTIMIZE_PIPELINE);
}

void precastRegisterPasses(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, registerPasses);
}

void precastRegisterDialects(MlirDialectRegistry registry) {
  bridgeRegisterDialect(registry, &RELAY_SPEC);
}

static const PassSpec *findPass(const char *name, Error *error) {
  for (size_t i = 0; passAt(i); ++i)
    if (strcmp(passAt(i)->name, name) == 0)
      return passAt(i);
  if (strcmp(name, OPTIMIZE_PIPELINE.name) == 0) {
    errorSet(error, "%s is a pipeline; add it with precastAddPipeline", name);
    return NULL;
  }
  Text names = {0};
  for (size_t i = 0; passAt(i); ++i)
    textAppendItem(&names, passAt(i)->name);
  errorSet(error, "unknown pass '%s'; the passes are %s", name, textString(&names));
  textFree(&names);
  return NULL;
}

MlirPass precastCreatePass(const char *name, const char *options, MlirStringCallback onError,
                           void *userData) {
  Error error;
  const PassSpec *spec = findPass(name ? name : "", &error);
  MlirPass pass = spec ? bridgeCreatePass(spec, options ? options : "", &error) : (MlirPass){NULL};
  outcome(pass.ptr != NULL, &error, onError, userData);
  return pass;
}

MlirLogicalResult precastAddPipeline(MlirOpPassManager manager, const char *options,
                                     MlirStringCallback onError, void *userData) {
  precastRegisterPasses();
  Error error;
  bool success = bridgeAddPipeline(&OPTIMIZE_PIPELINE, manager, options ? options : "", &error);
  return outcome(success, &error, onError, userData);
}
