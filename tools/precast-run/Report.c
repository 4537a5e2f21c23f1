// The page, from the top. The starred parts are only for a comparison.
//
//   heading            the models' names, and the samples
//   verdict *          and a table of each result's differences; or else where a NaN or inf began
//   bytes and types    a census of each module
//   range chart        each value's largest magnitude, under its type's limit
//   error chart *      each value's error, under the tolerance
//   values             a table with the worst first, to whose rows the charts' marks link
//
// HTML lets a cell or a row go without its end tag, and here they do.
#include "Report.h"

#include "Rows.h"
#include "Verdict.h"
#include "common/Chart.h"
#include "common/Html.h"

#include "Measure/Census.h"
#include "Measure/Origin.h"
#include "Support/File.h"

#include <inttypes.h>

// The least that each chart's axis spans.
static const Extent RANGE_AXIS = {.low = 1e-2, .high = 10};
static const Extent ERROR_AXIS = {.low = 1e-8, .high = 1e-1};

static bool isComparison(const Report *report) { return report->referenceName != NULL; }

// The heading and the verdict.

static void printHeading(FILE *page, const Report *report) {
  fputs("<title>Precast: ", page);
  printEscaped(page, report->modelName);
  fputs("</title>\n<h1>", page);
  printEscaped(page, report->modelName);
  fputs("</h1>\n<p>", page);
  if (isComparison(report)) {
    fputs("Compared with the reference, <b>", page);
    printEscaped(page, report->referenceName);
    fputs("</b>. ", page);
  }
  size_t samples = report->measurement->sampleCount;
  fprintf(page, "Run on %zu %ssample%s.</p>\n", samples, report->randomInputs ? "random " : "",
          samples == 1 ? "" : "s");
}

static void printVerdict(FILE *page, const char *failure) {
  if (failure[0]) {
    fputs("<p class='verdict failed'><b>Failed:</b> ", page);
    printEscaped(page, failure);
  } else {
    fputs("<p class=verdict><b>Passed:</b> every result is within the tolerance.", page);
  }
  fputs("</p>\n", page);
}

static void printAccident(FILE *page, const Measurement *measurement) {
  Text accident = {0};
  explainAccident(measurement, &accident);
  if (accident.length) {
    fputs("<p class='verdict failed'><b>Warning:</b> ", page);
    printEscaped(page, accident.data);
    fputs("</p>\n", page);
  }
  textFree(&accident);
}

static void printComparisonCells(FILE *page, const Comparison *comparison) {
  const Difference *d = &comparison->whole;
  fprintf(page, "<td>%.3g<td>%.3g<td>%.8f", d->absolute, d->relative, d->cosine);
  fprintf(page, "<td>%" PRId64 " (%" PRId64 ")", d->model.nans, d->reference.nans);
  fprintf(page, "<td>%" PRId64 " (%" PRId64 ")", d->model.infinities, d->reference.infinities);
  const WorstChannel *channel = &comparison->worstChannel;
  fputs("<td>", page);
  if (channel->exists)
    fprintf(page, "%.3g%s", channel->error, channel->hasFewValues ? " (few values)" : "");
  const LogitDifference *logits = &comparison->logits;
  if (logits->rows)
    fprintf(page, "<td>%" PRId64 " of %" PRId64 "<td>%.3g\n", logits->sameTop, logits->rows,
            meanDivergence(logits));
  else
    fputs("<td><td>\n", page);
}

static void printDifferenceTable(FILE *page, const Measurement *measurement) {
  fputs("<div class=scroll><table><tr><th class=text>Result<th>Absolute error"
        "<th>Relative error<th>Cosine<th>NaN (reference)<th>inf (reference)"
        "<th>Worst channel<th>Top-1<th>KL\n",
        page);
  for (size_t i = 0; i < measurement->comparisons.count; ++i) {
    fprintf(page, "<tr><td class=text>%zu", i);
    printComparisonCells(page, &measurement->comparisons.items[i]);
  }
  fputs("</table></div>\n", page);
}

// Bytes and types.

static void printCountCells(FILE *page, const Report *report, int64_t reference, int64_t model) {
  if (isComparison(report)) {
    fputs("<td>", page);
    printGrouped(page, reference);
  }
  fputs("<td>", page);
  printGrouped(page, model);
}

static void printHoldings(FILE *page, const Report *report, Holdings reference, Holdings model) {
  printCountCells(page, report, reference.constantBytes, model.constantBytes);
  printCountCells(page, report, reference.computedTensors, model.computedTensors);
  fputc('\n', page);
}

static bool holdsNothing(Holdings holdings) {
  return !holdings.constantBytes && !holdings.computedTensors;
}

static void printSizes(FILE *page, const Report *report) {
  Census reference = takeCensus(report->reference);
  Census model = takeCensus(report->model);
  fputs("<h2>Bytes and types</h2>\n", page);
  if (reference.total.constantBytes)
    fprintf(page, "<p>The model's constants take %.1f%% of the reference's bytes.</p>\n",
            100.0 * (double)model.total.constantBytes / (double)reference.total.constantBytes);

  fputs("<div class=scroll><table>", page);
  if (isComparison(report))
    fputs("<tr><th><th colspan=2>Bytes of constants<th colspan=2>Computed tensors"
          "<tr><th class=text>Type<th>Reference<th>Model<th>Reference<th>Model\n",
          page);
  else
    fputs("<tr><th class=text>Type<th>Bytes of constants<th>Computed tensors\n", page);
  for (int dtype = DTYPE_COUNT - 1; dtype >= 0; --dtype) {
    if (holdsNothing(reference.byDType[dtype]) && holdsNothing(model.byDType[dtype]))
      continue;
    fprintf(page, "<tr><td class=text>%s", dtype == DTYPE_NONE ? "other" : dtypeName(dtype));
    printHoldings(page, report, reference.byDType[dtype], model.byDType[dtype]);
  }
  fputs("<tr><th class=text>All", page);
  printHoldings(page, report, reference.total, model.total);
  fputs("</table></div>\n", page);
}

// The charts and the table of values.

static void markRow(const Chart *chart, size_t index, const Row *row, double value) {
  Text tooltip = {0};
  describeValueAndOrigin(row->record->value, &tooltip);
  if (isfinite(value))
    textFormat(&tooltip, ": %.4g", value);
  chartMark(chart, index, value, dtypeName(row->dtype), textString(&tooltip));
  textFree(&tooltip);
}

static void printKey(FILE *page, DTypeSet dtypes) {
  fputs("<p>", page);
  for (int dtype = DTYPE_COUNT - 1; dtype != DTYPE_NONE; --dtype)
    if (dtypeIn(dtype, dtypes))
      fprintf(page, "<span class='key %s'>&#9679;</span> %s, up to %.6g &emsp;", dtypeName(dtype),
              dtypeName(dtype), dtypeMax(dtype));
  fputs("<span class=bad>&#10005;</span> has NaN or inf</p>\n", page);
}

// One line for each stretch of rows that have the same type.
static void drawTypeLimits(const Chart *chart, const RowList *rows) {
  size_t begin = 0;
  while (begin < rows->count) {
    DType dtype = rows->items[begin].dtype;
    size_t end = begin + 1;
    while (end < rows->count && rows->items[end].dtype == dtype)
      ++end;
    chartLimit(chart, begin, end, dtypeMax(dtype));
    begin = end;
  }
}

static void printRangeChart(FILE *page, const RowList *rows) {
  Chart chart = chartCreate(page, rows->count, RANGE_AXIS.low, RANGE_AXIS.high);
  DTypeSet dtypes = 0;
  FOR_EACH (const Row, row, rows) {
    dtypes |= DTYPE_BIT(row->dtype);
    chartInclude(&chart, row->magnitude);
    // The limits of wider types would flatten the chart, so they show only if a value comes near.
    if (dtypeMax(row->dtype) <= dtypeMax(DTYPE_F16))
      chartInclude(&chart, dtypeMax(row->dtype));
  }
  fputs("<h2>Range of each value</h2>\n<p>The largest magnitude in any sample. A red line is the "
        "limit of the value's type, where that is in view. Click a mark for its row.</p>\n",
        page);
  printKey(page, dtypes);
  chartBegin(&chart, "largest magnitude");
  drawTypeLimits(&chart, rows);
  for (size_t i = 0; i < rows->count; ++i)
    markRow(&chart, i, &rows->items[i], rows->items[i].magnitude);
  if (dtypeIn(DTYPE_F16, dtypes))
    chartLabelLimit(&chart, dtypeMax(DTYPE_F16), "f16 limit");
  chartEnd(&chart);
}

static void printErrorChart(FILE *page, const Report *report, const RowList *rows) {
  Chart chart = chartCreate(page, rows->count, ERROR_AXIS.low, ERROR_AXIS.high);
  chartInclude(&chart, report->tolerance);
  FOR_EACH (const Row, row, rows)
    chartInclude(&chart, row->match.error);
  fprintf(page,
          "<h2>Error of each value</h2>\n<p>Against the closest match in the reference, relative "
          "to its largest magnitude, and estimated from %d elements%s. A step that the reference "
          "never takes stands out alone, and does no harm.</p>\n",
          SKETCH_SIZE, report->measurement->sampleCount > 1 ? " of the worst sample" : "");
  chartBegin(&chart, "relative error");
  chartLimit(&chart, 0, rows->count, report->tolerance);
  for (size_t i = 0; i < rows->count; ++i) {
    const Row *row = &rows->items[i];
    if (row->match.nonFinite)
      markRow(&chart, i, row, INFINITY);
    else if (row->match.reference)
      markRow(&chart, i, row, row->match.error);
  }
  chartLabelLimit(&chart, report->tolerance, "tolerance");
  chartEnd(&chart);
}

static void printOriginCells(FILE *page, MlirValue value) {
  Text origin = {0};
  describeOrigin(value, &origin);
  fputs("<td class='text place'>", page);
  printEscaped(page, textString(&origin));
  textFree(&origin);
  MlirOperation op = definingOp(value);
  fputs("<td class=text>", page);
  printEscaped(page, op.ptr ? opName(op) : "argument");
}

static void printRow(FILE *page, const Report *report, const Row *row) {
  const Record *record = row->record;
  const Match *match = &row->match;
  fprintf(page, "<tr id=v%zu%s><td>%zu", row->position,
          row->fault == FAULT_NONE ? "" : " class=bad", row->position);
  printOriginCells(page, record->value);
  fprintf(page, "<td class=text>%s", dtypeName(row->dtype));
  if (record->extent.low <= record->extent.high)
    fprintf(page, "<td>%.4g<td>%.4g", record->extent.low, record->extent.high);
  else
    fputs("<td><td>", page);
  fprintf(page, "<td>%.2g", row->shareOfLimit);
  fprintf(page, "<td>%" PRId64 "<td>%" PRId64, record->nans, record->infinities);
  if (match->reference)
    fprintf(page, "<td>%.4g<td>%.2g", extentMagnitude(match->reference->extent), match->error);
  else if (isComparison(report))
    fputs("<td><td>", page);
  fputc('\n', page);
}

static void printValueTable(FILE *page, const Report *report, const RowList *rows) {
  fprintf(page,
          "<h2>Values</h2>\n<p>The worst come first: those that go non-finite, and then %sby their "
          "share of their type's limit. # is the order computed.</p>\n",
          isComparison(report) ? "by their error, and " : "");
  fprintf(page,
          "<div class=scroll><table class=values><tr><th>#<th class=text>Location<th class=text>Op"
          "<th class=text>Type<th>Low<th>High<th>Of limit<th>NaN<th>inf%s\n",
          isComparison(report) ? "<th>Reference's largest<th>Error" : "");
  FOR_EACH (const Row, row, rows)
    printRow(page, report, row);
  fputs("</table></div>\n", page);
}

// The page.

// Leaves the rows sorted.
static void printPage(FILE *page, const Report *report, RowList *rows) {
  fputs(PAGE_HEAD, page);
  printHeading(page, report);
  if (isComparison(report)) {
    printVerdict(page, report->failure);
    printDifferenceTable(page, report->measurement);
  }
  printAccident(page, report->measurement);
  printSizes(page, report);
  if (!rows->count)
    return;
  printRangeChart(page, rows);
  if (isComparison(report))
    printErrorChart(page, report, rows);
  sortWorstFirst(rows);
  printValueTable(page, report, rows);
}

static bool writePage(const Report *report, RowList *rows, const char *path, Error *error) {
  OutputFile file;
  if (!outputOpen(&file, path, error))
    return false;
  printPage(file.stream, report, rows);
  return outputCommit(&file, error);
}

bool writeReport(const Report *report, const char *path, Error *error) {
  RowList rows = {0};
  if (!collectRows(report->measurement, report->tolerance, &rows)) {
    VECTOR_FREE(&rows);
    return outOfMemory(error);
  }
  bool ok = writePage(report, &rows, path, error);
  VECTOR_FREE(&rows);
  return ok;
}
