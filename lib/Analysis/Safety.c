// Judges ops in three steps, each of which needs the one before.
//
//   1. A sketch of the bounds, which reads no large weight, is enough to find the demands. An op
//      with a demand stays wide, whatever its bounds.
//   2. The full bounds allow for the rounding of all other ops. If the module has recorded
//      ranges, a second run trusts those.
//   3. An op is proved if its values fit and it feeds no hazard (Exactness.c). Without a proof, it
//      stays wide if the user asked for one, or if its size speaks against it:
//
//                                  bound       looseness
//   %a = clamp(%x, 0, 14)          14          0            proved
//   %e = exp(%a)                   1.2e6       0            wide, by a demand
//   %b = matmul(%e, %w)            5e6         1            wide: a tight bound is past the limit
//   ...
//   %z = matmul(%y, %v)            1e20        9            assumed: so loose a bound says nothing
#include "Analysis/Safety.h"

#include "Dialects/Ports.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Measures.h"
#include "Rewrite/Views.h"

static bool mayMove(const void *opaque, MlirOperation op) {
  const Safety *safety = opaque;
  return safety->narrowing.mayMove(safety->narrowing.policy, op) &&
         !demandOnOp(&safety->demands, op);
}

static const Bounds *bestBounds(const Safety *safety) {
  return safety->proved.hasRecords ? &safety->recorded : &safety->proved;
}

static bool isNewDomainHazard(const void *sketch, MlirOperation op, Hazard hazard) {
  return hazard == HAZARD_DOMAIN && findingAt(sketch, op).hazard == HAZARD_NONE;
}

bool analyzeSafety(Safety *safety, Graph *graph, Narrowing narrowing, Evidence least) {
  *safety = (Safety){.graph = graph, .narrowing = narrowing, .least = least};
  if (!sketchBounds(&safety->sketch, graph))
    return false;
  if (!findDemands(&safety->demands, &safety->sketch, narrowing.type))
    return false;

  BoundsOptions options = {.effort = READ_ALL_WEIGHTS, .narrowing = narrowing};
  options.narrowing.mayMove = mayMove;
  options.narrowing.policy = safety;
  if (!analyzeBounds(&safety->proved, graph, options))
    return false;
  options.trustsRecords = true;
  if (safety->proved.hasRecords && !analyzeBounds(&safety->recorded, graph, options))
    return false;

  if (!findExactOps(&safety->exactness, &safety->proved, (HazardFilter){0}))
    return false;
  HazardFilter newHazards = {.counts = isNewDomainHazard, .context = &safety->sketch};
  if (!findExactOps(&safety->domains, bestBounds(safety), newHazards))
    return false;
  return guessScales(&safety->scales, bestBounds(safety), narrowing.type);
}

void safetyRelease(Safety *safety) {
  scalesRelease(&safety->scales);
  exactnessRelease(&safety->domains);
  exactnessRelease(&safety->exactness);
  boundsRelease(&safety->recorded);
  boundsRelease(&safety->proved);
  demandsRelease(&safety->demands);
  boundsRelease(&safety->sketch);
}

// Evidence.

// One op's or one value's largest magnitude, by each kind of bounds, and the hazard that it feeds.
typedef struct Size {
  double proved, recorded;
  int looseness; // of the first
  MlirOperation hazard;
} Size;

static Verdict weighEvidence(const Safety *safety, Size size) {
  double limit = dtypeMax(safety->narrowing.type);
  if (size.proved <= limit && !size.hazard.ptr)
    return (Verdict){.evidence = EVIDENCE_PROVED, .bound = size.proved, .limit = limit};
  if (safety->proved.hasRecords && size.recorded * HEADROOM <= limit)
    return (Verdict){.evidence = EVIDENCE_OBSERVED, .bound = size.recorded, .limit = limit};
  return (Verdict){.evidence = EVIDENCE_ASSUMED};
}

static const char *reasonOfHazard(const Safety *safety, MlirOperation op) {
  Role role = roleOf(safety->graph, op);
  if (role == ROLE_FUNCTION)
    return "it feeds a result whose users Precast cannot follow";
  if (roleIsStructure(role) && role != ROLE_CALL && role != ROLE_VARIABLE_ACCESS)
    return "it steers control flow, in a module with dynamic sizes or values that may not be "
           "finite";
  switch (findingAt(&safety->proved, op).hazard) {
  case HAZARD_OVERFLOW: return "it is or feeds an op that may overflow even in f32";
  case HAZARD_DOMAIN: return "it is or feeds an op whose operand may be zero, or out of its domain";
  case HAZARD_UNKNOWN: return "it is or feeds an op that Precast has no bound for";
  case HAZARD_NONE:
    if (hasDynamicResult(op))
      return "it decides the size of a tensor";
    break;
  case HAZARD_CHOICE: break;
  }
  return "it steers a choice among values that may not be finite";
}

static Verdict withoutEnoughEvidence(const Safety *safety, Size size) {
  double limit = dtypeMax(safety->narrowing.type);
  if (safety->least == EVIDENCE_OBSERVED && safety->proved.hasRecords &&
      size.recorded < dtypeMax(DTYPE_F32))
    return (Verdict){.reason = "it is neither proved to fit nor observed to, twice over",
                     .bound = size.recorded,
                     .limit = limit};
  if (size.proved <= limit)
    return (Verdict){.reason = reasonOfHazard(safety, size.hazard), .hazard = size.hazard};
  if (size.looseness == UNANCHORED && size.proved >= dtypeMax(DTYPE_F32))
    return (Verdict){.reason = "nothing bounds its values; an argument may lack a precast.range, "
                               "or a weight its data"};
  return (Verdict){.reason = "it is not proved to fit", .bound = size.proved, .limit = limit};
}

static Verdict demandEvidence(const Safety *safety, Size size) {
  Verdict verdict = weighEvidence(safety, size);
  if (evidenceMeets(verdict.evidence, safety->least))
    return verdict;
  verdict = withoutEnoughEvidence(safety, size);
  verdict.lacksEvidence = true;
  return verdict;
}

// Size.

static Verdict guessed(Guess guess) {
  return (Verdict){.reason = guessReason(guess), .guess = guess};
}

static Verdict guessedFrom(const Safety *safety, Guess guess, double magnitude) {
  DType narrow = safety->narrowing.type;
  Verdict verdict = guessed(guess);
  verdict.bound = magnitude;
  verdict.limit = magnitude < 1 ? dtypeMinNormal(narrow) : dtypeMax(narrow);
  return verdict;
}

static Verdict checkBound(const Safety *safety, double magnitude, int looseness) {
  double limit = dtypeMax(safety->narrowing.type);
  if (looseness <= TIGHT && magnitude * HEADROOM > limit)
    return guessedFrom(safety, GUESS_NEAR_OVERFLOW, magnitude);
  if (looseness <= NEARLY_TIGHT && magnitude > LOOSE_BY * limit)
    return guessedFrom(safety, GUESS_FAR_PAST_OVERFLOW, magnitude);
  return (Verdict){0};
}

// The least magnitude but zero. One tiny factor ruins its whole channel, whereas a tiny weight or
// addend is lost among others.
static double leastFactorOf(const Safety *safety, MlirValue constant) {
  double least;
  return constantLeastMagnitude(safety->graph, constant, &least) ? least : INFINITY;
}

static Verdict checkConstant(const Safety *safety, MlirOperation op, int operand,
                             MlirValue constant) {
  enum { FACTORS = 2 };
  const OpInfo *info = infoOf(safety->graph, op);
  DType narrow = safety->narrowing.type;
  Bound bound = boundOf(&safety->proved, constant);
  double magnitude = boundMagnitude(&bound);
  bool isBias = roleContracts(info->role) && operand >= FACTORS;
  if (isOutOfRange(narrow, magnitude) && !(isBias && magnitude < 1))
    return guessedFrom(safety, GUESS_UNFIT_CONSTANT, magnitude);
  bool isFactor = info->op == OPERATOR_MULTIPLY || info->op == OPERATOR_DIVIDE;
  double least = isFactor ? leastFactorOf(safety, constant) : INFINITY;
  return least < dtypeMinNormal(narrow) ? guessedFrom(safety, GUESS_UNFIT_CONSTANT, least)
                                        : (Verdict){0};
}

// Judges a value by the best that is known of it: its bound, or else its scale.
Verdict suspicionOfValue(const Safety *safety, MlirValue value) {
  DType narrow = safety->narrowing.type;
  Bound proved = boundOf(&safety->proved, value);
  Bound best = boundOf(bestBounds(safety), value);
  double magnitude = boundMagnitude(&best);
  if (magnitude < 1 && isOutOfRange(narrow, magnitude))
    return guessedFrom(safety, GUESS_TOO_SMALL, magnitude);
  bool fits = boundMagnitude(&proved) <= dtypeMax(narrow);
  Verdict verdict = fits ? (Verdict){0} : checkBound(safety, magnitude, best.looseness);
  if (verdict.reason || isTight(&best))
    return verdict;
  // bf16 holds all but the last sliver of f32's range.
  bool mayOverflow = narrow != DTYPE_BF16 && !fits && isOutOfRange(narrow, magnitude);
  if (mayOverflow && isExponential(&safety->demands, value))
    return guessedFrom(safety, GUESS_LARGE_EXPONENTIAL, magnitude);
  double scale = scaleOf(&safety->scales, value);
  bool isSuspect = isOutOfRange(narrow, scale) && (scale < 1 || !fits);
  return isSuspect ? guessedFrom(safety, GUESS_SCALED, scale) : verdict;
}

// Whether this operand or result of the op would take the narrow type. A sum's does not.
static bool wouldBeNarrow(const Safety *safety, MlirOperation op, int touched) {
  const OpInfo *info = infoOf(safety->graph, op);
  bool isResult = touched < resultCount(op);
  bool isIdentity = info->startsFromIdentity && touched > resultCount(op);
  if (valueDType(touchedValue(op, touched)) != DTYPE_F32 || isIdentity)
    return false;
  if (info->body.isStructured) {
    bool isOutput = isResult || touched >= operandCount(op);
    return !isOutput || !roleContracts(info->role) || safety->narrowing.accumulatesNarrow;
  }
  PortLetter letter =
      isResult ? resultLetter(info, touched) : operandLetter(info, touched - resultCount(op));
  return letter == PORT_DATA || (letter == PORT_ACCUMULATOR && safety->narrowing.accumulatesNarrow);
}

static Verdict checkSizes(const Safety *safety, MlirOperation op) {
  for (int i = 0; i < touchedValueCount(op); ++i) {
    MlirValue value = touchedValue(op, i);
    MlirValue constant = i < resultCount(op) ? NO_VALUE : constantBehind(safety->graph, value);
    if (!wouldBeNarrow(safety, op, i) ||
        (constant.ptr && isElidedConstant(safety->graph, constant)))
      continue;
    Verdict verdict = constant.ptr ? checkConstant(safety, op, i - resultCount(op), constant)
                                   : suspicionOfValue(safety, value);
    if (verdict.reason)
      return verdict;
  }
  // That leaves the partial sums.
  if (findingAt(&safety->proved, op).peak <= dtypeMax(safety->narrowing.type))
    return (Verdict){0};
  Finding best = findingAt(bestBounds(safety), op);
  return checkBound(safety, best.peak, best.peakLooseness);
}

static Verdict checkDomains(const Safety *safety, MlirOperation op) {
  MlirOperation endangered = hazardFedByOp(&safety->domains, op);
  if (!endangered.ptr)
    return (Verdict){0};
  Verdict verdict = guessed(GUESS_LEAVES_DOMAIN);
  verdict.hazard = endangered;
  return verdict;
}

// Verdicts.

static Verdict verdictOnOpAlone(const Safety *safety, MlirOperation op) {
  Guess demand = demandOnOp(&safety->demands, op);
  if (demand)
    return guessed(demand);
  Finding finding = findingAt(&safety->proved, op);
  if (finding.isPinned)
    return (Verdict){.reason = guessReason(GUESS_STATISTICS)};
  Verdict byEvidence =
      demandEvidence(safety, (Size){.proved = finding.peak,
                                    .recorded = findingAt(bestBounds(safety), op).peak,
                                    .looseness = finding.peakLooseness,
                                    .hazard = hazardFedByOp(&safety->exactness, op)});
  Verdict byGuess = checkSizes(safety, op);
  if (!byGuess.reason)
    byGuess = checkDomains(safety, op);
  byGuess.lacksEvidence = byEvidence.lacksEvidence;
  return byGuess.reason ? byGuess : byEvidence;
}

bool touchesF32(MlirOperation op) {
  for (int i = 0; i < touchedValueCount(op); ++i)
    if (valueDType(touchedValue(op, i)) == DTYPE_F32)
      return true;
  return false;
}

// Where a role says what a body does, its ops have no findings of their own.
Verdict verdictOnOp(const Safety *safety, MlirOperation op) {
  Graph *graph = safety->graph;
  Verdict verdict = verdictOnOpAlone(safety, op);
  if (verdict.reason || !isStructured(graph, op) || roleOf(graph, op) != ROLE_OTHER)
    return verdict;
  FOR_EACH_OP_IN (inner, entryBlock(op, 0)) {
    Role role = roleOf(graph, inner);
    if (!roleIsPure(role) || role == ROLE_CONSTANT || !touchesF32(inner))
      continue;
    Verdict own = verdictOnOpAlone(safety, inner);
    if (own.reason)
      return own;
    if (!evidenceMeets(own.evidence, verdict.evidence))
      verdict = own;
  }
  return verdict;
}

Verdict verdictOnValue(const Safety *safety, MlirValue value) {
  Bound proved = boundOf(&safety->proved, value);
  Bound best = boundOf(bestBounds(safety), value);
  return demandEvidence(safety, (Size){.proved = boundMagnitude(&proved),
                                       .recorded = boundMagnitude(&best),
                                       .looseness = proved.looseness,
                                       .hazard = hazardFedByValue(&safety->exactness, value)});
}

void appendVerdict(Text *text, const Verdict *verdict) {
  if (verdict->reason)
    textFormat(text, "%s", verdict->reason);
  else
    textFormat(text, "%s to fit", evidenceName(verdict->evidence));
  if (verdict->hazard.ptr)
    textFormat(text, ", %s", opName(verdict->hazard));
  // A scale is no bound, and is named for what it is.
  const char *noun = verdict->guess == GUESS_SCALED ? "scale" : "bound";
  if (verdict->limit > 0)
    textFormat(text, " (%s %.6g, limit %.6g)", noun, verdict->bound, verdict->limit);
  if (verdict->guess)
    textFormat(text, " [a guess]");
}
