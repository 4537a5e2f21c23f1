// At an op with a hazard, the digits of the operands decide whether the result is finite. Only the
// same digits are sure to decide the same way. So that op, and all that feeds it, must not change:
//
//   %a = matmul(%x, %w)     exact, for %b
//   %b = log(%a)            hazard: %a may be zero or less
//   %c = matmul(%x, %v)     free
//
// So must all that decides a dynamic size, since a mean of nothing is NaN, and a size may divide.
//
// Everywhere else, Bounds.c shows that a result is finite in the narrowed module if it is in the
// original. A search runs backward along the trace, from every hazard at once.
#include "Analysis/Exactness.h"

#include "Rewrite/Remarks.h"

typedef struct Searcher {
  Exactness *exactness;
  const Bounds *bounds;
  VECTOR(int) places; // the work list
} Searcher;

static void requirePlace(Searcher *searcher, int place, MlirOperation cause) {
  if (place == NO_PLACE || searcher->exactness->causeOfPlace[place].ptr)
    return;
  searcher->exactness->causeOfPlace[place] = cause;
  checkMemory(searcher->bounds->graph, VECTOR_PUSH(&searcher->places, place));
}

static void requireOp(Searcher *searcher, MlirOperation op, MlirOperation cause) {
  Exactness *exactness = searcher->exactness;
  Graph *graph = searcher->bounds->graph;
  int64_t index = (int64_t)exactness->causes.count;
  if (mapGet(&exactness->indexOfOp, op.ptr, -1) < 0 &&
      checkMemory(graph, VECTOR_PUSH(&exactness->causes, cause)))
    checkMemory(graph, mapSet(&exactness->indexOfOp, op.ptr, index));
}

static void requireOperands(Searcher *searcher, MlirOperation op, MlirOperation cause) {
  for (int i = 0; i < operandCount(op); ++i)
    requirePlace(searcher, placeOf(searcher->bounds, operandOf(op, i)), cause);
}

// A test for an infinity or a NaN is the same whatever the digits. startAtSizes makes a size so.
static bool ignoresDigits(const Bounds *bounds, MlirOperation op) {
  const OpInfo *info = infoOf(bounds->graph, op);
  if (info->role == ROLE_AXIS_SIZE)
    return true;
  bool compares = operatorCompares(info->op) || info->compares;
  if (!compares || operandCount(op) != 2 || !dtypeIsFloat(valueDType(operandOf(op, 0))))
    return false;
  return operandOf(op, 0).ptr == operandOf(op, 1).ptr ||
         extentIsEmpty(boundOf(bounds, operandOf(op, 0)).extent) ||
         extentIsEmpty(boundOf(bounds, operandOf(op, 1)).extent);
}

static void requireSources(Searcher *searcher, int place) {
  MlirOperation cause = searcher->exactness->causeOfPlace[place];
  FOR_EACH_STEP_INTO (step, &searcher->bounds->trace, place) {
    if (step->kind == STEP_COMPUTE && ignoresDigits(searcher->bounds, step->op))
      continue;
    requireOp(searcher, step->op, cause);
    if (step->kind == STEP_COMPUTE)
      requireOperands(searcher, step->op, cause);
    else
      requirePlace(searcher, step->from, cause);
  }
}

// It may round what it picks, as long as it picks the same.
static void requireSelectors(Searcher *searcher, MlirOperation op) {
  for (int i = 0; i < operandCount(op); ++i)
    if (!dtypeIsFloat(valueDType(operandOf(op, i))))
      requirePlace(searcher, placeOf(searcher->bounds, operandOf(op, i)), op);
}

static Hazard hazardOfStep(const Bounds *bounds, const Step *step) {
  if (step->kind == STEP_COMPUTE)
    return findingAt(bounds, step->op).hazard;
  if (step->kind == STEP_ESCAPE)
    return HAZARD_UNKNOWN;
  bool picksNonFinite = step->kind == STEP_MERGE && boundAt(bounds, step->to)->specials;
  return picksNonFinite ? HAZARD_CHOICE : HAZARD_NONE;
}

// True if there is any.
static bool startAtHazards(Searcher *searcher, HazardFilter filter) {
  bool isAny = false;
  FOR_EACH (const Step, step, &searcher->bounds->trace.steps) {
    Hazard hazard = hazardOfStep(searcher->bounds, step);
    if (!hazard || (filter.counts && !filter.counts(filter.context, step->op, hazard)))
      continue;
    isAny = true;
    if (step->kind == STEP_ESCAPE) {
      requirePlace(searcher, step->from, step->op);
    } else if (hazard != HAZARD_CHOICE) {
      requireOp(searcher, step->op, step->op);
      requireOperands(searcher, step->op, step->op);
    } else if (step->kind == STEP_COMPUTE) {
      requireSelectors(searcher, step->op);
    }
  }
  return isAny;
}

bool hasDynamicResult(MlirOperation op) {
  for (int i = 0; i < resultCount(op); ++i) {
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, i));
    if (mlirTypeIsAShaped(type) && !mlirShapedTypeHasStaticShape(type))
      return true;
  }
  return false;
}

// A move, such as a slice, may take sizes and offsets beside its data.
static void requireSizeOperands(Searcher *searcher, MlirOperation op) {
  for (int i = 0; i < operandCount(op); ++i) {
    MlirValue operand = operandOf(op, i);
    bool isData = i == 0 && mlirTypeIsAShaped(mlirValueGetType(operand));
    if (!isData && !dtypeIsFloat(valueDType(operand)))
      requirePlace(searcher, placeOf(searcher->bounds, operand), op);
  }
}

// True if any size is dynamic.
static bool startAtSizes(Searcher *searcher) {
  bool isAny = false;
  FOR_EACH (const Step, step, &searcher->bounds->trace.steps) {
    if (!hasDynamicResult(step->op))
      continue;
    isAny = true;
    const OpInfo *info = infoOf(searcher->bounds->graph, step->op);
    if (info->countsData) {
      requireOp(searcher, step->op, step->op);
      requireOperands(searcher, step->op, step->op);
    } else if (info->role == ROLE_EMPTY ||
               (roleMovesData(info->role) && info->role != ROLE_GATHER)) {
      requireSizeOperands(searcher, step->op);
    }
  }
  return isAny;
}

// Whether a hazard is reached at all, and with what, may depend on any branch or loop. So may a
// size.
static void startAtControlFlow(Searcher *searcher) {
  FOR_EACH (const Step, step, &searcher->bounds->trace.steps)
    if (step->kind == STEP_STEER)
      requirePlace(searcher, step->from, step->op);
}

bool findExactOps(Exactness *exactness, const Bounds *bounds, HazardFilter filter) {
  *exactness = (Exactness){.bounds = bounds,
                           .causeOfPlace = calloc(bounds->places.count + 1, sizeof(MlirOperation))};
  if (!checkMemory(bounds->graph, exactness->causeOfPlace != NULL))
    return false;
  Searcher searcher = {.exactness = exactness, .bounds = bounds};
  bool hasHazards = startAtHazards(&searcher, filter);
  bool hasSizes = !filter.counts && startAtSizes(&searcher);
  if (hasHazards || hasSizes)
    startAtControlFlow(&searcher);
  for (size_t next = 0; next < searcher.places.count; ++next)
    requireSources(&searcher, searcher.places.items[next]);
  VECTOR_FREE(&searcher.places);
  return !bounds->graph->failed;
}

void exactnessRelease(Exactness *exactness) {
  free(exactness->causeOfPlace);
  VECTOR_FREE(&exactness->causes);
  mapFree(&exactness->indexOfOp);
}

MlirOperation hazardFedByOp(const Exactness *exactness, MlirOperation op) {
  int64_t index = mapGet(&exactness->indexOfOp, op.ptr, -1);
  return index < 0 ? NO_OP : exactness->causes.items[index];
}

MlirOperation hazardFedByValue(const Exactness *exactness, MlirValue value) {
  int place = placeOf(exactness->bounds, value);
  return place == NO_PLACE ? NO_OP : exactness->causeOfPlace[place];
}
