// A module while one pass works on it: its ops by role, its constants, and what the pass has to
// say.
#ifndef PRECAST_DIALECTS_GRAPH_H
#define PRECAST_DIALECTS_GRAPH_H

#include "Dialects/Dialect.h"
#include "IR/ConstantStore.h"

// MLIR walks and prints regions recursively.
enum { MAX_REGION_DEPTH = 100 };

// Marks an op that must keep its types, and so must not be folded into one that may lose them.
#define KEEP_ATTR "precast.keep"
// Marks the cast behind which a weight is stored narrow.
#define COMPRESSED_ATTR "precast.compressed"
// array<f64: low, high> on an argument, or on an op for its first result.
#define RANGE_ATTR "precast.range"

struct Graph {
  MlirContext context;
  MlirOperation module;
  Compute compute; // its error says why the last step that failed did
  ConstantStore constants;
  OpList ops; // as they were when the graph was opened or last refreshed; some may be erased
  bool explains;
  bool hidesDeclines; // while a pass looks at ops that it has seen before
  bool failed;        // an error has been reported

  Map kindOfName;
  VECTOR(OpKind) kinds;
  OpList erased, smallConstants;
};

// False after reporting what is wrong with the module. Close the graph either way.
bool graphOpen(Graph *graph, MlirOperation module, StorageChoice storage, RunState *run);
// Lists the ops again.
void graphRefresh(Graph *graph);
// Completes the constants that were made. False if any error was reported.
bool graphClose(Graph *graph);

// A null op is unknown.
OpKind kindOf(Graph *graph, MlirOperation op);
static inline Role roleOf(Graph *graph, MlirOperation op) { return kindOf(graph, op).info->role; }
static inline bool isOperator(Graph *graph, MlirOperation op, Operator which) {
  const OpInfo *info = kindOf(graph, op).info;
  return info->role == ROLE_ELEMENTWISE && info->op == which;
}

// Whether the op, or one that holds it, is marked precast.keep.
bool isMarkedKeep(MlirOperation op);

// The value of a constant op, if the op is well formed. Null also while the value is pending.
MlirAttribute constantAttrOf(Graph *graph, MlirOperation op);
// True for elided constants too.
bool isConstant(Graph *graph, MlirValue value);
// Raises `*storage`, which may be null, to the constant's own.
bool readConstant(Graph *graph, MlirValue value, Tensor *tensor, Storage *storage);
// For a constant of at most MAX_RANK integers.
bool readConstantList(Graph *graph, MlirValue value, Shape *list);
// Whether the value is a constant that is all `expected`.
bool isConstantOf(Graph *graph, MlirValue value, double expected);
// What the module would shrink by if this constant were erased.
int64_t bytesFreedWith(Graph *graph, MlirValue constant);

static inline bool isErased(MlirOperation op) { return !mlirOperationGetBlock(op).ptr; }
// Erases a pure op if nothing uses it, and then whatever only it used. The handles stay valid for
// isErased until the graph closes. Accepts null.
void eraseIfDead(Graph *graph, MlirOperation op);
// Moves the uses of the op's first result to `value`, and erases the op if that leaves it dead.
void replaceOp(Graph *graph, MlirOperation op, MlirValue value);
// Sets an operand, and erases what that leaves dead.
void replaceOperand(Graph *graph, MlirOperation op, int index, MlirValue value);

// A remark on the op, if the user asked for them.
PRINTF_LIKE(3) void explain(Graph *graph, MlirOperation op, const char *format, ...);
// Says why `op` is left as it is, from the graph's error; a fatal one fails the pass. Always false.
bool decline(Graph *graph, MlirOperation op);
// Declines for want of weights' values, and warns of that once in a run.
bool declineForMissingWeights(Graph *graph, MlirOperation op);
// Reports the graph's error, once, and fails the pass. Always false.
bool reportError(Graph *graph, MlirOperation op);
// Passes on the success of an allocation, and reports a failure.
bool allocated(Graph *graph, bool success);

#define GRAPH_FAIL(graph, ...) FAIL(&(graph)->compute.error, __VA_ARGS__)

#endif
