#include "Runner/Report.h"

#include "IR/Constant.h"
#include "Numeric/Weights.h"
#include "Runner/Html.h"
#include "Support/File.h"

#include <inttypes.h>

static const char HEAD[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n<style>\n"
    ":root{color-scheme:light dark;--ink:#1d232a;--dim:#5b6570;--rule:#dde1e6;--paper:#fff;"
    "--bad:#c5221f;--good:#187a3c}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e7eb;--dim:#a0a9b4;--rule:#363c44;"
    "--paper:#16191d;--bad:#ff7b72;--good:#56c878}}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1000px;margin:2em auto;padding:0 1em;overflow-wrap:break-word}\n"
    "h1{font-size:1.5em;margin-bottom:0}h2{font-size:1.15em;margin:1.8em 0 .3em}\n"
    "p{color:var(--dim);margin:.3em 0}.scroll{overflow-x:auto}\n"
    ".verdict{color:var(--ink);border-left:4px solid var(--good);padding:.3em .8em;margin:1em 0;"
    "white-space:pre-line}.failed{border-color:var(--bad)}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{text-align:right;padding:.2em .6em;border-bottom:1px solid var(--rule);"
    "white-space:nowrap}.text{text-align:left}td.place{white-space:normal;min-width:14em;"
    "overflow-wrap:anywhere}\n"
    ".values{font-size:13px;width:100%}.bad{color:var(--bad)}tr:target{outline:2px solid}\n"
    "svg{width:100%;min-width:720px;font-size:12px;fill:var(--dim)}.grid{stroke:var(--rule)}\n"
    ".limit,.cross{stroke:var(--bad);stroke-width:1.5}.label{fill:var(--bad);"
    "stroke:var(--paper);stroke-width:3;paint-order:stroke}\n"
    "circle,.key{fill:currentColor;color:#8a63d2}.f32{color:#2f7ed8}.f16{color:#e08a00}"
    ".bf16{color:#12a089}.f64{color:#7d8791}\n"
    "</style>\n";

// What a module holds, by element type.
typedef struct Census {
  int64_t bytes[DTYPE_COUNT], results[DTYPE_COUNT];
  int64_t totalBytes, totalResults;
  Map seen; // constants that several ops share count once
} Census;

static void countConstant(Census *census, MlirAttribute attr, DType dtype) {
  if (!attr.ptr || mapGet(&census->seen, attr.ptr, false) || !mapSet(&census->seen, attr.ptr, true))
    return;
  int64_t bytes = isElided(attr) ? 0 : constantBytes(attr);
  census->bytes[dtype] += bytes;
  census->totalBytes += bytes;
}

static MlirWalkResult countOp(MlirOperation op, void *opaque) {
  Census *census = opaque;
  for (int i = 0; i < resultCount(op); ++i) {
    MlirType type = mlirValueGetType(mlirOperationGetResult(op, i));
    if (!mlirTypeIsATensor(type))
      continue;
    if (isConstantOp(op)) {
      countConstant(census, storedAttrOf(op), runtimeDType(type));
    } else {
      ++census->results[runtimeDType(type)];
      ++census->totalResults;
    }
  }
  return MlirWalkResultAdvance;
}

static Census takeCensus(MlirModule module) {
  Census census = {0};
  if (module.ptr)
    mlirOperationWalk(mlirModuleGetOperation(module), countOp, &census, MlirWalkPreOrder);
  mapFree(&census.seen);
  return census;
}

static void printGrouped(FILE *page, int64_t number) {
  if (number >= 1000)
    printGrouped(page, number / 1000);
  fprintf(page, number >= 1000 ? ",%03d" : "%d", (int)(number % 1000));
}

static void printCounts(FILE *page, const Report *report, int64_t before, int64_t after) {
  if (report->referenceName) {
    fputs("<td>", page);
    printGrouped(page, before);
  }
  fputs("<td>", page);
  printGrouped(page, after);
}

static void printSizes(FILE *page, const Report *report) {
  Census before = takeCensus(report->reference);
  Census after = takeCensus(report->model);
  fputs("<h2>Bytes and types</h2>\n", page);
  if (before.totalBytes)
    fprintf(page, "<p>The model's constants take %.1f%% of the reference's bytes.</p>\n",
            100.0 * (double)after.totalBytes / (double)before.totalBytes);
  fputs(report->referenceName
            ? "<div class=scroll><table><tr><th><th colspan=2>Bytes of constants"
              "<th colspan=2>Computed tensors"
              "<tr><th class=text>Type<th>Reference<th>Model<th>Reference<th>Model\n"
            : "<div class=scroll><table>"
              "<tr><th class=text>Type<th>Bytes of constants<th>Computed tensors\n",
        page);
  for (DType dtype = DTYPE_COUNT; dtype-- > 0;) {
    if (!before.bytes[dtype] && !after.bytes[dtype] && !before.results[dtype] &&
        !after.results[dtype])
      continue;
    fprintf(page, "<tr><td class=text>%s", dtype ? dtypeName(dtype) : "other");
    printCounts(page, report, before.bytes[dtype], after.bytes[dtype]);
    printCounts(page, report, before.results[dtype], after.results[dtype]);
    fputc('\n', page);
  }
  fputs("<tr><th class=text>All", page);
  printCounts(page, report, before.totalBytes, after.totalBytes);
  printCounts(page, report, before.totalResults, after.totalResults);
  fputs("\n</table></div>\n", page);
}

static void printHeading(FILE *page, const Report *report) {
  fputs("<title>Precast: ", page);
  printEscaped(page, report->modelName);
  fputs("</title>\n<h1>", page);
  printEscaped(page, report->modelName);
  fputs("</h1>\n<p>", page);
  if (report->referenceName) {
    fputs("Compared with the reference, <b>", page);
    printEscaped(page, report->referenceName);
    fputs("</b>. ", page);
  }
  fprintf(page, "Run on %zu %ssample%s.</p>\n", report->sampleCount,
          report->randomInputs ? "random " : "", report->sampleCount == 1 ? "" : "s");
}

static void printResults(FILE *page, const Report *report) {
  if (report->failure[0]) {
    fputs("<p class='verdict failed'><b>Failed:</b> ", page);
    printEscaped(page, report->failure);
  } else {
    fputs("<p class=verdict><b>Passed:</b> every result is within the tolerance.", page);
  }
  fputs("</p>\n<div class=scroll><table><tr><th class=text>Result<th>Absolute error"
        "<th>Relative error<th>Cosine<th>NaN (reference)<th>inf (reference)\n",
        page);
  for (size_t i = 0; i < report->resultCount; ++i) {
    const Difference *d = &report->differences[i];
    fprintf(page,
            "<tr><td class=text>%zu<td>%.3g<td>%.3g<td>%.8f"
            "<td>%" PRId64 " (%" PRId64 ")<td>%" PRId64 " (%" PRId64 ")\n",
            i, d->absolute, d->relative, d->cosine, d->model.nans, d->reference.nans,
            d->model.infinities, d->reference.infinities);
  }
  fputs("</table></div>\n", page);
}

// One of the model's values.
typedef struct Row {
  const Record *record;
  DType dtype;
  double magnitude; // infinite if any element is not finite
  Match match;      // zeroed if there is none
} Row;

typedef VECTOR(Row) RowList;

static bool collectRows(const Report *report, RowList *rows) {
  FOR_EACH (const Record, record, &report->ranges->records) {
    double magnitude = record->nans ? INFINITY : extentMagnitude(record->extent);
    if (!VECTOR_PUSH(rows, (Row){record, valueDType(record->value), magnitude}))
      return false;
  }
  FOR_EACH (const Match, match, report->matches) {
    const Record *record = traceFind(report->ranges, match->model->value);
    if (record && rows->items)
      rows->items[record - report->ranges->records.items].match = *match;
  }
  return true;
}

static void markRow(const Chart *chart, const RowList *rows, const Row *row, double value) {
  Text tooltip = {0};
  describeValue(row->record->value, &tooltip);
  if (isfinite(value))
    textFormat(&tooltip, ": %.4g", value);
  chartMark(chart, (size_t)(row - rows->items), value, dtypeName(row->dtype), textString(&tooltip));
  textFree(&tooltip);
}

static void printKey(FILE *page, DTypeSet dtypes) {
  fputs("<p>", page);
  for (DType dtype = DTYPE_COUNT; --dtype > 0;)
    if (dtypeIn(dtype, dtypes))
      fprintf(page, "<span class='key %s'>&#9679;</span> %s, up to %.6g &emsp;", dtypeName(dtype),
              dtypeName(dtype), dtypeMax(dtype));
  fputs("<span class=bad>&#10005;</span> has NaN or inf</p>\n", page);
}

// The limits of the wide types would flatten the chart, so they show only if a value comes near.
static void printRangeChart(FILE *page, const RowList *rows) {
  Chart chart = chartCreate(page, rows->count, 1e-2, 10);
  DTypeSet dtypes = 0;
  FOR_EACH (const Row, row, rows) {
    dtypes |= DTYPE_BIT(row->dtype);
    chartInclude(&chart, row->magnitude);
    if (dtypeMax(row->dtype) <= dtypeMax(DTYPE_F16))
      chartInclude(&chart, dtypeMax(row->dtype));
  }
  fputs("<h2>Range of each value</h2>\n<p>The largest magnitude in any sample. A red line is the "
        "limit of the value's type, where that is in view. Click a mark for its row.</p>\n",
        page);
  printKey(page, dtypes);
  chartBegin(&chart, "largest magnitude");
  for (size_t begin = 0, end = 0; begin < rows->count; begin = end) {
    while (end < rows->count && rows->items[end].dtype == rows->items[begin].dtype)
      ++end;
    chartLimit(&chart, begin, end, dtypeMax(rows->items[begin].dtype));
  }
  FOR_EACH (const Row, row, rows)
    markRow(&chart, rows, row, row->magnitude);
  if (dtypeIn(DTYPE_F16, dtypes))
    chartLabelLimit(&chart, dtypeMax(DTYPE_F16), "f16 limit");
  chartEnd(&chart);
}

static void printErrorChart(FILE *page, const Report *report, const RowList *rows) {
  Chart chart = chartCreate(page, rows->count, 1e-8, 1e-1);
  chartInclude(&chart, report->tolerance);
  FOR_EACH (const Row, row, rows)
    chartInclude(&chart, row->match.error);
  fprintf(page,
          "<h2>Error of each value</h2>\n<p>Against the closest match in the reference, relative "
          "to its largest magnitude, and estimated from %d elements%s. A step that the reference "
          "never takes stands out alone, and does no harm.</p>\n",
          SKETCH_SIZE, report->sampleCount > 1 ? " of the worst sample" : "");
  chartBegin(&chart, "relative error");
  chartLimit(&chart, 0, rows->count, report->tolerance);
  FOR_EACH (const Row, row, rows)
    if (row->match.reference || row->match.nonFinite)
      markRow(&chart, rows, row, row->match.nonFinite ? INFINITY : row->match.error);
  chartLabelLimit(&chart, report->tolerance, "tolerance");
  chartEnd(&chart);
}

static void printRow(FILE *page, const Report *report, size_t index, const Row *row) {
  const Record *record = row->record;
  MlirOperation op = definingOp(record->value);
  Text place = {0};
  describeLocation(mlirValueGetLocation(record->value), &place);
  fprintf(page, "<tr id=v%zu%s><td>%zu<td class='text place'>", index,
          row->match.nonFinite || row->match.drifted ? " class=bad" : "", index);
  printEscaped(page, textString(&place));
  textFree(&place);
  fputs("<td class=text>", page);
  printEscaped(page, op.ptr ? opName(op) : "argument");
  fprintf(page, "<td class=text>%s", dtypeName(row->dtype));
  if (record->extent.low <= record->extent.high)
    fprintf(page, "<td>%.4g<td>%.4g", record->extent.low, record->extent.high);
  else
    fputs("<td><td>", page);
  fprintf(page, "<td>%" PRId64 "<td>%" PRId64, record->nans, record->infinities);
  if (row->match.reference)
    fprintf(page, "<td>%.4g<td>%.2g", extentMagnitude(row->match.reference->extent),
            row->match.error);
  else if (report->referenceName)
    fputs("<td><td>", page);
  fputc('\n', page);
}

static void printRows(FILE *page, const Report *report, const RowList *rows) {
  fprintf(page,
          "<h2>Values</h2>\n<div class=scroll><table class=values><tr><th>#<th class=text>Location"
          "<th class=text>Op<th class=text>Type<th>Low<th>High<th>NaN<th>inf%s\n",
          report->referenceName ? "<th>Reference's largest<th>Error" : "");
  for (size_t i = 0; i < rows->count; ++i)
    printRow(page, report, i, &rows->items[i]);
  fputs("</table></div>\n", page);
}

static void printPage(FILE *page, const Report *report, const RowList *rows) {
  fputs(HEAD, page);
  printHeading(page, report);
  if (report->referenceName)
    printResults(page, report);
  printSizes(page, report);
  if (!rows->count)
    return;
  printRangeChart(page, rows);
  if (report->referenceName)
    printErrorChart(page, report, rows);
  printRows(page, report, rows);
}

bool writeReport(const Report *report, const char *path, Error *error) {
  RowList rows = {0};
  OutputFile file;
  bool ok = (collectRows(report, &rows) || outOfMemory(error)) && outputOpen(&file, path, error);
  if (ok) {
    printPage(file.stream, report, &rows);
    ok = outputCommit(&file, error);
  }
  VECTOR_FREE(&rows);
  return ok;
}
