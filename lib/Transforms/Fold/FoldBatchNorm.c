// Removes batch norms, in any spelling, by putting their arithmetic into the weights beside them.
//
// A chain (Chain.h) of per-channel ops comes down to one scale s and one shift t. They go to the
// first of three places that takes them:
//
//   Backward:  layer(x, W, b) * s + t  =>  layer(x, W * s, b * s + t)
//   Forward:   layer(x * s + t, W, b)  =>  layer(x, W * s, b + W . t)    where no padding hides t
//   In place:  any other chain         =>  x * s + t, or (x - m) * s + b where that would cancel
//
// A positive scale also crosses a ReLU, and leaves the shift behind:
//
//   relu(y) * s + t = relu(y * s) + t        relu(x * s + t) = relu(x + t / s) * s
//
// A place takes them only if the answer also survives in f16 (Analysis/Folds/FoldSafety.h).
//
// A round first tries every layer backward. Then it tries each chain that is left forward, and else
// in place. For example:
//
//   %a = conv(%x, const [2, 4], const [1, 1])
//   %b = sub(%a, const [1, 3])                    =>   %c = conv(%x, const [1, 8], const [0, -4])
//   %c = mul(%b, const [0.5, 2])
#include "IR/Marks.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"
#include "Transforms/Fold/ChainFold.h"
#include "Transforms/Passes.h"

typedef struct Collapse {
  Affine affine;
  Storage sources;
} Collapse;

static MlirValue buildCollapsed(Builder *b, MlirValue data, ReluSide side, void *opaque) {
  (void)side;
  const Collapse *collapse = opaque;
  return buildAffine(b, data, &collapse->affine, collapse->sources);
}

// Whether the chain is one plain op, or two of which only one scales. No form has fewer, unless a
// step does nothing.
static bool isCollapsed(Graph *graph, const Chain *chain) {
  const ChainStep *steps = chain->steps.items;
  const ScaleShift *pair = &chain->segments[BEFORE_RELU].pair;
  if (chainHasBatchNorm(chain) || chain->steps.count > 2)
    return false;
  return chain->steps.count == 1 ||
         (lookAtStep(graph, steps[0]).shifts != lookAtStep(graph, steps[1]).shifts &&
          !isNoScale(&pair->scale) && !isNoShift(&pair->shift));
}

static bool planCollapse(Graph *graph, const Chain *chain, Affine *affine) {
  const Segment *segment = &chain->segments[BEFORE_RELU];
  if (!checkCanBuild(graph, segment->last, OPERATOR_MULTIPLY) ||
      !checkCanBuild(graph, segment->last, OPERATOR_ADD))
    return false;
  if (!checkReadersOfChain(chain))
    return false;
  if (!roundScaleShift(graph, &segment->pair, valueDType(resultOf(segment->last)), affine))
    return false;
  if (affineOpCount(affine) >= chain->steps.count && !chainHasBatchNorm(chain))
    return failByGuess(graph, GUESS_CENTRES_CHAIN, "shift", segment->pair.centring);
  return true;
}

// In place, a chain crosses no ReLU.
static void collapseChain(Fold *fold) {
  Graph *graph = fold->folder->graph;
  Chain *chain = &fold->chain;
  Collapse collapse = {.sources = chain->evaluator.storage};
  if (planCollapse(graph, chain, &collapse.affine)) {
    const char *form =
        isCentred(&collapse.affine) ? "(x - centre) * scale + shift" : "one multiply and one add";
    FOR_EACH (const ChainStep, step, &chain->steps)
      explain(graph, step->op, "merged %s into %s", opName(step->op), form);
    outdateCrossed(fold, chain->crossedBeforeLastStep, NO_ATTR);
    chainRemove(chain, buildCollapsed, &collapse);
    fold->folder->changed = true;
  } else {
    decline(graph, chainLastStep(chain));
  }
  affineRelease(&collapse.affine);
}

static void foldInPlace(Folder *folder, ChainStep head) {
  Graph *graph = folder->graph;
  Fold fold = {.folder = folder};
  if (startChain(&fold, head, IN_PLACE)) {
    FOR_EACH (const ChainStep, step, &fold.chain.steps)
      settle(folder, step->op);
    if (!isCollapsed(graph, &fold.chain))
      collapseChain(&fold);
  } else if (roleOf(graph, head.op) == ROLE_BATCH_NORM || graphError(graph)->fatal) {
    // Plain arithmetic that is no step is ordinary, and needs no remark.
    declineFold(&fold, head.op);
  }
  foldRelease(&fold);
}

// The step with which this op heads a chain; its op is null if there is none. Arithmetic heads one
// by the operand that is not a constant.
static ChainStep findHead(Graph *graph, MlirOperation op) {
  bool isArithmetic = roleOf(graph, op) == ROLE_ELEMENTWISE || isStructured(graph, op);
  for (int i = 0; i < minInt(operandCount(op), 2); ++i)
    if (looksLikeScaleShift(graph, op, i) &&
        !(isArithmetic && isConstantExpression(graph, operandOf(op, i))))
      return (ChainStep){.op = op, .dataOperand = i};
  return (ChainStep){.op = NO_OP};
}

static void foldChainAt(Folder *folder, MlirOperation op) {
  if (mapGet(&folder->settled, op.ptr, false))
    return;
  ChainStep head = findHead(folder->graph, op);
  if (!head.op.ptr)
    return;
  if (!foldForward(folder, head))
    foldInPlace(folder, head);
}

static bool foldOnce(Graph *graph, const Options *options, FoldSafety *safety) {
  Folder folder = {.graph = graph,
                   .safety = safety,
                   .maxGrowth = options->maxGrowth,
                   .sparesProducts = options->plan != NULL};
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLive(graph, *op) && infoOf(graph, *op)->describeContraction)
      foldBackward(&folder, *op);
  graphRefresh(graph);
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLive(graph, *op))
      foldChainAt(&folder, *op);
  mapFree(&folder.settled);
  return folder.changed;
}

// A scale by channel and a shift, in a row from this step on.
static bool startsNorm(Graph *graph, ChainStep step) {
  enum { MOST_STEPS = 6 };
  StepLook all = {0};
  for (int i = 0; i < MOST_STEPS && step.op.ptr; ++i) {
    if (looksLikeScaleShift(graph, step.op, step.dataOperand)) {
      StepLook look = lookAtStep(graph, step);
      if (!look.takesParameters || isMarkedKeep(step.op))
        break;
      all.scalesByChannel |= look.scalesByChannel;
      all.shifts |= look.shifts;
    } else if (!keepsElementOrder(infoOf(graph, step.op)) &&
               roleOf(graph, step.op) != ROLE_TRANSPOSE) {
      break;
    }
    step = onlyUser(graph, resultOf(step.op));
  }
  return all.scalesByChannel && all.shifts;
}

static bool isFollowedByNorm(Graph *graph, MlirOperation layer) {
  if (!roleContracts(roleOf(graph, layer)) || resultCount(layer) != 1)
    return false;
  FOR_EACH_USE (use, resultOf(layer)) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    ChainStep step = {.op = user, .dataOperand = (int)mlirOpOperandGetOperandNumber(use)};
    if (resultCount(user) > 0 && startsNorm(graph, step))
      return true;
  }
  return false;
}

// A norm that is left right after a layer gets its remark unasked, once in a run. Trying the fold
// again gives the reason. Missing weights have had their warning.
static void remarkOnNormsLeft(Graph *graph, const Options *options, FoldSafety *safety) {
  RunState *run = graph->constants.run;
  if (graph->explains || run->remarkedOnNorms || run->warnedOfMissingWeights)
    return;
  run->remarkedOnNorms = true;
  Folder folder = {.graph = graph, .safety = safety, .maxGrowth = options->maxGrowth};
  graph->explains = EXPLAIN_EACH;
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLive(graph, *op) && isFollowedByNorm(graph, *op))
      foldBackward(&folder, *op);
  graph->explains = EXPLAIN_NOTHING;
  mapFree(&folder.settled);
}

// One fold can clear the way for another: it leaves a shared weight with one user, or a shorter
// chain. Only the first round says what it declines, so that no remark comes twice.
void foldBatchNorm(Graph *graph, const Options *options) {
  enum { MOST_ROUNDS = 8 };
  FoldSafety safety = {.graph = graph};
  for (int round = 0; round < MOST_ROUNDS; ++round) {
    if (!foldOnce(graph, options, &safety))
      break;
    graph->hidesDeclines = true;
    graphRefresh(graph);
  }
  graph->hidesDeclines = false;
  remarkOnNormsLeft(graph, options, &safety);
  foldSafetyRelease(&safety);
}
