// Hands a failure's cause to the host.
#ifndef PRECAST_API_OUTCOME_H
#define PRECAST_API_OUTCOME_H

#include "Support/Error.h"

#include <mlir-c/Support.h>

static inline MlirLogicalResult outcome(bool success, const Error *error,
                                        MlirStringCallback onError, void *userData) {
  if (!success && onError)
    onError(mlirStringRefCreateFromCString(error->message), userData);
  return success ? mlirLogicalResultSuccess() : mlirLogicalResultFailure();
}

#endif
