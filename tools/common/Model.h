// A model's file, loaded, with the function to run.
#ifndef PRECAST_COMMON_MODEL_H
#define PRECAST_COMMON_MODEL_H

#include "Execute/Program.h"

typedef struct Model {
  MlirModule module;
  Program program;
} Model;

// `function` is what --function gave, or null. False after a diagnostic; close the model even then.
bool modelOpen(Model *model, MlirContext context, KernelCache *kernels, const char *path,
               const char *function);
// Accepts a zeroed model.
void modelClose(Model *model);

#endif
