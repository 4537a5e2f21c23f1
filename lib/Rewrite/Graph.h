// A module while one pass works on it: its ops in order, what each is, and the constants that the
// pass has made.
//
// A pass is a plain loop over `ops`. It checks first, and changes the IR only once it knows that
// all of a rewrite will succeed. A step that fails leaves its reason in the graph's error, and
// the pass hands that to `decline` (Remarks.h).
#ifndef PRECAST_REWRITE_GRAPH_H
#define PRECAST_REWRITE_GRAPH_H

#include "Dialects/Dialect.h"
#include "IR/ConstantStore.h"
#include "Numeric/Extent.h"

typedef enum Explaining { EXPLAIN_NOTHING, EXPLAIN_EACH, EXPLAIN_SUMMARY } Explaining;

// The remarks that differ only in their numbers and in the names of ops.
typedef struct RemarkGroup {
  Text example;
  MlirLocation location; // of the example
  int64_t count;
} RemarkGroup;

// See Measures.h.
typedef struct Measures {
  bool hasSpan, hasLeastMagnitude;
  Span span;
  double leastMagnitude;
} Measures;

typedef struct Graph {
  MlirContext context;
  MlirOperation module;
  Compute compute; // its error says why the last step that failed did
  ConstantStore constants;
  // As they were when the graph was opened or last refreshed; some may be erased. Those in hidden
  // regions are left out.
  OpList ops;
  Explaining explains;
  VECTOR(RemarkGroup) remarkGroups;
  bool hidesDeclines; // while a pass looks at ops that it has seen before
  bool failed;        // an error has been reported

  VECTOR(OpKind) kinds;
  Map indexOfKind; // by an op's name, and by the op itself where its row is refined
  OpList erased;
  Map heldAssertions;
  Map isShunned;       // see Shunned.h
  Map sharedTooWidely; // values, see Growth.h
  OpList lookUps;      // among `ops`, once Growth.c has needed them
  bool hasListedLookUps;
  VECTOR(Measures) measures;
  Map measuresOfConstant;
  SmallConstants smallConstants;
} Graph;

// False after reporting what is wrong with the module. Close the graph either way.
bool graphOpen(Graph *graph, MlirOperation module, StorageChoice storage, RunState *run);
// Lists the ops again.
void graphRefresh(Graph *graph);
// Counts the op's uses of resources. An op that a pass has cloned needs that.
void countBlobs(Graph *graph, MlirOperation op);
// Completes the constants that were made. False if any error was reported.
bool graphClose(Graph *graph);

static inline Error *graphError(Graph *graph) { return &graph->compute.error; }
// Sets the graph's error, and is false.
#define GRAPH_FAIL(graph, ...) FAIL(graphError(graph), __VA_ARGS__)

// A null op is unknown.
OpKind kindOf(Graph *graph, MlirOperation op);
// For a pass that has changed an op so that it refines to another row.
void forgetKind(Graph *graph, MlirOperation op);
static inline const OpInfo *infoOf(Graph *graph, MlirOperation op) {
  return kindOf(graph, op).info;
}
static inline const Dialect *dialectOf(Graph *graph, MlirOperation op) {
  return kindOf(graph, op).dialect;
}
static inline Role roleOf(Graph *graph, MlirOperation op) { return infoOf(graph, op)->role; }

// Whether the op is the elementwise one with this operator.
static inline bool isOperator(Graph *graph, MlirOperation op, Operator which) {
  const OpInfo *info = infoOf(graph, op);
  return info->role == ROLE_ELEMENTWISE && info->op == which;
}

// Whether the op is of StableHLO, or of linalg and its like, where a broadcast is an op or a map.
static inline bool repeatsExplicitly(Graph *graph, MlirOperation op) {
  OpKind kind = kindOf(graph, op);
  return kind.dialect->broadcasting == BROADCAST_EXPLICIT || kind.info->body.isStructured;
}

// Whether the op has regions that a pass must reckon with.
static inline bool hasOpenRegions(Graph *graph, MlirOperation op) {
  return mlirOperationGetNumRegions(op) > 0 && !infoOf(graph, op)->hidesRegions;
}

// True, with the reason in the graph's error, if the op is unknown only because it is malformed.
bool isMalformed(Graph *graph, MlirOperation op);

static inline bool isErased(MlirOperation op) { return !mlirOperationGetBlock(op).ptr; }
// Whether a loop over the ops should still look at this one.
static inline bool isLive(const Graph *graph, MlirOperation op) {
  return !graph->failed && !isErased(op);
}

#endif
