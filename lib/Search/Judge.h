// Runs variants of a model, and scores them against the model's own results.
#ifndef PRECAST_SEARCH_JUDGE_H
#define PRECAST_SEARCH_JUDGE_H

#include "Search/Tune.h"

typedef VECTOR(size_t) SampleList;

typedef struct Judge {
  const TuneRequest *request;
  Compute compute;
  bool hasLogits;
  bool hasOtherResults; // floats that cannot count as logits
  // The samples that tuning may use, a few of those, and the ones that it never sees.
  SampleList tuning, probing, aside;
  TensorList *references; // for each sample, once it has been needed
} Judge;

// False after a diagnostic. Close the judge either way.
bool judgeOpen(Judge *judge, const TuneRequest *request);
void judgeClose(Judge *judge);

void tellProgress(const TuneRequest *request, const char *stage, size_t done, size_t total);
// Both are false. The first reports the error of the judge's `compute`.
bool reportFailure(Judge *judge);
bool reportOutOfMemory(Judge *judge);

// Opens and compiles the function of a variant that is the model's entry. Close it either way.
bool openVariant(Judge *judge, MlirModule variant, Program *program);
bool runSample(Judge *judge, Program *program, size_t sample, Watcher watcher, TensorList *results);
// Progress is shown under `stage`, unless that is null.
bool scoreVariant(Judge *judge, MlirModule variant, const SampleList *samples, const char *stage,
                  Score *score);

#endif
