// The passes. Each reports what goes wrong on the graph.
#ifndef PRECAST_TRANSFORMS_PASSES_H
#define PRECAST_TRANSFORMS_PASSES_H

#include "Rewrite/Graph.h"
#include "Transforms/Options.h"

// Null past the last.
const PassSpec *passAt(size_t index);
extern const PassSpec OPTIMIZE_PIPELINE;

void simplifyInference(Graph *graph, const Options *options);
void foldConstants(Graph *graph, const Options *options);
void foldBatchNorm(Graph *graph, const Options *options);
void foldTransposes(Graph *graph, const Options *options);
void rescale(Graph *graph, const Options *options);
void convertPrecision(Graph *graph, const Options *options);
void mixPrecision(Graph *graph, const Options *options);
void compressWeights(Graph *graph, const Options *options);
void lowerRelayToTosa(Graph *graph, const Options *options);
void printSummary(Graph *graph, const Options *options);

typedef void Transform(Graph *graph, const Options *options);

// Opens a graph for the transform. These three are false after a diagnostic.
bool runOnGraph(MlirOperation module, RunState *run, const Options *options, const char *name,
                Transform *transform);
// The two halves of precast-optimize. The second goes to the options' target.
bool runFoldingStages(MlirOperation module, RunState *run, const Options *options);
bool runNarrowingStages(MlirOperation module, RunState *run, const Options *options);
// Those of precast-apply-plan, where none is given.
Options defaultOptions(void);

// Expands one norm or dropout; other ops are left alone. False if it declines.
bool simplifyOp(Graph *graph, const Options *options, MlirOperation op);

#endif
