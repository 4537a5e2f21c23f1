// A value suits f16 between a ceiling and a floor. The ceiling is the exponent at which its bound
// just fits, and the floor the one at which its typical element is still well clear of the
// subnormals:
//
//   bound 69100, typical size 0.5      exponents from -9 to -1; the least change is 2^-1
//   bound 1e12, typical size 1         floor -10, ceiling -24: no factor serves
//
// A layer has a need if a side's typical size is subnormal, or if its bound is past the limit and
// that matters. It always does where the user asks for evidence, since the layer would stay wide.
// By default it does if the bound is telling, or if the typical size is large as well.
#include "Transforms/Rescale/Needs.h"

#include "Analysis/Safety.h"
#include "Dialects/Ports.h"
#include "IR/Marks.h"
#include "Numeric/Weights.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"

#include <stdio.h>

typedef struct Assessor {
  Network *network;
  Graph *graph;
  const Sizes *sizes;
  const Options *options;
  Safety safety;
} Assessor;

// What is known of one side of a product.
typedef struct Facts {
  double bound, limit, size;
  int looseness;
  bool hasCredibleSize;
} Facts;

static double leastNormal(void) { return dtypeMinNormal(DTYPE_F16); }

static int clampExponent(double exponent) {
  return (int)fmax(-MOST_EXPONENT - 1, fmin(exponent, MOST_EXPONENT + 1));
}

// The greatest e with magnitude * 2^e <= limit.
static int exponentToFit(double magnitude, double limit) {
  return clampExponent(logb(limit / magnitude));
}

// The least e with magnitude * 2^e >= least. Zero has nothing to lose.
static int exponentToReach(double magnitude, double least) {
  return magnitude == 0 ? -MOST_EXPONENT : clampExponent(-logb(magnitude / least));
}

static bool isLayerWithF16(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  return roleContracts(info->role) && info->ports && dtypeIn(DTYPE_F16, info->types);
}

static bool givesWideResult(Graph *graph, const Options *options, MlirOperation layer) {
  const OpInfo *info = infoOf(graph, layer);
  return !options->accumulateNarrow &&
         (info->body.isStructured || resultLetter(info, 0) == PORT_ACCUMULATOR);
}

static bool hasOddSize(const Sizes *sizes, MlirValue value) {
  Size size = sizeOf(sizes, value);
  return isF32(value) && size.isCredible && size.typical > 0 &&
         (size.typical < leastNormal() || size.typical * SCREEN_CREST > dtypeMax(DTYPE_F16));
}

bool mayHaveNeeds(const Sizes *sizes, const Options *options) {
  Graph *graph = sizes->graph;
  FOR_EACH (const MlirOperation, op, &graph->ops) {
    if (!isLayerWithF16(graph, *op) || resultCount(*op) != 1 || operandCount(*op) < 2)
      continue;
    if (options->evidence != EVIDENCE_ASSUMED || sizes->hasRecords)
      return true;
    if (hasOddSize(sizes, operandOf(*op, 0)) || hasOddSize(sizes, operandOf(*op, 1)) ||
        (!givesWideResult(graph, options, *op) && hasOddSize(sizes, resultOf(*op))))
      return true;
  }
  return false;
}

static bool holdsConstants(const Network *network, const End *end) {
  return !network->groups.items[end->group].isComputed;
}

const char *sideName(const Network *network, const Link *link, Side side) {
  if (side == SIDE_RESULT)
    return "result";
  bool isWeight = holdsConstants(network, &link->ends[side]);
  const End *other = &link->ends[side == SIDE_FIRST ? SIDE_SECOND : SIDE_FIRST];
  if (isWeight != holdsConstants(network, other))
    return isWeight ? "weight" : "input";
  return side == SIDE_FIRST ? "first operand" : "second operand";
}

// A peak that neither factor accounts for is that of a bias, a partial sum or the result.
static Bound boundOfSide(const Bounds *bounds, const Link *link, Side side) {
  Bound bound = boundOf(bounds, link->ends[side].value);
  if (side != SIDE_RESULT || !isLayerWithF16(bounds->graph, link->op))
    return bound;
  Finding finding = findingAt(bounds, link->op);
  Bound first = boundOf(bounds, link->ends[SIDE_FIRST].value);
  Bound second = boundOf(bounds, link->ends[SIDE_SECOND].value);
  // The peak counts the factors' rounding too.
  double factors = 2 * fmax(boundMagnitude(&first), boundMagnitude(&second));
  if (finding.peak <= fmax(factors, boundMagnitude(&bound)))
    return bound;
  return boundWithin(intervalAround(finding.peak), finding.peakLooseness);
}

// Takes the proved bound or the recorded one, whichever asks less. Mixed precision wants headroom
// for a record and for a constant.
static Facts factsOf(const Assessor *assessor, const Link *link, Side side) {
  const Safety *safety = &assessor->safety;
  Bound bound = boundOfSide(&safety->proved, link, side);
  bool hasHeadroom = holdsConstants(assessor->network, &link->ends[side]);
  if (safety->proved.hasRecords && assessor->options->evidence != EVIDENCE_PROVED) {
    Bound recorded = boundOfSide(&safety->recorded, link, side);
    if (boundMagnitude(&recorded) * HEADROOM < boundMagnitude(&bound)) {
      bound = recorded;
      hasHeadroom = true;
    }
  }
  Size size = sizeOf(assessor->sizes, link->ends[side].value);
  double magnitude = boundMagnitude(&bound);
  return (Facts){.bound = magnitude,
                 .limit = dtypeMax(DTYPE_F16) / (hasHeadroom ? HEADROOM : 1),
                 .size = fmin(size.typical, magnitude),
                 .looseness = bound.looseness,
                 .hasCredibleSize = size.isCredible || magnitude < leastNormal()};
}

static int floorOf(const Facts *facts) {
  return exponentToReach(facts->size, FLOOR_MARGIN * leastNormal());
}

// A value whose bound does not fit may be raised only while it looks small.
static Leeway bearableLeeway(const Facts *facts) {
  int ceiling = exponentToFit(facts->bound, facts->limit);
  if (ceiling < 0)
    ceiling = facts->looseness < UNANCHORED ? (int)maxInt(exponentToFit(facts->size, 1), 0) : 0;
  return meetLeeways(ANY_EXPONENT,
                     (Leeway){.low = (int)minInt(floorOf(facts), 0), .high = ceiling});
}

// Whether mixed precision would keep the layer wide for this bound, even by default.
static bool boundIsTelling(const Facts *facts) {
  return facts->looseness <= TIGHT ||
         (facts->looseness <= NEARLY_TIGHT && facts->bound > LOOSE_BY * facts->limit);
}

// The greatest exponent at which the side is fit to go narrow; not negative if it is so already.
static int ceilingOf(const Assessor *assessor, const Facts *facts) {
  int proved = exponentToFit(facts->bound, facts->limit);
  if (proved >= 0 || assessor->options->evidence != EVIDENCE_ASSUMED || boundIsTelling(facts))
    return proved;
  if (!facts->hasCredibleSize || facts->size * CREST <= facts->limit)
    return MOST_EXPONENT;
  return proved >= floorOf(facts) ? proved : exponentToFit(facts->size * CREST, facts->limit);
}

static void assessSide(const Assessor *assessor, const Link *link, Side side, Need *need) {
  Facts facts = factsOf(assessor, link, side);
  const char *name = sideName(assessor->network, link, side);
  int ceiling = ceilingOf(assessor, &facts);
  bool isTooSmall = facts.hasCredibleSize && facts.size > 0 && facts.size < leastNormal();
  need->leeways[side].high = (int)minInt(need->leeways[side].high, ceiling);
  if (isTooSmall)
    need->leeways[side].low = floorOf(&facts);
  if (need->reason[0])
    return;
  if (ceiling < 0)
    snprintf(need->reason, sizeof need->reason, "its %s has bound %.6g, limit %.6g", name,
             facts.bound, facts.limit);
  else if (isTooSmall)
    snprintf(need->reason, sizeof need->reason,
             "its %s is typically %.3g, and f16 loses digits below %.3g", name, facts.size,
             leastNormal());
}

// Whether only its magnitudes could keep the op wide. Where nothing limits an operand, odd weights
// may be there to undo an odd input, and are the only sign of it.
static bool mayProfit(const Assessor *assessor, const Link *link) {
  const Safety *safety = &assessor->safety;
  if (!isLayerWithF16(assessor->graph, link->op) || demandOnOp(&safety->demands, link->op))
    return false;
  if (assessor->options->evidence == EVIDENCE_PROVED &&
      hazardFedByOp(&safety->exactness, link->op).ptr)
    return false;
  return factsOf(assessor, link, SIDE_FIRST).looseness < UNANCHORED &&
         factsOf(assessor, link, SIDE_SECOND).looseness < UNANCHORED;
}

static void assessLink(Assessor *assessor, int index, NeedList *needs) {
  Link *link = &assessor->network->links.items[index];
  Need need = {.link = index};
  for (Side side = 0; side < SIDE_COUNT; ++side) {
    Facts facts = factsOf(assessor, link, side);
    End *end = &link->ends[side];
    end->leeway = end->whyFixed ? (Leeway){0} : bearableLeeway(&facts);
    need.leeways[side] = end->leeway;
  }
  if (!mayProfit(assessor, link))
    return;
  assessSide(assessor, link, SIDE_FIRST, &need);
  assessSide(assessor, link, SIDE_SECOND, &need);
  if (!givesWideResult(assessor->graph, assessor->options, link->op))
    assessSide(assessor, link, SIDE_RESULT, &need);
  if (need.reason[0])
    checkMemory(assessor->graph, VECTOR_PUSH(needs, need));
}

// The largest weight of each output channel. False unless the side is a layer's constant weight.
static bool measureChannels(Graph *graph, const Link *link, Side side, Tensor *peaks) {
  Contraction contraction;
  if (!isConstant(graph, link->ends[side].value) ||
      !describeContraction(graph, link->op, &contraction))
    return false;
  if (side == SIDE_FIRST && !contraction.symmetric)
    return false;
  if (side == SIDE_FIRST)
    contraction = swapOperands(&contraction);
  Tensor weight;
  if (!readConstant(graph, link->ends[side].value, &weight, NULL))
    return false;
  Shape shape = weight.shape;
  // A depthwise weight's channels lie along its summed axis as well.
  for (int i = 0; i < contraction.summed.count; ++i) {
    int axis = contraction.summed.items[i].weight;
    bool isChannel = i == contraction.summed.count - 1 && contraction.groups == GROUP_PER_INPUT;
    if (axis < shape.rank && !isChannel)
      shape.dims[axis] = 1;
  }
  bool isMeasured =
      tensorReduceWeights(&graph->compute, REDUCE_MAX_MAGNITUDE, &weight, NULL, &shape, peaks);
  tensorRelease(&weight);
  return isMeasured;
}

// The least exponent at which each channel that f16 holds now keeps a normal weight.
static int floorOfChannels(Graph *graph, const Link *link, Side side) {
  int floor = -MOST_EXPONENT;
  Tensor peaks;
  if (!measureChannels(graph, link, side, &peaks))
    return floor;
  for (int64_t i = 0; i < tensorStoredCount(&peaks); ++i)
    if (tensorGetReal(&peaks, i) >= leastNormal())
      floor = (int)maxInt(floor, exponentToReach(tensorGetReal(&peaks, i), leastNormal()));
  tensorRelease(&peaks);
  return floor;
}

// This reads every weight again, so it waits until there is a need.
static void protectChannels(Network *network) {
  FOR_EACH (Link, link, &network->links)
    for (Side side = SIDE_FIRST; side <= SIDE_SECOND; ++side) {
      Leeway *leeway = &link->ends[side].leeway;
      leeway->low = (int)maxInt(leeway->low, floorOfChannels(network->graph, link, side));
    }
}

static bool mayGoNarrow(const void *policy, MlirOperation op) {
  (void)policy;
  return !isMarkedKeep(op);
}

bool findNeeds(Network *network, const Sizes *sizes, const Options *options, NeedList *needs) {
  Graph *graph = network->graph;
  Assessor assessor = {.network = network, .graph = graph, .sizes = sizes, .options = options};
  Narrowing narrowing = {
      .type = DTYPE_F16, .accumulatesNarrow = options->accumulateNarrow, .mayMove = mayGoNarrow};
  if (analyzeSafety(&assessor.safety, graph, narrowing, options->evidence))
    for (int i = 0; i < (int)network->links.count; ++i)
      assessLink(&assessor, i, needs);
  safetyRelease(&assessor.safety);
  if (needs->count > 0)
    protectChannels(network);
  return !graph->failed;
}
