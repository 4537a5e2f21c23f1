// What would be stored in the end is each value that a fold can compute, and that an op which
// cannot fold then reads:
//
//   %w = const, 1 MB                           goes
//   %a = mul(%w, const 2)                      goes
//   %b = negate(%a)                            stays     1 MB
//   %c = mul(%w, const 3)                      stays     1 MB
//   return %b, %c                                        so the folds add 1 MB
#include "Rewrite/Growth.h"

#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Evaluate.h"
#include "Rewrite/Layers.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Views.h"

#include <inttypes.h>

// The op that a fold removes takes about as much.
enum { NEGLIGIBLE_BYTES = 256 };

// This also spares the count for all but a few folds.
static bool cannotAddUp(const Graph *graph, int64_t bytes, int64_t maxGrowth) {
  return bytes <= NEGLIGIBLE_BYTES || (double)bytes * (double)graph->ops.count <= (double)maxGrowth;
}

static bool refuse(Graph *graph, int64_t maxGrowth) {
  return GRAPH_FAIL(graph,
                    "the copies of its shared constant would together pass max-growth, %" PRId64,
                    maxGrowth);
}

// How many constant ops name the value's data.
static int64_t countNames(Graph *graph, MlirValue value) {
  MlirAttribute attr = constantAttrOf(graph, definingOp(value));
  return attr.ptr ? storeCountUses(&graph->constants, attr) : 1;
}

bool checkCopies(Graph *graph, MlirValue shared, int64_t bytes, int64_t maxGrowth) {
  if (cannotAddUp(graph, bytes, maxGrowth))
    return true;
  // The last user takes the original's place.
  int64_t copies = countNames(graph, shared) - 2;
  FOR_EACH_USE (use, shared)
    if (++copies > maxGrowth / bytes)
      return refuse(graph, maxGrowth);
  return true;
}

typedef struct Descent {
  Graph *graph;
  int64_t maxGrowth;
  ValueList values;
  Map isListed;
  double bytes; // that would be stored, less those of other constants that would go
} Descent;

static double bytesOf(MlirValue value) {
  DType dtype = carrierDTypeOf(mlirValueGetType(value));
  return dtype && valueCount(value) > 0 ? (double)valueCount(value) * (double)dtypeSize(dtype) : 0;
}

// Whether the op is foreseen to fold. If so, `freed` has the bytes of the constants that go with
// it.
static bool wouldFold(const Descent *descent, MlirOperation op, double *freed) {
  Graph *graph = descent->graph;
  if (resultCount(op) != 1 || valueCount(resultOf(op)) < 0 || repeatsOperand(graph, op))
    return false;
  int inputs = isStructured(graph, op) ? inputCountOf(op) : dataOperandCount(graph, op);
  *freed = 0;
  for (int i = 0; i < inputs; ++i) {
    MlirValue input = operandOf(op, i);
    if (mapGet(&descent->isListed, input.ptr, false))
      continue;
    if (!isConstantExpression(graph, input))
      return false;
    *freed += onlyUse(input).ptr && !isSplatConstant(graph, input) ? bytesOf(input) : 0;
  }
  return inputs > 0 && bytesOf(resultOf(op)) - *freed <= (double)descent->maxGrowth;
}

static void listValue(Descent *descent, MlirValue value) {
  checkMemory(descent->graph,
              VECTOR_PUSH(&descent->values, value) && mapSet(&descent->isListed, value.ptr, true));
}

static void visitUsers(Descent *descent, MlirValue value) {
  bool stays = false;
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    double freed;
    if (resultCount(user) == 1 && mapGet(&descent->isListed, resultOf(user).ptr, false))
      continue;
    if (wouldFold(descent, user, &freed)) {
      descent->bytes -= freed;
      listValue(descent, resultOf(user));
    } else {
      stays = true;
    }
  }
  descent->bytes += stays ? bytesOf(value) : 0;
}

// What the value's elements come from, before any moves: a blob, or else an op's result.
static const void *dataBehind(Graph *graph, MlirValue value) {
  MlirOperation op = definingOp(value);
  // In a graph region, moves may form a cycle.
  enum { MOST_MOVES = 16 };
  for (int i = 0; i < MOST_MOVES && op.ptr && keepsElementOrder(infoOf(graph, op)); ++i) {
    value = operandOf(op, 0);
    op = definingOp(value);
  }
  const void *blob = blobOfConstant(graph, op);
  return blob ? blob : value.ptr;
}

static const OpList *listLookUps(Graph *graph) {
  for (size_t i = 0; !graph->hasListedLookUps && i < graph->ops.count; ++i)
    if (!isErased(graph->ops.items[i]) && isLookUp(graph, graph->ops.items[i]))
      checkMemory(graph, VECTOR_PUSH(&graph->lookUps, graph->ops.items[i]));
  graph->hasListedLookUps = true;
  return &graph->lookUps;
}

// As where a language model's last layer has its table of tokens for a weight.
static bool copiesTable(Graph *graph, MlirValue shared, int64_t growth) {
  if (valueCount(shared) < FEWEST_IN_WEIGHT || (double)growth < bytesOf(shared))
    return false;
  const void *data = dataBehind(graph, shared);
  FOR_EACH (MlirOperation, op, listLookUps(graph))
    if (!isErased(*op) && dataBehind(graph, operandOf(*op, 0)) == data)
      return true;
  return false;
}

// Other ops that name the same data are taken to be used alike.
bool checkDescendants(Graph *graph, MlirValue shared, int64_t growth, int64_t maxGrowth) {
  int64_t names = countNames(graph, shared);
  if (names == 1 && onlyUse(shared).ptr)
    return true;
  if (mapGet(&graph->sharedTooWidely, shared.ptr, false))
    return refuse(graph, maxGrowth);
  if (copiesTable(graph, shared, growth))
    return GRAPH_FAIL(graph, "it would copy a table that a look-up reads too");
  if (cannotAddUp(graph, growth, maxGrowth))
    return true;
  Descent descent = {.graph = graph, .maxGrowth = maxGrowth};
  listValue(&descent, shared);
  for (size_t next = 0; next < descent.values.count; ++next)
    visitUsers(&descent, descent.values.items[next]);
  VECTOR_FREE(&descent.values);
  mapFree(&descent.isListed);
  if (descent.bytes * (double)names - bytesOf(shared) <= (double)maxGrowth)
    return true;
  // Without memory, its next user only counts again.
  mapSet(&graph->sharedTooWidely, shared.ptr, true);
  return refuse(graph, maxGrowth);
}
