// Removes the changes of layout that an exporter puts round every convolution.
//
//   %a = conv(%x)                   NHWC
//   %b = transpose(%a)              NCHW          %a = conv(%x)
//   %c = relu(%b)                   NCHW    =>    %c = relu(%a)       NHWC
//   %d = transpose(%c)              NHWC          %e = conv(%c)
//   %e = conv(%d)
//
// Two kinds of round alternate until neither changes anything. One, in this file, joins each
// transpose or reshape with one of its kind before it, and removes those that do nothing. The other
// (LayoutGroup.c) moves transposes through the ops between them, so that they meet.
#include "IR/Location.h"
#include "IR/Marks.h"
#include "Rewrite/Builder.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Transforms/Fold/LayoutGroup.h"
#include "Transforms/Passes.h"

// A transpose or a reshape, perhaps with the one before it.
typedef struct LayoutRun {
  MlirOperation op;
  MlirOperation previous; // null if the op stands alone
  MlirValue source;       // what goes into the first of them
  Shape from, to;
} LayoutRun;

// The reshapes round a compressed weight are laid out for the next compiler.
static bool mayJoinRun(Graph *graph, MlirOperation op) {
  return canChangeLayout(graph, op) && !hasAttr(op, COMPRESSED_ATTR);
}

static bool findRun(Graph *graph, MlirOperation op, LayoutRun *run) {
  Role role = roleOf(graph, op);
  if ((role != ROLE_TRANSPOSE && role != ROLE_RESHAPE) || !mayJoinRun(graph, op))
    return false;
  *run = (LayoutRun){.op = op, .source = operandOf(op, 0)};
  MlirOperation previous = definingOp(run->source);
  if (roleOf(graph, previous) == role && mayJoinRun(graph, previous)) {
    run->previous = previous;
    run->source = operandOf(previous, 0);
  }
  return valueShape(run->source, &run->from) && valueShape(resultOf(op), &run->to);
}

// These two are null where they would build the op that is there already.
static MlirValue buildOneReshape(Builder *b, const LayoutRun *run) {
  bool isSimpler = run->previous.ptr || shapeEqual(&run->from, &run->to);
  if (!isSimpler || shapeCount(&run->to) <= 0)
    return NO_VALUE;
  return buildReshape(b, run->source, &run->to);
}

static MlirValue buildOneTranspose(Builder *b, const LayoutRun *run) {
  Shape permutation;
  if (!describePermutation(b->graph, run->op, &permutation))
    return NO_VALUE;
  if (run->previous.ptr) {
    Shape first;
    if (!describePermutation(b->graph, run->previous, &first))
      return NO_VALUE;
    permutation = shapePermute(&first, &permutation);
  } else if (transposeMovesElements(&run->from, &permutation)) {
    return NO_VALUE;
  }
  return buildTranspose(b, run->source, &permutation);
}

static bool simplifyLayoutOp(Graph *graph, MlirOperation op) {
  LayoutRun run;
  if (!findRun(graph, op, &run))
    return false;
  Builder b = builderBefore(graph, op);
  if (run.previous.ptr) {
    b.emitter.location = fuseLocations(mlirOperationGetLocation(run.previous), b.emitter.location);
    b.emitter.keep |= hasAttr(run.previous, KEEP_ATTR);
  }
  MlirValue value =
      roleOf(graph, op) == ROLE_RESHAPE ? buildOneReshape(&b, &run) : buildOneTranspose(&b, &run);
  if (!value.ptr)
    return false;
  // The op's type may say more or less of the shape than its source's does.
  if (!mlirTypeEqual(mlirValueGetType(value), mlirValueGetType(resultOf(op)))) {
    eraseIfDead(graph, definingOp(value));
    return false;
  }
  bool isNew = value.ptr != run.source.ptr;
  explain(graph, op, isNew ? "simplified %s" : "removed %s", opName(op));
  if (isNew)
    copyMark(definingOp(value), op, RANGE_ATTR);
  replaceOp(graph, op, value);
  return true;
}

static bool simplifyLayoutOps(Graph *graph) {
  bool changed = false;
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLive(graph, *op))
      changed |= simplifyLayoutOp(graph, *op);
  return changed;
}

void foldTransposes(Graph *graph, const Options *options) {
  // Real networks settle in three rounds. The limit keeps any other linear.
  enum { MOST_ROUNDS = 16 };
  for (int round = 0; round < MOST_ROUNDS && !graph->failed; ++round) {
    bool changed = simplifyLayoutOps(graph);
    if (!changed)
      changed = moveTransposesThroughGroups(graph, options->maxGrowth);
    if (!changed)
      break;
    graphRefresh(graph);
  }
  if (isExplaining(graph) && !graph->failed)
    explainUnmovedTransposes(graph, options->maxGrowth);
}
