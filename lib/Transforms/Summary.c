// Counts what a module holds, and prints it. Each section is one walk over the ops:
//
//   ops: 4
//     <one row for each name, the most frequent first>
//   constant bytes: 4100
//     <one row for each element type>
//   multiply-adds: 2048, 100.0% narrow
//   narrow ops: 0 proved to fit, 0 observed to, 1 assumed to
#include "Analysis/Evidence.h"
#include "Analysis/Exactness.h"
#include "Bridge/Bridge.h"
#include "Dialects/Ports.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Work.h"
#include "Support/Checked.h"
#include "Transforms/Passes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct Row {
  TypeText name;
  int64_t count;
} Row;

typedef struct Tally {
  VECTOR(Row) rows;
  Map rowOfKey;
  int64_t total;
} Tally;

// The row for `key`, whose count is zero if it is new. Null if memory ran out.
static Row *rowFor(Graph *graph, Tally *tally, const void *key) {
  int64_t index = mapGet(&tally->rowOfKey, key, -1);
  if (index >= 0)
    return &tally->rows.items[index];
  index = (int64_t)tally->rows.count;
  Row empty = {0};
  if (!checkMemory(graph, VECTOR_PUSH(&tally->rows, empty)))
    return NULL;
  if (!checkMemory(graph, mapSet(&tally->rowOfKey, key, index)))
    return NULL;
  return &tally->rows.items[index];
}

static int compareRows(const void *left, const void *right) {
  const Row *a = left;
  const Row *b = right;
  if (a->count == b->count)
    return strcmp(a->name.text, b->name.text);
  return a->count > b->count ? -1 : 1;
}

// Frees the tally.
static void appendTally(Text *text, const char *title, Tally *tally) {
  textFormat(text, "%s: %" PRId64 "\n", title, tally->total);
  if (tally->rows.items)
    qsort(tally->rows.items, tally->rows.count, sizeof(Row), compareRows);
  FOR_EACH (const Row, row, &tally->rows)
    textFormat(text, "  %-32s %12" PRId64 "\n", row->name.text, row->count);
  VECTOR_FREE(&tally->rows);
  mapFree(&tally->rowOfKey);
}

static void appendOps(Text *text, Graph *graph) {
  OpList ops = {0};
  checkMemory(graph, collectOps(graph->module, &ops));
  Tally tally = {.total = (int64_t)ops.count};
  FOR_EACH (MlirOperation, op, &ops) {
    Row *row = rowFor(graph, &tally, opName(*op));
    if (!row)
      break;
    if (row->count == 0)
      snprintf(row->name.text, sizeof row->name.text, "%s", opName(*op));
    ++row->count;
  }
  VECTOR_FREE(&ops);
  appendTally(text, "ops", &tally);
}

// Whether this is a blob that was met before. If not, it now has been.
static bool isCountedAlready(Graph *graph, Map *blobs, MlirAttribute attr) {
  const void *blob = blobIdOf(attr);
  if (!blob)
    return false;
  if (mapGet(blobs, blob, false))
    return true;
  checkMemory(graph, mapSet(blobs, blob, true));
  return false;
}

// A splat counts as one element, and a blob once. An elided constant counts as if it had data.
static void appendConstants(Text *text, Graph *graph) {
  Tally tally = {0};
  Map blobs = {0};
  FOR_EACH (MlirOperation, op, &graph->ops) {
    const OpInfo *info = infoOf(graph, *op);
    MlirAttribute attr = info->role == ROLE_CONSTANT ? getAttr(*op, info->attr) : NO_ATTR;
    int64_t bytes = attr.ptr ? constantBytes(attr) : 0;
    if (bytes == 0 || isCountedAlready(graph, &blobs, attr))
      continue;
    MlirType element = elementTypeOf(mlirAttributeGetType(attr));
    Row *row = rowFor(graph, &tally, element.ptr);
    if (!row)
      break;
    if (row->count == 0)
      row->name = typeText(element);
    if (checkedAdd(tally.total, bytes, &tally.total))
      row->count += bytes;
  }
  mapFree(&blobs);
  appendTally(text, "constant bytes", &tally);
}

static void appendMultiplyAdds(Text *text, Graph *graph) {
  double total = 0;
  double narrow = 0;
  bool isDynamic = false;
  FOR_EACH (MlirOperation, op, &graph->ops) {
    Work work = workOf(graph, *op);
    total += work.multiplyAdds;
    isDynamic |= work.isDynamic;
    if (work.multiplyAdds > 0 && dtypeIn(valueDType(operandOf(*op, 0)), HALF_DTYPES | FP8_DTYPES))
      narrow += work.multiplyAdds;
  }
  if (total > 0)
    textFormat(text, "multiply-adds: %.0f, %.1f%% narrow%s\n", total, 100 * narrow / total,
               isDynamic ? ", with each dynamic size as 1" : "");
}

// The 16-bit float that the op computes in, if it does.
static DType narrowTypeOf(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  if (!roleIsPure(info->role) || info->role == ROLE_CAST || operandCount(op) == 0 ||
      resultCount(op) == 0 || !mlirTypeIsATensor(mlirValueGetType(resultOf(op))))
    return DTYPE_NONE;
  DType dtype = valueDType(operandOf(op, firstDataOperand(info)));
  return dtypeIn(dtype, HALF_DTYPES) ? dtype : DTYPE_NONE;
}

static bool hasNarrowOps(Graph *graph) {
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (narrowTypeOf(graph, *op))
      return true;
  return false;
}

// An op that may overflow counts as assumed itself, and casts no doubt on the ops before it.
static bool isNoOverflow(const void *unused, MlirOperation op, Hazard hazard) {
  (void)unused;
  (void)op;
  return hazard != HAZARD_OVERFLOW;
}

// A mask may be infinite. Any other infinity comes from an overflow, or from an argument.
static bool holdsOverflow(const Bounds *bounds, MlirOperation op, DType narrow) {
  for (int i = 0; i < touchedValueCount(op); ++i) {
    Bound bound = boundOf(bounds, touchedValue(op, i));
    if (valueDType(touchedValue(op, i)) == narrow && mayBeInfinite(&bound) &&
        boundMagnitude(&bound) >= dtypeMax(narrow))
      return true;
  }
  return false;
}

static bool fits(const Bounds *bounds, MlirOperation op, DType narrow, double headroom) {
  return findingAt(bounds, op).peak * headroom <= dtypeMax(narrow) &&
         !holdsOverflow(bounds, op, narrow);
}

typedef struct Witnesses {
  Bounds proved, recorded;
  Exactness exactness;
} Witnesses;

static bool gatherWitnesses(Witnesses *witnesses, Graph *graph) {
  BoundsOptions options = {.effort = READ_ALL_WEIGHTS};
  if (!analyzeBounds(&witnesses->proved, graph, options))
    return false;
  options.trustsRecords = true;
  if (witnesses->proved.hasRecords && !analyzeBounds(&witnesses->recorded, graph, options))
    return false;
  return findExactOps(&witnesses->exactness, &witnesses->proved,
                      (HazardFilter){.counts = isNoOverflow});
}

static Evidence evidenceFor(const Witnesses *witnesses, MlirOperation op, DType narrow) {
  if (fits(&witnesses->proved, op, narrow, 1) && !hazardFedByOp(&witnesses->exactness, op).ptr)
    return EVIDENCE_PROVED;
  if (witnesses->proved.hasRecords && fits(&witnesses->recorded, op, narrow, HEADROOM))
    return EVIDENCE_OBSERVED;
  return EVIDENCE_ASSUMED;
}

static void appendEvidence(Text *text, Graph *graph) {
  Witnesses witnesses = {0};
  if (hasNarrowOps(graph) && gatherWitnesses(&witnesses, graph)) {
    int64_t counts[EVIDENCE_COUNT] = {0};
    FOR_EACH (MlirOperation, op, &graph->ops) {
      DType narrow = narrowTypeOf(graph, *op);
      if (narrow)
        ++counts[evidenceFor(&witnesses, *op, narrow)];
    }
    textFormat(text,
               "narrow ops: %" PRId64 " proved to fit, %" PRId64 " observed to, %" PRId64
               " assumed to\n",
               counts[EVIDENCE_PROVED], counts[EVIDENCE_OBSERVED], counts[EVIDENCE_ASSUMED]);
  }
  exactnessRelease(&witnesses.exactness);
  boundsRelease(&witnesses.recorded);
  boundsRelease(&witnesses.proved);
}

void printSummary(Graph *graph, const Options *options) {
  (void)options;
  Text text = {0};
  appendOps(&text, graph);
  appendConstants(&text, graph);
  appendMultiplyAdds(&text, graph);
  appendEvidence(&text, graph);
  checkMemory(graph, !text.failed);
  progressHide(graph->constants.run->services.progress);
  if (!graph->failed)
    bridgePrint(textString(&text));
  textFree(&text);
}
