// Counts what a module holds.
#include "Analysis/Ranges.h"
#include "Bridge/Bridge.h"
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

// The row for `key`, whose name is empty if it is new. Null if memory ran out.
static Row *rowFor(Graph *graph, Tally *tally, const void *key) {
  int64_t index = mapGet(&tally->rowOfKey, key, (int64_t)tally->rows.count);
  bool exists =
      index < (int64_t)tally->rows.count ||
      allocated(graph, VECTOR_PUSH(&tally->rows, (Row){.count = 0}) && mapSet(&tally->rowOfKey, key, index));
  return exists ? &tally->rows.items[index] : NULL;
}

static int compareRows(const void *left, const void *right) {
  const Row *a = left;
  const Row *b = right;
  return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                              : strcmp(a->name.text, b->name.text);
}

static void appendTally(Text *text, const char *title, Tally *tally) {
  textFormat(text, "%s: %" PRId64 "\n", title, tally->total);
  if (tally->rows.count)
    qsort(tally->rows.items, tally->rows.count, sizeof(Row), compareRows);
  FOR_EACH (const Row, row, &tally->rows)
    textFormat(text, "  %-32s %12" PRId64 "\n", row->name.text, row->count);
  VECTOR_FREE(&tally->rows);
  mapFree(&tally->rowOfKey);
}

static void appendOps(Text *text, Graph *graph) {
  Tally tally = {0};
  FOR_EACH (MlirOperation, op, &graph->ops) {
    Row *row = rowFor(graph, &tally, opName(*op));
    if (row && !row->count++)
      snprintf(row->name.text, sizeof row->name.text, "%s", opName(*op));
    ++tally.total;
  }
  appendTally(text, "ops", &tally);
}

// A splat counts as one element, and a blob once. An elided constant counts as if it had data.
static void appendConstants(Text *text, Graph *graph) {
  Tally tally = {0};
  Map blobs = {0};
  FOR_EACH (MlirOperation, op, &graph->ops) {
    const OpInfo *info = kindOf(graph, *op).info;
    MlirAttribute attr = info->role == ROLE_CONSTANT ? getAttr(*op, info->attr) : NO_ATTR;
    int64_t bytes = attr.ptr ? constantBytes(attr) : 0;
    const void *blob = bytes && storageOf(attr) == STORAGE_RESOURCE && !isElided(attr)
                           ? bridgeBlobOf(attr).id
                           : NULL;
    if (!bytes || (blob && mapGet(&blobs, blob, false)))
      continue;
    allocated(graph, !blob || mapSet(&blobs, blob, true));
    MlirType element = elementTypeOf(mlirAttributeGetType(attr));
    Row *row = rowFor(graph, &tally, element.ptr);
    if (row && !row->count)
      row->name = typeText(element);
    if (row && checkedAdd(tally.total, bytes, &tally.total))
      row->count += bytes;
  }
  mapFree(&blobs);
  appendTally(text, "constant bytes", &tally);
}

static void appendMultiplyAdds(Text *text, Graph *graph) {
  double total = 0;
  double narrow = 0;
  FOR_EACH (MlirOperation, op, &graph->ops) {
    if (!roleIsLinear(roleOf(graph, *op)) || resultCount(*op) != 1 || operandCount(*op) < 2)
      continue;
    double count = summedLength(graph, *op) * (double)valueCount(resultOf(*op));
    count = isfinite(count) && count > 0 ? count : 0;
    total += count;
    narrow += dtypeIn(valueDType(operandOf(*op, 0)), HALF_DTYPES | FP8_DTYPES) ? count : 0;
  }
  if (total > 0)
    textFormat(text, "multiply-adds: %.0f, %.1f%% narrow\n", total, 100 * narrow / total);
}

static DType narrowTypeOf(Graph *graph, MlirOperation op) {
  Role role = roleOf(graph, op);
  if (!roleIsPure(role) || role == ROLE_CAST || !operandCount(op) || !resultCount(op) ||
      !mlirTypeIsATensor(mlirValueGetType(resultOf(op))))
    return DTYPE_NONE;
  DType dtype = valueDType(operandOf(op, kindOf(graph, op).info->op == OPERATOR_SELECT));
  return dtypeIn(dtype, HALF_DTYPES) ? dtype : DTYPE_NONE;
}

static void appendEvidence(Text *text, Graph *graph) {
  bool hasNarrow = false;
  FOR_EACH (MlirOperation, op, &graph->ops)
    hasNarrow |= narrowTypeOf(graph, *op) != DTYPE_NONE;
  Ranges ranges = {0};
  int64_t counts[3] = {0};
  if (hasNarrow && analyzeRanges(&ranges, graph, true)) {
    FOR_EACH (MlirOperation, op, &graph->ops) {
      DType narrow = narrowTypeOf(graph, *op);
      if (narrow)
        ++counts[evidenceOfFit(&ranges, *op, narrow, narrow)];
    }
    textFormat(text,
               "narrow ops: %" PRId64 " proved to fit, %" PRId64 " observed to, %" PRId64
               " assumed to\n",
               counts[EVIDENCE_PROVED], counts[EVIDENCE_OBSERVED], counts[EVIDENCE_ASSUMED]);
  }
  rangesRelease(&ranges);
}

void printSummary(Graph *graph, const Options *options) {
  (void)options;
  Text text = {0};
  appendOps(&text, graph);
  appendConstants(&text, graph);
  appendMultiplyAdds(&text, graph);
  appendEvidence(&text, graph);
  if (allocated(graph, !text.failed) && !graph->failed)
    bridgePrint(textString(&text));
  textFree(&text);
}
