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

// MLIR walks and prints regions recursively.
enum { MAX_REGION_DEPTH = 100 };

typedef struct Graph {
  MlirContext context;
  MlirOperation module;
  Compute compute; // its error says why the last step that failed did
  ConstantStore constants;
  OpList ops; // as they were when the graph was opened or last refreshed; some may be erased
  bool explains;
  bool hidesDeclines; // while a pass looks at ops that it has seen before
  bool failed;        // an error has been reported

  VECTOR(OpKind) kinds;
  Map indexOfKind; // by an op's name, and by the op itself where its row is refined
  OpList erased;
  SmallConstants smallConstants;
} Graph;

// False after reporting what is wrong with the module. Close the graph either way.
bool graphOpen(Graph *graph, MlirOperation module, StorageChoice storage, RunState *run);
// Lists the ops again.
void graphRefresh(Graph *graph);
// Completes the constants that were made. False if any error was reported.
bool graphClose(Graph *graph);

static inline Error *graphError(Graph *graph) { return &graph->compute.error; }
// Sets the graph's error, and is false.
#define GRAPH_FAIL(graph, ...) FAIL(graphError(graph), __VA_ARGS__)

// A null op is unknown.
OpKind kindOf(Graph *graph, MlirOperation op);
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

static inline bool isErased(MlirOperation op) { return !mlirOperationGetBlock(op).ptr; }
// Whether a loop over the ops should still look at this one.
static inline bool isLive(const Graph *graph, MlirOperation op) {
  return !graph->failed && !isErased(op);
}

#endif
