// What a pass says: why it changed an op or left it, and the error that fails it.
#ifndef PRECAST_REWRITE_REMARKS_H
#define PRECAST_REWRITE_REMARKS_H

#include "Rewrite/Graph.h"

// Whether anybody hears decisions: as remarks, or through the run's services.
bool isExplaining(const Graph *graph);
// Each says what the pass does with the op, before that is erased: it changes it, gives it a type,
// or leaves it, in the type if that is known.
PRINTF_LIKE(3) void explain(Graph *graph, MlirOperation op, const char *format, ...);
PRINTF_LIKE(4)
void explainRetyped(Graph *graph, MlirOperation op, DType dtype, const char *format, ...);
PRINTF_LIKE(4)
void explainLeft(Graph *graph, MlirOperation op, DType dtype, const char *format, ...);
// For graphClose: under explain=summary, one remark for each group, the largest first.
void emitRemarkGroups(Graph *graph);
// Whether two messages differ only in their numbers and in the names of ops.
bool haveSameWords(const char *a, const char *b);
// The message without those, so that two with the same words have the same gist.
void appendGist(Text *text, const char *message);
// Why an op that has no ports keeps its types. It may be the graph's error.
const char *whyUnknown(Graph *graph, MlirOperation op);
// Says why `op` is left as it is, from the graph's error. A fatal one fails the pass instead.
void decline(Graph *graph, MlirOperation op);
// Declines for want of weights' values, and warns of that once in a run.
void declineForMissingWeights(Graph *graph, MlirOperation op);

// Both fail the pass. Only its first error is shown, since the others may follow from that.
void reportError(Graph *graph, MlirOperation op);
PRINTF_LIKE(3) void failPass(Graph *graph, MlirOperation op, const char *format, ...);

// Takes the outcome of an allocation and returns it, after failing the pass if memory ran out.
static inline bool checkMemory(Graph *graph, bool allocated) {
  if (!allocated) {
    outOfMemory(graphError(graph));
    reportError(graph, graph->module);
  }
  return allocated;
}

#endif
