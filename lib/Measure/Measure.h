// Runs samples through a model, and through its reference if it has one. Gives the results, the
// range of each value, how far the results are from the reference's, and where the two part. Of a
// model alone, it gives the first value that goes non-finite.
//
// This is the way into this library. Errors go to the context's diagnostics.
#ifndef PRECAST_MEASURE_MEASURE_H
#define PRECAST_MEASURE_MEASURE_H

#include "Measure/Arguments.h"
#include "Measure/Comparison.h"
#include "Measure/Drift.h"
#include "Measure/Samples.h"

// Samples are asked for in order, and only one is in memory at a time.
typedef struct SampleSource {
  size_t count; // at least one
  // Appends a tensor for each argument, or leaves its reason in the error of `compute`. Samples.h
  // says which types are best.
  bool (*load)(void *argument, size_t index, Compute *compute, TensorList *sample);
  void *argument;
} SampleSource;

typedef enum MeasureStage { STAGE_COMPILING, STAGE_RUNNING } MeasureStage;

typedef struct MeasureProgress {
  MeasureStage stage;
  bool ofReference;
  // While running. Loops can take more steps than are expected.
  size_t sample, sampleCount;
  int64_t steps, expectedSteps;
} MeasureProgress;

typedef struct ProgressListener {
  // Called as a stage begins, with no steps, and then after each step. May be null.
  void (*update)(void *argument, const MeasureProgress *progress);
  void *argument;
} ProgressListener;

typedef struct MeasureRequest {
  ProgramPair programs; // open; they are compiled if they need it, and can be measured again
  SampleSource samples;
  Tolerance tolerance;
  NamedAxis channelAxis;
  double channelLimit; // a channel past it is the worst, however few values it has
  bool keepsAllResults;
  bool alwaysMatches; // otherwise only a comparison that fails does
  ProgressListener listener;
} MeasureRequest;

// The first value to go non-finite, in the first sample that has one.
typedef struct Accident {
  Record record; // zeroed if there is none
  size_t sample;
  bool spoilsResults; // one of that sample's results is not finite
} Accident;

// It refers to values in the programs' modules, and must not outlive them.
typedef struct Measurement {
  size_t sampleCount;
  size_t resultCount; // of one sample
  TensorList results; // the model's: of the last sample, or of each in turn if all are kept
  Trace ranges;       // of the model's values, over all samples
  SeenArguments arguments;
  Accident accident; // only of a model that runs alone
  // The rest is for a comparison.
  VECTOR(Comparison) comparisons; // for each result, over all samples
  size_t worstSample;
  Trace worstModelTrace, worstReferenceTrace;
  MatchList matches; // between those two traces
} Measurement;

// A comparison past the tolerance is no error. Free the measurement whether this succeeds or not.
bool measure(const MeasureRequest *request, Measurement *measurement);
// Accepts a zeroed measurement.
void measurementFree(Measurement *measurement);

// What the model gave for the last sample.
const Tensor *lastResult(const Measurement *measurement, size_t index);
// The first of the comparisons that is past the tolerance. Null if there is none.
const Comparison *firstFailure(const Measurement *measurement, Tolerance tolerance);

#endif
