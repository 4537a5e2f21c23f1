// Finds the smallest form of a model within an error budget, or the best within a size.
//
// This is the way into this library. Errors go to the context's diagnostics.
#ifndef PRECAST_SEARCH_TUNE_H
#define PRECAST_SEARCH_TUNE_H

#include "Measure/Measure.h"
#include "Transforms/Plan/Plan.h"

typedef enum BudgetKind { BUDGET_ERROR, BUDGET_DIVERGENCE, BUDGET_BYTES } BudgetKind;

typedef struct TuneListener {
  // May be null. A null stage means that a diagnostic may follow.
  void (*update)(void *argument, const char *stage, size_t done, size_t total);
  void *argument;
} TuneListener;

typedef struct TuneRequest {
  Program *model; // open
  SampleSource samples;
  BudgetKind kind;
  double budget;
  DType type; // in which layers compute where that is safe; DTYPE_NONE lets the search choose
  int64_t group;
  TuneListener listener;
} TuneRequest;

// How far a variant's results are from the model's, over some samples.
typedef struct Score {
  double error;      // the largest, over the largest magnitude of its result
  double divergence; // the mean KL divergence, if the results count as logits
  double sameTop;    // then also the share of rows with the same top class
  double harm;       // what adds up over layers: the divergence, or else the relative squared error
} Score;

// A variant that was measured on the samples that were kept aside.
typedef struct Trial {
  int64_t bytes; // as bytecode
  Score score;
} Trial;

// Of one entry of the plan.
typedef struct LayerFacts {
  int64_t values; // in its weight; zero if it has none that could be compressed
  double harm;    // at 4 bits, as far as the probes show
} LayerFacts;

typedef struct Tuning {
  MlirModule module;
  Plan plan;
  LayerFacts *facts;               // one for each of the plan's layers
  bool hasLogits, hasOtherResults; // the second are floats that no divergence covers
  size_t checkedSamples;           // zero if none could be kept aside
  bool isScoredOnAll;              // so a score is the worse of theirs and the other samples'
  int64_t originalBytes;
  VECTOR(Trial) trials;
  Trial chosen;
  bool meetsBudget; // else the module is the nearest that was found
} Tuning;

// Free the tuning whether this succeeds or not.
bool tune(const TuneRequest *request, Tuning *tuning);
void tuningFree(Tuning *tuning);

#endif
