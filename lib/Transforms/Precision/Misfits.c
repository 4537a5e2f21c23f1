// Holds a plan against the bounds of the module's values. A slot fits its new type if that holds
// every value that enters it, every value that leaves it, and all that its op works out between.
//
//   %i = argmax(%x) over 1000 : i64      [0, 999]            fits i32
//   %a = mul(%i, 100000000)              [0, 99900000000]    kept, or else warned of
//   %b = remainder(%a, 1000)             [0, 999]            kept too, for its operand
//   %c = add(%b, 1)                      [1, 1000]           fits
//   %d = add(%ids, 1)                    any i64             kept, but never warned of
//
// To convert takes a proof, and so does to warn: a bound that is only loose says nothing either
// way. So a warning needs a tight bound, from constants, sizes, clamps or promises.
#include "Transforms/Precision/Misfits.h"

#include "Analysis/Bounds/Bounds.h"
#include "Analysis/Bounds/IntegerInterval.h"
#include "Analysis/Bounds/IntegerRules.h"
#include "IR/Location.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Remarks.h"

#include <float.h>

typedef struct Checker {
  const TypePlan *plan;
  Graph *graph;
  Bounds bounds;
  Misfit *misfits;        // one for each slot; null if none is to be kept
  VECTOR(Bound) operands; // scratch space
} Checker;

// No misfit if the type holds the extent.
static Misfit misfitOfExtent(MlirOperation op, Extent extent, DType dtype) {
  bool isFloat = dtypeIsFloat(dtype);
  if (isFloat ? extentMagnitude(extent) <= dtypeMax(dtype) : integersFit(extent, dtype))
    return (Misfit){0};
  double bound = extent.high > dtypeMax(dtype) ? extent.high : extent.low;
  return (Misfit){.op = op, .bound = bound, .dtype = dtype};
}

static void appendBoundAndLimit(Text *text, const Misfit *misfit) {
  DType dtype = misfit->dtype;
  double least = dtypeIsFloat(dtype) ? -dtypeMax(dtype) : (double)dtypeMinInteger(dtype);
  int digits = dtypeIsFloat(dtype) ? FLT_DIG : DBL_DIG;
  textFormat(text, "bound %.*g, limit %.*g", digits, misfit->bound, digits,
             misfit->bound < 0 ? least : dtypeMax(dtype));
}

void describeMisfit(const Misfit *misfit, MlirOperation op, Error *error) {
  Text text = {0};
  textFormat(&text, "%s ", misfit->op.ptr == op.ptr ? "it" : opName(misfit->op));
  if (misfit->reason) {
    textFormat(&text, "%s", misfit->reason);
  } else {
    textFormat(&text, "is not proved to fit %s (", dtypeName(misfit->dtype));
    appendBoundAndLimit(&text, misfit);
    textFormat(&text, ")");
  }
  errorSet(error, "%s", textString(&text));
  textFree(&text);
}

// All that the op works out for an integer result. Empty if it only hands values on.
static Bound peakOfIntegers(Checker *checker, MlirOperation op, int result) {
  const OpInfo *info = infoOf(checker->graph, op);
  if (roleMovesData(info->role) || roleIsStructure(info->role) || info->body.isStructured ||
      info->op == OPERATOR_SELECT)
    return boundWithin(EMPTY_EXTENT, 0);
  // A sum that is known not to wrap is its own peak. In a body, the rule would count a term twice.
  MlirValue value = mlirOperationGetResult(op, result);
  Bound own = boundOf(&checker->bounds, value);
  if (info->op == OPERATOR_ADD && structuredOpAround(checker->graph, op).ptr &&
      own.extent.high < dtypeMax(valueDType(value)))
    return own;
  checker->operands.count = 0;
  for (int i = 0; i < operandCount(op); ++i) {
    Bound operand = boundOf(&checker->bounds, operandOf(op, i));
    if (!checkMemory(checker->graph, VECTOR_PUSH(&checker->operands, operand)))
      return boundWithin(UNBOUNDED, UNANCHORED);
  }
  return integerPeak(checker->graph, op, result, checker->operands.items);
}

static const Slot *slotOfOperand(const TypePlan *plan, int node, int operand) {
  return slotAt(plan, portOf(plan, node, operand)->slot);
}

// Keeping.

// A float that only widens keeps its values.
static bool needsProof(const Slot *slot) {
  return slotChanges(slot) && !(dtypeIsFloat(slot->from) && dtypeHolds(slot->to, slot->from));
}

static void noteMisfit(Checker *checker, const Slot *slot, Misfit misfit) {
  Misfit *noted = &checker->misfits[slot - checker->plan->slots.items];
  if (!noted->op.ptr)
    *noted = misfit;
}

static void checkValue(Checker *checker, MlirOperation op, MlirValue value, const Slot *slot) {
  if (needsProof(slot) && !dtypeHolds(slot->to, slot->from))
    noteMisfit(checker, slot,
               misfitOfExtent(op, boundOf(&checker->bounds, value).extent, slot->to));
}

// An op that may wrap in its old type would give another answer in any other.
static void checkIntegerResult(Checker *checker, MlirOperation op, int result, const Slot *slot) {
  Extent peak = peakOfIntegers(checker, op, result).extent;
  noteMisfit(checker, slot, misfitOfExtent(op, peak, slot->to));
  noteMisfit(checker, slot, misfitOfExtent(op, peak, slot->from));
}

static void checkFloatArithmetic(Checker *checker, MlirOperation op, const Slot *data) {
  Finding finding = findingAt(&checker->bounds, op);
  noteMisfit(checker, data, misfitOfExtent(op, intervalAround(finding.peak), data->to));
  if (finding.hazard == HAZARD_UNKNOWN)
    noteMisfit(checker, data, (Misfit){.op = op, .reason = "has no rule that bounds it"});
  else if (finding.hazard != HAZARD_NONE)
    noteMisfit(checker, data, (Misfit){.op = op, .reason = "is not proved to stay finite"});
}

static void keepFloatsOfPattern(Checker *checker, int node) {
  Misfit misfit = {.op = opOfNode(checker->plan, node),
                   .reason = "is part of a norm or a softmax, on which later bounds rest"};
  for (int i = 0; i < checker->plan->nodes[node].slotCount; ++i) {
    const Slot *slot = slotOfNode(checker->plan, node, i);
    if (needsProof(slot) && dtypeIsFloat(slot->from))
      noteMisfit(checker, slot, misfit);
  }
}

// An op in a sum's body has no slot of its own.
static void checkPin(Checker *checker, int node) {
  MlirOperation op = opOfNode(checker->plan, node);
  if (!findingAt(&checker->bounds, op).isPinned)
    return;
  keepFloatsOfPattern(checker, node);
  MlirOperation around = structuredOpAround(checker->graph, op);
  if (around.ptr)
    keepFloatsOfPattern(checker, nodeOf(checker->plan, around));
}

static void checkArguments(Checker *checker, MlirOperation op) {
  for (int region = 0; region < mlirOperationGetNumRegions(op); ++region) {
    MlirBlock block = entryBlock(op, region);
    for (intptr_t i = 0; block.ptr && i < mlirBlockGetNumArguments(block); ++i) {
      MlirValue argument = mlirBlockGetArgument(block, i);
      if (isUsed(argument))
        checkValue(checker, op, argument, slotOfValue(checker->plan, argument));
    }
  }
}

static void checkNode(Checker *checker, int node) {
  const TypePlan *plan = checker->plan;
  MlirOperation op = opOfNode(plan, node);
  checkPin(checker, node);
  for (int i = 0; i < operandCount(op); ++i)
    checkValue(checker, op, operandOf(op, i), slotOfOperand(plan, node, i));
  checkArguments(checker, op);
  for (int i = 0; i < resultCount(op); ++i) {
    MlirValue result = mlirOperationGetResult(op, i);
    const Slot *slot = slotOfValue(plan, result);
    if (needsProof(slot) && !dtypeIsFloat(slot->from))
      checkIntegerResult(checker, op, i, slot);
    checkValue(checker, op, result, slot);
  }
  const Slot *data = slotAt(plan, plan->nodes[node].data);
  if (needsProof(data) && dtypeIsFloat(data->from))
    checkFloatArithmetic(checker, op, data);
}

// An op and its body keep a type together, since a named op's body must match its operands.
static void spreadThroughBody(Checker *checker, int node) {
  const TypePlan *plan = checker->plan;
  Misfit ofType[DTYPE_COUNT] = {0};
  int end = nodeAfterRegions(plan, node);
  for (int inner = end - 1; inner >= node; --inner) {
    for (int i = 0; i < plan->nodes[inner].slotCount; ++i) {
      int slot = plan->nodes[inner].firstSlot + i;
      if (checker->misfits[slot].op.ptr)
        ofType[slotAt(plan, slot)->from] = checker->misfits[slot];
    }
  }
  for (int inner = node; inner < end; ++inner) {
    for (int i = 0; i < plan->nodes[inner].slotCount; ++i) {
      const Slot *slot = slotOfNode(plan, inner, i);
      if (slotChanges(slot))
        noteMisfit(checker, slot, ofType[slot->from]);
    }
  }
}

// An op that stays may still have a value narrowed on its way in.
static bool mayMove(const void *policy, MlirOperation op) {
  (void)policy;
  (void)op;
  return true;
}

// The bounds count the rounding of one narrow type. False, after failing the pass, if there are
// two.
static bool describeNarrowing(Graph *graph, const Options *options, Narrowing *narrowing) {
  const DType *targetOf = options->pairs.targetOf;
  // A sum of f64 does not stay as it is either: it goes to f32.
  *narrowing = (Narrowing){.accumulatesNarrow = options->accumulateNarrow ||
                                                dtypeIn(targetOf[DTYPE_F64], HALF_DTYPES),
                           .narrowsSignatures = options->convertIo,
                           .mayMove = mayMove};
  for (DType from = FIRST_DTYPE; from < DTYPE_COUNT; ++from) {
    DType to = targetOf[from];
    if (!dtypeIsFloat(to) || dtypeHolds(to, from))
      continue;
    if (narrowing->type && narrowing->type != to) {
      failPass(graph, graph->module,
               "overflow=keep narrows floats to one type at a time, not to both %s and %s",
               dtypeName(narrowing->type), dtypeName(to));
      return false;
    }
    narrowing->type = to;
  }
  return true;
}

static void releaseChecker(Checker *checker) {
  boundsRelease(&checker->bounds);
  VECTOR_FREE(&checker->operands);
}

void keepMisfits(TypePlan *plan, const Options *options, Misfit *misfits) {
  Graph *graph = plan->graph;
  Checker checker = {.plan = plan, .graph = graph, .misfits = misfits};
  BoundsOptions boundsOptions = {.effort = READ_ALL_WEIGHTS};
  if (!describeNarrowing(graph, options, &boundsOptions.narrowing))
    return;
  if (analyzeBounds(&checker.bounds, graph, boundsOptions)) {
    for (int node = 0; node < (int)graph->ops.count; ++node)
      checkNode(&checker, node);
    for (int node = 0; node < (int)graph->ops.count; ++node)
      if (isStructured(graph, opOfNode(plan, node)))
        spreadThroughBody(&checker, node);
    for (size_t i = 0; i < plan->slots.count; ++i)
      if (misfits[i].op.ptr)
        plan->slots.items[i].to = plan->slots.items[i].from;
  }
  releaseChecker(&checker);
}

// Warning.

static bool narrowsIntegers(const Slot *slot) {
  return slotChanges(slot) && !dtypeIsFloat(slot->from) && !dtypeHolds(slot->to, slot->from);
}

static Misfit wrapOfBound(MlirOperation op, Bound bound, DType dtype) {
  bool isKnown = isTight(&bound) && isfinite(boundMagnitude(&bound));
  return isKnown ? misfitOfExtent(op, bound.extent, dtype) : (Misfit){0};
}

// A constant has a warning of its own, and a value that is converted already was cut earlier.
static bool isCutOnEntry(const Checker *checker, MlirValue value) {
  return !isConstant(checker->graph, value) && !narrowsIntegers(slotOfValue(checker->plan, value));
}

static Misfit findWrap(Checker *checker, int node) {
  const TypePlan *plan = checker->plan;
  MlirOperation op = opOfNode(plan, node);
  Misfit wrap = {0};
  for (int i = 0; i < resultCount(op) && !wrap.op.ptr; ++i) {
    const Slot *slot = slotOfValue(plan, mlirOperationGetResult(op, i));
    if (narrowsIntegers(slot))
      wrap = wrapOfBound(op, peakOfIntegers(checker, op, i), slot->to);
  }
  for (int i = 0; i < operandCount(op) && !wrap.op.ptr; ++i) {
    const Slot *slot = slotOfOperand(plan, node, i);
    MlirValue operand = operandOf(op, i);
    bool takesAnyType = slot && slot->kind == SLOT_CAST_INPUT && !isRemade(plan, operand);
    if (narrowsIntegers(slot) && !takesAnyType && isCutOnEntry(checker, operand))
      wrap = wrapOfBound(op, boundOf(&checker->bounds, operand), slot->to);
  }
  return wrap;
}

static void appendWrap(Text *list, const Misfit *wrap) {
  textAppendItem(list, opName(wrap->op));
  textFormat(list, " at ");
  describeLocation(mlirOperationGetLocation(wrap->op), list);
  textFormat(list, " in %s (", dtypeName(wrap->dtype));
  appendBoundAndLimit(list, wrap);
  textFormat(list, ")");
}

static void reportWraps(Checker *checker) {
  enum { MOST_NAMED = 5 };
  MlirOperation first = NO_OP;
  Text list = {0};
  int count = 0;
  for (int node = 0; node < (int)checker->graph->ops.count; ++node) {
    Misfit wrap = findWrap(checker, node);
    if (!wrap.op.ptr)
      continue;
    if (count == 0)
      first = wrap.op;
    if (count < MOST_NAMED)
      appendWrap(&list, &wrap);
    ++count;
  }
  if (count > MOST_NAMED)
    textFormat(&list, ", and %d more", count - MOST_NAMED);
  if (count > 0)
    emitWarning(mlirOperationGetLocation(first),
                "%d %s wrap once converted, which overflow=keep would prevent: %s", count,
                count == 1 ? "op can" : "ops can", textString(&list));
  textFree(&list);
}

void warnOfWraps(const TypePlan *plan) {
  bool anyNarrows = false;
  FOR_EACH (Slot, slot, &plan->slots)
    anyNarrows |= narrowsIntegers(slot);
  if (!anyNarrows)
    return;
  Checker checker = {.plan = plan, .graph = plan->graph};
  if (analyzeBounds(&checker.bounds, plan->graph, (BoundsOptions){.effort = READ_SMALL_WEIGHTS}))
    reportWraps(&checker);
  releaseChecker(&checker);
}
